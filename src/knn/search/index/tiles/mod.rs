//! For many columns: every pair is compared, in small integers and in tiles.

mod block_pair;
mod candidates;
mod cutoffs;
mod hits;
mod int16;
mod packed;
mod rounding;
mod self_join;
mod tile;
mod uint8;

use block_pair::BlockPair;
use candidates::Candidates;
use cutoffs::{CutoffEstimate, CutoffSample};
pub(super) use packed::Ids;
use packed::{BLOCK, Packed, Quantizer, slots};
use tile::TileDistance;

use super::{
    bound::{Bound, IndexNorm},
    sampling::evenly_spaced,
    shortlist::{Each, LowerBound, ShortlistRequest, Shortlists, Workload},
    top_k::TopK,
};
use crate::{
    basics::parallel,
    knn::search::{points::Points, simd::InstructionSet},
};

/// With longer lists, holding every query's at once would take too much memory.
const MOST_KEPT_AT_ONCE: usize = 1 << 26;

#[derive(Debug)]
pub(super) struct Tiles {
    bound: Bound,
    quantizer: Quantizer,
    costs: Vec<i32>,
    packed: Packed,
}

impl Tiles {
    pub fn can_measure(norm: IndexNorm) -> bool {
        matches!(norm, IndexNorm::L2 | IndexNorm::L1)
    }

    pub fn new(simd: InstructionSet, bound: Bound, points: &Points, rows: Ids, workload: Workload) -> Self {
        let ids = rows.ids();
        let (quantizer, power) = if bound.norm == IndexNorm::L1 {
            (Quantizer::Uint8(uint8::Uint8::new(&bound, points, ids)), 1)
        } else {
            let share = workload.length as f64 / ids.len() as f64;
            (Quantizer::Int16(int16::Int16::new(&bound, points, ids, workload.pairs(ids.len()), share)), 2)
        };
        let costs = bound.mismatches.iter().map(|mismatch| (mismatch * quantizer.scale()).powi(power) as i32).collect();
        let packed = Packed::new(&quantizer, &bound, points, rows, simd.width());
        Self { bound, quantizer, costs, packed }
    }

    pub fn points(&self) -> &[u32] {
        &self.packed.points
    }

    /// For points that have been given their slots' numbers.
    pub fn number_by_slot(&mut self) {
        self.bound.renumber(&mut self.packed.points);
    }

    fn tile_distance(&self) -> TileDistance<'_> {
        let excess = if let Quantizer::Int16(int16) = &self.quantizer { int16.excess() } else { None };
        TileDistance { is_uint8: matches!(self.quantizer, Quantizer::Uint8(_)), costs: &self.costs, excess }
    }

    fn blocks(&self) -> usize {
        self.packed.points.len().div_ceil(BLOCK)
    }

    /// Whether the integers are fine enough to tell neighbours from the rest, for most of a few points.
    pub fn resolves(&self, simd: InstructionSet, points: &Points, length: usize) -> bool {
        // A key of bytes allows for their rounding.
        if self.tile_distance().is_uint8 {
            return true;
        }
        let ids = evenly_spaced(&self.packed.points, 8);
        let clear = parallel::map(ids.chunks(tile::ROWS), |ids| {
            let queries = Packed::new(&self.quantizer, &self.bound, points, Ids::InOrder(ids), simd.width());
            let top_k = self.against_all(simd, &queries, 0, self.new_candidates(simd, &queries, 0, length, None));
            let is_clear = |&&cutoff: &&f32| f64::from(cutoff).sqrt() > 16.0 * self.packed.rounding_error;
            top_k.cutoffs[..ids.len()].iter().filter(is_clear).count()
        });
        2 * clear.iter().sum::<usize>() >= ids.len()
    }

    pub fn shortlist(&self, simd: InstructionSet, request: &ShortlistRequest, each: Each) {
        let count = self.packed.points.len();
        let TileDistance { is_uint8, excess, .. } = self.tile_distance();
        let sample =
            excess.is_none().then(|| CutoffSample::new(&self.packed, request, simd.width(), is_uint8)).flatten();
        if request.are_the_points && request.length * count <= MOST_KEPT_AT_ONCE.max(100 * count) {
            return self.self_join(simd, request, each, sample.as_ref());
        }
        let queries =
            Packed::new(&self.quantizer, &self.bound, request.queries, Ids::Unordered(request.ids), simd.width());
        parallel::map(0..request.ids.len().div_ceil(BLOCK), |block| {
            let candidates = self.new_candidates(simd, &queries, block, request.length, sample.as_ref());
            let top_k = self.against_all(simd, &queries, block, candidates);
            self.deliver(request, each, &queries, &queries.points[slots(&queries, block)], &top_k);
            (request.advance)(slots(&queries, block).len() as f64);
        });
    }

    fn new_candidates(
        &self,
        simd: InstructionSet,
        queries: &Packed,
        block: usize,
        length: usize,
        sample: Option<&CutoffSample>,
    ) -> Candidates {
        let count = self.packed.points.len();
        let excess = self.tile_distance().excess;
        let wanted = length.min(count);
        // A stale cut-off costs much where each candidate takes full rows, and so does memory among many points.
        let quarters = if excess.is_some() {
            5
        } else if count > 50_000 {
            6
        } else {
            10
        };
        let per_query = 8 + wanted * quarters / 4;
        let mut candidates = Candidates::new(slots(queries, block).len(), wanted, per_query, excess);
        if let Some(sample) = sample {
            simd.run(CutoffEstimate {
                tile_distance: self.tile_distance(),
                queries,
                block,
                candidates: &mut candidates,
                sample,
            });
        }
        candidates
    }

    fn against_all(
        &self,
        simd: InstructionSet,
        queries: &Packed,
        query_block: usize,
        mut candidates: Candidates,
    ) -> TopK {
        // In reversed-bit order the first blocks are spread over the data, so cut-offs fall early.
        let span = self.blocks().next_power_of_two().max(2);
        let scattered = (0..span).map(|i| i.reverse_bits() >> (usize::BITS - span.ilog2()));
        for point_block in scattered.filter(|&block| block < self.blocks()) {
            let tile_distance = self.tile_distance();
            let points = &self.packed;
            let query_candidates = &mut candidates;
            simd.run(BlockPair {
                tile_distance,
                queries,
                query_block,
                query_candidates,
                points,
                point_block,
                point_candidates: None,
            });
            candidates.prune(simd);
        }
        candidates.finish(simd)
    }

    /// `queries` are among the `packed` points.
    fn deliver(&self, request: &ShortlistRequest, each: Each, packed: &Packed, queries: &[u32], top_k: &TopK) {
        let rounding_errors =
            [(packed.rounding_error + self.packed.rounding_error + 1e-3) / self.quantizer.scale(); BLOCK];
        // A key is rounded once, on becoming a 32-bit float.
        let factor = (1.0 - f64::from(f32::EPSILON)) / self.quantizer.scale();
        let lower_bound =
            LowerBound { bound: &self.bound, factor, rounding_errors: &rounding_errors, queries: request.queries };
        each(&Shortlists { queries, points: &self.packed.points, kept: Some((top_k, lower_bound)) });
    }
}
