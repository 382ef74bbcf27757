//! Answers many queries: shortlists once for all folds, ranks under each fold's own ruler, and searches
//! further for whatever a shortlist could not settle.

mod pilot;

use std::sync::{Mutex, OnceLock};

use rayon::prelude::*;

use super::{
    Answer, Depth, Listeners, Points, Rulers, Seats, Strategy, View,
    index::{Attempt, Batch, Index, Request, Workload},
    locked,
    pool::Pool,
    rank::{Ranker, Ranking},
};
use crate::split::{FoldKind, Folds};

/// Points to search, and how to measure them.
#[derive(Clone, Copy)]
pub struct Searcher<'a> {
    /// The possible neighbours.
    pub points: &'a Points,
    /// One ruler, or with `seats` one for each view.
    pub rulers: &'a Rulers,
    /// In cross-validation, the points' folds. The queries are then among the points.
    pub seats: Option<&'a Seats<'a>>,
    /// Where an index is kept between sweeps.
    pub cache: &'a IndexCache,
    /// Which engine and instructions to use.
    pub strategy: Strategy,
}

/// Holds an index once one was worth building.
#[derive(Debug, Default)]
pub struct IndexCache {
    index: OnceLock<Index>,
    /// Queries answered without one.
    scanned: Mutex<usize>,
    /// Kept as well, since making them anew would be much of the time for a single query.
    rankers: Pool<(Ranker, Vec<u32>)>,
}

impl IndexCache {
    /// For cross-validating all the points: builds their index now, and numbers them in its order. A query's
    /// neighbours then lie together in every table that is kept by point.
    pub fn arranging(points: &mut Points, rulers: &Rulers, folds: &Folds, depth: Depth, strategy: Strategy) -> Self {
        let (queries, length) = (points.count(), first_length(depth, Some(folds)));
        let all: Vec<u32> = (0..queries as u32).collect();
        let mut index = Index::new(strategy, points, &all, rulers, Workload { queries, are_the_points: true, length });
        index.arrange(points);
        Self { index: if index.is_scan() { OnceLock::new() } else { index.into() }, ..Self::default() }
    }
}

/// What is asked, and who hears the answers.
#[derive(Clone, Copy)]
pub struct Sweep<'a> {
    /// Holds the queries.
    pub queries: &'a Points,
    /// Those that are asked.
    pub ids: &'a [u32],
    /// How many neighbours each needs.
    pub depth: Depth,
    /// Hear each query once in each view that holds one of its rows, on any thread and in any order.
    pub listeners: &'a dyn Listeners,
    /// Hears what further share of the work is done.
    pub advance: &'a (dyn Fn(f64) + Sync),
}

/// A query in a view.
type Ask = (u32, View);

/// Which asks a pass is for.
#[derive(Clone, Copy)]
enum Asks<'a> {
    All,
    /// Sorted.
    Listed(&'a [Ask]),
}

/// The shortlists of one pass.
#[derive(Clone, Copy)]
struct Lists {
    attempt: Attempt,
    length: usize,
}

impl Lists {
    /// What a second try left is seldom near to being settled.
    fn longer(self) -> Self {
        match self.attempt {
            Attempt::First => Self { attempt: Attempt::Second, length: self.length * GROWTH },
            _ => Self { attempt: Attempt::Long, length: self.length * GROWTH * GROWTH },
        }
    }
}

/// With fewer queries, a pilot would cost more than it saves.
const PILOT_FROM: usize = 1500;
const GROWTH: usize = 3;

