//! The metrics that follow from counting classes.

use super::Metric;
use crate::basics::algebra::dot;

/// Three counts for each class, which are all that any metric but `roc-auc` and `brier` needs.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ClassCounts {
    /// The rows that are of the class.
    pub support: Vec<f64>,
    /// The rows that were predicted to be.
    pub predicted: Vec<f64>,
    /// The rows that are both.
    pub hits: Vec<f64>,
}

impl ClassCounts {
    /// No rows yet.
    pub fn new(classes: usize) -> Self {
        Self { support: vec![0.0; classes], predicted: vec![0.0; classes], hits: vec![0.0; classes] }
    }

    /// Counts `rows` more rows of class `truth` that were predicted as `predicted`.
    #[inline]
    pub fn add(&mut self, truth: usize, predicted: usize, rows: f64) {
        self.support[truth] += rows;
        self.predicted[predicted] += rows;
        self.hits[truth] += if truth == predicted { rows } else { 0.0 };
    }

    /// The metric's value; NaN without rows, and for a metric that needs more than these counts.
    pub fn score(&self, metric: Metric, positive: Option<u32>) -> f64 {
        use Metric::*;
        let rows: f64 = self.support.iter().sum();
        if rows == 0.0 {
            return f64::NAN;
        }
        let hits: f64 = self.hits.iter().sum();
        let of_class = |class: usize| match metric {
            Precision | PrecisionMacro | PrecisionWeighted => ratio(self.hits[class], self.predicted[class]),
            F1 | F1Macro | F1Weighted => ratio(2.0 * self.hits[class], self.support[class] + self.predicted[class]),
            _ => ratio(self.hits[class], self.support[class]),
        };
        match (metric, positive) {
            (Error, _) => (rows - hits) / rows,
            _ if metric.counts_hits() => hits / rows,
            (Precision | Recall | F1, Some(class)) => of_class(class as usize),
            (Precision | Recall | F1 | PrecisionMacro | RecallMacro | F1Macro, _) => {
                self.average(of_class, |class| f64::from(self.support[class] + self.predicted[class] > 0.0))
            }
            (BalancedAccuracy, _) => self.average(of_class, |class| f64::from(self.support[class] > 0.0)),
            (PrecisionWeighted | F1Weighted, _) => self.average(of_class, |class| self.support[class]),
            (Mcc, _) => {
                let variation = |counts: &[f64]| rows * rows - dot(counts, counts);
                let scale = (variation(&self.support) * variation(&self.predicted)).sqrt();
                ratio(hits * rows - dot(&self.support, &self.predicted), scale)
            }
            (Kappa, _) => {
                let by_chance = dot(&self.support, &self.predicted);
                (hits * rows - by_chance) / (rows * rows - by_chance)
            }
            _ => f64::NAN,
        }
    }

    fn average(&self, value: impl Fn(usize) -> f64, weight: impl Fn(usize) -> f64) -> f64 {
        let add = |(sum, total), class| (sum + weight(class) * value(class), total + weight(class));
        let (sum, total) = (0..self.support.len()).fold((0.0, 0.0), add);
        sum / total
    }
}

/// One row's Brier score: half the squared distance from its (class, share) pairs to the true class's indicator.
#[inline]
pub fn brier(probabilities: &[(u32, f64)], truth: u32) -> f64 {
    let (mut others, mut own) = (0.0, 0.0);
    for &(class, share) in probabilities {
        if class == truth {
            own = share;
        } else {
            others += share * share;
        }
    }
    (others + (1.0 - own) * (1.0 - own)) / 2.0
}

fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}
