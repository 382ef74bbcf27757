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
    search::{Norm, Points, Ruler, Rulers},
    settings::{Geometry, Scaling},
    split::{FoldKind, Folds},
};

/// The sample's points and a ruler for each fold, if the folds differ in nothing but their scalers.
pub(crate) fn shared_by_folds(geometry: &Geometry, sample: Sample, folds: &Folds) -> Option<(Points, Rulers)> {
    if folds.kind == FoldKind::Forward || !only_scales(geometry) {
        return None;
    }
    let space = Space::unscaled(geometry, sample.features);
    let columns = space.columns(sample.features, sample.rows);
    let has_gaps = || columns.numbers.iter().any(|column| sample.rows.iter().any(|&row| column[row as usize].is_nan()));
    let is_fixed = scaling_of(geometry) == Scaling::None && !has_gaps();
    let is_cosine = space.norm == Norm::Cosine;
    if is_cosine && (space.centres_rows || repeats_directions(geometry, sample)) {
        return is_fixed.then(|| (space.place(sample.features, sample.rows), space.rulers()));
    }
    let gaps = space.gaps();
    let weights: Vec<f64> = space.numbers.iter().map(|scale| scale.factor).collect();
    let unscaled = Ruler { norm: space.norm, fills: &[], centres: &[], factors: &weights, gaps: &gaps };
    if is_fixed {
        return Some((Points::new(&columns), Rulers::one(unscaled)));
    }
    let learn = |column: &&[f64]| {
        let is_whole = column.len() == sample.rows.len();
        let values = if is_whole { Cow::Borrowed(*column) } else { Cow::Owned(gather(column, sample.rows)) };
        FoldedColumn::new(&values).learn(scaling_of(geometry), folds, is_cosine)
    };
    let learned: Vec<Learned> = columns.numbers.par_iter().map(learn).collect();
    let [mut fills, mut centres, mut factors] = [(); 3].map(|()| vec![0.0; learned.len()]);
    let mut rulers: Option<Rulers> = None;
    for view in 0..folds.repeats.len() * folds.count {
        for (j, column) in learned.iter().enumerate() {
            fills[j] = column.fills.get(view).copied().unwrap_or(0.0);
            centres[j] = column.centres.get(view).copied().unwrap_or(0.0);
            factors[j] = column.factors[view] * weights[j];
        }
        let ruler = Ruler { fills: &fills, centres: &centres, factors: &factors, ..unscaled };
        match &mut rulers {
            Some(rulers) => rulers.push(ruler),
            None => rulers = Some(Rulers::one(ruler)),
        }
    }
    drop(learned);
    Some((Points::new(&columns), rulers?))
}

/// Whether many different rows have one direction, as they do in one column, or in columns that are mostly 0.
/// Only a model's own points merge them, and unmerged their ties would make lists as long as the data.
fn repeats_directions(geometry: &Geometry, sample: Sample) -> bool {
    let rows: Vec<u32> = sample.rows.iter().copied().step_by(sample.rows.len().div_ceil(200)).collect();
    let space = Space::learn(geometry, Sample { rows: &rows, ..sample }, 0);
    let distinct = Points::new(&space.columns(sample.features, &rows)).count();
    space.place(sample.features, &rows).count() + rows.len() / 20 < distinct
}

/// What one column learned in each view. A list that nothing will read is empty.
#[derive(Default)]
struct Learned {
    fills: Vec<f64>,
    centres: Vec<f64>,
    factors: Vec<f64>,
}

/// Where a fold holds all but this share of a column's variation, subtracting it would leave mostly rounding.
const SAFE_REMAINDER: f64 = 1e-3;

struct FoldedColumn<'a> {
    values: &'a [f64],
    observed: usize,
    /// A round number near the mean. Sums of whole numbers about it are exact, so a row at a fold's centre is at 0.
    pivot: f64,
    /// The positions of a smallest and a largest value.
    extremes: OnceCell<[usize; 2]>,
    /// The observed values and their positions, rising.
    sorted: OnceCell<Vec<(f64, u32)>>,
}

/// Sums over one fold, about the pivot.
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
        let deviation = (whole.squares / whole.count as f64).sqrt();
        let step = libm::scalbn(1.0, libm::ilogb(deviation).saturating_sub(4));
        let pivot = Some((whole.mean / step).round() * step).filter(|pivot| pivot.is_finite()).unwrap_or(whole.mean);
        Self { values, observed: whole.count, pivot, extremes: OnceCell::new(), sorted: OnceCell::new() }
    }

    fn learn(&self, scaling: Scaling, folds: &Folds, with_centres: bool) -> Learned {
        let (missing, mut learned) = (self.values.len() - self.observed, Learned::default());
        learned.factors.reserve(folds.repeats.len() * folds.count);
        for fold_of in &folds.repeats {
            let parts = self.parts(fold_of, folds.count);
            let (sum, squares) = parts.iter().fold((0.0, 0.0), |all, part| (all.0 + part.sum, all.1 + part.squares));
            let ranks = OnceCell::new();
            for (fold, part) in (0..).zip(&parts) {
                let (count, sum) = (self.observed - part.observed as usize, sum - part.sum);
                let shift = sum / count as f64;
                let mut observed =
                    Moments { count, mean: self.pivot + shift, squares: squares - part.squares - sum * shift };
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
                let (centre, factor) = cells.centre_and_factor(scaling, fill);
                learned.fills.extend((missing > 0).then_some(fill));
                learned.centres.extend(with_centres.then_some(centre));
                learned.factors.push(factor);
            }
        }
        learned
    }

    fn parts(&self, fold_of: &[u32], folds: usize) -> Vec<Part> {
        let mut parts = vec![Part::default(); folds];
        for (&x, &fold) in self.values.iter().zip(fold_of) {
            let (part, deviation) = (&mut parts[fold as usize], x - self.pivot);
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
