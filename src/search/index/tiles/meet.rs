//! Compares every row of one block with every row of another, in tiles of 4 rows by 2 vectors.

use std::ops::Range;

use super::packed::Packed;
use crate::search::{
    index::keepers::Keepers,
    simd::{Kernel, Lanes, WIDEST},
};

/// Slots in a block. Two blocks' rows stay in the processor's cache while they meet.
pub(super) const BLOCK: usize = 128;
const ROWS: usize = 4;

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
            let cutoff = f64::from(self.keepers.cutoffs[query]);
            self.gates[query] = (excess.map_or(cutoff, |excess| (cutoff.sqrt() + excess).powi(2)) + 1.0) as i32;
        }
    }
}

/// What a key is made of.
#[derive(Debug, Clone, Copy)]
pub(super) struct Keying<'a> {
    pub in_bytes: bool,
    /// What a mismatch adds, for each category.
    pub costs: &'a [i32],
    /// If tiles compare short rows: by how much their distance can exceed the full rows'.
    pub excess: Option<f64>,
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

type Tile<L> = [[<L as Lanes>::I; 2]; ROWS];

impl Kernel for Meeting<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(mut self, lanes: L) {
        let stride = self.points.depth * L::WIDTH;
        let (rows, columns) = (slots(self.queries, self.query_block), slots(self.points, self.point_block));
        let mut keys = [0; ROWS * 2 * WIDEST];
        for column in columns.clone().step_by(2 * L::WIDTH) {
            let theirs = self.points.panels[column * self.points.depth..][..2 * stride].split_at(stride);
            let filled = u32::MAX >> (32 - (columns.end - column).min(2 * L::WIDTH));
            for row in rows.clone().step_by(ROWS) {
                let ours = &self.queries.panels[row / L::WIDTH * stride..][..stride];
                let tile = self.tile(lanes, ours, row & (L::WIDTH - ROWS), [theirs.0, theirs.1]);
                let mut hits = 0u128;
                for (i, vectors) in tile.iter().enumerate() {
                    let mut row_hits = 0;
                    for (v, &key) in vectors.iter().enumerate() {
                        let mut gate = lanes.splat_int(self.query_side.gates[(row + i) % BLOCK]);
                        if let Some(side) = &self.point_side {
                            gate = lanes.max_int(gate, lanes.load_int(&side.gates[column % BLOCK + v * L::WIDTH..]));
                        }
                        row_hits |= lanes.below_int(key, gate) << (v * L::WIDTH);
                        lanes.store_int(key, &mut keys[(2 * i + v) * L::WIDTH..]);
                    }
                    hits |= u128::from(row_hits & filled) << (2 * i * L::WIDTH);
                }
                while hits != 0 {
                    let at = hits.trailing_zeros() as usize;
                    hits &= hits - 1;
                    let (query, point) = (row + at / (2 * L::WIDTH), column + at % (2 * L::WIDTH));
                    if query < rows.end {
                        self.offer(lanes, query, point, keys[at]);
                    }
                }
            }
        }
    }
}

