//! How a saved model does on new rows.

use serde::{Deserialize, Serialize};

use super::{Requirement, Residuals, Scores, TargetScores};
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
    /// How the first metric compares with that estimate; `None` unless both have an interval.
    pub change: Option<Change>,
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

/// How a score on new rows compares with the run's estimate.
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
    /// From 0 to 1: the Kolmogorov-Smirnov statistic, or for a category the total variation distance.
    pub statistic: f64,
    /// The p-value, with Bonferroni's correction for the number of features.
    pub p_value: f64,
    /// Whether the difference is both significant and large enough to matter.
    pub drifted: bool,
    /// Such as "median 3.5 → 10.6".
    pub summary: String,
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
