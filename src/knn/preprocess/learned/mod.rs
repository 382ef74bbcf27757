//! Learns from the target which features, and which functions of them, tell rows apart.
//!
//! Each learner sees a bounded number of the training rows, drawn by the [`Sampler`]. It knows no settings or folds.

mod additive;
mod descent;
mod forest;
mod forward;
mod neural;
mod part_weights;
mod sampler;
mod soft_vote;
mod subsample;
mod table;

pub use additive::AdditiveModel;
pub(super) use descent::{learn_factors, learn_projection};
pub(super) use forest::forest_importances;
pub(super) use forward::select_forward;
pub use neural::{Ensemble, NeuralProjection};
pub(crate) use sampler::MOST_ADDITIVE_CLASSES;
pub(super) use sampler::Sampler;
use subsample::Subsample;
pub(super) use subsample::{Outputs, SubsampleTarget};
pub(crate) use table::{Basis, LearningTable};
