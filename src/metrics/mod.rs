//! Truth and predictions become scores, equal to scikit-learn's with `zero_division=0`. Knows nothing of KNN.
//!
//! Each formula is written once, over sums that a caller may gather in any way it likes.

mod classes;
mod errors;
mod ranks;
mod scorer;
#[cfg(test)]
mod tests;

pub use classes::{ClassCounts, brier};
pub use errors::ErrorSums;
pub use ranks::{auc, rank_of_probability, weighted_median};
pub use scorer::Scorer;

use std::cmp::Ordering;

use crate::sample::{Predictions, Target, Task};

crate::settings::named! {
    /// A way to score predictions.
    #[allow(missing_docs)]
    Metric, "metric" {
        Accuracy = "accuracy", Error = "error", BalancedAccuracy = "balanced-accuracy",
        Precision = "precision", Recall = "recall", F1 = "f1",
        PrecisionMacro = "precision-macro", RecallMacro = "recall-macro", F1Macro = "f1-macro",
        PrecisionMicro = "precision-micro", RecallMicro = "recall-micro", F1Micro = "f1-micro",
        PrecisionWeighted = "precision-weighted", RecallWeighted = "recall-weighted", F1Weighted = "f1-weighted",
        Mcc = "mcc", Kappa = "kappa", RocAuc = "roc-auc", Brier = "brier",
        Mae = "mae", Rmse = "rmse", Mse = "mse", MedianAe = "median-ae", Mape = "mape", R2 = "r2",
    }
}

impl Metric {
    /// The metrics of an experiment that names none. They need neither ranks nor vote shares, so they cost little.
    pub fn defaults(task: Task, has_positive: bool) -> Vec<Self> {
        match task {
            Task::Regression => vec![Self::Mae, Self::Rmse, Self::R2],
            Task::Classification if has_positive => {
                vec![Self::Accuracy, Self::BalancedAccuracy, Self::Precision, Self::Recall, Self::F1]
            }
            Task::Classification => vec![Self::Accuracy, Self::BalancedAccuracy, Self::F1Macro],
        }
    }

    /// The task that it scores.
    pub fn task(self) -> Task {
        match self {
            Self::Mae | Self::Rmse | Self::Mse | Self::MedianAe | Self::Mape | Self::R2 => Task::Regression,
            _ => Task::Classification,
        }
    }

    /// Whether it is a loss.
    pub fn lower_is_better(self) -> bool {
        matches!(self, Self::Error | Self::Brier | Self::Mae | Self::Rmse | Self::Mse | Self::MedianAe | Self::Mape)
    }

    /// How far a score is from perfect: itself for a loss, else 1 less the score. Applied twice, it gives the score.
    pub fn loss(self, score: f64) -> f64 {
        if self.lower_is_better() { score } else { 1.0 - score }
    }

    /// Whether it reads vote shares.
    pub fn needs_probabilities(self) -> bool {
        matches!(self, Self::RocAuc | Self::Brier)
    }

    /// Whether it is the share of rows that are right, or wrong, under another name or not.
    pub fn counts_hits(self) -> bool {
        use Metric::*;
        matches!(self, Accuracy | Error | PrecisionMicro | RecallMicro | F1Micro | RecallWeighted)
    }

    /// Scores one prediction for each of `rows`; NaN where that is not defined.
    ///
    /// With `counts`, the `i`-th prediction counts as `counts[i]` copies of itself.
    pub fn score(self, target: &Target, rows: &[u32], predictions: &Predictions, counts: Option<&[u32]>) -> f64 {
        let positions = 0..rows.len() as u32;
        let (units, counts) = match counts {
            None => (vec![positions.collect()], vec![1.0]),
            Some(counts) => (positions.map(|i| vec![i]).collect(), counts.iter().map(|&n| f64::from(n)).collect()),
        };
        Scorer::new(self, target, rows, &[predictions], &units).score(&counts)
    }
}

impl Ord for Metric {
    fn cmp(&self, other: &Self) -> Ordering {
        (*self as u8).cmp(&(*other as u8))
    }
}

impl PartialOrd for Metric {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
