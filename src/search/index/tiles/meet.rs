//! Compares every row of one block with every row of another, and offers the near pairs to the keepers.

use std::ops::Range;

use super::{
    packed::Packed,
    tile::{Keying, Panels, ROWS, Tile},
};
use crate::search::{
    index::keepers::Keepers,
    simd::{Kernel, Lanes, WIDEST, prefetch},
};

/// Slots in a block. Two blocks' rows stay in the processor's cache while they meet.
pub(super) const BLOCK: usize = 128;

/// The queries of one block, and what they have kept so far.
#[derive(Debug)]
pub(super) struct Side {
    pub keepers: Keepers,
    /// A tile's key must be below a query's gate to have a chance against its cut-off.
    gates: [i32; BLOCK],
}

impl Side {
    pub fn new(queries: usize, wanted: usize) -> Self {
        let gates = std::array::from_fn(|query| if query < queries { i32::MAX } else { i32::MIN });
        Self { keepers: Keepers::new(queries, wanted, 1), gates }
    }

    #[inline(always)]
    fn offer<L: Lanes>(&mut self, lanes: L, query: usize, key: f32, slot: usize, excess: Option<f64>) {
        let passes = key < self.keepers.cutoffs[query];
        let (keys, slots, length) = self.keepers.room(query, 1);
        (keys[0], slots[0]) = (key, slot as i32);
        *length += usize::from(passes);
        if self.keepers.is_crowded(query) {
            self.keepers.tighten(lanes, query);
            self.set_gate(query, excess);
        }
    }

    /// Starts a query with this cut-off. One that is too low only makes its list too short.
    pub fn start_at(&mut self, query: usize, cutoff: f32) {
        self.keepers.cutoffs[query] = cutoff;
        self.set_gate(query, None);
    }

    #[inline(always)]
    fn set_gate(&mut self, query: usize, excess: Option<f64>) {
        let cutoff = f64::from(self.keepers.cutoffs[query]);
        self.gates[query] = (excess.map_or(cutoff, |excess| (cutoff.sqrt() + excess).powi(2)) + 1.0) as i32;
    }
}

pub(super) struct Meeting<'a> {
    pub keying: Keying<'a>,
    pub queries: &'a Packed,
    pub query_block: usize,
    pub query_side: &'a mut Side,
    pub points: &'a Packed,
    pub point_block: usize,
    /// Where the points are queries too, each pair serves both.
    pub point_side: Option<&'a mut Side>,
}

pub(super) fn slots(packed: &Packed, block: usize) -> Range<usize> {
    block * BLOCK..packed.points.len().min((block + 1) * BLOCK)
}

impl Kernel for Meeting<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(mut self, lanes: L) {
        let stride = self.points.depth * L::WIDTH;
        let (rows, columns) = (slots(self.queries, self.query_block), slots(self.points, self.point_block));
        let mut keys = [0; ROWS * 2 * WIDEST];
        let mut screen_credit = if self.points.screen_words > 0 { 48 } else { 0 };
        let mut passed = Vec::with_capacity(BLOCK * 2 * L::WIDTH);
        for column in columns.clone().step_by(2 * L::WIDTH) {
            let theirs = self.points.panels[column * self.points.depth..][..2 * stride].split_at(stride);
            let filled = u32::MAX >> (32 - (columns.end - column).min(2 * L::WIDTH));
            for row in rows.clone().step_by(ROWS) {
                let ours = &self.queries.panels[row / L::WIDTH * stride..][..stride];
                let panels = Panels { ours, lane: row & (L::WIDTH - ROWS), theirs: [theirs.0, theirs.1] };
                // A screen that lets most tiles through is given up for this meeting.
                if screen_credit > 0 {
                    let is_ruled_out =
                        self.hits(lanes, self.keying.screen(lanes, self.points, panels), row, column, filled) == 0;
                    screen_credit += if is_ruled_out { 3 } else { -1 };
                    if is_ruled_out {
                        continue;
                    }
                }
                let tile = self.keying.tile(lanes, self.points, panels);
                let mut hits = self.hits(lanes, tile, row, column, filled);
                for (i, &key) in tile.as_flattened().iter().enumerate() {
                    lanes.store_int(key, &mut keys[i * L::WIDTH..]);
                }
                while hits != 0 {
                    let at = hits.trailing_zeros() as usize;
                    hits &= hits - 1;
                    let (query, point) = (row + at / (2 * L::WIDTH), column + at % (2 * L::WIDTH));
                    if query < rows.end {
                        passed.push((query as u32, point as u32, keys[at]));
                    }
                }
            }
            self.offer_all(lanes, &passed);
            passed.clear();
        }
    }
}

