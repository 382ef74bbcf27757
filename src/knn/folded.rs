//! Out-of-fold predictions under one geometry: from one search where the folds can share their points,
//! and from a model for each fold where they cannot.

use rayon::prelude::*;

use super::{
    Knn, Memory, Polls, Sink,
    census::Census,
    collect::{Collector, Whereabouts},
    poll::Constituency,
};
use crate::{
    preprocess::{Preprocessor, shared_by_folds},
    sample::{Predictions, Sample, gather},
    search::{Depth, IndexCache, Points, Rulers, Searcher, Seats, Strategy, Sweep, View, one_at_a_time},
    settings::{Geometry, Settings, Voting},
    split::Folds,
    vote::{Election, Electorate},
};

pub(crate) struct FoldedKnn<'a> {
    sample: Sample<'a>,
    folds: &'a Folds,
    geometry: &'a Geometry,
    seed: u64,
    shared: Option<Shared>,
    memory: Option<&'a Memory>,
}

struct Shared {
    points: Points,
    rulers: Rulers,
    electorate: Electorate,
    cache: IndexCache,
}

/// Which predictions are made.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Scope<'a> {
    /// Those of the marked positions, and perhaps of rows that equal them.
    Marked(&'a [bool]),
    /// One of so many parts, which together make every prediction once.
    Part { index: usize, count: usize },
}

impl<'a> FoldedKnn<'a> {
    /// About `asked` rows are going to be predicted, with lists of this depth.
    pub fn new(
        sample: Sample<'a>,
        folds: &'a Folds,
        geometry: &'a Geometry,
        seed: u64,
        asked: usize,
        depth: Depth,
    ) -> Self {
        let shared = shared_by_folds(geometry, sample, folds).map(|(mut points, rulers)| {
            let cache = if 4 * asked >= points.rows() {
                IndexCache::arranging(&mut points, &rulers, folds, depth, Strategy::default())
            } else {
                IndexCache::default()
            };
            Shared { electorate: Electorate::new(sample, &points), points, rulers, cache }
        });
        Self { sample, folds, geometry, seed, shared, memory: None }
    }

    /// Takes each fold's space from the memory, or leaves it there.
    pub fn remembering(self, memory: Option<&'a Memory>) -> Self {
        Self { memory, ..self }
    }

    /// Predictions by repeat and then by K and voting, for these rising positions.
    pub fn predict(
        &self,
        each: &[(usize, Voting)],
        positions: &[u32],
        with_probabilities: bool,
    ) -> Vec<Vec<Predictions>> {
        let mut marked = vec![false; self.sample.rows.len()];
        positions.iter().for_each(|&position| marked[position as usize] = true);
        let polls = Polls::new(each, with_probabilities, &Collector::default);
        self.poll(&polls, Scope::Marked(&marked), &|_| {});
        let collectors = polls.into_sinks();
        let of_repeat = |repeat| {
            let found = Whereabouts::find(&collectors, repeat, positions.len(), &|position| {
                positions.binary_search(&position).ok()
            });
            found.predictions(&collectors, each.len())
        };
        (0..self.folds.repeats.len() as u32).into_par_iter().map(of_repeat).collect()
    }

    /// `advance` hears what further share of the scope is done.
    pub fn poll<S: Sink>(&self, polls: &Polls<S>, scope: Scope, advance: &(dyn Fn(f64) + Sync)) {
        let Some(Shared { points, rulers, electorate, cache }) = &self.shared else {
            return self.for_each_fold(scope, advance, &|knn, view, positions| {
                knn.poll(self.sample.features, &gather(self.sample.rows, positions), polls, Some((view, positions)));
            });
        };
        let seats = Seats::new(points, self.folds);
        let (all, seats) = (0..points.count() as u32, Some(&seats));
        let ids = match scope {
            Scope::Marked(marked) => {
                all.filter(|&id| points.members(id).iter().any(|&row| marked[row as usize])).collect()
            }
            Scope::Part { index, count } => points.slab(index, count),
        };
        Searcher { points, rulers, seats, cache, strategy: Strategy::default() }.sweep(Sweep {
            queries: points,
            ids: &ids,
            depth: Election::depth(polls.each),
            listeners: &(
                Constituency {
                    points,
                    queries: points,
                    rulers,
                    electorate,
                    census: &Census::default(),
                    seats,
                    fold: None,
                },
                polls,
            ),
            advance,
        });
    }

    /// Calls `work` with each fold's model and the positions in scope that it is to predict.
    fn for_each_fold(&self, scope: Scope, advance: &(dyn Fn(f64) + Sync), work: &(dyn Fn(&Knn, View, &[u32]) + Sync)) {
        let Self { sample, folds, .. } = *self;
        let mut asked: Vec<(View, u32)> = Vec::new();
        for (repeat, fold_of) in (0..).zip(&folds.repeats) {
            asked.extend(fold_of.iter().map(|&fold| View { repeat, fold }).zip(0..).filter(|&(view, position)| {
                match scope {
                    _ if !folds.validated().contains(&view.fold) => false,
                    Scope::Marked(marked) => marked[position as usize],
                    Scope::Part { index, count } => view.number(folds) % count == index,
                }
            }));
        }
        asked.sort_unstable();
        let views: Vec<&[(View, u32)]> = asked.chunk_by(|a, b| a.0 == b.0).collect();
        let settings = Settings { geometry: self.geometry.clone(), ..Settings::new(1) };
        views.par_iter().with_min_len(one_at_a_time(sample.rows.len(), sample.features.columns.len())).for_each(
            |asked| {
                let view = asked[0].0;
                let rows = gather(sample.rows, &folds.train(view.repeat as usize, view.fold));
                let positions: Vec<u32> = asked.iter().map(|entry| entry.1).collect();
                let known = Sample { rows: &rows, ..sample };
                let learn = || Preprocessor::learn(self.geometry, known, self.seed);
                let preprocessor =
                    self.memory.map_or_else(learn, |memory| memory.preprocessor(self.geometry, view, &learn));
                work(&Knn::with_preprocessor(known, &settings, preprocessor), view, &positions);
                advance(1.0 / views.len() as f64);
            },
        );
    }
}
