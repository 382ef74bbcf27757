//! General statistics: summaries, distributions, intervals and the bootstrap. Knows nothing of KNN.

mod bootstrap;
mod describe;
mod distributions;
mod intervals;

pub use bootstrap::{Bootstrap, Rival};
pub use describe::{Bins, Moments, evenly_spaced, mean, median, quantile, sorted, z_scores};
pub use intervals::{Noise, share_interval};
