//! Shortlists: for each query some points, and a distance within which no other point can lie.
//!
//! An index works in rough arithmetic with proven margins. It never decides an order or a tie.

mod aligned;
mod bound;
mod cosine;
mod order;
mod sampling;
mod shortlist;
mod tiles;
mod top_k;
mod tree;

use bound::{Bound, IndexNorm};
pub(super) use sampling::evenly_spaced;
use shortlist::Each;
pub(super) use shortlist::{Attempt, ShortlistRequest, Shortlists, Workload};
use tiles::{Ids, Tiles};
use tree::Tree;

use super::{
    distance::FoldDistances,
    points::Points,
    simd::InstructionSet,
    strategy::{Engine, Strategy},
};
use crate::basics::parallel;

#[derive(Debug)]
pub(super) struct Index {
    simd: InstructionSet,
    kind: IndexKind,
    /// Whether it holds the points of all folds.
    is_shared: bool,
}

#[derive(Debug)]
enum IndexKind {
    Scan(Vec<u32>),
    Tree(Box<Tree>),
    /// With the tree that was tried and found slower, if one was.
    Tiles(Box<Tiles>, Option<Box<Tree>>),
}

/// Building an index costs about as much as scanning for this many queries.
const SCANS_PER_BUILD: usize = 12;
/// Up to so many columns a tree always wins, and above the second number it is not worth a trial.
const TREE_COLUMNS: (usize, usize) = (8, 48);

impl Index {
    /// An index of the points `ids` whose shortlists hold under each of the distances.
    pub fn new(
        strategy: Strategy,
        points: &Points,
        ids: &[u32],
        distances: &FoldDistances,
        workload: Workload,
    ) -> Self {
        let simd = strategy.simd;
        let columns = points.width + points.categories;
        let is_small = workload.queries <= SCANS_PER_BUILD || ids.len() <= workload.length + 8;
        if columns == 0 || strategy.engine.map_or(is_small, |engine| engine == Engine::Scan) {
            return Self { simd, kind: IndexKind::Scan(ids.to_vec()), is_shared: true };
        }
        let bound = Bound::new(points, ids, distances);
        let tree = || Box::new(Tree::new(bound.clone(), points, ids));
        let tiles = |rows, workload| Box::new(Tiles::new(simd, bound.clone(), points, rows, workload));
        let kind = match strategy.engine {
            _ if !Tiles::can_measure(bound.norm) => IndexKind::Tree(tree()),
            // Whoever insists on tiles gets them as for endless queries, with every speed-up in use.
            Some(Engine::Tiles) => {
                IndexKind::Tiles(tiles(Ids::Unordered(ids), Workload { queries: usize::MAX, ..workload }), None)
            }
            None if columns > TREE_COLUMNS.0 && workload.pairs(ids.len()) > 1e5 * (16.0 / columns as f64).powi(4) => {
                match (columns <= TREE_COLUMNS.1).then(tree) {
                    Some(tree) if is_tree_faster(simd, &tree, &bound, points, ids, workload) => IndexKind::Tree(tree),
                    tried => {
                        let rows = tried.as_ref().map_or(Ids::Unordered(ids), |tree| Ids::InOrder(&tree.points));
                        match tiles(rows, workload) {
                            tiles if tiles.resolves(simd, points, workload.length) => IndexKind::Tiles(tiles, tried),
                            _ => IndexKind::Tree(tried.unwrap_or_else(tree)),
                        }
                    }
                }
            }
            _ => IndexKind::Tree(tree()),
        };
        Self { simd, kind, is_shared: true }
    }

    /// An index of some of this one's points, under one distance. Where a tree lost to tiles among few points,
    /// trying it again would be much of the time.
    pub fn of_one_fold(
        &self,
        strategy: Strategy,
        points: &Points,
        ids: &[u32],
        distances: &FoldDistances,
        workload: Workload,
    ) -> Self {
        if let IndexKind::Tiles(_, Some(_)) = self.kind
            && ids.len() < 50_000
            && workload.queries > SCANS_PER_BUILD
        {
            let tiles = Tiles::new(self.simd, Bound::new(points, ids, distances), points, Ids::InOrder(ids), workload);
            if tiles.resolves(self.simd, points, workload.length) {
                return Self { simd: self.simd, kind: IndexKind::Tiles(Box::new(tiles), None), is_shared: false };
            }
        }
        Self { is_shared: false, ..Self::new(strategy, points, ids, distances, workload) }
    }

