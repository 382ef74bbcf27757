//! What some metrics need to know of many candidates' predictions, added up bin by bin.
//!
//! Every sum is exact, so accumulators give the same bits however the rows were shared out among threads, engines or
//! machines, and in whatever order they are merged.

use super::{
    definitions::{Formula, Metric},
    ranks::RankedProbability,
    sums::{GRIDS, Grids, Term},
};
use crate::{
    basics::parallel,
    data::sample::{Costs, Predictions, Target},
};

/// What an accumulator holds of one target, for the metrics at hand.
#[derive(Debug, Clone)]
pub struct AccumulatorLayout {
    pub candidates: usize,
    pub bins: usize,
    /// 0 for regression.
    pub(super) classes: usize,
    pub(super) positive: Option<u32>,
    costs: Costs,
    /// With sample weights: the largest, and a number whose addition rounds their shares of it so that sums are exact.
    weighting: Option<[f64; 2]>,
    /// Whether rows, hits and predictions are counted for each class, rather than for all together.
    by_class: bool,
    terms: Vec<(Term, Grids)>,
    /// If the truth's variation is wanted: a value near its mean, and the grids of the deviations and their squares.
    deviations: Option<(f64, [Grids; 2])>,
    /// Whether each absolute error, or each probability, is kept to be ranked.
    ranks: bool,
    /// For each class, whether its probabilities are among those.
    is_ranked: Vec<bool>,
}

impl AccumulatorLayout {
    /// One for each target and for one candidate, which predicts each of the `rows` up to so many `repeats` times.
    pub fn each(metrics: &[Metric], target: &Target, rows: &[u32], repeats: usize, bins: usize) -> Vec<Self> {
        (0..target.columns.len()).map(|column| Self::new(metrics, (target, column), rows, repeats, bins)).collect()
    }

    fn new(metrics: &[Metric], (all, column): (&Target, usize), rows: &[u32], repeats: usize, bins: usize) -> Self {
        let target = &all.columns[column];
        let weighting = all.weights_of(column, rows).map(|weights| {
            let largest = weights.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
            let total = repeats as f64 * weights.iter().map(|weight| weight / largest).sum::<f64>();
            [largest, libm::scalbn(1.5, libm::ilogb(total.max(1.0)) + 2)]
        });
        let truths = || rows.iter().map(|&row| target.of(row));
        let count = rows.len() * repeats;
        let sizes = || truths().fold([f64::MAX, 1e-100], |[low, high], it| [it.abs().min(low), it.abs().max(high)]);
        let classes = target.classes();
        let positive = target.positive();
        let mut by_class = false;
        let mut terms = Vec::new();
        let mut deviations = None;
        let mut ranks = false;
        let mut is_ranked = vec![false; classes];
        for metric in metrics {
            match metric.formula() {
                Formula::Hits(_) => {}
                Formula::PerClass(..) | Formula::Agreement(_) => by_class = true,
                Formula::QuadraticKappa => {
                    by_class = true;
                    terms.push(Term::SquaredError);
                }
                Formula::Mean(term) | Formula::RootMean(term) => terms.push(term),
                Formula::Explained => {
                    terms.push(Term::SquaredError);
                    let mean = truths().sum::<f64>() / rows.len() as f64;
                    let bound = 2.0 * sizes()[1];
                    deviations = Some((mean, [bound, bound * bound].map(|bound| Grids::new(bound, count))));
                }
                Formula::MedianError => ranks = true,
                Formula::Area(curve) => {
                    by_class = true;
                    ranks = true;
                    (0..).zip(&mut is_ranked).for_each(|(class, it)| *it |= curve.scores(class, classes, positive));
                }
            }
        }
        let is_first = |(i, term): &(usize, &Term)| !terms[..*i].contains(term);
        let with_grids = |(_, &term): (usize, &Term)| (term, Grids::new(term.bound(sizes()), count));
        let terms = terms.iter().enumerate().filter(is_first).map(with_grids).collect();
        Self {
            candidates: 1,
            bins,
            classes,
            positive,
            costs: target.costs().clone(),
            weighting,
            by_class,
            terms,
            deviations,
            ranks,
            is_ranked,
        }
    }

    /// The same for so many candidates.
    pub fn of_candidates(&self, candidates: usize) -> Self {
        Self { candidates, ..self.clone() }
    }

    /// About the memory that a few threads' accumulators take together, for so many predictions by each candidate.
    pub fn bytes(&self, predictions: usize) -> usize {
        // A prediction ranks the probability of each class that got a vote. The more classes, the more of them do.
        let per_prediction = self.is_ranked.iter().filter(|&&it| it).count().min(6 + self.classes / 12).clamp(1, 30);
        let ranked =
            if self.ranks { (12 + 8 * usize::from(self.is_weighted())) * predictions * per_prediction } else { 0 };
        32 * self.bins * (self.counts() + self.sums()) + ranked * self.candidates
    }

