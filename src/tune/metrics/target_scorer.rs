//! One candidate's statistics of one target, reduced to what one metric needs, so that many resamples can be scored cheaply.

use std::ops::Range;

use super::{
    accumulator::Accumulator,
    classes::{ClassCounts, ClassScore},
    definitions::{Formula, Metric},
    ranks::{RankedProbability, RankingCurve, auc, average_precision, weighted_median},
    sums::Term,
};
use crate::basics::algebra::dot;

/// Gives a metric for some bins, each of which counts some number of times. Only what its formula reads is filled.
#[derive(Debug, Clone)]
pub struct TargetScorer {
    formula: Formula,
    positive: Option<u32>,
    is_weighted: bool,
    /// Each bin's rows, by their weight.
    rows: Vec<f64>,
    /// Further columns with a number for each bin.
    sums: Vec<Vec<f64>>,
    /// (bin, class, [support, predicted, hits]) wherever one of those is not 0.
    class_counts: Vec<(u32, u32, [f64; 3])>,
    classes: usize,
    /// Each absolute error's bits or each [`RankedProbability`], with its bin, rising.
    ranked: Vec<(u64, u32)>,
    /// Their weights, if rows have any.
    ranked_weights: Vec<f64>,
}

impl TargetScorer {
    /// For these bins of one candidate. The metric must be among those that the accumulator's layout was made for.
    pub fn of(metric: Metric, accumulator: &Accumulator, candidate: usize, bins: Range<usize>) -> Self {
        let layout = accumulator.layout;
        let formula = metric.formula();
        let column = |of_bin: &dyn Fn(usize) -> f64| bins.clone().map(of_bin).collect::<Vec<f64>>();
        let hits =
            |bin| (0..layout.counted_classes()).map(|class| accumulator.hits(bin, class, candidate)).sum::<f64>();
        let term = |term| column(&|bin| accumulator.sum(bin, term, candidate));
        let class_counts = || {
            let mut all = Vec::new();
            for (index, bin) in (0..).zip(bins.clone()) {
                for (class, &support) in accumulator.support(bin).iter().enumerate() {
                    let predicted = accumulator.predicted(bin, class, candidate);
                    let counts = || [support, predicted, accumulator.hits(bin, class, candidate)];
                    all.extend((support + predicted > 0.0).then(|| (index, class as u32, counts())));
                }
            }
            all
        };
        let ranked = || {
            let of_bin = |(index, bin)| accumulator.ranked(bin, candidate).iter().map(move |&entry| (entry, index));
            let mut all: Vec<(u64, u32)> = (0..).zip(bins.clone()).flat_map(of_bin).collect();
            if !layout.is_weighted() {
                // A stable sort merges bins that are sorted.
                all.sort_by_key(|entry| entry.0);
                return (all, Vec::new());
            }
            let weights = bins.clone().flat_map(|bin| accumulator.ranked_weights(bin, candidate)).copied();
            let mut weighted: Vec<_> = all.into_iter().zip(weights).filter(|entry| entry.1 > 0.0).collect();
            weighted.sort_unstable_by_key(|&(entry, weight)| (entry, weight.to_bits()));
            weighted.into_iter().unzip()
        };
        let mut scorer = Self {
            formula,
            positive: layout.positive,
            rows: column(&|bin| accumulator.support(bin).iter().sum()),
            is_weighted: layout.is_weighted(),
            sums: Vec::new(),
            class_counts: Vec::new(),
            classes: layout.classes,
            ranked: Vec::new(),
            ranked_weights: Vec::new(),
        };
        match formula {
            Formula::Hits(_) => scorer.sums = vec![column(&hits)],
            Formula::PerClass(..) | Formula::Agreement(_) => scorer.class_counts = class_counts(),
            Formula::Mean(it) | Formula::RootMean(it) => scorer.sums = vec![term(it)],
            Formula::QuadraticKappa => {
                (scorer.class_counts, scorer.sums) = (class_counts(), vec![term(Term::SquaredError)])
            }
            Formula::Explained => {
                let [deviations, squares] = [0, 1].map(|i| column(&|bin| accumulator.deviations(bin)[i]));
                scorer.sums = vec![term(Term::SquaredError), deviations, squares];
            }
            Formula::MedianError => (scorer.ranked, scorer.ranked_weights) = ranked(),
            Formula::Area(_) => {
                scorer.class_counts = class_counts();
                (scorer.ranked, scorer.ranked_weights) = ranked();
            }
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
            Formula::QuadraticKappa => match self.counts(times).squares_by_chance() {
                by_chance if by_chance > 1e-12 * rows => 1.0 - sum(0) / by_chance,
                _ => f64::NAN,
            },
            Formula::Mean(_) => sum(0) / rows,
            Formula::RootMean(_) => (sum(0) / rows).sqrt(),
            Formula::Explained => match sum(2) - sum(1) * sum(1) / rows {
                _ if rows < 2.0 && !self.is_weighted => f64::NAN,
                variation if variation > 1e-12 * sum(2) => 1.0 - sum(0) / variation,
                // What is left of equal values is rounding noise.
                _ => f64::from(sum(0) == 0.0),
            },
            Formula::MedianError => weighted_median(
                self.weighted(0..self.ranked.len(), times).map(|(error, weight)| (f64::from_bits(error), weight)),
                rows,
            ),
            Formula::Area(curve) => self.mean_area(curve, times, rows),
        }
    }

    /// The mean of the scores that each row would get alone, where that means anything. Every bin counts once.
    pub fn mean_over_single_rows(&self) -> f64 {
        let once = &vec![1.0; self.rows.len()];
        match self.formula {
            Formula::Hits(_) | Formula::Mean(_) => self.score(once),
            Formula::PerClass(ClassScore::Specificity, _) => f64::NAN,
            Formula::PerClass(_, average) => self.counts(once).mean_over_single_rows(average, self.positive),
            Formula::Agreement(_)
            | Formula::QuadraticKappa
            | Formula::RootMean(_)
            | Formula::Explained
            | Formula::MedianError
            | Formula::Area(_) => f64::NAN,
        }
    }

    /// About how many steps [`Self::score`] takes.
    pub fn cost(&self) -> usize {
        let of_classes = if self.class_counts.is_empty() { 0 } else { 3 * self.class_counts.len() + 10 * self.classes };
        let of_ranks = self.ranked.len() * if self.classes > 0 { 3 } else { 1 };
        self.rows.len() * self.sums.len() + of_classes + of_ranks
    }

    /// Some of the ranked entries, each with how much it counts.
    fn weighted(&self, entries: Range<usize>, times: &[f64]) -> impl DoubleEndedIterator<Item = (u64, f64)> {
        let weights = self.ranked_weights.get(entries.clone()).unwrap_or_default();
        let entries = self.ranked[entries].iter().enumerate();
        entries.map(move |(i, &(entry, bin))| (entry, times[bin as usize] * weights.get(i).unwrap_or(&1.0)))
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
            let rising = self
                .weighted(start(class)..start(class + 1), times)
                .map(|(entry, weight)| (RankedProbability(entry).rank(), RankedProbability(entry).is_true(), weight));
            sum += match curve {
                RankingCurve::Roc => auc(rising, support[class], rows - support[class]),
                RankingCurve::PrecisionRecall => average_precision(rising.rev(), support[class], rows - support[class]),
            };
            classes += 1.0;
        }
        sum / classes
    }
}
