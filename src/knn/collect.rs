//! Keeps blocks of predictions as they come, and puts their rows back in order.

use std::sync::Mutex;

use crate::{
    basics::parallel::{self, locked},
    data::sample::Predictions,
    knn::{
        algorithms::SearchTask,
        neighbors::{Neighbors, Query},
        vote::{AdditivePredictions, Aggregator, TrainingTargets},
    },
};

/// Each candidate's predictions for the search's queries, which are `rows` rows, and what `extra` makes of each.
pub fn predict<T: Clone + Send>(
    search: &SearchTask,
    aggregator: &Aggregator,
    (targets, additive): (&[TrainingTargets], &[AdditivePredictions]),
    rows: usize,
    extra: impl Fn(&Query) -> T + Sync,
) -> (Vec<Predictions>, Vec<T>) {
    let collector = Collector::default();
    search.kneighbors(aggregator.request(), &|neighbors| {
        aggregator.predict(neighbors, targets, additive, &|neighbors, all| collector.add(neighbors, all, &extra));
    });
    in_order(&collector.into_blocks(), 0, aggregator.candidates(), rows, |position| Some(position as usize))
}

pub(crate) struct Collector<T>(Mutex<Vec<CollectedBlock<T>>>);

struct CollectedBlock<T> {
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
        locked(&self.0).push(CollectedBlock { rows, predictions, extras });
    }

    fn into_blocks(self) -> Vec<CollectedBlock<T>> {
        std::mem::take(&mut *locked(&self.0))
    }
}

impl Collector<()> {
    /// Keeps only these `columns` of the block's candidates, for the rising `positions` in the first `repeats`.
    pub fn add_some(
        &self,
        neighbors: &Neighbors,
        predictions: &Predictions,
        columns: &[usize],
        positions: &[u32],
        repeats: usize,
    ) {
        let candidates = predictions.values.len() / neighbors.count();
        let mut block = CollectedBlock { rows: Vec::new(), predictions: Predictions::default(), extras: Vec::new() };
        for (i, query) in neighbors.queries().enumerate().filter(|(_, query)| (query.fold.repeat as usize) < repeats) {
            let rows_before = block.rows.len();
            let wanted = query.positions.iter().filter(|position| positions.binary_search(position).is_ok());
            block.rows.extend(wanted.map(|&position| (query.fold.repeat, position, block.extras.len() as u32)));
            if block.rows.len() > rows_before {
                block.extras.push(());
                columns.iter().for_each(|column| block.predictions.push_from(predictions, i * candidates + column));
            }
        }
        if !block.rows.is_empty() {
            locked(&self.0).push(block);
        }
    }

    /// The predictions by repeat and then candidate, for the rising `positions`.
    pub fn into_repeats(self, candidates: usize, positions: &[u32], repeats: usize) -> Vec<Vec<Predictions>> {
        let blocks = self.into_blocks();
        let index_of = |position| positions.binary_search(&position).ok();
        parallel::map(0..repeats as u32, |repeat| in_order(&blocks, repeat, candidates, positions.len(), index_of).0)
    }
}

/// One repeat's predictions by candidate, and its extras. `index_of` gives a position's place among the `count` rows
/// that are wanted, if it is one of them.
fn in_order<T: Clone>(
    blocks: &[CollectedBlock<T>],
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
    let mut all: Vec<Predictions> = (0..candidates).map(empty).collect();
    let mut extras = Vec::with_capacity(count);
    for (block, query) in found {
        let CollectedBlock { predictions, extras: of_block, .. } = &blocks[block as usize];
        extras.push(of_block[query as usize].clone());
        for (i, to) in (query as usize * candidates..).zip(&mut all) {
            to.push_from(predictions, i);
        }
    }
    (all, extras)
}
