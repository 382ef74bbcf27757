//! General statistics: summaries, distributions, intervals and the bootstrap. Knows nothing of KNN.

mod bootstrap;
mod describe;
mod distributions;
mod intervals;
mod two_samples;

pub use bootstrap::{Bootstrap, FEW_UNITS, ResampledScorer, independent_units, of_each};
pub use describe::{
    HistogramBins, Moments, evenly_spaced, mean, median, quantile, round_down, sorted, weighted_mean,
    weighted_quantile, z_scores,
};
pub use intervals::{SamplingError, clopper_pearson};
pub use two_samples::{Difference, fisher_exact, g_test, kolmogorov_smirnov};
