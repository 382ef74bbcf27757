//! Learns from the target which features, and which projections of them, tell rows apart.
//!
//! Each learner is handed a [`Subsample`]: a bounded number of the training rows. It knows no settings or folds.

mod descent;
mod effects;
mod forest;
mod forward;
mod sampler;
mod soft_vote;
mod subsample;

pub(super) use descent::{learn_factors, learn_projection};
pub(super) use effects::category_effects;
pub(super) use forest::forest_importances;
pub(super) use forward::select_forward;
pub(super) use sampler::Sampler;
use subsample::{Subsample, SubsampleTarget};
