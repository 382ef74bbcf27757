//! A tally becomes each candidate's score, mean over folds and standard error.

use std::ops::Range;

use rayon::prelude::*;

use super::{
    Score, Validation,
    bins::{Bins, Truth},
    tally::{GRIDS, Layout, RankedShare, Tally, Term},
};
use crate::{
    basics::Random,
    metrics::{ClassCounts, ErrorSums, Metric, auc, weighted_median},
    split::FoldKind,
};

const RESAMPLES: usize = 200;

/// Some bins, each counted so many times.
#[derive(Debug)]
struct Mix {
    bins: Range<usize>,
    /// `None` if each counts once.
    times: Option<Vec<f64>>,
}

impl Mix {
    fn counted(&self) -> impl Iterator<Item = (usize, f64)> {
        let times = |bin: usize| self.times.as_ref().map_or(1.0, |times| times[bin]);
        self.bins.clone().map(move |bin| (bin, times(bin))).filter(|entry| entry.1 > 0.0)
    }
}

pub(super) struct Scoring<'a> {
    pub validation: &'a Validation<'a>,
    pub layout: &'a Layout,
    pub bins: &'a Bins,
}

impl Scoring<'_> {
    /// By candidate, and then by metric.
    pub fn scores(&self, mut tally: Tally) -> Vec<Vec<Score>> {
        let Validation { folds, metrics, .. } = *self.validation;
        let (mixes, per_repeat) = self.mixes();
        let truth = |mix: &Mix| {
            let mut truth = Truth::default();
            mix.counted().for_each(|(bin, times)| truth.add(&self.bins.truths[bin], times));
            truth
        };
        let truths: Vec<Truth> = mixes.iter().map(truth).collect();
        let by_mix = mixes.par_iter().zip(&truths).with_min_len(8);
        let summed: Vec<Vec<f64>> = by_mix.map(|(mix, truth)| self.summed_metrics(&tally, mix, truth)).collect();
        let by_candidate = tally.ranked.par_chunks_mut(self.layout.bins);
        let ranked: Vec<Vec<f64>> = by_candidate.map(|bins| self.rank_metric(bins, &mixes, &truths)).collect();
        let score = |candidate: usize, m: usize| {
            let values: Vec<f64> = match metrics[m] {
                Metric::RocAuc | Metric::MedianAe => ranked[candidate].clone(),
                _ => summed.iter().map(|values| values[candidate * metrics.len() + m]).collect(),
            };
            let repeats = || values.chunks(per_repeat);
            let score = mean(repeats().map(|values| values[0]));
            if folds.kind == FoldKind::LeaveOneOut {
                let fold_mean = self.mean_over_single_rows(&tally, candidate, metrics[m], &mixes[0], score);
                return Score { score, fold_mean, se: deviation(&values[1..]).0 };
            }
            let error = |values: &[f64]| {
                let (deviation, count) = deviation(&values[1..]);
                deviation / count.sqrt()
            };
            Score {
                score,
                fold_mean: mean(repeats().flat_map(|values| &values[1..]).copied()),
                se: mean(repeats().map(error)),
            }
        };
        (0..self.layout.candidates).map(|candidate| (0..metrics.len()).map(|m| score(candidate, m)).collect()).collect()
    }

    /// For each repeat: all its bins, then each fold or each resample. Also how many that makes for one repeat.
    fn mixes(&self) -> (Vec<Mix>, usize) {
        let Validation { folds, seed, .. } = *self.validation;
        let mut random = Random::new(seed, "leave-one-out bootstrap");
        let mut mixes = Vec::new();
        for bins in self.bins.by_repeat(folds) {
            mixes.push(Mix { bins: bins.clone(), times: None });
            if folds.kind != FoldKind::LeaveOneOut {
                mixes.extend(bins.map(|bin| Mix { bins: bin..bin + 1, times: None }));
                continue;
            }
            mixes.extend((0..RESAMPLES).map(|_| {
                let mut times = vec![0.0; bins.len()];
                bins.clone().for_each(|_| times[random.below(bins.len())] += 1.0);
                Mix { bins: bins.clone(), times: Some(times) }
            }));
        }
        let per_repeat = mixes.len() / folds.repeats.len();
        (mixes, per_repeat)
    }

    /// Every metric that is made of sums, by candidate and then metric.
    fn summed_metrics(&self, tally: &Tally, mix: &Mix, truth: &Truth) -> Vec<f64> {
        let Layout { candidates, classes, by_class, .. } = *self.layout;
        let counts = mixed(&tally.counts, self.layout.counts(), mix, |count| f64::from(count as i32));
        let sums = mixed(&tally.sums, self.layout.sums(), mix, |sum| sum);
        let support = if by_class { truth.support.clone() } else { vec![truth.rows] };
        let mut by_label = ClassCounts { predicted: support.clone(), hits: support.clone(), support };
        let mut values = Vec::with_capacity(candidates * self.validation.metrics.len());
        for candidate in 0..candidates {
            let mut own = counts.iter().skip(candidate).step_by(candidates);
            by_label.hits.iter_mut().chain(&mut by_label.predicted).zip(&mut own).for_each(|(to, &count)| *to = count);
            let sum = |term: Term| {
                let at = self.layout.terms.iter().position(|known| known.0 == term);
                at.map_or(0.0, |at| {
                    (0..GRIDS).rev().map(|grid| sums[(at * GRIDS + grid) * candidates + candidate]).sum()
                })
            };
            values.extend(self.validation.metrics.iter().map(|&metric| match metric {
                Metric::RocAuc | Metric::MedianAe => f64::NAN,
                Metric::Brier => sum(Term::Brier) / truth.rows,
                _ if classes > 0 => {
                    by_label.score(metric, self.validation.sample.target.positive().filter(|_| by_class))
                }
                _ => {
                    let [absolute, squared, relative] = [Term::Absolute, Term::Squared, Term::Relative].map(sum);
                    ErrorSums { rows: truth.rows, absolute, squared, relative, truth_variation: truth.variation }
                        .score(metric)
                }
            }));
        }
        values
    }

    /// One candidate's median error, or area under the ROC curve, in each mix.
    fn rank_metric(&self, bins: &mut [Vec<u64>], mixes: &[Mix], truths: &[Truth]) -> Vec<f64> {
        let is_median = self.layout.classes == 0;
        if !is_median {
            bins.iter_mut().for_each(|bin| bin.sort_unstable());
        }
        let mut with_bins: Vec<(u64, usize)> = Vec::new();
        let value = |(mix, truth): (&Mix, &Truth)| {
            let Some(times) = &mix.times else {
                let mut all = bins[mix.bins.clone()].concat();
                if is_median {
                    return median(&mut all);
                }
                // A stable sort merges the sorted bins.
                all.sort();
                return mean_area(&all, |&share| (RankedShare(share), 1.0), truth);
            };
            if with_bins.is_empty() {
                with_bins.extend(mix.bins.clone().flat_map(|bin| bins[bin].iter().map(move |&entry| (entry, bin))));
                with_bins.sort_unstable();
            }
            if is_median {
                return weighted_median(
                    with_bins.iter().map(|&(error, bin)| (f64::from_bits(error), times[bin])),
                    truth.rows,
                );
            }
            mean_area(&with_bins, |&(share, bin)| (RankedShare(share), times[bin]), truth)
        };
        mixes.iter().zip(truths).map(value).collect()
    }

    /// The mean of a metric over folds of one row each, where that means anything.
    fn mean_over_single_rows(&self, tally: &Tally, candidate: usize, metric: Metric, all: &Mix, score: f64) -> f64 {
        let Layout { candidates, classes, .. } = *self.layout;
        let hits_of = |class: usize| -> f64 {
            all.bins
                .clone()
                .map(|bin| f64::from(tally.counts[bin * self.layout.counts() + class * candidates + candidate]))
                .sum()
        };
        let rows = self.validation.sample.rows.len() as f64;
        match (metric, self.validation.sample.target.positive()) {
            _ if metric.counts_hits() => score,
            (Metric::Mae | Metric::Mse | Metric::Mape | Metric::Brier, _) => score,
            (Metric::Rmse | Metric::MedianAe | Metric::R2 | Metric::Mcc | Metric::Kappa | Metric::RocAuc, _) => {
                f64::NAN
            }
            (Metric::Precision | Metric::Recall | Metric::F1, Some(positive)) => hits_of(positive as usize) / rows,
            _ => (0..classes).map(hits_of).sum::<f64>() / rows,
        }
    }
}

