//! Puts rows in the order of a k-d tree's leaves, so that near rows come together.

use crate::basics::parallel;

/// Rows in a leaf. Only the last leaf holds fewer.
pub(super) const LEAF: usize = 32;

/// Where a node splits its rows.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct NodeSplit {
    pub column: u32,
    pub value: f32,
}

/// The leaf at which a node over these leaves is split in two. Each split is stored under that leaf.
#[inline(always)]
pub(super) fn halfway(start: usize, end: usize) -> usize {
    start + (end - start).div_ceil(2)
}

/// The caps of some number columns, and then of categories whose mismatches cost this much.
pub(super) fn caps(numbers: usize, mismatches: &[f64]) -> Vec<f32> {
    std::iter::repeat_n(f32::INFINITY, numbers).chain(mismatches.iter().map(|&mismatch| mismatch as f32)).collect()
}

/// Sets codes farther apart than any cap, so that a capped difference is either 0 or the cap.
#[inline]
pub(super) fn place_codes(codes: &[u32], to: &mut [f32]) {
    to.iter_mut().zip(codes).for_each(|(to, &code)| *to = code as f32 * (1u64 << 40) as f32);
}

/// Rows of 32-bit coordinates. A difference in column j counts for at most `caps[j]`.
#[derive(Clone, Copy)]
pub(super) struct Coordinates<'a> {
    pub cells: &'a [f32],
    pub caps: &'a [f32],
}

impl Coordinates<'_> {
    /// The rows in leaf order, and the splits.
    pub fn reorder(self) -> (Vec<u32>, Vec<NodeSplit>) {
        let count = self.cells.len() / self.caps.len();
        let mut rows: Vec<u64> = (0..count as u64).collect();
        let mut splits = vec![NodeSplit::default(); count.div_ceil(LEAF)];
        self.split(&mut rows, &mut splits);
        (rows.into_iter().map(|row| row as u32).collect(), splits)
    }

    fn row(&self, entry: u64) -> &[f32] {
        &self.cells[entry as u32 as usize * self.caps.len()..][..self.caps.len()]
    }

    /// Each entry is a row in its low half, and a sort key in its high half.
    fn split(self, rows: &mut [u64], splits: &mut [NodeSplit]) {
        if splits.len() < 2 {
            return;
        }
        let column = self.widest_column(rows);
        for entry in rows.iter_mut() {
            let bits = self.row(*entry)[column].to_bits();
            let key = bits ^ ((bits as i32 >> 31) as u32 | 1 << 31);
            *entry = u64::from(key) << 32 | u64::from(*entry as u32);
        }
        let half = halfway(0, splits.len());
        let (_, &mut first_above, _) = rows.select_nth_unstable(half * LEAF);
        splits[half] = NodeSplit { column: column as u32, value: self.row(first_above)[column] };
        let is_large = rows.len() > 2048;
        let (low_rows, high_rows) = rows.split_at_mut(half * LEAF);
        let (low_cuts, high_cuts) = splits.split_at_mut(half);
        if is_large {
            parallel::join(|| self.split(low_rows, low_cuts), || self.split(high_rows, high_cuts));
        } else {
            self.split(low_rows, low_cuts);
            self.split(high_rows, high_cuts);
        }
    }

    /// The column in which some pairs of these rows differ most.
    fn widest_column(&self, rows: &[u64]) -> usize {
        let (first, second) = rows.split_at(rows.len() / 2);
        let mut spreads = vec![0.0f32; self.caps.len()];
        // Pairs are taken from opposite ends, as the rows are partly sorted by an earlier split.
        let step = (first.len() / 64).max(1);
        for (&a, &b) in first.iter().step_by(step).zip(second.iter().rev().step_by(step)) {
            for (((spread, x), y), &cap) in spreads.iter_mut().zip(self.row(a)).zip(self.row(b)).zip(self.caps) {
                let size = (x - y).abs();
                *spread += if size < cap { size } else { cap };
            }
        }
        (0..spreads.len()).max_by(|&a, &b| spreads[a].total_cmp(&spreads[b])).unwrap_or(0)
    }
}
