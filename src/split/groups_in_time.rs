//! Splits that keep both groups apart and time in order. A group belongs to the part in which it begins, and its rows
//! after the end of that part fit neither side.

use super::{Folds, ordered::SortedKeys};
use crate::basics::Error;

/// Each row's time, and the time at which its group begins.
pub(super) struct GroupsInTime {
    times: Vec<f64>,
    pub starts: Vec<f64>,
}

impl GroupsInTime {
    pub fn new(groups: &[u32], times: Vec<f64>) -> Self {
        let mut start_of = vec![f64::INFINITY; groups.iter().max().map_or(0, |&last| last as usize + 1)];
        groups
            .iter()
            .zip(&times)
            .for_each(|(&group, time)| start_of[group as usize] = time.min(start_of[group as usize]));
        Self { starts: groups.iter().map(|&group| start_of[group as usize]).collect(), times }
    }

    /// As [`SortedKeys::cut`] of the starts, with [`Folds::UNUSED`] for a row that is not before the next block.
    pub fn cut(&self, sorted: &SortedKeys, wanted: &[usize]) -> Vec<u32> {
        let (mut blocks, mut starts) = (sorted.cut(wanted), vec![f64::INFINITY; wanted.len() + 2]);
        blocks
            .iter()
            .zip(&self.starts)
            .for_each(|(&block, start)| starts[block as usize] = start.min(starts[block as usize]));
        for (block, &time) in blocks.iter_mut().zip(&self.times) {
            *block = if time < starts[*block as usize + 1] { *block } else { Folds::UNUSED };
        }
        blocks
    }
}

/// The share of the rows that are in a block.
pub(super) fn used_share(blocks: &[u32]) -> f64 {
    blocks.iter().filter(|&&block| block != Folds::UNUSED).count() as f64 / blocks.len() as f64
}

/// With a smaller share of the rows before the test rows, or in the folds, a score says little about the final model.
pub(super) const LEAST_SHARE: f64 = 0.25;

pub(super) fn too_much_overlap() -> Error {
    Error::input("the groups overlap so much in time that few rows come before those of a new group")
        .key("split.group", None)
        .help(
            "remove split.group to measure how well the future of known groups is predicted,\n\
             or remove split.time to measure how well new groups are predicted within the same period",
        )
}
