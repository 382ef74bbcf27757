//! The wide search: a fixed list of candidates in a few stages, from plain KNN to a learned distance.
//!
//! The list follows from the grid, the first metric and the training rows' shape, and never from a score. A setting
//! that the grid lists takes only those values.

use super::{SearchSpace, Validation};
use crate::{
    data::sample::{Column, TargetColumn, Task},
    knn::{
        preprocess::{MOST_ADDITIVE_CLASSES, only_scales},
        settings::*,
    },
    tune::metrics::Metric,
};

/// Values of K far enough apart to differ.
const KS: [usize; 16] = [1, 2, 3, 5, 7, 10, 14, 20, 28, 40, 56, 80, 120, 170, 240, 340];
/// Kriging costs K cubed, changes slowly with K, and gains nothing from more than a few dozen.
const KRIGED_KS: [usize; 7] = [1, 2, 3, 5, 10, 20, 40];
/// A probability from noisy labels, or the rate of a rare event, needs hundreds of neighbours. Past the usual K, all rows together get at most so many.
const USUAL_K: usize = 120;
const MOST_NEIGHBORS: usize = 500_000;
/// Classes try only the first: where they are noisy, a large K does as well as a large nugget.
const NUGGETS: [Option<f64>; 2] = [Some(0.3), Some(3.0)];
const TEMPERATURES: [Option<f64>; 3] = [Some(0.02), Some(0.07), Some(0.2)];
const THRESHOLDS: [Option<f64>; 5] = [None, Some(0.1), Some(0.2), Some(0.3), Some(0.4)];
/// Past these, fitting in every fold costs too much: the folds of all repeats, and the features.
pub const MOST_FITS: usize = 250;
const MOST_FEATURES: usize = 1000;
/// More number features than these may be the entries of one vector, which z-scores would distort.
const FEW_NUMBERS: usize = 8;

/// The stages from plain KNN to a learned distance.
pub(super) fn space(validation: &Validation, grid: &Grid) -> SearchSpace {
    // Hits are too coarse to tell good votes apart. The Brier score is best where they are, and far steadier.
    let first = validation.metrics[0];
    let selection_metric = if first.counts_hits() { Metric::Brier } else { first };
    let mut space = SearchSpace::new(Vec::new(), validation.metrics, selection_metric);
    space.scored = validation.enough_to_choose();
    let has_classes = validation.sample.target.classes() > 0;
    let calibrated =
        |method: Calibration| listed_or(&grid.calibration, &[if has_classes { method } else { Calibration::None }]);
    let of_learned =
        calibrated(if has_an_additive_model(validation) { Calibration::Additive } else { Calibration::Temperature });
    let features = validation.sample.features;
    let has_series = features.columns.iter().any(|column| matches!(column, Column::Series(_)));
    let given = &Grid { calibration: calibrated(Calibration::Temperature), ..grid.clone() };
    let grid = &given.for_features(features);
    space.add_stage("plain KNN", grid.candidates(validation.folds.fewest_train_rows()));

    let learned = learned_distance(validation, given);
    let shares_search = grid.candidates(1).iter().all(|it| only_scales(&it.feature_space));
    let fits_in_each_fold = can_fit_in_each_fold(validation) && !(learned.is_some() && shares_search);
    space.add_stage("weights", votes(validation, grid, fits_in_each_fold));

    let mut add_if_it_applies = |name: &'static str, grid: Grid| {
        if grid.check(validation.sample).is_ok() {
            space.add_stage(name, votes(validation, &grid, false));
        }
    };
    if has_series {
        let normalization = listed_or(&grid.normalization, &[Normalization::ZScore]);
        add_if_it_applies("normalised series", Grid { normalization, ..grid.clone() });
    } else if features.columns.iter().any(Column::is_high_dimensional) {
        let cosine = Grid {
            distance: listed_or(&grid.distance, &[Distance::Cosine]),
            weights: listed_or(&grid.weights, &[Weights::Triangular, Weights::Softmax]),
            temperature: listed_or(&grid.temperature, &TEMPERATURES),
            ..grid.clone()
        };
        add_if_it_applies("cosine and softmax", cosine);
    }
    let is_number = |column: &&Column| matches!(column, Column::Numbers(_));
    if features.columns.iter().filter(is_number).count() > FEW_NUMBERS {
        let unscaled = Grid {
            scaling: listed_or(&grid.scaling, &[Scaling::None]),
            distance: listed_or(&grid.distance, &[Distance::Euclidean, Distance::Cosine]),
            ..grid.clone()
        };
        add_if_it_applies("unscaled columns", unscaled);
    }
    if let Some(learned) = learned {
        space.add_stage("learned distance", votes(validation, &Grid { calibration: of_learned, ..learned }, true));
    }
    space
}

/// The grid with a projection that suits its other settings, if one can be fitted in each fold.
fn learned_distance(validation: &Validation, grid: &Grid) -> Option<Grid> {
    let features = validation.sample.features;
    let mut grid = grid.clone();
    if features.columns.iter().any(|column| matches!(column, Column::Series(_))) {
        // Each window would have networks of its own.
        let windows = grid.for_features(features).window;
        grid.distance = listed_or(&grid.distance, &[Distance::Dtw]);
        grid.window = listed_or(&grid.window, windows.get(windows.len() / 2..=windows.len() / 2).unwrap_or_default());
    } else if features.columns.iter().any(Column::has_variable_length) {
        grid.distance = listed_or(&grid.distance, &[Distance::Euclidean]);
    }
    let linear = Grid { projection: listed_or(&grid.projection, &[Projection::Learned]), ..grid.clone() };
    let grids = if has_columns(validation) {
        let neural = Grid { projection: listed_or(&grid.projection, &[Projection::Neural]), ..grid.clone() };
        vec![neural, Grid { categories: listed_or(&grid.categories, &[CategoryCoding::Effect]), ..linear }]
    } else {
        vec![linear]
    };
    grids.into_iter().find(|grid| can_fit_in_each_fold(validation) && grid.check(validation.sample).is_ok())
}

