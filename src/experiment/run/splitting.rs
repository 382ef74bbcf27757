//! The test rows and the folds. They follow any dependence between rows, unless the experiment has fixed them.

use crate::{
    assess::{
        Duplicates, Recipe,
        dependence::{Cause, Dependence, DependenceCheck, STEPS, Settled, times_of},
    },
    basics::Result,
    data::{
        dataset::Dataset,
        sample::TargetColumn,
        split::{Constraint, FoldCount, Folds, Plan, Split, SplitInput, joined},
    },
    knn::settings::Preset,
};

/// What a split that follows a dependence falls back on, where its groups or periods are too few for the recipe's folds.
const FEWER_FOLDS: [FoldCount; 3] = [FoldCount::Usual, FoldCount::Exactly(3), FoldCount::Exactly(2)];

pub(super) struct RowSplitter<'a> {
    pub dataset: &'a Dataset,
    pub recipe: &'a Recipe,
    /// The folds of all training rows, in place of the ones that the recipe would draw.
    pub folds: Option<&'a Folds>,
}

/// A split, with what it keeps apart.
pub(super) struct Drawn {
    pub split: Split,
    pub groups: Option<Vec<u32>>,
    pub times: Option<Vec<f64>>,
}

impl RowSplitter<'_> {
    /// The split, and every dependence that was found.
    pub fn split(&self) -> Result<(Drawn, Vec<Dependence>)> {
        let Self { dataset, recipe, .. } = *self;
        let groups = recipe.given_groups(dataset);
        let split = self.draw(recipe.plan, Constraint::new(groups.as_deref(), dataset.times.as_deref()))?;
        let mut drawn = Drawn { split, groups, times: dataset.times.clone() };
        let mut found = Vec::new();

        let holds_out = drawn.split.folds.is_some() || !drawn.split.test.is_empty();
        let is_checked = holds_out && recipe.duplicates != Duplicates::Independent;
        let Some(check) = is_checked.then(|| DependenceCheck::new(dataset, recipe.seed)).flatten() else {
            return Ok((drawn, found));
        };
        for step in STEPS {
            let Drawn { split, groups, times } = &drawn;
            let settled = Settled { split, groups: groups.as_deref(), is_in_time: times.is_some(), found: &found };
            let Some(mut dependence) = step(&check, &settled) else { continue };
            if let Some(following) = self.following(&drawn, &dependence) {
                drawn = following;
                dependence.is_followed = true;
            }
            found.push(dependence);
        }
        Ok((drawn, found))
    }

    /// The split that follows this dependence too. `None` if it may not, or if the recipe cannot be carried out on it.
    fn following(&self, drawn: &Drawn, dependence: &Dependence) -> Option<Drawn> {
        self.may_follow(&dependence.cause).then_some(())?;
        let (groups, times) = match dependence.cause.dates() {
            Some(dates) => (drawn.groups.clone(), Some(times_of(dates).into_owned())),
            None => (Some(joined(&dependence.groups, drawn.groups.as_deref())), drawn.times.clone()),
        };
        let constraint = Constraint::new(groups.as_deref(), times.as_deref());
        let plan = self.recipe.plan;
        let fewer =
            FEWER_FOLDS.into_iter().filter(|_| plan.folds != FoldCount::None).map(|folds| Plan { folds, ..plan });
        let split = std::iter::once(plan).chain(fewer).find_map(|plan| self.draw(plan, constraint).ok())?;
        Some(Drawn { split, groups, times })
    }

    /// An experiment that names its groups has said which rows will come, and only copies are added to those.
    fn may_follow(&self, cause: &Cause) -> bool {
        let Self { dataset, recipe, .. } = *self;
        let is_given = dataset.has_test_file() || dataset.folds.is_some() || dataset.times.is_some();
        let is_fixed = is_given || !recipe.plan.shuffle || recipe.plan.folds == FoldCount::LeaveOneOut;
        let names_groups = dataset.groups.is_some() || recipe.block.is_some();
        let is_copies = matches!(cause, Cause::Copies | Cause::NearCopies);
        !is_fixed && !cause.may_be_known() && (is_copies || !names_groups)
    }

    /// The split under this constraint, if the recipe can be carried out on it.
    fn draw(&self, plan: Plan, constraint: Constraint) -> Result<Split> {
        let Self { dataset, recipe, folds } = *self;
        let rows = SplitInput {
            count: dataset.features.rows(),
            classes: match dataset.target.first() {
                TargetColumn::Classes { labels, .. } => Some(labels),
                TargetColumn::Values(_) => None,
            },
            constraint,
            gap: recipe.gap_in_times(dataset),
            given_folds: folds.map(|folds| &folds.repeats[0][..]).or(dataset.folds.as_deref()),
            first_test_row: dataset.has_test_file().then_some(dataset.first_file_rows),
        };
        let plan = match recipe.grid.preset {
            Preset::Wide => plan.with_few_repeats(dataset.first_file_rows),
            Preset::Plain => plan,
        };
        let split = plan.split_with(&rows, folds, recipe.seed)?;
        split.check_given(&rows, &dataset.row_numbers)?;
        recipe.check_after_split(dataset, &split)?;
        Ok(split)
    }
}
