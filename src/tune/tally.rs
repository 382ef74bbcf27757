//! What the metrics need to know of many candidates' predictions, added up bin by bin.
//!
//! Every sum is exact, so tallies give the same bits however the rows were shared out among threads,
//! engines or machines, and in whatever order they are merged.

use super::bins::Bins;
use crate::{
    basics::algebra::with_wide_vectors,
    knn::Sink,
    metrics::{ErrorSums, Metric, brier, rank_of_probability},
    sample::Sample,
    search::View,
    vote::Outcome,
};

/// A number that is summed over rows.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Term {
    Absolute,
    Squared,
    Relative,
    Brier,
}

impl Term {
    pub fn of(metric: Metric) -> Option<Self> {
        match metric {
            Metric::Mae => Some(Self::Absolute),
            Metric::Rmse | Metric::Mse | Metric::R2 => Some(Self::Squared),
            Metric::Mape => Some(Self::Relative),
            Metric::Brier => Some(Self::Brier),
            _ => None,
        }
    }
}

/// A term is split into parts on this many ever finer grids. Sums of multiples of a grid do not round.
pub(super) const GRIDS: usize = 3;

/// What a tally holds for the metrics at hand.
#[derive(Debug, Clone)]
pub(super) struct Layout {
    pub candidates: usize,
    pub bins: usize,
    pub classes: usize,
    /// Whether hits and predictions are counted for each class, rather than hits alone for all together.
    pub by_class: bool,
    /// With each, the numbers whose addition rounds to its grids.
    pub terms: Vec<(Term, [f64; GRIDS])>,
    /// Whether each prediction's error, or each vote share, is kept to be ranked.
    pub ranks: bool,
    pub with_probabilities: bool,
}

impl Layout {
    /// For one candidate.
    pub fn new(sample: Sample, metrics: &[Metric], bins: usize) -> Self {
        let classes = sample.target.classes();
        let sizes = || sample.rows.iter().map(|&row| sample.target.of(row).abs());
        let mut terms: Vec<(Term, [f64; GRIDS])> = Vec::new();
        for term in metrics.iter().filter_map(|&metric| Term::of(metric)) {
            // A linear fit to the neighbours may predict well beyond the targets.
            let error = 1024.0 * sizes().fold(1e-100, f64::max);
            let largest = match term {
                Term::Absolute => error,
                Term::Squared => error * error,
                Term::Relative => error / sizes().fold(f64::MAX, f64::min).max(f64::EPSILON),
                Term::Brier => 1.0,
            };
            if terms.iter().all(|known| known.0 != term) {
                terms.push((term, rounders(largest, sample.rows.len())));
            }
        }
        Self {
            candidates: 1,
            bins,
            classes,
            by_class: classes > 0 && metrics.iter().any(|m| !m.counts_hits() && !m.needs_probabilities()),
            terms,
            ranks: metrics.iter().any(|metric| matches!(metric, Metric::RocAuc | Metric::MedianAe)),
            with_probabilities: metrics.iter().any(|metric| metric.needs_probabilities()),
        }
    }

    /// Counts in one bin: hits by true class and then predictions by class, or hits alone; each for every candidate.
    pub fn counts(&self) -> usize {
        self.candidates * if self.by_class { 2 * self.classes } else { self.classes.min(1) }
    }

    /// Sums in one bin: by term, then grid, then candidate.
    pub fn sums(&self) -> usize {
        self.terms.len() * GRIDS * self.candidates
    }

    /// About the memory that a few threads' tallies take together, for so many predictions by each candidate.
    pub fn bytes(&self, predictions: usize) -> usize {
        // A prediction ranks the share of each class that got a vote. The more classes, the more of them do.
        let probabilities = if self.classes > 2 { self.classes.min(6 + self.classes / 12).min(30) } else { 1 };
        let ranked = if self.ranks { 12 * predictions * probabilities } else { 0 };
        4 * self.bins * (4 * self.counts() + 8 * self.sums()) + ranked * self.candidates
    }
}

fn rounders(largest: f64, rows: usize) -> [f64; GRIDS] {
    let headroom = rows.max(2).next_power_of_two().ilog2() as i32 + 1;
    let top = libm::ilogb(largest) + 1 + headroom;
    std::array::from_fn(|grid| libm::scalbn(1.5, top - grid as i32 * (52 - headroom)))
}

/// A vote share as it is kept for ranking. These sort by class and then by share.
#[derive(Debug, Clone, Copy)]
pub(super) struct RankedShare(pub u64);

impl RankedShare {
    fn new(class: u32, share: f64, is_true: bool) -> Self {
        Self(u64::from(class) << 32 | u64::from(rank_of_probability(share)) << 1 | u64::from(is_true))
    }

    pub fn class(self) -> usize {
        (self.0 >> 32) as usize
    }

    pub fn rank(self) -> u32 {
        self.0 as u32 >> 1
    }

