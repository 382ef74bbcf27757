//! Estimates each query's cut-off from a sample of the points. A search spends much of
//! its time keeping points that nearer ones later replace, and a good first cut-off spares it that.

use super::{
    candidates::Candidates,
    packed::{BLOCK, Packed, slots},
    tile::{Panels, ROWS, TileDistance},
};
use crate::knn::search::{
    index::shortlist::ShortlistRequest,
    simd::{Lanes, SimdTask},
};

const GROUPS: usize = 32;

/// Some of the points, in groups. A query's estimate is its least key in the group that is in a set place.
pub(super) struct CutoffSample {
    points: Packed,
    place: usize,
}

impl CutoffSample {
    /// `None` where it does not pay. The estimate leaves too few points for about one query in a hundred.
    pub fn new(packed: &Packed, request: &ShortlistRequest, lanes: usize, in_pairs: bool) -> Option<Self> {
        // How many of a usual query's points the sample holds, and how many more allow for chance. The longer the
        // rows, the smaller the sample and the looser the estimate that pay.
        let (held, margin) = match packed.depth {
            0..=48 => (10.0, 6.7),
            49..=320 => (2.2, 4.4),
            _ => return None,
        };
        let share = held / request.usual_length as f64;
        let groups = GROUPS as f64;
        let size = (share * packed.points.len() as f64) as usize / GROUPS * GROUPS;
        let place = (groups * (1.0 - (-(share * request.length as f64 + margin) / groups).exp())).round() as usize;
        let pays = request.usual_length >= 32 && request.ids.len() > 2 * BLOCK && size >= BLOCK;
        pays.then(|| Self { points: packed.sample(size, lanes, in_pairs), place })
    }
}

pub(super) struct CutoffEstimate<'a> {
    pub tile_distance: TileDistance<'a>,
    pub queries: &'a Packed,
    pub block: usize,
    pub candidates: &'a mut Candidates,
    pub sample: &'a CutoffSample,
}

impl SimdTask for CutoffEstimate<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let CutoffSample { points: sample, place } = self.sample;
        let stride = sample.depth * L::WIDTH;
        let rows = slots(self.queries, self.block);
        // Keys are negated, so that the least is a maximum.
        let mut least = [[i32::MIN + 1; GROUPS]; BLOCK];
        for (pair, panels) in sample.panels.chunks_exact(2 * stride).enumerate() {
            let (first, second) = panels.split_at(stride);
            for row in rows.clone().step_by(ROWS) {
                let ours = &self.queries.panels[row / L::WIDTH * stride..][..stride];
                let panels = Panels { ours, lane: row & (L::WIDTH - ROWS), theirs: [first, second] };
                for (i, &key) in self.tile_distance.tile(lanes, sample, panels).as_flattened().iter().enumerate() {
                    let groups = &mut least[(row + i / 2) % BLOCK][(2 * pair + i % 2) * L::WIDTH % GROUPS..];
                    let negated = lanes.sub_int(lanes.splat_int(0), key);
                    lanes.store_int(lanes.max_int(lanes.load_int(groups), negated), groups);
                }
            }
        }
        for (query, least) in least[..rows.len()].iter().enumerate() {
            let estimate = -in_place(lanes, least, *place);
            // The margin keeps the estimated key's ties, which come in large groups on a grid.
            self.candidates.lower(query, estimate.max(0) as f32 * 1.004 + 1.0);
        }
    }
}

/// The value in this place from the largest, counted from 1.
#[inline(always)]
fn in_place<L: Lanes>(lanes: L, values: &[i32; GROUPS], place: usize) -> i32 {
    let mut larger = [0; GROUPS];
    for first in (0..GROUPS).step_by(L::WIDTH) {
        let own = lanes.load_int(&values[first..]);
        let mut count = lanes.splat_int(0);
        for &other in values {
            count = lanes.count_below(count, own, lanes.splat_int(other));
        }
        lanes.store_int(count, &mut larger[first..]);
    }
    let mut found = i32::MAX;
    for i in 0..GROUPS {
        found = found.min(if larger[i] < place as i32 { values[i] } else { i32::MAX });
    }
    found
}
