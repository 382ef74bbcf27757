//! How the chosen candidate did on rows that it had not seen.

use serde::{Deserialize, Serialize};

use super::{Histogram, Scores};

/// Which held-out rows a figure is computed on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Source {
    /// The test rows.
    Test,
    /// Training rows, each predicted by the folds that it is not in.
    OutOfFold,
}

/// Scores on held-out rows. All but `rows` and `metrics` is empty for regression.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HeldOut {
    /// The rows scored.
    pub rows: usize,
    /// The experiment's metrics.
    pub metrics: Scores,
    /// Counts, with a row for each true class and a column for each predicted one.
    pub confusion: Vec<Vec<usize>>,
    /// Each cell as a fraction of its row, by any sample weights and to four places; 0 in an empty row.
    pub confusion_shares: Vec<Vec<f64>>,
    /// In class order.
    pub per_class: Vec<ClassScores>,
    /// The averages of `per_class`.
    pub averages: Option<Averages>,
    /// With several targets: each one's own scores.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub per_target: Vec<TargetScores>,
}

/// The scores of one of several targets.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TargetScores {
    /// Its name.
    pub target: String,
    /// How its numbers are written, such as `$`.
    pub unit: String,
    /// The scored rows that have it.
    pub rows: usize,
    /// The experiment's metrics.
    pub metrics: Scores,
}

/// The prediction sets of held-out rows at one level. Fractions are by any sample weights.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PredictionSets {
    /// How often a set is meant to hold the true class.
    pub level: f64,
    /// The rows, which are also those that the sets were learned from.
    pub rows: usize,
    /// How often it does. Tied probabilities make that more than the level.
    pub coverage: f64,
    /// The mean number of classes in a set.
    pub mean_size: f64,
    /// The fraction of the sets that hold exactly one class.
    pub single: f64,
    /// How often that one is right.
    pub single_accuracy: Option<f64>,
    /// The fraction of the sets that hold none.
    pub empty: f64,
}

/// Precision, recall and F1, of a class or on average.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClassScores {
    /// The class's name, or the average's.
    pub class: String,
    /// The fraction of its predictions that were right.
    pub precision: f64,
    /// The fraction of its rows that were found.
    pub recall: f64,
    /// The harmonic mean of the two.
    pub f1: f64,
    /// Its rows.
    pub support: usize,
}

/// The three ways to average over classes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Averages {
    /// All rows pooled.
    pub micro: ClassScores,
    /// Every class alike.
    pub r#macro: ClassScores,
    /// Each class by its support.
    pub weighted: ClassScores,
}

/// A closer look at the predictions for held-out rows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Diagnostics {
    /// Which rows they are.
    pub source: Source,
    /// How many.
    pub rows: usize,
    /// Classification: the positive or else the rarer class of two, else every class or the 6 with the lowest ROC AUC.
    pub curves: Vec<ClassCurves>,
    /// With over two classes: every pair of a row and a class, pooled (the micro average).
    pub pooled_curves: Option<ClassCurves>,
    /// Classification: how well the probabilities are calibrated.
    pub calibration: Option<Calibration>,
    /// With two classes: what other thresholds would have given.
    #[serde(default)]
    pub thresholds: Option<Thresholds>,
    /// Regression: the errors.
    pub residuals: Option<Residuals>,
}

/// Precision, recall and cost against the threshold on one class's probability.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Thresholds {
    /// The positive class, or else the rarer.
    pub class: usize,
    /// The threshold that the chosen candidate has, or that its class weights amount to.
    pub in_use: f64,
    /// The rows of the class, and of the other one.
    #[serde(default)]
    pub rows: [usize; 2],
    /// How many of each the chosen candidate gave the class.
    #[serde(default)]
    pub flagged_in_use: [usize; 2],
    /// From 0.01 to 1, in steps of 0.01.
    pub points: Vec<ThresholdPoint>,
}

/// The scores if the class is predicted from one probability on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ThresholdPoint {
    /// That probability.
    pub threshold: f64,
    /// `None` if no row reaches it.
    pub precision: Option<f64>,
    /// The fraction of the class's rows that reach it.
    pub recall: f64,
    /// The rows that reach it: the true and the false positives.
    #[serde(default)]
    pub flagged: [usize; 2],
    /// The mean cost of a row; without `evaluate.costs`, the error rate.
    pub cost: f64,
}

/// One class against the rest, as the threshold on its probability falls. At most 120 points a curve.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClassCurves {
    /// The class; `None` for all of them pooled.
    pub class: Option<usize>,
    /// (false positive rate, true positive rate), from (0, 0) to (1, 1).
    pub roc: Vec<[f64; 2]>,
    /// The area under that curve.
    pub auc: f64,
    /// (recall, precision) in ascending recall, from 0 to 1. A precision holds back to the point before it.
    pub precision_recall: Vec<[f64; 2]>,
    /// The area under those steps.
    pub average_precision: f64,
    /// The class's fraction of the rows, which is the precision of guessing.
    pub prevalence: f64,
}

/// Predicted probabilities against observed frequencies.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Calibration {
    /// The class whose probability is binned; `None` for that of whichever class was predicted.
    pub class: Option<usize>,
    /// The bins of width 0.1 that hold any rows, ascending.
    pub bins: Vec<CalibrationBin>,
    /// The expected calibration error: the mean absolute difference of `probability` and `observed`, over rows.
    pub mean_gap: f64,
}

/// The rows whose probability lies in one bin.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CalibrationBin {
    /// How many they are.
    pub rows: usize,
    /// Their mean probability.
    pub share: f64,
    /// How often that class was the true one.
    pub observed: f64,
    /// The low end of a 95% confidence interval for `observed`.
    pub low: f64,
    /// Its high end.
    pub high: f64,
}

/// Errors in the target's units. A residual is the prediction minus the actual value.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Residuals {
    /// (actual, predicted, residual) for at most 1,500 rows; none if row-level data is left out.
    pub points: Vec<[f64; 3]>,
    /// All the residuals.
    pub histogram: Histogram,
    /// Their mean.
    pub bias: f64,
    /// Half the predictions are off by no more than this.
    pub half_within: f64,
    /// Nine in ten are off by no more than this.
    pub nine_tenths_within: f64,
    /// At most 10 bands with about as many rows in each, in ascending actual value.
    pub by_size: Vec<ErrorBand>,
}

/// The rows whose actual value lies in one band.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ErrorBand {
    /// The smallest actual value.
    pub from: f64,
    /// The largest.
    pub to: f64,
    /// How many rows.
    pub rows: usize,
    /// Their mean actual value.
    pub actual: f64,
    /// Their mean prediction.
    pub predicted: f64,
    /// The 10th and 90th percentiles of their predictions.
    pub predicted_range: [f64; 2],
    /// Their mean absolute error.
    pub mae: f64,
    /// Their mean residual.
    pub bias: f64,
}
