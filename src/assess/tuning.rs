//! A finished search, and what every part of the assessment asks of it.

use std::sync::Arc;

use super::{
    Recipe,
    dependence::{Cause, Dependence},
};
use crate::{
    assess::results::{Scores, defined},
    basics::{Progress, Random, parallel},
    data::{
        dataset::Dataset,
        sample::{Predictions, Sample, Target, gather},
        split::{Constraint, Folds, Split},
    },
    knn::{
        Knn,
        preprocess::Preprocessor,
        settings::{FeatureSpace, FeatureWeights, Settings, Voting},
    },
    tune::{
        Store, Tuned, Validation,
        metrics::{self, Metric},
    },
};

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
    /// What the dependence check found.
    pub(crate) dependence: Vec<Dependence>,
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
    /// The search's models and out-of-fold predictions.
    pub store: &'a Store<'a>,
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

    /// The K and voting of each of these candidates.
    pub(super) fn votes_of(&self, candidates: &[usize]) -> Vec<(usize, Voting)> {
        candidates.iter().map(|&it| &self.tuned.candidates[it].settings).map(|it| (it.k, it.voting)).collect()
    }

    /// Whether the test rows alone stand for new rows, as they are no random share or nothing was cross-validated.
    pub(super) fn only_test_rows_count(&self) -> bool {
        self.recipe.only_test_rows_count(self.dataset, self.split)
    }

    /// The features of the chosen candidate's set, or all of them, but for those that were given a weight of 0.
    pub(super) fn features_in_use(&self) -> Vec<usize> {
        let FeatureSpace { feature_set, feature_weights, .. } = &self.chosen().feature_space;
        let in_set = |j: &usize| feature_set.as_ref().is_none_or(|set| set.features.contains(j));
        let counts = |&j: &usize| !matches!(feature_weights, FeatureWeights::Given(weights) if weights[j] == 0.0);
        (0..self.dataset.features.columns.len()).filter(in_set).filter(counts).collect()
    }

    /// A candidate's cross-validated loss.
    pub(super) fn loss_of(&self, candidate: usize, metric: Metric) -> f64 {
        metric.loss(self.tuned.score(candidate, metric))
    }

    /// The first metric's loss, for predictions of these rows.
    pub(super) fn loss(&self, rows: &[u32], predictions: &Predictions) -> f64 {
        self.metric().loss(self.metric().score(self.target(), rows, predictions, None))
    }

    pub(super) fn scores(&self, rows: &[u32], predictions: &Predictions) -> Scores {
        self.scores_by(self.metrics, rows, predictions)
    }

    pub(super) fn scores_by(&self, metrics: &[Metric], rows: &[u32], predictions: &Predictions) -> Scores {
        let scores = metrics::scores(metrics, self.target(), rows, predictions);
        metrics.iter().copied().zip(scores.into_iter().map(defined)).collect()
    }

    pub(super) fn needs_probabilities(&self) -> bool {
        self.metrics.iter().any(|metric| metric.needs_probabilities())
    }

    pub(super) fn sample<'r>(&'r self, rows: &'r [u32]) -> Sample<'r> {
        self.dataset.sample(rows)
    }

    /// The chosen candidate, fitted on the training rows.
    pub(super) fn model(&self) -> Arc<Knn> {
        self.model_of(&self.split.train)
    }

    /// That model's preprocessor.
    pub(super) fn preprocessor(&self) -> Arc<Preprocessor> {
        self.store.preprocessor(self.chosen(), &self.split.train)
    }

    /// The chosen candidate, fitted on the training rows of a fold.
    pub(super) fn model_of(&self, rows: &[u32]) -> Arc<Knn> {
        self.store.model(&self.chosen_for(rows), rows)
    }

    /// The chosen settings, with a smaller K if these rows are too few for its own.
    pub(super) fn chosen_for(&self, rows: &[u32]) -> Settings {
        Settings { k: self.chosen().k.min(rows.len()), ..self.chosen().clone() }
    }

    pub(super) fn validation<'r>(&'r self, folds: &'r Folds) -> Validation<'r> {
        let sample = self.sample(&self.split.train);
        Validation {
            sample,
            folds,
            metrics: self.metrics,
            seed: self.recipe.seed,
            preprocessors: self.store.preprocessors(),
            progress: self.progress,
            work: None,
        }
    }

    /// The fewest jobs for one parallel task, where each job fits a model of its own.
    pub(super) fn jobs_per_task(&self) -> usize {
        self.store.budget.jobs_per_task()
    }

    /// Two jobs that fit models of their own: at once, if there is room.
    pub(super) fn both<A: Send, B: Send>(&self, a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
        if self.store.budget.has_room_for_a_model() { parallel::join(a, b) } else { (a(), b()) }
    }

    pub(super) fn constraint(&self) -> Constraint<'_> {
        Constraint::new(self.groups, self.dataset.times.as_deref())
    }

    /// The causes of dependence that the split was drawn to follow.
    pub(super) fn followed(&self) -> impl Iterator<Item = &Cause> {
        self.about.dependence.iter().filter(|it| it.is_followed).map(|it| &it.cause)
    }

    /// Whether the rows that the estimate rests on find neighbours by this dependence.
    pub(super) fn is_reached_by(&self, dependence: &Dependence) -> bool {
        !dependence.is_followed && (dependence.reaches_test_rows || !self.only_test_rows_count())
    }

    /// Whether the rows were split by time without the dependence check.
    pub(super) fn has_given_times(&self) -> bool {
        self.dataset.times.is_some() && self.followed().all(|cause| cause.dates().is_none())
    }

    pub(super) fn random(&self, purpose: &str) -> Random {
        Random::new(self.recipe.seed, purpose)
    }

    /// At most `most` of the items, drawn at random and left in their order.
    pub(super) fn some_of<T: Copy>(&self, items: &[T], most: usize, purpose: &str) -> Vec<T> {
        gather(items, &self.random(purpose).subset(items.len(), most))
    }
}
