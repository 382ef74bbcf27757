//! For many columns: every pair is compared, in small integers and in tiles. When the queries are the
//! points themselves, each pair is compared once.

mod aligned;
mod bytes;
mod guess;
mod meet;
mod packed;
mod shorts;
mod side;
mod tile;
mod waiting;

use std::sync::Mutex;

use rayon::prelude::*;

use super::{
    Batch, Floor, Request, Workload,
    bound::{Bound, Shape, spread_out},
    keepers::Keepers,
};
use crate::search::{Points, locked, simd::Level};
use guess::Guess;
use meet::{BLOCK, Meeting, slots};
pub(super) use packed::Rows;
use packed::{Grid, Packed};
use side::Side;
use tile::Keying;

/// The most that all categories together may add to a key.
const CATEGORY_BUDGET: f64 = 1e9;
/// Blocks this close in the order meet first, so that cut-offs are tight when the rest do.
const NEAR_BLOCKS: usize = 6;
/// With longer lists, holding every query's at once would take too much memory.
const MOST_KEPT_AT_ONCE: usize = 1 << 26;

#[derive(Debug)]
pub(super) struct Tiles {
    bound: Bound,
    grid: Grid,
    costs: Vec<i32>,
    packed: Packed,
}

impl Tiles {
    pub fn can_measure(shape: Shape) -> bool {
        matches!(shape, Shape::Squares | Shape::Sizes)
    }

    pub fn new(level: Level, bound: Bound, points: &Points, rows: Rows, workload: Workload) -> Self {
        let ids = rows.ids();
        let (grid, power) = if bound.shape == Shape::Sizes {
            (Grid::Bytes(bytes::Bytes::new(&bound, points, ids)), 1)
        } else {
            let share = workload.length as f64 / ids.len() as f64;
            (Grid::Shorts(shorts::Shorts::new(&bound, points, ids, workload.pairs(ids.len()), share)), 2)
        };
        let costs = bound.gaps.iter().map(|gap| (gap * grid.scale()).powi(power) as i32).collect();
        let packed = Packed::new(&grid, &bound, points, rows, level.width());
        Self { bound, grid, costs, packed }
    }

    pub fn points(&self) -> &[u32] {
        &self.packed.points
    }

    /// For points that have been given their slots' numbers.
    pub fn number_by_slot(&mut self) {
        self.bound.renumber(&mut self.packed.points);
    }

