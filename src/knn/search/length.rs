//! How long shortlists are. That changes the time taken, and no result.

use crate::{
    data::split::{FoldKind, Folds},
    knn::neighbors::Request,
};

/// Each retry lengthens the lists by this factor, or its square.
pub(super) const GROWTH: usize = 3;

/// Long enough that K rows are nearly always left once a fold is taken out.
pub(super) fn first_length(request: Request, folds: Option<&Folds>) -> usize {
    let k = (request.k + usize::from(request.and_next)) as f64;
    let held_out = folds.map_or(0.0, |folds| 1.0 / folds.count as f64);
    ((k + 2.5 * (k * held_out).sqrt()) / (1.0 - held_out) + k / 25.0 + 3.0) as usize
}

/// What a few queries showed, with lists of some length.
#[derive(Debug, Default)]
pub(super) struct Trial {
    /// The length that each query needed.
    pub needed: Vec<usize>,
    /// Counting a query once in each fold: those for which the lists were too short, and all.
    pub failed: usize,
    pub tried: usize,
}

/// The cheapest length for all queries and the median that they need, by trials with long lists. Ties, equal rows,
/// groups and a loose bound all show in those. `None` if the folds are better searched one by one.
pub(super) fn tuned_length(
    first_length: usize,
    points: usize,
    folds: Option<&Folds>,
    try_length: impl Fn(usize) -> Trial,
) -> Option<(usize, usize)> {
    let separable = folds.filter(|folds| folds.kind != FoldKind::LeaveOneOut);
    // With one repeat of a few folds, a search for each costs little more than the shared one.
    let are_few = separable.is_some_and(|folds| folds.repeats.len() == 1 && folds.count <= 20);
    let mut length = 2 * first_length + 16;
    loop {
        let Trial { mut needed, failed, tried } = try_length(length);
        let failure_rate = failed as f64 / tried.max(1) as f64;
        if failure_rate > 0.12 && are_few {
            return None;
        }
        if failure_rate < 0.4 {
            needed.sort_unstable();
            // A retry is a search with a longer list, and one that is made alone.
            let cost = |i: usize| {
                let retried = (needed.len() - 1 - i) as f64 / needed.len() as f64;
                needed[i] as f64 + retried * (2 * GROWTH * needed[i] + 200) as f64
            };
            let best = (0..needed.len()).min_by(|&a, &b| cost(a).total_cmp(&cost(b)));
            return Some(
                best.map_or((length, length), |best| (needed[best] + 1, needed[best.min(needed.len() / 2)] + 1)),
            );
        }
        if separable.is_some() && length > 4 * first_length {
            return None;
        }
        length *= GROWTH;
        if 3 * length >= points {
            return Some((length, length));
        }
    }
}
