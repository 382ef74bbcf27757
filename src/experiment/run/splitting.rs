//! The test rows and the folds. A random split holds together the rows that would leak across it, and any other
//! split is the user's own.

use crate::{
    assess::{Duplicates, Leak, LeakSearch, Recipe, joined},
    basics::Result,
    data::{
        dataset::Dataset,
        sample::Target,
        split::{Constraint, FoldCount, Folds, Split, SplitInput, copy_groups},
    },
    knn::settings::Preset,
    tune::metrics::Metric,
};

pub(super) struct RowSplitter<'a> {
    pub dataset: &'a Dataset,
    pub recipe: &'a Recipe,
    /// The first metric, by which leaks are measured.
    pub metric: Metric,
}

/// What ties rows together, beyond `split.group` and `split.time`.
pub(super) struct Dependence {
    pub leaks: Vec<Leak>,
    /// The groups that the split holds together: copies, or the rows of an identifier.
    pub groups: Option<Vec<u32>>,
}

impl RowSplitter<'_> {
    /// Any `folds` are those of all training rows, in place of the ones that the recipe would draw.
    pub fn split(&self, folds: Option<&Folds>) -> Result<(Split, Dependence)> {
        let Dataset { features, target, .. } = self.dataset;
        let copies = (self.recipe.duplicates == Duplicates::Together).then(|| copy_groups(features, target));
        let found = if self.is_random() { self.look_for_leaks(copies.as_deref()) } else { Vec::new() };
        let (mut leaks, mut groups): (Vec<Leak>, Vec<Vec<u32>>) = found.into_iter().unzip();
        // Groups can be too few for the folds, or leave too few rows for a K. A finding then says what was not done.
        while let Some(widest) = groups.pop() {
            if let Ok(split) = self.draw(Some(&widest), None) {
                leaks[..=groups.len()].iter_mut().for_each(|leak| leak.held_together = true);
                return Ok((split, Dependence { leaks, groups: Some(widest) }));
            }
        }
        let split = self.draw(copies.as_deref().or(self.dataset.groups.as_deref()), folds)?;
        Ok((split, Dependence { leaks, groups: copies }))
    }

    pub fn is_random(&self) -> bool {
        let Dataset { groups, times, folds, .. } = self.dataset;
        let is_given = groups.is_some() || times.is_some() || folds.is_some() || self.dataset.has_test_file();
        self.recipe.plan.shuffle && !is_given
    }

    /// The leaks across a split that was given, which holds these groups together.
    pub fn leaks_across(&self, split: &Split, groups: Option<&[u32]>) -> Vec<Leak> {
        let found = self.look_for_leaks(groups).into_iter();
        found.filter(|(_, groups)| separates(split, groups)).map(|(leak, _)| leak).collect()
    }

    /// Each leak, with the groups that close it. In a random split these close the leaks before it too.
    fn look_for_leaks(&self, held: Option<&[u32]>) -> Vec<(Leak, Vec<u32>)> {
        let Recipe { duplicates, plan, seed, .. } = *self.recipe;
        let has_test_rows = plan.test > 0.0 || self.dataset.has_test_file();
        if duplicates == Duplicates::Independent || (plan.folds == FoldCount::None && !has_test_rows) {
            return Vec::new();
        }
        let closing = |(leak, groups): (Leak, Vec<u32>), held: Option<&[u32]>| {
            (leak, if self.is_random() { joined(&groups, held) } else { groups })
        };
        let search = LeakSearch { dataset: self.dataset, groups: held, metric: self.metric, seed };
        let of_identifier = search.identifier(self.dataset.identifiers()).map(|found| closing(found, held));
        let held = of_identifier.as_ref().filter(|_| self.is_random()).map(|found| &found.1[..]).or(held);
        let of_copies = (duplicates == Duplicates::Auto).then(|| LeakSearch { groups: held, ..search }.copies());
        let of_copies = of_copies.flatten().map(|found| closing(found, held));
        of_identifier.into_iter().chain(of_copies).collect()
    }

    /// The split that keeps these groups whole, if the recipe can be carried out on it.
    fn draw(&self, groups: Option<&[u32]>, folds: Option<&Folds>) -> Result<Split> {
        let Self { dataset, recipe, .. } = self;
        let count = dataset.features.rows();
        let rows = SplitInput {
            count,
            classes: match &dataset.target {
                Target::Classes { labels, .. } => Some(labels),
                Target::Values(_) => None,
            },
            constraint: Constraint::new(groups, dataset.times.as_deref()),
            given_folds: folds.map(|folds| &folds.repeats[0][..]).or(dataset.folds.as_deref()),
            first_test_row: dataset.has_test_file().then_some(dataset.first_file_rows),
        };
        let plan = match recipe.grid.preset {
            Preset::Wide => recipe.plan.with_few_repeats(dataset.first_file_rows),
            Preset::Plain => recipe.plan,
        };
        let split = plan.split_with(&rows, folds, recipe.seed)?;
        split.check_given(&rows, &dataset.row_numbers)?;
        recipe.check_after_split(dataset, &split)?;
        Ok(split)
    }
}

/// Whether the test split or the first repeat's folds separate any of these groups.
fn separates(split: &Split, groups: &[u32]) -> bool {
    let mut sides = vec![u32::MAX; groups.len()];
    for (position, &row) in split.train.iter().enumerate() {
        sides[row as usize] = split.folds.as_ref().map_or(0, |folds| folds.repeats[0][position]);
    }
    let mut firsts = vec![None; groups.len()];
    groups.iter().zip(sides).any(|(&group, side)| *firsts[group as usize].get_or_insert(side) != side)
}
