//! All that comes before the slow work: reading, splitting, checking for dependence, and refusing what does not fit.

use super::{
    Run,
    splitting::{Drawn, RowSplitter},
};
use crate::{
    assess::ExperimentInfo,
    basics::{Error, Progress, Result},
    data::{
        dataset::{Dataset, Source},
        split::{Folds, Split},
    },
    experiment::{Experiment, Recipe},
    tune::metrics::Metric,
};

impl<'a> Run<'a> {
    /// Reads and splits an experiment's data, and checks the experiment against it.
    pub fn prepare(experiment: &'a Experiment, progress: &'a dyn Progress) -> Result<Self> {
        let prepare = || {
            let dataset = Dataset::load(experiment.data(), progress)?;
            let recipe = experiment.recipe(&dataset.schema)?;
            let predict_rows = experiment.predict_rows(&dataset.schema)?;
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
        dataset.set_costs(&recipe.costs, &recipe.pair_costs)?;
        recipe.decide_by_costs(&dataset.target);
        let metrics = recipe.metrics_for(&dataset.target);
        progress.begin("Splitting the rows", 0);
        let (Drawn { split, groups, times }, dependence) =
            RowSplitter { dataset: &dataset, recipe: &recipe, folds }.split()?;
        dataset.times = times;
        Ok(Self {
            experiment,
            recipe,
            dataset,
            groups,
            dependence,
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

    /// The new rows that the split stands for, in words, if a dependence between rows has changed it.
    #[cfg(feature = "cli")]
    pub(crate) fn followed_dependence(&self) -> Option<String> {
        crate::assess::describe_followed(&self.dependence)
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
            dependence: self.dependence.clone(),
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
