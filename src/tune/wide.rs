//! The wide search: a fixed list of candidates in a few groups, from plain KNN to a learned distance.
//!
//! The list follows from the grid, the first metric and the training rows' shape, and never from a score. A setting
//! that the grid lists takes only those values.

use super::{
    candidate::{Candidate, Stage, Validation},
    choice::choose_by,
};
use crate::{
    data::sample::Target,
    knn::{preprocess::only_scales, settings::*},
    tune::metrics::Metric,
};

/// Values of K far enough apart to differ. Kriging costs K cubed, and gains nothing from more than a few dozen.
const KS: [usize; 16] = [1, 2, 3, 5, 7, 10, 14, 20, 28, 40, 56, 80, 120, 170, 240, 340];
const MOST_KRIGED: usize = 40;
/// A probability from noisy labels needs hundreds of neighbours. Past the usual K, all rows together get at most so many.
const USUAL_K: usize = 120;
const MOST_NEIGHBORS: usize = 500_000;
const NUGGETS: [Option<f64>; 2] = [Some(0.3), Some(3.0)];
const TEMPERATURES: [Option<f64>; 3] = [Some(0.02), Some(0.07), Some(0.2)];
const THRESHOLDS: [Option<f64>; 5] = [None, Some(0.1), Some(0.2), Some(0.3), Some(0.4)];
/// Past these, fitting in every fold costs too much: the folds of all repeats, the features, and for the additive
/// adjustment the classes.
const MOST_FITS: usize = 250;
const MOST_FEATURES: usize = 1000;
const MOST_CLASSES: usize = 30;

/// The metric that compares candidates. If it is not among those asked for, each candidate's last score is on it.
pub fn selection_metric(preset: Preset, first: Metric) -> Metric {
    // Hits are too coarse to tell good votes apart. The Brier score is best where they are, and far steadier.
    if preset == Preset::Wide && first.counts_hits() { Metric::Brier } else { first }
}

/// The candidates, and the metrics to score them by: the validation's, and then the one that chooses, if it is another.
pub(super) struct WideSearch {
    pub candidates: Vec<Settings>,
    pub metrics: Vec<Metric>,
    chooser: usize,
    /// The name of each group, and where it ends.
    groups: Vec<(&'static str, usize)>,
}

impl WideSearch {
    pub fn new(validation: &Validation, grid: &Grid) -> Self {
        let Validation { sample, folds, .. } = *validation;
        let (rows, mut metrics) = (folds.fewest_train_rows(), validation.metrics.to_vec());
        let chooser = selection_metric(Preset::Wide, metrics[0]);
        metrics.extend((!metrics.contains(&chooser)).then_some(chooser));

        let columns = &sample.features.columns;
        let embeddings = columns.iter().filter(|column| column.is_long_vector()).count();
        let can_fit =
            folds.count * folds.repeats.len() <= MOST_FITS && (embeddings + 1..=MOST_FEATURES).contains(&columns.len());
        let cosine = Grid {
            distance: listed_or(&grid.distance, &[Distance::Cosine]),
            weights: listed_or(&grid.weights, &[Weights::Triangular, Weights::Softmax]),
            temperature: listed_or(&grid.temperature, &TEMPERATURES),
            ..grid.clone()
        };
        let learned = Grid { projection: listed_or(&grid.projection, &[Projection::Neural]), ..grid.clone() };
        // A setting that the neural projection has no place for leaves the linear one.
        let linear = Grid {
            projection: listed_or(&grid.projection, &[Projection::Learned]),
            categories: listed_or(&grid.categories, &[CategoryCoding::Effect]),
            ..grid.clone()
        };
        let learned = [learned, linear].into_iter().find(|grid| can_fit && grid.check(sample).is_ok());
        let shares_search = |grid: &Grid| grid.candidates(1).iter().all(|it| only_scales(&it.geometry));
        let groups = [
            ("plain KNN", grid.candidates(rows)),
            ("weights", votes(validation, grid, can_fit && !(learned.is_some() && shares_search(grid)))),
            ("cosine and softmax", if embeddings > 0 { votes(validation, &cosine, false) } else { Vec::new() }),
            ("learned distance", learned.map_or(Vec::new(), |grid| votes(validation, &grid, true))),
        ];

        let chooser = metrics.iter().position(|&metric| metric == chooser).unwrap_or_default();
        let mut search = Self { candidates: Vec::new(), metrics, chooser, groups: Vec::new() };
        for (name, mut candidates) in groups {
            candidates.retain(|settings| !search.candidates.contains(settings));
            if !candidates.is_empty() {
                search.candidates.extend(candidates);
                search.groups.push((name, search.candidates.len()));
            }
        }
        search
    }

