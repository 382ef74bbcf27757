//! Learns from the target which features, and which mixes of them, tell rows apart.
//!
//! Each learner is handed a [`Lesson`]: a bounded sample of the training rows. It knows no settings or folds.

mod descent;
mod effects;
mod forest;
mod forward;
mod lesson;
mod soft_vote;
mod teacher;

pub(super) use descent::{learn_factors, learn_projection};
pub(super) use effects::category_effects;
pub(super) use forest::forest_importances;
pub(super) use forward::select_forward;
use lesson::{Goal, Lesson};
pub(super) use teacher::Teacher;
