//! The linear model and the random forest: the only home of smartcore's estimators.

use std::panic::{AssertUnwindSafe, catch_unwind};

use smartcore::{
    ensemble::{
        random_forest_classifier::{RandomForestClassifier, RandomForestClassifierParameters},
        random_forest_regressor::{RandomForestRegressor, RandomForestRegressorParameters},
    },
    error::Failed,
    linalg::basic::{arrays::Array, matrix::DenseMatrix},
    linear::{
        logistic_regression::{LogisticRegression, LogisticRegressionParameters},
        ridge_regression::{RidgeRegression, RidgeRegressionParameters},
    },
};

use super::{
    NotScored,
    matrix::{MOST_VALUES, Matrix, encode},
    trivial::{self, push_vote},
};
use crate::{
    assess::{TuningRun, stats::Moments},
    dataset::{Feature, Kind},
    results::BaselineModel,
    sample::{Predictions, Target, gather},
    settings::Preset,
};

const TREES: usize = 50;
/// The strength of the linear models' ridge penalty, on z-scores.
const PENALTY: f64 = 1.0;
/// The steps that each model may take by default: about half a second on two cores.
const STEPS: f64 = 1.2e9;
/// And after a wide search, which takes some seconds itself.
const STEPS_AFTER_WIDE: f64 = 6e9;

/// Whether the model is to run and, if each fold must learn from a sample to finish at all, the sample's size.
pub fn row_limit(tuning: &TuningRun, model: BaselineModel, folds: usize) -> Result<Option<usize>, NotScored> {
    let width = |feature: &Feature| match &feature.kind {
        Kind::Category(categories) => categories.codes().min(MOST_VALUES),
        _ => 1,
    };
    let columns = tuning.dataset.schema.features.iter().map(width).sum::<usize>() as f64;
    let (rows, classes) = (tuning.split.train.len() as f64, tuning.target().classes() as f64);
    let (steps, most_rows) = match (model, tuning.target()) {
        (BaselineModel::Linear, Target::Values(_)) => ((rows + columns) * columns * (columns + 30.0) * 2.0, 200_000),
        (BaselineModel::Linear, _) => {
            (rows * (columns + 10.0) * if classes > 2.0 { classes } else { 0.5 } * 1e3, 20_000)
        }
        // smartcore walks all the rows at every node, so a tree's cost is quadratic in them.
        (_, Target::Values(_)) => (TREES as f64 * rows * columns * (rows / 16.0 + 25.0), 5000),
        _ => (TREES as f64 * rows * (rows * (columns.sqrt() + 3.0) / 4.0 + 60.0 * columns), 5000),
    };
    let most_steps = if tuning.recipe.grid.preset == Preset::Wide { STEPS_AFTER_WIDE } else { STEPS };
    if tuning.recipe.baselines.is_none() && steps * folds as f64 > most_steps {
        return Err(NotScored::Skipped(
            "slow on data of this size; to run anyway, set evaluate.baselines = true".to_owned(),
        ));
    }
    Ok((tuning.split.train.len() > most_rows).then_some(most_rows))
}

/// Fits the model on the training rows, and predicts the validation rows.
pub fn predict(
    tuning: &TuningRun,
    model: BaselineModel,
    train: &[u32],
    validation: &[u32],
) -> Result<Predictions, NotScored> {
    let [x, queries] = encode(&tuning.dataset.features, train, validation);
    let run = || match tuning.target() {
        Target::Values(values) => regress(model, x, &gather(values, train), &queries, tuning.recipe.seed),
        Target::Classes { labels, count, .. } => {
            let labels = gather(labels, train);
            if labels.iter().all(|&label| label == labels[0]) {
                return Ok(trivial::predict(tuning, BaselineModel::Majority, train, validation.len()));
            }
            let votes = match model {
                BaselineModel::Linear => logistic_votes(&x, &labels, *count, &queries)?,
                _ => forest_votes(&x, &labels, *count, &queries, tuning.recipe.seed)?,
            };
            let mut predictions = Predictions::default();
            votes.iter().for_each(|votes| push_vote(&mut predictions, votes, tuning.needs_probabilities()));
            Ok(predictions)
        }
    };
    match catch_unwind(AssertUnwindSafe(run)) {
        Ok(Ok(predictions)) if predictions.values.iter().all(|value| value.is_finite()) => Ok(predictions),
        Ok(Err(error)) => Err(NotScored::Failed(error.to_string())),
        _ => Err(NotScored::Failed("it found no solution on this data".to_owned())),
    }
}

