//! Combines the neighbours' values: by a mean or the median, on their own scale or their logarithms'.

use super::{additive::AdditiveAdjustment, targets::LabeledNeighbor, ties::TieRange};
use crate::{
    data::sample::LARGEST_NUMBER,
    knn::{
        neighbors::TIE,
        settings::{Average, TargetScale, Voting},
    },
};

/// On the log scale, negative weights could carry a prediction any distance. It stops at this multiple of
/// the largest neighbour.
pub const FARTHEST_MULTIPLE: f64 = 10.0;
/// The weight that a trimmed mean leaves out at each end.
pub const TRIMMED: f64 = 0.2;

/// What is worked out about one query's neighbours when a prediction first needs it.
#[derive(Debug, Default)]
pub(super) struct Averager {
    /// One for each additive adjustment that was ever asked for, by its share and whether it is of logarithms.
    adjusted: Vec<(Option<(f64, bool)>, NeighborValues)>,
    /// The weight, and the weighted sum, of the neighbours before each.
    running: Vec<[f64; 2]>,
}

/// Each list is empty until it is needed.
#[derive(Debug, Default)]
pub(super) struct NeighborValues {
    pub plain: Vec<f64>,
    logs: Vec<f64>,
    /// Each neighbour's value and index, rising.
    sorted: Vec<(f64, u32)>,
}

impl Averager {
    /// Prepares for other neighbours.
    pub fn clear(&mut self) {
        for (_, NeighborValues { plain, logs, sorted }) in &mut self.adjusted {
            plain.clear();
            logs.clear();
            sorted.clear();
        }
    }

    /// The weighted mean for each of the `cuts`, where each neighbour's weight is the same for all of them.
    pub fn cumulative(
        &mut self,
        neighbors: &[LabeledNeighbor],
        weights: &[f64],
        cuts: &[TieRange],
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
            let before = self.running[cut.start];
            let after = self.running[cut.end];
            let blend = |i: usize| before[i] * (1.0 - cut.share) + after[i] * cut.share;
            to[column] = blend(1) / blend(0);
        }
    }

    /// The neighbours' values, after any adjustment to the query at a position.
    pub fn values(
        &mut self,
        neighbors: &[LabeledNeighbor],
        adjustment: Option<AdditiveAdjustment>,
        query: u32,
    ) -> &mut NeighborValues {
        let key = adjustment.map(|adjustment| (adjustment.share, adjustment.predictions.log));
        let at = self.adjusted.iter().position(|entry| entry.0 == key).unwrap_or_else(|| {
            self.adjusted.push((key, NeighborValues::default()));
            self.adjusted.len() - 1
        });
        let values = &mut self.adjusted[at].1;
        let adjusted = |it: &LabeledNeighbor| {
            adjustment.map_or(it.target, |adjustment| adjustment.apply(it.target, it.position, query))
        };
        values.plain.extend(neighbors[values.plain.len()..].iter().map(adjusted));
        values
    }
}

impl NeighborValues {
    /// `weights` are those of the first neighbours, and sum to 1.
    pub fn average(&mut self, weights: &[f64], voting: &Voting) -> f64 {
        let values = &self.plain[..weights.len()];
        // A final model may hold rows that the choice of scale never saw.
        let by_logs = voting.target_scale == TargetScale::Log && values.iter().all(|&value| value > 0.0);
        match voting.average {
            Average::Mean | Average::TrimmedMean if by_logs => {
                self.logs.extend(values.iter().skip(self.logs.len()).map(|&value| libm::log(value)));
                let largest = values.iter().fold(0.0, |largest, &value| if value > largest { value } else { largest });
                libm::exp(self.mean(true, weights, voting)).min(largest * FARTHEST_MULTIPLE).min(LARGEST_NUMBER)
            }
            Average::Mean | Average::TrimmedMean => self.mean(false, weights, voting),
            Average::Median => match self.middle(weights) {
                [low, high] if low == high => low,
                [low, high] if by_logs => low.sqrt() * high.sqrt(),
                [low, high] => (low + high) / 2.0,
            },
        }
    }

    /// How far a local fit may go beyond the values that count: as far again as their ends lie from their median. One
    /// mistyped value then cannot push a prediction the other way.
    pub fn bounds(&mut self, counted: &[f64]) -> [f64; 2] {
        let total: f64 = counted.iter().sum();
        let [low, high] = self.middle(&counted.iter().map(|part| part / total).collect::<Vec<_>>());
        let values = || self.plain.iter().zip(counted).filter(|(_, part)| **part > 0.0).map(|(&value, _)| value);
        [2.0 * values().fold(low, f64::min) - high, 2.0 * values().fold(high, f64::max) - low]
    }

    /// Makes the sorted list that of so many neighbours. K rises, so most are in it already.
    fn sort(&mut self, count: usize) {
        if self.sorted.len() > count {
            self.sorted.retain(|entry| (entry.1 as usize) < count);
        }
        let sorted = self.sorted.len();
        self.sorted.extend(self.plain[sorted..count].iter().copied().zip(sorted as u32..));
        if count > sorted {
            self.sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
    }

    /// The voting's mean, of the logarithms or of the plain values.
    fn mean(&mut self, of_logs: bool, weights: &[f64], voting: &Voting) -> f64 {
        let is_trimmed = voting.average == Average::TrimmedMean;
        if is_trimmed {
            self.sort(weights.len());
        }
        let values = if of_logs { &self.logs } else { &self.plain };
        if !is_trimmed {
            return values.iter().zip(weights).map(|(value, weight)| value * weight).sum();
        }
        let (mut total, mut counted, mut sum) = (0.0, TRIMMED, 0.0);
        for &(_, neighbor) in &self.sorted {
            total += weights[neighbor as usize];
            let next = total.clamp(TRIMMED, 1.0 - TRIMMED);
            sum += (next - counted) * values[neighbor as usize];
            counted = next;
        }
        sum / (1.0 - 2.0 * TRIMMED)
    }

    /// The first value at which the weight so far reaches a half, and the first at which it passes a half.
    fn middle(&mut self, weights: &[f64]) -> [f64; 2] {
        self.sort(weights.len());
        let mut total = 0.0;
        let mut reached = None;
        for (i, &(value, neighbor)) in self.sorted.iter().enumerate() {
            total += weights[neighbor as usize];
            // Equal values count together: with negative weights their order would matter.
            if total >= 0.5 - TIE && self.sorted.get(i + 1).is_none_or(|next| next.0 != value) {
                let low = *reached.get_or_insert(value);
                if total > 0.5 + TIE {
                    return [low, value];
                }
            }
        }
        [self.plain[0]; 2]
    }
}
