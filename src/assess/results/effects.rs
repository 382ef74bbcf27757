//! What each feature does to the target, by the additive model.

use serde::{Deserialize, Serialize};

use super::examples::Value;

/// The additive model of the chosen candidate, fitted on the training rows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Effects {
    /// Regression: whether effects are on the target's logarithm. For classes they are on the log-odds.
    pub log: bool,
    /// Every feature, with the root mean square of its effect, the largest first.
    pub sizes: Vec<(usize, f64)>,
    /// The effects of the first few.
    pub main: Vec<Effect>,
}

/// One feature's effect, beside that of an average row.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Effect {
    /// Which feature.
    pub feature: usize,
    /// Classification: the class on which it has the largest effect.
    pub class: Option<usize>,
    /// Whether the feature is a date, so that its numbers are days since 1970.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_date: bool,
    /// The effect at even steps through most of a number's range, or of the most frequent categories.
    pub points: Vec<(Value, f64)>,
}