    pub fn is_shared(&self) -> bool {
        self.is_shared
    }

    pub fn is_scan(&self) -> bool {
        matches!(self.kind, IndexKind::Scan(_))
    }

    /// Numbers the points, which must be all of the index's, in its tree's order. Wide rows have no tree, and
    /// would gain little for the memory that moving them takes.
    pub fn reorder(&mut self, points: &mut Points) {
        let (tree, tiles) = match &mut self.kind {
            IndexKind::Tree(tree) => (tree, None),
            IndexKind::Tiles(tiles, Some(tree)) => (tree, Some(tiles)),
            _ => return,
        };
        if points.dimensions() <= TREE_COLUMNS.1 {
            points.renumber(&tree.points);
            tree.number_by_slot();
            tiles.into_iter().for_each(|tiles| tiles.number_by_slot());
        }
    }

    /// The few queries that tiles leave unproven tend to lie where the integers cannot follow, so they go to the
    /// tree, or else sooner to a scan: keeping much of the data costs more than measuring all of it.
    pub fn shortlist(&self, request: &ShortlistRequest, each: Each) {
        let is_small_retry = |count: usize| request.attempt != Attempt::First && 64 * request.ids.len() < count;
        let by_tree = |tree: &Tree| {
            if 2 * request.length <= tree.points.len() {
                tree.shortlist(self.simd, request, each);
            } else {
                scan(&tree.points, request, each);
            }
        };
        match &self.kind {
            IndexKind::Scan(points) => scan(points, request, each),
            IndexKind::Tree(tree) => by_tree(tree),
            IndexKind::Tiles(_, Some(tree)) if is_small_retry(tree.points.len()) => by_tree(tree),
            IndexKind::Tiles(tiles, _) => {
                let parts = if request.attempt == Attempt::Long && request.ids.len() <= 64 { 16 } else { 3 };
                if parts * request.length <= tiles.points().len() {
                    tiles.shortlist(self.simd, request, each);
                } else {
                    scan(tiles.points(), request, each);
                }
            }
        }
    }
}

fn scan(points: &[u32], request: &ShortlistRequest, each: Each) {
    let per_task = (20_000 / points.len().max(1)).max(1);
    parallel::map(request.ids.chunks(per_task), |queries| {
        each(&Shortlists { queries, points, kept: None });
        (request.advance)(queries.len() as f64);
    });
}

/// Tries the tree on a few points, and weighs the rows that it reads against comparing all pairs.
fn is_tree_faster(
    simd: InstructionSet,
    tree: &Tree,
    bound: &Bound,
    points: &Points,
    ids: &[u32],
    workload: Workload,
) -> bool {
    let tried = evenly_spaced(ids, 24);
    let length = workload.length;
    // One by one, as queries so far apart would read more in a group than a leaf's own do.
    let leaves =
        parallel::map(tried.chunks(1), |id| tree.shortlist(simd, &ShortlistRequest::new(points, id, length), &|_| {}));
    let read = (leaves.iter().sum::<usize>() * order::LEAF) as f64 / tried.len() as f64;
    // Processor cycles for one query, as measured with AVX2. The choice holds with AVX-512 too.
    let numbers = bound.width() as f64;
    let categories = bound.mismatches.len() as f64;
    let (in_tree, in_tile) = if bound.norm == IndexNorm::L1 { (0.15, 0.03) } else { (0.12, 0.04) };
    let tree_cost = read * (0.8 + in_tree * numbers + 0.25 * categories);
    let pairs = workload.pairs(ids.len()) / workload.queries as f64;
    tree_cost < pairs * (0.5 + in_tile * numbers + 0.12 * categories) + 120.0 * length as f64
}
