//! Which rows a query may have as neighbours in cross-validation: those that its fold trains on.

use std::sync::Arc;

use super::unique::UniqueRows;
use crate::{
    basics::parallel,
    data::split::{FoldKind, Folds},
};

/// One fold of one repeat. Outside cross-validation there is only the default one, which trains on every row.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fold {
    /// Which repeat.
    pub repeat: u32,
    /// Which of its folds.
    pub index: u32,
}

impl Fold {
    /// Its place among the folds of all repeats.
    #[inline]
    pub fn number(self, folds: &Folds) -> usize {
        self.repeat as usize * folds.count + self.index as usize
    }
}

/// The folds of each point's rows, where each fold trains on all the others.
#[derive(Debug)]
pub struct FoldMask<'a> {
    pub(crate) folds: &'a Folds,
    unique: Arc<UniqueRows>,
    repeats: Vec<Repeat>,
}

/// Everything is listed point by point, so that near points are near in memory.
#[derive(Debug)]
struct Repeat {
    /// Each point's rows, by fold.
    positions: Vec<u32>,
    /// The folds of those rows.
    folds: Vec<u32>,
    /// For each point and fold, how many of the point's rows the fold trains on, up to `MANY`. Empty if all rows are
    /// distinct, or the folds are too many.
    train_rows: Vec<u8>,
}

const MANY: u8 = u8::MAX;
const MOST_TABLED_FOLDS: usize = 128;

impl Repeat {
    fn new(unique: &UniqueRows, all: &Folds, fold_of: &[u32]) -> Self {
        let spans = || (0..unique.count_with_groups() as u32).map(|point| unique.span(point));
        let with_fold = |&position: &u32| u64::from(fold_of[position as usize]) << 32 | u64::from(position);
        let mut sorted: Vec<u64> = unique.all_positions().iter().map(with_fold).collect();
        spans().filter(|span| span.len() > 1).for_each(|span| sorted[span].sort_unstable());
        let (folds, positions): (Vec<u32>, _) = sorted.iter().map(|&both| ((both >> 32) as u32, both as u32)).unzip();

        let is_tabled = !unique.are_distinct() && all.repeats.len() * all.count <= MOST_TABLED_FOLDS;
        let mut train_rows = vec![0; if is_tabled { unique.count_with_groups() * all.count } else { 0 }];
        for (by_fold, span) in train_rows.chunks_exact_mut(all.count).zip(spans()) {
            let capped = |rows: usize| rows.min(MANY.into()) as u8;
            by_fold.fill(capped(span.len()));
            for held_out in folds[span.clone()].chunk_by(|a, b| a == b) {
                by_fold[held_out[0] as usize] = capped(span.len() - held_out.len());
            }
        }
        Self { positions, folds, train_rows }
    }
}

impl<'a> FoldMask<'a> {
    /// `unique` groups the rows that `folds` divides.
    pub fn new(unique: Arc<UniqueRows>, folds: &'a Folds) -> Self {
        assert_ne!(folds.kind, FoldKind::TimeSeries, "folds in time are searched one by one");
        let repeats = parallel::map(&folds.repeats, |fold_of| Repeat::new(&unique, folds, fold_of));
        Self { folds, unique, repeats }
    }

    /// Calls `each` with every fold that holds some of the point's rows, and their positions.
    #[inline]
    pub(crate) fn for_each_fold(&self, point: u32, mut each: impl FnMut(Fold, &[u32])) {
        for (repeat, Repeat { positions, folds, .. }) in (0..).zip(&self.repeats) {
            let mut rest = &positions[self.unique.span(point)];
            for same in folds[self.unique.span(point)].chunk_by(|a, b| a == b) {
                each(Fold { repeat, index: same[0] }, rest.split_off(..same.len()).unwrap_or_default());
            }
        }
    }

    /// How many of a point's rows the fold trains on.
    #[inline]
    pub(crate) fn train_rows(&self, fold: Fold, point: u32) -> u32 {
        let folds = &self.repeats[fold.repeat as usize].folds[self.unique.span(point)];
        let before = folds.partition_point(|&index| index < fold.index);
        (folds.len() - folds[before..].partition_point(|&index| index == fold.index)) as u32
    }

    /// Whether the fold trains on the row at this position.
    #[inline]
    pub fn trains_on(&self, fold: Fold, position: u32) -> bool {
        self.folds.repeats[fold.repeat as usize][position as usize] != fold.index
    }

    /// Writes those of the `points` that the fold trains on, and how many of each one's rows. Returns how many.
    #[inline]
    pub(crate) fn filter(&self, fold: Fold, points: &[u32], kept: &mut [u32], rows: &mut [u32]) -> usize {
        let Repeat { folds, train_rows, .. } = &self.repeats[fold.repeat as usize];
        if self.unique.are_distinct() {
            return filter(points, kept, rows, |point| u32::from(folds[point as usize] != fold.index));
        }
        if train_rows.is_empty() {
            return filter(points, kept, rows, |point| match folds[self.unique.span(point)] {
                [index] => u32::from(index != fold.index),
                _ => self.train_rows(fold, point),
            });
        }
        let of_fold = &train_rows[fold.index as usize..];
        let stride = self.folds.count;
        filter(points, kept, rows, |point| match of_fold[point as usize * stride] {
            MANY => self.train_rows(fold, point),
            rows => u32::from(rows),
        })
    }
}

#[inline(always)]
fn filter(points: &[u32], kept: &mut [u32], rows: &mut [u32], rows_of: impl Fn(u32) -> u32) -> usize {
    let mut count = 0;
    for &point in points {
        let its_rows = rows_of(point);
        kept[count] = point;
        rows[count] = its_rows;
        count += usize::from(its_rows > 0);
    }
    count
}
