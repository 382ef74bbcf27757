//! Shortlists once for all folds, refines under each fold's own distance, and retries with longer lists whatever a
//! shortlist could not prove.

use std::sync::{
    Mutex, OnceLock,
    atomic::{AtomicUsize, Ordering},
};

use super::{
    distance::FoldDistances,
    index::{Attempt, Index, ShortlistRequest, Shortlists, Workload, evenly_spaced},
    length::{GROWTH, Trial, first_length, tuned_length},
    points::Points,
    refine::{Refinement, Refiner},
    strategy::Strategy,
};
use crate::{
    basics::{
        Advance,
        parallel::{self, Pool, locked, min_jobs_per_task},
    },
    data::split::{FoldKind, Folds},
    knn::neighbors::{Fold, FoldMask, Neighbors, Query, Request},
};

/// Some queries, and the points to search for them.
#[derive(Clone, Copy)]
pub struct PointSearch<'a> {
    /// The possible neighbours.
    pub points: &'a Points,
    /// One distance, or for out-of-fold queries one for each fold.
    pub distances: &'a FoldDistances,
    /// Whose neighbours are wanted.
    pub queries: PointQueries<'a>,
    /// Where an index is kept between searches.
    pub cache: &'a IndexCache,
    /// Which engine and instructions to use.
    pub strategy: Strategy,
    /// Who is told of progress.
    pub advance: Advance<'a>,
}

/// The queries of a [`PointSearch`].
#[derive(Clone, Copy)]
pub enum PointQueries<'a> {
    /// Other rows than the points, which are all validated in this fold.
    New(&'a Points, Fold),
    /// These of the points, once in each fold that holds one of their rows.
    OutOfFold(&'a [u32], &'a FoldMask<'a>),
}

/// Holds an index once one was worth building.
#[derive(Debug, Default)]
pub struct IndexCache {
    index: OnceLock<Index>,
    /// Queries answered without one.
    scanned: AtomicUsize,
    /// Kept as well, since allocating it would be much of the time for a single query.
    scratch: Pool<SearchBuffers>,
}

#[derive(Debug, Default)]
struct SearchBuffers {
    shortlist: Vec<u32>,
    refiner: Refiner,
    block: Neighbors,
}

impl IndexCache {
    /// For cross-validating all the points: builds their index now, and numbers them in its order. A query's
    /// neighbours then lie together in every table that is kept by point.
    pub fn reordering(
        points: &mut Points,
        distances: &FoldDistances,
        folds: &Folds,
        request: Request,
        strategy: Strategy,
    ) -> Self {
        let queries = points.count();
        let length = first_length(request, Some(folds));
        let workload = Workload { queries, are_the_points: !points.unique().has_tie_groups(), length };
        let mut index = Index::new(strategy, points, &Vec::from_iter(points.indexed()), distances, workload);
        if workload.are_the_points {
            index.reorder(points);
        }
        Self { index: if index.is_scan() { OnceLock::new() } else { index.into() }, ..Self::default() }
    }
}

/// With fewer queries, trials of the lists' length would cost more than they save.
const TRIALS_FROM: usize = 1500;

impl PointSearch<'_> {
    /// Hands every query's neighbours to `each`, once, on any thread and in any order.
    pub fn kneighbors(&self, request: Request, each: &(dyn Fn(&Neighbors) + Sync)) {
        let Self { points, distances, cache, strategy, .. } = *self;
        let (queries, ids, mask) = match self.queries {
            PointQueries::New(queries, _) => (queries, &queries.ids()[..], None),
            PointQueries::OutOfFold(ids, mask) => (points, ids, Some(mask)),
        };
        if ids.is_empty() {
            return;
        }
        let folds = mask.map(|mask| mask.folds);
        let are_the_points = mask.is_some() && ids.len() == points.count() && !points.unique().has_tie_groups();
        let indexed = points.indexed().len();
        let mut length = first_length(request, folds);

        // An index is built outside the cell's lock, as a thread that waits in rayon may take up another search.
        let mut scan = None;
        let index = cache.index.get().unwrap_or_else(|| {
            let queries = ids.len() + cache.scanned.fetch_add(ids.len(), Ordering::Relaxed);
            let workload = Workload { queries, are_the_points, length };
            let index = Index::new(strategy, points, &Vec::from_iter(points.indexed()), distances, workload);
            if index.is_scan() { scan.insert(index) } else { cache.index.get_or_init(|| index) }
        });
        let passes = Passes { search: *self, queries, mask, request, index, each };

        let mut usual_length = length;
        if ids.len() >= TRIALS_FROM && !index.is_scan() && 8 * length < indexed {
            let tried = evenly_spaced(ids, (ids.len() / 150).clamp(24, 256));
            match tuned_length(length, indexed, folds, |length| passes.trial(&tried, length)) {
                Some(tuned) => (length, usual_length) = tuned,
                None => return passes.fold_by_fold(passes.in_every_fold(ids), self.advance),
            }
        }
        let advance = |queries: f64| (self.advance)(queries / ids.len() as f64);
        let first = ShortlistRequest {
            are_the_points,
            usual_length,
            advance: &advance,
            ..ShortlistRequest::new(queries, ids, length)
        };
        passes.retry(passes.pass(&first, None), length);
    }
}

