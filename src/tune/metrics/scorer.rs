//! One metric of one candidate, for any weighting of the bins. With several targets, it is the mean of theirs.

use std::ops::Range;

use super::{
    accumulator::{Accumulator, AccumulatorLayout, Truth},
    definitions::Metric,
    target_scorer::TargetScorer,
};
use crate::data::sample::{Predictions, Target};

/// Gives a metric for some bins, each of which counts some number of times.
#[derive(Debug, Clone)]
pub struct Scorer(Vec<TargetScorer>);

impl Metric {
    /// Scores one prediction for each of `rows`; NaN where that is not defined.
    ///
    /// With `counts`, the `i`-th prediction counts as `counts[i]` copies of itself.
    pub fn score(self, target: &Target, rows: &[u32], predictions: &Predictions, counts: Option<&[u32]>) -> f64 {
        let copies = |i: u32| std::iter::repeat_n(i, counts.map_or(1, |counts| counts[i as usize] as usize));
        let all = (0..rows.len() as u32).flat_map(copies).collect();
        Scorer::new(self, target, rows, &[predictions], &[all]).score(&[1.0])
    }
}

/// What [`Metric::score`] gives for each of these metrics, from one pass over the predictions.
pub(crate) fn scores(metrics: &[Metric], target: &Target, rows: &[u32], predictions: &Predictions) -> Vec<f64> {
    let by_target = scores_by_target(metrics, target, rows, predictions);
    (0..metrics.len()).map(|metric| mean_of_defined(by_target.iter().map(|scores| scores[metric]))).collect()
}

/// The same for each target on its own.
pub(crate) fn scores_by_target(
    metrics: &[Metric],
    target: &Target,
    rows: &[u32],
    predictions: &Predictions,
) -> Vec<Vec<f64>> {
    let layouts = AccumulatorLayout::each(metrics, target, rows, 1, 1);
    let accumulators = accumulate(&layouts, target, rows, &[predictions], &[(0..rows.len() as u32).collect()]);
    let scores = |it| metrics.iter().map(|&metric| TargetScorer::of(metric, it, 0, 0..1).score(&[1.0])).collect();
    accumulators.iter().map(scores).collect()
}

fn accumulate<'a>(
    layouts: &'a [AccumulatorLayout],
    target: &Target,
    rows: &[u32],
    repeats: &[&Predictions],
    bins: &[Vec<u32>],
) -> Vec<Accumulator<'a>> {
    let of_target = |(column, layout)| {
        let mut accumulator = Accumulator::new(layout);
        for (bin, indices) in bins.iter().enumerate() {
            for &i in indices {
                let truth = Truth::of(target, column, rows[i as usize]);
                repeats.iter().for_each(|it| accumulator.add(bin, truth, it.of_target(column), i as usize));
            }
        }
        accumulator
    };
    layouts.iter().enumerate().map(of_target).collect()
}

impl Scorer {
    /// Each of `repeats` holds a prediction for each of `rows`, and they are pooled. A bin lists indices into `rows`.
    pub fn new(metric: Metric, target: &Target, rows: &[u32], repeats: &[&Predictions], bins: &[Vec<u32>]) -> Self {
        let layouts = AccumulatorLayout::each(&[metric], target, rows, repeats.len(), bins.len());
        Self::of(metric, &accumulate(&layouts, target, rows, repeats, bins), 0, 0..bins.len())
    }

    /// For these bins of one candidate. The metric must be among those that the accumulators' layouts were made for.
    pub fn of(metric: Metric, by_target: &[Accumulator], candidate: usize, bins: Range<usize>) -> Self {
        Self(by_target.iter().map(|it| TargetScorer::of(metric, it, candidate, bins.clone())).collect())
    }

    /// The score when each bin counts so many times, a whole number; NaN where that is not defined.
    pub fn score(&self, times: &[f64]) -> f64 {
        mean_of_defined(self.0.iter().map(|scorer| scorer.score(times)))
    }

    /// The mean of the scores that each row would get alone, where that means anything. Every bin counts once.
    pub fn mean_over_single_rows(&self) -> f64 {
        mean_of_defined(self.0.iter().map(TargetScorer::mean_over_single_rows))
    }

    /// About how many steps [`Scorer::score`] takes.
    pub fn cost(&self) -> usize {
        self.0.iter().map(TargetScorer::cost).sum()
    }
}

/// The mean of the scores that are defined: rows of one class have no ROC curve, for one.
pub(crate) fn mean_of_defined(scores: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = scores.filter(|it| !it.is_nan()).fold((0.0, 0.0), |(sum, count), it| (sum + it, count + 1.0));
    sum / count
}