impl Meeting<'_> {
    /// The keys of four rows of `ours`, from `lane` on, against all rows of the two panels.
    #[inline(always)]
    fn tile<L: Lanes>(&self, lanes: L, ours: &[i32], lane: usize, theirs: [&[i32]; 2]) -> Tile<L> {
        let split = self.points.number_words * L::WIDTH;
        let numbers = [&theirs[0][..split], &theirs[1][..split]];
        let mut tile = if self.keying.in_bytes {
            byte_gaps(lanes, &ours[..split], lane, numbers)
        } else {
            minus_twice_dots(lanes, &ours[..split], lane, numbers)
        };
        let mut at = split;
        for &cost in self.keying.costs {
            let (codes, cost) = (&ours[at..][..L::WIDTH], lanes.splat_int(cost));
            for v in 0..2 {
                let other = lanes.load_int(&theirs[v][at..]);
                for (i, sums) in tile.iter_mut().enumerate() {
                    sums[v] = lanes.add_mismatch(sums[v], lanes.splat_int(codes[lane + i]), other, cost);
                }
            }
            at += L::WIDTH;
        }
        let own_terms = &ours[at..][..L::WIDTH];
        for v in 0..2 {
            let other = lanes.load_int(&theirs[v][at..]);
            for (i, sums) in tile.iter_mut().enumerate() {
                sums[v] = lanes.add_int(sums[v], lanes.add_int(lanes.splat_int(own_terms[lane + i]), other));
            }
        }
        tile
    }

    #[inline(always)]
    fn offer<L: Lanes>(&mut self, lanes: L, query: usize, point: usize, key: i32) {
        let excess = self.keying.excess;
        let key = if excess.is_some() { self.full_key(lanes, query, point) } else { key }.max(0) as f32;
        self.query_side.offer(lanes, query % BLOCK, key, point, excess);
        if let Some(side) = &mut self.point_side {
            side.offer(lanes, point % BLOCK, key, query, excess);
        }
    }

    #[inline(always)]
    fn full_key<L: Lanes>(&self, lanes: L, query: usize, point: usize) -> i32 {
        let ((ours, our_square), (theirs, their_square)) = (self.queries.full_row(query), self.points.full_row(point));
        let mut sums = [lanes.splat_int(0); 2];
        for (a, b) in ours.chunks_exact(2 * L::WIDTH).zip(theirs.chunks_exact(2 * L::WIDTH)) {
            for (v, sum) in sums.iter_mut().enumerate() {
                *sum = lanes.add_dots(*sum, lanes.load_int(&a[v * L::WIDTH..]), lanes.load_int(&b[v * L::WIDTH..]));
            }
        }
        let mut key = our_square + their_square - 2 * lanes.total(lanes.add_int(sums[0], sums[1]));
        for (c, &cost) in self.keying.costs.iter().enumerate() {
            let code = |packed: &Packed, slot: usize| {
                packed.panels[(slot / L::WIDTH * packed.depth + packed.number_words + c) * L::WIDTH + slot % L::WIDTH]
            };
            key += if code(self.queries, query) == code(self.points, point) { 0 } else { cost };
        }
        key
    }
}

#[inline(always)]
fn minus_twice_dots<L: Lanes>(lanes: L, ours: &[i32], lane: usize, theirs: [&[i32]; 2]) -> Tile<L> {
    let zero = lanes.splat_int(0);
    let mut tile = [[zero; 2]; ROWS];
    let vectors = theirs[0].chunks_exact(L::WIDTH).zip(theirs[1].chunks_exact(L::WIDTH));
    for (words, (first, second)) in ours.chunks_exact(L::WIDTH).zip(vectors) {
        let (first, second) = (lanes.load_int(first), lanes.load_int(second));
        for (i, sums) in tile.iter_mut().enumerate() {
            let word = lanes.splat_int(words[lane + i]);
            *sums = [lanes.add_dots(sums[0], word, first), lanes.add_dots(sums[1], word, second)];
        }
    }
    for sum in tile.as_flattened_mut() {
        *sum = lanes.sub_int(zero, lanes.add_int(*sum, *sum));
    }
    tile
}

#[inline(always)]
fn byte_gaps<L: Lanes>(lanes: L, ours: &[i32], lane: usize, theirs: [&[i32]; 2]) -> Tile<L> {
    let mut tile = [[lanes.splat_int(0); 2]; ROWS];
    for v in 0..2 {
        let mut halves = [[lanes.splat_int(0); 2]; ROWS];
        for (words, other) in ours.chunks_exact(2 * L::WIDTH).zip(theirs[v].chunks_exact(2 * L::WIDTH)) {
            let (even, odd) = (lanes.load_int(other), lanes.load_int(&other[L::WIDTH..]));
            for (i, sums) in halves.iter_mut().enumerate() {
                let pair = lanes.splat_pair(&words[i % 2 * L::WIDTH + lane + (i & 2)..]);
                *sums = [lanes.add_byte_gaps(sums[0], pair, even), lanes.add_byte_gaps(sums[1], pair, odd)];
            }
        }
        for (sums, halves) in tile.iter_mut().zip(halves) {
            sums[v] = lanes.interleave(halves[0], halves[1]);
        }
    }
    tile
}
