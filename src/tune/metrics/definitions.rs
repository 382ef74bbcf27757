//! Every metric, declared once: its names, its formula, its range and its meaning.

use std::{fmt, num::NonZeroU16, str::FromStr};

use super::{
    classes::{ClassAverage, ClassCounts, ClassScore},
    ranks::RankingCurve,
    sums::{MetricInput, Term},
};
use crate::{
    basics::{Error, Named, index_of_name},
    data::sample::{Target, Task},
};

/// How a metric is computed. It decides what is accumulated.
#[derive(Debug, Clone, Copy)]
pub enum Formula {
    /// From the number of rows that get their class, and the number of rows.
    Hits(fn(f64, f64) -> f64),
    /// A score of each class, averaged.
    PerClass(ClassScore, ClassAverage),
    /// From the counts of all classes together.
    Agreement(fn(&ClassCounts) -> f64),
    /// 1 less the squared distance between the classes' places, as a share of what chance would give.
    QuadraticKappa,
    /// The mean of a term over the rows.
    Mean(Term),
    /// The square root of that.
    RootMean(Term),
    /// 1 less the squared error's share of the truth's variation.
    Explained,
    /// The median of the absolute errors.
    MedianError,
    /// The area under a curve of each class against the rest, averaged.
    Area(RankingCurve),
}

/// What a metric's values are in.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unit {
    Percent,
    Ratio,
    /// The target's own.
    Target,
    /// None that can be written.
    Unnamed,
}

/// All that is known of a metric.
pub struct Definition {
    pub formula: Formula,
    pub best: f64,
    pub worst: f64,
    pub unit: Unit,
    /// What it measures, for someone who has not met it.
    pub meaning: &'static str,
}

macro_rules! metrics {
    ($($variant:ident = $name:literal, $label:literal, $formula:expr, [$best:expr, $worst:expr], $unit:ident, $meaning:expr;)*) => {
        /// A way to score predictions.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Metric {
            $(#[doc = $label] $variant,)*
            /// How often the true class is among so many of the most probable.
            TopAccuracy(NonZeroU16),
        }

        impl Named for Metric {
            const NAMES: &'static [&'static str] = &[$($name,)* "top-5-accuracy"];
        }

        impl fmt::Display for Metric {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    $(Self::$variant => f.pad($name),)*
                    Self::TopAccuracy(count) => f.pad(&format!("top-{count}-accuracy")),
                }
            }
        }

        impl FromStr for Metric {
            type Err = Error;

            fn from_str(word: &str) -> Result<Self, Error> {
                let count = word.strip_prefix("top-").and_then(|rest| rest.strip_suffix("-accuracy")?.parse().ok());
                let named = || Ok([$(Self::$variant),*][index_of_name(Self::NAMES, "metric", word)?]);
                count.map_or_else(named, |count| Ok(Self::TopAccuracy(count)))
            }
        }

        impl Metric {
            /// Its name within a sentence.
            pub(crate) fn label(self) -> String {
                match self {
                    $(Self::$variant => $label.to_owned(),)*
                    Self::TopAccuracy(count) => format!("top-{count} accuracy"),
                }
            }

            pub(crate) fn definition(self) -> Definition {
                use {ClassAverage::*, Formula::*};
                match self {
                    $(Self::$variant => Definition {
                        formula: $formula, best: $best, worst: $worst, unit: Unit::$unit, meaning: $meaning,
                    },)*
                    Self::TopAccuracy(count) => Definition {
                        formula: Mean(Term::Top(count.get())), best: 1.0, worst: 0.0, unit: Unit::Percent,
                        meaning: "the fraction of rows whose true class is among so many of the most probable",
                    },
                }
            }
        }
    };
}

const INFINITY: f64 = f64::INFINITY;
const ACCURACY: Formula = Formula::Hits(|hits, rows| hits / rows);
const PRECISION: &str = "how often a predicted class is the true one";
const RECALL: &str = "the fraction of a class’s rows that are found";
const F1: &str = "a score from 0 to 1 that is high only if few rows are missed and few are wrongly claimed";
const POOLED: &str = "the fraction of rows that get the right class, as all classes are pooled";

