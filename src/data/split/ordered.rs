//! Splits that follow an order, such as time, and keep equal keys together.

use super::{
    Folds,
    grouped::{Groups, renumber},
    shuffled::Strata,
};
use crate::{
    basics::{Error, Random},
    data::sample::gather,
};

/// Rows in the order of a key.
pub(crate) struct SortedKeys<'a> {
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

    /// A block for each row, of so many with about as many rows each. There must be a distinct key for each.
    pub fn even_blocks(&self, count: usize) -> Vec<u32> {
        self.cut(&(1..count).map(|block| (block * self.keys.len()).div_ceil(count)).collect::<Vec<_>>())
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

/// For each row, the time at which its group begins.
pub(super) fn group_starts(groups: &[u32], times: &[f64]) -> Vec<f64> {
    gather(&earliest(groups, times), groups)
}

/// The blocks, with [`Folds::UNUSED`] for each row that is not more than `gap` before all of the next block.
pub(super) fn trimmed(mut blocks: Vec<u32>, times: &[f64], gap: f64) -> Vec<u32> {
    let starts = earliest(&blocks, times);
    for (block, &time) in blocks.iter_mut().zip(times).filter(|(block, _)| **block != Folds::UNUSED) {
        *block = if time < starts[*block as usize + 1] - gap { *block } else { Folds::UNUSED };
    }
    blocks
}

/// Blocks for groups that overlap in time. The groups and the period are each divided in these fractions, and block
/// `b` is what the `b`-th groups have in the `b`-th period. `None` if the groups or the times are too few.
pub(super) fn crossed(
    groups: &[u32],
    times: &[f64],
    strata: &Strata,
    fractions: &[f64],
    random: &mut Random,
) -> Option<Vec<u32>> {
    let (groups, count) = renumber(groups.to_vec());
    let sorted = SortedKeys::new(times);
    (count.min(sorted.distinct()) >= fractions.len()).then_some(())?;
    let sizes: Vec<f64> = fractions.iter().map(|fraction| fraction * times.len() as f64).collect();
    let cuts: Vec<usize> = (1..sizes.len()).map(|block| sizes[..block].iter().sum::<f64>().round() as usize).collect();
    let by_group = Groups::new(&groups, strata).assign(&sizes, random);
    let block = |(by_group, by_time)| if by_group == by_time { by_time } else { Folds::UNUSED };
    Some(by_group.into_iter().zip(sorted.cut(&cuts)).map(block).collect())
}

/// The earliest time of each code, and infinity for one past the last.
fn earliest(codes: &[u32], times: &[f64]) -> Vec<f64> {
    let used = || codes.iter().zip(times).filter(|(code, _)| **code != Folds::UNUSED);
    let mut earliest = vec![f64::INFINITY; used().map(|(&code, _)| code as usize + 2).max().unwrap_or(0)];
    used().for_each(|(&code, time)| earliest[code as usize] = time.min(earliest[code as usize]));
    earliest
}

/// The rows in each of so many blocks; `None` if one is empty.
pub(super) fn block_sizes(blocks: &[u32], count: usize) -> Option<Vec<usize>> {
    let mut sizes = vec![0; count];
    blocks.iter().filter(|&&block| block != Folds::UNUSED).for_each(|&block| sizes[block as usize] += 1);
    (!sizes.contains(&0)).then_some(sizes)
}

/// Groups are taken in the order in which they begin only if that fills the blocks to this fraction of their size.
pub(super) const MIN_FRACTION: f64 = 0.25;

/// Why rows in time cannot be divided so that every block has some.
pub(super) fn no_rows_left(has_groups: bool, gap: f64) -> Error {
    if gap > 0.0 {
        let error = Error::input("the gap leaves no rows before the test rows, or in some fold").key("split.gap", None);
        return error.help(if has_groups {
            "shorten it, or remove split.group"
        } else {
            "shorten it, or use fewer folds"
        });
    }
    Error::input("there are too few groups or times for each part to have both of its own")
        .key("split.group", None)
        .help(
            "remove split.group to measure how well the future of known groups is predicted,\n\
             or remove split.time to measure how well new groups are predicted within the same period",
        )
}
