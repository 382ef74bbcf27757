//! The groups of predictions that are tallied apart, and what their truth sums to.

use crate::{
    basics::Random,
    sample::Sample,
    search::View,
    split::{FoldKind, Folds},
};

/// One bin for each fold of each repeat. Leave-one-out has too many folds for that, and needs them only
/// to resample rows, so there the rows are dealt into bins at random, and the bins are resampled.
#[derive(Debug)]
pub(super) struct Bins {
    pub count: usize,
    per_repeat: usize,
    /// For leave-one-out, each position's bin.
    dealt: Vec<u32>,
    pub truths: Vec<Truth>,
}

/// The targets of a bin's rows.
#[derive(Debug, Clone, Default)]
pub(super) struct Truth {
    pub rows: f64,
    /// The rows of each class.
    pub support: Vec<f64>,
    mean: f64,
    /// The sum of squared deviations from the mean.
    pub variation: f64,
}

impl Truth {
    /// Adds the rows of `other`, `times` over.
    pub fn add(&mut self, other: &Self, times: f64) {
        self.support.resize(other.support.len(), 0.0);
        self.support.iter_mut().zip(&other.support).for_each(|(support, other)| *support += times * other);
        self.add_rows(times * other.rows, other.mean);
        self.variation += times * other.variation;
    }

    fn add_rows(&mut self, rows: f64, mean: f64) {
        let (step, share) = (mean - self.mean, rows / (self.rows + rows));
        self.variation += step * step * share * self.rows;
        self.mean += step * share;
        self.rows += rows;
    }
}

impl Bins {
    pub fn new(sample: Sample, folds: &Folds, seed: u64) -> Self {
        let classes = sample.target.classes();
        let (mut per_repeat, mut dealt) = (folds.count, Vec::new());
        if folds.kind == FoldKind::LeaveOneOut {
            per_repeat = folds.count.min(if classes <= 32 { 256 } else { 64 });
            dealt = (0..folds.count as u32).map(|position| position % per_repeat as u32).collect();
            Random::new(seed, "leave-one-out bins").shuffle(&mut dealt);
        }
        let count = per_repeat * folds.repeats.len();
        let mut truths = vec![Truth { support: vec![0.0; classes], ..Truth::default() }; count];
        let mut bins = Self { count, per_repeat, dealt, truths: Vec::new() };
        for (repeat, fold_of) in (0..).zip(&folds.repeats) {
            for (&row, &fold) in sample.rows.iter().zip(fold_of) {
                let (truth, value) = (&mut truths[bins.of(View { repeat, fold })], sample.target.of(row));
                if classes == 0 {
                    truth.add_rows(1.0, value);
                } else {
                    truth.rows += 1.0;
                    truth.support[value as usize] += 1.0;
                }
            }
        }
        bins.truths = truths;
        bins
    }

    #[inline]
    pub fn of(&self, view: View) -> usize {
        self.dealt
            .get(view.fold as usize)
            .map_or(view.repeat as usize * self.per_repeat + view.fold as usize, |&bin| bin as usize)
    }

    /// The bins that are scored, in each repeat.
    pub fn by_repeat(&self, folds: &Folds) -> Vec<std::ops::Range<usize>> {
        let skipped = folds.validated().start as usize;
        (0..folds.repeats.len())
            .map(|repeat| repeat * self.per_repeat + skipped..(repeat + 1) * self.per_repeat)
            .collect()
    }
}