impl Searcher<'_> {
    /// Finds the neighbours of every query.
    pub fn sweep(&self, sweep: Sweep) {
        if sweep.ids.is_empty() {
            return;
        }
        let are_the_points = std::ptr::eq(sweep.queries, self.points) && sweep.ids.len() == self.points.count();
        let (mut length, mut fresh) = (self.first_length(sweep.depth), None);
        // An index is built outside the cell's lock, as a thread that waits in rayon may take up another sweep.
        let index = self.cache.index.get().unwrap_or_else(|| {
            let all: Vec<u32> = (0..self.points.count() as u32).collect();
            let queries = sweep.ids.len() + *locked(&self.cache.scanned);
            *locked(&self.cache.scanned) = queries;
            let index =
                Index::new(self.strategy, self.points, &all, self.rulers, Workload { queries, are_the_points, length });
            if index.is_scan() { fresh.insert(index) } else { self.cache.index.get_or_init(|| index) }
        });
        let run = Run { searcher: *self, sweep, index };
        if sweep.ids.len() >= PILOT_FROM && !index.is_scan() && 8 * length < self.points.count() {
            match run.pilot(length) {
                Some(enough) => length = enough,
                None => return run.fold_by_fold(run.every_ask(), sweep.advance),
            }
        }
        let advance = |queries: f64| (sweep.advance)(queries / sweep.ids.len() as f64);
        let lists = Lists { attempt: Attempt::First, length };
        run.settle(run.pass(sweep.ids, Asks::All, are_the_points, lists, &advance), lists);
    }

    fn first_length(&self, depth: Depth) -> usize {
        first_length(depth, self.seats.map(|seats| seats.folds))
    }
}

/// Long enough that K rows are nearly always left once a fold is taken out.
fn first_length(depth: Depth, folds: Option<&Folds>) -> usize {
    let k = (depth.k + usize::from(depth.and_next)) as f64;
    let hidden = folds.map_or(0.0, |folds| 1.0 / folds.count as f64);
    ((k + 2.5 * (k * hidden).sqrt()) / (1.0 - hidden) + k / 25.0 + 3.0) as usize
}

struct Run<'a> {
    searcher: Searcher<'a>,
    sweep: Sweep<'a>,
    index: &'a Index,
}

