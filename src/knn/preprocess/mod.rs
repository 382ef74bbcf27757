//! Imputing, scaling and weighting: what a feature space learns from some rows, and how it transforms others.

mod curve;
mod fitted;
mod folds;
mod learn;
mod learned;
mod pairwise;
mod series;
mod sparse;
mod transform;
mod vectors;

pub use curve::ScalingCurve;
pub use fitted::{CategoryScale, EffectScale, LevelScale, NumberScale, Preprocessor, ProjectionMatrix};
pub(crate) use folds::{is_shared, learns_nothing, shared_by_folds};
pub(crate) use learn::{only_scales, reads_target};
pub use learned::{AdditiveModel, Ensemble, NeuralProjection};
pub(crate) use learned::{Basis, LearningTable, MOST_ADDITIVE_CLASSES};
pub(crate) use pairwise::{PairwiseRows, SeriesQuery};
pub use series::SeriesScale;
pub(crate) use sparse::SparseInputs;
pub use sparse::SparseScale;
