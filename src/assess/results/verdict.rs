//! What to expect of the model, what to compare it with, and what to beware of.

use serde::{Deserialize, Serialize};

use super::{Scores, Source};
use crate::tune::metrics::Metric;

/// A value with its 95% confidence interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Interval {
    /// The value.
    pub value: f64,
    /// The interval's low end.
    pub low: f64,
    /// Its high end.
    pub high: f64,
}

/// Where an estimate and its interval come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum EstimateMethod {
    /// The score on the test rows.
    Test,
    /// The cross-validated score, corrected for selection bias.
    CorrectedCrossValidation,
    /// The cross-validated score of the only candidate.
    CrossValidation,
    /// The score over the test rows and the cross-validated rows together, the latter corrected for selection bias.
    TestAndCrossValidation,
}

/// The kind of new rows that an estimate is for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum AppliesTo {
    /// Rows that are drawn like the data's.
    #[default]
    Random,
    /// Rows of a later time, whether or not their groups are new too.
    Later,
    /// Rows of groups that the data does not hold.
    NewGroups,
    /// Rows in squares where the data has none.
    NewPlaces,
}

/// The score to expect on new rows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Estimate {
    /// What is estimated.
    pub metric: Metric,
    /// The estimate.
    pub value: f64,
    /// The low end of its 95% confidence interval; `None` where too few rows or groups were held out to give one.
    pub low: Option<f64>,
    /// Its high end.
    pub high: Option<f64>,
    /// Where it comes from.
    pub method: EstimateMethod,
    /// The rows that it is computed on.
    pub rows: usize,
    /// The groups that they form, if whole groups were resampled.
    pub groups: Option<usize>,
    /// How much better the chosen candidate's own cross-validated score looks, if that was corrected.
    pub optimism: Option<f64>,
    /// The kind of new rows that it is for.
    #[serde(default)]
    pub applies_to: AppliesTo,
    /// Those rows in words, such as "new rows that come later than the data".
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub new_rows: String,
    /// Of an estimate beside the headline: the lines of TOML that make the headline one for its rows, if any do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
}

impl Estimate {
    /// One without an interval, for rows like the data's.
    pub(crate) fn new(metric: Metric, value: f64, method: EstimateMethod, rows: usize) -> Self {
        Self {
            metric,
            value,
            low: None,
            high: None,
            method,
            rows,
            groups: None,
            optimism: None,
            applies_to: AppliesTo::Random,
            new_rows: String::new(),
            fix: None,
        }
    }
}

/// The verdict on one entry of `evaluate.require`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Requirement {
    /// What is required.
    pub metric: Metric,
    /// A floor, or a ceiling if lower is better.
    pub limit: f64,
    /// The metric's estimate. Without one, the requirement is missed.
    pub value: Option<f64>,
    /// Whether it is met.
    pub met: bool,
}

crate::basics::named! {
    /// The kind of a finding, the most serious first.
    #[allow(missing_docs)]
    #[non_exhaustive]
    Code, "finding" {
        TargetLeak = "target-leak", DuplicateRows = "duplicate-rows", RepeatedId = "repeated-id",
        DependentRows = "dependent-rows", FewGroups = "few-groups",
        MissingCode = "missing-code", TargetOutlier = "target-outlier", IdColumn = "id-column",
        NoBetterThanBaseline = "no-better-than-baseline", BiasedMean = "biased-mean",
        DominantFeature = "dominant-feature",
        HighDimension = "high-dimension", Imbalance = "imbalance", RareClass = "rare-class",
        KAtEdge = "k-at-edge", ManyTies = "many-ties", DroppedRows = "dropped-rows",
        DroppedColumns = "dropped-columns",
    }
}

/// Something that may mislead.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// Its kind, by which it can be muted.
    pub code: Code,
    /// The evidence, and why it matters.
    pub message: String,
    /// What to do about it, in a sentence.
    pub advice: String,
    /// The line of TOML that does so, with a dotted key, as `--set` takes it; or several such lines.
    pub fix: Option<String>,
}

/// A model to compare KNN with.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum BaselineModel {
    /// Always the most frequent class.
    Majority,
    /// Always the mean.
    Mean,
    /// Always the median.
    Median,
    /// Logistic or ridge regression.
    Linear,
    /// A random forest.
    Forest,
    /// Gradient-boosted trees.
    Boosting,
}

/// How KNN compares with another model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Standing {
    /// KNN is significantly better.
    Better,
    /// The difference is not significant.
    Level,
    /// KNN is significantly worse.
    Worse,
}

/// Another model on the folds of the first repeat.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Baseline {
    /// Which one.
    pub model: BaselineModel,
    /// Its cross-validated scores; none if it was skipped or failed.
    pub metrics: Scores,
    /// Its scores on the test rows, if there are any.
    #[serde(default)]
    pub test: Scores,
    /// How much better KNN is on the first metric, on the same rows and corrected for selection bias.
    pub knn_better_by: Option<Interval>,
    /// What that interval says. It is `None` in place of a win if KNN does not beat the trivial baseline.
    pub standing: Option<Standing>,
    /// The training rows that it was cross-validated on, in fewer folds, if all folds of all rows would be slow.
    pub sampled_to: Option<usize>,
    /// The folds in which that sample was cross-validated.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sample_folds: Option<usize>,
    /// KNN's score on the first metric, on that sample and with the best K for it.
    #[serde(default)]
    pub knn_score: Option<f64>,
    /// Why it was not run.
    pub skipped: Option<String>,
    /// Why it failed.
    pub failed: Option<String>,
}

/// How much worse the first metric gets when a feature is shuffled among held-out rows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PermutationImportance {
    /// Which rows they are.
    pub source: Source,
    /// How many were used.
    pub rows: usize,
    /// The rows that the model was fitted on.
    pub fitted_rows: usize,
    /// Whether either is only a sample of those at hand.
    pub sampled: bool,
    /// How often each feature was shuffled.
    pub shuffles: usize,
    /// The most important first. With very many features, only those most strongly associated with the target.
    pub features: Vec<FeatureImportance>,
}

/// How much one feature matters.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FeatureImportance {
    /// Which one.
    pub feature: usize,
    /// How much worse the score gets without it, in the metric's units.
    pub worse_by: Interval,
}

/// Whether more rows would help.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Outlook {
    /// The score clearly improved over the last sizes.
    Improving,
    /// No clear gain shows from the last sizes.
    Flat,
}

/// The chosen hyperparameters, fitted on more and more of the training rows and scored on others of them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LearningCurve {
    /// The rows scored at each size.
    pub rows: usize,
    /// Whether those, or the largest size, are only a sample of the rows at hand.
    pub sampled: bool,
    /// In ascending size.
    pub points: Vec<LearningPoint>,
    /// Whether more rows would help.
    pub outlook: Outlook,
}

/// The best K, and its score, at one size.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LearningPoint {
    /// The rows learned from.
    pub rows: usize,
    /// The best K for them.
    pub k: usize,
    /// The first metric at that K.
    pub score: Interval,
}
