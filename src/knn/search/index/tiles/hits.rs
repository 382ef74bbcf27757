//! Turns the hits of many tiles into a list of pairs.

use super::tile::Tile;
use crate::knn::search::simd::Lanes;

/// A query's slot, a point's, and their key.
#[derive(Debug, Clone, Copy)]
pub(super) struct Hit {
    pub slots: [u32; 2],
    pub key: i32,
}

/// Keys are buffered in pieces of a tile, with a bit for each, until this many pieces have a hit.
const PIECE: usize = 64;
pub(super) const BUFFERED: usize = 32;

/// Whether a tile has a hit, and how many, cannot be predicted. So hits are buffered, and then taken
/// in rounds of one from each piece, without a branch.
#[repr(C, align(64))]
pub(super) struct HitBuffer {
    keys: [[i32; PIECE]; BUFFERED],
    hits: [u64; BUFFERED],
    /// The slots of each piece's first pair.
    corners: [[u32; 2]; BUFFERED],
    count: usize,
}

impl HitBuffer {
    #[inline(always)]
    pub fn new() -> Self {
        Self { count: 0, hits: [0; BUFFERED], corners: [[0; 2]; BUFFERED], keys: [[0; PIECE]; BUFFERED] }
    }

    #[inline(always)]
    pub fn push<L: Lanes>(&mut self, lanes: L, tile: Tile<L>, hits: u128, row: usize, column: usize) {
        for (piece, vectors) in tile.as_flattened().chunks(PIECE / L::WIDTH).enumerate() {
            let at = self.count % BUFFERED;
            let hits = (hits >> (piece * PIECE)) as u64;
            for (i, &key) in vectors.iter().enumerate() {
                lanes.store_int(key, &mut self.keys[at][i * L::WIDTH..]);
            }
            self.hits[at] = hits;
            self.corners[at] = [(row + piece * PIECE / (2 * L::WIDTH)) as u32, column as u32];
            self.count += usize::from(hits != 0);
        }
    }

    /// Whether the next tile, which may be two pieces, might not fit.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.count + 2 > BUFFERED
    }

    #[inline(always)]
    pub fn take<L: Lanes>(&mut self, pairs: &mut Vec<Hit>) {
        let mut pieces: [u8; BUFFERED] = std::array::from_fn(|piece| piece as u8);
        let across = 2 * L::WIDTH as u32;
        let mut count = std::mem::take(&mut self.count);
        while count > 0 {
            let start = pairs.len();
            let mut left = 0;
            pairs.resize(start + count, Hit { slots: [0; 2], key: 0 });
            for (i, pair) in pairs[start..].iter_mut().enumerate() {
                let piece = usize::from(pieces[i % BUFFERED]) % BUFFERED;
                let hits = self.hits[piece];
                let [row, column] = self.corners[piece];
                let at = hits.trailing_zeros() % PIECE as u32;
                *pair = Hit { slots: [row + at / across, column + at % across], key: self.keys[piece][at as usize] };
                self.hits[piece] = hits & (hits - 1);
                pieces[left % BUFFERED] = piece as u8;
                left += usize::from(self.hits[piece] != 0);
            }
            count = left;
        }
    }
}
