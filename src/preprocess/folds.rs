//! Where folds differ only in their scalers, they share one set of points, and so one search.

use std::borrow::Cow;

use rayon::prelude::*;

use super::{
    NumberScale, Preprocessor,
    learn::{only_scales, scaling_in},
};
use crate::{
    sample::{Sample, gather},
    scaler::{FoldScalers, LeaveOneOutScaler},
    search::{FoldDistances, Norm, Points, ScaledDistance},
    settings::{Geometry, Scaling},
    split::{FoldKind, Folds},
};

/// The sample's points and a scaled distance for each fold, if the folds differ in nothing but their scalers.
pub(crate) fn shared_by_folds(geometry: &Geometry, sample: Sample, folds: &Folds) -> Option<(Points, FoldDistances)> {
    if folds.kind == FoldKind::TimeSeries || !only_scales(geometry) {
        return None;
    }
    let preprocessor = Preprocessor::unscaled(geometry, sample.features);
    let columns = preprocessor.columns(sample.features, sample.rows);
    let lacks = |scale: &NumberScale| {
        sample.rows.iter().any(|&row| sample.features.columns[scale.feature].number(row, 0).is_nan())
    };
    let scaling = scaling_in(geometry, sample.features);
    let is_fixed = scaling == Scaling::None && !preprocessor.numbers.iter().filter(|it| it.coordinate == 0).any(lacks);
    let is_cosine = preprocessor.norm == Norm::Cosine;
    if is_cosine && (preprocessor.centres_rows || repeats_directions(geometry, sample)) {
        return is_fixed.then(|| (preprocessor.transform(sample.features, sample.rows), preprocessor.distances()));
    }
    let mismatches = preprocessor.mismatches();
    let weights: Vec<f64> = preprocessor.numbers.iter().map(|scale| scale.factor).collect();
    let unscaled = ScaledDistance {
        norm: preprocessor.norm,
        fills: &[],
        centres: &[],
        factors: &weights,
        mismatches: &mismatches,
    };
    if is_fixed {
        return Some((Points::new(&columns), FoldDistances::one(unscaled)));
    }
    if !columns.vectors.is_empty() {
        return learned_in_each_fold(geometry, sample, folds).map(|distances| (Points::new(&columns), distances));
    }
    let values = columns.numbers.par_iter().map(|&column| match column.len() == sample.rows.len() {
        true => Cow::Borrowed(column),
        false => Cow::Owned(gather(column, sample.rows)),
    });
    if folds.kind == FoldKind::LeaveOneOut {
        let scalers: Vec<_> =
            values.zip(&weights).map(|(values, &weight)| LeaveOneOutScaler::new(&values, scaling, weight)).collect();
        let points = Points::new(&columns);
        let distances = FoldDistances::leaving_out(&points, unscaled, scalers);
        return Some((points, distances));
    }
    let scalers = values.map(|values| FoldScalers::fit(&values, scaling, folds, is_cosine)).collect();
    let distances = tabled(scalers, unscaled, folds.repeats.len() * folds.count)?;
    Some((Points::new(&columns), distances))
}

/// A vector's scale is not found from sums by fold, so each fold passes over its own rows. `None` for too many folds.
fn learned_in_each_fold(geometry: &Geometry, sample: Sample, folds: &Folds) -> Option<FoldDistances> {
    let count = Some(folds.repeats.len() * folds.count).filter(|&count| count <= 1000)?;
    let learn = |fold: usize| {
        let rows = &gather(sample.rows, &folds.train(fold / folds.count, (fold % folds.count) as u32));
        Preprocessor::learn(geometry, Sample { rows, ..sample }, 0)
    };
    let all: Vec<Preprocessor> = (0..count).into_par_iter().map(learn).collect();
    let mut distances = all[0].distances();
    all[1..].iter().for_each(|other| other.with_distance(|scaled| distances.push(scaled)));
    Some(distances)
}

/// The factors of `unscaled` are the columns' weights.
fn tabled(columns: Vec<FoldScalers>, unscaled: ScaledDistance, fold_count: usize) -> Option<FoldDistances> {
    let [mut fills, mut centres, mut factors] = [(); 3].map(|()| vec![0.0; columns.len()]);
    let mut distances: Option<FoldDistances> = None;
    for fold in 0..fold_count {
        for (j, column) in columns.iter().enumerate() {
            fills[j] = column.fills.get(fold).copied().unwrap_or(0.0);
            centres[j] = column.centres.get(fold).copied().unwrap_or(0.0);
            factors[j] = column.factors[fold] * unscaled.factors[j];
        }
        let scaled = ScaledDistance { fills: &fills, centres: &centres, factors: &factors, ..unscaled };
        match &mut distances {
            Some(distances) => distances.push(scaled),
            None => distances = Some(FoldDistances::one(scaled)),
        }
    }
    distances
}

/// Whether many different rows have one direction, as they do in one column, or in columns that are mostly 0.
/// Only a model's own points merge them, and unmerged their ties would make lists as long as the data.
fn repeats_directions(geometry: &Geometry, sample: Sample) -> bool {
    let rows: Vec<u32> = sample.rows.iter().copied().step_by(sample.rows.len().div_ceil(200)).collect();
    let preprocessor = Preprocessor::learn(geometry, Sample { rows: &rows, ..sample }, 0);
    let distinct = Points::new(&preprocessor.columns(sample.features, &rows)).count();
    preprocessor.transform(sample.features, &rows).count() + rows.len() / 20 < distinct
}