// The variant, its name in an experiment and in a sentence, its formula, its best and worst value, its unit and meaning.
metrics! {
    Accuracy = "accuracy", "accuracy", ACCURACY, [1.0, 0.0], Percent, "the fraction of rows that get the right class";
    Error = "error", "error rate", Hits(|hits, rows| (rows - hits) / rows), [0.0, 1.0], Percent,
        "the fraction of rows that get a wrong class";
    BalancedAccuracy = "balanced-accuracy", "balanced accuracy", PerClass(ClassScore::Recall, TrueClasses), [1.0, 0.0],
        Percent, RECALL;
    Precision = "precision", "precision", PerClass(ClassScore::Precision, Positive), [1.0, 0.0], Ratio, PRECISION;
    Recall = "recall", "recall", PerClass(ClassScore::Recall, Positive), [1.0, 0.0], Ratio, RECALL;
    F1 = "f1", "F1", PerClass(ClassScore::F(1.0), Positive), [1.0, 0.0], Ratio, F1;
    PrecisionMacro = "precision-macro", "macro precision", PerClass(ClassScore::Precision, Macro), [1.0, 0.0], Ratio,
        PRECISION;
    RecallMacro = "recall-macro", "macro recall", PerClass(ClassScore::Recall, Macro), [1.0, 0.0], Ratio, RECALL;
    F1Macro = "f1-macro", "macro F1", PerClass(ClassScore::F(1.0), Macro), [1.0, 0.0], Ratio, F1;
    PrecisionMicro = "precision-micro", "micro precision", ACCURACY, [1.0, 0.0], Ratio, POOLED;
    RecallMicro = "recall-micro", "micro recall", ACCURACY, [1.0, 0.0], Ratio, POOLED;
    F1Micro = "f1-micro", "micro F1", ACCURACY, [1.0, 0.0], Ratio, POOLED;
    PrecisionWeighted = "precision-weighted", "weighted precision", PerClass(ClassScore::Precision, Weighted),
        [1.0, 0.0], Ratio, PRECISION;
    RecallWeighted = "recall-weighted", "weighted recall", ACCURACY, [1.0, 0.0], Ratio,
        "the fraction of a class’s rows that are found, averaged over the classes by their size";
    F1Weighted = "f1-weighted", "weighted F1", PerClass(ClassScore::F(1.0), Weighted), [1.0, 0.0], Ratio, F1;
    Mcc = "mcc", "MCC", Agreement(ClassCounts::mcc), [1.0, -1.0], Ratio,
        "the correlation of predicted and true classes: 0 is guessing and 1 is perfect";
    Kappa = "kappa", "kappa", Agreement(ClassCounts::kappa), [1.0, -1.0], Ratio,
        "agreement with the truth beyond what chance gives: 0 is guessing and 1 is perfect";
    QuadraticKappa = "quadratic-kappa", "quadratic kappa", QuadraticKappa, [1.0, -1.0], Ratio,
        "agreement on ordered classes, where a mistake counts by the square of its size: 0 is guessing and 1 is perfect";
    RocAuc = "roc-auc", "ROC AUC", Area(RankingCurve::Roc), [1.0, 0.0], Ratio,
        "how often a row of a class gets a higher probability of it than another row does: 0.5 is guessing";
    AveragePrecision = "average-precision", "average precision", Area(RankingCurve::PrecisionRecall), [1.0, 0.0], Ratio,
        "the mean precision over all thresholds, by the recall that each adds: guessing gives the class’s fraction of the rows";
    Specificity = "specificity", "specificity", PerClass(ClassScore::Specificity, Positive), [1.0, 0.0], Ratio,
        "the fraction of the other classes’ rows that are not taken for a class";
    F2 = "f2", "F2", PerClass(ClassScore::F(2.0), Positive), [1.0, 0.0], Ratio,
        "a score from 0 to 1 like F1, in which a missed row counts four times as much as a wrongly claimed one";
    Cost = "cost", "cost", Mean(Term::Cost), [0.0, INFINITY], Ratio,
        "the mean cost per row";
    Brier = "brier", "Brier score", Mean(Term::Brier), [0.0, 1.0], Ratio,
        "how far the probabilities are from the truth: 0 is perfect";
    LogLoss = "log-loss", "log loss", Mean(Term::LogLoss), [0.0, INFINITY], Ratio,
        "the mean of minus the logarithm of the true class’s probability: 0 is perfect, and sure mistakes cost much";
    Mae = "mae", "MAE", Mean(Term::AbsoluteError), [0.0, INFINITY], Target,
        "the mean absolute error: how far off a prediction is on average";
    Rmse = "rmse", "RMSE", RootMean(Term::SquaredError), [0.0, INFINITY], Target,
        "the root mean squared error: a typical error, with large ones counting for more";
    Mse = "mse", "MSE", Mean(Term::SquaredError), [0.0, INFINITY], Unnamed,
        "the mean squared error, in the target’s units squared";
    MedianAe = "median-ae", "median error", MedianError, [0.0, INFINITY], Target,
        "the error that half of the predictions stay within";
    Mape = "mape", "MAPE", Mean(Term::RelativeError), [0.0, INFINITY], Percent,
        "how far off a prediction is on average, as a fraction of the true value";
    PoissonDeviance = "poisson-deviance", "Poisson deviance", Mean(Term::PoissonDeviance), [0.0, INFINITY], Unnamed,
        "how unlikely the counts or rates are under the predicted means: 0 is perfect, and a wrong 0 costs much";
    R2 = "r2", "R²", Explained, [1.0, -INFINITY], Ratio,
        "the fraction of the target’s variation that is explained: 0 is no better than the mean and 1 is perfect";
}

