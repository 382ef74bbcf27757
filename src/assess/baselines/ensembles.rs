//! A random forest and gradient boosting, close to scikit-learn's defaults but with fewer trees.

use super::{
    problem::{Problem, outputs},
    tree::{Example, Grower, Limits},
};
use crate::basics::algebra::add_scaled;

const ROUNDS: usize = 60;
const LEARNING_RATE: f64 = 0.17;

pub fn forest(problem: &Problem) -> Vec<f64> {
    let (train, outputs, width) = (problem.targets.len(), problem.classes.max(1), problem.columns.len());
    // A regression tree tries every column, so it costs more.
    let (trees, columns, smallest_leaf) = if problem.classes > 0 { (64, width.isqrt(), 1) } else { (32, width, 2) };
    let limits = Limits { most_leaves: usize::MAX, smallest_leaf, columns, penalty: 0.0 };
    let mut grower = Grower::new(problem, outputs, limits);
    let mut queries: Vec<u32> = (train as u32..problem.rows as u32).collect();
    let mut answer = vec![0.0; queries.len() * outputs];
    for _ in 0..trees {
        let mut draws = vec![0.0; train];
        (0..train).for_each(|_| draws[grower.random.below(train)] += 1.0);
        let example = |(row, (&target, weight)): (u32, (&f64, f64))| match problem.classes {
            0 => Example { row, output: 0, value: weight * target, weight },
            _ => Example { row, output: target as u32, value: weight, weight },
        };
        let mut examples: Vec<_> = (0..).zip(problem.targets.iter().zip(draws)).map(example).collect();
        examples.retain(|example| example.weight > 0.0);
        grower.grow(&mut examples, &mut queries, |_, queries, prediction| {
            for &query in queries {
                add_scaled(&mut answer[(query as usize - train) * outputs..], 1.0 / f64::from(trees), prediction);
            }
        });
    }
    answer
}

/// Each round adds a Newton step on the loss, with a tree for each output.
pub fn boosting(problem: &Problem) -> Vec<f64> {
    let (train, outputs) = (problem.targets.len(), outputs(problem.classes));
    let (smallest_leaf, columns) = ((train / 10).clamp(1, 20), problem.columns.len().div_ceil(2).max(8));
    let mut grower = Grower::new(problem, 1, Limits { most_leaves: 31, smallest_leaf, columns, penalty: 1.0 });
    let mut queries: Vec<u32> = (train as u32..problem.rows as u32).collect();
    let log_count =
        |class: usize| libm::log(problem.targets.iter().filter(|&&it| it == class as f64).count() as f64 + 0.5);
    let mut scores = match problem.classes {
        0 => vec![0.0],
        2 => vec![log_count(1) - log_count(0)],
        classes => (0..classes).map(log_count).collect(),
    }
    .repeat(problem.rows);
    for _ in 0..ROUNDS {
        let mut gradients = scores[..train * outputs].to_vec();
        gradients.chunks_mut(outputs).enumerate().for_each(|(row, scores)| _ = problem.gradient(row, scores));
        for output in 0..outputs {
            let example = |row: usize| {
                let gradient = gradients[row * outputs + output];
                // The gradient's size is p or 1 - p, so this is the log loss's second derivative.
                let weight = if problem.classes == 0 { 1.0 } else { gradient.abs() * (1.0 - gradient.abs()) };
                Example { row: row as u32, output: 0, value: -gradient, weight }
            };
            grower.grow(&mut (0..train).map(example).collect::<Vec<_>>(), &mut queries, |examples, queries, step| {
                let rows = examples.iter().map(|example| &example.row).chain(queries);
                rows.for_each(|&row| scores[row as usize * outputs + output] += LEARNING_RATE * step[0]);
            });
        }
    }
    problem.answer(scores.split_off(train * outputs))
}
