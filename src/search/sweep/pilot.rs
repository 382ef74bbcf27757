//! Learns from a few queries how long the shortlists should be. It changes the time taken, and no result.

use std::sync::Mutex;

use super::{GROWTH, Run};
use crate::search::{
    index::{Attempt, Batch, Request, spread_out},
    locked,
};

impl Run<'_> {
    /// Tries a few queries with long lists, to learn the cheapest length for all. Ties, equal rows, groups
    /// and a loose bound all show here. `None` if the folds are better searched one by one.
    pub(super) fn pilot(&self, first_length: usize) -> Option<usize> {
        let ids = spread_out(self.sweep.ids, (self.sweep.ids.len() / 150).clamp(24, 256));
        let mut length = 2 * first_length + 16;
        loop {
            let (mut needs, unsettled_share) = self.needs(&ids, length);
            // With one repeat of a few folds, a search for each costs little more than the shared one.
            let is_cheap_to_part =
                self.searcher.seats.is_some_and(|seats| seats.folds.repeats.len() == 1 && seats.folds.count <= 20);
            if unsettled_share > 0.12 && is_cheap_to_part && self.can_part_folds() {
                return None;
            }
            if unsettled_share < 0.4 {
                needs.sort_unstable();
                // A retry is a search with a longer list, and one that is made alone.
                let cost = |i: usize| {
                    let retried = (needs.len() - 1 - i) as f64 / needs.len() as f64;
                    needs[i] as f64 + retried * (2 * GROWTH * needs[i] + 200) as f64
                };
                let best = (0..needs.len()).min_by(|&a, &b| cost(a).total_cmp(&cost(b)));
                return Some(best.map_or(length, |best| needs[best] + 1));
            }
            if self.can_part_folds() && length > 4 * first_length {
                return None;
            }
            length *= GROWTH;
            if 3 * length >= self.searcher.points.count() {
                return Some(length);
            }
        }
    }

    /// The length that each query needed, and the share of asks for which this one was too short.
    fn needs(&self, ids: &[u32], length: usize) -> (Vec<usize>, f64) {
        let found = Mutex::new((Vec::new(), 0, 0));
        let receive = |batch: &Batch| {
            let mut tools = self.searcher.cache.rankers.take(Default::default);
            let (ranker, shortlist) = &mut *tools;
            for (i, &query) in batch.queries.iter().enumerate() {
                let reach = batch.shortlist(i, shortlist);
                let mut distances = Vec::new();
                self.views(query, |view, _| distances.push(self.rank(ranker, shortlist, (query, view))));
                let asked = distances.len();
                distances.retain(|&distance| distance < reach || reach == f64::INFINITY);
                let need =
                    distances.iter().copied().reduce(f64::max).map(|farthest| batch.length_to_reach(i, farthest));
                let (needs, unsettled, asks) = &mut *locked(&found);
                needs.extend(need);
                (*unsettled, *asks) = (*unsettled + asked - distances.len(), *asks + asked);
            }
        };
        let queries = self.sweep.queries;
        self.index.search(&Request {
            queries,
            ids,
            attempt: Attempt::First,
            are_the_points: false,
            length,
            receive: &receive,
            advance: &|_| {},
        });
        let (needs, unsettled, asks) = std::mem::take(&mut *locked(&found));
        (needs, unsettled as f64 / asks.max(1) as f64)
    }
}
