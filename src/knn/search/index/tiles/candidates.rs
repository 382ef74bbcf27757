//! The points that one block's queries have found so far.
//!
//! Candidates go to one log for the whole block, as appending to it stays in the cache where a list for each
//! query would not. Now and then the log is sorted by query, and the cut-offs are lowered.

use super::{hits::Hit, packed::BLOCK};
use crate::knn::search::{index::top_k::TopK, simd::InstructionSet};

#[derive(Debug)]
pub(super) struct Candidates {
    queries: usize,
    wanted: usize,
    /// If tiles compare short rows: by how much their distance can exceed the full rows'.
    excess: Option<f64>,
    cutoffs: [f32; BLOCK],
    /// A tile's key must be below a query's threshold to have a chance against its cut-off.
    pub thresholds: [i32; BLOCK],
    log: Vec<ShortlistEntry>,
    /// With a longer log, it is time to lower the cut-offs.
    capacity: usize,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct ShortlistEntry {
    /// The key's bits, with the query in place of the lowest. That can only lower the key.
    key_and_query: u32,
    slot: i32,
}

const QUERY_BITS: u32 = BLOCK as u32 - 1;

impl ShortlistEntry {
    #[inline(always)]
    fn new(query: usize, key: f32, slot: i32) -> Self {
        Self { key_and_query: key.to_bits() & !QUERY_BITS | query as u32, slot }
    }

    #[inline(always)]
    fn parts(&self) -> (usize, f32, i32) {
        ((self.key_and_query & QUERY_BITS) as usize, f32::from_bits(self.key_and_query & !QUERY_BITS), self.slot)
    }
}

impl Candidates {
    /// `per_query` is how many candidates a query may have, on average, before its cut-off is lowered.
    pub fn new(queries: usize, wanted: usize, per_query: usize, excess: Option<f64>) -> Self {
        let thresholds = std::array::from_fn(|query| if query < queries { i32::MAX } else { i32::MIN });
        let capacity = queries * per_query;
        let cutoffs = [f32::INFINITY; BLOCK];
        Self { queries, wanted, excess, cutoffs, thresholds, log: Vec::new(), capacity }
    }

    /// A cut-off that is too low only makes the query's list too short.
    pub fn lower(&mut self, query: usize, cutoff: f32) {
        self.cutoffs[query] = cutoff;
        let cutoff = f64::from(cutoff);
        self.thresholds[query] = (self.excess.map_or(cutoff, |excess| (cutoff.sqrt() + excess).powi(2)) + 1.0) as i32;
    }

    /// Logs the pairs that are below the cut-off of their slot number `OURS`, 0 or 1.
    #[inline(always)]
    pub fn offer<const OURS: usize>(&mut self, pairs: &[Hit]) {
        let start = self.log.len();
        let mut length = 0;
        if self.log.capacity() < start + pairs.len() {
            self.log.reserve_exact(pairs.len().max(self.capacity / 4));
        }
        self.log.resize(start + pairs.len(), ShortlistEntry::default());
        let candidates = &mut self.log[start..];
        for pair in pairs {
            let query = pair.slots[OURS] as usize % BLOCK;
            let key = pair.key.max(0) as f32;
            candidates[length] = ShortlistEntry::new(query, key, pair.slots[1 - OURS] as i32);
            length += usize::from(key < self.cutoffs[query]);
        }
        self.log.truncate(start + length);
    }

    /// Lowers the cut-offs, and forgets what is beyond them, if the log has grown long.
    pub fn prune(&mut self, simd: InstructionSet) {
        if self.log.len() <= self.capacity {
            return;
        }
        let top_k = self.top_k(simd);
        self.log.clear();
        self.log.shrink_to(self.capacity + self.capacity / 4);
        for query in 0..self.queries {
            let (keys, slots) = top_k.kept(query);
            self.log.extend(keys.iter().zip(slots).map(|(&key, &slot)| ShortlistEntry::new(query, key, slot)));
            self.lower(query, top_k.cutoffs[query]);
        }
    }

    /// Each query's nearest points. The log's memory is given back.
    pub fn finish(&mut self, simd: InstructionSet) -> TopK {
        let top_k = self.top_k(simd);
        self.log = Vec::new();
        top_k
    }

    fn top_k(&self, simd: InstructionSet) -> TopK {
        let mut top_k = TopK::from_candidates(
            &self.cutoffs[..self.queries],
            self.wanted,
            self.log.iter().map(ShortlistEntry::parts),
        );
        top_k.finish(simd);
        top_k
    }
}
