//! The rows that a learner sees.

use crate::sample::{Target, gather};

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
        match &self.target {
            SubsampleTarget::Values(values) => values.len(),
            SubsampleTarget::Classes { labels, .. } => labels.len(),
        }
    }

    pub fn inputs(&self) -> usize {
        self.numbers.len() + self.categories.len()
    }
}

/// The target, in the form that learners want.
#[derive(Debug, Clone)]
pub enum SubsampleTarget {
    /// z-scores: of the logarithms, if the values are positive and those are far less skewed.
    Values(Vec<f64>),
    Classes {
        labels: Vec<u32>,
        count: usize,
    },
}

impl SubsampleTarget {
    pub fn of(target: &Target, rows: &[u32]) -> Self {
        match target {
            Target::Classes { labels, count, .. } => Self::Classes { labels: gather(labels, rows), count: *count },
            Target::Values(values) => {
                let values = gather(values, rows);
                let logs = values.iter().all(|&value| value > 0.0).then(|| values.iter().map(|&v| libm::log(v)));
                let logs = logs.map(|logs| z_scores(logs.collect()));
                let plain = z_scores(values);
                let skewed = skew(&plain);
                Self::Values(logs.filter(|logs| skewed > 0.5 && skew(logs).abs() < skewed / 2.0).unwrap_or(plain))
            }
        }
    }
}

pub(super) fn z_scores(mut values: Vec<f64>) -> Vec<f64> {
    let count = values.len() as f64;
    // Measured from one of them, equal values have a spread of exactly 0.
    let first = values[0];
    let mean = first + values.iter().map(|value| value - first).sum::<f64>() / count;
    let spread = (values.iter().map(|value| (value - mean) * (value - mean)).sum::<f64>() / count).sqrt();
    values.iter_mut().for_each(|value| *value = if spread > 0.0 { (*value - mean) / spread } else { 0.0 });
    values
}

fn skew(z_scores: &[f64]) -> f64 {
    z_scores.iter().map(|z| z * z * z).sum::<f64>() / z_scores.len() as f64
}