impl serde::Serialize for Metric {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for Metric {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let word = String::deserialize(deserializer)?;
        word.parse().map_err(|_| serde::de::Error::unknown_variant(&word, Self::NAMES))
    }
}

/// Other usual names, as [`Metric::from_any_name`] spells them.
#[rustfmt::skip]
const OTHER_NAMES: [(Metric, &[&str]); 16] = [
    (Metric::Accuracy, &["acc"]),
    (Metric::Error, &["error-rate"]),
    (Metric::Precision, &["ppv"]),
    (Metric::Recall, &["sensitivity", "tpr"]),
    (Metric::Specificity, &["tnr"]),
    (Metric::Mcc, &["matthews-corrcoef"]),
    (Metric::Kappa, &["cohen-kappa"]),
    (Metric::QuadraticKappa, &["qwk", "quadratic-weighted-kappa"]),
    (Metric::PoissonDeviance, &["mean-poisson-deviance"]),
    (Metric::RocAuc, &["auc", "auroc", "roc-auc-ovr"]),
    (Metric::AveragePrecision, &["pr-auc", "auc-pr", "aucpr", "auprc", "ap"]),
    (Metric::LogLoss, &["logloss", "cross-entropy"]),
    (Metric::Mae, &["mean-absolute-error"]),
    (Metric::Mse, &["mean-squared-error"]),
    (Metric::Rmse, &["root-mean-squared-error"]),
    (Metric::MedianAe, &["median-absolute-error"]),
];

impl Metric {
    /// Parses its name or another usual one, in any case and with `_` for `-`.
    pub fn from_any_name(name: &str) -> crate::Result<Self> {
        let plain = name.to_lowercase().replace(['_', ' '], "-");
        let plain = plain.strip_suffix("-score").unwrap_or(&plain);
        let other = OTHER_NAMES.iter().find(|(_, names)| names.contains(&plain)).map(|found| found.0);
        other.or(plain.parse().ok()).map_or_else(|| name.parse(), Ok)
    }

