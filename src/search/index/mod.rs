//! Shortlists: for each query some points, and a distance within which no other point can lie.
//!
//! An index works in rough arithmetic with proven margins. It never decides an order or a tie.

mod axes;
mod bound;
mod keepers;
mod order;
mod sphere;
mod tiles;
mod tree;

use rayon::prelude::*;

use super::{Points, Rulers, Strategy, simd::Level};
pub(super) use bound::spread_out;
use bound::{Bound, Shape};
use keepers::Keepers;
use tiles::{Rows, Tiles};
use tree::Tree;

/// A way to shortlist. All give the same neighbours.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Engine {
    /// No index: every point is measured exactly.
    Scan,
    /// A k-d tree.
    Tree,
    /// All pairs, in small integers. Distances other than Euclidean, cosine and Manhattan get the tree.
    Tiles,
}

/// What an index is going to be asked.
#[derive(Debug, Clone, Copy)]
pub(super) struct Workload {
    pub queries: usize,
    pub are_the_points: bool,
    /// Points on a shortlist.
    pub length: usize,
}

impl Workload {
    fn pairs(self, points: usize) -> f64 {
        self.queries as f64 * points as f64 / if self.are_the_points { 2.0 } else { 1.0 }
    }
}

/// Whether the queries were searched before.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Attempt {
    First,
    Second,
    /// With lists far longer than most queries need.
    Long,
}

pub(super) struct Request<'a> {
    pub queries: &'a Points,
    pub ids: &'a [u32],
    /// Whether the queries are exactly the index's points.
    pub are_the_points: bool,
    pub length: usize,
    pub attempt: Attempt,
    /// Called from any thread, in any order.
    pub receive: &'a (dyn Fn(&Batch) + Sync),
    /// Hears how many more queries' worth of work is done.
    pub advance: &'a (dyn Fn(f64) + Sync),
}

#[derive(Debug)]
pub(super) struct Index {
    level: Level,
    kind: Kind,
}

#[derive(Debug)]
enum Kind {
    Scan(Vec<u32>),
    Tree(Box<Tree>),
    /// With the tree that was tried and found slower, if one was.
    Tiles(Box<Tiles>, Option<Box<Tree>>),
}

/// Building an index costs about as much as scanning for this many queries.
pub(super) const SCANS_PER_BUILD: usize = 12;
/// Up to so many columns a tree always wins, and above the second number it is not worth a trial.
const TREE_COLUMNS: (usize, usize) = (8, 48);

impl Index {
    /// An index of the points `ids` whose shortlists hold under each of the rulers.
    pub fn new(strategy: Strategy, points: &Points, ids: &[u32], rulers: &Rulers, workload: Workload) -> Self {
        let level = strategy.level;
        let columns = points.width + points.categories;
        let is_small = workload.queries <= SCANS_PER_BUILD || ids.len() <= workload.length + 8;
        if columns == 0 || strategy.engine.map_or(is_small, |engine| engine == Engine::Scan) {
            return Self { level, kind: Kind::Scan(ids.to_vec()) };
        }
        let bound = Bound::new(points, ids, rulers);
        let tree = || Box::new(Tree::new(bound.clone(), points, ids));
        let tiles = |rows, workload| Box::new(Tiles::new(level, bound.clone(), points, rows, workload));
        let kind = match strategy.engine {
            _ if !Tiles::can_measure(bound.shape) => Kind::Tree(tree()),
            // Whoever insists on tiles gets them as for endless queries, with every device in use.
            Some(Engine::Tiles) => {
                Kind::Tiles(tiles(Rows::Scattered(ids), Workload { queries: usize::MAX, ..workload }), None)
            }
            None if columns > TREE_COLUMNS.0 && workload.pairs(ids.len()) > 1e5 * (16.0 / columns as f64).powi(4) => {
                match (columns <= TREE_COLUMNS.1).then(tree) {
                    Some(tree) if prunes_enough(level, &tree, &bound, points, ids, workload) => Kind::Tree(tree),
                    tried => {
                        let rows = tried.as_ref().map_or(Rows::Scattered(ids), |tree| Rows::InOrder(&tree.points));
                        match tiles(rows, workload) {
                            tiles if tiles.resolves(level, points, workload.length) => Kind::Tiles(tiles, tried),
                            _ => Kind::Tree(tried.unwrap_or_else(tree)),
                        }
                    }
                }
            }
            _ => Kind::Tree(tree()),
        };
        Self { level, kind }
    }

    /// An index of some of this one's points, under one ruler. Where a tree lost to tiles among few points,
    /// trying it again would be much of the time.
    pub fn narrowed(
        &self,
        strategy: Strategy,
        points: &Points,
        ids: &[u32],
        rulers: &Rulers,
        workload: Workload,
    ) -> Self {
        if let Kind::Tiles(_, Some(_)) = self.kind
            && ids.len() < 50_000
            && workload.queries > SCANS_PER_BUILD
        {
            let tiles = Tiles::new(self.level, Bound::new(points, ids, rulers), points, Rows::InOrder(ids), workload);
            if tiles.resolves(self.level, points, workload.length) {
                return Self { level: self.level, kind: Kind::Tiles(Box::new(tiles), None) };
            }
        }
        Self::new(strategy, points, ids, rulers, workload)
    }

    pub fn is_scan(&self) -> bool {
        matches!(self.kind, Kind::Scan(_))
    }

