//! Combines the voters' values: by the mean or the median, on their own scale or their logarithms'.

use super::Voter;
use crate::{
    sample::LARGEST_NUMBER,
    search::TIE,
    settings::{Average, TargetScale, Voting},
};

/// On the log scale, negative weights could carry a prediction any distance. It stops at this multiple of
/// the largest voter.
const FARTHEST_MULTIPLE: f64 = 10.0;

/// What is worked out about one query's voters when a prediction first needs it.
#[derive(Debug, Default)]
pub(super) struct Values {
    logs: Vec<f64>,
    /// Each voter's value and index, rising.
    sorted: Vec<(f64, u32)>,
}

impl Values {
    /// Prepares for other voters.
    pub fn clear(&mut self) {
        self.logs.clear();
        self.sorted.clear();
    }

    /// `weights` are those of the first voters, and sum to 1.
    pub fn combine(&mut self, voters: &[Voter], weights: &[f64], voting: &Voting) -> f64 {
        let values = || voters[..weights.len()].iter().map(|voter| voter.value);
        // A final model may hold rows that the choice of scale never saw.
        let by_logs = voting.target_scale == TargetScale::Log && values().all(|value| value > 0.0);
        match voting.average {
            Average::Mean if by_logs => {
                self.logs.extend(values().skip(self.logs.len()).map(libm::log));
                let mean = libm::exp(self.logs.iter().zip(weights).map(|(log, weight)| log * weight).sum());
                mean.min(values().fold(0.0, f64::max) * FARTHEST_MULTIPLE).min(LARGEST_NUMBER)
            }
            Average::Mean => values().zip(weights).map(|(value, weight)| value * weight).sum(),
            Average::Median => match self.middle(voters, weights) {
                [low, high] if low == high => low,
                [low, high] if by_logs => low.sqrt() * high.sqrt(),
                [low, high] => (low + high) / 2.0,
            },
        }
    }

    /// The first value at which the weight so far reaches a half, and the first at which it passes a half.
    fn middle(&mut self, voters: &[Voter], weights: &[f64]) -> [f64; 2] {
        if self.sorted.is_empty() {
            self.sorted.extend(voters.iter().map(|voter| voter.value).zip(0..));
            self.sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        }
        let (mut total, mut reached) = (0.0, None);
        for (i, &(value, voter)) in self.sorted.iter().enumerate() {
            total += weights.get(voter as usize).unwrap_or(&0.0);
            // Equal values count together: with negative weights their order would matter.
            if total >= 0.5 - TIE && self.sorted.get(i + 1).is_none_or(|next| next.0 != value) {
                let low = *reached.get_or_insert(value);
                if total > 0.5 + TIE {
                    return [low, value];
                }
            }
        }
        [voters[0].value; 2]
    }
}
