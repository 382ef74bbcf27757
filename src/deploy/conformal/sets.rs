//! The prediction set: every class whose probability reaches a quantile of those that true classes got (Sadinle, Lei
//! and Wasserman 2019).

use serde::{Deserialize, Serialize};

use super::{parts_outside, quantiles};

/// Quantiles of the probability that held-out rows' true classes got, rising. Empty where a model has no sets.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TrueProbabilities(Vec<f64>);

impl TrueProbabilities {
    /// Learns from (probability, sample weight) pairs, in any order.
    pub(super) fn learn(pairs: Vec<(f64, f64)>) -> Self {
        Self(quantiles(pairs))
    }

    /// The least probability of a class in a set, if there are enough rows for this level.
    pub fn threshold(&self, level: f64) -> Option<f64> {
        let quantile = self.0.get(parts_outside(self.0.len(), 1.0 - level).checked_sub(1)?)?;
        // Equal shares of a vote may differ in their last bits.
        Some(quantile * (1.0 - 1e-9))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn highest_level(&self) -> Option<f64> {
        (!self.is_empty()).then(|| self.0.len() as f64 / (self.0.len() + 1) as f64)
    }

    pub(super) fn is_valid(&self) -> bool {
        self.0.is_sorted() && self.0.iter().all(|probability| (0.0..1.001).contains(probability))
    }
}
