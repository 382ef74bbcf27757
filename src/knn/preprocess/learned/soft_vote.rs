//! The loss of a smooth stand-in for KNN, and its gradient.
//!
//! Each row is predicted by all the others, weighted by `exp(-distance²)`: neighbourhood components analysis
//! (Goldberger et al. 2004) for classes, and its like with the absolute error for values.

use super::{Subsample, SubsampleTarget};
use crate::basics::algebra::{Matrix, lane_fold, with_wide_vectors};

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

pub struct SoftVote<'a> {
    subsample: &'a Subsample,
    /// Values, or class indices.
    targets: Vec<f32>,
}

impl<'a> SoftVote<'a> {
    pub fn new(subsample: &'a Subsample) -> Self {
        let targets = match &subsample.target {
            SubsampleTarget::Values { z_scores: values, .. } => values.iter().map(|&value| value as f32).collect(),
            SubsampleTarget::Classes { labels, .. } => labels.iter().map(|&label| label as f32).collect(),
        };
        Self { subsample, targets }
    }

    /// For each row of the batch, minus its squared distance to each row, up to a constant. To itself, `f32::MIN`.
    #[inline(always)]
    pub fn logits(&self, points: &Matrix<f32>, mismatches: &[f32], batch: &[u32]) -> Matrix<f32> {
        let lengths: Vec<f32> = (0..points.rows).map(|i| points.row(i).iter().map(|x| x * x).sum()).collect();
        let mut logits = points.take(batch).view().times(points.view().transposed());
        for (i, &own) in batch.iter().enumerate() {
            let row = logits.row_mut(i);
            row.iter_mut().zip(&lengths).for_each(|(logit, length)| *logit = 2.0 * *logit - length);
            for ((codes, _), &mismatch) in self.subsample.categories.iter().zip(mismatches) {
                let own = codes[own as usize];
                row.iter_mut().zip(codes).for_each(|(logit, &code)| *logit -= if code == own { 0.0 } else { mismatch });
            }
            row[own as usize] = f32::MIN;
        }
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
        let mut totals = vec![0.0; points.rows];
        let mut categories = vec![0.0; mismatches.len()];
        for (i, &own) in batch.iter().enumerate() {
            let row = derivatives.row_mut(i);
            self.logits_to_derivatives(row, own as usize);
            totals.iter_mut().zip(&*row).for_each(|(total, derivative)| *total += derivative);
            for (c, (codes, _)) in self.subsample.categories.iter().enumerate() {
                let own = codes[own as usize];
                let unlike = sum_over(row, codes, |derivative, code| if code == own { 0.0 } else { derivative });
                categories[c] -= 2.0 * mismatches[c] * unlike;
            }
        }
        // A pair adds to both of its points. A batch row's derivatives sum to 0, so its own coordinates drop out.
        let mut on_points = derivatives.view().transposed().times(points.take(batch).view());
        let on_batch = derivatives.view().times(points.view());
        for (i, &own) in batch.iter().enumerate() {
            on_points.row_mut(own as usize).iter_mut().zip(on_batch.row(i)).for_each(|(sum, term)| *sum += term);
        }
        for (i, total) in totals.iter().enumerate() {
            on_points.row_mut(i).iter_mut().zip(points.row(i)).for_each(|(sum, x)| *sum = 2.0 * (*sum - total * x));
        }
        Gradient { points: on_points, categories }
    }