    pub(super) fn is_weighted(&self) -> bool {
        self.weighting.is_some()
    }

    /// The classes that are counted apart.
    #[inline(always)]
    pub(super) fn counted_classes(&self) -> usize {
        if self.by_class { self.classes } else { 1 }
    }

    /// Weighted counts in one bin: the rows of each class; then for each class, each candidate's hits; then their predictions.
    #[inline(always)]
    fn counts(&self) -> usize {
        self.counted_classes() * (1 + self.candidates * (usize::from(self.classes > 0) + usize::from(self.by_class)))
    }

    /// Sums in one bin: the truth's two, then each term's by grid and candidate.
    #[inline(always)]
    fn sums(&self) -> usize {
        GRIDS * (2 + self.terms.len() * self.candidates)
    }
}

/// Some rows that have the same truth and weight.
#[derive(Debug, Clone, Copy)]
pub struct Truth {
    pub value: f64,
    /// That of each row.
    pub weight: f64,
    pub rows: u32,
}

impl Truth {
    /// One row of one target.
    #[inline]
    pub fn of(target: &Target, column: usize, row: u32) -> Self {
        Self { value: target.columns[column].of(row), weight: target.weight(column, row), rows: 1 }
    }
}

/// The statistics of one target's predictions so far.
#[derive(Debug, Clone)]
pub struct Accumulator<'a> {
    pub(super) layout: &'a AccumulatorLayout,
    counts: Vec<f64>,
    sums: Vec<f64>,
    /// By candidate and then bin: the bits of each absolute error, or each [`RankedProbability`].
    ranked: Vec<Vec<u64>>,
    /// The weight of each of those, if rows have weights.
    ranked_weights: Vec<Vec<f64>>,
    /// One row's terms.
    terms: Vec<f64>,
}

impl<'a> Accumulator<'a> {
    pub fn new(layout: &'a AccumulatorLayout) -> Self {
        Self {
            layout,
            counts: vec![0.0; layout.bins * layout.counts()],
            sums: vec![0.0; layout.bins * layout.sums()],
            ranked: vec![Vec::new(); if layout.ranks { layout.bins * layout.candidates } else { 0 }],
            ranked_weights: vec![
                Vec::new();
                if layout.ranks && layout.is_weighted() { layout.bins * layout.candidates } else { 0 }
            ],
            terms: vec![0.0; layout.candidates],
        }
    }

    /// Adds some rows to a bin. The candidates' predictions for them begin at `first`.
    #[inline(always)]
    pub fn add(
        &mut self,
        bin: usize,
        Truth { value: truth, weight, rows }: Truth,
        predictions: &Predictions,
        first: usize,
    ) {
        let layout = self.layout;
        let weight = layout.weighting.map_or(1.0, |[largest, rounder]| weight / largest + rounder - rounder);
        let total = weight * f64::from(rows);
        let candidates = layout.candidates;
        let values = &predictions.values[first..][..layout.candidates];

        let counts = &mut self.counts[bin * layout.counts()..];
        let (support, counts) = counts.split_at_mut(layout.counted_classes());
        let class = if layout.by_class { truth as usize } else { 0 };
        support[class] += total;
        if layout.classes > 0 {
            let hits = counts[class * candidates..].iter_mut().zip(values);
            hits.for_each(|(hits, &value)| *hits += if value == truth { total } else { 0.0 });
        }
        if layout.by_class {
            // Adding 2^52 leaves a whole number in the lowest bits, which is quicker than `as`.
            let class_of = |value: f64| (value + (1u64 << 52) as f64).to_bits() as u32 as usize;
            let predicted = &mut counts[layout.classes * candidates..];
            values.iter().enumerate().for_each(|(i, &value)| predicted[class_of(value) * candidates + i] += total);
        }

        let sums = &mut self.sums[bin * layout.sums()..];
        if let Some((mean, [plain, squared])) = layout.deviations {
            plain.add(&[weight * (truth - mean)], rows.into(), sums);
            squared.add(&[weight * (truth - mean) * (truth - mean)], rows.into(), &mut sums[GRIDS..]);
        }
        for (i, &(term, grids)) in layout.terms.iter().enumerate() {
            term.evaluate(truth, predictions, first, (layout.classes, &layout.costs), &mut self.terms);
            if layout.is_weighted() {
                self.terms.iter_mut().for_each(|term| *term *= weight);
            }
            grids.add(&self.terms, rows.into(), &mut sums[GRIDS * (2 + i * candidates)..]);
        }

        if layout.ranks {
            (0..rows).for_each(|_| self.add_ranked(bin, truth, predictions, first));
            for (weights, ranked) in self.ranked_weights.iter_mut().zip(&self.ranked).skip(bin).step_by(layout.bins) {
                weights.resize(ranked.len(), weight);
            }
        }
    }

