//! One candidate's statistics, reduced to what one metric needs, so that many resamples can be scored cheaply.

use std::ops::Range;

use super::{
    accumulator::{Accumulator, AccumulatorLayout},
    classes::{ClassCounts, ClassScore},
    definitions::{Formula, Metric},
    ranks::{RankedProbability, RankingCurve, auc, average_precision, weighted_median},
    sums::Term,
};
use crate::{
    basics::algebra::dot,
    data::sample::{Predictions, Target},
};

/// Gives a metric for some bins, each of which counts some number of times. Only what its formula reads is filled.
#[derive(Debug, Clone)]
pub struct Scorer {
    formula: Formula,
    positive: Option<u32>,
    /// Each bin's rows.
    rows: Vec<f64>,
    /// Further columns with a number for each bin.
    sums: Vec<Vec<f64>>,
    /// (bin, class, [support, predicted, hits]) wherever one of those is not 0.
    class_counts: Vec<(u32, u32, [f64; 3])>,
    classes: usize,
    /// Each absolute error's bits or each [`RankedProbability`], with its bin, rising.
    ranked: Vec<(u64, u32)>,
}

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
    let layout = AccumulatorLayout::new(metrics, target, rows, 1, 1);
    let mut accumulator = Accumulator::new(&layout);
    rows.iter().enumerate().for_each(|(i, &row)| accumulator.add(0, target.of(row), 1, predictions, i));
    metrics.iter().map(|&metric| Scorer::of(metric, &accumulator, 0, 0..1).score(&[1.0])).collect()
}

impl Scorer {
    /// Each of `repeats` holds a prediction for each of `rows`, and they are pooled. A bin lists indices into `rows`.
    pub fn new(metric: Metric, target: &Target, rows: &[u32], repeats: &[&Predictions], bins: &[Vec<u32>]) -> Self {
        let layout = AccumulatorLayout::new(&[metric], target, rows, repeats.len(), bins.len());
        let mut accumulator = Accumulator::new(&layout);
        for (bin, indices) in bins.iter().enumerate() {
            for &i in indices {
                let truth = target.of(rows[i as usize]);
                repeats.iter().for_each(|predictions| accumulator.add(bin, truth, 1, predictions, i as usize));
            }
        }
        Self::of(metric, &accumulator, 0, 0..bins.len())
    }

    /// For these bins of one candidate. The metric must be among those that the accumulator's layout was made for.
    pub fn of(metric: Metric, accumulator: &Accumulator, candidate: usize, bins: Range<usize>) -> Self {
        let layout = accumulator.layout;
        let formula = metric.formula();
        let column = |of_bin: &dyn Fn(usize) -> f64| bins.clone().map(of_bin).collect::<Vec<f64>>();
        let hits =
            |bin| (0..layout.counted_classes()).map(|class| accumulator.hits(bin, class, candidate)).sum::<u32>();
        let term = |term| column(&|bin| accumulator.sum(bin, term, candidate));
        let class_counts = || {
            let mut all = Vec::new();
            for (index, bin) in (0..).zip(bins.clone()) {
                for (class, &support) in accumulator.support(bin).iter().enumerate() {
                    let predicted = accumulator.predicted(bin, class, candidate);
                    let counts = || [support, predicted, accumulator.hits(bin, class, candidate)].map(f64::from);
                    all.extend((support + predicted > 0).then(|| (index, class as u32, counts())));
                }
            }
            all
        };
        let ranked = || {
            let of_bin = |(index, bin)| accumulator.ranked(bin, candidate).iter().map(move |&entry| (entry, index));
            let mut all: Vec<(u64, u32)> = (0..).zip(bins.clone()).flat_map(of_bin).collect();
            // A stable sort merges bins that are sorted.
            all.sort_by_key(|entry| entry.0);
            all
        };
        let mut scorer = Self {
            formula,
            positive: layout.positive,
            rows: column(&|bin| accumulator.support(bin).iter().sum::<u32>().into()),
            sums: Vec::new(),
            class_counts: Vec::new(),
            classes: layout.classes,
            ranked: Vec::new(),
        };
        match formula {
            Formula::Hits(_) => scorer.sums = vec![column(&|bin| hits(bin).into())],
            Formula::PerClass(..) | Formula::Agreement(_) => scorer.class_counts = class_counts(),
            Formula::Mean(it) | Formula::RootMean(it) => scorer.sums = vec![term(it)],
            Formula::Cost => {
                let misses = |bin, class| accumulator.support(bin)[class] - accumulator.hits(bin, class, candidate);
                let cost = |bin, class| f64::from(misses(bin, class)) * layout.costs.get(class).unwrap_or(&1.0);
                scorer.sums = vec![column(&|bin| (0..layout.classes).map(|class| cost(bin, class)).sum())];
            }
            Formula::Explained => {
                let [deviations, squares] = [0, 1].map(|i| column(&|bin| accumulator.deviations(bin)[i]));
                scorer.sums = vec![term(Term::SquaredError), deviations, squares];
            }
            Formula::MedianError => scorer.ranked = ranked(),
            Formula::Area(_) => (scorer.class_counts, scorer.ranked) = (class_counts(), ranked()),
        }
        scorer
    }

