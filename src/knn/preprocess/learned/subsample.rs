//! The rows that a learner sees.

use crate::{
    basics::algebra::{Axes, Matrix},
    data::sample::{Target, TargetColumn, effective_rows, gather},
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

/// Several targets are learned through at most so many principal components.
const MOST_COMPONENTS: usize = 32;

/// The target, in the form that learners want.
#[derive(Debug, Clone)]
pub struct SubsampleTarget {
    pub outputs: Outputs,
    /// Any sample weights. They add up to their effective number of rows, against which penalties are measured.
    pub weights: Option<Vec<f64>>,
}

#[derive(Debug, Clone)]
pub enum Outputs {
    /// Of the values or of their logarithms, whose standard deviation is the `unit`.
    Values { z_scores: Vec<f64>, log: bool, unit: f64 },
    /// Labels are indices into the classes that occur, so that one of other rows changes nothing.
    Classes { labels: Vec<u32>, classes: Vec<u32> },
    /// Each row's principal components of several targets, the largest first. Their variances add up to about 1.
    Several(Matrix<f64>),
}

impl SubsampleTarget {
    /// Unless `log` says, values are taken by their logarithms if they are positive and those are far less skewed.
    pub fn of(target: &Target, rows: &[u32], log: Option<bool>) -> Self {
        let outputs = match &target.columns[..] {
            [TargetColumn::Values(values)] => Outputs::of_values(gather(values, rows), log),
            [TargetColumn::Classes { labels, .. }] => Outputs::of_labels(&gather(labels, rows)),
            _ => Outputs::of_several(target, rows),
        };
        let weights = target.weights.as_ref().map(|weights| {
            let weights = gather(weights, rows);
            let (rows, total) = (effective_rows(weights.iter().copied()), weights.iter().sum::<f64>());
            // Learners divide by them, and take their logarithms in 32 bits.
            weights.into_iter().map(|weight| (weight / total * rows).max(1e-9)).collect()
        });
        Self { outputs, weights }
    }

    pub fn rows(&self) -> usize {
        match &self.outputs {
            Outputs::Values { z_scores, .. } => z_scores.len(),
            Outputs::Classes { labels, .. } => labels.len(),
            Outputs::Several(components) => components.rows,
        }
    }

    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    pub fn has_classes(&self) -> bool {
        matches!(self.outputs, Outputs::Classes { .. })
    }

    /// A row's weighted loss where the plain vote of these others predicts it: the absolute error of one value, or else
    /// the squared error.
    pub fn loss_of_vote(&self, own: usize, neighbors: impl Iterator<Item = usize> + Clone) -> f64 {
        let total = neighbors.clone().map(|row| self.weight(row)).sum::<f64>().max(1e-9);
        let mean =
            |of: &dyn Fn(usize) -> f64| neighbors.clone().map(|row| self.weight(row) * of(row)).sum::<f64>() / total;
        let loss = match &self.outputs {
            Outputs::Values { z_scores, .. } => (mean(&|row| z_scores[row]) - z_scores[own]).abs(),
            Outputs::Classes { labels, classes } => {
                let mut misses = vec![0.0; classes.len()];
                neighbors.clone().for_each(|row| misses[labels[row] as usize] += self.weight(row));
                misses[labels[own] as usize] -= total;
                misses.iter().map(|miss| miss * miss).sum::<f64>() / (total * total)
            }
            Outputs::Several(all) => {
                (0..all.columns).map(|j| (mean(&|row| all.row(row)[j]) - all.row(own)[j]).powi(2)).sum()
            }
        };
        self.weight(own) * loss
    }

    pub fn take(&self, rows: &[u32]) -> Self {
        let outputs = match &self.outputs {
            Outputs::Values { z_scores, log, unit } => {
                Outputs::Values { z_scores: gather(z_scores, rows), log: *log, unit: *unit }
            }
            Outputs::Classes { labels, classes } => {
                Outputs::Classes { labels: gather(labels, rows), classes: classes.clone() }
            }
            Outputs::Several(components) => Outputs::Several(components.take(rows)),
        };
        Self { outputs, weights: self.weights.as_ref().map(|weights| gather(weights, rows)) }
    }
}

impl Outputs {
    fn of_labels(labels: &[u32]) -> Self {
        let mut classes = labels.to_vec();
        classes.sort_unstable();
        classes.dedup();
        let labels = labels.iter().map(|label| classes.partition_point(|class| class < label) as u32).collect();
        Self::Classes { labels, classes }
    }

    fn of_values(values: Vec<f64>, log: Option<bool>) -> Self {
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

    /// A number counts by its z-scores, and a target of classes by their indicators. A missing value is the mean.
    fn of_several(target: &Target, rows: &[u32]) -> Self {
        let mut columns: Vec<Vec<f64>> = Vec::new();
        for column in 0..target.columns.len() {
            let present: Vec<f64> = rows.iter().filter_map(|&row| target.get(column, row)).collect();
            let centred = match target.columns[column].classes() {
                _ if present.is_empty() => Vec::new(),
                0 => vec![standardised(present).0],
                classes => centred_indicators(&present, classes),
            };
            for mut values in centred.into_iter().map(Vec::into_iter) {
                columns.push(
                    rows.iter()
                        .map(|&row| target.get(column, row).and_then(|_| values.next()).unwrap_or(0.0))
                        .collect(),
                );
            }
        }
        let variance = columns.iter().flatten().map(|it| it * it).sum::<f64>() / rows.len() as f64 + 1e-100;
        let table = Matrix::from_fn(rows.len(), columns.len(), |i, j| columns[j][i] / variance.sqrt());
        let axes = Axes::find(table.cells.clone(), table.columns, MOST_COMPONENTS.min(table.columns), 3);
        Self::Several(table.view().times(axes.matrix().view()))
    }
}

/// One for each of the most frequent classes.
fn centred_indicators(labels: &[f64], classes: usize) -> Vec<Vec<f64>> {
    let mut shares: Vec<(f64, f64)> = (0..classes).map(|class| (class as f64, 0.0)).collect();
    labels.iter().for_each(|&class| shares[class as usize].1 += 1.0 / labels.len() as f64);
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    let frequent = shares.into_iter().take(MOST_COMPONENTS).filter(|it| it.1 > 0.0);
    frequent.map(|(class, share)| labels.iter().map(|&label| f64::from(label == class) - share).collect()).collect()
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
