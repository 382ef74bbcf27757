//! Imputing, scaling and weighting: what a geometry learns from some rows, and where it puts others.

mod axes;
mod curve;
mod folded;
mod learn;
mod place;
mod relevance;
mod scaler;
mod space;

pub use curve::Curve;
pub(crate) use folded::shared_by_folds;
pub(crate) use learn::only_scales;
pub use space::{CategoryScale, EffectScale, LevelScale, Mix, NumberScale, Space};