/// A query's point, and a fold that holds some of its rows.
type FoldQuery = (u32, Fold);

fn sort_by_fold(queries: &mut [FoldQuery]) {
    queries.sort_unstable_by_key(|query| query.1);
}

/// A few queries would make one block, and so keep only one thread busy.
fn by_thread(ids: &[u32]) -> std::slice::Chunks<'_, u32> {
    ids.chunks(ids.len().div_ceil(if ids.len() < 512 { parallel::threads() } else { 1 }).max(1))
}

/// The passes of one search through one index.
#[derive(Clone, Copy)]
struct Passes<'a> {
    search: PointSearch<'a>,
    queries: &'a Points,
    mask: Option<&'a FoldMask<'a>>,
    request: Request,
    index: &'a Index,
    each: &'a (dyn Fn(&Neighbors) + Sync),
}

impl Passes<'_> {
    /// Answers the queries whose shortlists prove their neighbours, and returns the rest. With `only`, which is
    /// sorted, it leaves out the other folds.
    fn pass(&self, request: &ShortlistRequest, only: Option<&[FoldQuery]>) -> Vec<FoldQuery> {
        let unproven = Mutex::new(Vec::new());
        self.index.shortlist(request, &|shortlists: &Shortlists| {
            let SearchBuffers { shortlist, refiner, block } =
                &mut *self.search.cache.scratch.take(SearchBuffers::default);
            for (i, &query) in shortlists.queries.iter().enumerate() {
                let radius = self.write(shortlists, i, shortlist);
                self.for_each_fold(query, |fold, positions| {
                    if only.is_some_and(|only| only.binary_search(&(query, fold)).is_err()) {
                        return;
                    }
                    if self.refine(refiner, shortlist, (query, fold), radius).is_some() {
                        let neighbors = refiner.neighbors();
                        let offsets = &refiner.offsets[..];
                        block.push(Query { fold, positions, neighbors, offsets }, self.each);
                    } else {
                        locked(&unproven).push((query, fold));
                    }
                });
            }
            block.flush(self.each);
        });
        std::mem::take(&mut *locked(&unproven))
    }

    /// Writes the `i`-th query's shortlist, and returns its radius.
    #[inline]
    fn write(&self, shortlists: &Shortlists, i: usize, to: &mut Vec<u32>) -> f64 {
        let radius = shortlists.write(i, to);
        self.search.points.add_matches(self.queries.codes(shortlists.queries[i]), to);
        radius
    }

    /// Leaves the query's neighbours in the refiner. If the shortlist's radius proves them, returns the least that would.
    fn refine(&self, refiner: &mut Refiner, shortlist: &[u32], (query, fold): FoldQuery, radius: f64) -> Option<f64> {
        let Self { search: PointSearch { points, distances, strategy, .. }, queries, mask, request, .. } = *self;
        let task = Refinement { refiner, points, mask, fold, distances, queries, query, shortlist, request };
        Some(strategy.simd.run(task)).filter(|&needed| needed < radius || radius == f64::INFINITY)
    }

    /// Lengthens the lists until all is answered. A fold that the shared bound fits badly gets its own index.
    fn retry(&self, mut unproven: Vec<FoldQuery>, mut length: usize) {
        let mut attempt = Attempt::First;
        while !unproven.is_empty() {
            // What a second try left is seldom near to being proven.
            (attempt, length) = match attempt {
                Attempt::First => (Attempt::Second, length * GROWTH),
                Attempt::Second | Attempt::Long => (Attempt::Long, length * GROWTH * GROWTH),
            };
            length = length.max(first_length(self.request, self.mask.map(|mask| mask.folds)));
            if self.index.is_shared() && self.mask.is_some_and(|mask| mask.folds.kind != FoldKind::LeaveOneOut) {
                sort_by_fold(&mut unproven);
                let is_costly = |fold: &&[FoldQuery]| {
                    fold.len() * length > 6 * self.search.points.indexed().len() && fold.len() > 32
                };
                let (apart, shared): (Vec<_>, _) = unproven.chunk_by(|a, b| a.1 == b.1).partition(is_costly);
                self.fold_by_fold(apart.concat(), &|_| {});
                unproven = shared.concat();
            }
            unproven = self.pass_only(unproven, attempt, length);
        }
    }

    fn pass_only(&self, mut only: Vec<FoldQuery>, attempt: Attempt, length: usize) -> Vec<FoldQuery> {
        only.sort_unstable();
        let mut ids: Vec<u32> = only.iter().map(|query| query.0).collect();
        ids.dedup();
        let pass = |ids| {
            self.pass(&ShortlistRequest { attempt, ..ShortlistRequest::new(self.queries, ids, length) }, Some(&only))
        };
        parallel::map(by_thread(&ids), pass).concat()
    }

    /// Answers each fold's queries from an index of just the points that it trains on, under its own distance.
    fn fold_by_fold(&self, mut queries: Vec<FoldQuery>, advance: Advance) {
        let (PointSearch { points, distances, strategy, .. }, Some(mask)) = (self.search, self.mask) else { return };
        sort_by_fold(&mut queries);
        // Only awkward data comes here, and without trials it is cheaper to start long than to try again.
        let total = queries.len() as f64;
        let length = first_length(self.request, None) * 3 / 2;
        let by_fold: Vec<&[FoldQuery]> = queries.chunk_by(|a, b| a.1 == b.1).collect();
        parallel::map_in_tasks(min_jobs_per_task(points.count(), points.width), by_fold, |queries| {
            let (query, fold) = queries[0];
            let train: Vec<u32> = points.indexed().filter(|&point| mask.train_rows(fold, point) > 0).collect();
            let own = FoldDistances::one(distances.of_fold(fold.number(mask.folds), points, query, &mut Vec::new()));
            let workload = Workload { queries: queries.len(), are_the_points: false, length };
            let index = &self.index.of_one_fold(strategy, points, &train, &own, workload);
            let passes = Passes { index, ..*self };
            passes.retry(passes.pass_only(queries.to_vec(), Attempt::First, length), length);
            advance(queries.len() as f64 / total);
        });
    }

    /// Searches for these queries only to learn how long their lists had to be.
    fn trial(&self, ids: &[u32], length: usize) -> Trial {
        let trial = Mutex::new(Trial::default());
        let record = |shortlists: &Shortlists| {
            let SearchBuffers { shortlist, refiner, .. } = &mut *self.search.cache.scratch.take(SearchBuffers::default);
            for (i, &query) in shortlists.queries.iter().enumerate() {
                let radius = self.write(shortlists, i, shortlist);
                let mut needed = Vec::new();
                self.for_each_fold(query, |fold, _| {
                    needed.push(self.refine(refiner, shortlist, (query, fold), radius))
                });
                let farthest = needed.iter().flatten().copied().reduce(f64::max);
                let trial = &mut *locked(&trial);
                trial.needed.extend(farthest.map(|farthest| shortlists.length_to_cover(i, farthest)));
                trial.failed += needed.iter().filter(|radius| radius.is_none()).count();
                trial.tried += needed.len();
            }
        };
        let request = |ids| ShortlistRequest::new(self.queries, ids, length);
        parallel::map(by_thread(ids), |ids| self.index.shortlist(&request(ids), &record));
        std::mem::take(&mut *locked(&trial))
    }

    /// Calls `each` with every fold that holds some of the query's rows, and their positions.
    #[inline]
    fn for_each_fold(&self, query: u32, mut each: impl FnMut(Fold, &[u32])) {
        match self.search.queries {
            PointQueries::New(queries, fold) => each(fold, queries.unique().positions(query)),
            PointQueries::OutOfFold(_, mask) => mask.for_each_fold(query, each),
        }
    }

    fn in_every_fold(&self, ids: &[u32]) -> Vec<FoldQuery> {
        let mut all = Vec::new();
        ids.iter().for_each(|&query| self.for_each_fold(query, |fold, _| all.push((query, fold))));
        all
    }
}
