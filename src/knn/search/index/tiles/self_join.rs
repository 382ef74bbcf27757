//! Where the queries are the points themselves, each pair is compared once and serves both.

use std::sync::{
    Mutex,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use super::{
    Tiles,
    block_pair::BlockPair,
    candidates::Candidates,
    cutoffs::CutoffSample,
    packed::{BLOCK, slots},
};
use crate::{
    basics::parallel::{self, locked},
    knn::search::{
        index::{
            shortlist::{Each, ShortlistRequest},
            top_k::TopK,
        },
        simd::InstructionSet,
    },
};

/// Blocks this close in the order are compared first, so that cut-offs are tight for the rest.
const NEAR_BLOCKS: usize = 6;
/// From so many bytes on, fetching a row costs more than measuring it.
const LONG_ROW: usize = 512;

struct JoinedBlock {
    candidates: Candidates,
    /// The blocks that it has yet to be compared with.
    partners: usize,
}

impl Tiles {
    pub(super) fn self_join(
        &self,
        simd: InstructionSet,
        request: &ShortlistRequest,
        each: Each,
        sample: Option<&CutoffSample>,
    ) {
        let packed = &self.packed;
        let kept = Mutex::new(Vec::new());
        let are_long = request.queries.bytes() >= LONG_ROW * request.queries.count();
        self.compare_all(simd, request, sample, &|block, top_k| {
            let queries = &packed.points[slots(packed, block)];
            if are_long {
                let compact = TopK::gathered((0..queries.len()).map(|query| (&top_k, query)));
                locked(&kept).push((block, compact));
            } else {
                self.deliver(request, each, packed, queries, &top_k);
            }
        });
        self.deliver_by_overlap(request, each, &locked(&kept));
    }

    /// Hands each block's lists to `finished` as soon as it has met all others, which frees its memory for later blocks.
    fn compare_all(
        &self,
        simd: InstructionSet,
        request: &ShortlistRequest,
        sample: Option<&CutoffSample>,
        finished: &(dyn Fn(usize, TopK) + Sync),
    ) {
        let packed = &self.packed;
        let blocks = self.blocks();
        let threads = parallel::threads();
        let by_block = parallel::map(0..blocks, |block| {
            let candidates = self.new_candidates(simd, packed, block, request.length, sample);
            Mutex::new(JoinedBlock { candidates, partners: blocks })
        });
        let compare = |query_block: usize, point_block: usize| {
            // Locks are taken in rising order, so no two threads wait for each other.
            let mut ours = locked(&by_block[query_block]);
            let mut theirs = (point_block > query_block).then(|| locked(&by_block[point_block]));
            simd.run(BlockPair {
                tile_distance: self.tile_distance(),
                queries: packed,
                query_block,
                query_candidates: &mut ours.candidates,
                points: packed,
                point_block,
                point_candidates: theirs.as_mut().map(|block| &mut block.candidates),
            });
            let lists = [(query_block, Some(ours)), (point_block, theirs)].map(|(block, guard)| {
                let JoinedBlock { candidates, partners } = &mut *guard?;
                *partners -= 1;
                if *partners > 0 {
                    candidates.prune(simd);
                }
                (*partners == 0).then(|| (block, candidates.finish(simd)))
            });
            lists.into_iter().flatten().for_each(|(block, top_k)| finished(block, top_k));
        };
        let advance =
            |pairs: usize| (request.advance)((pairs * request.ids.len()) as f64 / (blocks * (blocks + 1) / 2) as f64);
        for offset in 0..NEAR_BLOCKS.min(blocks) {
            parallel::map(0..blocks - offset, |block| compare(block, block + offset));
            advance(blocks - offset);
        }
        // A few blocks go together, so that a partner is fetched from memory once for all of them.
        let left = blocks.saturating_sub(NEAR_BLOCKS);
        let group = (blocks / (16 * threads)).clamp(1, 8);
        let turns = AtomicUsize::new(0);
        parallel::map(0..left.div_ceil(group), |_| {
            let turn = turns.fetch_add(1, Relaxed);
            let first = turn * group;
            // Threads start at different partners, or they would wait for the same locks all the way.
            let start = first + (left - first) * (turn % threads) / threads;
            for last in (start..left).chain(first..start) {
                let ours = first..(first + group).min(last + 1);
                ours.clone().for_each(|block| compare(block, last + NEAR_BLOCKS));
                advance(ours.len());
            }
        });
    }

    /// Measuring long rows is bound by memory. Lists that have the same lowest slot tend to share most of their
    /// points (as in MinHash), so in that order the rows are still in the cache.
    fn deliver_by_overlap(&self, request: &ShortlistRequest, each: Each, kept: &[(usize, TopK)]) {
        let mut order: Vec<u64> = Vec::new();
        for (i, (block, top_k)) in kept.iter().enumerate() {
            let lowest = |query: usize| top_k.kept(query).1.iter().copied().min().unwrap_or(0) as u64;
            order.extend(
                (0..slots(&self.packed, *block).len()).map(|query| lowest(query) << 32 | (i * BLOCK + query) as u64),
            );
        }
        order.sort_unstable();
        parallel::map(order.chunks(BLOCK), |entries| {
            let lists = entries.iter().map(|&entry| (&kept[entry as u32 as usize / BLOCK], entry as usize % BLOCK));
            let queries: Vec<u32> = lists.clone().map(|(of, query)| self.packed.points[of.0 * BLOCK + query]).collect();
            self.deliver(
                request,
                each,
                &self.packed,
                &queries,
                &TopK::gathered(lists.map(|(of, query)| (&of.1, query))),
            );
        });
    }
}
