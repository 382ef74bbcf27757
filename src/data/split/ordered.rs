//! Splits that follow an order, such as time, and keep equal keys together.

use super::Folds;
use crate::{basics::Error, data::sample::gather};

/// Rows in the order of a key.
pub(super) struct SortedKeys<'a> {
    keys: &'a [f64],
    /// Each distinct key, in rising order, with the number of rows before it.
    steps: Vec<(f64, usize)>,
}

impl<'a> SortedKeys<'a> {
    pub fn new(keys: &'a [f64]) -> Self {
        let mut sorted = keys.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let first_of_its_kind = |&i: &usize| i == 0 || sorted[i] != sorted[i - 1];
        Self { keys, steps: (0..sorted.len()).filter(first_of_its_kind).map(|i| (sorted[i], i)).collect() }
    }

    pub fn distinct(&self) -> usize {
        self.steps.len()
    }

    /// A block for each row, with the cuts as near as they can be to having `wanted` rows before them.
    /// There must be more distinct keys than cuts; no block is empty.
    pub fn cut(&self, wanted: &[usize]) -> Vec<u32> {
        let mut starts = Vec::with_capacity(wanted.len());
        let mut earliest = 1;
        for (i, &rows) in wanted.iter().enumerate() {
            let after = self.steps.partition_point(|step| step.1 < rows).clamp(1, self.distinct() - 1);
            let miss = |step: usize| self.steps[step].1.abs_diff(rows);
            let nearest = if miss(after - 1) <= miss(after) { after - 1 } else { after };
            let step = nearest.clamp(earliest, self.distinct() - (wanted.len() - i));
            starts.push(self.steps[step].0);
            earliest = step + 1;
        }
        self.keys.iter().map(|key| starts.partition_point(|start| start <= key) as u32).collect()
    }
}

/// Each row's time, and the time at which its group begins. A group belongs to the part in which it begins, and its
/// rows after the end of that part fit neither side.
pub(super) struct GroupsInTime {
    times: Vec<f64>,
    pub starts: Vec<f64>,
}

impl GroupsInTime {
    pub fn new(groups: &[u32], times: Vec<f64>) -> Self {
        Self { starts: gather(&earliest(groups, &times), groups), times }
    }

    /// As [`SortedKeys::cut`] of the starts, with [`Folds::UNUSED`] for a row that is not before the next block.
    pub fn cut(&self, sorted: &SortedKeys, wanted: &[usize]) -> Vec<u32> {
        let mut blocks = sorted.cut(wanted);
        let starts = earliest(&blocks, &self.starts);
        for (block, &time) in blocks.iter_mut().zip(&self.times) {
            *block = if time < starts[*block as usize + 1] { *block } else { Folds::UNUSED };
        }
        blocks
    }
}

/// The earliest time of each code, and infinity for one past the last.
fn earliest(codes: &[u32], times: &[f64]) -> Vec<f64> {
    let mut earliest = vec![f64::INFINITY; codes.iter().max().map_or(0, |&last| last as usize + 2)];
    codes.iter().zip(times).for_each(|(&code, time)| earliest[code as usize] = time.min(earliest[code as usize]));
    earliest
}

/// The fraction of the rows that are in a block.
pub(super) fn used_fraction(blocks: &[u32]) -> f64 {
    blocks.iter().filter(|&&block| block != Folds::UNUSED).count() as f64 / blocks.len() as f64
}

/// With a smaller fraction of the rows before the test rows, or in the folds, a score says little about the final model.
pub(super) const MIN_FRACTION: f64 = 0.25;

pub(super) fn too_much_overlap() -> Error {
    Error::input("the groups overlap so much in time that few rows come before those of a new group")
        .key("split.group", None)
        .help(
            "remove split.group to measure how well the future of known groups is predicted,\n\
             or remove split.time to measure how well new groups are predicted within the same period",
        )
}