    fn add_ranked(&mut self, bin: usize, truth: f64, predictions: &Predictions, first: usize) {
        let layout = self.layout;
        for (i, ranked) in (first..).zip(self.ranked[bin..].iter_mut().step_by(layout.bins)) {
            if layout.classes == 0 {
                ranked.push((predictions.values[i] - truth).abs().to_bits());
                continue;
            }
            let row = predictions.probabilities.listed(i).iter().filter(|entry| layout.is_ranked[entry.0 as usize]);
            ranked.extend(row.map(|&(class, p)| RankedProbability::new(class, p, class == truth as u32).0));
        }
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.counts.iter_mut().zip(other.counts).for_each(|(count, other)| *count += other);
        self.sums.iter_mut().zip(other.sums).for_each(|(sum, other)| *sum += other);
        for (ranked, other) in self.ranked.iter_mut().zip(other.ranked) {
            ranked.reserve_exact(other.len());
            ranked.extend(other);
        }
        self.ranked_weights.iter_mut().zip(other.ranked_weights).for_each(|(weights, other)| weights.extend(other));
        self
    }

    /// Sorts what is kept for ranking, once, so that each scorer only has to merge its bins.
    pub fn sort(&mut self) {
        // Weights would have to move with their entries, so a scorer sorts those.
        if !self.layout.is_weighted() {
            parallel::map(&mut self.ranked, |bin| bin.sort_unstable());
        }
    }

    /// All that it holds, for a file.
    pub fn to_words(&self) -> impl Iterator<Item = u64> {
        let ranked = self.ranked.iter().flat_map(|bin| [bin.len() as u64].into_iter().chain(bin.iter().copied()));
        let weights = self.ranked_weights.iter().flatten().map(|weight| weight.to_bits());
        self.counts.iter().chain(&self.sums).map(|sum| sum.to_bits()).chain(ranked).chain(weights)
    }

    /// Takes its words from the front. `None` if they are too few.
    pub fn from_words(layout: &'a AccumulatorLayout, words: &mut impl Iterator<Item = u64>) -> Option<Self> {
        let mut read = Self::new(layout);
        read.counts
            .iter_mut()
            .chain(&mut read.sums)
            .try_for_each(|sum| words.next().map(|word| *sum = f64::from_bits(word)))?;
        for bin in &mut read.ranked {
            let length = words.next()? as usize;
            bin.extend(words.by_ref().take(length));
        }
        for (weights, bin) in read.ranked_weights.iter_mut().zip(&read.ranked) {
            *weights = bin.iter().map(|_| words.next().map(f64::from_bits)).collect::<Option<_>>()?;
        }
        Some(read)
    }

    /// The rows of each counted class.
    pub(super) fn support(&self, bin: usize) -> &[f64] {
        &self.counts[bin * self.layout.counts()..][..self.layout.counted_classes()]
    }

    pub(super) fn hits(&self, bin: usize, class: usize, candidate: usize) -> f64 {
        let layout = self.layout;
        self.counts[bin * layout.counts() + layout.counted_classes() + class * layout.candidates + candidate]
    }

    pub(super) fn predicted(&self, bin: usize, class: usize, candidate: usize) -> f64 {
        self.hits(bin, self.layout.classes + class, candidate)
    }

    pub(super) fn sum(&self, bin: usize, term: Term, candidate: usize) -> f64 {
        let AccumulatorLayout { terms, candidates, .. } = self.layout;
        let i = terms.iter().position(|it| it.0 == term).expect("the layout was made for this metric");
        Grids::total(&self.sums[bin * self.layout.sums() + GRIDS * (2 + i * candidates)..], *candidates, candidate)
    }

    /// The sums of the truth's deviations, and of their squares.
    pub(super) fn deviations(&self, bin: usize) -> [f64; 2] {
        [0, GRIDS].map(|start| Grids::total(&self.sums[bin * self.layout.sums() + start..], 1, 0))
    }

    pub(super) fn ranked(&self, bin: usize, candidate: usize) -> &[u64] {
        &self.ranked[candidate * self.layout.bins + bin]
    }

    /// Empty unless the rows have weights.
    pub(super) fn ranked_weights(&self, bin: usize, candidate: usize) -> &[f64] {
        self.ranked_weights.get(candidate * self.layout.bins + bin).map_or(&[], Vec::as_slice)
    }
}
