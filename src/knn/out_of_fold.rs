//! The searches behind out-of-fold predictions under one geometry: one for all folds where they can share their
//! points, and else one for each fold.

use std::sync::Arc;

use super::{
    cache::PreprocessorCache,
    collect::{Collector, in_order},
    fitted::Knn,
};
use crate::{
    basics::{
        Advance,
        parallel::{self, one_at_a_time},
    },
    data::{
        sample::{Predictions, Sample, gather},
        split::{FoldKind, Folds},
    },
    knn::{
        neighbors::{Fold, FoldMask, NeighborSearch, Request},
        preprocess::{Preprocessor, is_shared, shared_by_folds},
        search::{FoldDistances, IndexCache, Points, Queries, Search, Strategy},
        settings::{Average, Geometry, Settings, Voting},
        vote::{Aggregator, TrainingTargets, Trend},
    },
};

/// The models of all folds.
pub(crate) struct FoldModels<'a> {
    sample: Sample<'a>,
    folds: &'a Folds,
    geometry: &'a Geometry,
    /// Those of the candidates that adjust by an additive model.
    adjusted: Vec<Voting>,
    seed: u64,
    shared: Option<Shared<'a>>,
    preprocessors: &'a PreprocessorCache,
}

struct Shared<'a> {
    points: Points,
    distances: FoldDistances,
    cache: IndexCache,
    mask: Arc<FoldMask<'a>>,
    targets: TrainingTargets<'a>,
}

/// Which rows are queries.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Scope<'a> {
    /// Those at the marked positions, and perhaps rows that equal them.
    Marked(&'a [bool]),
    /// One of so many parts, which together make every prediction once.
    Part { index: usize, count: usize },
}

/// Takes a search, and the targets and trends of the rows that it finds.
type EachSearch<'a> = &'a (dyn Fn(&dyn NeighborSearch, &TrainingTargets, &[Trend]) + Sync);

/// Each row's prediction from its `k` nearest others under one preprocessor: their plain vote, or their median. Tie
/// groups give their mean, as a median would have to list their rows.
pub(crate) fn leave_one_out(sample: Sample, preprocessor: &Preprocessor, k: usize, advance: Advance) -> Predictions {
    let (positions, classes): (Vec<u32>, _) = ((0..sample.rows.len() as u32).collect(), sample.target.classes());
    let folds = &Folds { kind: FoldKind::LeaveOneOut, count: positions.len(), repeats: vec![positions.clone()] };
    let (points, distances) = (preprocessor.transform(sample.features, sample.rows), preprocessor.distances());
    let shared = Shared::new(sample, folds, points, distances, Some(Request { k, ..Request::default() }));
    let average = if classes > 0 || shared.points.unique().has_tie_groups() { Average::Mean } else { Average::Median };
    let (geometry, preprocessors) = (&Geometry::default(), &PreprocessorCache::default());
    let models =
        FoldModels { sample, folds, geometry, adjusted: Vec::new(), seed: 0, shared: Some(shared), preprocessors };
    models
        .predict(&[(k, Voting { average, ..Voting::default() })], &positions, classes > 0, advance)
        .remove(0)
        .remove(0)
}

impl<'a> Shared<'a> {
    /// With a request that many of the points are going to make, they are indexed now and put in the index's order.
    fn new(
        sample: Sample<'a>,
        folds: &'a Folds,
        points: Points,
        distances: FoldDistances,
        request: Option<Request>,
    ) -> Self {
        let mut points = points.with_tie_groups();
        let index = |request| IndexCache::reordering(&mut points, &distances, folds, request, Strategy::default());
        let cache = request.map(index).unwrap_or_default();
        let mask = Arc::new(FoldMask::new(points.unique().clone(), folds));
        let targets = TrainingTargets::new(sample, points.unique().clone(), Some(mask.clone()));
        Self { points, distances, cache, mask, targets }
    }
}

impl<'a> FoldModels<'a> {
    /// About so many `queries` are going to be searched for, for these candidates.
    pub fn new(
        sample: Sample<'a>,
        folds: &'a Folds,
        geometry: &'a Geometry,
        seed: u64,
        preprocessors: &'a PreprocessorCache,
        queries: usize,
        candidates: &[(usize, Voting)],
    ) -> Self {
        let request = (4 * queries >= sample.rows.len()).then(|| Aggregator::request_for(candidates));
        let adjusted: Vec<Voting> =
            candidates.iter().map(|it| it.1).filter(|it| it.adjustment.additive_share().is_some()).collect();
        let shared =
            Self::share_a_search(sample, folds, geometry, candidates).then(|| shared_by_folds(geometry, sample, folds));
        let shared = shared.map(|(points, distances)| Shared::new(sample, folds, points, distances, request));
        Self { sample, folds, geometry, adjusted, seed, shared, preprocessors }
    }

