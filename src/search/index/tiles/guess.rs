//! Guesses each query's cut-off from a sample of the points. With few columns a search spends most of
//! its time keeping points that nearer ones later replace, and a good first cut-off spares it that.

use super::{
    meet::{BLOCK, Side, slots},
    packed::Packed,
    tile::{Keying, Panels, ROWS},
};
use crate::search::simd::{Kernel, Lanes};

/// The sample is dealt into groups, and the guess is the least key of the group in a set place.
const GROUPS: usize = 32;
const PLACE: usize = 10;

/// The sample for which a guess leaves about twice the wanted points, and seldom too few.
pub(super) fn sample_size(points: usize, wanted: usize) -> usize {
    points / (5 * wanted) * GROUPS
}

pub(super) struct Guess<'a> {
    pub keying: Keying<'a>,
    pub queries: &'a Packed,
    pub block: usize,
    pub side: &'a mut Side,
    pub sample: &'a Packed,
}

impl Kernel for Guess<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let (stride, rows) = (self.sample.depth * L::WIDTH, slots(self.queries, self.block));
        // Keys are negated, so that the least is a maximum.
        let mut least = [[i32::MIN + 1; GROUPS]; BLOCK];
        for (pair, panels) in self.sample.panels.chunks_exact(2 * stride).enumerate() {
            let (first, second) = panels.split_at(stride);
            for row in rows.clone().step_by(ROWS) {
                let ours = &self.queries.panels[row / L::WIDTH * stride..][..stride];
                let panels = Panels { ours, lane: row & (L::WIDTH - ROWS), theirs: [first, second] };
                for (i, &key) in self.keying.tile(lanes, self.sample, panels).as_flattened().iter().enumerate() {
                    let groups = &mut least[(row + i / 2) % BLOCK][(2 * pair + i % 2) * L::WIDTH % GROUPS..];
                    let negated = lanes.sub_int(lanes.splat_int(0), key);
                    lanes.store_int(lanes.max_int(lanes.load_int(groups), negated), groups);
                }
            }
        }
        for (query, least) in least[..rows.len()].iter_mut().enumerate() {
            // The margin keeps the guessed key's ties, which come in large groups on a grid.
            let guess = -*least.select_nth_unstable(GROUPS - PLACE).1;
            self.side.start_at(query, guess.max(0) as f32 * 1.02 + 1.0);
        }
    }
}
