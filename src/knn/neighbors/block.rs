//! What a search is asked, and the blocks that it answers in.

use super::mask::Fold;

/// A distance ties with the K-th, or a vote with the largest, when it is within this share of that one.
pub const TIE: f64 = 1e-9;

/// What is wanted for each query.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Request {
    /// The neighbours go through the K-th row, and all that tie with it.
    pub k: usize,
    /// And then one more point, if there is one.
    pub and_next: bool,
    /// Whether [`Query::offsets`] is filled.
    pub with_offsets: bool,
}

/// A *point*, which is one training row or several equal ones, near a query.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Neighbor {
    /// Its exact distance.
    pub distance: f64,
    /// Its number among the points and tie groups.
    pub point: u32,
    /// How many of its rows the query's fold trains on; at least 1.
    pub rows: u32,
}

/// One query and its neighbours.
#[derive(Debug, Clone, Copy)]
pub struct Query<'a> {
    /// The fold that it is validated in.
    pub fold: Fold,
    /// The rows that it stands for. Being equal and in one fold, they have the same neighbours.
    pub positions: &'a [u32],
    /// Nearest first. At equal distances points come before tie groups, and each by first row.
    pub neighbors: &'a [Neighbor],
    /// For one neighbour after another, its scaled difference from the query in each dimension.
    pub offsets: &'a [f64],
}

/// A block of queries with their neighbours.
#[derive(Debug, Default)]
pub struct Neighbors {
    /// Each query's fold, and where its part of each of the three lists ends.
    ends: Vec<(Fold, [usize; 3])>,
    positions: Vec<u32>,
    neighbors: Vec<Neighbor>,
    offsets: Vec<f64>,
}

impl Request {
    /// How many of the sorted neighbours are wanted, and the distance within which none may have been overlooked for
    /// that to be exact. It is infinite if the list ran out.
    #[inline(always)]
    pub(crate) fn cut(self, sorted: &[Neighbor]) -> (usize, f64) {
        let mut rows = 0;
        let mut end = 0;
        while end < sorted.len() && rows < self.k {
            rows += sorted[end].rows as usize;
            end += 1;
        }
        if rows < self.k {
            return (end, f64::INFINITY);
        }
        let kth = sorted[end - 1].distance;
        end += sorted[end..].iter().take_while(|neighbor| neighbor.distance - kth <= TIE * kth).count();
        match sorted.get(end) {
            _ if !self.and_next => (end, kth * (1.0 + 2.0 * TIE)),
            Some(next) => (end + 1, next.distance),
            None => (end, f64::INFINITY),
        }
    }
}

impl Neighbors {
    /// The number of queries.
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// The queries, in the order of the block's predictions.
    pub fn queries(&self) -> impl Iterator<Item = Query<'_>> {
        let mut starts = [0; 3];
        self.ends.iter().map(move |&(fold, ends)| {
            let starts = std::mem::replace(&mut starts, ends);
            Query {
                fold,
                positions: &self.positions[starts[0]..ends[0]],
                neighbors: &self.neighbors[starts[1]..ends[1]],
                offsets: &self.offsets[starts[2]..ends[2]],
            }
        })
    }

    /// Every query's positions, one query after another.
    pub fn positions(&self) -> &[u32] {
        &self.positions
    }

    /// Adds a query. A block that this fills goes to `each` while it is still in the processor's cache.
    #[inline]
    pub(crate) fn push(&mut self, query: Query, each: &dyn Fn(&Self)) {
        self.positions.extend_from_slice(query.positions);
        self.neighbors.extend_from_slice(query.neighbors);
        self.offsets.extend_from_slice(query.offsets);
        self.ends.push((query.fold, [self.positions.len(), self.neighbors.len(), self.offsets.len()]));
        if self.count() == 32 || self.neighbors.len() + self.offsets.len() > 4096 {
            self.flush(each);
        }
    }

    /// Hands what it holds to `each`, and is empty again.
    pub(crate) fn flush(&mut self, each: &dyn Fn(&Self)) {
        if self.count() > 0 {
            each(self);
        }
        self.ends.clear();
        self.positions.clear();
        self.neighbors.clear();
        self.offsets.clear();
    }
}
