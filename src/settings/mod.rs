//! The choices that make one KNN model, and their names. Learns and computes nothing.

mod check;
mod geometry;
mod grid;
mod named;
mod voting;

pub use geometry::{CategoryCoding, Distance, FeatureSet, FeatureWeights, Geometry, Projection, Scaling, Selection};
pub use grid::{Grid, Preset, Rule};
pub use named::Named;
pub(crate) use named::{named, unknown_name};
pub use voting::{Adjustment, Average, ClassWeights, TargetScale, Ties, VoteTies, Voting, Weights};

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

    /// Each setting but K, as its key under `[search]` and its value in words.
    ///
    /// Scaling, distance and weights are always listed, and first; the others only where they are not the default.
    pub fn entries(&self) -> Vec<(&'static str, String)> {
        fn unusual<T: Default + PartialEq + ToString>(value: &T) -> Option<String> {
            (!is_default(value)).then(|| value.to_string())
        }
        let Geometry { scaling, distance, feature_set, selection, categories, feature_weights, pca, projection } =
            &self.geometry;
        let Voting { weights, ties, vote_ties, adjustment, average, target_scale, class_weights, threshold } =
            &self.voting;
        let all = [
            ("scaling", Some(scaling.to_string())),
            ("distance", Some(distance.to_string())),
            ("weights", Some(weights.to_string())),
            ("feature_set", feature_set.as_ref().map(|set| set.name.clone())),
            ("selection", unusual(selection)),
            ("categories", unusual(categories)),
            ("feature_weights", unusual(feature_weights)),
            ("pca", pca.map(|components| components.to_string())),
            ("projection", unusual(projection)),
            ("adjustment", unusual(adjustment)),
            ("average", unusual(average)),
            ("target_scale", unusual(target_scale)),
            ("class_weights", unusual(class_weights)),
            ("threshold", threshold.map(|share| share.to_string())),
            ("ties", unusual(ties)),
            ("vote_ties", unusual(vote_ties)),
        ];
        all.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
    }

    /// Whether the two differ in nothing but K.
    pub fn same_but_for_k(&self, other: &Self) -> bool {
        self.geometry == other.geometry && self.voting == other.voting
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
