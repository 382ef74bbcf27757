//! Learns every fold's scaler at once, by taking each fold out of the whole column's sums and ranks.
//! Even leave-one-out then costs one pass, and the folds can share their points and one search.

mod by_fold;
mod one_out;
mod sums;

use std::borrow::Cow;

use rayon::prelude::*;

use super::{
    Space,
    learn::{only_scales, scaling_of},
};
use crate::{
    sample::{Sample, gather},
    search::{Norm, Points, Ruler, Rulers},
    settings::{Geometry, Scaling},
    split::{FoldKind, Folds},
};
use by_fold::{FoldedColumn, Learned};
use one_out::OneOut;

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
    let values = columns.numbers.par_iter().map(|&column| match column.len() == sample.rows.len() {
        true => Cow::Borrowed(column),
        false => Cow::Owned(gather(column, sample.rows)),
    });
    let scaling = scaling_of(geometry);
    if folds.kind == FoldKind::LeaveOneOut {
        let learner: Vec<_> =
            values.zip(&weights).map(|(values, &weight)| OneOut::new(&values, scaling, weight)).collect();
        let points = Points::new(&columns);
        let rulers = Rulers::leaving_out(&points, unscaled, learner);
        return Some((points, rulers));
    }
    let learned = values.map(|values| FoldedColumn::new(&values).learn(scaling, folds, is_cosine)).collect();
    let rulers = tabled(learned, unscaled, folds.repeats.len() * folds.count)?;
    Some((Points::new(&columns), rulers))
}

/// The factors of `unscaled` are the columns' weights.
fn tabled(columns: Vec<Learned>, unscaled: Ruler, views: usize) -> Option<Rulers> {
    let [mut fills, mut centres, mut factors] = [(); 3].map(|()| vec![0.0; columns.len()]);
    let mut rulers: Option<Rulers> = None;
    for view in 0..views {
        for (j, column) in columns.iter().enumerate() {
            fills[j] = column.fills.get(view).copied().unwrap_or(0.0);
            centres[j] = column.centres.get(view).copied().unwrap_or(0.0);
            factors[j] = column.factors[view] * unscaled.factors[j];
        }
        let ruler = Ruler { fills: &fills, centres: &centres, factors: &factors, ..unscaled };
        match &mut rulers {
            Some(rulers) => rulers.push(ruler),
            None => rulers = Some(Rulers::one(ruler)),
        }
    }
    rulers
}

/// Whether many different rows have one direction, as they do in one column, or in columns that are mostly 0.
/// Only a model's own points merge them, and unmerged their ties would make lists as long as the data.
fn repeats_directions(geometry: &Geometry, sample: Sample) -> bool {
    let rows: Vec<u32> = sample.rows.iter().copied().step_by(sample.rows.len().div_ceil(200)).collect();
    let space = Space::learn(geometry, Sample { rows: &rows, ..sample }, 0);
    let distinct = Points::new(&space.columns(sample.features, &rows)).count();
    space.place(sample.features, &rows).count() + rows.len() / 20 < distinct
}
