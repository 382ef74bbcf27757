//! Ridge and logistic regression by smartcore, with scikit-learn's default penalty of 1.
//!
//! Its estimators fit what they can. They take no limit on their work, refuse more columns than rows, and know no sample
//! weights, no Poisson loss and no class without rows. There its L-BFGS minimises the same loss, which is then ours to compute.

use std::cell::RefCell;

use smartcore::{
    linalg::basic::{arrays::Array, matrix::DenseMatrix},
    linear::{
        logistic_regression::{LogisticRegression, LogisticRegressionParameters},
        ridge_regression::{RidgeRegression, RidgeRegressionParameters},
    },
    optimization::{
        first_order::{FirstOrderOptimizer, lbfgs::LBFGS},
        line_search::Backtracking,
    },
};

use super::problem::{Loss, MOST_LOG_MEAN, Problem};
use crate::{
    assess::stats::mean,
    basics::algebra::{Matrix, add_scaled, dot},
    basics::outputs,
};

const PENALTY: f64 = 1.0;
/// The ridge estimator's time rises with the square of the columns, and at these it is three times that of L-BFGS.
const MOST_RIDGE_COLUMNS: usize = 40;
/// The logistic estimator iterates until only rounding is left, which takes 5 to 12 times as long as L-BFGS within
/// the limits below. On so many rows times coefficients, that is still no longer than a baseline may take.
const MOST_LOGISTIC_CELLS: usize = 50_000;
const MOST_ITERATIONS: usize = 100;
/// L-BFGS stops once a step gains less than this share of the loss.
const TOLERANCE: f64 = 1e-7;

/// For one output after another: a coefficient for each column, and then the intercept.
type Coefficients = Vec<f64>;

pub fn linear(problem: &Problem) -> Vec<f64> {
    let rows = with_intercept(problem);
    let fitted = match problem.loss {
        _ if problem.weights.is_some() => None,
        Loss::Poisson => None,
        Loss::CrossEntropy => logistic(problem),
        Loss::SquaredError | Loss::AbsoluteError { .. } => ridge(problem),
    };
    let coefficients = fitted.unwrap_or_else(|| by_lbfgs(problem, &rows));
    let mut scores = Vec::new();
    for query in problem.targets.len()..problem.rows {
        scores.extend(coefficients.chunks(rows.columns).map(|output| dot(output, rows.row(query))));
    }
    problem.answer(scores)
}

/// All rows, each with a 1 after its columns.
fn with_intercept(problem: &Problem) -> Matrix<f64> {
    let cell = |i: usize, j: usize| problem.columns.get(j).map_or(1.0, |column| column[i]);
    Matrix::from_fn(problem.rows, problem.columns.len() + 1, cell)
}

/// The training rows less `centres`, row by row.
fn training_matrix(problem: &Problem, centres: &[f64]) -> Option<DenseMatrix<f64>> {
    let rows = Matrix::from_fn(problem.targets.len(), centres.len(), |i, j| problem.columns[j][i] - centres[j]);
    DenseMatrix::new(rows.rows, rows.columns, rows.cells, false).ok()
}

/// `None` where the estimator does not serve.
fn ridge(problem: &Problem) -> Option<Coefficients> {
    if !(1..=MOST_RIDGE_COLUMNS).contains(&problem.columns.len()) {
        return None;
    }
    // smartcore fits an intercept only when it also rescales the columns. Centred ones need none.
    let train = problem.targets.len();
    let centres: Vec<f64> = problem.columns.iter().map(|column| mean(column[..train].iter().copied())).collect();
    let parameters = RidgeRegressionParameters::default().with_alpha(PENALTY).with_normalize(false);
    let model = RidgeRegression::fit(&training_matrix(problem, &centres)?, &problem.targets, parameters).ok()?;
    let mut coefficients: Coefficients = model.coefficients().iterator(0).copied().collect();
    coefficients.push(mean(problem.targets.iter().copied()) - dot(&coefficients, &centres));
    Some(coefficients)
}

/// `None` where the estimator does not serve.
fn logistic(problem: &Problem) -> Option<Coefficients> {
    let columns = problem.columns.len();
    let outputs = outputs(problem.classes);
    if !(1..=MOST_LOGISTIC_CELLS).contains(&(problem.targets.len() * columns * outputs)) {
        return None;
    }
    let labels: Vec<u32> = problem.targets.iter().map(|&class| class as u32).collect();
    if !(0..problem.classes as u32).all(|class| labels.contains(&class)) {
        return None;
    }
    let parameters = LogisticRegressionParameters::default().with_alpha(PENALTY);
    let model = LogisticRegression::fit(&training_matrix(problem, &vec![0.0; columns])?, &labels, parameters).ok()?;
    let coefficient = |output: usize, column: usize| match column < columns {
        true => *model.coefficients().get((output, column)),
        false => *model.intercept().get((output, 0)),
    };
    Some(Matrix::from_fn(outputs, columns + 1, coefficient).cells)
}

