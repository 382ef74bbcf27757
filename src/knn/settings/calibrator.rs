//! The three numbers that turn shares of the vote into probabilities.

use serde::{Deserialize, Serialize};

/// Its steps are taken in the order of its fields.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Calibrator {
    /// The shares are averaged with the additive model's probabilities, which have this weight.
    pub additive_weight: f64,
    /// They are raised to the power of 1 over this, and scaled to a sum of 1. Below 1 it sharpens them.
    pub temperature: f64,
    /// This much of the probability is spread evenly over all classes.
    pub smoothing: f64,
}

impl Calibrator {
    /// The probability of a class that has this share after temperature scaling, among so many classes.
    pub fn smoothed(&self, share: f64, classes: usize) -> f64 {
        (1.0 - self.smoothing) * share + self.smoothing / classes as f64
    }

    /// Whether it gives probabilities. One that was read from a file may not.
    pub(super) fn is_valid(&self) -> bool {
        (0.0..=1.0).contains(&self.additive_weight)
            && (0.01..=100.0).contains(&self.temperature)
            && (0.0..1.0).contains(&self.smoothing)
    }
}
