//! The targets of many rows, added up once so that no query has to list them.

use crate::{data::split::Folds, knn::neighbors::Fold};

/// The rows of one class, the sum of their sample weights, and the weighted sum of their targets. Regression has the one class 0.
#[derive(Debug, Clone, Copy)]
pub(super) struct Total {
    pub class: u32,
    pub rows: u32,
    pub weight: f64,
    pub sum: f64,
}

impl Total {
    /// Less some of its rows.
    pub fn without(self, part: &Self) -> Self {
        let weight = self.weight - part.weight;
        // Where only rows of weight 0 are left, rounding must not give them any.
        let weight = if weight > 1e-13 * self.weight { weight } else { 0.0 };
        Self { rows: self.rows - part.rows, weight, sum: self.sum - part.sum, ..self }
    }
}

#[derive(Debug)]
pub(super) struct Totals {
    all: Vec<Total>,
    /// What each fold holds out of each class, sorted.
    held_out: Vec<(Fold, Total)>,
}

impl Totals {
    /// From each row's class, target and position. `weight` gives the sample weight at a position.
    pub fn new(mut rows: Vec<(u32, f64, u32)>, weight: impl Fn(u32) -> f64, folds: Option<&Folds>) -> Self {
        // Sums in sorted order do not depend on the order of rows.
        rows.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)).then(weight(a.2).total_cmp(&weight(b.2))));
        let total = |rows: &[(u32, f64, u32)]| Total {
            class: rows[0].0,
            rows: rows.len() as u32,
            weight: rows.iter().map(|row| weight(row.2)).sum(),
            sum: rows.iter().map(|row| weight(row.2) * row.1).sum(),
        };
        let mut held_out = Vec::new();
        for (repeat, fold_of) in (0..).zip(folds.map_or(&[][..], |folds| &folds.repeats)) {
            let fold = |row: &(u32, f64, u32)| fold_of[row.2 as usize];
            let mut rows = rows.clone();
            rows.sort_by_key(fold);
            let runs = rows.chunk_by(|a, b| (a.0, fold(a)) == (b.0, fold(b)));
            held_out.extend(runs.map(|run| (Fold { repeat, index: fold(&run[0]) }, total(run))));
        }
        Self { all: rows.chunk_by(|a, b| a.0 == b.0).map(total).collect(), held_out }
    }

    /// Those of the rows that the fold trains on, by rising class.
    #[inline]
    pub fn in_fold(&self, fold: Fold) -> impl Iterator<Item = Total> {
        let mut held_out = self.held_out[self.held_out.partition_point(|it| it.0 < fold)..].iter().peekable();
        self.all.iter().map(move |&all| match held_out.next_if(|it| it.0 == fold && it.1.class == all.class) {
            Some((_, less)) => all.without(less),
            None => all,
        })
    }

    /// That of the class's rows that the fold trains on.
    pub fn of_class(&self, fold: Fold, class: u32) -> Total {
        let none = Total { class, rows: 0, weight: 0.0, sum: 0.0 };
        let all = self.all.binary_search_by_key(&class, |it| it.class).map_or(none, |at| self.all[at]);
        let held_out = self.held_out.binary_search_by_key(&(fold, class), |it| (it.0, it.1.class));
        held_out.map_or(all, |at| all.without(&self.held_out[at].1))
    }
}