    fn keying(&self) -> Keying<'_> {
        let excess = if let Grid::Shorts(shorts) = &self.grid { shorts.excess() } else { None };
        Keying { in_bytes: matches!(self.grid, Grid::Bytes(_)), costs: &self.costs, excess }
    }

    fn blocks(&self) -> usize {
        self.packed.points.len().div_ceil(BLOCK)
    }

    /// Whether the integers are fine enough to tell neighbours from the rest, for most of a few points.
    pub fn resolves(&self, level: Level, points: &Points, length: usize) -> bool {
        // A key of bytes allows for their rounding.
        if self.keying().in_bytes {
            return true;
        }
        let ids = spread_out(&self.packed.points, 8);
        let queries = Packed::new(&self.grid, &self.bound, points, Rows::InOrder(&ids), level.width());
        let keepers = self.against_all(level, &queries, 0, self.new_side(level, &queries, 0, length, None));
        let clear = |&&cutoff: &&f32| f64::from(cutoff).sqrt() > 16.0 * self.packed.moved;
        2 * keepers.cutoffs[..ids.len()].iter().filter(clear).count() >= ids.len()
    }

    pub fn search(&self, level: Level, request: &Request) {
        let count = self.packed.points.len();
        let sample = self.sample(level, request);
        if request.are_the_points && request.length * count <= MOST_KEPT_AT_ONCE.max(100 * count) {
            return self.search_each_other(level, request, sample.as_ref());
        }
        let queries =
            Packed::new(&self.grid, &self.bound, request.queries, Rows::Scattered(request.ids), level.width());
        (0..request.ids.len().div_ceil(BLOCK)).into_par_iter().with_max_len(1).for_each(|block| {
            let side = self.new_side(level, &queries, block, request.length, sample.as_ref());
            self.hand_over(request, &queries, block, &self.against_all(level, &queries, block, side));
            (request.advance)(slots(&queries, block).len() as f64);
        });
    }

    /// The points to guess cut-offs from, where guessing pays.
    fn sample(&self, level: Level, request: &Request) -> Option<Packed> {
        let plan = guess::Plan::for_depth(self.packed.depth).filter(|_| self.keying().excess.is_none())?;
        let size = plan.sample_size(self.packed.points.len(), request.length);
        let pays = request.length >= 32 && request.ids.len() > 2 * BLOCK && size >= BLOCK;
        pays.then(|| self.packed.sample(size, level.width(), self.keying().in_bytes))
    }

    fn new_side(&self, level: Level, queries: &Packed, block: usize, length: usize, sample: Option<&Packed>) -> Side {
        let (count, excess) = (self.packed.points.len(), self.keying().excess);
        let wanted = length.min(count);
        // A stale cut-off costs much where each find takes full rows, and so does room among many points.
        let quarters = if excess.is_some() {
            5
        } else if count > 50_000 {
            6
        } else {
            10
        };
        let room = 8 + wanted * quarters / 4;
        let mut side = Side::new(slots(queries, block).len(), wanted, room, excess);
        if let Some(sample) = sample {
            level.run(Guess { keying: self.keying(), queries, block, side: &mut side, sample });
        }
        side
    }

    fn against_all(&self, level: Level, queries: &Packed, query_block: usize, mut side: Side) -> Keepers {
        // In reversed-bit order the first blocks are spread over the data, so cut-offs fall early.
        let span = self.blocks().next_power_of_two().max(2);
        let scattered = (0..span).map(|i| i.reverse_bits() >> (usize::BITS - span.ilog2()));
        for point_block in scattered.filter(|&block| block < self.blocks()) {
            let (keying, points, query_side) = (self.keying(), &self.packed, &mut side);
            level.run(Meeting { keying, queries, query_block, query_side, points, point_block, point_side: None });
            side.thin_out(level);
        }
        side.sort_out(level)
    }

    fn search_each_other(&self, level: Level, request: &Request, sample: Option<&Packed>) {
        let (packed, blocks) = (&self.packed, self.blocks());
        let new_side = |block| Mutex::new(self.new_side(level, packed, block, request.length, sample));
        let sides: Vec<Mutex<Side>> = (0..blocks).into_par_iter().map(new_side).collect();
        let share = request.ids.len() as f64 / (blocks * (blocks + 1) / 2) as f64;
        // Locks are taken in rising order, so no two threads wait for each other.
        let meet = |query_block: usize, point_block: usize| {
            let query_side = &mut *locked(&sides[query_block]);
            let mut other = (point_block > query_block).then(|| locked(&sides[point_block]));
            let (keying, point_side) = (self.keying(), other.as_deref_mut());
            level.run(Meeting {
                keying,
                queries: packed,
                query_block,
                query_side,
                points: packed,
                point_block,
                point_side,
            });
            query_side.thin_out(level);
            other.iter_mut().for_each(|side| side.thin_out(level));
        };
        for offset in 0..NEAR_BLOCKS.min(blocks) {
            (0..blocks - offset).into_par_iter().for_each(|block| meet(block, block + offset));
            (request.advance)(share * (blocks - offset) as f64);
        }
        // Taken round a circle, every block has as many partners left as any other. A few blocks go round
        // together, so that a partner is fetched from memory once for all of them.
        let company = (blocks / (8 * rayon::current_num_threads())).clamp(1, 8);
        (0..blocks).into_par_iter().step_by(company).with_max_len(1).for_each(|first| {
            for step in 1..blocks / 2 + company {
                let (other, mut met) = ((first + step) % blocks, 0.0);
                for block in first..(first + company.min(step)).min(blocks) {
                    let offset = first + step - block;
                    let is_ours = 2 * offset < blocks || (2 * offset == blocks && block < other);
                    if is_ours && block.abs_diff(other) >= NEAR_BLOCKS {
                        meet(block.min(other), block.max(other));
                        met += 1.0;
                    }
                }
                (request.advance)(share * met);
            }
        });
        sides.into_par_iter().enumerate().with_max_len(1).for_each(|(block, side)| {
            self.hand_over(request, packed, block, &locked(&side).sort_out(level));
        });
    }

    fn hand_over(&self, request: &Request, queries: &Packed, block: usize, keepers: &Keepers) {
        let slacks = [(queries.moved + self.packed.moved + 1e-3) / self.grid.scale(); BLOCK];
        // A key is rounded once, on becoming a 32-bit float.
        let factor = (1.0 - f64::from(f32::EPSILON)) / self.grid.scale();
        let floor = Floor { bound: &self.bound, factor, slacks: &slacks, queries: request.queries };
        (request.receive)(&Batch::kept(&queries.points[slots(queries, block)], keepers, &self.packed.points, floor));
    }
}

/// Adding this to a small number rounds it, and leaves the result in the sum's lowest bits. Unlike
/// `round` and `as`, that needs no more than the oldest vector instructions.
const ROUNDER: f64 = (3u64 << 51) as f64;

#[inline]
fn rounded(x: f64) -> f64 {
    x + ROUNDER - ROUNDER
}

/// The nearest whole number.
#[inline]
fn low_bits(x: f64) -> i32 {
    (x + ROUNDER).to_bits() as i32
}
