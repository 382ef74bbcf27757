//! Imputing, scaling and weighting: what a feature space learns from some rows, and how it transforms others.

mod curve;
mod fitted;
mod folds;
mod learn;
mod learned;
mod transform;
mod vectors;

pub use curve::ScalingCurve;
pub use fitted::{CategoryScale, EffectScale, LevelScale, NumberScale, Preprocessor, ProjectionMatrix};
pub(crate) use folds::{is_shared, learns_nothing, shared_by_folds};
pub(crate) use learn::{norm_of, only_scales, reads_target};
pub(crate) use learned::MOST_ADDITIVE_CLASSES;
pub use learned::{AdditiveModel, Ensemble, NeuralProjection};
