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
    data::sample::{Predictions, Target},
};

/// What an accumulator holds for the metrics at hand.
#[derive(Debug, Clone)]
pub struct AccumulatorLayout {
    pub candidates: usize,
    pub bins: usize,
    /// 0 for regression.
    pub(super) classes: usize,
    pub(super) positive: Option<u32>,
    pub(super) costs: Vec<f64>,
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
    /// For one candidate, which predicts each of the `rows` up to so many `repeats` times.
    pub fn new(metrics: &[Metric], target: &Target, rows: &[u32], repeats: usize, bins: usize) -> Self {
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
                Formula::PerClass(..) | Formula::Agreement(_) | Formula::Cost => by_class = true,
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
            costs: target.costs().into(),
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
        let ranked = if self.ranks { 12 * predictions * per_prediction } else { 0 };
        4 * self.bins * (4 * self.counts() + 8 * self.sums()) + ranked * self.candidates
    }

    /// The classes that are counted apart.
    #[inline(always)]
    pub(super) fn counted_classes(&self) -> usize {
        if self.by_class { self.classes } else { 1 }
    }

    /// Counts in one bin: the rows of each class; then for each class, each candidate's hits; then their predictions.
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

/// The statistics of the predictions so far.
#[derive(Debug, Clone)]
pub struct Accumulator<'a> {
    pub(super) layout: &'a AccumulatorLayout,
    counts: Vec<u32>,
    sums: Vec<f64>,
    /// By candidate and then bin: the bits of each absolute error, or each [`RankedProbability`].
    ranked: Vec<Vec<u64>>,
    /// One row's terms.
    terms: Vec<f64>,
}

impl<'a> Accumulator<'a> {
    pub fn new(layout: &'a AccumulatorLayout) -> Self {
        Self {
            layout,
            counts: vec![0; layout.bins * layout.counts()],
            sums: vec![0.0; layout.bins * layout.sums()],
            ranked: vec![Vec::new(); if layout.ranks { layout.bins * layout.candidates } else { 0 }],
            terms: vec![0.0; layout.candidates],
        }
    }

    /// Adds so many `rows` of one truth to a bin. The candidates' predictions for them begin at `first`.
    #[inline(always)]
    pub fn add(&mut self, bin: usize, truth: f64, rows: u32, predictions: &Predictions, first: usize) {
        let layout = self.layout;
        let candidates = layout.candidates;
        let values = &predictions.values[first..][..layout.candidates];

        let counts = &mut self.counts[bin * layout.counts()..];
        let (support, counts) = counts.split_at_mut(layout.counted_classes());
        let class = if layout.by_class { truth as usize } else { 0 };
        support[class] += rows;
        if layout.classes > 0 {
            let hits = counts[class * candidates..].iter_mut().zip(values);
            hits.for_each(|(hits, &value)| *hits += if value == truth { rows } else { 0 });
        }
        if layout.by_class {
            // Adding 2^52 leaves a whole number in the lowest bits, which is quicker than `as`.
            let class_of = |value: f64| (value + (1u64 << 52) as f64).to_bits() as u32 as usize;
            let predicted = &mut counts[layout.classes * candidates..];
            values.iter().enumerate().for_each(|(i, &value)| predicted[class_of(value) * candidates + i] += rows);
        }

        let sums = &mut self.sums[bin * layout.sums()..];
        if let Some((mean, [plain, squared])) = layout.deviations {
            plain.add(&[truth - mean], rows.into(), sums);
            squared.add(&[(truth - mean) * (truth - mean)], rows.into(), &mut sums[GRIDS..]);
        }
        for (i, &(term, grids)) in layout.terms.iter().enumerate() {
            term.evaluate(truth, predictions, first, &mut self.terms);
            grids.add(&self.terms, rows.into(), &mut sums[GRIDS * (2 + i * candidates)..]);
        }

        if layout.ranks {
            (0..rows).for_each(|_| self.add_ranked(bin, truth, predictions, first));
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
        self
    }

    /// Sorts what is kept for ranking, once, so that each scorer only has to merge its bins.
    pub fn sort(&mut self) {
        parallel::map(&mut self.ranked, |bin| bin.sort_unstable());
    }

    /// All that it holds, for a file.
    pub fn to_words(&self) -> impl Iterator<Item = u64> {
        let ranked = self.ranked.iter().flat_map(|bin| [bin.len() as u64].into_iter().chain(bin.iter().copied()));
        self.counts.iter().map(|&count| u64::from(count)).chain(self.sums.iter().map(|sum| sum.to_bits())).chain(ranked)
    }

    /// `None` unless the words are those of this layout.
    pub fn from_words(layout: &'a AccumulatorLayout, mut words: impl Iterator<Item = u64>) -> Option<Self> {
        let mut read = Self::new(layout);
        read.counts.iter_mut().try_for_each(|count| words.next().map(|word| *count = word as u32))?;
        read.sums.iter_mut().try_for_each(|sum| words.next().map(|word| *sum = f64::from_bits(word)))?;
        for bin in &mut read.ranked {
            let length = words.next()? as usize;
            bin.extend(words.by_ref().take(length));
        }
        words.next().is_none().then_some(read)
    }

    /// The rows of each counted class.
    pub(super) fn support(&self, bin: usize) -> &[u32] {
        &self.counts[bin * self.layout.counts()..][..self.layout.counted_classes()]
    }

    pub(super) fn hits(&self, bin: usize, class: usize, candidate: usize) -> u32 {
        let layout = self.layout;
        self.counts[bin * layout.counts() + layout.counted_classes() + class * layout.candidates + candidate]
    }

    pub(super) fn predicted(&self, bin: usize, class: usize, candidate: usize) -> u32 {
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
}
