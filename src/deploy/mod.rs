//! A fitted model with its column names and training rows: it predicts, and goes to and from one file.
//! Knows nothing of experiments or reports.

pub(crate) mod conformal;
#[cfg(feature = "linfa")]
pub mod estimators;
pub mod export;
mod far_threshold;
mod file;
mod predict;
mod refit;
mod transform;

use std::sync::OnceLock;

#[doc(hidden)]
pub use file::replace_file;
pub use predict::{AdjustmentKind, Outcome, Prediction, Probability, Similar};
pub(crate) use refit::HeldOut;
pub use refit::{KnownRows, Refit};
use serde::{Deserialize, Serialize};

use self::conformal::{Conformal, ResidualBands};
use crate::{
    Error, Result,
    data::{
        dataset::{Dataset, Schema, Texts},
        sample::{Features, Sample, Target, Task},
        split::Constraint,
    },
    knn::{Knn, preprocess::Preprocessor, settings::Settings},
    tune::{calibrated, metrics::Metric},
};

/// The coverage of a prediction interval or set, unless [`Model::with_level`] says otherwise.
pub const DEFAULT_LEVEL: f64 = 0.9;

/// A model that is ready to deploy. It holds its training rows, and may be shared between threads.
pub struct Model {
    training: Training,
    knn: Knn,
    /// Beyond this distance from every training row, a row is far. It costs a search, so it waits for its first use.
    far_threshold: OnceLock<f64>,
    /// What [`Model::transform`] subtracts. It waits for its first use too.
    coordinate_means: OnceLock<Vec<f64>>,
    /// The training rows' times, if they were split by time. They serve that search alone, and are not saved.
    times: Option<Vec<f64>>,
    /// By target.
    pub(crate) conformal: Vec<Conformal>,
    pub(crate) level: f64,
    pub(crate) origin: Provenance,
}

/// The rows that a model learned from, as they were read.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Training {
    /// The names and kinds of the columns.
    pub schema: Schema,
    /// The features, unscaled and with their missing values.
    pub features: Features,
    /// The targets, and the sample weights.
    pub target: Target,
    /// Each row's number in the data file, from 1.
    pub row_numbers: Vec<u32>,
    /// Each row's id, if the data has an id column.
    pub ids: Option<Texts>,
    /// Each row's group, if the run kept groups together; [`UNSEEN`](crate::data::sample::UNSEEN) where it is not known.
    pub groups: Option<Vec<u32>>,
}

impl Training {
    /// These rows, with all that is known of each for learning from it.
    fn sample<'a>(&'a self, rows: &'a [u32]) -> Sample<'a> {
        Sample { features: &self.features, target: &self.target, rows }
    }
}

impl Model {
    /// Fits a model with these settings on every row. It has no prediction interval until [`Model::with_interval`].
    pub fn fit(dataset: Dataset, settings: &Settings, seed: u64) -> Result<Self> {
        let rows = dataset.features.all_rows();
        let sample = dataset.sample(&rows);
        dataset.target.check(rows.len())?;
        check_k(settings.k, rows.len())?;
        settings.check(sample)?;
        let constraint = Constraint::new(dataset.groups.as_deref(), dataset.times.as_deref());
        let knn = Knn::fit(sample, &calibrated(settings, sample, constraint, seed), seed);
        Ok(Self { origin: Provenance { seed, ..Provenance::default() }, ..Self::new(dataset, knn) })
    }

    /// Joins a dataset and a `knn` that was fitted on all of its rows.
    #[doc(hidden)]
    pub fn new(dataset: Dataset, knn: Knn) -> Self {
        let Dataset { schema, features, target, row_numbers, ids, groups, times, .. } = dataset;
        Self { times, ..Self::of(Training { schema, features, target, row_numbers, ids, groups }, knn) }
    }

