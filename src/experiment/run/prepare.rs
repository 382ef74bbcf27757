//! All that comes before the slow work: reading, splitting, checking for leakage, and refusing what does not fit.

use super::Run;
use crate::{
    assess::{ExperimentInfo, Leak, LeakSearch, joined},
    basics::{Error, Progress, Result},
    data::{
        dataset::{Dataset, Source},
        sample::Target,
        split::{Constraint, Folds, Split, SplitInput, copy_groups},
    },
    experiment::{Duplicates, Experiment, Recipe},
    knn::settings::Preset,
    tune::metrics::Metric,
};

impl<'a> Run<'a> {
    /// Reads and splits an experiment's data, and checks the experiment against it.
    pub fn prepare(experiment: &'a Experiment, progress: &'a dyn Progress) -> Result<Self> {
        let prepare = || {
            let dataset = Dataset::load(experiment.data(), progress)?;
            let (recipe, predict_rows) =
                (experiment.recipe(&dataset.schema)?, experiment.predict_rows(&dataset.schema)?);
            Ok(Self { predict_rows, ..Self::new(Some(experiment), dataset, recipe, None, progress)? })
        };
        prepare().map_err(|error| experiment.locate(error))
    }

    /// Splits data in memory, and checks the recipe against it.
    pub fn prepare_dataset(dataset: Dataset, recipe: Recipe, progress: &'a dyn Progress) -> Result<Self> {
        Self::new(None, dataset, recipe, None, progress)
    }

    /// Any `folds` are those of all training rows, in place of the ones that the recipe would draw.
    pub(crate) fn new(
        experiment: Option<&'a Experiment>,
        mut dataset: Dataset,
        recipe: Recipe,
        folds: Option<&Folds>,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        let mut recipe = recipe.checked()?;
        recipe.check_before_split(&dataset)?;
        dataset.set_costs(&recipe.costs)?;
        recipe.decide_by_costs(&dataset.target);
        let together = recipe.duplicates == Duplicates::Together;
        let own_groups = together.then(|| copy_groups(&dataset.features, &dataset.target));
        let split = split(&dataset, &recipe, own_groups.as_deref().or(dataset.groups.as_deref()), folds)?;
        let metrics = recipe.metrics_for(&dataset.target);
        let mut run = Self {
            experiment,
            recipe,
            dataset,
            own_groups,
            leaks: Vec::new(),
            split,
            metrics,
            predict_rows: Vec::new(),
            preprocessors: Default::default(),
            work: None,
            progress,
        };
        if run.is_split_at_random() {
            run.look_for_leaks();
        }
        Ok(run)
    }

    /// The data.
    pub fn dataset(&self) -> &Dataset {
        &self.dataset
    }

    /// What is to be done with it.
    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// The test rows and the folds.
    pub fn split(&self) -> &Split {
        &self.split
    }

    /// The metrics; the first one chooses.
    pub fn metrics(&self) -> &[Metric] {
        &self.metrics
    }

    pub(super) fn about(&self) -> ExperimentInfo {
        let data = self.experiment.map(Experiment::data);
        // The name alone, so that the results do not depend on the working directory.
        let file = data.map(|data| match &data.path {
            Source::File(path) => path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            other => other.to_string(),
        });
        let text = self.experiment.map(|experiment| experiment.filled_in(&self.dataset, &self.split));
        ExperimentInfo {
            experiment: text.unwrap_or_default(),
            file: file.unwrap_or_else(|| "data in memory".to_owned()),
            group: data.and_then(|data| data.group.clone()),
            time: data.and_then(|data| data.time.clone()),
            leaks: self.leaks.clone(),
            excluded: data.filter(|data| data.features.is_none()).map(|data| data.exclude.clone()),
        }
    }

    pub(super) fn locate(&self, error: Error) -> Error {
        match self.experiment {
            Some(experiment) => experiment.locate(error),
            None => error,
        }
    }
}

/// The test rows and the folds, with these groups kept whole, if the recipe can be carried out on them.
fn split(dataset: &Dataset, recipe: &Recipe, groups: Option<&[u32]>, folds: Option<&Folds>) -> Result<Split> {
    let count = dataset.features.rows();
    let rows = SplitInput {
        count,
        classes: match &dataset.target {
            Target::Classes { labels, .. } => Some(labels),
            Target::Values(_) => None,
        },
        constraint: Constraint::new(groups, dataset.times.as_deref()),
        given_folds: folds.map(|folds| &folds.repeats[0][..]).or(dataset.folds.as_deref()),
        first_test_row: (dataset.first_file_rows < count).then_some(dataset.first_file_rows),
    };
    let plan = if recipe.grid.preset == Preset::Wide {
        recipe.plan.with_few_repeats(dataset.first_file_rows)
    } else {
        recipe.plan
    };
    let split = plan.split_with(&rows, folds, recipe.seed)?;
    split.check_given(&rows, &dataset.row_numbers)?;
    recipe.check_after_split(dataset, &split)?;
    Ok(split)
}

/// Rows that leak across a random split are held together. Any other split is the user's own, and stays.
impl Run<'_> {
    /// The leaks that the split was drawn again for.
    pub fn leaks(&self) -> &[Leak] {
        &self.leaks
    }

    pub(super) fn is_split_at_random(&self) -> bool {
        let data = &self.dataset;
        let is_given = data.groups.is_some() || data.times.is_some() || data.folds.is_some();
        self.recipe.plan.shuffle && !is_given && data.first_file_rows == data.features.rows()
    }

    /// Finds the leaks and, if the split is random, draws it again with their rows held together.
    pub(super) fn look_for_leaks(&mut self) {
        if self.recipe.duplicates == Duplicates::Independent
            || (self.split.folds.is_none() && self.split.test.is_empty())
        {
            return;
        }
        self.hold_together(self.leak_search().identifier(self.dataset.identifiers()));
        if self.recipe.duplicates == Duplicates::Auto {
            self.hold_together(self.leak_search().copies());
        }
    }

    fn leak_search(&self) -> LeakSearch<'_> {
        LeakSearch { dataset: &self.dataset, groups: self.groups(), metric: self.metrics[0], seed: self.recipe.seed }
    }

    fn hold_together(&mut self, found: Option<(Leak, Vec<u32>)>) {
        let Some((mut leak, groups)) = found.filter(|found| self.separates(&found.1)) else { return };
        if self.is_split_at_random() {
            let groups = joined(&groups, self.groups());
            // Groups can be too few for the folds, or leave too few rows for a K. The finding then says what was not done.
            if let Ok(split) = split(&self.dataset, &self.recipe, Some(&groups), None) {
                (self.split, self.own_groups, leak.held_together) = (split, Some(groups), true);
            }
        }
        self.leaks.push(leak);
    }

    /// Whether the test split or the first repeat's folds separate any of these groups.
    fn separates(&self, groups: &[u32]) -> bool {
        let mut sides = vec![u32::MAX; groups.len()];
        for (position, &row) in self.split.train.iter().enumerate() {
            sides[row as usize] = self.split.folds.as_ref().map_or(0, |folds| folds.repeats[0][position]);
        }
        let mut firsts = vec![None; groups.len()];
        groups.iter().zip(sides).any(|(&group, side)| *firsts[group as usize].get_or_insert(side) != side)
    }
}