fn can_fit_in_each_fold(validation: &Validation) -> bool {
    let fits = validation.folds.count * validation.folds.repeats.len();
    let columns = &validation.sample.features.columns;
    let has_nothing_to_learn =
        matches!(&columns[..], [only] if only.is_long_vector() || matches!(only, Column::Series(_)));
    fits <= MOST_FITS && columns.len() <= MOST_FEATURES && !has_nothing_to_learn
}

/// Whether some feature has numbers or categories, from which a network can learn.
fn has_columns(validation: &Validation) -> bool {
    !validation.sample.features.columns.iter().all(Column::has_variable_length)
}

fn has_an_additive_model(validation: &Validation) -> bool {
    has_columns(validation)
        && !validation.sample.target.are_several()
        && validation.class_sizes().iter().filter(|&&rows| rows > 0).count() <= MOST_ADDITIVE_CLASSES
}

/// The votes to try under the grid's feature spaces. Unless `in_full`, only those that need nothing fitted in each fold.
fn votes(validation: &Validation, grid: &Grid, in_full: bool) -> Vec<Settings> {
    let Validation { sample, folds, .. } = *validation;
    let metric = validation.metrics[0];
    let mut class_sizes = validation.class_sizes();
    class_sizes.retain(|&rows| rows > 0);
    let is_regression = sample.target.task() == Task::Regression;
    // Where every hit counts alike, or probabilities are scored, favouring a class gains nothing.
    let favours = !is_regression && !metric.counts_hits() && !metric.needs_probabilities();
    // Precision or recall alone would be won by the most extreme threshold, and by a useless model.
    let has_threshold =
        favours && !metric.is_one_sided() && class_sizes.len() == 2 && sample.target.positive().is_some();
    let first = |all: bool| if all { usize::MAX } else { 1 };
    let has_coordinates = !sample.features.columns.iter().any(Column::has_variable_length);
    let weights = [Weights::Triangular, Weights::Kriging];
    let adjustments = [Adjustment::None, Adjustment::HalfAdditive, Adjustment::Additive];
    // Beyond twice the largest class, further neighbours only add votes for others.
    let useful_k = class_sizes.iter().max().map_or(usize::MAX, |rows| 2 * rows);
    let largest_k = (folds.fewest_train_rows() / 2).clamp(1, useful_k);
    let predicts_chances = !is_regression || metric == Metric::PoissonDeviance;
    let averages: &[Average] = match sample.target.is_ordinal() {
        true if !metric.needs_probabilities() && metric != Metric::Cost => &[Average::Mean, Average::Median],
        _ if metric.prefers_median() => &[Average::Mean, Average::TrimmedMean, Average::Median],
        _ => &[Average::Mean],
    };
    let is_positive = |column: &TargetColumn| sample.rows.iter().all(|&row| column.of(row) > 0.0);
    let is_affordable = |k: usize| k <= USUAL_K || (predicts_chances && k * sample.rows.len() <= MOST_NEIGHBORS);
    let votes = Grid {
        k: listed_or(&grid.k, &KS[..KS.partition_point(|&k| k <= largest_k && is_affordable(k))]),
        weights: some_of(&grid.weights, &weights, first(in_full && has_coordinates && !sample.target.are_several())),
        nugget: some_of(&grid.nugget, &NUGGETS, first(is_regression)),
        adjustment: some_of(&grid.adjustment, &adjustments, first(in_full && has_an_additive_model(validation))),
        average: listed_or(&grid.average, averages),
        target_scale: some_of(
            &grid.target_scale,
            &[TargetScale::Plain, TargetScale::Log],
            first(is_regression && sample.target.columns.iter().all(is_positive)),
        ),
        class_weights: some_of(&grid.class_weights, &[ClassWeights::Equal, ClassWeights::Balanced], first(favours)),
        threshold: some_of(&grid.threshold, &THRESHOLDS, first(has_threshold)),
        ..grid.clone()
    };
    let mut all = votes.candidates(largest_k);
    all.retain(|Settings { k, voting, .. }| {
        let is_kriged = if grid.k.is_empty() { KRIGED_KS.contains(k) } else { *k <= KRIGED_KS[KRIGED_KS.len() - 1] };
        let is_costly = voting.weights == Weights::Kriging && !is_kriged && grid.weights.is_empty();
        // Unadjusted, the median of logarithms is the logarithm of the median. A threshold does what class weights do.
        let is_same_median = voting.average == Average::Median
            && voting.target_scale == TargetScale::Log
            && voting.adjustment == Adjustment::None;
        let favours_twice = voting.class_weights != ClassWeights::Equal && voting.threshold.is_some();
        !(is_costly
            || (is_same_median && grid.target_scale.is_empty())
            || (favours_twice && (grid.class_weights.is_empty() || grid.threshold.is_empty())))
    });
    all
}

/// The values that the grid lists, or else ours.
fn listed_or<T: Clone>(listed: &[T], ours: &[T]) -> Vec<T> {
    some_of(listed, ours, usize::MAX)
}

/// The values that the grid lists, or else at most so many of ours.
fn some_of<T: Clone>(listed: &[T], ours: &[T], most: usize) -> Vec<T> {
    if listed.is_empty() { &ours[..most.min(ours.len())] } else { listed }.to_vec()
}
