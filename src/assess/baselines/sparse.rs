//! The baselines' form of texts and sparse vectors, which no dense table could hold.
//!
//! The linear baseline takes their entries as they are. Trees do badly on those, and get a linear model's scores.

use super::problem::Problem;
use crate::{
    basics::{LinearSvm, outputs},
    data::sample::{Features, Ragged},
    knn::{
        preprocess::{SparseInputs, SparseScale},
        search::Norm,
        settings::Scaling,
    },
};

/// The trees learn from scores that were made without their row, in so many folds.
const FOLDS: usize = 3;
/// At z-scores, a few columns would outweigh a text, whose squared length is 1.
const COLUMN_WEIGHT: f64 = 0.2;
/// About the least probability that a class gets.
const LEAST_PROBABILITY: f64 = 1e-3;

/// All texts and sparse vectors side by side, for the training rows and then the queries.
#[derive(Default)]
pub struct SparseColumns {
    rows: Vec<Vec<(u32, f32)>>,
    width: usize,
}

impl SparseColumns {
    /// Learns from the first `train` of the rows. `None` if no feature is sparse.
    pub fn new(features: &Features, rows: &[u32], train: usize, classes: usize) -> Option<Self> {
        let mut all = None::<Self>;
        for (feature, column) in features.columns.iter().enumerate().filter(|(_, column)| column.is_sparse()) {
            let mut scale = SparseScale::times(1.0, feature, column, Norm::Euclidean);
            scale.learn(features, &rows[..train], Scaling::None, Norm::Euclidean);
            let inputs = SparseInputs::fit(&scale, features, &rows[..train], classes);
            all.get_or_insert_default().extend(&inputs.of_rows(&scale, features, rows), inputs.width());
        }
        all
    }

    fn extend(&mut self, more: &Ragged<(u32, f32)>, width: usize) {
        self.rows.resize(more.rows(), Vec::new());
        for (row, entries) in self.rows.iter_mut().zip(more.iter()) {
            row.extend(entries.iter().map(|&(column, value)| (self.width as u32 + column, value)));
        }
        self.width += width;
    }

    /// The scores of the rows `asked`, from a model of the training rows `known`.
    fn scores(&self, problem: &Problem, known: &[usize], asked: &[usize]) -> Vec<Vec<f32>> {
        let rows: Vec<_> = known.iter().map(|&row| &self.rows[row][..]).collect();
        let targets: Vec<f64> = known.iter().map(|&row| problem.targets[row]).collect();
        let weights: Vec<f64> = known.iter().map(|&row| problem.weight(row)).collect();
        let model = LinearSvm::fit(&rows, self.width, (&targets, Some(&weights)), problem.classes, problem.seed);
        asked.iter().map(|&row| model.scores(&self.rows[row])).collect()
    }

    /// A column for each of the linear model's scores. No row's own target has a part in its scores.
    pub fn stacked(&self, problem: &Problem) -> Vec<Vec<f64>> {
        let train = problem.targets.len();
        let mut columns = vec![vec![0.0; problem.rows]; outputs(problem.classes)];
        for fold in 0..FOLDS {
            // Rows that follow each other may be copies, and mostly stay together.
            let (mut asked, known): (Vec<usize>, Vec<usize>) = (0..train).partition(|row| row / 8 % FOLDS == fold);
            asked.extend(train..problem.rows);
            for (&row, scores) in asked.iter().zip(self.scores(problem, &known, &asked)) {
                let share = if row < train { 1.0 } else { 1.0 / FOLDS as f64 };
                columns.iter_mut().zip(scores).for_each(|(column, score)| column[row] += share * f64::from(score));
            }
        }
        columns
    }

    /// The answer of a linear SVM, or of ridge regression, on these entries and the problem's columns.
    pub fn linear(mut self, problem: &Problem) -> Vec<f64> {
        let mut dense = Ragged::default();
        for row in 0..problem.rows {
            let values = problem.columns.iter().map(|column| (COLUMN_WEIGHT * column[row]).clamp(-1e9, 1e9) as f32);
            dense.push((0..).zip(values).filter(|entry| entry.1 != 0.0));
        }
        self.extend(&dense, problem.columns.len());
        let [known, asked] = [0..problem.targets.len(), problem.targets.len()..problem.rows].map(Vec::from_iter);
        let answer = |scores: Vec<f32>| match (problem.classes, &scores[..]) {
            (0, _) => vec![scores[0].into()],
            (2, &[second]) => probabilities(&[-second, second]),
            _ => probabilities(&scores),
        };
        self.scores(problem, &known, &asked).into_iter().flat_map(answer).collect()
    }
}

/// The squared hinge loss is least at a score of twice the probability, less 1. Below -1 the classes keep their order.
fn probabilities(scores: &[f32]) -> Vec<f64> {
    let of_score = |score: f64| ((score + 1.0) / 2.0).max(LEAST_PROBABILITY / (1.0 + (score + 1.0).powi(2)));
    let each: Vec<f64> = scores.iter().map(|&score| of_score(score.into())).collect();
    let total: f64 = each.iter().sum();
    each.into_iter().map(|share| share / total).collect()
}
