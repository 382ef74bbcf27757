//! Each neighbour's final weight for one K: its part of a tie, the kernel, its sample and class weights, and the local fit.

use super::{
    kernels::Kernel,
    kriging::Kriging,
    local_fit::LocalFit,
    targets::{Detail, LabeledNeighbor, TrainingTargets},
    ties::TieRange,
};
use crate::{
    basics::algebra::Matrix,
    knn::{
        neighbors::Query,
        settings::{ClassWeights, ProbabilityRule, Ties, Voting},
    },
};

/// One way to weigh neighbours.
#[derive(Debug)]
pub(super) struct Weighting {
    pub k: usize,
    pub voting: Voting,
    pub kernel: Kernel,
}

impl Weighting {
    pub fn new(k: usize, voting: Voting, dimensions: usize) -> Self {
        Self { k, voting, kernel: Kernel::new(&voting, k, dimensions) }
    }

    /// Whether this K and voting have the same weights.
    pub fn serves(&self, k: usize, voting: &Voting) -> bool {
        let key = |it: &Voting| {
            (it.weights, it.temperature, it.nugget, it.ties, weighs_classes(it), it.adjustment.local_penalty())
        };
        self.k == k && key(&self.voting) == key(voting)
    }
}

/// One query's neighbours with their targets, and the memory in which they are weighed.
#[derive(Debug, Default)]
pub(super) struct Neighborhood {
    pub neighbors: Vec<LabeledNeighbor>,
    /// The latest ones.
    pub weights: Vec<f64>,
    /// The part of each neighbour that counted in those.
    pub counted: Vec<f64>,
    /// Row `i` leads from the query to neighbour `i`, if the search gave offsets.
    offsets: Matrix<f64>,
    fit: LocalFit,
    kriging: Kriging,
}

impl Neighborhood {
    /// Turns to another query, or another detail.
    pub fn label(&mut self, query: &Query, targets: &TrainingTargets, detail: Detail) {
        targets.label(query, detail, &mut self.neighbors);
        self.fit.clear();
        self.kriging.clear();
        if !query.offsets.is_empty() {
            self.copy_offsets(query, detail);
        }
    }

    /// Each labelled neighbour takes its point's offset.
    fn copy_offsets(&mut self, query: &Query, detail: Detail) {
        let offsets = &mut self.offsets;
        let mut labeled = self.neighbors.iter();
        offsets.rows = self.neighbors.len();
        offsets.columns = query.offsets.len() / query.neighbors.len();
        offsets.cells.clear();
        for (point, offset) in query.neighbors.iter().zip(query.offsets.chunks_exact(offsets.columns)) {
            let mut left = match detail {
                Detail::Rows(most) => most.min(point.rows as usize),
                Detail::Totals => point.rows as usize,
            };
            while left > 0
                && let Some(neighbor) = labeled.next()
            {
                offsets.cells.extend_from_slice(offset);
                left = left.saturating_sub(neighbor.rows as usize);
            }
        }
    }

    /// Sets the weight of each neighbour up to the cut's end. They sum to 1. Tells whether any of them has the target.
    pub fn weigh(&mut self, how: &Weighting, cut: TieRange, query: &Query, targets: &TrainingTargets) -> bool {
        let Self { neighbors, weights, counted, offsets, fit, kriging } = self;
        cut.counted(neighbors, how.voting.ties, counted);
        how.kernel.weigh(neighbors, cut, weights);
        weights.iter_mut().zip(&*counted).for_each(|(weight, part)| *weight *= part);
        // A kernel is 0 at its edge, where all may lie.
        if weights.iter().all(|&weight| weight == 0.0) {
            weights.clear();
            weights.extend(neighbors.iter().zip(&*counted).map(|(neighbor, part)| f64::from(neighbor.rows) * part));
        }
        if let Kernel::Kriging(nugget) = how.kernel {
            kriging.weigh(offsets, nugget, weights);
        }
        let has_target =
            !targets.is_weighted() || weights.iter().zip(&*neighbors).any(|(own, it)| own * it.weight > 0.0);
        if targets.is_weighted() && has_target {
            weights.iter_mut().zip(&*neighbors).for_each(|(weight, neighbor)| *weight *= neighbor.weight);
        }
        if weighs_classes(&how.voting) && has_target {
            let counting = weights.iter_mut().zip(&*neighbors).filter(|(weight, _)| **weight > 0.0);
            counting.for_each(|(weight, it)| {
                *weight /= targets.class_weight(query.fold, it.target as usize).max(it.weight)
            });
        }
        if let Some(penalty) = how.voting.adjustment.local_penalty() {
            fit.adjust(offsets, penalty / how.k as f64, weights);
        }
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        has_target
    }
}

/// Whether class weights go into the neighbours' weights, and not only into the decision.
fn weighs_classes(voting: &Voting) -> bool {
    voting.class_weights == ClassWeights::Balanced && voting.probabilities == ProbabilityRule::Weighted
}

/// How finely equal rows must be told apart for one K's weights, when no K is above `largest_k`.
pub(super) fn detail_for(voting: &Voting, largest_k: usize, needs_each_target: bool) -> Detail {
    match voting.ties {
        // One more shows whether the (K+1)-th row ties with the K-th.
        Ties::RowOrder => Detail::Rows(largest_k + 1),
        Ties::Share if needs_each_target => Detail::Rows(usize::MAX),
        Ties::Share => Detail::Totals,
    }
}
