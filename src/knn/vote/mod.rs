//! A block of neighbours and the training targets become predictions, for every K at once. Knows no index.

mod additive;
mod aggregator;
mod classes;
mod kernels;
mod kriging;
mod local_fit;
mod targets;
mod ties;
mod totals;
mod values;
mod weights;

pub use additive::AdditivePredictions;
pub use aggregator::{Aggregator, WeightedNeighbor};
pub(crate) use classes::{LEAST_SHARE, median_classes};
pub(crate) use kernels::{FixedKernel, Kernel};
pub(crate) use kriging::MOST_SOLVED;
pub use targets::TrainingTargets;
pub(crate) use values::{FARTHEST_MULTIPLE, TRIMMED};
