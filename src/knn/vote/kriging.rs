//! Ordinary kriging with a linear variogram: neighbours that lie together share their weight, and one behind another
//! is screened by it. Neighbours whose weight would be negative are left out.

use crate::basics::algebra::{Matrix, dot, lane_fold, solve, with_wide_vectors};

/// Weighs one query's neighbours. It keeps its working memory.
#[derive(Debug, Default)]
pub(super) struct Kriging {
    /// Each neighbour's distance from the query.
    lengths: Vec<f64>,
    /// The covariances of the neighbours' differences from the query: of each one with each before it and with itself.
    covariances: Vec<f64>,
    active: Vec<usize>,
    system: Matrix<f64>,
    solution: Vec<f64>,
}

/// A whole shell of tied rows may count, and the cost is cubic. With more neighbours than this, all count alike.
pub const MOST_SOLVED: usize = 256;

impl Kriging {
    /// Prepares for another query.
    pub fn clear(&mut self) {
        self.lengths.clear();
        self.covariances.clear();
    }

    /// Replaces how much each of the first neighbours counts by its weight. Row `i` of `offsets` leads to neighbour `i`.
    ///
    /// A target's noise has the variance of the variogram at `nugget` times the neighbours' mean distance.
    pub fn weigh(&mut self, offsets: &Matrix<f64>, nugget: f64, weights: &mut [f64]) {
        if weights.len() > MOST_SOLVED {
            return;
        }
        with_wide_vectors(
            #[inline(always)]
            || self.measure(offsets, weights.len()),
        );
        let Self { lengths, covariances, active, system, solution } = self;
        let scale = dot(weights, lengths) / weights.iter().sum::<f64>();
        if !(1e-150..1e150).contains(&scale) {
            return;
        }
        active.clear();
        active.extend((0..weights.len()).filter(|&i| weights[i] > 0.0));
        loop {
            // Only the upper triangle is read.
            let size = active.len();
            (system.rows, system.columns) = (size, size);
            system.cells.resize(size * size, 0.0);
            for (column, &j) in active.iter().enumerate() {
                let own = &covariances[j * (j + 1) / 2..];
                (0..=column).for_each(|row| system.cells[row * size + column] = own[active[row]]);
                system.cells[column * size + column] += nugget * scale / weights[j];
            }
            solution.clear();
            solution.resize(active.len(), 1.0);
            solve(system, solution);
            if solution.iter().all(|&weight| weight >= 0.0) {
                break;
            }
            let mut signs = solution.iter();
            active.retain(|_| signs.next().is_some_and(|&weight| weight > 0.0));
        }
        if !active.is_empty() {
            weights.fill(0.0);
            active.iter().zip(&*solution).for_each(|(&i, &weight)| weights[i] = weight);
        }
    }

    /// Extends the lengths and the covariances to so many neighbours.
    #[inline(always)]
    fn measure(&mut self, offsets: &Matrix<f64>, count: usize) {
        for i in self.lengths.len()..count {
            let own = offsets.row(i);
            self.lengths.push(dot(own, own).sqrt());
            for j in 0..=i {
                let square = lane_fold(own, offsets.row(j), 0.0, |a, b| (a - b) * (a - b), |a, b| a + b);
                self.covariances.push(self.lengths[i] + self.lengths[j] - square.sqrt());
            }
        }
    }
}
