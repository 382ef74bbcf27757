//! How many rows a part of the assessment may search for.

use super::Study;
use crate::settings::Distance;

/// Cells that a search with no index compares in about a tenth of a second.
const CELLS: usize = 2_000_000_000;

impl Study<'_> {
    /// The rows that can be predicted in `tenths` tenths of a second or, on large data, in as many
    /// twentieths of the time that cross-validating one geometry took.
    pub(super) fn affordable_rows(&self, tenths: usize) -> usize {
        let slowness = match self.chosen().geometry.distance {
            Distance::Euclidean | Distance::Cosine | Distance::Correlation | Distance::Mahalanobis => 1,
            Distance::Minkowski(_) => 16,
            _ => 3,
        };
        let rows = self.split.train.len();
        (CELLS / (rows * self.dataset.features.columns.len() * slowness)).max(rows / 20) * tenths
    }
}
