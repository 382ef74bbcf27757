//! Traverses the tree once for a group of near queries. Boxes are tested across the queries and leaves are
//! read across their rows, so both fill the vectors, and a leaf is fetched once for the whole group.

use super::build::Tree;
use crate::search::{
    index::{
        bound::IndexNorm,
        order::{LEAF, halfway},
        top_k::TopK,
    },
    simd::{Lanes, SimdTask},
};

/// The most queries in one traversal: one bit each.
pub(super) const GROUP: usize = 64;

pub(super) struct Traversal<'a> {
    pub tree: &'a Tree,
    /// The queries' coordinates, one query after another.
    pub rows: &'a [f32],
    pub top_k: &'a mut TopK,
}

impl SimdTask for Traversal<'_> {
    /// The leaves read, summed over the queries.
    type Output = usize;

    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) -> usize {
        match self.tree.embedding.bound.norm {
            IndexNorm::L2 => self.descend(lanes, L2),
            IndexNorm::L1 => self.descend(lanes, L1),
            IndexNorm::LInfinity => self.descend(lanes, LInfinity),
            IndexNorm::Lp(eighths) => self.descend(lanes, Lp(eighths)),
        }
    }
}

impl Traversal<'_> {
    #[inline(always)]
    fn descend<L: Lanes>(mut self, lanes: L, terms: impl Terms) -> usize {
        let width = self.tree.embedding.width();
        let count = self.rows.len() / width;
        let mut columns = vec![[0.0; GROUP]; width];
        let mut centre = vec![0.0; width];
        for (i, row) in self.rows.chunks_exact(width).enumerate() {
            for j in 0..width {
                columns[j][i] = row[j];
                centre[j] += row[j] / count as f32;
            }
        }
        let (mut leaves, mut partial) = (0, vec![[lanes.splat(0.0); LEAF / 4]; count]);
        let mut stack = Vec::with_capacity(40);
        stack.push((1, 0, self.tree.splits.len(), u64::MAX >> (GROUP - count)));
        while let Some((node, start, end, queries)) = stack.pop() {
            let queries = self.near_box(lanes, terms, &columns, node, queries);
            if queries == 0 {
                continue;
            }
            if end - start == 1 {
                self.read_leaf(lanes, terms, start, queries, &mut partial);
                leaves += queries.count_ones() as usize;
                continue;
            }
            let half = halfway(start, end);
            let split = self.tree.splits[half];
            let children = [(2 * node, start, half, queries), (2 * node + 1, half, end, queries)];
            let near = usize::from(centre[split.column as usize] >= split.value);
            stack.extend([children[1 - near], children[near]]);
        }
        leaves
    }

    /// Those of the queries for which the node's box is within the cut-off.
    #[inline(always)]
    fn near_box<L: Lanes>(
        &self,
        lanes: L,
        terms: impl Terms,
        columns: &[[f32; GROUP]],
        node: usize,
        queries: u64,
    ) -> u64 {
        let (numbers, caps) = (self.tree.embedding.bound.width(), &self.tree.embedding.caps[..columns.len()]);
        let sides = &self.tree.boxes[node * columns.len()..][..columns.len()];
        let (mut near, mut left) = (0, queries);
        while left != 0 {
            let first = (left.trailing_zeros() as usize % GROUP) & !(2 * L::WIDTH - 1);
            let mut sums = [lanes.splat(0.0); 2];
            for j in 0..numbers {
                for (v, sum) in sums.iter_mut().enumerate() {
                    *sum = terms.add(lanes, *sum, outside(lanes, &columns[j][first + v * L::WIDTH..], sides[j]));
                }
            }
            for j in numbers..columns.len() {
                for (v, sum) in sums.iter_mut().enumerate() {
                    let size = lanes.abs(outside(lanes, &columns[j][first + v * L::WIDTH..], sides[j]));
                    *sum = terms.add(lanes, *sum, lanes.min(size, lanes.splat(caps[j])));
                }
            }
            for (v, &sum) in sums.iter().enumerate() {
                let at = first + v * L::WIDTH;
                near |= u64::from(lanes.below(sum, lanes.load(&self.top_k.cutoffs[at..]))) << at;
            }
            left &= !(((1 << (2 * L::WIDTH)) - 1) << first);
        }
        near & queries
    }

    /// Reads the leading columns for all the queries, and the rest for those that still have a row within
    /// their cut-off. Neither loop has a branch that is hard to predict.
    #[inline(always)]
    fn read_leaf<L: Lanes>(&mut self, lanes: L, terms: impl Terms, leaf: usize, queries: u64, partial: &mut [Sums<L>]) {
        let (numbers, width) = (self.tree.embedding.bound.width(), self.tree.embedding.width());
        let (number_columns, code_columns) = self.tree.leaves[leaf * width..][..width].split_at(numbers);
        let (leading, trailing) = number_columns.split_at(self.tree.embedding.leading);
        let caps = &self.tree.embedding.caps[numbers..];
        let (mut left, mut passing, mut full) = (queries, 0u64, 0u64);
        while left != 0 {
            // Two queries share each load. The last may be its own partner.
            let pair = [left.trailing_zeros() as usize % GROUP, left.ilog2() as usize];
            left &= !(1 << pair[0] | 1 << pair[1]);
            let rows = [&self.rows[pair[0] * width..][..width], &self.rows[pair[1] * width..][..width]];
            let both = add_columns(lanes, terms, [[lanes.splat(0.0); LEAF / 4]; 2], leading, rows);
            for i in 0..2 {
                let (query, mut sums) = (pair[i], both[i]);
                for (j, column) in code_columns.iter().enumerate() {
                    let (x, cap) = (lanes.splat(rows[i][numbers + j]), lanes.splat(caps[j]));
                    for (v, sum) in sums[..LEAF / L::WIDTH].iter_mut().enumerate() {
                        let size = lanes.abs(lanes.sub(x, lanes.load(&column[v * L::WIDTH..])));
                        *sum = terms.add(lanes, *sum, lanes.min(size, cap));
                    }
                }
                let mut least = sums[0];
                for v in 0..LEAF / L::WIDTH {
                    (least, partial[query][v]) = (lanes.min(least, sums[v]), sums[v]);
                }
                passing |= u64::from(lanes.below(least, lanes.splat(self.top_k.cutoffs[query])) != 0) << query;
            }
        }
        let filled = u32::MAX >> (LEAF - (self.tree.points.len() - leaf * LEAF).min(LEAF));
        while passing != 0 {
            let query = passing.trailing_zeros() as usize % GROUP;
            passing &= passing - 1;
            let rest = &self.rows[query * width + leading.len()..];
            let [sums] = add_columns(lanes, terms, [partial[query]], trailing, [rest]);
            let cutoff = lanes.splat(self.top_k.cutoffs[query]);
            let (keys, slots, length) = self.top_k.tail(query, LEAF);
            let mut added = 0;
            for (v, &sum) in sums[..LEAF / L::WIDTH].iter().enumerate() {
                let mask = lanes.below(sum, cutoff) & (filled >> (v * L::WIDTH));
                let first = (leaf * LEAF + v * L::WIDTH) as i32;
                lanes.pack_counting(mask, sum, first, &mut keys[added..], &mut slots[added..]);
                added += mask.count_ones() as usize;
            }
            *length += added;
            full |= u64::from(self.top_k.is_full(query)) << query;
        }
        while full != 0 {
            self.top_k.prune(lanes, full.trailing_zeros() as usize);
            full &= full - 1;
        }
    }
}

