//! Learns every fold's scaler at once, by taking each fold out of the whole column's sums and ranks.
//! Even leave-one-out then costs one pass, and the folds can share their points and one search.

use std::{borrow::Cow, cell::OnceCell};

use rayon::prelude::*;

use super::{
    Space,
    learn::{only_scales, scaling_of},
    scaler::{Cells, Moments, cells_of},
};
use crate::{
    sample::{Sample, gather},
    search::{Norm, Points, Rulers},
    settings::{Geometry, Scaling},
    split::{FoldKind, Folds},
};

/// The sample's points and a ruler for each fold, if the folds differ in nothing but fills and factors.
pub(crate) fn shared_by_folds(geometry: &Geometry, sample: Sample, folds: &Folds) -> Option<(Points, Rulers)> {
    if folds.kind == FoldKind::Forward || !only_scales(geometry) {
        return None;
    }
    let space = Space::unscaled(geometry, sample.features);
    let columns = space.columns(sample.features, sample.rows);
    let has_gaps = || columns.numbers.iter().any(|column| sample.rows.iter().any(|&row| column[row as usize].is_nan()));
    if scaling_of(geometry) == Scaling::None && !has_gaps() {
        return Some((space.place(sample.features, sample.rows), space.rulers()));
    }
    if space.norm == Norm::Cosine {
        return None;
    }
    let learn = |column: &&[f64]| {
        let is_whole = column.len() == sample.rows.len();
        let values = if is_whole { Cow::Borrowed(*column) } else { Cow::Owned(gather(column, sample.rows)) };
        FoldedColumn::new(&values).learn(scaling_of(geometry), folds)
    };
    let learned: Vec<(Vec<f64>, Vec<f64>)> = columns.numbers.par_iter().map(learn).collect();
    let gaps = space.gaps();
    let mut rulers = Rulers::new(space.norm, learned.len(), gaps.len());
    let (mut fills, mut factors) = (vec![0.0; learned.len()], vec![0.0; learned.len()]);
    for view in 0..folds.repeats.len() * folds.count {
        for (j, column) in learned.iter().enumerate() {
            (fills[j], factors[j]) =
                (column.0.get(view).copied().unwrap_or(0.0), column.1[view] * space.numbers[j].factor);
        }
        rulers.push(&fills, &factors, &gaps);
    }
    drop(learned);
    Some((Points::new(&columns), rulers))
}

/// Where a fold holds all but this share of a column's variation, subtracting it would leave mostly rounding.
const SAFE_REMAINDER: f64 = 1e-3;

struct FoldedColumn<'a> {
    values: &'a [f64],
    whole: Moments,
    /// The positions of a smallest and a largest value.
    extremes: OnceCell<[usize; 2]>,
    /// The observed values and their positions, rising.
    sorted: OnceCell<Vec<(f64, u32)>>,
}

/// Sums over one fold, about the whole column's mean.
#[derive(Debug, Clone, Copy, Default)]
struct Part {
    observed: u32,
    missing: u32,
    sum: f64,
    squares: f64,
}

impl<'a> FoldedColumn<'a> {
    fn new(values: &'a [f64]) -> Self {
        let mut whole = Moments::of(values);
        if whole.mean.is_nan() {
            whole = cells_of(values.to_vec()).observed;
        }
        Self { values, whole, extremes: OnceCell::new(), sorted: OnceCell::new() }
    }

    /// The fill (none if the column has no gaps) and the factor in each view.
    fn learn(&self, scaling: Scaling, folds: &Folds) -> (Vec<f64>, Vec<f64>) {
        let missing = self.values.len() - self.whole.count;
        let (mut fills, mut factors) = (Vec::new(), Vec::with_capacity(folds.repeats.len() * folds.count));
        for fold_of in &folds.repeats {
            let parts = self.parts(fold_of, folds.count);
            let (sum, squares) = parts.iter().fold((0.0, 0.0), |all, part| (all.0 + part.sum, all.1 + part.squares));
            let ranks = OnceCell::new();
            for (fold, part) in (0..).zip(&parts) {
                let (count, sum) = (self.whole.count - part.observed as usize, sum - part.sum);
                let shift = sum / count as f64;
                let mut observed =
                    Moments { count, mean: self.whole.mean + shift, squares: squares - part.squares - sum * shift };
                if count == 0 || observed.squares < SAFE_REMAINDER * squares {
                    observed = cells_of(self.outside(fold_of, fold).collect()).observed;
                }
                let ranked = |rank: usize| {
                    if rank == 0 || rank + 1 == count {
                        return self.extreme(fold_of, fold, rank > 0);
                    }
                    self.ranked(&ranks.get_or_init(|| self.ranks_by_fold(fold_of, folds.count))[fold as usize], rank)
                };
                let mut cells = Cells { observed, missing: missing - part.missing as usize, ranked };
                let fill = if missing > 0 { cells.median() } else { 0.0 };
                fills.extend((missing > 0).then_some(fill));
                factors.push(cells.centre_and_factor(scaling, fill).1);
            }
        }
        (fills, factors)
    }

    fn parts(&self, fold_of: &[u32], folds: usize) -> Vec<Part> {
        let mut parts = vec![Part::default(); folds];
        for (&x, &fold) in self.values.iter().zip(fold_of) {
            let (part, deviation) = (&mut parts[fold as usize], x - self.whole.mean);
            if x.is_nan() {
                part.missing += 1;
            } else {
                part.observed += 1;
                part.sum += deviation;
                part.squares += deviation * deviation;
            }
        }
        parts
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
            sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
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
