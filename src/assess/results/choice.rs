//! The candidates, and how stable the choice of K is.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Histogram, Interval, Scores};
use crate::{knn::settings::Settings, tune::metrics::Metric};

/// One candidate and its cross-validated scores.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Candidate {
    /// What defines it.
    #[serde(flatten)]
    pub settings: Settings,
    /// Empty without cross-validation.
    pub cv: BTreeMap<Metric, Score>,
    /// Its rank by the rule that chose, in which the chosen candidate has rank 1.
    #[serde(default)]
    pub rank: usize,
}

/// One metric's cross-validated value. A chart's band is `score` plus and minus `se`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Score {
    /// The metric over all out-of-fold predictions of a repeat, averaged over repeats.
    pub score: Option<f64>,
    /// The mean of the folds' own values.
    pub fold_mean: Option<f64>,
    /// The standard error.
    pub se: Option<f64>,
}

/// One step of a wide search.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stage {
    /// What was tried.
    pub name: String,
    /// The candidate that was the best once the step was done.
    pub leader: usize,
    /// Its cross-validated score on the first metric.
    pub score: Option<f64>,
    /// The fraction of plain KNN's loss that is gone by now.
    pub gain: Option<f64>,
    /// The part of `gain` that this step brought.
    pub step_gain: Option<f64>,
}

/// The chosen hyperparameters at each K tried.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Curve {
    /// In ascending K.
    pub points: Vec<CurvePoint>,
    /// The smallest and the largest K that are as good as the best. Some K between them may not be.
    pub good_range: [usize; 2],
    /// Where the rules of thumb would have landed.
    pub rules_of_thumb: Vec<RuleOfThumb>,
    /// The rows that the paired comparisons, and the [`Slider`], are computed on.
    pub compared_rows: usize,
    /// Whether those are only a sample of the rows that were cross-validated.
    #[serde(default)]
    pub sampled: bool,
    /// The rows that the training scores are computed on. Fewer than the training rows are a sample.
    pub training_rows: usize,
}

/// The chosen hyperparameters at one K.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CurvePoint {
    /// The number of neighbours.
    pub k: usize,
    /// The candidate that holds its cross-validated scores.
    pub candidate: usize,
    /// The scores on the rows that the model was fitted on.
    pub training: Scores,
    /// The first metric here, against the best K.
    pub against_best: Paired,
    /// The fraction of bootstrap resamples in which the rule that chose would choose this K.
    pub wins: f64,
}

/// A comparison of two models on the same rows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Paired {
    /// How much worse this one scores, in the metric's units. Negative if it is better.
    pub worse_by: Option<Interval>,
    /// Whether that is within the sampling error that is typical of the K close to the best.
    pub as_good: bool,
}

/// A way to pick K without trying any.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Heuristic {
    /// K = 5.
    Five,
    /// The square root of the number of training rows.
    SquareRoot,
}

/// Where a rule of thumb would have landed, with the other settings as chosen.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RuleOfThumb {
    /// The rule.
    pub rule: Heuristic,
    /// Its K, which may lie outside those tried.
    pub k: usize,
    /// Its cross-validated score on the first metric.
    pub score: Option<f64>,
    /// That score against the best K's.
    pub against_best: Paired,
}

/// The out-of-fold predictions of the first repeat, at each of at most 60 K, the chosen one among them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Slider {
    /// The rows predicted.
    pub rows: usize,
    /// The classes of the matrices: all, or the 26 most frequent, which a last row and column for the rest follow.
    pub classes: Vec<usize>,
    /// In ascending K.
    pub steps: Vec<SliderStep>,
}

/// The out-of-fold predictions at one K.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SliderStep {
    /// The number of neighbours.
    pub k: usize,
    /// The metrics on these predictions.
    pub metrics: Scores,
    /// Classification: counts, with a row for each true class.
    pub confusion: Vec<Vec<usize>>,
    /// Each count as a fraction of its row, to four places.
    pub confusion_shares: Vec<Vec<f64>>,
    /// Regression: predicted minus actual, in the same bins at every K.
    pub residuals: Option<Histogram>,
}
