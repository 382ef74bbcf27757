//! The loss of a smooth stand-in for KNN, and its gradient.
//!
//! Each row is predicted by all the others, weighted by `exp(-distance²)`: neighbourhood components analysis
//! (Goldberger et al. 2004) for classes, and its like with the absolute error for values, or with the squared error for
//! several targets.

use super::{Outputs, SubsampleTarget};
use crate::{
    basics::algebra::{Matrix, lane_fold, with_wide_vectors},
    data::sample::gather,
};

/// Keeps a row that no neighbour agrees with from ruling the gradient.
const LEAST_PROBABILITY: f32 = 0.05;
/// Rounds the absolute error's corner, in standard deviations of the target.
const CORNER: f32 = 0.1;

/// The gradient of the summed loss of some rows.
pub struct Gradient {
    /// With respect to each coordinate of each point.
    pub points: Matrix<f32>,
    /// With respect to the logarithm of each category's factor.
    pub categories: Vec<f32>,
}

/// Its matrices have a row for each point and a column for each row of the batch, so that the sums over a row's
/// neighbours are taken for the whole batch at once, in vectors.
pub struct SoftVote<'a> {
    /// For each point its value, its class index, or the components of its several targets.
    targets: Matrix<f32>,
    loss: Loss,
    weights: Option<Vec<f32>>,
    categories: &'a [(Vec<u32>, f64)],
}

#[derive(Clone, Copy)]
enum Loss {
    Log,
    Absolute,
    Squared,
}

impl<'a> SoftVote<'a> {
    pub fn new(target: &SubsampleTarget, categories: &'a [(Vec<u32>, f64)]) -> Self {
        let (loss, cells): (Loss, Vec<f32>) = match &target.outputs {
            Outputs::Values { z_scores, .. } => (Loss::Absolute, z_scores.iter().map(|&value| value as f32).collect()),
            Outputs::Classes { labels, .. } => (Loss::Log, labels.iter().map(|&label| label as f32).collect()),
            Outputs::Several(components) => (Loss::Squared, components.cells.iter().map(|&it| it as f32).collect()),
        };
        let weights = target.weights.as_ref().map(|weights| weights.iter().map(|&weight| weight as f32).collect());
        Self {
            targets: Matrix { rows: target.rows(), columns: cells.len() / target.rows(), cells },
            loss,
            weights,
            categories,
        }
    }

    /// Minus the squared distances, up to a constant in each column. From a row to itself, `f32::MIN`.
    #[inline(always)]
    pub fn logits(&self, points: &Matrix<f32>, mismatches: &[f32], batch: &[u32]) -> Matrix<f32> {
        let mut logits = points.view().times(points.take(batch).view().transposed());
        for (i, row) in logits.cells.chunks_exact_mut(batch.len()).enumerate() {
            let length = lane_fold(points.row(i), points.row(i), 0.0, |a, b| a * b, |a, b| a + b);
            row.iter_mut().for_each(|logit| *logit = 2.0 * *logit - length);
        }
        for ((codes, _), &mismatch) in self.categories.iter().zip(mismatches) {
            let of_batch = gather(codes, batch);
            for (row, &own) in logits.cells.chunks_exact_mut(batch.len()).zip(codes) {
                row.iter_mut()
                    .zip(&of_batch)
                    .for_each(|(logit, &code)| *logit -= if code == own { 0.0 } else { mismatch });
            }
        }
        batch.iter().enumerate().for_each(|(j, &own)| logits.row_mut(own as usize)[j] = f32::MIN);
        logits
    }

    pub fn gradient(&self, points: &Matrix<f32>, mismatches: &[f32], batch: &[u32]) -> Gradient {
        with_wide_vectors(
            #[inline(always)]
            || self.sum_gradients(points, mismatches, batch),
        )
    }

