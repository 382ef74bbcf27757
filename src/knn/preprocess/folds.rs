//! Where folds differ only in their scalers, they share one set of points, and so one search.

use std::borrow::Cow;

use super::{
    NumberScale, Preprocessor,
    learn::{only_scales, scaling_in},
};
use crate::{
    basics::parallel,
    data::{
        sample::{Column, Sample, gather},
        split::{FoldKind, Folds},
    },
    knn::{
        scaler::{FoldScalers, LeaveOneOutScaler},
        search::{FoldDistances, Norm, Points, ScaledDistance},
        settings::{FeatureSpace, Scaling},
    },
};

/// A vector's scale is not found from sums by fold, so each fold passes over its own rows, if they are no more than this.
const MOST_PASSES: usize = 1000;

/// Whether the folds differ in nothing but their scalers, and those can be found quickly.
pub(crate) fn is_shared(feature_space: &FeatureSpace, sample: Sample, folds: &Folds) -> bool {
    if !only_scales(feature_space) {
        return false;
    }
    let preprocessor = Preprocessor::unscaled(feature_space, sample.features);
    let has_vectors = !preprocessor.columns(sample.features, sample.rows).vectors.is_empty();
    let is_slow = has_vectors && folds.repeats.len() * folds.count > MOST_PASSES;
    !(is_slow || needs_own_points(&preprocessor, feature_space, sample))
        || is_fixed(&preprocessor, feature_space, sample)
}

/// Whether the preprocessor would be the same on any of the sample's rows.
pub(crate) fn learns_nothing(feature_space: &FeatureSpace, sample: Sample) -> bool {
    only_scales(feature_space)
        && is_fixed(&Preprocessor::unscaled(feature_space, sample.features), feature_space, sample)
}

/// The sample's points and a scaled distance for each fold, where [`is_shared`].
pub(crate) fn shared_by_folds(feature_space: &FeatureSpace, sample: Sample, folds: &Folds) -> (Points, FoldDistances) {
    let preprocessor = Preprocessor::unscaled(feature_space, sample.features);
    let columns = preprocessor.columns(sample.features, sample.rows);
    let scaling = scaling_in(feature_space, sample.features);
    let is_fixed = is_fixed(&preprocessor, feature_space, sample);
    if is_fixed && needs_own_points(&preprocessor, feature_space, sample) {
        return (preprocessor.transform(sample.features, sample.rows), preprocessor.distances());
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
        return (Points::new(&columns), FoldDistances::one(unscaled));
    }
    if !columns.vectors.is_empty() {
        return (Points::new(&columns), learned_in_each_fold(feature_space, sample, folds));
    }
    let values = |j: usize| match columns.numbers[j] {
        all if all.len() == sample.rows.len() => Cow::Borrowed(all),
        all => Cow::Owned(gather(all, sample.rows)),
    };
    let all = 0..columns.numbers.len();
    if folds.kind == FoldKind::LeaveOneOut {
        let scalers = parallel::map(all, |j| LeaveOneOutScaler::new(&values(j), scaling, weights[j]));
        let points = Points::new(&columns);
        let distances = FoldDistances::leaving_out(&points, unscaled, scalers);
        return (points, distances);
    }
    let scalers =
        parallel::map(all, |j| FoldScalers::fit(&values(j), scaling, folds, preprocessor.norm == Norm::Cosine));
    (Points::new(&columns), tabled(scalers, unscaled, folds.repeats.len() * folds.count))
}

/// Whether nothing is learned at all: no scale, and no value to impute.
fn is_fixed(unscaled: &Preprocessor, feature_space: &FeatureSpace, sample: Sample) -> bool {
    let lacks = |scale: &NumberScale| match &sample.features.columns[scale.feature] {
        Column::Numbers(values) => sample.rows.iter().any(|&row| values[row as usize].is_nan()),
        column => sample.rows.iter().any(|&row| column.is_missing(row)),
    };
    let firsts = unscaled.numbers.iter().filter(|it| it.coordinate == 0);
    let per_task = 50_000 / sample.rows.len().max(1);
    let has_weights_or_fill = |feature: usize| {
        let column = &sample.features.columns[feature];
        matches!(column, Column::Texts(_)) || sample.rows.iter().any(|&row| column.is_missing(row))
    };
    let of_variable_length =
        unscaled.sparse.iter().map(|it| it.feature).chain(unscaled.series.iter().map(|it| it.feature));
    scaling_in(feature_space, sample.features) == Scaling::None
        && !of_variable_length.into_iter().any(has_weights_or_fill)
        && !parallel::map_in_tasks(per_task, firsts, lacks).contains(&true)
}

fn learned_in_each_fold(feature_space: &FeatureSpace, sample: Sample, folds: &Folds) -> FoldDistances {
    let learn = |fold: usize| {
        let rows = &gather(sample.rows, &folds.train(fold / folds.count, (fold % folds.count) as u32));
        Preprocessor::learn(feature_space, Sample { rows, ..sample }, 0)
    };
    let all = parallel::map(0..folds.repeats.len() * folds.count, learn);
    let mut distances = all[0].distances();
    all[1..].iter().for_each(|other| other.with_distance(|scaled| distances.push(scaled)));
    distances
}

/// The factors of `unscaled` are the columns' weights.
fn tabled(columns: Vec<FoldScalers>, unscaled: ScaledDistance, fold_count: usize) -> FoldDistances {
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
    distances.expect("there is at least one fold")
}

/// Correlation centres each row after scaling. And under cosine, many different rows may have one direction, as they do
/// in columns that are mostly 0. Only a model's own points merge them, and unmerged their ties would be as long as the data.
fn needs_own_points(unscaled: &Preprocessor, feature_space: &FeatureSpace, sample: Sample) -> bool {
    if unscaled.norm != Norm::Cosine || unscaled.centres_rows {
        return unscaled.centres_rows;
    }
    let rows: Vec<u32> = sample.rows.iter().copied().step_by(sample.rows.len().div_ceil(200)).collect();
    let preprocessor = Preprocessor::learn(feature_space, Sample { rows: &rows, ..sample }, 0);
    let distinct = Points::new(&preprocessor.columns(sample.features, &rows)).count();
    preprocessor.transform(sample.features, &rows).count() + rows.len() / 20 < distinct
}
