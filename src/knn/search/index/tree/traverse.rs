//! Traverses the tree once for a group of near queries. Boxes are tested across the queries and leaves are
//! read across their rows, so both fill the vectors, and a leaf is fetched once for the whole group.

use std::hint::select_unpredictable;

use super::build::Tree;
use crate::knn::search::{
    index::{
        aligned::Aligned,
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
        match self.tree.coordinate_map.bound.norm {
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
        let width = self.tree.coordinate_map.width();
        let count = self.rows.len() / width;
        let mut columns = Aligned::zeros(width * GROUP);
        let mut centre = vec![0.0; width];
        let columns = columns.as_chunks_mut().0;
        for (i, row) in self.rows.chunks_exact(width).enumerate() {
            for j in 0..width {
                columns[j][i] = row[j];
                centre[j] += row[j] / count as f32;
            }
        }
        let mut leaves = 0;
        let mut partial = vec![lanes.splat(0.0); count * LEAF / L::WIDTH];
        // For each node on the stack, so many vectors of the queries' distances to its box.
        let vectors = 2 * count.div_ceil(2 * L::WIDTH);
        let depth = self.tree.splits.len().ilog2() as usize + 2;
        let mut to_boxes = vec![lanes.splat(0.0); depth * vectors];
        let mut stack = Vec::with_capacity(depth);
        stack.push((1, 0, self.tree.splits.len(), u64::MAX >> (GROUP - count)));
        while let Some((node, start, end, queries)) = stack.pop() {
            let to_boxes = &mut to_boxes[stack.len() * vectors..];
            let mut near = 0;
            for (v, &to_box) in to_boxes[..vectors].iter().enumerate() {
                near |=
                    u64::from(lanes.below(to_box, lanes.load(&self.top_k.cutoffs[v * L::WIDTH..]))) << (v * L::WIDTH);
            }
            let queries = queries & near;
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
            let (low, high) = ((2 * node, start, half, queries), (2 * node + 1, half, end, queries));
            let is_high = centre[split.column as usize] >= split.value;
            let (far, near) = select_unpredictable(is_high, (low, high), (high, low));
            self.measure_boxes(lanes, terms, columns, [far.0, near.0], queries, &mut to_boxes[..2 * vectors]);
            stack.push(far);
            stack.push(near);
        }
        leaves
    }

    /// Writes the queries' distances to the boxes of two nodes, one node's after the other's.
    #[inline(always)]
    fn measure_boxes<L: Lanes>(
        &self,
        lanes: L,
        terms: impl Terms,
        columns: &[[f32; GROUP]],
        nodes: [usize; 2],
        mut queries: u64,
        to: &mut [L::F],
    ) {
        let numbers = self.tree.coordinate_map.bound.width().min(columns.len());
        let width = columns.len();
        let boxes = [&self.tree.boxes[nodes[0] * width..][..width], &self.tree.boxes[nodes[1] * width..][..width]];
        while queries != 0 {
            let first = (queries.trailing_zeros() as usize % GROUP) & !(2 * L::WIDTH - 1);
            let mut sums = [lanes.splat(0.0); 4];
            for j in 0..numbers {
                for (i, sum) in sums.iter_mut().enumerate() {
                    let gap = outside(lanes, &columns[j][first + i % 2 * L::WIDTH..], &boxes[i / 2][j]);
                    *sum = terms.add(lanes, *sum, gap);
                }
            }
            for j in numbers..width {
                for (i, sum) in sums.iter_mut().enumerate() {
                    let gap = outside(lanes, &columns[j][first + i % 2 * L::WIDTH..], &boxes[i / 2][j]);
                    *sum = terms.add(
                        lanes,
                        *sum,
                        lanes.min(lanes.abs(gap), lanes.splat(self.tree.coordinate_map.caps[j])),
                    );
                }
            }
            for (i, &sum) in sums.iter().enumerate() {
                to[i / 2 * (to.len() / 2) + first / L::WIDTH + i % 2] = sum;
            }
            queries &= !(((1 << (2 * L::WIDTH)) - 1) << first);
        }
    }

    /// Reads the leading columns for all the queries, and the rest for those that still have a row within
    /// their cut-off. Neither loop has a branch that is hard to predict.
    #[inline(always)]
    fn read_leaf<L: Lanes>(&mut self, lanes: L, terms: impl Terms, leaf: usize, queries: u64, partial: &mut [L::F]) {
        let numbers = self.tree.coordinate_map.bound.width();
        let width = self.tree.coordinate_map.width();
        let (number_columns, code_columns) = self.tree.leaf(leaf).split_at(numbers);
        let (leading, trailing) = number_columns.split_at(self.tree.coordinate_map.leading);
        let caps = &self.tree.coordinate_map.caps[numbers..];
        let mut left = queries;
        let mut passing = 0u64;
        let mut full = 0u64;
        while left != 0 {
            // Two queries share each load. The last may be its own partner.
            let pair = [left.trailing_zeros() as usize % GROUP, left.ilog2() as usize];
            left &= !(1 << pair[0] | 1 << pair[1]);
            let rows = [&self.rows[pair[0] * width..][..width], &self.rows[pair[1] * width..][..width]];
            let both = add_columns(lanes, terms, [[lanes.splat(0.0); LEAF / 4]; 2], leading, rows);
            for i in 0..2 {
                let query = pair[i];
                let mut sums = both[i];
                for (j, column) in code_columns.iter().enumerate() {
                    let x = lanes.splat(rows[i][numbers + j]);
                    let cap = lanes.splat(caps[j]);
                    for (v, sum) in sums[..LEAF / L::WIDTH].iter_mut().enumerate() {
                        let size = lanes.abs(lanes.sub(x, lanes.load(&column[v * L::WIDTH..])));
                        *sum = terms.add(lanes, *sum, lanes.min(size, cap));
                    }
                }
                let mut least = sums[0];
                let partial = &mut partial[query * LEAF / L::WIDTH..][..LEAF / L::WIDTH];
                for v in 0..LEAF / L::WIDTH {
                    least = lanes.min(least, sums[v]);
                    partial[v] = sums[v];
                }
                passing |= u64::from(lanes.below(least, lanes.splat(self.top_k.cutoffs[query])) != 0) << query;
            }
        }
        let filled = u32::MAX >> (LEAF - (self.tree.points.len() - leaf * LEAF).min(LEAF));
        while passing != 0 {
            let query = passing.trailing_zeros() as usize % GROUP;
            passing &= passing - 1;
            let rest = &self.rows[query * width + leading.len()..];
            let mut sums = [lanes.splat(0.0); LEAF / 4];
            sums[..LEAF / L::WIDTH].copy_from_slice(&partial[query * LEAF / L::WIDTH..][..LEAF / L::WIDTH]);
            let [sums] = add_columns(lanes, terms, [sums], trailing, [rest]);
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
fn outside<L: Lanes>(lanes: L, values: &[f32], &[low, high]: &[f32; 2]) -> L::F {
    let x = lanes.load(values);
    lanes.sub(x, lanes.min(lanes.max(x, lanes.splat(low)), lanes.splat(high)))
}

/// A sum for each row of a leaf. Wider vectors leave the last ones unused.
type LeafSums<L> = [<L as Lanes>::F; LEAF / 4];

#[inline(always)]
fn add_columns<L: Lanes, const QUERIES: usize>(
    lanes: L,
    terms: impl Terms,
    mut sums: [LeafSums<L>; QUERIES],
    columns: &[[f32; LEAF]],
    mut queries: [&[f32]; QUERIES],
) -> [LeafSums<L>; QUERIES] {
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
        let mut power = size;
        let mut root = size;
        let mut eighths = self.0 % 8;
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
