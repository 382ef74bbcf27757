//! The targets of many rows, added up once so that no query has to list them.

use crate::{data::split::Folds, knn::neighbors::Fold};

/// The rows of one class, and the sum of their targets. Regression has the one class 0.
#[derive(Debug, Clone, Copy)]
pub(super) struct Total {
    pub class: u32,
    pub rows: u32,
    pub sum: f64,
}

#[derive(Debug)]
pub(super) struct Totals {
    all: Vec<Total>,
    /// What each fold holds out of each class, sorted.
    held_out: Vec<(Fold, Total)>,
}

impl Totals {
    /// From each row's class, target and position.
    pub fn new(mut rows: Vec<(u32, f64, u32)>, folds: Option<&Folds>) -> Self {
        // Sums in sorted order do not depend on the order of rows.
        rows.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let total = |rows: &[(u32, f64, u32)]| Total {
            class: rows[0].0,
            rows: rows.len() as u32,
            sum: rows.iter().map(|row| row.1).sum(),
        };
        let mut held_out = Vec::new();
        for (repeat, fold_of) in (0..).zip(folds.map_or(&[][..], |folds| &folds.repeats)) {
            let in_fold = |&(class, target, position): &(u32, f64, u32)| (class, target, fold_of[position as usize]);
            let mut rows: Vec<_> = rows.iter().map(in_fold).collect();
            rows.sort_by_key(|row| row.2);
            let runs = rows.chunk_by(|a, b| (a.0, a.2) == (b.0, b.2));
            held_out.extend(runs.map(|run| (Fold { repeat, index: run[0].2 }, total(run))));
        }
        Self { all: rows.chunk_by(|a, b| a.0 == b.0).map(total).collect(), held_out }
    }

    /// Those of the rows that the fold trains on, by rising class.
    #[inline]
    pub fn in_fold(&self, fold: Fold) -> impl Iterator<Item = Total> {
        let mut held_out = self.held_out[self.held_out.partition_point(|it| it.0 < fold)..].iter().peekable();
        self.all.iter().map(move |&all| match held_out.next_if(|it| it.0 == fold && it.1.class == all.class) {
            Some((_, less)) => Total { rows: all.rows - less.rows, sum: all.sum - less.sum, ..all },
            None => all,
        })
    }

    /// How many rows of the class the fold trains on.
    pub fn rows(&self, fold: Fold, class: u32) -> u32 {
        let all = self.all.binary_search_by_key(&class, |it| it.class).map_or(0, |at| self.all[at].rows);
        let held_out = self.held_out.binary_search_by_key(&(fold, class), |it| (it.0, it.1.class));
        all - held_out.map_or(0, |at| self.held_out[at].1.rows)
    }
}