    /// Numbers the points, which must be all of the index's, in its tree's order. Wide rows have no tree, and
    /// would gain little for the memory that moving them takes.
    pub fn arrange(&mut self, points: &mut Points) {
        let (tree, tiles) = match &mut self.kind {
            Kind::Tree(tree) => (tree, None),
            Kind::Tiles(tiles, Some(tree)) => (tree, Some(tiles)),
            _ => return,
        };
        if points.dimensions() <= TREE_COLUMNS.1 {
            points.renumber(&tree.points);
            tree.number_by_slot();
            tiles.into_iter().for_each(|tiles| tiles.number_by_slot());
        }
    }

    /// The few queries that tiles leave unsettled tend to lie where the integers cannot follow, so they go to the
    /// tree, or else sooner to a scan: keeping much of the data costs more than measuring all of it.
    pub fn search(&self, request: &Request) {
        let is_straggling = |count: usize| request.attempt != Attempt::First && 64 * request.ids.len() < count;
        let by_tree = |tree: &Tree| {
            if 2 * request.length <= tree.points.len() {
                tree.search(self.level, request);
            } else {
                scan(&tree.points, request);
            }
        };
        match &self.kind {
            Kind::Scan(points) => scan(points, request),
            Kind::Tree(tree) => by_tree(tree),
            Kind::Tiles(_, Some(tree)) if is_straggling(tree.points.len()) => by_tree(tree),
            Kind::Tiles(tiles, _) => {
                let parts = if request.attempt == Attempt::Long && request.ids.len() <= 64 { 16 } else { 3 };
                if parts * request.length <= tiles.points().len() {
                    tiles.search(self.level, request);
                } else {
                    scan(tiles.points(), request);
                }
            }
        }
    }
}

fn scan(points: &[u32], request: &Request) {
    let per_task = (20_000 / points.len().max(1)).max(1);
    request.ids.par_chunks(per_task).for_each(|queries| {
        (request.receive)(&Batch { queries, points, kept: None });
        (request.advance)(queries.len() as f64);
    });
}

/// Tries the tree on a few points, and weighs the rows that it reads against comparing all pairs.
fn prunes_enough(level: Level, tree: &Tree, bound: &Bound, points: &Points, ids: &[u32], workload: Workload) -> bool {
    let (tried, length) = (spread_out(ids, 24), workload.length);
    let request = Request {
        queries: points,
        ids: &tried,
        are_the_points: false,
        attempt: Attempt::First,
        length,
        receive: &|_| {},
        advance: &|_| {},
    };
    let read = (tree.search(level, &request) * order::LEAF) as f64 / tried.len() as f64;
    // Processor cycles for one query, as measured with AVX2.
    let (numbers, categories) = (bound.width() as f64, bound.gaps.len() as f64);
    let (in_tree, in_tile, kept) = if bound.shape == Shape::Sizes { (0.15, 0.03, 120.0) } else { (0.12, 0.04, 60.0) };
    let tree_cost = read * (0.8 + in_tree * numbers + 0.25 * categories);
    let pairs = workload.pairs(ids.len()) / workload.queries as f64;
    tree_cost < pairs * (0.5 + in_tile * numbers + 0.12 * categories) + kept * length as f64
}

/// Turns a key into the least that the distance can be under any ruler.
#[derive(Clone, Copy)]
struct Floor<'a> {
    bound: &'a Bound,
    factor: f64,
    /// For each query of the batch.
    slacks: &'a [f64],
    queries: &'a Points,
}

impl Floor<'_> {
    /// For the `i`-th query of a batch.
    #[inline]
    fn of(self, i: usize, query: u32) -> impl Fn(f32) -> f64 {
        let (shape, discount, slack) = (self.bound.shape, self.bound.discount(self.queries, query), self.slacks[i]);
        let factor = self.factor;
        // The smallest 32-bit floats lose their relative precision.
        let rough = move |key: f32| shape.root((f64::from(key) - 1e-36).max(0.0));
        move |key| if key.is_finite() { discount.apply(rough(key) * factor - slack) } else { f64::INFINITY }
    }
}

/// The shortlists of some queries.
pub(super) struct Batch<'a> {
    pub queries: &'a [u32],
    /// The point in each slot.
    points: &'a [u32],
    /// `None` if every point is on every list.
    kept: Option<(&'a Keepers, Floor<'a>)>,
}

impl<'a> Batch<'a> {
    fn kept(queries: &'a [u32], keepers: &'a Keepers, points: &'a [u32], floor: Floor<'a>) -> Self {
        Self { queries, points, kept: Some((keepers, floor)) }
    }

    /// Writes the `i`-th query's shortlist, and returns its reach: no other point is nearer than that.
    #[inline]
    pub fn shortlist(&self, i: usize, to: &mut Vec<u32>) -> f64 {
        to.clear();
        let Some((keepers, floor)) = self.kept else {
            to.extend(self.points);
            return f64::INFINITY;
        };
        to.extend(keepers.kept(i).1.iter().map(|&slot| self.points[slot as usize]));
        if let strays @ [_, ..] = floor.bound.strays() {
            to.retain(|point| strays.binary_search(point).is_err());
            to.extend(strays);
        }
        floor.of(i, self.queries[i])(keepers.cutoffs[i])
    }

    /// How long the `i`-th query's list had to be to reach beyond `distance`.
    pub fn length_to_reach(&self, i: usize, distance: f64) -> usize {
        let Some((keepers, floor)) = self.kept else { return 1 };
        let floor = floor.of(i, self.queries[i]);
        1 + keepers.kept(i).0.iter().filter(|&&key| floor(key) <= distance).count()
    }
}
