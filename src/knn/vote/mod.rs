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
pub(crate) use classes::median_classes;
pub use targets::TrainingTargets;