    #[inline(always)]
    fn sum_gradients(&self, points: &Matrix<f32>, mismatches: &[f32], batch: &[u32]) -> Gradient {
        let mut derivatives = self.logits(points, mismatches, batch);
        // A sample weight multiplies a neighbour's vote, and a row's loss.
        for (row, &weight) in derivatives.cells.chunks_exact_mut(batch.len()).zip(self.weights.iter().flatten()) {
            let log = libm::logf(weight);
            row.iter_mut().for_each(|logit| *logit += log);
        }
        match self.loss {
            Loss::Log => {
                let derivative = |probability: f32, _| -1.0 / (probability + LEAST_PROBABILITY);
                self.logits_to_derivatives(&mut derivatives, batch, |class, own| f32::from(class == own), derivative);
            }
            Loss::Absolute => {
                let derivative =
                    |mean: f32, own: f32| (mean - own) / ((mean - own) * (mean - own) + CORNER * CORNER).sqrt();
                self.logits_to_derivatives(&mut derivatives, batch, |value, _| value, derivative);
            }
            Loss::Squared => self.to_derivatives_of_squares(&mut derivatives, batch),
        }
        if let Some(weights) = self.weights.as_ref().map(|weights| gather(weights, batch)) {
            for row in derivatives.cells.chunks_exact_mut(batch.len()) {
                row.iter_mut().zip(&weights).for_each(|(derivative, weight)| *derivative *= weight);
            }
        }
        let mut categories = vec![0.0; mismatches.len()];
        for ((to, (codes, _)), mismatch) in categories.iter_mut().zip(self.categories).zip(mismatches) {
            let of_batch = gather(codes, batch);
            for (row, &own) in derivatives.cells.chunks_exact(batch.len()).zip(codes) {
                let if_unlike = |derivative, code| if code == own { 0.0 } else { derivative };
                *to -= 2.0 * mismatch * lane_fold(row, &of_batch, 0.0, if_unlike, |a, b| a + b);
            }
        }
        // A pair adds to both of its points. A batch row's derivatives sum to 0, so its own coordinates drop out.
        let mut on_points = derivatives.view().times(points.take(batch).view());
        let on_batch = derivatives.view().transposed().times(points.view());
        for (i, &own) in batch.iter().enumerate() {
            on_points.row_mut(own as usize).iter_mut().zip(on_batch.row(i)).for_each(|(sum, term)| *sum += term);
        }
        for (i, row) in derivatives.cells.chunks_exact(batch.len()).enumerate() {
            let total = lane_fold(row, row, 0.0, |derivative, _| derivative, |a, b| a + b);
            on_points.row_mut(i).iter_mut().zip(points.row(i)).for_each(|(sum, x)| *sum = 2.0 * (*sum - total * x));
        }
        Gradient { points: on_points, categories }
    }

    /// Replaces the logits by the derivatives of the loss with respect to them. A row's prediction is the weighted mean
    /// of each neighbour's `vote`, which has the neighbour's target and the row's. `derivative` is that of the loss.
    #[inline(always)]
    fn logits_to_derivatives(
        &self,
        logits: &mut Matrix<f32>,
        batch: &[u32],
        vote: impl Fn(f32, f32) -> f32,
        derivative: impl Fn(f32, f32) -> f32,
    ) {
        let count = batch.len();
        let own = &gather(&self.targets.cells, batch)[..count];
        let nearest = &largest_by_column(logits)[..count];
        let totals = &mut vec![0.0; count][..count];
        let sums = &mut vec![0.0; count][..count];
        for (row, &target) in logits.cells.chunks_exact_mut(count).zip(&self.targets.cells) {
            for j in 0..count {
                row[j] = quick_exp(row[j] - nearest[j]);
                totals[j] += row[j];
                sums[j] += row[j] * vote(target, own[j]);
            }
        }
        let means = &(0..count).map(|j| sums[j] / totals[j]).collect::<Vec<f32>>()[..count];
        let factors = &(0..count).map(|j| derivative(means[j], own[j]) / totals[j]).collect::<Vec<f32>>()[..count];
        for (row, &target) in logits.cells.chunks_exact_mut(count).zip(&self.targets.cells) {
            (0..count).for_each(|j| row[j] *= factors[j] * (vote(target, own[j]) - means[j]));
        }
    }

    /// The same for the summed squared errors of several outputs, whose means are products of matrices.
    #[inline(always)]
    fn to_derivatives_of_squares(&self, logits: &mut Matrix<f32>, batch: &[u32]) {
        let count = batch.len();
        let nearest = &largest_by_column(logits)[..count];
        let totals = &mut vec![0.0; count][..count];
        for row in logits.cells.chunks_exact_mut(count) {
            for j in 0..count {
                row[j] = quick_exp(row[j] - nearest[j]);
                totals[j] += row[j];
            }
        }
        let mut errors = logits.view().transposed().times(self.targets.view());
        let of_means = &mut vec![0.0; count][..count];
        for (j, &own) in batch.iter().enumerate() {
            for (cell, truth) in errors.row_mut(j).iter_mut().zip(self.targets.row(own as usize)) {
                let mean = *cell / totals[j];
                *cell = 2.0 * (mean - truth) / totals[j];
                of_means[j] += mean * *cell;
            }
        }
        let of_votes = self.targets.view().times(errors.view().transposed());
        for (row, of_votes) in logits.cells.chunks_exact_mut(count).zip(of_votes.cells.chunks_exact(count)) {
            (0..count).for_each(|j| row[j] *= of_votes[j] - of_means[j]);
        }
    }
}