fn dense(matrix: &Matrix) -> Result<DenseMatrix<f64>, Failed> {
    DenseMatrix::new(matrix.rows, matrix.columns.len(), matrix.columns.concat(), true)
}

fn regress(model: BaselineModel, mut x: Matrix, y: &[f64], queries: &Matrix, seed: u64) -> Result<Predictions, Failed> {
    let Moments { mean, sd, .. } = Moments::of(y);
    let mut y: Vec<f64> = y.iter().map(|value| if sd > 0.0 { (value - mean) / sd } else { 0.0 }).collect();
    let columns = x.columns.len();
    let scores = if model == BaselineModel::Linear {
        // smartcore wants more rows than columns. All is centred, so rows of zeros change nothing.
        x.rows = x.rows.max(columns + 1);
        x.columns.iter_mut().chain([&mut y]).for_each(|column| column.resize(x.rows, 0.0));
        let parameters = RidgeRegressionParameters::default().with_alpha(PENALTY).with_normalize(false);
        RidgeRegression::fit(&dense(&x)?, &y, parameters)?.predict(&dense(queries)?)?
    } else {
        let parameters = RandomForestRegressorParameters::default()
            .with_n_trees(TREES)
            .with_m(columns.div_ceil(2))
            .with_min_samples_leaf(3)
            .with_seed(seed);
        RandomForestRegressor::fit(&dense(&x)?, &y, parameters)?.predict(&dense(queries)?)?
    };
    Ok(Predictions { values: scores.into_iter().map(|score| mean + score * sd).collect(), ..Predictions::default() })
}

/// For each query, a number in proportion to each class's probability.
fn logistic_votes(x: &Matrix, labels: &Vec<u32>, classes: usize, queries: &Matrix) -> Result<Vec<Vec<f64>>, Failed> {
    let fitted =
        LogisticRegression::fit(&dense(x)?, labels, LogisticRegressionParameters::default().with_alpha(PENALTY))?;
    let (weights, intercepts, seen) = (fitted.coefficients(), fitted.intercept(), fitted.classes());
    let votes = |row: usize| {
        let logit = |line: usize| {
            let terms = queries.columns.iter().enumerate().map(|(j, column)| weights.get((line, j)) * column[row]);
            intercepts.get((line, 0)) + terms.sum::<f64>()
        };
        let logits: Vec<f64> = if seen.len() == 2 { vec![0.0, logit(0)] } else { (0..seen.len()).map(logit).collect() };
        let largest = logits.iter().copied().fold(f64::MIN, f64::max);
        let mut votes = vec![0.0; classes];
        seen.iter().zip(logits).for_each(|(&class, logit)| votes[class as usize] = libm::exp(logit - largest));
        votes
    };
    Ok((0..queries.rows).map(votes).collect())
}

/// For each query, the trees that vote for each class. smartcore's forest gives no probabilities, so each tree is one.
fn forest_votes(
    x: &Matrix,
    labels: &Vec<u32>,
    classes: usize,
    queries: &Matrix,
    seed: u64,
) -> Result<Vec<Vec<f64>>, Failed> {
    let mut votes = vec![vec![0.0; classes]; queries.rows];
    let (x, queries) = (dense(x)?, dense(queries)?);
    for tree in 0..TREES as u64 {
        let parameters = RandomForestClassifierParameters::default().with_n_trees(1).with_seed(seed.wrapping_add(tree));
        let prediction = RandomForestClassifier::fit(&x, labels, parameters)?.predict(&queries)?;
        votes.iter_mut().zip(prediction).for_each(|(votes, class)| votes[class as usize] += 1.0);
    }
    Ok(votes)
}