    /// Replaces one row's logits by the derivatives of its loss with respect to them.
    #[inline(always)]
    fn logits_to_derivatives(&self, row: &mut [f32], own: usize) {
        let larger = |a: f32, b: f32| if a > b { a } else { b };
        let nearest = lane_fold(row, row, f32::MIN, |logit, _| logit, larger);
        row.iter_mut().for_each(|logit| *logit = quick_exp(*logit - nearest));
        row[own] = 0.0;
        let total = sum_over(row, row, |weight, _| weight);
        let own = self.targets[own];
        let targets = &self.targets;
        if matches!(self.subsample.target, SubsampleTarget::Values { .. }) {
            let mean = sum_over(row, targets, |weight, target| weight * target) / total;
            let derivative = (mean - own) / ((mean - own) * (mean - own) + CORNER * CORNER).sqrt() / total;
            row.iter_mut().zip(targets).for_each(|(weight, target)| *weight *= derivative * (target - mean));
        } else {
            let probability = sum_over(row, targets, |weight, class| if class == own { weight } else { 0.0 }) / total;
            let derivative = -1.0 / (probability + LEAST_PROBABILITY) / total;
            let like = derivative * (1.0 - probability);
            let unlike = -derivative * probability;
            row.iter_mut()
                .zip(targets)
                .for_each(|(weight, &class)| *weight *= if class == own { like } else { unlike });
        }
    }
}

#[inline(always)]
fn sum_over<T: Copy>(row: &[f32], other: &[T], term: impl Fn(f32, T) -> f32) -> f32 {
    lane_fold(row, other, 0.0, term, |a, b| a + b)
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
    use super::*;
    use crate::basics::Random;

    const ROWS: usize = 21;
    const BATCH: [u32; 3] = [0, 4, 20];

    /// The loss as it is defined. `cells` holds each point's two coordinates, and last the category's log factor.
    fn plain_loss(subsample: &Subsample, cells: &[f64]) -> f64 {
        let codes = &subsample.categories[0].0;
        let mismatch = (2.0 * cells[2 * ROWS]).exp();
        let loss_of = |own: usize| {
            let square = |i: usize| (0..2).map(|j| (cells[2 * i + j] - cells[2 * own + j]).powi(2)).sum::<f64>();
            let weight =
                |i: usize| f64::from(i != own) * (-square(i) - mismatch * f64::from(codes[i] != codes[own])).exp();
            let mean = |of: &dyn Fn(usize) -> f64| {
                (0..ROWS).map(|i| weight(i) * of(i)).sum::<f64>() / (0..ROWS).map(weight).sum::<f64>()
            };
            match &subsample.target {
                SubsampleTarget::Values { z_scores: values, .. } => {
                    (mean(&|i| values[i]) - values[own]).hypot(CORNER.into())
                }
                SubsampleTarget::Classes { labels, .. } => {
                    -(mean(&|i| f64::from(labels[i] == labels[own])) + f64::from(LEAST_PROBABILITY)).ln()
                }
            }
        };
        BATCH.iter().map(|&own| loss_of(own as usize)).sum()
    }

    #[test]
    fn the_gradient_matches_finite_differences() {
        let mut random = Random::new(0, "gradient");
        let mut cells: Vec<f64> = (0..2 * ROWS).map(|_| random.normal()).collect();
        let points = Matrix::from_fn(ROWS, 2, |i, j| cells[2 * i + j] as f32);
        cells.push(0.0);
        let [labels, codes] = [3, 2].map(|count| (0..ROWS).map(|_| random.below(count) as u32).collect::<Vec<_>>());
        for target in [
            SubsampleTarget::Values { z_scores: (0..ROWS).map(|_| random.normal()).collect(), log: false, unit: 1.0 },
            SubsampleTarget::Classes { labels, classes: vec![0, 1, 2] },
        ] {
            let subsample = Subsample { numbers: Vec::new(), categories: vec![(codes.clone(), 1.0)], target };
            let gradient = SoftVote::new(&subsample).gradient(&points, &[1.0], &BATCH);
            for (i, &found) in gradient.points.cells.iter().chain(&gradient.categories).enumerate() {
                let mut moved = cells.clone();
                moved[i] += 1e-6;
                let derivative = (plain_loss(&subsample, &moved) - plain_loss(&subsample, &cells)) / 1e-6;
                assert!((f64::from(found) - derivative).abs() < 3e-3, "{found} is not {derivative} at {i}");
            }
        }
    }
}
