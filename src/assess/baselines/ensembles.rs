//! A random forest and gradient boosting, close to scikit-learn's defaults but with fewer trees.

use super::problem::{Loss, Problem};
use crate::{
    basics::outputs,
    basics::{
        Random,
        algebra::add_scaled,
        parallel,
        tree::{BestSplitter, Example, Grower, Limits},
    },
    tune::metrics,
};

const ROUNDS: usize = 60;
const LEARNING_RATE: f64 = 0.17;
/// The forest's trees are grown in so many parallel tasks.
const TASKS: usize = 8;

pub fn forest(problem: &Problem) -> Vec<f64> {
    let splitter = BestSplitter::new(&problem.columns, problem.targets.len());
    let mut parts = parallel::map(0..TASKS, |task| some_trees(problem, splitter.clone(), task));
    let mut answer = parts.swap_remove(0);
    parts.iter().for_each(|part| add_scaled(&mut answer, 1.0, part));
    answer
}

/// One task's share of the forest's answer.
fn some_trees(problem: &Problem, splitter: BestSplitter, task: usize) -> Vec<f64> {
    let train = problem.targets.len();
    let outputs = problem.classes.max(1);
    let width = problem.columns.len();
    // A regression tree tries more columns, so it costs more.
    let (trees, smallest_node, columns) =
        if problem.classes == 0 { (32, 5, width.div_ceil(3).max(4)) } else { (64, 2, width.isqrt()) };
    let limits = Limits { most_leaves: usize::MAX, smallest_node, smallest_leaf: 1, columns, penalty: 0.0 };
    let mut grower = Grower::new(splitter, outputs, limits, Random::new(problem.seed, &format!("trees {task}")));
    let mut queries: Vec<u32> = (train as u32..problem.rows as u32).collect();
    let mut answer = vec![0.0; queries.len() * outputs];
    for _ in 0..trees / TASKS {
        let mut draws = vec![0.0; train];
        (0..train).map(|_| grower.random.below(train)).for_each(|row| draws[row] += problem.weight(row));
        let example = |(row, (&target, weight)): (u32, (&f64, f64))| match problem.classes {
            0 => Example { row, output: 0, value: weight * target, weight },
            _ => Example { row, output: target as u32, value: weight, weight },
        };
        let mut examples: Vec<_> = (0..).zip(problem.targets.iter().zip(draws)).map(example).collect();
        examples.retain(|example| example.weight > 0.0);
        grower.grow(&mut examples, &mut queries, |_, queries, prediction| {
            for &query in queries {
                add_scaled(&mut answer[(query as usize - train) * outputs..], 1.0 / trees as f64, prediction);
            }
        });
    }
    answer
}

/// Each round adds a tree for each output, which is grown on the gradient of the problem's loss.
pub fn boosting(problem: &Problem) -> Vec<f64> {
    let train = problem.targets.len();
    let outputs = outputs(problem.classes);
    let limits = Limits {
        most_leaves: 31,
        smallest_node: 2,
        smallest_leaf: (train / 10).clamp(1, 20),
        columns: problem.columns.len().div_ceil(2).max(8),
        penalty: 1.0,
    };
    let mut grower =
        Grower::new(BestSplitter::new(&problem.columns, train), 1, limits, Random::new(problem.seed, "trees"));
    let mut queries: Vec<u32> = (train as u32..problem.rows as u32).collect();
    let mut scores = best_constant(problem).repeat(problem.rows);
    for _ in 0..ROUNDS {
        let predictions = problem.answer(scores[..train * outputs].to_vec());
        for output in 0..outputs {
            let mut examples: Vec<_> = (0..train).map(|row| example(problem, &predictions, row, output)).collect();
            grower.grow(&mut examples, &mut queries, |examples, queries, newton_step| {
                let rows = examples.iter().map(|example| example.row as usize);
                let step = match &problem.loss {
                    // It has no curvature, so a leaf takes the best step for its own rows (Friedman 2001).
                    Loss::AbsoluteError { weights } => weighted_median(
                        rows.clone()
                            .map(|row| (problem.targets[row] - scores[row], weights[row] * problem.weight(row))),
                    ),
                    Loss::CrossEntropy | Loss::SquaredError => newton_step[0],
                    // A leaf whose mean is far too low has little curvature, and a whole step would overshoot.
                    Loss::Poisson => newton_step[0].min(3.0),
                };
                for row in rows.chain(queries.iter().map(|&query| query as usize)) {
                    scores[row * outputs + output] += LEARNING_RATE * step;
                }
            });
        }
    }
    problem.answer(scores.split_off(train * outputs))
}

