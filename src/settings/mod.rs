//! The choices that make one KNN model, and their names. Learns and computes nothing.

mod geometry;
mod grid;
mod named;
mod voting;

pub use geometry::{Distance, FeatureSet, FeatureWeights, Geometry, Scaling, Selection};
pub use grid::{Grid, Preset, Rule};
pub(crate) use named::named;
pub use named::{Named, unknown_name};
pub use voting::{Average, ClassWeights, TargetScale, Ties, VoteTies, Voting, Weights};

use serde::{Deserialize, Serialize};

/// Everything that defines one candidate model.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The number of neighbours.
    pub k: usize,
    /// What decides which rows are near. Candidates that share it share one search.
    #[serde(flatten)]
    pub geometry: Geometry,
    /// How the neighbours become a prediction.
    #[serde(flatten)]
    pub voting: Voting,
}

impl Settings {
    /// Plain KNN with `k` neighbours: z-scores, Euclidean distance and equal votes.
    pub fn new(k: usize) -> Self {
        Self { k, geometry: Geometry::default(), voting: Voting::default() }
    }

    /// Whether the two differ in nothing but K.
    pub fn same_but_for_k(&self, other: &Self) -> bool {
        self.geometry == other.geometry && self.voting == other.voting
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