/// How far each of some values lies outside an interval.
#[inline(always)]
fn outside<L: Lanes>(lanes: L, values: &[f32], [low, high]: [f32; 2]) -> L::F {
    let x = lanes.load(values);
    lanes.sub(x, lanes.min(lanes.max(x, lanes.splat(low)), lanes.splat(high)))
}

/// A sum for each row of a leaf. Wider vectors leave the last ones unused.
type Sums<L> = [<L as Lanes>::F; LEAF / 4];

#[inline(always)]
fn add_columns<L: Lanes, const QUERIES: usize>(
    lanes: L,
    terms: impl Terms,
    mut sums: [Sums<L>; QUERIES],
    columns: &[[f32; LEAF]],
    mut queries: [&[f32]; QUERIES],
) -> [Sums<L>; QUERIES] {
    for query in &mut queries {
        *query = &query[..columns.len()];
    }
    for j in 0..columns.len() {
        for v in 0..LEAF / L::WIDTH {
            let cells = lanes.load(&columns[j][v * L::WIDTH..]);
            for i in 0..QUERIES {
                sums[i][v] = terms.add(lanes, sums[i][v], lanes.sub(cells, lanes.splat(queries[i][j])));
            }
        }
    }
    sums
}

/// An [`IndexNorm`], fixed at compile time.
trait Terms: Copy {
    fn add<L: Lanes>(self, lanes: L, sum: L::F, difference: L::F) -> L::F;
}

#[derive(Clone, Copy)]
struct L2;
#[derive(Clone, Copy)]
struct L1;
#[derive(Clone, Copy)]
struct LInfinity;
#[derive(Clone, Copy)]
struct Lp(u32);

impl Terms for L2 {
    #[inline(always)]
    fn add<L: Lanes>(self, lanes: L, sum: L::F, difference: L::F) -> L::F {
        lanes.add_product(sum, difference, difference)
    }
}

impl Terms for L1 {
    #[inline(always)]
    fn add<L: Lanes>(self, lanes: L, sum: L::F, difference: L::F) -> L::F {
        lanes.add(sum, lanes.abs(difference))
    }
}

impl Terms for LInfinity {
    #[inline(always)]
    fn add<L: Lanes>(self, lanes: L, sum: L::F, difference: L::F) -> L::F {
        lanes.max(sum, lanes.abs(difference))
    }
}

impl Terms for Lp {
    #[inline(always)]
    fn add<L: Lanes>(self, lanes: L, sum: L::F, difference: L::F) -> L::F {
        let size = lanes.abs(difference);
        if self.0 == 24 {
            return lanes.add_product(sum, size, lanes.mul(size, size));
        }
        let (mut power, mut root, mut eighths) = (size, size, self.0 % 8);
        for _ in 1..self.0 / 8 {
            power = lanes.mul(power, size);
        }
        while eighths != 0 {
            root = lanes.sqrt(root);
            if eighths & 4 != 0 {
                power = lanes.mul(power, root);
            }
            eighths = eighths * 2 % 8;
        }
        lanes.add(sum, power)
    }
}
