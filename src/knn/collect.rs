//! Keeps blocks of predictions as they come, and puts their rows back in order.

use std::sync::Mutex;

use crate::{
    basics::parallel::locked,
    data::sample::Predictions,
    knn::{
        neighbors::{NeighborSearch, Neighbors, Query},
        vote::{Aggregator, TrainingTargets, Trend},
    },
};

/// Each candidate's predictions for the search's queries, which are `rows` rows, and what `extra` makes of each.
pub fn predict<T: Clone + Send>(
    search: &dyn NeighborSearch,
    aggregator: &Aggregator,
    (targets, trends): (&TrainingTargets, &[Trend]),
    rows: usize,
    extra: impl Fn(&Query) -> T + Sync,
) -> (Vec<Predictions>, Vec<T>) {
    let collector = Collector::default();
    search.kneighbors(aggregator.request(), &|neighbors| {
        collector.add(neighbors, aggregator.predict(neighbors, targets, trends), &extra);
    });
    in_order(&collector.into_blocks(), 0, aggregator.candidates(), rows, |position| Some(position as usize))
}

pub(super) struct Collector<T>(Mutex<Vec<Block<T>>>);

pub(super) struct Block<T> {
    /// The repeat and position of each row, and which query it is.
    rows: Vec<(u32, u32, u32)>,
    predictions: Predictions,
    /// By query.
    extras: Vec<T>,
}

impl<T> Default for Collector<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Collector<T> {
    pub fn add(&self, neighbors: &Neighbors, predictions: Predictions, extra: impl Fn(&Query) -> T) {
        let mut rows = Vec::with_capacity(neighbors.positions().len());
        for (i, query) in (0..).zip(neighbors.queries()) {
            rows.extend(query.positions.iter().map(|&position| (query.fold.repeat, position, i)));
        }
        let extras = neighbors.queries().map(|query| extra(&query)).collect();
        locked(&self.0).push(Block { rows, predictions, extras });
    }

    pub fn into_blocks(self) -> Vec<Block<T>> {
        std::mem::take(&mut *locked(&self.0))
    }
}

/// One repeat's predictions by candidate, and its extras. `index_of` gives a position's place among the `count` rows
/// that are wanted, if it is one of them.
pub(super) fn in_order<T: Clone>(
    blocks: &[Block<T>],
    repeat: u32,
    candidates: usize,
    count: usize,
    index_of: impl Fn(u32) -> Option<usize>,
) -> (Vec<Predictions>, Vec<T>) {
    let mut found = vec![(0, 0); count];
    for (block, rows) in (0u32..).zip(blocks.iter().map(|block| &block.rows)) {
        for &(_, position, query) in rows.iter().filter(|row| row.0 == repeat) {
            index_of(position).into_iter().for_each(|index| found[index] = (block, query));
        }
    }
    let empty = |_| Predictions { values: Vec::with_capacity(count), ..Predictions::default() };
    let (mut all, mut extras): (Vec<Predictions>, _) =
        ((0..candidates).map(empty).collect(), Vec::with_capacity(count));
    for (block, query) in found {
        let Block { predictions, extras: of_block, .. } = &blocks[block as usize];
        extras.push(of_block[query as usize].clone());
        for (i, to) in (query as usize * candidates..).zip(&mut all) {
            to.values.push(predictions.values[i]);
            if !predictions.probabilities.is_empty() {
                to.probabilities.push(predictions.probabilities.of(i).iter().copied());
            }
        }
    }
    (all, extras)
}