#[inline(always)]
fn largest_by_column(matrix: &Matrix<f32>) -> Vec<f32> {
    let mut largest = vec![f32::MIN; matrix.columns];
    for row in matrix.cells.chunks_exact(matrix.columns) {
        largest.iter_mut().zip(row).for_each(|(most, &cell)| *most = if cell > *most { cell } else { *most });
    }
    largest
}

/// `exp(x)` for `x <= 0`, within 0.6% down to -5, in arithmetic that vectorises.
#[inline(always)]
fn quick_exp(x: f32) -> f32 {
    // The floor keeps later products clear of subnormal numbers, which are slow.
    let t = if x > -24.0 { x } else { -24.0 } / 64.0;
    (0..6).fold(1.0 + t + 0.5 * t * t, |power, _| power * power)
}

#[cfg(test)]
mod tests {
    use super::{super::Subsample, *};
    use crate::basics::Random;

    const ROWS: usize = 21;
    const BATCH: [u32; 3] = [0, 4, 20];

    /// The loss as it is defined. `cells` holds each point's two coordinates, and last the category's log factor.
    fn plain_loss(subsample: &Subsample, cells: &[f64]) -> f64 {
        let codes = &subsample.categories[0].0;
        let mismatch = (2.0 * cells[2 * ROWS]).exp();
        let loss_of = |own: usize| {
            let square = |i: usize| (0..2).map(|j| (cells[2 * i + j] - cells[2 * own + j]).powi(2)).sum::<f64>();
            let weight = |i: usize| {
                f64::from(i != own)
                    * subsample.target.weight(i)
                    * (-square(i) - mismatch * f64::from(codes[i] != codes[own])).exp()
            };
            let mean = |of: &dyn Fn(usize) -> f64| {
                (0..ROWS).map(|i| weight(i) * of(i)).sum::<f64>() / (0..ROWS).map(weight).sum::<f64>()
            };
            match &subsample.target.outputs {
                Outputs::Values { z_scores: values, .. } => (mean(&|i| values[i]) - values[own]).hypot(CORNER.into()),
                Outputs::Several(all) => (0..3).map(|j| (mean(&|i| all.row(i)[j]) - all.row(own)[j]).powi(2)).sum(),
                Outputs::Classes { labels, .. } => {
                    -(mean(&|i| f64::from(labels[i] == labels[own])) + f64::from(LEAST_PROBABILITY)).ln()
                }
            }
        };
        BATCH.iter().map(|&own| subsample.target.weight(own as usize) * loss_of(own as usize)).sum()
    }

    #[test]
    fn the_gradient_matches_finite_differences() {
        let mut random = Random::new(0, "gradient");
        let mut cells: Vec<f64> = (0..2 * ROWS).map(|_| random.normal()).collect();
        let points = Matrix::from_fn(ROWS, 2, |i, j| cells[2 * i + j] as f32);
        cells.push(0.0);
        let [labels, codes] = [3, 2].map(|count| (0..ROWS).map(|_| random.below(count) as u32).collect::<Vec<_>>());
        let weights: Vec<f64> = (0..ROWS).map(|_| 0.2 + random.uniform()).collect();
        let all = [
            Outputs::Several(Matrix {
                rows: ROWS,
                columns: 3,
                cells: (0..3 * ROWS).map(|_| random.normal() / 2.0).collect(),
            }),
            Outputs::Values { z_scores: (0..ROWS).map(|_| random.normal()).collect(), log: false, unit: 1.0 },
            Outputs::Classes { labels, classes: vec![0, 1, 2] },
        ];
        for (outputs, weights) in all.iter().flat_map(|it| [(it.clone(), None), (it.clone(), Some(weights.clone()))]) {
            let target = SubsampleTarget { outputs, weights };
            let subsample = Subsample { numbers: Vec::new(), categories: vec![(codes.clone(), 1.0)], target };
            let gradient = SoftVote::new(&subsample.target, &subsample.categories).gradient(&points, &[1.0], &BATCH);
            for (i, &found) in gradient.points.cells.iter().chain(&gradient.categories).enumerate() {
                let mut moved = cells.clone();
                moved[i] += 1e-6;
                let derivative = (plain_loss(&subsample, &moved) - plain_loss(&subsample, &cells)) / 1e-6;
                assert!((f64::from(found) - derivative).abs() < 3e-3, "{found} is not {derivative} at {i}");
            }
        }
    }
}
