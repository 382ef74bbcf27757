//! The arithmetic of one tile: four rows against two vectors of rows, all in registers.

use super::{packed::Packed, uint8::PREFILTER_GROUP};
use crate::knn::search::simd::Lanes;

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
    fn words<L: Lanes>(self, first: usize, count: usize) -> Self {
        let start = first * L::WIDTH;
        let length = count * L::WIDTH;
        let theirs = [&self.theirs[0][start..][..length], &self.theirs[1][start..][..length]];
        Self { ours: &self.ours[start..][..length], lane: self.lane, theirs }
    }
}

/// What a key is made of.
#[derive(Debug, Clone, Copy)]
pub(super) struct TileDistance<'a> {
    pub is_uint8: bool,
    /// What a mismatch adds, for each category.
    pub costs: &'a [i32],
    /// If tiles compare short rows: by how much their distance can exceed the full rows'.
    pub excess: Option<f64>,
}

impl TileDistance<'_> {
    #[inline(always)]
    pub fn prefilter<L: Lanes>(&self, lanes: L, packed: &Packed, panels: Panels) -> Tile<L> {
        let Packed { number_words, prefilter_words, depth, .. } = *packed;
        let mut tile = self.numbers(lanes, panels.words::<L>(number_words, prefilter_words));
        if self.is_uint8 {
            for key in tile.as_flattened_mut() {
                for _ in 0..PREFILTER_GROUP.ilog2() {
                    *key = lanes.add_int(*key, *key);
                }
            }
        }
        with_own_terms(lanes, tile, panels.words::<L>(depth - 2, 1))
    }

    #[inline(always)]
    pub fn tile<L: Lanes>(&self, lanes: L, packed: &Packed, panels: Panels) -> Tile<L> {
        let Packed { number_words, prefilter_words, depth, .. } = *packed;
        let mut tile = self.numbers(lanes, panels.words::<L>(0, number_words));
        for (c, &cost) in self.costs.iter().enumerate() {
            let Panels { ours, lane, theirs } = panels.words::<L>(number_words + prefilter_words + c, 1);
            for v in 0..2 {
                for (i, sums) in tile.iter_mut().enumerate() {
                    let code = lanes.splat_int(ours[lane + i]);
                    let others = lanes.load_int(theirs[v]);
                    sums[v] = lanes.add_mismatch(sums[v], code, others, lanes.splat_int(cost));
                }
            }
        }
        with_own_terms(lanes, tile, panels.words::<L>(depth - 1, 1))
    }

    #[inline(always)]
    fn numbers<L: Lanes>(&self, lanes: L, panels: Panels) -> Tile<L> {
        if self.is_uint8 { byte_differences(lanes, panels) } else { minus_twice_dots(lanes, panels) }
    }
}

#[inline(always)]
fn with_own_terms<L: Lanes>(lanes: L, mut tile: Tile<L>, Panels { ours, lane, theirs }: Panels) -> Tile<L> {
    for v in 0..2 {
        for (i, sums) in tile.iter_mut().enumerate() {
            sums[v] = lanes.add_int(sums[v], lanes.add_int(lanes.splat_int(ours[lane + i]), lanes.load_int(theirs[v])));
        }
    }
    tile
}

#[inline(always)]
fn minus_twice_dots<L: Lanes>(lanes: L, Panels { ours, lane, theirs }: Panels) -> Tile<L> {
    let zero = lanes.splat_int(0);
    let mut tile = [[zero; 2]; ROWS];
    let mut firsts = theirs[0].chunks_exact(L::WIDTH);
    let mut seconds = theirs[1].chunks_exact(L::WIDTH);
    for words in ours.chunks_exact(L::WIDTH) {
        let (Some(first), Some(second)) = (firsts.next(), seconds.next()) else { break };
        let first = lanes.load_int(first);
        let second = lanes.load_int(second);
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
fn byte_differences<L: Lanes>(lanes: L, Panels { ours, lane, theirs }: Panels) -> Tile<L> {
    let mut tile = [[lanes.splat_int(0); 2]; ROWS];
    for v in 0..2 {
        let mut halves = [[lanes.splat_int(0); 2]; ROWS];
        let mut others = theirs[v].chunks_exact(2 * L::WIDTH);
        for words in ours.chunks_exact(2 * L::WIDTH) {
            let Some(other) = others.next() else { break };
            let even = lanes.load_int(other);
            let odd = lanes.load_int(&other[L::WIDTH..]);
            for (i, sums) in halves.iter_mut().enumerate() {
                let pair = lanes.splat_pair(&words[i % 2 * L::WIDTH + lane + (i & 2)..]);
                *sums =
                    [lanes.add_byte_differences(sums[0], pair, even), lanes.add_byte_differences(sums[1], pair, odd)];
            }
        }
        for i in 0..ROWS {
            tile[i][v] = lanes.interleave(halves[i][0], halves[i][1]);
        }
    }
    tile
}
