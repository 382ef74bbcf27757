//! How a saved model does on new rows.

use serde::{Deserialize, Serialize};

use super::{Interval, Requirement, Residuals, Scores, TargetScores};
use crate::tune::metrics::Metric;

/// What `ksweep evaluate` finds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The ksweep that made it.
    pub generator: String,
    /// The target's name, or those of several.
    pub target: String,
    /// A regression target's unit, such as `$`; else empty.
    pub target_unit: String,
    /// The model's file, if the caller has named it.
    #[serde(default)]
    pub model: Option<String>,
    /// The file of the new rows, likewise.
    #[serde(default)]
    pub file: Option<String>,
    /// The model's K.
    #[serde(default)]
    pub k: usize,
    /// The rows that it learned from.
    #[serde(default)]
    pub training_rows: usize,
    /// The new rows that were compared with the training rows.
    pub rows: usize,
    /// Those of them that have a target, and were scored.
    pub scored_rows: usize,
    /// Those of these that equal a training row in every feature, the target and any id.
    pub known_rows: usize,
    /// The scores on the new rows; empty if none has a target.
    pub metrics: Scores,
    /// The same in the run's order, with their intervals and the run's scores.
    pub scores: Vec<NewScore>,
    /// With several targets: each one's own scores.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub per_target: Vec<TargetScores>,
    /// The 95% confidence interval of the run's estimate, which is of the first metric.
    pub expected_interval: Option<[f64; 2]>,
    /// How the first metric compares with that estimate; `None` unless both have an interval, and the same classes.
    pub change: Option<Change>,
    /// Regression: whether the predictions are too high or too low.
    #[serde(default)]
    pub bias: Option<Bias>,
    /// Classification: the recall of each class that the new rows have.
    #[serde(default)]
    pub recalls: Vec<ClassRecall>,
    /// The test of each target that the new rows have.
    #[serde(default)]
    pub target_drift: Vec<FeatureDrift>,
    /// The run's `evaluate.require`, judged on the new rows.
    pub requirements: Vec<Requirement>,
    /// The names of the features that have drifted, the most changed first.
    pub drifted: Vec<String>,
    /// The test of every feature: those that have drifted, and then the others.
    pub drift: Vec<FeatureDrift>,
    /// The fraction of the new rows that are far.
    pub far: f64,
    /// Regression: how well the prediction interval holds, if the model has one.
    pub coverage: Option<Coverage>,
    /// Classification: the classes of the model and of the new rows.
    #[serde(default)]
    pub classes: Vec<String>,
    /// Their confusion matrix, with a row for each true class; empty if no row has a target.
    #[serde(default)]
    pub confusion: Vec<Vec<usize>>,
    /// Each count as a fraction of its row.
    #[serde(default)]
    pub confusion_shares: Vec<Vec<f64>>,
    /// Regression: the errors, without any single row's.
    pub residuals: Option<Residuals>,
    /// Sentences on rows that were left out, and on new classes and categories.
    pub notes: Vec<String>,
}

/// One metric on the new rows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NewScore {
    /// Which one.
    pub metric: Metric,
    /// Its value, if it is defined.
    pub value: Option<f64>,
    /// Its 95% confidence interval.
    pub interval: Option<[f64; 2]>,
    /// The run's estimate for the first metric; for another, its cross-validated or test score.
    pub expected: Option<f64>,
}

/// How a score on new rows compares with the run's estimate, or with another model's score.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Change {
    /// Significantly better.
    Better,
    /// The difference is within sampling error.
    WithinChance,
    /// Significantly worse.
    Worse,
}

/// One feature in the new rows, against the training rows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FeatureDrift {
    /// Its name.
    pub name: String,
    /// From 0 to 1: the Kolmogorov-Smirnov statistic, a category's total variation distance, or the change in the
    /// share of missing values or of a tail.
    pub statistic: f64,
    /// The p-value, with Bonferroni's correction for the number of features.
    pub p_value: f64,
    /// Whether the difference is both significant and large enough to matter.
    pub drifted: bool,
    /// Such as "median 3.5 → 10.6".
    pub summary: String,
    /// If it has drifted: where its rows lay, and where they lie now.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bins: Vec<DriftBin>,
}

/// Some values of a feature, and the share of the rows that has them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DriftBin {
    /// Such as "below 3.5".
    pub values: String,
    /// Their share of the training rows.
    pub training: f64,
    /// Their share of the new rows.
    pub new: f64,
}

/// The mean of predicted less actual values.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Bias {
    /// Below 0, the predictions are too low.
    pub value: f64,
    /// The low end of its 95% confidence interval.
    pub low: f64,
    /// The high end.
    pub high: f64,
    /// As a fraction of the mean target, if no target is negative.
    pub relative: Option<f64>,
    /// That on the run's held-out rows. A model that predicts medians has a bias on a skewed target.
    pub expected: Option<f64>,
    /// Whether it differs from 0, and is significantly and sizeably beyond the expected one.
    pub is_new: bool,
}

/// How many of a class's new rows were found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClassRecall {
    /// Its name.
    pub class: String,
    /// Its new rows.
    pub rows: usize,
    /// The fraction of them that were given it.
    pub recall: f64,
    /// That on the run's held-out rows.
    pub expected: Option<f64>,
    /// Whether it is significantly and sizeably below that.
    pub has_fallen: bool,
}

/// What `ksweep compare` finds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ModelComparison {
    /// The ksweep that made it.
    pub generator: String,
    /// The target's name, or those of several.
    pub target: String,
    /// A regression target's unit, such as `$`; else empty.
    pub target_unit: String,
    /// The files of the old model, the new one and the rows, if the caller has named them.
    pub files: Option<[String; 3]>,
    /// The rows that both models were scored on.
    pub rows: usize,
    /// Their groups, if they have any.
    pub groups: Option<usize>,
    /// How many of the rows the old model holds, and how many the new one.
    pub known_rows: [usize; 2],
    /// The first metric, which decides.
    #[serde(flatten)]
    pub primary: PairedScore,
    /// Every metric of the old model's run.
    pub scores: Vec<PairedScore>,
    /// Sentences on rows that were left out.
    pub notes: Vec<String>,
}

/// One metric of two models on the same rows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PairedScore {
    /// Which one.
    pub metric: Metric,
    /// The old model's score, if it is defined.
    pub old: Option<f64>,
    /// The new model's.
    pub new: Option<f64>,
    /// The new score less the old one, with its 95% confidence interval.
    pub difference: Option<Interval>,
    /// That of a paired permutation test.
    pub p_value: Option<f64>,
    /// How the new model does beside the old one.
    pub change: Option<Change>,
}

/// How many targets lie within their prediction intervals.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Coverage {
    /// The nominal coverage.
    pub level: f64,
    /// The observed coverage.
    pub value: f64,
}

impl Evaluation {
    /// The metrics, in the run's order.
    pub(crate) fn metric_order(&self) -> Vec<Metric> {
        self.scores.iter().map(|score| score.metric).collect()
    }
}
