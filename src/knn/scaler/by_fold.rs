//! One column's scaler in each fold.

use std::cell::OnceCell;

use super::{
    column::{Summary, summarise},
    sums::{Scaler, Sums, pivot_of},
};
use crate::{data::split::Folds, knn::settings::Scaling};

/// One column's scaler in each fold. A list that nothing will read is empty, as the folds may be thousands.
#[derive(Default)]
pub struct FoldScalers {
    pub fills: Vec<f64>,
    pub centres: Vec<f64>,
    pub factors: Vec<f64>,
}

impl FoldScalers {
    pub fn fit(values: &[f64], scaling: Scaling, folds: &Folds, with_centres: bool) -> Self {
        let column =
            FoldedColumn { values, pivot: pivot_of(values), extremes: OnceCell::new(), sorted: OnceCell::new() };
        column.fit(scaling, folds, with_centres)
    }
}

struct FoldedColumn<'a> {
    values: &'a [f64],
    pivot: f64,
    /// The positions of a smallest and a largest value.
    extremes: OnceCell<[usize; 2]>,
    /// The observed values and their positions, rising.
    sorted: OnceCell<Vec<(f64, u32)>>,
}

impl FoldedColumn<'_> {
    fn fit(&self, scaling: Scaling, folds: &Folds, with_centres: bool) -> FoldScalers {
        let mut scalers = FoldScalers::default();
        scalers.factors.reserve(folds.repeats.len() * folds.count);
        for fold_of in &folds.repeats {
            let mut parts = vec![Sums::default(); folds.count];
            for (&x, &fold) in self.values.iter().zip(fold_of) {
                parts[fold as usize] = parts[fold as usize].plus(Sums::of_cell(x, self.pivot));
            }
            let whole = parts.iter().copied().fold(Sums::default(), Sums::plus);
            let ranks = OnceCell::new();
            for (fold, &part) in (0..).zip(&parts) {
                let from_scratch = || summarise(self.outside(fold_of, fold).collect()).observed;
                let observed = whole.dispersion_without(part, self.pivot).unwrap_or_else(from_scratch);
                let ranked = |rank: usize| {
                    if rank == 0 || rank + 1 == observed.count {
                        return self.extreme(fold_of, fold, rank > 0);
                    }
                    self.ranked(&ranks.get_or_init(|| self.ranks_by_fold(fold_of, folds.count))[fold as usize], rank)
                };
                let cells = Summary { observed, missing: whole.missing - part.missing, ranked };
                let Scaler { fill, centre, factor } = Scaler::fit(cells, whole, scaling);
                scalers.fills.extend((whole.missing > 0).then_some(fill));
                scalers.centres.extend(with_centres.then_some(centre));
                scalers.factors.push(factor);
            }
        }
        scalers
    }

    fn outside(&self, fold_of: &[u32], fold: u32) -> impl Iterator<Item = f64> {
        self.values.iter().zip(fold_of).filter(move |cell| *cell.1 != fold).map(|cell| *cell.0)
    }

    /// The smallest or largest value outside the fold. Only the fold that holds the whole column's has to look.
    fn extreme(&self, fold_of: &[u32], fold: u32, largest: bool) -> f64 {
        let pick = if largest { f64::max } else { f64::min };
        let position = self.extremes.get_or_init(|| {
            [f64::min, f64::max].map(|pick| {
                let extreme = self.values.iter().copied().fold(f64::NAN, pick);
                self.values.iter().position(|&x| x == extreme).unwrap_or(0)
            })
        })[usize::from(largest)];
        if fold_of[position] == fold { self.outside(fold_of, fold).fold(f64::NAN, pick) } else { self.values[position] }
    }

    fn sorted(&self) -> &[(f64, u32)] {
        self.sorted.get_or_init(|| {
            let mut sorted: Vec<(f64, u32)> =
                self.values.iter().copied().zip(0..).filter(|cell| !cell.0.is_nan()).collect();
            sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
            sorted
        })
    }

    /// For each of a fold's values, rising, how many values outside the fold come before it.
    fn ranks_by_fold(&self, fold_of: &[u32], folds: usize) -> Vec<Vec<u32>> {
        let mut ranks = vec![Vec::new(); folds];
        for (rank, cell) in (0..).zip(self.sorted()) {
            let of_fold = &mut ranks[fold_of[cell.1 as usize] as usize];
            of_fold.push(rank - of_fold.len() as u32);
        }
        ranks
    }

    /// The value of a rank among those outside a fold.
    fn ranked(&self, removed: &[u32], rank: usize) -> f64 {
        self.sorted()[rank + removed.partition_point(|&before| before as usize <= rank)].0
    }
}
