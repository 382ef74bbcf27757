//! The threshold of the `far` flag: the distance within which nearly every new row has a training row.

use super::Training;
use crate::{
    basics::{Random, parallel},
    data::{
        sample::{UNSEEN, gather, group_codes},
        split::{Constraint, FoldCount, Plan, SplitInput},
    },
    knn::{Knn, neighbors::TIE, preprocess::Preprocessor, settings::Settings, vote::WeightedNeighbor},
};

/// So many rows in a hundred lie within the threshold.
const PERCENT_WITHIN: usize = 99;
/// Enough rows to place that quantile, however large the model is.
const SAMPLED_ROWS: usize = 999;
/// A row's own copies are looked past, so that data which holds each row twice does not make every new row far.
/// Where there are this many, a new row may be expected to be a copy as well.
const MAX_COPIES: usize = 8;
const FOLDS: usize = 5;

/// Rows that stand for the known ones, and rows that stand for new ones.
type Holdout = [Vec<u32>; 2];

/// The threshold for the rows that `knn` was fitted on. If those have groups or `times`, it is for rows of new groups
/// or of later times.
pub(super) fn measure(knn: &Knn, training: &Training, times: Option<&[f64]>) -> f64 {
    let mut distances = match holdouts(training, times) {
        Some(holdouts) => {
            parallel::map(&holdouts, |it| across(knn, training, it, SAMPLED_ROWS / holdouts.len())).concat()
        }
        None => to_other_rows(knn, training),
    };
    distances.sort_unstable_by(f64::total_cmp);
    let rank = ((distances.len() + 1) * PERCENT_WITHIN).div_ceil(100).min(distances.len());
    distances[rank - 1].min(f64::MAX)
}

/// `None` for independent rows, or too few groups or times.
fn holdouts(training: &Training, times: Option<&[f64]>) -> Option<Vec<Holdout>> {
    let known = |groups: &Vec<u32>| group_codes(groups.iter().map(|&group| (group != UNSEEN).then_some(group)));
    let groups = training.groups.as_ref().map(known);
    let constraint = Constraint::new(groups.as_deref(), times);
    let rows = SplitInput { count: training.features.rows(), constraint, ..SplitInput::default() };
    let split = |test, folds| Plan { test, folds, repeats: Some(1), ..Plan::default() }.split(&rows, 0).ok();
    match constraint {
        Constraint::None => None,
        Constraint::Groups(_) => {
            let folds = split(0.0, FoldCount::Exactly(FOLDS)).or_else(|| split(0.0, FoldCount::Usual))?.folds?;
            Some(folds.validated().map(|fold| [folds.train(0, fold), folds.validation(0, fold)]).collect())
        }
        _ => split(Plan::default().test, FoldCount::None).map(|split| vec![[split.train, split.test]]),
    }
}

/// For at most `most` of the holdout's new rows, the distance to the nearest of its known ones.
fn across(knn: &Knn, training: &Training, [known, new]: &Holdout, most: usize) -> Vec<f64> {
    let settings = Settings { feature_space: knn.settings().feature_space.clone(), ..Settings::new(1) };
    let preprocessor = Preprocessor { additive: Vec::new(), ..knn.preprocessor().clone() };
    let rows = gather(new, &Random::new(0, "reach").subset(new.len(), most));
    let knn = Knn::with_preprocessor(training.sample(known), &settings, preprocessor);
    knn.predict_with_nearest(&training.features, &rows, &|_| {}).1
}

fn to_other_rows(knn: &Knn, Training { features, .. }: &Training) -> Vec<f64> {
    let rows = Random::new(0, "reach").subset(features.rows(), SAMPLED_ROWS);
    let nearest_other = |neighbors: &[WeightedNeighbor]| {
        neighbors.iter().map(|n| n.distance).find(|&distance| distance > 0.0).unwrap_or(0.0)
    };
    knn.explain(features, &rows, MAX_COPIES.min(features.rows()), nearest_other).1
}

/// Whether a row at this distance from the nearest training row is beyond the threshold. A tie is not.
pub(super) fn is_far(distance: f64, threshold: f64) -> bool {
    distance - threshold > TIE * threshold
}
