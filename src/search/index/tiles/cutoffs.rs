//! Estimates each query's cut-off from a sample of the points. A search spends much of
//! its time keeping points that nearer ones later replace, and a good first cut-off spares it that.

use super::{
    candidates::Candidates,
    packed::{BLOCK, Packed, slots},
    tile::{Panels, ROWS, TileDistance},
};
use crate::search::simd::{Lanes, SimdTask};

const GROUPS: usize = 32;

/// The sample is divided into groups, and the estimate is the least key of the group in a set place. It leaves too few
/// points for about one query in a hundred.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    /// How many of a query's wanted points the sample should hold.
    held: f64,
    place: usize,
}

impl Plan {
    /// For rows of so many words. The longer they are, the smaller the sample and the looser the estimate that pay.
    pub fn for_depth(depth: usize) -> Option<Self> {
        match depth {
            0..=48 => Some(Self { held: 6.4, place: 10 }),
            49..=320 => Some(Self { held: 2.2, place: 6 }),
            _ => None,
        }
    }

    pub fn sample_size(self, points: usize, wanted: usize) -> usize {
        (self.held * points as f64 / wanted as f64) as usize / GROUPS * GROUPS
    }
}

pub(super) struct CutoffEstimate<'a> {
    pub tile_distance: TileDistance<'a>,
    pub queries: &'a Packed,
    pub block: usize,
    pub candidates: &'a mut Candidates,
    pub sample: &'a Packed,
}

impl SimdTask for CutoffEstimate<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let (stride, rows) = (self.sample.depth * L::WIDTH, slots(self.queries, self.block));
        let Some(Plan { place, .. }) = Plan::for_depth(self.sample.depth) else { return };
        // Keys are negated, so that the least is a maximum.
        let mut least = [[i32::MIN + 1; GROUPS]; BLOCK];
        for (pair, panels) in self.sample.panels.chunks_exact(2 * stride).enumerate() {
            let (first, second) = panels.split_at(stride);
            for row in rows.clone().step_by(ROWS) {
                let ours = &self.queries.panels[row / L::WIDTH * stride..][..stride];
                let panels = Panels { ours, lane: row & (L::WIDTH - ROWS), theirs: [first, second] };
                for (i, &key) in self.tile_distance.tile(lanes, self.sample, panels).as_flattened().iter().enumerate() {
                    let groups = &mut least[(row + i / 2) % BLOCK][(2 * pair + i % 2) * L::WIDTH % GROUPS..];
                    let negated = lanes.sub_int(lanes.splat_int(0), key);
                    lanes.store_int(lanes.max_int(lanes.load_int(groups), negated), groups);
                }
            }
        }
        for (query, least) in least[..rows.len()].iter_mut().enumerate() {
            // The margin keeps the estimated key's ties, which come in large groups on a grid.
            let estimate = -*least.select_nth_unstable(GROUPS - place).1;
            self.candidates.lower(query, estimate.max(0) as f32 * 1.004 + 1.0);
        }
    }
}
