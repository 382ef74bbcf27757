//! The additive adjustment: a neighbour stands for its own target, plus what an additive model says of the query, less
//! what it says of the neighbour.

use std::sync::Arc;

use crate::knn::settings::{TargetScale, Voting};

/// What one additive model predicts for each row, by position: a value, or the probability of each class.
#[derive(Debug, Clone)]
pub struct AdditivePredictions {
    /// Whether the values are of the target's logarithm.
    pub log: bool,
    /// For the training rows.
    pub train: Arc<[f64]>,
    /// For the queries.
    pub queries: Vec<f64>,
}

impl AdditivePredictions {
    /// The `width` numbers of the query at a position.
    #[inline]
    pub(super) fn of_query(&self, position: u32, width: usize) -> &[f64] {
        &self.queries[position as usize * width..][..width]
    }
}

/// The adjustment that one voting makes.
#[derive(Clone, Copy)]
pub(super) struct AdditiveAdjustment<'a> {
    pub predictions: &'a AdditivePredictions,
    /// How much of the whole adjustment it makes.
    pub share: f64,
}

impl<'a> AdditiveAdjustment<'a> {
    /// `None` if the voting makes none.
    pub fn of(voting: &Voting, by_model: &'a [AdditivePredictions]) -> Option<Self> {
        let share = voting.adjustment.additive_share()?;
        let log = voting.target_scale == TargetScale::Log;
        let predictions = by_model.iter().find(|predictions| predictions.log == log);
        Some(Self { predictions: predictions.expect("a model holds the additive models of its votings"), share })
    }

    /// A neighbour's value, adjusted to the query.
    #[inline]
    pub fn apply(self, value: f64, neighbor: u32, query: u32) -> f64 {
        let AdditivePredictions { log, train, queries } = self.predictions;
        let difference = self.share * (queries[query as usize] - train[neighbor as usize]);
        if *log { value * libm::exp(difference.min(200.0)) } else { value + difference }
    }
}
