//! Imputing, scaling and weighting: what a geometry learns from some rows, and where it puts others.

mod folded;
mod scaler;
mod space;

pub(crate) use folded::shared_by_folds;
pub use space::{CategoryScale, NumberScale, Space};