    /// The score when each bin counts so many times, a whole number; NaN where that is not defined.
    pub fn score(&self, times: &[f64]) -> f64 {
        let rows = dot(&self.rows, times);
        let sum = |i: usize| dot(&self.sums[i], times);
        if rows == 0.0 {
            return f64::NAN;
        }
        match self.formula {
            Formula::Hits(score) => score(sum(0), rows),
            Formula::PerClass(score, average) => self.counts(times).score(score, average, self.positive),
            Formula::Agreement(score) => score(&self.counts(times)),
            Formula::Mean(_) | Formula::Cost => sum(0) / rows,
            Formula::RootMean(_) => (sum(0) / rows).sqrt(),
            Formula::Explained => match sum(2) - sum(1) * sum(1) / rows {
                _ if rows < 2.0 => f64::NAN,
                variation if variation > 1e-12 * sum(2) => 1.0 - sum(0) / variation,
                // What is left of equal values is rounding noise.
                _ => f64::from(sum(0) == 0.0),
            },
            Formula::MedianError => weighted_median(
                self.ranked.iter().map(|&(error, bin)| (f64::from_bits(error), times[bin as usize])),
                rows,
            ),
            Formula::Area(curve) => self.mean_area(curve, times, rows),
        }
    }

    /// The mean of the scores that each row would get alone, where that means anything. Every bin counts once.
    pub fn mean_over_single_rows(&self) -> f64 {
        let once = &vec![1.0; self.rows.len()];
        match self.formula {
            Formula::Hits(_) | Formula::Mean(_) | Formula::Cost => self.score(once),
            Formula::PerClass(ClassScore::Specificity, _) => f64::NAN,
            Formula::PerClass(_, average) => self.counts(once).mean_over_single_rows(average, self.positive),
            Formula::Agreement(_)
            | Formula::RootMean(_)
            | Formula::Explained
            | Formula::MedianError
            | Formula::Area(_) => f64::NAN,
        }
    }

    /// About how many steps [`Scorer::score`] takes.
    pub fn cost(&self) -> usize {
        let of_classes = if self.class_counts.is_empty() { 0 } else { 3 * self.class_counts.len() + 10 * self.classes };
        let of_ranks = self.ranked.len() * if self.classes > 0 { 3 } else { 1 };
        self.rows.len() * self.sums.len() + of_classes + of_ranks
    }

    fn counts(&self, times: &[f64]) -> ClassCounts {
        let mut totals = vec![[0.0; 3]; self.classes];
        for &(bin, class, counts) in &self.class_counts {
            let total = &mut totals[class as usize];
            let times = times[bin as usize];
            *total = std::array::from_fn(|i| total[i] + times * counts[i]);
        }
        let [support, predicted, hits] = [0, 1, 2].map(|i| totals.iter().map(|total| total[i]).collect());
        ClassCounts { support, predicted, hits }
    }

    /// The mean over the classes that occur of each one's area against the rest.
    fn mean_area(&self, curve: RankingCurve, times: &[f64], rows: f64) -> f64 {
        let support = self.counts(times).support;
        let mut sum = 0.0;
        let mut classes = 0.0;
        let is_scored =
            |&class: &usize| support[class] > 0.0 && curve.scores(class as u32, self.classes, self.positive);
        for class in (0..self.classes).filter(is_scored) {
            let start = |class| self.ranked.partition_point(|entry| RankedProbability(entry.0).class() < class);
            let rising = self.ranked[start(class)..start(class + 1)].iter().map(|&(entry, bin)| {
                (RankedProbability(entry).rank(), RankedProbability(entry).is_true(), times[bin as usize])
            });
            sum += match curve {
                RankingCurve::Roc => auc(rising, support[class], rows - support[class]),
                RankingCurve::PrecisionRecall => average_precision(rising.rev(), support[class], rows - support[class]),
            };
            classes += 1.0;
        }
        sum / classes
    }
}