    fn of(training: Training, knn: Knn) -> Self {
        let (far_threshold, coordinate_means, origin) = Default::default();
        let conformal = vec![Conformal::default(); training.target.columns.len()];
        Self { training, knn, far_threshold, coordinate_means, times: None, conformal, level: DEFAULT_LEVEL, origin }
    }

    /// Learns a regression's prediction interval from (predicted, actual) pairs of rows that the predicting
    /// model had not seen. A classifier ignores them.
    pub fn with_interval(mut self, held_out: impl IntoIterator<Item = (f64, f64)>) -> Self {
        if self.training.target.task() == Task::Regression {
            let rows = held_out.into_iter().map(|(predicted, actual)| [predicted, actual, 1.0]);
            self.conformal[0].residuals = ResidualBands::learn(rows.collect());
        }
        self
    }

    /// Sets the coverage of the prediction intervals or sets.
    pub fn with_level(mut self, level: f64) -> Result<Self> {
        self.check_level(level)?;
        self.level = level;
        Ok(self)
    }

    /// Refuses a level that the model has too few held-out rows for.
    pub fn check_level(&self, level: f64) -> Result<()> {
        self.conformal.iter().try_for_each(|it| it.check_level(level, self.training.target.classes() > 0))
    }

    /// The names and kinds of the columns. It encodes new rows for [`Model::predict`].
    pub fn schema(&self) -> &Schema {
        &self.training.schema
    }

    /// K and the other settings.
    pub fn settings(&self) -> &Settings {
        self.knn.settings()
    }

    /// What was learned from the training rows: fills, centres and factors.
    #[doc(hidden)]
    pub fn preprocessor(&self) -> &Preprocessor {
        self.knn.preprocessor()
    }

    /// The training rows.
    pub fn training(&self) -> &Training {
        &self.training
    }

    /// The score to expect on new rows, with its metric and any 95% confidence interval.
    pub fn estimate(&self) -> Option<(Metric, f64, Option<[f64; 2]>)> {
        let &(metric, value) = self.origin.scores.first()?;
        Some((metric, value?, self.origin.interval))
    }

    /// The distance from the nearest training row beyond which a row is flagged as far.
    pub fn far_threshold(&self) -> f64 {
        // Measured outside the lock: a thread that waits for the search may be handed another prediction.
        let known = self.far_threshold.get().copied();
        let threshold =
            known.unwrap_or_else(|| far_threshold::measure(&self.knn, &self.training, self.times.as_deref()));
        *self.far_threshold.get_or_init(|| threshold)
    }

    /// Whether a row at this distance from the nearest training row is far.
    pub(crate) fn is_far(&self, distance: f64) -> bool {
        far_threshold::is_far(distance, self.far_threshold())
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Model")
            .field("target", &self.schema().target)
            .field("rows", &self.training.row_numbers.len())
            .field("settings", self.settings())
            .finish_non_exhaustive()
    }
}

fn check_k(k: usize, rows: usize) -> Result<()> {
    if (1..=rows).contains(&k) {
        return Ok(());
    }
    Err(Error::input(format!("K is {k}, but it must be from 1 to {rows}, the number of training rows")))
}

/// The run behind a model. It is empty for a model that was only fitted, and in model files of format 1.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Provenance {
    pub seed: u64,
    /// Whether its folds and test rows followed `split.time`.
    pub in_time: bool,
    /// Its metrics, each with its score on unseen rows. The first one's is the estimate.
    pub scores: Vec<(Metric, Option<f64>)>,
    /// The 95% confidence interval of the estimate.
    pub interval: Option<[f64; 2]>,
    /// The rows that the estimate rests on.
    #[serde(default)]
    pub rows: Option<usize>,
    /// `evaluate.require`.
    pub require: Vec<(Metric, f64)>,
}

impl Provenance {
    fn suits(&self, task: Task) -> bool {
        self.scores.iter().all(|(metric, _)| metric.task() == task)
            && self.require.iter().all(|(required, _)| self.scores.iter().any(|(metric, _)| metric == required))
    }
}