/// The sum of the mix's bins, each of which has `size` cells.
fn mixed<T: Copy>(cells: &[T], size: usize, mix: &Mix, widen: impl Fn(T) -> f64) -> Vec<f64> {
    let mut sums = vec![0.0; size];
    for (bin, times) in mix.counted() {
        sums.iter_mut().zip(&cells[bin * size..]).for_each(|(sum, &cell)| *sum += times * widen(cell));
    }
    sums
}

fn median(errors: &mut [u64]) -> f64 {
    let count = errors.len();
    let (below, &mut upper, _) = errors.select_nth_unstable(count / 2);
    let lower = below.iter().copied().max().filter(|_| count.is_multiple_of(2)).unwrap_or(upper);
    (f64::from_bits(lower) + f64::from_bits(upper)) / 2.0
}

/// The area under each true class's ROC curve, averaged. Of two classes only the second is listed.
fn mean_area<T>(sorted: &[T], read: impl Fn(&T) -> (RankedShare, f64), truth: &Truth) -> f64 {
    let listed = usize::from(truth.support.len() == 2)..truth.support.len();
    mean(listed.filter(|&class| truth.support[class] > 0.0).map(|class| {
        let from = sorted.partition_point(|entry| read(entry).0.class() < class);
        let probabilities = sorted[from..].iter().map(&read).take_while(|entry| entry.0.class() == class);
        auc(
            probabilities.map(|(share, times)| (share.rank(), share.is_true(), times)),
            truth.support[class],
            truth.rows - truth.support[class],
        )
    }))
}

/// Of the values that are defined: a fold with one class has no ROC curve, for one.
fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) =
        values.filter(|value| !value.is_nan()).fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// The sample standard deviation of the values that are defined, and their number.
fn deviation(values: &[f64]) -> (f64, f64) {
    let (centre, count) = (mean(values.iter().copied()), values.iter().filter(|value| !value.is_nan()).count() as f64);
    ((mean(values.iter().map(|value| (value - centre) * (value - centre))) * count / (count - 1.0)).sqrt(), count)
}
