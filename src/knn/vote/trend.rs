//! The additive adjustment: a neighbour stands for its own target, plus what an additive model says of the query, less
//! what it says of the neighbour.

use std::sync::Arc;

use crate::knn::settings::{TargetScale, Voting};

/// What one additive model says of each row, by position: a value, or the probability of each class.
#[derive(Debug, Clone)]
pub struct Trend {
    /// Whether the values are of the target's logarithm.
    pub log: bool,
    /// For the training rows.
    pub train: Arc<[f64]>,
    /// For the queries.
    pub queries: Vec<f64>,
}

impl Trend {
    /// The one that a voting adjusts by, and how much of the adjustment it makes.
    pub(super) fn of<'a>(trends: &'a [Self], voting: &Voting) -> Option<(&'a Self, f64)> {
        let (share, log) = (voting.adjustment.additive_share()?, voting.target_scale == TargetScale::Log);
        Some((trends.iter().find(|trend| trend.log == log).expect("a model holds the trends of its votings"), share))
    }

    /// A neighbour's value, adjusted to the query.
    #[inline]
    pub(super) fn adjust(&self, value: f64, share: f64, neighbor: u32, query: u32) -> f64 {
        let difference = share * (self.queries[query as usize] - self.train[neighbor as usize]);
        if self.log { value * libm::exp(difference.min(200.0)) } else { value + difference }
    }
}
