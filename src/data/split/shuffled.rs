//! Random splits of independent rows, even in every stratum.

use std::cmp::Reverse;

use crate::basics::Random;

/// The classes that a split keeps even. Without stratification all rows are in one.
pub(super) struct Strata<'a> {
    labels: Option<&'a [u32]>,
    pub sizes: Vec<usize>,
}

impl<'a> Strata<'a> {
    pub fn new(rows: usize, labels: Option<&'a [u32]>) -> Self {
        Self { labels, sizes: labels.map_or_else(|| vec![rows], counts_of) }
    }

    pub fn rows(&self) -> usize {
        self.sizes.iter().sum()
    }

    #[inline]
    pub fn of(&self, row: usize) -> usize {
        self.labels.map_or(0, |labels| labels[row] as usize)
    }

    /// Hands out `values`, which lie stratum by stratum, at random to the rows of each stratum.
    fn draw<T: Copy>(&self, mut values: Vec<T>, random: &mut Random) -> Vec<T> {
        let mut next = Vec::with_capacity(self.sizes.len());
        let mut start = 0;
        for &size in &self.sizes {
            random.shuffle(&mut values[start..start + size]);
            next.push(start);
            start += size;
        }
        let Some(labels) = self.labels else { return values };
        let take = |&label: &u32| {
            next[label as usize] += 1;
            values[next[label as usize] - 1]
        };
        labels.iter().map(take).collect()
    }
}

/// How often each code occurs.
pub fn counts_of(codes: &[u32]) -> Vec<usize> {
    let mut counts = vec![0; codes.iter().max().map_or(0, |&last| last as usize + 1)];
    codes.iter().for_each(|&code| counts[code as usize] += 1);
    counts
}

/// Picks exactly `count` rows, each stratum giving its proportion to within one row.
pub(super) fn hold_out(strata: &Strata, count: usize, random: &mut Random) -> Vec<bool> {
    let rows = strata.rows() as u64;
    let sizes = &strata.sizes;
    let quota = |stratum: usize| sizes[stratum] as u64 * count as u64;
    let mut taken: Vec<usize> = (0..sizes.len()).map(|stratum| (quota(stratum) / rows) as usize).collect();

    // The largest remainders are rounded up, but a class gives up its last training row only if it must.
    let mut order: Vec<usize> = (0..sizes.len()).filter(|&stratum| quota(stratum) % rows != 0).collect();
    random.shuffle(&mut order);
    order.sort_by_key(|&stratum| (taken[stratum] + 1 == sizes[stratum], Reverse(quota(stratum) % rows)));
    let short = count - taken.iter().sum::<usize>();
    order[..short].iter().for_each(|&stratum| taken[stratum] += 1);

    let values = sizes.iter().zip(&taken).flat_map(|(&size, &taken)| (0..size).map(move |i| i < taken));
    strata.draw(values.collect(), random)
}

/// A fold for each row. Sizes differ by at most one row, in each stratum and over all.
pub(super) fn assign_folds(strata: &Strata, folds: usize, random: &mut Random) -> Vec<u32> {
    strata.draw((0..folds as u32).cycle().take(strata.rows()).collect(), random)
}