impl Run<'_> {
    /// Calls `each` with every view that holds some of the query's rows, and their positions.
    fn views(&self, query: u32, mut each: impl FnMut(View, &[u32])) {
        let Some(seats) = self.searcher.seats else { return each(View::default(), self.sweep.queries.members(query)) };
        for repeat in 0..seats.folds.repeats.len() as u32 {
            let mut rest = seats.by_fold(repeat, query);
            for folds in seats.folds_of(repeat, query).chunk_by(|a, b| a == b) {
                let (fold, rows) = (folds[0], rest.split_off(..folds.len()).unwrap_or_default());
                if seats.folds.validated().contains(&fold) {
                    each(View { repeat, fold }, rows);
                }
            }
        }
    }

    fn every_ask(&self) -> Vec<Ask> {
        let mut asks = Vec::new();
        self.sweep.ids.iter().for_each(|&query| self.views(query, |view, _| asks.push((query, view))));
        asks
    }

    /// Returns how far the shortlist must reach for the ranker's neighbours to be right.
    fn rank(&self, ranker: &mut Ranker, shortlist: &[u32], (query, view): Ask) -> f64 {
        let Searcher { points, rulers, seats, strategy, .. } = self.searcher;
        let Sweep { queries, depth, .. } = self.sweep;
        strategy.level.run(Ranking { ranker, points, seats, view, rulers, queries, query, shortlist, depth })
    }

    /// Answers what shortlists of this length settle, and returns the rest.
    fn pass(
        &self,
        ids: &[u32],
        asks: Asks,
        are_the_points: bool,
        Lists { attempt, length }: Lists,
        advance: &(dyn Fn(f64) + Sync),
    ) -> Vec<Ask> {
        let unsettled = Mutex::new(Vec::new());
        let receive = |batch: &Batch| {
            let mut tools = self.searcher.cache.rankers.take(Default::default);
            let (ranker, shortlist) = &mut *tools;
            self.sweep.listeners.lend(&mut |listener| {
                for (i, &query) in batch.queries.iter().enumerate() {
                    let reach = batch.shortlist(i, shortlist);
                    self.views(query, |view, positions| {
                        if matches!(asks, Asks::Listed(listed) if listed.binary_search(&(query, view)).is_err()) {
                            return;
                        }
                        if self.rank(ranker, shortlist, (query, view)) < reach || reach == f64::INFINITY {
                            listener.hear(&Answer { view, query, positions, neighbors: ranker.neighbors() });
                        } else {
                            locked(&unsettled).push((query, view));
                        }
                    });
                }
            });
        };
        self.index.search(&Request {
            queries: self.sweep.queries,
            attempt,
            ids,
            are_the_points,
            length,
            receive: &receive,
            advance,
        });
        std::mem::take(&mut *locked(&unsettled))
    }

    /// Lengthens the lists until all is answered. A fold that the shared bound fits badly gets its own index.
    fn settle(&self, mut unsettled: Vec<Ask>, mut lists: Lists) {
        while !unsettled.is_empty() {
            lists = lists.longer();
            lists.length = lists.length.max(self.searcher.first_length(self.sweep.depth));
            if self.can_part_folds() {
                unsettled.sort_unstable_by_key(|ask| ask.1);
                let is_costly =
                    |asks: &&[Ask]| asks.len() * lists.length > 6 * self.searcher.points.count() && asks.len() > 32;
                let (apart, shared): (Vec<&[Ask]>, _) = unsettled.chunk_by(|a, b| a.1 == b.1).partition(is_costly);
                self.fold_by_fold(apart.concat(), &|_| {});
                unsettled = shared.concat();
            }
            unsettled = self.listed_pass(unsettled, lists);
        }
    }

    fn listed_pass(&self, mut asks: Vec<Ask>, lists: Lists) -> Vec<Ask> {
        asks.sort_unstable();
        let mut ids: Vec<u32> = asks.iter().map(|ask| ask.0).collect();
        ids.dedup();
        // A few queries would make one batch, and so keep one thread busy.
        let share = ids.len().div_ceil(if ids.len() < 512 { rayon::current_num_threads() } else { 1 }).max(1);
        let pass = |ids| self.pass(ids, Asks::Listed(&asks), false, lists, &|_| {});
        ids.par_chunks(share).flat_map_iter(pass).collect()
    }

    fn can_part_folds(&self) -> bool {
        self.searcher.seats.is_some_and(|seats| seats.folds.kind != FoldKind::LeaveOneOut)
    }

    /// Answers the asks of each view from an index of just the points that it sees, under its own ruler.
    fn fold_by_fold(&self, mut asks: Vec<Ask>, advance: &(dyn Fn(f64) + Sync)) {
        let Searcher { points, rulers, seats: Some(seats), strategy, .. } = self.searcher else { return };
        asks.sort_unstable_by_key(|ask| ask.1);
        // Folds part on awkward data, and without a pilot it is cheaper to start long than to try again.
        let (total, length) = (asks.len() as f64, first_length(self.sweep.depth, None) * 3 / 2);
        let views: Vec<&[Ask]> = asks.chunk_by(|a, b| a.1 == b.1).collect();
        views.par_iter().with_min_len(super::one_at_a_time(points.count(), points.width)).for_each(|asks| {
            let view = asks[0].1;
            let sees = |&point: &u32| seats.hidden(view, point).len() < points.members(point).len();
            let visible: Vec<u32> = (0..points.count() as u32).filter(sees).collect();
            let workload = Workload { queries: asks.len(), are_the_points: false, length };
            let index = self.index.narrowed(
                strategy,
                points,
                &visible,
                &Rulers::one(rulers.of_view(view.number(seats.folds), points, asks[0].0, &mut Vec::new())),
                workload,
            );
            let run = Run { index: &index, ..*self };
            let (mut unsettled, mut lists) = (asks.to_vec(), Lists { attempt: Attempt::First, length });
            while !unsettled.is_empty() {
                (unsettled, lists) = (run.listed_pass(unsettled, lists), lists.longer());
            }
            advance(asks.len() as f64 / total);
        });
    }
}