impl Meeting<'_> {
    /// One bit for each key that is below either of its rows' gates.
    #[inline(always)]
    fn hits<L: Lanes>(&self, lanes: L, tile: Tile<L>, row: usize, column: usize, filled: u32) -> u128 {
        let mut hits = 0;
        for (i, vectors) in tile.iter().enumerate() {
            let mut row_hits = 0;
            for (v, &key) in vectors.iter().enumerate() {
                let mut gate = lanes.splat_int(self.query_side.gates[(row + i) % BLOCK]);
                if let Some(side) = &self.point_side {
                    gate = lanes.max_int(gate, lanes.load_int(&side.gates[column % BLOCK + v * L::WIDTH..]));
                }
                row_hits |= lanes.below_int(key, gate) << (v * L::WIDTH);
            }
            hits |= u128::from(row_hits & filled) << (2 * i * L::WIDTH);
        }
        hits
    }

    /// Offers pairs that passed a gate, by their full rows if the tiles held short ones.
    #[inline(always)]
    fn offer_all<L: Lanes>(&mut self, lanes: L, passed: &[(u32, u32, i32)]) {
        let excess = self.keying.excess;
        for (i, &(query, point, mut key)) in passed.iter().enumerate() {
            let (query, point) = (query as usize, point as usize);
            if excess.is_some() {
                let next = passed.get(i + 2).map_or((query, point), |next| (next.0 as usize, next.1 as usize));
                key = self.full_key(lanes, (query, point), next);
            }
            self.query_side.offer(lanes, query % BLOCK, key.max(0) as f32, point, excess);
            if let Some(side) = &mut self.point_side {
                side.offer(lanes, point % BLOCK, key.max(0) as f32, query, excess);
            }
        }
    }

    /// Full rows are seldom in the cache, so those of a pair that comes soon are fetched meanwhile.
    #[inline(always)]
    fn full_key<L: Lanes>(&self, lanes: L, (query, point): (usize, usize), soon: (usize, usize)) -> i32 {
        let ((ours, our_square), (theirs, their_square)) = (self.queries.full_row(query), self.points.full_row(point));
        let mut sums = [lanes.splat_int(0); 2];
        let soon = [self.queries.full_row(soon.0).0.as_ptr(), self.points.full_row(soon.1).0.as_ptr()];
        for (i, (a, b)) in ours.chunks_exact(2 * L::WIDTH).zip(theirs.chunks_exact(2 * L::WIDTH)).enumerate() {
            for at in (0..2 * L::WIDTH).step_by(16) {
                prefetch(soon[0].wrapping_add(i * 2 * L::WIDTH + at));
                prefetch(soon[1].wrapping_add(i * 2 * L::WIDTH + at));
            }
            for (v, sum) in sums.iter_mut().enumerate() {
                *sum = lanes.add_dots(*sum, lanes.load_int(&a[v * L::WIDTH..]), lanes.load_int(&b[v * L::WIDTH..]));
            }
        }
        let mut key = our_square + their_square - 2 * lanes.total(lanes.add_int(sums[0], sums[1]));
        for (c, &cost) in self.keying.costs.iter().enumerate() {
            let code = |packed: &Packed, slot: usize| {
                packed.panels[(slot / L::WIDTH * packed.depth + packed.number_words + packed.screen_words + c)
                    * L::WIDTH
                    + slot % L::WIDTH]
            };
            key += if code(self.queries, query) == code(self.points, point) { 0 } else { cost };
        }
        key
    }
}
