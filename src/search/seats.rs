//! Which rows a query may have as neighbours: those that its fold learns from.

use rayon::prelude::*;

use super::Points;
use crate::split::{FoldKind, Folds};

/// One fold of one repeat. Outside cross-validation there is only the default one, which sees every row.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct View {
    /// Which repeat.
    pub repeat: u32,
    /// Which of its folds.
    pub fold: u32,
}

impl View {
    /// Views are numbered repeat by repeat.
    #[inline]
    pub fn number(self, folds: &Folds) -> usize {
        self.repeat as usize * folds.count + self.fold as usize
    }
}

/// The folds of each point's rows.
#[derive(Debug)]
pub struct Seats<'a> {
    pub(crate) folds: &'a Folds,
    points: &'a Points,
    repeats: Vec<Seating>,
}

/// One repeat. Everything is listed point by point, so that near points are near in memory.
#[derive(Debug, Default)]
struct Seating {
    /// Each point's rows, by fold.
    rows: Vec<u32>,
    /// The folds of those rows.
    folds: Vec<u32>,
    /// For each point and fold, how many of the point's rows the fold sees, up to `MANY`. Empty if all rows are
    /// distinct, or the folds are too many.
    visible: Vec<u8>,
}

const MANY: u8 = u8::MAX;
const MOST_TABLED_VIEWS: usize = 128;

impl Seating {
    fn new(points: &Points, folds: &Folds, fold_of: &[u32]) -> Self {
        let spans = || (0..points.count() as u32).map(|point| points.span(point));
        let seat = |&row: &u32| u64::from(fold_of[row as usize]) << 32 | u64::from(row);
        let mut seats: Vec<u64> = points.all_members().iter().map(seat).collect();
        spans().filter(|span| span.len() > 1).for_each(|span| seats[span].sort_unstable());
        let mut seating = Self::default();
        (seating.folds, seating.rows) = seats.iter().map(|&seat| ((seat >> 32) as u32, seat as u32)).unzip();
        if points.are_distinct() || folds.repeats.len() * folds.count > MOST_TABLED_VIEWS {
            return seating;
        }
        seating.visible = vec![0; points.count() * folds.count];
        for (visible, span) in seating.visible.chunks_exact_mut(folds.count).zip(spans()) {
            let capped = |rows: usize| rows.min(MANY.into()) as u8;
            visible.fill(if folds.kind == FoldKind::TimeSeries { 0 } else { capped(span.len()) });
            let mut so_far = 0;
            for of_fold in seating.folds[span.clone()].chunk_by(|a, b| a == b) {
                so_far += of_fold.len();
                match folds.kind {
                    FoldKind::TimeSeries => visible[of_fold[0] as usize + 1..].fill(capped(so_far)),
                    _ => visible[of_fold[0] as usize] = capped(span.len() - of_fold.len()),
                }
            }
        }
        seating
    }
}

impl<'a> Seats<'a> {
    /// `points` holds the rows that `folds` divides.
    pub fn new(points: &'a Points, folds: &'a Folds) -> Self {
        let repeats = folds.repeats.par_iter().map(|fold_of| Seating::new(points, folds, fold_of)).collect();
        Self { folds, points, repeats }
    }

    /// A point's rows, ordered by their fold in this repeat.
    #[inline]
    pub fn by_fold(&self, repeat: u32, point: u32) -> &[u32] {
        &self.repeats[repeat as usize].rows[self.points.span(point)]
    }

    /// The folds of [`Seats::by_fold`].
    #[inline]
    pub(super) fn folds_of(&self, repeat: u32, point: u32) -> &[u32] {
        &self.repeats[repeat as usize].folds[self.points.span(point)]
    }

    /// The part of [`Seats::by_fold`] that the view may not see.
    #[inline]
    pub fn hidden(&self, view: View, point: u32) -> std::ops::Range<usize> {
        let folds = self.folds_of(view.repeat, point);
        let start = folds.partition_point(|&fold| fold < view.fold);
        if self.folds.kind == FoldKind::TimeSeries {
            return start..folds.len();
        }
        start..start + folds[start..].partition_point(|&fold| fold == view.fold)
    }

    /// Whether the view learns from the row at this position.
    #[inline]
    pub fn sees(&self, view: View, position: u32) -> bool {
        self.folds.learns_from(view.fold, self.folds.repeats[view.repeat as usize][position as usize])
    }

    /// Writes the points of `list` that the view sees, and how many of each one's rows. Returns how many.
    #[inline]
    pub(super) fn keep_visible(&self, view: View, list: &[u32], ids: &mut [u32], counts: &mut [u32]) -> usize {
        let Seating { folds, visible, .. } = &self.repeats[view.repeat as usize];
        let counted = |point: u32| (self.points.span(point).len() - self.hidden(view, point).len()) as u32;
        let lone = |fold: u32| u32::from(self.folds.learns_from(view.fold, fold));
        if self.points.are_distinct() {
            return keep(list, ids, counts, |point| lone(folds[point as usize]));
        }
        if visible.is_empty() {
            return keep(list, ids, counts, |point| match folds[self.points.span(point)] {
                [fold] => lone(fold),
                _ => counted(point),
            });
        }
        let (of_view, stride) = (&visible[view.fold as usize..], self.folds.count);
        keep(list, ids, counts, |point| match of_view[point as usize * stride] {
            MANY => counted(point),
            rows => u32::from(rows),
        })
    }
}

#[inline(always)]
fn keep(list: &[u32], ids: &mut [u32], counts: &mut [u32], rows_of: impl Fn(u32) -> u32) -> usize {
    let mut kept = 0;
    for &point in list {
        let rows = rows_of(point);
        (ids[kept], counts[kept]) = (point, rows);
        kept += usize::from(rows > 0);
    }
    kept
}
