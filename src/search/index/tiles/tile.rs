//! The arithmetic of one tile: four rows against two vectors of rows, all in registers.

use crate::search::simd::Lanes;

pub(super) const ROWS: usize = 4;

pub(super) type Tile<L> = [[<L as Lanes>::I; 2]; ROWS];

/// The rows of one tile: four of `ours`, from `lane` on, and all of the two others'.
#[derive(Clone, Copy)]
pub(super) struct Panels<'a> {
    pub ours: &'a [i32],
    pub lane: usize,
    pub theirs: [&'a [i32]; 2],
}

impl Panels<'_> {
    /// So many of the rows' words, from the `first` on.
    #[inline(always)]
    pub fn words<L: Lanes>(self, first: usize, count: usize) -> Self {
        let (start, length) = (first * L::WIDTH, count * L::WIDTH);
        let theirs = [&self.theirs[0][start..][..length], &self.theirs[1][start..][..length]];
        Self { ours: &self.ours[start..][..length], lane: self.lane, theirs }
    }
}

#[inline(always)]
pub(super) fn with_own_terms<L: Lanes>(lanes: L, mut tile: Tile<L>, Panels { ours, lane, theirs }: Panels) -> Tile<L> {
    for v in 0..2 {
        for (i, sums) in tile.iter_mut().enumerate() {
            sums[v] = lanes.add_int(sums[v], lanes.add_int(lanes.splat_int(ours[lane + i]), lanes.load_int(theirs[v])));
        }
    }
    tile
}

#[inline(always)]
pub(super) fn minus_twice_dots<L: Lanes>(lanes: L, Panels { ours, lane, theirs }: Panels) -> Tile<L> {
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
pub(super) fn byte_gaps<L: Lanes>(lanes: L, Panels { ours, lane, theirs }: Panels) -> Tile<L> {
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