    /// The leader after each group, of which the last is the choice. `None` if no score is defined.
    ///
    /// The best of many noisy scores always looks a little better, so a group takes the lead only by a clear margin.
    pub fn stages(&self, scored: &[Candidate], rule: Rule, rows: usize) -> Option<Vec<Stage>> {
        let metric = self.metrics[self.chooser];
        let score = |i: usize| scored[i].scores[self.chooser];
        let (mut stages, mut start): (Vec<Stage>, _) = (Vec::new(), 0);
        for &(name, end) in &self.groups {
            let of_group: Vec<_> = (start..end).map(|i| (scored[i].settings.k, score(i))).collect();
            let best = choose_by(&of_group, metric, rule).map(|i| start + i);
            let earns_it = |&best: &usize| {
                let Some(&Stage { leader, .. }) = stages.last() else { return true };
                let gain = metric.loss(score(leader).score) - metric.loss(score(best).score);
                // Where few rows are wrong at all, the standard error is no guide: it takes a few rows' worth.
                let few_rows = metric.worst_loss().map_or(0.0, |_| FEW_ROWS / rows as f64);
                gain > few_rows.max(SHARE_OF_SE * score(leader).se)
            };
            let leader = best.filter(earns_it).or(stages.last().map(|stage| stage.leader))?;
            stages.push(Stage { name: name.to_owned(), leader });
            start = end;
        }
        Some(stages)
    }
}

/// The margin is at least this share of the leader's standard error, and for a bounded loss so many rows' loss.
const SHARE_OF_SE: f64 = 1.0 / 3.0;
const FEW_ROWS: f64 = 2.5;

/// The votes to try under the grid's geometries. Unless `in_full`, only those that need nothing fitted in each fold.
fn votes(validation: &Validation, grid: &Grid, in_full: bool) -> Vec<Settings> {
    let (Validation { sample, folds, .. }, metric) = (*validation, validation.metrics[0]);
    let mut values: Vec<f64> = sample.rows.iter().map(|&row| sample.target.of(row)).collect();
    values.sort_unstable_by(f64::total_cmp);
    values.dedup();
    let is_regression = matches!(sample.target, Target::Values(_));
    // Where every hit counts alike, or probabilities are scored, favouring a class gains nothing.
    let favours = !is_regression && !metric.counts_hits() && !metric.needs_probabilities();
    // Precision or recall alone would be won by the most extreme threshold, and by a useless model.
    let has_threshold = favours && !metric.is_one_sided() && values.len() == 2 && sample.target.positive().is_some();
    let first = |all: bool| if all { usize::MAX } else { 1 };
    let (weights, adjustments) =
        ([Weights::Triangular, Weights::Kriging], [Adjustment::None, Adjustment::HalfAdditive, Adjustment::Additive]);
    let largest_k = (folds.fewest_train_rows() / 2).max(1);
    let is_affordable = |k: usize| k <= USUAL_K || (!is_regression && k * sample.rows.len() <= MOST_NEIGHBORS);
    let votes = Grid {
        k: listed_or(&grid.k, &KS[..KS.partition_point(|&k| k <= largest_k && is_affordable(k))]),
        weights: some_of(&grid.weights, &weights, first(is_regression && in_full)),
        nugget: listed_or(&grid.nugget, &NUGGETS),
        adjustment: some_of(
            &grid.adjustment,
            &adjustments,
            first(in_full && (is_regression || values.len() <= MOST_CLASSES)),
        ),
        average: some_of(&grid.average, &[Average::Mean, Average::Median], first(metric.prefers_median())),
        target_scale: some_of(
            &grid.target_scale,
            &[TargetScale::Plain, TargetScale::Log],
            first(is_regression && values[0] > 0.0),
        ),
        class_weights: some_of(&grid.class_weights, &[ClassWeights::Equal, ClassWeights::Balanced], first(favours)),
        threshold: some_of(&grid.threshold, &THRESHOLDS, first(has_threshold)),
        ..grid.clone()
    };
    let mut all = votes.candidates(largest_k);
    all.retain(|Settings { k, voting, .. }| {
        let is_costly = voting.weights == Weights::Kriging && *k > MOST_KRIGED && grid.weights.is_empty();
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
