//! The threshold of the `far` flag: the distance within which nearly every training row has another.

use crate::{
    basics::Random,
    data::sample::Features,
    knn::{Knn, neighbors::TIE, vote::WeightedNeighbor},
};

/// So many rows in a hundred lie within the threshold.
const PERCENT_WITHIN: usize = 99;
/// Enough rows to place that quantile, however large the model is.
const SAMPLED_ROWS: usize = 999;
/// A row's own copies are looked past, so that data which holds each row twice does not make every new row far.
/// Where there are this many, a new row may be expected to be a copy as well.
const MAX_COPIES: usize = 8;

/// The threshold for the rows that `knn` was fitted on.
pub(super) fn measure(knn: &Knn, features: &Features) -> f64 {
    let rows = Random::new(0, "reach").subset(features.rows(), SAMPLED_ROWS);
    let nearest_other = |neighbors: &[WeightedNeighbor]| {
        neighbors.iter().map(|n| n.distance).find(|&distance| distance > 0.0).unwrap_or(0.0)
    };
    let (_, mut distances) = knn.explain(features, &rows, MAX_COPIES.min(features.rows()), nearest_other);
    distances.sort_unstable_by(f64::total_cmp);
    let rank = ((rows.len() + 1) * PERCENT_WITHIN).div_ceil(100).min(rows.len());
    distances[rank - 1].min(f64::MAX)
}

/// Whether a row at this distance from the nearest training row is beyond the threshold. A tie is not.
pub(super) fn is_far(distance: f64, threshold: f64) -> bool {
    distance - threshold > TIE * threshold
}
