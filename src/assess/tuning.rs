//! A finished search, and what every part of the assessment asks of it.

use super::Leak;
use crate::{
    assess::results::{Scores, defined},
    basics::{Progress, Random, parallel::one_at_a_time},
    data::{
        dataset::Dataset,
        sample::{Predictions, Sample, Target, gather},
        split::{Constraint, Folds, Split},
    },
    experiment::Recipe,
    knn::{
        Knn, PreprocessorCache,
        settings::{Distance, FeatureWeights, Geometry, Settings},
    },
    tune::{
        Tuned, Validation,
        metrics::{self, Metric},
    },
};

/// Cells that a search with no index compares in about a tenth of a second.
const CELLS: usize = 2_000_000_000;

/// What the results are to say of the experiment, beyond its recipe.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ExperimentInfo {
    /// Its text, with the defaults filled in.
    pub experiment: String,
    /// The data file's name or URL.
    pub file: String,
    /// `data.exclude`, or `None` if `data.features` names the features. Findings add to whichever is in use.
    pub excluded: Option<Vec<String>>,
    /// The column of `split.group`.
    pub group: Option<String>,
    /// The column of `split.time`.
    pub time: Option<String>,
    /// Rows that inflate the score if they are parted.
    pub leaks: Vec<Leak>,
}

/// A finished search, with all that went into it.
pub struct TuningRun<'a> {
    /// The experiment.
    pub about: ExperimentInfo,
    /// What was asked for.
    pub recipe: &'a Recipe,
    /// The data.
    pub dataset: &'a Dataset,
    /// The test rows and the folds.
    pub split: &'a Split,
    /// Each row's group, if the split kept groups together.
    pub groups: Option<&'a [u32]>,
    /// The candidates and the choice. Without folds: one candidate, without scores.
    pub tuned: &'a Tuned,
    /// The metrics that were scored, every required one among them. The first one chose.
    pub metrics: &'a [Metric],
    /// What the search fitted in its folds.
    pub preprocessors: &'a PreprocessorCache,
    /// Who is told of each step.
    pub progress: &'a dyn Progress,
}

impl TuningRun<'_> {
    pub(super) fn metric(&self) -> Metric {
        self.metrics[0]
    }

    /// The first metric, then the other required ones.
    pub(super) fn estimated_metrics(&self) -> Vec<Metric> {
        let required = self.recipe.require.iter().map(|entry| entry.0).filter(|&metric| metric != self.metric());
        std::iter::once(self.metric()).chain(required).collect()
    }

    pub(super) fn target(&self) -> &Target {
        &self.dataset.target
    }

    pub(super) fn chosen(&self) -> &Settings {
        &self.tuned.candidates[self.tuned.chosen].settings
    }

    /// The candidates that differ from the chosen one in K alone, in ascending K.
    pub(super) fn family(&self) -> Vec<usize> {
        let all = &self.tuned.candidates;
        let mut family: Vec<usize> =
            (0..all.len()).filter(|&i| all[i].settings.same_but_for_k(self.chosen())).collect();
        family.sort_by_key(|&i| (all[i].settings.k, i != self.tuned.chosen));
        family.dedup_by_key(|i| all[*i].settings.k);
        family
    }

    /// Whether the test rows alone stand for new rows, as they are no random share or nothing was cross-validated.
    pub(super) fn only_test_rows_count(&self) -> bool {
        let Self { dataset, recipe, split, .. } = self;
        let is_random =
            recipe.plan.shuffle && dataset.times.is_none() && dataset.first_file_rows == dataset.features.rows();
        split.folds.is_none() || !(is_random || split.test.is_empty())
    }

    /// The features of the chosen candidate's set, or all of them, but for those that were given a weight of 0.
    pub(super) fn features_in_use(&self) -> Vec<usize> {
        let Geometry { feature_set, feature_weights, .. } = &self.chosen().geometry;
        let in_set = |j: &usize| feature_set.as_ref().is_none_or(|set| set.features.contains(j));
        let counts = |&j: &usize| !matches!(feature_weights, FeatureWeights::Given(weights) if weights[j] == 0.0);
        (0..self.dataset.features.columns.len()).filter(in_set).filter(counts).collect()
    }

    /// A candidate's cross-validated loss.
    pub(super) fn loss_of(&self, candidate: usize, metric: Metric) -> f64 {
        let scored = self.metrics.iter().zip(&self.tuned.candidates[candidate].scores).find(|pair| *pair.0 == metric);
        scored.map_or(f64::NAN, |(_, score)| metric.loss(score.score))
    }

    pub(super) fn scores(&self, rows: &[u32], predictions: &Predictions) -> Scores {
        let scores = metrics::scores(self.metrics, self.target(), rows, predictions);
        self.metrics.iter().copied().zip(scores.into_iter().map(defined)).collect()
    }

    pub(super) fn needs_probabilities(&self) -> bool {
        self.metrics.iter().any(|metric| metric.needs_probabilities())
    }

    pub(super) fn sample<'r>(&'r self, rows: &'r [u32]) -> Sample<'r> {
        Sample { features: &self.dataset.features, target: self.target(), rows }
    }

    /// The chosen candidate fitted on these rows, with a smaller K if they are too few for its own.
    pub(super) fn fit(&self, rows: &[u32]) -> Knn {
        let settings = Settings { k: self.chosen().k.min(rows.len()), ..self.chosen().clone() };
        let preprocessor = self.preprocessors.fit(&settings.geometry, self.sample(rows), self.recipe.seed);
        Knn::with_preprocessor(self.sample(rows), &settings, preprocessor)
    }

    pub(super) fn validation<'r>(&'r self, folds: &'r Folds) -> Validation<'r> {
        let sample = self.sample(&self.split.train);
        Validation {
            sample,
            folds,
            metrics: self.metrics,
            seed: self.recipe.seed,
            preprocessors: self.preprocessors,
            progress: self.progress,
            work: None,
        }
    }

    /// The fewest jobs for one parallel task, where each job fits a model of its own.
    pub(super) fn jobs_per_task(&self) -> usize {
        one_at_a_time(self.split.train.len(), self.dataset.features.width())
    }

    pub(super) fn constraint(&self) -> Constraint<'_> {
        Constraint::new(self.groups, self.dataset.times.as_deref())
    }

    pub(super) fn random(&self, purpose: &str) -> Random {
        Random::new(self.recipe.seed, purpose)
    }

    /// At most `most` of the items, drawn at random and left in their order.
    pub(super) fn some_of<T: Copy>(&self, items: &[T], most: usize, purpose: &str) -> Vec<T> {
        gather(items, &self.random(purpose).subset(items.len(), most))
    }

    /// The rows that can be predicted in `tenths` tenths of a second or, on large data, in as many
    /// fortieths of the time that cross-validating one geometry took.
    pub(super) fn affordable_rows(&self, tenths: usize) -> usize {
        let slowness = match self.chosen().geometry.distance {
            Distance::Euclidean | Distance::Cosine | Distance::Correlation | Distance::Mahalanobis => 1,
            Distance::Minkowski(_) => 16,
            _ => 3,
        };
        let rows = self.split.train.len();
        (CELLS / (rows * self.dataset.features.width() * slowness)).max(rows / 40) * tenths
    }
}
