//! The choices that make one KNN model, and their names. Learns and computes nothing.

mod calibrator;
mod check;
mod declarations;
mod distance;
mod features;
pub(crate) mod field;
pub(crate) mod form;
mod grid;
mod setting;
mod variable_length;

pub use calibrator::Calibrator;
pub use declarations::*;
pub use distance::Distance;
pub(crate) use features::{FeatureNames, columns_of_sets};
pub use features::{FeatureSet, FeatureWeights};
pub use grid::{Preset, Rule};
use serde::{Deserialize, Serialize};
pub(crate) use setting::{GridValues, Setting, Shown};

pub use crate::basics::Named;

/// Everything that defines one candidate model.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The number of neighbours.
    pub k: usize,
    /// What decides which rows are near. Candidates that share it share one search.
    #[serde(flatten)]
    pub feature_space: FeatureSpace,
    /// How the neighbours become a prediction.
    #[serde(flatten)]
    pub voting: Voting,
}

impl Settings {
    /// Plain KNN with `k` neighbours: z-scores, Euclidean distance and equal votes.
    pub fn new(k: usize) -> Self {
        Self { k, feature_space: FeatureSpace::default(), voting: Voting::default() }
    }

    /// Each setting but K, as its key under `[search]` and its value in words.
    ///
    /// Scaling, distance and weights are always listed, and first; the others only where they are not the default.
    pub fn entries(&self) -> Vec<(&'static str, String)> {
        let is_shown = |setting: &&Setting| setting.shown == Shown::Always || !(setting.is_default)(self);
        Setting::all().into_iter().filter(is_shown).map(|setting| (setting.name, (setting.value)(self))).collect()
    }

    /// Whether this setting applies. Some belong to one value of another setting.
    pub(crate) fn uses(&self, name: &str) -> bool {
        match name {
            "window" => self.feature_space.distance == Distance::Dtw,
            "temperature" => self.voting.weights == Weights::Softmax,
            "nugget" => self.voting.weights == Weights::Kriging,
            "probabilities" => self.voting.class_weights == ClassWeights::Balanced,
            _ => true,
        }
    }

    /// Whether the two differ in no setting but K.
    pub fn same_but_for_k(&self, other: &Self) -> bool {
        self.feature_space == other.feature_space
            && self.voting == Voting { calibrator: self.voting.calibrator, ..other.voting }
    }
}

impl Voting {
    /// Whether it adjusts or calibrates by an additive model.
    pub(crate) fn uses_additive_model(&self) -> bool {
        self.adjustment.additive_share().is_some() || self.calibration == Calibration::Additive
    }
}
