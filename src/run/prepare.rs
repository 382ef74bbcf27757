//! All that comes before the slow work: reading, splitting, and refusing what does not fit.

use super::Run;
use crate::{
    assess::ExperimentInfo,
    basics::{Error, Progress, Result},
    dataset::{Dataset, Source},
    experiment::{Duplicates, Experiment, Recipe},
    metrics::Metric,
    sample::Target,
    split::{Constraint, Split, SplitInput, copy_groups},
};

impl<'a> Run<'a> {
    /// Reads and splits an experiment's data, and checks the experiment against it.
    pub fn prepare(experiment: &'a Experiment, progress: &'a dyn Progress) -> Result<Self> {
        let prepare = || {
            let dataset = Dataset::load(experiment.data(), progress)?;
            let (recipe, predict_rows) =
                (experiment.recipe(&dataset.schema)?, experiment.predict_rows(&dataset.schema)?);
            let has_test_file = experiment.data().test_path.is_some();
            Ok(Self {
                experiment: Some(experiment),
                predict_rows,
                ..Self::new(dataset, recipe, has_test_file, progress)?
            })
        };
        prepare().map_err(|error| experiment.locate(error))
    }

    /// Splits data in memory, and checks the recipe against it.
    pub fn prepare_dataset(dataset: Dataset, recipe: Recipe, progress: &'a dyn Progress) -> Result<Self> {
        let has_test_file = dataset.first_file_rows < dataset.features.rows();
        Self::new(dataset, recipe, has_test_file, progress)
    }

    fn new(dataset: Dataset, recipe: Recipe, has_test_file: bool, progress: &'a dyn Progress) -> Result<Self> {
        let recipe = recipe.checked()?;
        recipe.check_before_split(&dataset)?;
        let together = recipe.duplicates == Duplicates::Together;
        let copies = together.then(|| copy_groups(&dataset.features, &dataset.target));
        let rows = SplitInput {
            count: dataset.features.rows(),
            classes: match &dataset.target {
                Target::Classes { labels, .. } => Some(labels),
                Target::Values(_) => None,
            },
            constraint: match (copies.as_ref().or(dataset.groups.as_ref()), &dataset.times) {
                (Some(groups), _) => Constraint::Groups(groups),
                (None, Some(times)) => Constraint::Times(times),
                (None, None) => Constraint::None,
            },
            given_folds: dataset.folds.as_deref(),
            first_test_row: has_test_file.then_some(dataset.first_file_rows),
        };
        let split = recipe.plan.split(&rows, recipe.seed)?;
        split.check_given(&rows, &dataset.row_numbers)?;
        recipe.check_after_split(&dataset, &split)?;
        let metrics = recipe.metrics_for(&dataset.target);
        Ok(Self {
            experiment: None,
            recipe,
            dataset,
            copies,
            split,
            metrics,
            predict_rows: Vec::new(),
            preprocessors: Default::default(),
            work: None,
            progress,
        })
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