    pub fn is_true(self) -> bool {
        self.0 & 1 == 1
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Tally {
    pub counts: Vec<u32>,
    pub sums: Vec<f64>,
    /// By candidate and then bin, in no order: the bits of each error, or each [`RankedShare`].
    pub ranked: Vec<Vec<u64>>,
}

impl Tally {
    pub fn new(layout: &Layout) -> Self {
        Self {
            counts: vec![0; layout.bins * layout.counts()],
            sums: vec![0.0; layout.bins * layout.sums()],
            ranked: vec![Vec::new(); if layout.ranks { layout.bins * layout.candidates } else { 0 }],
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
}

/// Adds one thread's predictions to its tally.
pub(super) struct Clerk<'a> {
    pub tally: Tally,
    layout: &'a Layout,
    bins: &'a Bins,
    sample: Sample<'a>,
    terms: Vec<f64>,
    labels: Vec<u32>,
}

impl<'a> Clerk<'a> {
    pub fn new(layout: &'a Layout, bins: &'a Bins, sample: Sample<'a>) -> Self {
        let (terms, labels) = (vec![0.0; layout.candidates], vec![0; layout.candidates]);
        Self { tally: Tally::new(layout), layout, bins, sample, terms, labels }
    }

    #[inline(always)]
    fn add_counts(&mut self, bin: usize, truth: u32, rows: u32) {
        let Layout { candidates, classes, by_class, .. } = *self.layout;
        let counts = &mut self.tally.counts[bin * self.layout.counts()..][..self.layout.counts()];
        let hits = &mut counts[if by_class { truth as usize * candidates } else { 0 }..];
        hits.iter_mut().zip(&self.labels).for_each(|(hits, &label)| *hits += if label == truth { rows } else { 0 });
        if by_class {
            self.labels
                .iter()
                .enumerate()
                .for_each(|(i, &label)| counts[(classes + label as usize) * candidates + i] += rows);
        }
    }

    #[inline(always)]
    fn add_sums(&mut self, bin: usize, truth: f64, outcome: &Outcome) {
        let mut grids = self.tally.sums[bin * self.layout.sums()..].chunks_exact_mut(self.layout.candidates);
        for &(term, rounders) in &self.layout.terms {
            let each = self.terms.iter_mut().zip(&outcome.values);
            match term {
                Term::Absolute => each.for_each(|(to, value)| *to = (value - truth).abs()),
                Term::Squared => each.for_each(|(to, value)| *to = (value - truth) * (value - truth)),
                Term::Relative => each.for_each(|(to, value)| *to = ErrorSums::relative_error(value - truth, truth)),
                Term::Brier => {
                    each.enumerate().for_each(|(i, (to, _))| *to = brier(outcome.probabilities(i), truth as u32))
                }
            }
            for (rounder, sums) in rounders.into_iter().zip(&mut grids) {
                for (sum, rest) in sums.iter_mut().zip(&mut self.terms) {
                    let part = *rest + rounder - rounder;
                    (*sum, *rest) = (*sum + part, *rest - part);
                }
            }
        }
    }

    fn add_ranked(&mut self, bin: usize, truth: f64, outcome: &Outcome) {
        let classes = self.layout.classes;
        for (i, ranked) in self.tally.ranked[bin..].iter_mut().step_by(self.layout.bins).enumerate() {
            if classes == 0 {
                ranked.push((outcome.values[i] - truth).abs().to_bits());
                continue;
            }
            // Of two classes, each ranks the rows in the other's reverse order, and has the same area.
            let probabilities = outcome.probabilities(i).iter().filter(|share| classes > 2 || share.0 == 1);
            ranked.extend(probabilities.map(|&(class, share)| RankedShare::new(class, share, class == truth as u32).0));
        }
    }
}

impl Sink for Clerk<'_> {
    fn take(&mut self, view: View, positions: &[u32], truth: Option<f64>, outcome: &Outcome) {
        with_wide_vectors(
            #[inline(always)]
            || self.add(self.bins.of(view), positions, truth, outcome),
        );
    }
}

impl Clerk<'_> {
    #[inline(always)]
    fn add(&mut self, bin: usize, positions: &[u32], common_truth: Option<f64>, outcome: &Outcome) {
        if self.layout.classes > 0 {
            // Adding 2^52 leaves a whole number in the lowest bits, which vectorises where `as` does not.
            let label = |value: f64| (value + (1u64 << 52) as f64).to_bits() as u32;
            self.labels.iter_mut().zip(&outcome.values).for_each(|(to, &value)| *to = label(value));
        }
        let counted_at_once = common_truth.filter(|_| self.layout.classes > 0);
        if let Some(truth) = counted_at_once {
            self.add_counts(bin, truth as u32, positions.len() as u32);
        }
        for &position in positions {
            let truth = common_truth.unwrap_or_else(|| self.sample.target.of(self.sample.rows[position as usize]));
            if self.layout.classes > 0 && counted_at_once.is_none() {
                self.add_counts(bin, truth as u32, 1);
            }
            if !self.layout.terms.is_empty() {
                self.add_sums(bin, truth, outcome);
            }
            if self.layout.ranks {
                self.add_ranked(bin, truth, outcome);
            }
        }
    }
}
