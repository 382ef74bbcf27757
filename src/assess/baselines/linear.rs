//! Ridge and logistic regression, with scikit-learn's default penalty of 1.

use super::problem::{Problem, outputs};
use crate::basics::algebra::{Matrix, add_scaled, dot};

const MOST_ITERATIONS: usize = 100;
/// The steps that L-BFGS remembers.
const MEMORY: usize = 10;
/// It stops once a step gains less than this share of the loss.
const TOLERANCE: f64 = 1e-7;

pub fn linear(problem: &Problem) -> Vec<f64> {
    let (width, train) = (problem.columns.len() + 1, problem.targets.len());
    let x = Matrix::from_fn(problem.rows, width, |i, j| problem.columns.get(j).map_or(1.0, |column| column[i]));
    let objective = |weights: &[f64]| {
        // The penalty's gradient is the weights themselves, but for the intercepts.
        let mut gradient = weights.to_vec();
        gradient.chunks_mut(width).for_each(|output| output[width - 1] = 0.0);
        let (mut loss, mut scores) = (dot(&gradient, &gradient) / 2.0, Vec::new());
        for i in 0..train {
            scores.clear();
            scores.extend(weights.chunks(width).map(|output| dot(output, x.row(i))));
            loss += problem.gradient(i, &mut scores);
            gradient.chunks_mut(width).zip(&scores).for_each(|(output, &factor)| add_scaled(output, factor, x.row(i)));
        }
        (loss, gradient)
    };
    let weights = minimise(objective, width * outputs(problem.classes), 1.0 / train as f64);
    let scores = |i: usize| weights.chunks(width).map(|output| dot(output, x.row(i))).collect::<Vec<_>>();
    problem.answer((train..problem.rows).flat_map(scores).collect())
}

/// L-BFGS with backtracking, from the origin. `objective` gives a convex loss and its gradient.
fn minimise(objective: impl Fn(&[f64]) -> (f64, Vec<f64>), size: usize, first_rate: f64) -> Vec<f64> {
    let less = |a: &[f64], factor: f64, b: &[f64]| a.iter().zip(b).map(|(a, b)| a - factor * b).collect::<Vec<_>>();
    let mut point = vec![0.0; size];
    let (mut loss, mut gradient) = objective(&point);
    // Each step, the change in the gradient, and their product.
    let mut history: Vec<(Vec<f64>, Vec<f64>, f64)> = Vec::new();
    for _ in 0..MOST_ITERATIONS {
        let recent = &history[history.len().saturating_sub(MEMORY)..];
        let (mut direction, mut factors) = (gradient.clone(), Vec::new());
        for (step, change, product) in recent.iter().rev() {
            factors.push(dot(step, &direction) / product);
            add_scaled(&mut direction, -factors[factors.len() - 1], change);
        }
        let rate = recent.last().map_or(first_rate, |(_, change, product)| product / dot(change, change));
        direction.iter_mut().for_each(|entry| *entry *= rate);
        for ((step, change, product), factor) in recent.iter().zip(factors.iter().rev()) {
            let factor = factor - dot(change, &direction) / product;
            add_scaled(&mut direction, factor, step);
        }
        let attempt = |halvings: i32| {
            let length = 0.5f64.powi(halvings);
            let next = less(&point, length, &direction);
            let found = objective(&next);
            (found.0 < loss - 1e-4 * length * dot(&gradient, &direction)).then_some((next, found))
        };
        let Some((next, (next_loss, next_gradient))) = (0..20).find_map(attempt) else { break };
        let (step, change) = (less(&next, 1.0, &point), less(&next_gradient, 1.0, &gradient));
        let (product, gain) = (dot(&step, &change), loss - next_loss);
        (point, loss, gradient) = (next, next_loss, next_gradient);
        if product <= 0.0 || gain < TOLERANCE * loss {
            break;
        }
        history.push((step, change, product));
    }
    point
}
