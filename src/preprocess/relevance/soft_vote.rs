//! The loss of a smooth stand-in for KNN, and its gradient.
//!
//! Each row is predicted by all the others, weighted by `exp(-distance²)`: neighbourhood components analysis
//! (Goldberger et al. 2004) for classes, and its like with the absolute error for values.

use super::{Goal, Lesson};
use crate::basics::algebra::{Matrix, lane_fold, with_wide_vectors};

/// Keeps a row that no neighbour agrees with from ruling the gradient.
const LEAST_SHARE: f32 = 0.05;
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
    lesson: &'a Lesson,
    /// Values, or class indices.
    targets: Vec<f32>,
}

impl<'a> SoftVote<'a> {
    pub fn new(lesson: &'a Lesson) -> Self {
        let targets = match &lesson.goal {
            Goal::Values(values) => values.iter().map(|&value| value as f32).collect(),
            Goal::Classes { labels, .. } => labels.iter().map(|&label| label as f32).collect(),
        };
        Self { lesson, targets }
    }

    /// For each row of the batch, minus its squared distance to each row, up to a constant. To itself, `f32::MIN`.
    #[inline(always)]
    pub fn nearness(&self, points: &Matrix<f32>, mismatches: &[f32], batch: &[u32]) -> Matrix<f32> {
        let lengths: Vec<f32> = (0..points.rows).map(|i| points.row(i).iter().map(|x| x * x).sum()).collect();
        let mut nearness = points.take(batch).view().times(points.view().transposed());
        for (i, &own) in batch.iter().enumerate() {
            let row = nearness.row_mut(i);
            row.iter_mut().zip(&lengths).for_each(|(near, length)| *near = 2.0 * *near - length);
            for ((codes, _), &mismatch) in self.lesson.categories.iter().zip(mismatches) {
                let own = codes[own as usize];
                row.iter_mut().zip(codes).for_each(|(near, &code)| *near -= if code == own { 0.0 } else { mismatch });
            }
            row[own as usize] = f32::MIN;
        }
        nearness
    }

    pub fn gradient(&self, points: &Matrix<f32>, mismatches: &[f32], batch: &[u32]) -> Gradient {
        with_wide_vectors(
            #[inline(always)]
            || self.sum_slopes(points, mismatches, batch),
        )
    }

    #[inline(always)]
    fn sum_slopes(&self, points: &Matrix<f32>, mismatches: &[f32], batch: &[u32]) -> Gradient {
        let mut slopes = self.nearness(points, mismatches, batch);
        let mut totals = vec![0.0; points.rows];
        let mut categories = vec![0.0; mismatches.len()];
        for (i, &own) in batch.iter().enumerate() {
            let row = slopes.row_mut(i);
            self.nearness_to_slopes(row, own as usize);
            totals.iter_mut().zip(&*row).for_each(|(total, slope)| *total += slope);
            for (c, (codes, _)) in self.lesson.categories.iter().enumerate() {
                let own = codes[own as usize];
                let unlike = sum_over(row, codes, |slope, code| if code == own { 0.0 } else { slope });
                categories[c] -= 2.0 * mismatches[c] * unlike;
            }
        }
        // A pair pulls on both of its points. A batch row's slopes sum to 0, so its own place drops out.
        let mut on_points = slopes.view().transposed().times(points.take(batch).view());
        let on_batch = slopes.view().times(points.view());
        for (i, &own) in batch.iter().enumerate() {
            on_points.row_mut(own as usize).iter_mut().zip(on_batch.row(i)).for_each(|(sum, pull)| *sum += pull);
        }
        for (i, total) in totals.iter().enumerate() {
            on_points.row_mut(i).iter_mut().zip(points.row(i)).for_each(|(sum, x)| *sum = 2.0 * (*sum - total * x));
        }
        Gradient { points: on_points, categories }
    }

    /// Replaces one row's nearness to each other by the slope of its loss with respect to that nearness.
    #[inline(always)]
    fn nearness_to_slopes(&self, row: &mut [f32], own: usize) {
        let larger = |a: f32, b: f32| if a > b { a } else { b };
        let nearest = lane_fold(row, row, f32::MIN, |near, _| near, larger);
        row.iter_mut().for_each(|near| *near = quick_exp(*near - nearest));
        row[own] = 0.0;
        let total = sum_over(row, row, |weight, _| weight);
        let (own, targets) = (self.targets[own], &self.targets);
        if matches!(self.lesson.goal, Goal::Values(_)) {
            let mean = sum_over(row, targets, |weight, target| weight * target) / total;
            let slope = (mean - own) / ((mean - own) * (mean - own) + CORNER * CORNER).sqrt() / total;
            row.iter_mut().zip(targets).for_each(|(weight, target)| *weight *= slope * (target - mean));
        } else {
            let share = sum_over(row, targets, |weight, class| if class == own { weight } else { 0.0 }) / total;
            let slope = -1.0 / (share + LEAST_SHARE) / total;
            let (like, unlike) = (slope * (1.0 - share), -slope * share);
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
    fn plain_loss(lesson: &Lesson, cells: &[f64]) -> f64 {
        let (codes, mismatch) = (&lesson.categories[0].0, (2.0 * cells[2 * ROWS]).exp());
        let loss_of = |own: usize| {
            let square = |i: usize| (0..2).map(|j| (cells[2 * i + j] - cells[2 * own + j]).powi(2)).sum::<f64>();
            let weight =
                |i: usize| f64::from(i != own) * (-square(i) - mismatch * f64::from(codes[i] != codes[own])).exp();
            let mean = |of: &dyn Fn(usize) -> f64| {
                (0..ROWS).map(|i| weight(i) * of(i)).sum::<f64>() / (0..ROWS).map(weight).sum::<f64>()
            };
            match &lesson.goal {
                Goal::Values(values) => (mean(&|i| values[i]) - values[own]).hypot(CORNER.into()),
                Goal::Classes { labels, .. } => {
                    -(mean(&|i| f64::from(labels[i] == labels[own])) + f64::from(LEAST_SHARE)).ln()
                }
            }
        };
        BATCH.iter().map(|&own| loss_of(own as usize)).sum()
    }

    #[test]
    fn the_gradient_is_the_slope_of_the_plain_loss() {
        let mut random = Random::new(0, "gradient");
        let mut cells: Vec<f64> = (0..2 * ROWS).map(|_| random.normal()).collect();
        let points = Matrix::from_fn(ROWS, 2, |i, j| cells[2 * i + j] as f32);
        cells.push(0.0);
        let [labels, codes] = [3, 2].map(|count| (0..ROWS).map(|_| random.below(count) as u32).collect::<Vec<_>>());
        for goal in [Goal::Values((0..ROWS).map(|_| random.normal()).collect()), Goal::Classes { labels, count: 3 }] {
            let lesson = Lesson { numbers: Vec::new(), categories: vec![(codes.clone(), 1.0)], goal };
            let gradient = SoftVote::new(&lesson).gradient(&points, &[1.0], &BATCH);
            for (i, &found) in gradient.points.cells.iter().chain(&gradient.categories).enumerate() {
                let mut moved = cells.clone();
                moved[i] += 1e-6;
                let slope = (plain_loss(&lesson, &moved) - plain_loss(&lesson, &cells)) / 1e-6;
                assert!((f64::from(found) - slope).abs() < 3e-3, "{found} is not {slope} at {i}");
            }
        }
    }
}