    /// The metrics of an experiment that names none. They need neither ranks nor probabilities, so they cost little.
    pub fn defaults(target: &Target) -> Vec<Self> {
        let mut metrics = match target.task() {
            // Errors in different units have no useful mean.
            Task::Regression if target.are_several() => vec![Self::R2, Self::Mae, Self::Rmse],
            Task::Regression => vec![Self::Mae, Self::Rmse, Self::R2],
            Task::Classification if target.positive().is_some() => {
                vec![Self::Accuracy, Self::BalancedAccuracy, Self::Precision, Self::Recall, Self::F1]
            }
            Task::Classification => vec![Self::Accuracy, Self::BalancedAccuracy, Self::F1Macro],
        };
        metrics.extend(target.is_ordinal().then_some(Self::QuadraticKappa));
        metrics
    }

    pub(crate) fn formula(self) -> Formula {
        self.definition().formula
    }

    fn input(self) -> MetricInput {
        match self.formula() {
            Formula::Hits(_) | Formula::PerClass(..) | Formula::Agreement(_) | Formula::QuadraticKappa => {
                MetricInput::Class
            }
            Formula::Mean(term) | Formula::RootMean(term) => term.input(),
            Formula::Explained => Term::SquaredError.input(),
            Formula::MedianError => Term::AbsoluteError.input(),
            Formula::Area(_) => MetricInput::Probabilities,
        }
    }

    /// The task that it scores.
    pub fn task(self) -> Task {
        match self.input() {
            MetricInput::Class | MetricInput::Probabilities => Task::Classification,
            MetricInput::Value { .. } => Task::Regression,
        }
    }

    /// Whether it is a loss.
    pub fn lower_is_better(self) -> bool {
        self.definition().best < self.definition().worst
    }

    /// How far a score is from perfect: itself for a loss, else 1 less the score. Applied twice, it gives the score.
    pub fn loss(self, score: f64) -> f64 {
        if self.lower_is_better() { score } else { 1.0 - score }
    }

    /// The largest [loss](Metric::loss) there can be, if there is one.
    pub fn worst_loss(self) -> Option<f64> {
        Some(self.loss(self.definition().worst)).filter(|loss| loss.is_finite())
    }

    /// Whether it reads probabilities.
    pub fn needs_probabilities(self) -> bool {
        self.input() == MetricInput::Probabilities
    }

    /// Whether the median of some targets scores better than their mean.
    pub fn prefers_median(self) -> bool {
        self.input() == MetricInput::Value { prefers_median: true }
    }

    /// Whether it needs classes that run from low to high.
    pub fn needs_order(self) -> bool {
        matches!(self.formula(), Formula::QuadraticKappa)
    }

    /// Whether it is the share of rows that are right, or wrong, under another name or not.
    pub fn counts_hits(self) -> bool {
        matches!(self.formula(), Formula::Hits(_))
    }

    /// Whether it scores the positive class alone, if one is named.
    pub fn is_of_positive_class(self) -> bool {
        matches!(
            self.formula(),
            Formula::PerClass(_, ClassAverage::Positive) | Formula::Area(RankingCurve::PrecisionRecall)
        )
    }

    /// Whether its value means something else on rows that lack this class.
    pub(crate) fn needs_class(self, class: u32, positive: Option<u32>) -> bool {
        match (self.formula(), positive.filter(|_| self.is_of_positive_class())) {
            (Formula::PerClass(ClassScore::Specificity, _), Some(_)) => false,
            (_, Some(positive)) => class == positive,
            (Formula::PerClass(_, average), None) => !matches!(average, ClassAverage::Weighted),
            (formula, None) => matches!(formula, Formula::Agreement(_) | Formula::Area(_) | Formula::Mean(Term::Cost)),
        }
    }

    /// Whether it counts one kind of mistake only, so that a useless model can be perfect by it.
    pub fn is_one_sided(self) -> bool {
        matches!(self.formula(), Formula::PerClass(score, ClassAverage::Positive) if score.is_one_sided())
    }
}
