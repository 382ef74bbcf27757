//! Compares every row of one block with every row of another, and offers the near pairs to both.

use super::{
    candidates::Candidates,
    hits::{BUFFERED, Hit, HitBuffer},
    packed::{BLOCK, Packed, slots},
    tile::{Panels, ROWS, Tile, TileDistance},
};
use crate::knn::search::simd::{Lanes, SimdTask, prefetch};

pub(super) struct BlockPair<'a> {
    pub tile_distance: TileDistance<'a>,
    pub queries: &'a Packed,
    pub query_block: usize,
    pub query_candidates: &'a mut Candidates,
    pub points: &'a Packed,
    pub point_block: usize,
    /// Where the points are queries too, each pair serves both.
    pub point_candidates: Option<&'a mut Candidates>,
}

impl SimdTask for BlockPair<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(mut self, lanes: L) {
        let stride = self.points.depth * L::WIDTH;
        let rows = slots(self.queries, self.query_block);
        let columns = slots(self.points, self.point_block);
        let mut prefilter_credit = if self.points.prefilter_words > 0 { 48 } else { 0 };
        let query_panels = &*self.queries.panels;
        let point_panels = &*self.points.panels;
        let mut buffer = HitBuffer::new();
        let our_thresholds = self.query_candidates.thresholds;
        let their_thresholds =
            self.point_candidates.as_ref().map_or([i32::MIN; BLOCK], |candidates| candidates.thresholds);
        let mut pairs = Vec::with_capacity(8 * BUFFERED);
        for column in columns.clone().step_by(2 * L::WIDTH) {
            let theirs = point_panels[column * self.points.depth..][..2 * stride].split_at(stride);
            let their_thresholds = &their_thresholds[column % BLOCK..][..2 * L::WIDTH];
            let across = u128::MAX >> (128 - (columns.end - column).min(2 * L::WIDTH));
            let filled = (0..ROWS).fold(0, |filled, i| filled | across << (2 * i * L::WIDTH));
            for row in rows.clone().step_by(ROWS) {
                let ours = &query_panels[row / L::WIDTH * stride..][..stride];
                let panels = Panels { ours, lane: row & (L::WIDTH - ROWS), theirs: [theirs.0, theirs.1] };
                let our_thresholds = &our_thresholds[row & (BLOCK - ROWS)..][..ROWS];
                // A prefilter that lets most tiles through is given up for these blocks.
                if prefilter_credit > 0 {
                    let is_ruled_out = hits(
                        lanes,
                        self.tile_distance.prefilter(lanes, self.points, panels),
                        our_thresholds,
                        their_thresholds,
                    ) == 0;
                    prefilter_credit += if is_ruled_out { 3 } else { -1 };
                    if is_ruled_out {
                        continue;
                    }
                }
                let tile = self.tile_distance.tile(lanes, self.points, panels);
                let mut hits = hits(lanes, tile, our_thresholds, their_thresholds) & filled;
                if row + ROWS > rows.end {
                    hits &= (1 << (2 * L::WIDTH * (rows.end - row))) - 1;
                }
                buffer.push(lanes, tile, hits, row, column);
                if buffer.is_full() {
                    self.offer(lanes, &mut buffer, &mut pairs);
                }
            }
        }
        self.offer(lanes, &mut buffer, &mut pairs);
    }
}

/// One bit for each key that is below either of its rows' thresholds.
#[inline(always)]
fn hits<L: Lanes>(lanes: L, tile: Tile<L>, ours: &[i32], theirs: &[i32]) -> u128 {
    let theirs = [lanes.load_int(theirs), lanes.load_int(&theirs[L::WIDTH..])];
    let mut hits = 0;
    for i in (0..ROWS).step_by(2) {
        let mut keys = [theirs[0]; 4];
        let mut thresholds = [theirs[0]; 4];
        for v in 0..4 {
            (keys[v], thresholds[v]) =
                (tile[i + v / 2][v % 2], lanes.max_int(lanes.splat_int(ours[i + v / 2]), theirs[v % 2]));
        }
        hits |= u128::from(lanes.four_below_int(keys, thresholds)) << (2 * i * L::WIDTH);
    }
    hits
}

impl BlockPair<'_> {
    /// Offers the pairs that passed a threshold, by their full rows if the tiles held short ones.
    #[inline(always)]
    fn offer<L: Lanes>(&mut self, lanes: L, buffer: &mut HitBuffer, pairs: &mut Vec<Hit>) {
        pairs.clear();
        buffer.take::<L>(pairs);
        if self.tile_distance.excess.is_some() {
            for i in 0..pairs.len() {
                pairs[i].key = self.full_key(lanes, pairs[i].slots, pairs[(i + 2).min(pairs.len() - 1)].slots);
            }
        }
        self.query_candidates.offer::<0>(pairs);
        if let Some(candidates) = &mut self.point_candidates {
            candidates.offer::<1>(pairs);
        }
    }

    /// Full rows are seldom in the cache, so those of a pair that comes soon are fetched meanwhile.
    #[inline(always)]
    fn full_key<L: Lanes>(&self, lanes: L, pair: [u32; 2], soon: [u32; 2]) -> i32 {
        let [query, point] = pair.map(|slot| slot as usize);
        let soon = soon.map(|slot| slot as usize);
        let (ours, our_square) = self.queries.full_row(query);
        let (theirs, their_square) = self.points.full_row(point);
        let mut sums = [lanes.splat_int(0); 2];
        let soon = [self.queries.full_row(soon[0]).0.as_ptr(), self.points.full_row(soon[1]).0.as_ptr()];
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
        for (c, &cost) in self.tile_distance.costs.iter().enumerate() {
            let code = |packed: &Packed, slot: usize| {
                packed.panels[(slot / L::WIDTH * packed.depth + packed.number_words + packed.prefilter_words + c)
                    * L::WIDTH
                    + slot % L::WIDTH]
            };
            key += if code(self.queries, query) == code(self.points, point) { 0 } else { cost };
        }
        key
    }
}