fn by_lbfgs(problem: &Problem, rows: &Matrix<f64>) -> Coefficients {
    let start = vec![0.0; rows.columns * outputs(problem.classes)];
    // The optimiser asks about each point five times.
    let latest = RefCell::new(Objective::at(&start, problem, rows));
    let objective_at = |coefficients: &Coefficients| {
        if latest.borrow().coefficients != *coefficients {
            latest.replace(Objective::at(coefficients, problem, rows));
        }
        latest.borrow()
    };
    let optimizer = LBFGS { max_iter: MOST_ITERATIONS, f_reltol: TOLERANCE, successive_f_tol: 0, ..LBFGS::default() };
    let loss = |coefficients: &Coefficients| objective_at(coefficients).loss;
    let gradient = |to: &mut Vec<f64>, coefficients: &Coefficients| to.clone_from(&objective_at(coefficients).gradient);
    optimizer.optimize(&loss, &gradient, &start, &Backtracking::default()).x
}

/// The penalised loss at some coefficients, over the number of training rows.
struct Objective {
    coefficients: Coefficients,
    loss: f64,
    gradient: Vec<f64>,
}

impl Objective {
    fn at(coefficients: &[f64], problem: &Problem, rows: &Matrix<f64>) -> Self {
        let train = problem.targets.len();
        let mut gradient: Vec<f64> = coefficients.iter().map(|coefficient| PENALTY * coefficient).collect();
        // The intercepts have no penalty.
        gradient.chunks_mut(rows.columns).for_each(|output| output[rows.columns - 1] = 0.0);
        let mut loss = dot(&gradient, coefficients) / 2.0;
        let mut scores = Vec::new();
        for i in 0..train {
            scores.clear();
            scores.extend(coefficients.chunks(rows.columns).map(|output| dot(output, rows.row(i))));
            loss += problem.weight(i) * to_gradient(&mut scores, problem, problem.targets[i]);
            for (output, &factor) in gradient.chunks_mut(rows.columns).zip(&scores) {
                add_scaled(output, problem.weight(i) * factor, rows.row(i));
            }
        }
        gradient.iter_mut().for_each(|entry| *entry /= train as f64);
        Self { coefficients: coefficients.to_vec(), loss: loss / train as f64, gradient }
    }
}

/// Turns a row's scores into the gradient of its loss, which is returned: half the squared error or Poisson deviance,
/// or the log loss.
fn to_gradient(scores: &mut [f64], problem: &Problem, target: f64) -> f64 {
    if matches!(problem.loss, Loss::Poisson) {
        // A straight line beyond the largest mean keeps a trial step's loss finite.
        let (score, mean) = (scores[0], libm::exp(scores[0].min(MOST_LOG_MEAN)));
        scores[0] = mean - target;
        return mean * (1.0 + (score - MOST_LOG_MEAN).max(0.0)) - target * score;
    } else if problem.classes == 0 {
        scores[0] -= target;
        return scores[0] * scores[0] / 2.0;
    }
    problem.softmax(scores);
    let probability = if problem.classes == 2 {
        let of_second = scores[0];
        scores[0] -= target;
        if target == 1.0 { of_second } else { 1.0 - of_second }
    } else {
        let of_target = scores[target as usize];
        scores[target as usize] -= 1.0;
        of_target
    };
    -libm::log(probability.max(f64::MIN_POSITIVE))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::basics::Random;

    /// Its columns are in turn informative, constant, a rare indicator, and a copy of the first.
    fn problem(train: usize, columns: usize, classes: usize, noise: f64, seed: u64) -> Problem {
        let mut random = Random::new(seed, "linear");
        let rows = train + 3;
        let signal: Vec<f64> = (0..rows).map(|_| random.normal()).collect();
        let mut cell = |row: usize, column: usize| match column % 4 {
            0 => signal[row] + noise * random.normal(),
            1 => 0.0,
            2 => f64::from(random.below(9) == 0),
            _ => signal[row],
        };
        let columns = (0..columns).map(|column| (0..rows).map(|row| cell(row, column)).collect()).collect();
        let target = |&signal: &f64| match classes {
            0 => signal + noise * random.normal() + 0.3,
            _ => (signal + noise * random.normal() + 1.0).clamp(0.0, classes as f64 - 1.0).floor(),
        };
        let targets = signal[..train].iter().map(target).collect();
        let loss = if classes == 0 { Loss::SquaredError } else { Loss::CrossEntropy };
        Problem { columns, rows, targets, weights: None, classes, loss, seed }
    }

    #[test]
    fn the_estimators_and_lbfgs_reach_one_minimum() {
        for (seed, classes) in (0..).zip([0, 2, 3].repeat(4)) {
            let problem = problem(150, 1 + seed as usize, classes, (seed % 2) as f64, seed);
            let rows = with_intercept(&problem);
            let estimated = if classes == 0 { ridge(&problem) } else { logistic(&problem) };
            let estimated = Objective::at(&estimated.unwrap(), &problem, &rows);
            assert!(estimated.gradient.iter().all(|entry| entry.abs() < 1e-5), "seed {seed}");
            let minimised = Objective::at(&by_lbfgs(&problem, &rows), &problem, &rows);
            assert!((minimised.loss / estimated.loss - 1.0).abs() < 1e-4, "seed {seed}");
        }
    }

    #[test]
    fn few_rows_many_columns_and_absent_classes_get_finite_answers() {
        for seed in 0..400 {
            let mut random = Random::new(seed, "shapes");
            let train = 1 + random.below(12);
            let columns = [0, 1, 2, 4, 15, 50][random.below(6)];
            let classes = [0, 2, 3, 6][random.below(4)];
            let answer = linear(&problem(train, columns, classes, random.below(2) as f64, seed));
            assert_eq!(answer.len(), 3 * classes.max(1));
            assert!(answer.iter().all(|value| value.is_finite()), "seed {seed}");
        }
    }
}