    /// Whether one search serves all folds. If not, each is fitted on its own.
    pub fn share_a_search(sample: Sample, folds: &Folds, geometry: &Geometry, candidates: &[(usize, Voting)]) -> bool {
        candidates.iter().all(|it| it.1.adjustment.additive_share().is_none()) && is_shared(geometry, sample, folds)
    }

    /// Predictions by repeat and then by candidate, for these rising positions.
    pub fn predict(
        &self,
        candidates: &[(usize, Voting)],
        positions: &[u32],
        with_probabilities: bool,
        advance: Advance,
    ) -> Vec<Vec<Predictions>> {
        let (mut marked, collector) = (vec![false; self.sample.rows.len()], Collector::default());
        positions.iter().for_each(|&position| marked[position as usize] = true);
        self.for_each_search(Scope::Marked(&marked), advance, &|search, targets, trends| {
            let aggregator = Aggregator::new(candidates, targets.classes(), search.dimensions(), with_probabilities);
            search.kneighbors(aggregator.request(), &|neighbors| {
                collector.add(neighbors, aggregator.predict(neighbors, targets, trends), |_| ());
            });
        });
        let (blocks, index_of) = (collector.into_blocks(), |position| positions.binary_search(&position).ok());
        let of_repeat = |repeat| in_order(&blocks, repeat, candidates.len(), positions.len(), index_of).0;
        parallel::map(0..self.folds.repeats.len() as u32, of_repeat)
    }

    /// The searches that together cover the scope.
    pub fn for_each_search(&self, scope: Scope, advance: Advance, each: EachSearch) {
        let Some(Shared { points, distances, cache, mask, targets }) = &self.shared else {
            return self.for_each_fold(scope, advance, each);
        };
        let ids = match scope {
            Scope::Marked(marked) => {
                let is_marked = |&id: &u32| points.unique().positions(id).iter().any(|&row| marked[row as usize]);
                points.ids().into_iter().filter(is_marked).collect()
            }
            Scope::Part { index, count } => points.part(index, count),
        };
        let queries = Queries::OutOfFold(&ids, mask);
        each(&Search { points, distances, queries, cache, strategy: Strategy::default(), advance }, targets, &[]);
    }

    fn for_each_fold(&self, scope: Scope, advance: Advance, each: EachSearch) {
        let Self { sample, folds, geometry, .. } = *self;
        let is_in_scope = |&(fold, position): &(Fold, u32)| match scope {
            _ if !folds.validated().contains(&fold.index) => false,
            Scope::Marked(marked) => marked[position as usize],
            Scope::Part { index, count } => fold.number(folds) % count == index,
        };
        let mut queries: Vec<(Fold, u32)> = Vec::new();
        for (repeat, fold_of) in (0..).zip(&folds.repeats) {
            queries.extend(fold_of.iter().map(|&index| Fold { repeat, index }).zip(0..).filter(is_in_scope));
        }
        queries.sort_unstable();
        let by_fold: Vec<&[(Fold, u32)]> = queries.chunk_by(|a, b| a.0 == b.0).collect();
        let settings = Settings { geometry: geometry.clone(), ..Settings::new(1) };
        let per_task = one_at_a_time(sample.rows.len(), sample.features.width());
        parallel::map_in_tasks(per_task, &by_fold, |queries| {
            let (fold, positions): (_, Vec<u32>) = (queries[0].0, queries.iter().map(|query| query.1).collect());
            let train = Sample { rows: &gather(sample.rows, &folds.train(fold.repeat as usize, fold.index)), ..sample };
            let preprocessor = self.preprocessors.fit(geometry, &self.adjusted, train, self.seed);
            let rows = gather(sample.rows, &positions);
            let queries = preprocessor.transform(sample.features, &rows).moved_to(&positions);
            let knn = Knn::with_preprocessor(train, &settings, preprocessor);
            each(
                &knn.search(&queries, fold, &|fraction| advance(fraction / by_fold.len() as f64)),
                &knn.targets,
                &knn.trends.with_queries(sample.features, &rows, Some(&positions)),
            );
        });
    }
}
