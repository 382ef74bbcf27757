//! The rows that a learner sees.

use crate::{
    data::sample::{Target, gather},
    knn::scaler::Dispersion,
};

/// Scaled columns without missing values, and what they are to predict.
///
/// An *input* is a column of either kind. Answers hold one entry for each: numbers first, then categories.
#[derive(Debug, Clone)]
pub struct Subsample {
    pub numbers: Vec<Vec<f64>>,
    /// Each category's codes, and the squared distance that a mismatch adds.
    pub categories: Vec<(Vec<u32>, f64)>,
    pub target: SubsampleTarget,
}

impl Subsample {
    pub fn rows(&self) -> usize {
        self.target.rows()
    }

    pub fn inputs(&self) -> usize {
        self.numbers.len() + self.categories.len()
    }
}

/// The target, in the form that learners want.
#[derive(Debug, Clone)]
pub enum SubsampleTarget {
    /// Of the values or of their logarithms, whose standard deviation is the `unit`.
    Values { z_scores: Vec<f64>, log: bool, unit: f64 },
    /// Labels are indices into the classes that occur, so that one of other rows changes nothing.
    Classes { labels: Vec<u32>, classes: Vec<u32> },
}

impl SubsampleTarget {
    /// Unless `log` says, values are taken by their logarithms if they are positive and those are far less skewed.
    pub fn of(target: &Target, rows: &[u32], log: Option<bool>) -> Self {
        let values = match target {
            Target::Values(values) => gather(values, rows),
            Target::Classes { labels, .. } => {
                let labels = gather(labels, rows);
                let mut classes = labels.clone();
                classes.sort_unstable();
                classes.dedup();
                let labels = labels.iter().map(|label| classes.partition_point(|class| class < label) as u32).collect();
                return Self::Classes { labels, classes };
            }
        };
        // A final model may hold a value without a logarithm, which the choice of scale never saw.
        let least = values.iter().copied().filter(|&value| value > 0.0).fold(f64::MAX, f64::min);
        let logs = standardised(values.iter().map(|value| libm::log(value.max(least))).collect());
        let are_positive = values.iter().all(|&value| value > 0.0);
        let plain = standardised(values);
        let skew = |z_scores: &[f64]| z_scores.iter().map(|z| z * z * z).sum::<f64>() / z_scores.len() as f64;
        let log = log.unwrap_or(are_positive && skew(&plain.0) > 0.5 && skew(&logs.0).abs() < skew(&plain.0) / 2.0);
        let (z_scores, unit) = if log { logs } else { plain };
        Self::Values { z_scores, log, unit }
    }

    pub fn rows(&self) -> usize {
        match self {
            Self::Values { z_scores, .. } => z_scores.len(),
            Self::Classes { labels, .. } => labels.len(),
        }
    }

    /// The absolute error, or twice the Brier score, where a row is predicted by the plain vote of these others.
    pub fn loss_of_vote(&self, own: usize, neighbors: impl ExactSizeIterator<Item = usize>) -> f64 {
        let count = neighbors.len().max(1) as f64;
        match self {
            Self::Values { z_scores, .. } => {
                (neighbors.map(|row| z_scores[row]).sum::<f64>() / count - z_scores[own]).abs()
            }
            Self::Classes { labels, classes } => {
                let mut misses = vec![0.0; classes.len()];
                neighbors.for_each(|row| misses[labels[row] as usize] += 1.0);
                misses[labels[own] as usize] -= count;
                misses.iter().map(|miss| miss * miss).sum::<f64>() / (count * count)
            }
        }
    }

    pub fn take(&self, rows: &[u32]) -> Self {
        match self {
            Self::Values { z_scores, log, unit } => {
                Self::Values { z_scores: gather(z_scores, rows), log: *log, unit: *unit }
            }
            Self::Classes { labels, classes } => {
                Self::Classes { labels: gather(labels, rows), classes: classes.clone() }
            }
        }
    }
}

/// The z-scores and the standard deviation. A mistyped value would rule both, so values are first clipped to three
/// times the range of the middle 98%.
fn standardised(mut values: Vec<f64>) -> (Vec<f64>, f64) {
    let mut sorted = values.clone();
    sorted.sort_unstable_by(f64::total_cmp);
    let tail = sorted.len().div_ceil(100).min((sorted.len() - 1) / 2);
    let (low, high) = (sorted[tail], sorted[sorted.len() - 1 - tail]);
    if high > low {
        values.iter_mut().for_each(|value| *value = value.clamp(2.0 * low - high, 2.0 * high - low));
    }
    let Dispersion { count, mean, squares } = Dispersion::of(&values);
    let spread = (squares / count as f64).sqrt();
    values.iter_mut().for_each(|value| *value = if spread > 0.0 { (*value - mean) / spread } else { 0.0 });
    (values, spread)
}
