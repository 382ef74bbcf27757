//! The groups of predictions that are accumulated apart, and the scores that follow from them.

use std::ops::Range;

use super::candidate::Score;
use crate::{
    basics::Random,
    data::split::{FoldKind, Folds},
    knn::neighbors::Fold,
    tune::metrics::{Accumulator, Metric, Scorer, mean_of_defined},
};

const RESAMPLES: usize = 200;

/// One bin for each fold of each repeat. Leave-one-out has too many folds for that, and needs them only
/// to resample rows, so there the rows are put into bins at random, and the bins are resampled.
#[derive(Debug)]
pub(super) struct FoldBins<'a> {
    folds: &'a Folds,
    per_repeat: usize,
    /// For leave-one-out: each row's bin, and for each resample how often each bin was drawn.
    bin_of: Vec<u32>,
    resamples: Vec<Vec<f64>>,
}

impl<'a> FoldBins<'a> {
    pub fn new(folds: &'a Folds, classes: usize, seed: u64) -> Self {
        if folds.kind != FoldKind::LeaveOneOut {
            return Self { folds, per_repeat: folds.count, bin_of: Vec::new(), resamples: Vec::new() };
        }
        let per_repeat = folds.count.min(if classes <= 32 { 256 } else { 64 });
        let mut bin_of: Vec<u32> = (0..folds.count as u32).map(|position| position % per_repeat as u32).collect();
        Random::new(seed, "leave-one-out bins").shuffle(&mut bin_of);
        let mut random = Random::new(seed, "leave-one-out bootstrap");
        let resample = |_| {
            let mut times = vec![0.0; per_repeat];
            (0..per_repeat).for_each(|_| times[random.below(per_repeat)] += 1.0);
            times
        };
        Self { folds, per_repeat, bin_of, resamples: (0..RESAMPLES).map(resample).collect() }
    }

    pub fn count(&self) -> usize {
        self.per_repeat * self.folds.repeats.len()
    }

    #[inline]
    pub fn of(&self, fold: Fold) -> usize {
        self.bin_of.get(fold.index as usize).map_or(fold.number(self.folds), |&bin| bin as usize)
    }

    /// One candidate's score, mean over folds and standard error; and each fold's score, unless it is a single row.
    pub fn score(&self, by_target: &[Accumulator], candidate: usize, metric: Metric) -> (Score, Vec<f64>) {
        let once = vec![1.0; self.per_repeat];
        let scorer = |bins| Scorer::of(metric, by_target, candidate, bins);
        if self.folds.kind == FoldKind::LeaveOneOut {
            let all = scorer(0..self.per_repeat);
            let resampled: Vec<f64> = self.resamples.iter().map(|times| all.score(times)).collect();
            let se = deviation(&resampled).0;
            return (Score { score: all.score(&once), fold_mean: all.mean_over_single_rows(), se }, Vec::new());
        }
        let skipped = self.folds.validated().start as usize;
        let repeats =
            || (0..self.count()).step_by(self.per_repeat).map(|start| start + skipped..start + self.per_repeat);
        let each_fold = |bins: Range<usize>| bins.map(|bin| scorer(bin..bin + 1).score(&once)).collect();
        let by_fold: Vec<Vec<f64>> = repeats().map(each_fold).collect();
        let score = Score {
            // Undefined in one repeat is undefined, or a candidate could win by the repeats that it did not fail.
            score: repeats().map(|bins| scorer(bins).score(&once)).sum::<f64>() / by_fold.len() as f64,
            fold_mean: mean_of_defined(by_fold.iter().flatten().copied()),
            se: mean_of_defined(
                by_fold.iter().map(|values| deviation(values)).map(|(deviation, count)| deviation / count.sqrt()),
            ),
        };
        (score, by_fold.concat())
    }
}

/// The sample standard deviation of the values that are defined, and their number.
fn deviation(values: &[f64]) -> (f64, f64) {
    let centre = mean_of_defined(values.iter().copied());
    let count = values.iter().filter(|value| !value.is_nan()).count() as f64;
    (
        (mean_of_defined(values.iter().map(|value| (value - centre) * (value - centre))) * count / (count - 1.0))
            .sqrt(),
        count,
    )
}
