//! Combines the neighbours' values: by the mean or the median, on their own scale or their logarithms'.

use super::{targets::LabeledNeighbor, ties::Cut};
use crate::{
    neighbors::TIE,
    sample::LARGEST_NUMBER,
    settings::{Average, TargetScale, Voting},
};

/// On the log scale, negative weights could carry a prediction any distance. It stops at this multiple of
/// the largest neighbour.
const FARTHEST_MULTIPLE: f64 = 10.0;

/// What is worked out about one query's neighbours when a prediction first needs it.
#[derive(Debug, Default)]
pub(super) struct Averages {
    logs: Vec<f64>,
    /// Each neighbour's value and index, rising.
    sorted: Vec<(f64, u32)>,
    /// The weight, and the weighted sum, of the neighbours before each.
    running: Vec<[f64; 2]>,
}

impl Averages {
    /// Prepares for other neighbours.
    pub fn clear(&mut self) {
        self.logs.clear();
        self.sorted.clear();
    }

    /// The weighted mean for each of the `cuts`, where each neighbour's weight is the same for all of them.
    pub fn cumulative(
        &mut self,
        neighbors: &[LabeledNeighbor],
        weights: &[f64],
        cuts: &[Cut],
        columns: &[usize],
        to: &mut [f64],
    ) {
        let mut sums = [0.0; 2];
        self.running.clear();
        self.running.push(sums);
        self.running.extend(neighbors.iter().zip(weights).map(|(neighbor, weight)| {
            sums = [sums[0] + weight, sums[1] + weight * neighbor.target];
            sums
        }));
        for (cut, &column) in cuts.iter().zip(columns) {
            let (before, after) = (self.running[cut.start], self.running[cut.end]);
            let blend = |i: usize| before[i] * (1.0 - cut.share) + after[i] * cut.share;
            to[column] = blend(1) / blend(0);
        }
    }

    /// `weights` are those of the first neighbours, and sum to 1.
    pub fn weighted(&mut self, neighbors: &[LabeledNeighbor], weights: &[f64], voting: &Voting) -> f64 {
        let values = || neighbors[..weights.len()].iter().map(|neighbor| neighbor.target);
        // A final model may hold rows that the choice of scale never saw.
        let by_logs = voting.target_scale == TargetScale::Log && values().all(|value| value > 0.0);
        match voting.average {
            Average::Mean if by_logs => {
                self.logs.extend(values().skip(self.logs.len()).map(libm::log));
                let mean = libm::exp(self.logs.iter().zip(weights).map(|(log, weight)| log * weight).sum());
                mean.min(values().fold(0.0, f64::max) * FARTHEST_MULTIPLE).min(LARGEST_NUMBER)
            }
            Average::Mean => values().zip(weights).map(|(value, weight)| value * weight).sum(),
            Average::Median => match self.middle(neighbors, weights) {
                [low, high] if low == high => low,
                [low, high] if by_logs => low.sqrt() * high.sqrt(),
                [low, high] => (low + high) / 2.0,
            },
        }
    }

    /// The first value at which the weight so far reaches a half, and the first at which it passes a half.
    fn middle(&mut self, neighbors: &[LabeledNeighbor], weights: &[f64]) -> [f64; 2] {
        if self.sorted.is_empty() {
            self.sorted.extend(neighbors.iter().map(|neighbor| neighbor.target).zip(0..));
            self.sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        }
        let (mut total, mut reached) = (0.0, None);
        for (i, &(value, neighbor)) in self.sorted.iter().enumerate() {
            total += weights.get(neighbor as usize).unwrap_or(&0.0);
            // Equal values count together: with negative weights their order would matter.
            if total >= 0.5 - TIE && self.sorted.get(i + 1).is_none_or(|next| next.0 != value) {
                let low = *reached.get_or_insert(value);
                if total > 0.5 + TIE {
                    return [low, value];
                }
            }
        }
        [neighbors[0].target; 2]
    }
}