/// The scores that boosting starts from.
fn best_constant(problem: &Problem) -> Vec<f64> {
    let targets = problem.targets.iter().enumerate().map(|(row, &target)| (target, problem.weight(row)));
    let log_count =
        |class: usize| libm::log(targets.clone().filter(|it| it.0 == class as f64).map(|it| it.1).sum::<f64>() + 0.5);
    match &problem.loss {
        // The targets are z-scores, or have a mean of 1.
        Loss::SquaredError | Loss::Poisson => vec![0.0],
        Loss::AbsoluteError { weights } => {
            vec![weighted_median(targets.zip(weights).map(|((target, own), weight)| (target, own * weight)))]
        }
        Loss::CrossEntropy if problem.classes == 2 => vec![log_count(1) - log_count(0)],
        Loss::CrossEntropy => (0..problem.classes).map(log_count).collect(),
    }
}

/// A training row with minus its loss's gradient as the value, and any curvature as the weight.
fn example(problem: &Problem, predictions: &[f64], row: usize, output: usize) -> Example {
    let target = problem.targets[row];
    let (value, weight) = match &problem.loss {
        Loss::SquaredError => (target - predictions[row], 1.0),
        Loss::Poisson => (target - predictions[row], predictions[row]),
        Loss::AbsoluteError { weights } => {
            let sign = f64::from(target > predictions[row]) - f64::from(target < predictions[row]);
            (sign * weights[row], weights[row])
        }
        Loss::CrossEntropy => {
            let class = if problem.classes == 2 { 1 } else { output };
            let probability = predictions[row * problem.classes + class];
            (f64::from(target == class as f64) - probability, probability * (1.0 - probability))
        }
    };
    Example { row: row as u32, output: 0, value: problem.weight(row) * value, weight: problem.weight(row) * weight }
}

/// The number with the least weighted absolute error from these values, which come with their weights.
pub fn weighted_median(pairs: impl Iterator<Item = (f64, f64)>) -> f64 {
    let mut pairs: Vec<_> = pairs.collect();
    pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let total = pairs.iter().map(|pair| pair.1).sum();
    metrics::weighted_median(pairs.into_iter(), total)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{assess::stats::mean, tune::metrics::Metric};

    #[test]
    fn no_value_has_less_absolute_error_than_the_weighted_median() {
        let mut random = Random::new(0, "median");
        for count in 1..40 {
            let pairs: Vec<_> = (0..count).map(|_| (random.below(9) as f64, 1.0 + random.below(3) as f64)).collect();
            let error = |at: f64| pairs.iter().map(|(value, weight)| weight * (value - at).abs()).sum::<f64>();
            let least = pairs.iter().map(|pair| error(pair.0)).fold(f64::MAX, f64::min);
            assert_eq!(error(weighted_median(pairs.iter().copied())), least);
        }
    }

    /// The target is 1, 2 or 20 times a level that the column gives, with chances of 0.4, 0.3 and 0.3.
    #[test]
    fn boosting_predicts_what_is_best_under_its_metric() {
        let level = |row: usize| if row.is_multiple_of(2) { 1.0 } else { 3.0 };
        let factor = |row: usize| [1.0, 1.0, 1.0, 1.0, 2.0, 2.0, 2.0, 20.0, 20.0, 20.0][row / 2 % 10];
        let targets: Vec<f64> = (0..400).map(|row| level(row) * factor(row)).collect();
        let mean_factor = mean((0..400).map(factor));
        for (metric, best) in
            [(Metric::Rmse, mean_factor), (Metric::Mae, 2.0), (Metric::MedianAe, 2.0), (Metric::Mape, 1.0)]
        {
            let problem = Problem {
                columns: vec![(0..402).map(level).collect()],
                rows: 402,
                targets: targets.clone(),
                weights: None,
                classes: 0,
                loss: Loss::for_metric(metric, &targets, 0),
                seed: 0,
            };
            let found = boosting(&problem);
            assert!((found[0] - best).abs() < 0.01 && (found[1] - 3.0 * best).abs() < 0.01, "{metric}: {found:?}");
        }
    }
}
