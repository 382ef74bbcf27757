//! Ordinary kriging with a linear variogram: neighbours that lie together share their weight, and one behind another
//! is screened by it. Neighbours whose weight would be negative are left out.

use crate::basics::algebra::{Matrix, dot, lane_fold, solve};

/// Weighs one query's neighbours. It keeps its working memory.
#[derive(Debug, Default)]
pub(super) struct Kriging {
    /// Each neighbour's distance from the query, and then row by row from each neighbour before it.
    lengths: Vec<f64>,
    between: Vec<f64>,
    active: Vec<usize>,
    system: Matrix<f64>,
    solution: Vec<f64>,
}

/// A whole shell of tied rows may count, and the cost is cubic. With more neighbours than this, all count alike.
const MOST_SOLVED: usize = 256;

impl Kriging {
    /// Prepares for another query.
    pub fn clear(&mut self) {
        self.lengths.clear();
        self.between.clear();
    }

    /// Replaces how much each of the first neighbours counts by its weight. Row `i` of `offsets` leads to neighbour `i`.
    ///
    /// A target's noise has the variance of the variogram at `nugget` times the neighbours' mean distance.
    pub fn weigh(&mut self, offsets: &Matrix<f64>, nugget: f64, weights: &mut [f64]) {
        let Self { lengths, between, active, system, solution } = self;
        if weights.len() > MOST_SOLVED {
            return;
        }
        for i in lengths.len()..weights.len() {
            let own = offsets.row(i);
            lengths.push(dot(own, own).sqrt());
            between.extend(
                (0..i).map(|j| lane_fold(own, offsets.row(j), 0.0, |a, b| (a - b) * (a - b), |a, b| a + b).sqrt()),
            );
        }
        let scale = dot(weights, lengths) / weights.iter().sum::<f64>();
        if !(1e-150..1e150).contains(&scale) {
            return;
        }
        active.clear();
        active.extend((0..weights.len()).filter(|&i| weights[i] > 0.0));
        loop {
            // The covariances of the neighbours' differences from the query. Only the upper triangle is read.
            system.refill(active.len(), active.len(), |row| {
                let i = active[row];
                let lengths = &*lengths;
                let between = &*between;
                let weights = &*weights;
                active.iter().map(move |&j| match j.cmp(&i) {
                    std::cmp::Ordering::Less => 0.0,
                    std::cmp::Ordering::Equal => 2.0 * lengths[i] + nugget * scale / weights[i],
                    std::cmp::Ordering::Greater => lengths[i] + lengths[j] - between[j * (j - 1) / 2 + i],
                })
            });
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
}
