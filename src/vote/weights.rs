//! Each neighbour's final weight for one K: its part of a tie, the kernel, its class's weight, and the local fit.

use super::{
    kernels::Kernel,
    local_fit::LocalFit,
    targets::{Detail, LabeledNeighbor, TrainingTargets},
    ties::Cut,
};
use crate::{
    neighbors::Query,
    settings::{Adjustment, ClassWeights, Ties, Voting},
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
        Self { k, voting, kernel: Kernel::new(voting.weights, k, dimensions) }
    }

    /// Whether this K and voting have the same weights.
    pub fn serves(&self, k: usize, voting: &Voting) -> bool {
        let key = |it: &Voting| (it.weights, it.ties, it.class_weights, it.adjustment);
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
    fit: LocalFit,
}

impl Neighborhood {
    /// Turns to another query, or another detail.
    pub fn label(&mut self, query: &Query, targets: &TrainingTargets, detail: Detail) {
        targets.label(query, detail, &mut self.neighbors);
        self.fit.clear();
        if !query.offsets.is_empty() {
            self.copy_offsets(query, detail);
        }
    }

    /// Each labelled neighbour takes its point's offset.
    fn copy_offsets(&mut self, query: &Query, detail: Detail) {
        let (offsets, mut labeled) = (&mut self.fit.offsets, self.neighbors.iter());
        (offsets.rows, offsets.columns) = (self.neighbors.len(), query.offsets.len() / query.neighbors.len());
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
                left -= neighbor.rows as usize;
            }
        }
    }

    /// Sets the weight of each neighbour up to the cut's end. They sum to 1.
    pub fn weigh(&mut self, how: &Weighting, cut: Cut, query: &Query, targets: &TrainingTargets) {
        let Self { neighbors, weights, counted, fit } = self;
        cut.counted(neighbors, how.voting.ties, counted);
        how.kernel.weigh(neighbors, cut, weights);
        weights.iter_mut().zip(&*counted).for_each(|(weight, part)| *weight *= part);
        // A kernel is 0 at its edge, where all may lie.
        if weights.iter().all(|&weight| weight == 0.0) {
            weights.clear();
            weights.extend(neighbors.iter().zip(&*counted).map(|(neighbor, part)| f64::from(neighbor.rows) * part));
        }
        if how.voting.class_weights == ClassWeights::Balanced {
            let class_count = |neighbor: &LabeledNeighbor| targets.class_count(query.fold, neighbor.target as usize);
            weights.iter_mut().zip(&*neighbors).for_each(|(weight, neighbor)| *weight /= class_count(neighbor) as f64);
        }
        if how.voting.adjustment != Adjustment::None {
            fit.adjust(how.voting.adjustment, how.k, weights);
        }
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
    }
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
