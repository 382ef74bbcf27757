//! What one block's queries have found so far.
//!
//! Finds go to one log for the whole block, as appending to it stays in the cache where a list for each
//! query would not. Now and then the log is sorted out by query, and the cut-offs are lowered.

use super::{meet::BLOCK, waiting::Pair};
use crate::search::{index::keepers::Keepers, simd::Level};

#[derive(Debug)]
pub(super) struct Side {
    queries: usize,
    wanted: usize,
    /// If tiles compare short rows: by how much their distance can exceed the full rows'.
    excess: Option<f64>,
    cutoffs: [f32; BLOCK],
    /// A tile's key must be below a query's gate to have a chance against its cut-off.
    pub gates: [i32; BLOCK],
    log: Vec<Find>,
    /// With a longer log, it is time to lower the cut-offs.
    crowded: usize,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Find {
    /// The key's bits, with the query in place of the lowest. That can only lower the key.
    key_and_query: u32,
    slot: i32,
}

const QUERY_BITS: u32 = BLOCK as u32 - 1;

impl Find {
    #[inline(always)]
    fn new(query: usize, key: f32, slot: i32) -> Self {
        Self { key_and_query: key.to_bits() & !QUERY_BITS | query as u32, slot }
    }

    #[inline(always)]
    fn parts(&self) -> (usize, f32, i32) {
        ((self.key_and_query & QUERY_BITS) as usize, f32::from_bits(self.key_and_query & !QUERY_BITS), self.slot)
    }
}

impl Side {
    /// `room` is how many finds a query may have, on average, before its cut-off is lowered.
    pub fn new(queries: usize, wanted: usize, room: usize, excess: Option<f64>) -> Self {
        let gates = std::array::from_fn(|query| if query < queries { i32::MAX } else { i32::MIN });
        let (crowded, cutoffs) = (queries * room, [f32::INFINITY; BLOCK]);
        Self { queries, wanted, excess, cutoffs, gates, log: Vec::with_capacity(crowded + crowded / 8), crowded }
    }

    /// A cut-off that is too low only makes the query's list too short.
    pub fn lower(&mut self, query: usize, cutoff: f32) {
        self.cutoffs[query] = cutoff;
        let cutoff = f64::from(cutoff);
        self.gates[query] = (self.excess.map_or(cutoff, |excess| (cutoff.sqrt() + excess).powi(2)) + 1.0) as i32;
    }

    /// Logs the pairs that are below the cut-off of their slot number `OURS`, 0 or 1.
    #[inline(always)]
    pub fn offer<const OURS: usize>(&mut self, pairs: &[Pair]) {
        let (start, mut length) = (self.log.len(), 0);
        self.log.resize(start + pairs.len(), Find::default());
        let finds = &mut self.log[start..];
        for pair in pairs {
            let (query, key) = (pair.slots[OURS] as usize % BLOCK, pair.key.max(0) as f32);
            finds[length] = Find::new(query, key, pair.slots[1 - OURS] as i32);
            length += usize::from(key < self.cutoffs[query]);
        }
        self.log.truncate(start + length);
    }

    /// Lowers the cut-offs, and forgets what is beyond them, if the log has grown long.
    pub fn thin_out(&mut self, level: Level) {
        if self.log.len() <= self.crowded {
            return;
        }
        let keepers = self.sort_out(level);
        self.log.clear();
        self.log.shrink_to(self.crowded + self.crowded / 8);
        for query in 0..self.queries {
            let (keys, slots) = keepers.kept(query);
            self.log.extend(keys.iter().zip(slots).map(|(&key, &slot)| Find::new(query, key, slot)));
            self.lower(query, keepers.cutoffs[query]);
        }
    }

    /// Each query's nearest points so far.
    pub fn sort_out(&self, level: Level) -> Keepers {
        let mut keepers = Keepers::dealt(&self.cutoffs[..self.queries], self.wanted, self.log.iter().map(Find::parts));
        keepers.finish(level);
        keepers
    }
}
