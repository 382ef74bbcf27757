//! What the data was, and how it was split.

use serde::{Deserialize, Serialize};

pub use crate::data::dataset::FeatureKind;
use crate::{
    knn::settings::{Preset, Rule},
    tune::metrics::Metric,
};

/// What became of the rows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RowCounts {
    /// All that were read.
    pub read: usize,
    /// Those without a target, or without a feature under `missing = "drop"`; and those that lie in a gap, or fit
    /// neither side of a split by group and time.
    pub dropped: usize,
    /// Those that the choice was made on.
    pub train: usize,
    /// Those that were held out from it.
    pub test: usize,
}

/// One feature, over the rows kept and before imputing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Feature {
    /// The column's name.
    pub name: String,
    /// How it is compared.
    pub kind: FeatureKind,
    /// What a vector or a date is, such as "vector of 768" or "location".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Whether it is a text or a sparse vector.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sparse: bool,
    /// How a number is written: a currency sign, `%` for hundredths, or nothing.
    pub unit: String,
    /// The rows that lack it.
    pub missing: usize,
    /// A number's mean.
    pub mean: Option<f64>,
    /// A number's spread; `None` under `--scores-only`.
    pub spread: Option<Spread>,
    /// How many values a category has.
    pub categories: Option<usize>,
    /// A category's few most frequent values, the most frequent first.
    pub commonest: Vec<ValueCount>,
}

/// How some numbers are spread.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spread {
    /// The population standard deviation.
    pub sd: f64,
    /// The smallest.
    pub min: f64,
    /// The middle one.
    pub median: f64,
    /// The largest.
    pub max: f64,
}

/// How often a value occurs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ValueCount {
    /// The class or category.
    pub value: String,
    /// The rows that have it.
    pub rows: usize,
    /// Their fraction of the rows kept.
    pub share: f64,
}

/// Counts in bins of one width.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Histogram {
    /// One more edge than there are counts, ascending.
    pub edges: Vec<f64>,
    /// The values in each bin.
    pub counts: Vec<usize>,
    /// Outliers below the first edge.
    pub below: usize,
    /// Outliers above the last edge.
    pub above: usize,
}

/// The data file, its target, and what was left out of it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DataSummary {
    /// The file's name or URL.
    pub file: String,
    /// A hash of the data, in hexadecimal.
    pub hash: String,
    /// A hash of the training and test rows' numbers and targets. Runs with equal ones were scored on the same rows.
    #[serde(default)]
    pub split_hash: String,
    /// The column that names rows.
    pub id: Option<String>,
    /// Columns that are not features, though the experiment did not exclude them.
    pub left_out: Vec<LeftOut>,
    /// Classification: each class, in class order.
    pub classes: Vec<ValueCount>,
    /// Regression: the target's mean.
    pub target_mean: Option<f64>,
    /// Regression: its spread; `None` under `--scores-only`.
    pub target_spread: Option<Spread>,
    /// Regression: its shape; `None` under `--scores-only`.
    pub target_histogram: Option<Histogram>,
}

/// A column that is not used.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LeftOut {
    /// Its name.
    pub column: String,
    /// Why not, in a few words.
    pub reason: String,
}

/// How the training rows were cut into folds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FoldScheme {
    /// They were not: there was no cross-validation.
    #[default]
    None,
    /// Each fold learns from all the others.
    Rotating,
    /// Each row learns from all the others.
    LeaveOneOut,
    /// Each fold learns from those before it.
    Forward,
}

/// How rows were split and the choice was made.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Method {
    /// The kind of folds.
    pub scheme: FoldScheme,
    /// The folds that are scored in each repeat.
    pub folds: usize,
    /// How often the rows were cut into folds.
    pub repeats: usize,
    /// The training rows that were scored, if a wide search took a sample.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scored_rows: Option<usize>,
    /// The column whose groups stay together.
    pub group: Option<String>,
    /// Whether copies of a row stay together.
    #[serde(default)]
    pub copies_together: bool,
    /// Whether runs of rows in the file stay together.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub runs_together: bool,
    /// The side of the squares that stay together.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub block: Option<f64>,
    /// The column that orders the rows.
    pub time: Option<String>,
    /// How long before the scored rows those that are learned from end.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gap: Option<f64>,
    /// Whether rows that depend on each other are on both sides of the split, so that the estimate is optimistic.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub separates_related_rows: bool,
    /// Whether settings that the experiment does not name were tuned.
    pub preset: Preset,
    /// The metric that a wide search compared candidates by, if that is not the first. Each candidate's `cv` has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selection_metric: Option<Metric>,
    /// How the scores decided.
    pub rule: Rule,
}

/// How unequally the rows count.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SampleWeights {
    /// Their column, if they came from one.
    pub column: Option<String>,
    /// Kish's effective sample size: the equally weighted rows that tell as much as all of these.
    pub effective_rows: usize,
}
