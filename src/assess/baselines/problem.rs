//! What a baseline learns from: features as plain columns, their targets, and the loss.

use crate::{
    assess::stats::{Moments, mean, z_scores},
    basics::outputs,
    data::sample::{Column, Features, gather},
    tune::metrics::Metric,
};

/// A category gets a column for each of so many of its commonest values.
const MOST_VALUES: usize = 100;

/// No mean is predicted to be more than e to this power times that of all rows.
pub const MOST_LOG_MEAN: f64 = 15.0;

/// What boosting minimises. The linear model and the forest fit the mean, or the classes' probabilities.
#[derive(Debug, Clone)]
pub enum Loss {
    /// For classes.
    CrossEntropy,
    SquaredError,
    /// The weights are the training rows', and have a mean of 1.
    AbsoluteError {
        weights: Vec<f64>,
    },
    /// The Poisson deviance, with scores that are the logarithms of the means. The linear model minimises it too.
    Poisson,
}

impl Loss {
    /// The loss that suits the metric. The training rows' targets are as in the data, before any scaling.
    pub fn for_metric(metric: Metric, targets: &[f64], classes: usize) -> Self {
        match metric {
            _ if classes > 0 => Self::CrossEntropy,
            Metric::Mape => {
                // Relative to the smallest target, no weight overflows.
                let size = |target: &f64| target.abs().max(f64::MIN_POSITIVE);
                let smallest = targets.iter().map(size).fold(f64::MAX, f64::min);
                let weights = targets.iter().map(|target| smallest / size(target));
                let mean_weight = mean(weights.clone());
                Self::AbsoluteError { weights: weights.map(|weight| weight / mean_weight).collect() }
            }
            Metric::PoissonDeviance => Self::Poisson,
            // The median absolute error has no useful gradient, and the mean one is the nearest loss that has.
            _ if metric.prefers_median() => Self::AbsoluteError { weights: vec![1.0; targets.len()] },
            _ => Self::SquaredError,
        }
    }
}

/// A learner answers with each query's value, or with its probability of each class.
pub struct Problem {
    /// The training rows and then the queries: scaled numbers, and indicators of categories and missing values.
    pub columns: Vec<Vec<f64>>,
    /// The length of each.
    pub rows: usize,
    /// Each training row's class, its z-score or, under the Poisson loss, its multiple of the mean.
    pub targets: Vec<f64>,
    /// Any sample weights of those rows, with a mean of 1.
    pub weights: Option<Vec<f64>>,
    /// 0 for regression.
    pub classes: usize,
    pub loss: Loss,
    pub seed: u64,
}

impl Problem {
    pub fn new(
        features: &Features,
        train: &[u32],
        queries: &[u32],
        targets: Vec<f64>,
        classes: usize,
        loss: Loss,
        seed: u64,
    ) -> Self {
        let both = [train, queries].concat();
        let columns = features.columns.iter().flat_map(|column| encode(column, &both, train.len())).collect();
        Self { columns, rows: both.len(), targets, weights: None, classes, loss, seed }
    }

    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// The answer that these scores of the queries make.
    pub fn answer(&self, mut scores: Vec<f64>) -> Vec<f64> {
        if matches!(self.loss, Loss::Poisson) {
            scores.iter_mut().for_each(|score| *score = libm::exp(score.min(MOST_LOG_MEAN)));
        }
        if self.classes > 0 {
            scores.chunks_mut(outputs(self.classes)).for_each(|row| self.softmax(row));
        }
        if self.classes == 2 { scores.into_iter().flat_map(|second| [1.0 - second, second]).collect() } else { scores }
    }

    /// Turns a row's scores into probabilities. The first of two classes has no score.
    pub fn softmax(&self, scores: &mut [f64]) {
        if self.classes == 2 {
            scores[0] = 1.0 / (1.0 + libm::exp(-scores[0]));
            return;
        }
        let largest = scores.iter().copied().fold(f64::MIN, f64::max);
        scores.iter_mut().for_each(|score| *score = libm::exp(*score - largest));
        let total: f64 = scores.iter().sum();
        scores.iter_mut().for_each(|score| *score /= total);
    }
}

/// The columns that these training rows would get.
pub fn width(features: &Features, train: &[u32]) -> usize {
    let width = |column: &Column| match column {
        Column::Numbers(values) => 1 + usize::from(train.iter().any(|&row| values[row as usize].is_nan())),
        Column::Categories(codes) => commonest(gather(codes, train)).len(),
        Column::Vectors(vectors) => vectors.width(),
        Column::Series(_) => column.summary_width(),
        Column::Texts(_) | Column::Sparse(_) => 0,
    };
    features.columns.iter().map(width).sum()
}

/// Imputes and scales by the first `train` of the rows.
fn encode(column: &Column, rows: &[u32], train: usize) -> Vec<Vec<f64>> {
    match column {
        Column::Series(_) => column.summary(rows).into_iter().map(|values| z_scores(values, train)).collect(),
        // See `SparseColumns`.
        Column::Texts(_) | Column::Sparse(_) => Vec::new(),
        Column::Numbers(values) => {
            let values = gather(values, rows);
            let missing = || values.iter().map(|value| f64::from(value.is_nan()));
            let indicator = missing().take(train).any(|is| is > 0.0).then(|| missing().collect());
            [z_scores(values, train)].into_iter().chain(indicator).collect()
        }
        Column::Categories(codes) => {
            let codes = gather(codes, rows);
            let indicator = |value: u32| codes.iter().map(|&code| f64::from(code == value)).collect();
            commonest(codes[..train].to_vec()).into_iter().map(indicator).collect()
        }
        Column::Vectors(vectors) => {
            let mut entries: Vec<_> = (0..vectors.width()).map(|j| vectors.coordinate(j, rows)).collect();
            let sds: Vec<f64> = entries.iter().map(|values| Moments::of(&values[..train]).sd.max(0.0)).collect();
            // The whole vector gets a variance of 1. With that for each entry, the penalty would be far too weak.
            let total = sds.iter().copied().fold(f64::MIN_POSITIVE, libm::hypot);
            for (values, sd) in entries.iter_mut().zip(sds) {
                *values = z_scores(std::mem::take(values), train).into_iter().map(|z| z * (sd / total)).collect();
            }
            entries
        }
    }
}

fn commonest(mut codes: Vec<u32>) -> Vec<u32> {
    codes.sort_unstable();
    let mut runs: Vec<&[u32]> = codes.chunk_by(|a, b| a == b).collect();
    runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
    runs.iter().take(MOST_VALUES).map(|run| run[0]).collect()
}
