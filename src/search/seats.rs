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
    /// For each view and point, how many of its rows the view sees, up to `MANY`. Empty if all rows are
    /// distinct, or the folds are too many.
    visible: Vec<Vec<u8>>,
    /// Without that table: for each repeat and point, the fold of its one row, or `SEVERAL`.
    lone: Vec<Vec<u32>>,
    /// For each repeat, the rows of the points that have several, by point and then fold.
    seated: Vec<Vec<u32>>,
    /// Where each point's rows start in `seated`.
    starts: Vec<u32>,
}

const SEVERAL: u32 = u32::MAX;
const MANY: u8 = u8::MAX;
const MOST_TABLED_VIEWS: usize = 128;

impl<'a> Seats<'a> {
    /// `points` holds the rows that `folds` divides.
    pub fn new(points: &'a Points, folds: &'a Folds) -> Self {
        let mut seats =
            Self { folds, points, visible: Vec::new(), lone: Vec::new(), seated: Vec::new(), starts: Vec::new() };
        if points.are_distinct() {
            return seats;
        }
        let all = || (0..points.count() as u32).map(|point| points.members(point));
        seats.starts = all().scan(0, |end, rows| Some(std::mem::replace(end, *end + rows.len() as u32))).collect();
        let seat = |fold_of: &Vec<u32>| {
            let lone = all().map(|rows| if let [row] = rows { fold_of[*row as usize] } else { SEVERAL }).collect();
            let mut seated = Vec::with_capacity(points.rows());
            let mut keys = Vec::new();
            for rows in all() {
                keys.clear();
                keys.extend(rows.iter().map(|&row| u64::from(fold_of[row as usize]) << 32 | u64::from(row)));
                keys.sort_unstable();
                seated.extend(keys.iter().map(|&key| key as u32));
            }
            (lone, seated)
        };
        (seats.lone, seats.seated) = folds.repeats.par_iter().map(seat).unzip();
        let views = folds.repeats.len() * folds.count;
        if views <= MOST_TABLED_VIEWS {
            let table = |number: usize| {
                let view = View { repeat: (number / folds.count) as u32, fold: (number % folds.count) as u32 };
                let seen = |rows: &[u32]| rows.iter().map(|&row| usize::from(seats.sees(view, row))).sum::<usize>();
                all().map(|rows| seen(rows).min(MANY.into()) as u8).collect()
            };
            seats.visible = (0..views).into_par_iter().map(table).collect();
        }
        seats
    }

    /// A point's rows, ordered by their fold in this repeat.
    #[inline]
    pub fn by_fold(&self, repeat: u32, point: u32) -> &[u32] {
        let members = self.points.members(point);
        if members.len() == 1 {
            return members;
        }
        &self.seated[repeat as usize][self.starts[point as usize] as usize..][..members.len()]
    }

    /// The part of [`Seats::by_fold`] that the view may not see.
    #[inline]
    pub fn hidden(&self, view: View, point: u32) -> std::ops::Range<usize> {
        let (rows, fold_of) = (self.by_fold(view.repeat, point), &self.folds.repeats[view.repeat as usize]);
        let start = rows.partition_point(|&row| fold_of[row as usize] < view.fold);
        if self.folds.kind == FoldKind::Forward {
            return start..rows.len();
        }
        start..start + rows[start..].partition_point(|&row| fold_of[row as usize] == view.fold)
    }

    /// Whether the view learns from the row at this position.
    #[inline]
    pub fn sees(&self, view: View, position: u32) -> bool {
        self.folds.learns_from(view.fold, self.fold_of(view.repeat, position))
    }

    #[inline]
    pub(super) fn fold_of(&self, repeat: u32, position: u32) -> u32 {
        self.folds.repeats[repeat as usize][position as usize]
    }

    /// Writes the points of `list` that the view sees, and how many of each one's rows. Returns how many.
    #[inline]
    pub(super) fn keep_visible(&self, view: View, list: &[u32], ids: &mut [u32], counts: &mut [u32]) -> usize {
        let counted = |point: u32| (self.points.members(point).len() - self.hidden(view, point).len()) as u32;
        let repeat = view.repeat as usize;
        if let Some(visible) = self.visible.get(view.number(self.folds)) {
            return keep(list, ids, counts, |point| match visible[point as usize] {
                MANY => counted(point),
                rows => u32::from(rows),
            });
        }
        let lone = self.lone.get(repeat).unwrap_or(&self.folds.repeats[repeat]);
        keep(list, ids, counts, |point| match lone[point as usize] {
            SEVERAL => counted(point),
            fold => u32::from(self.folds.learns_from(view.fold, fold)),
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
