//! A linear model on sparse rows: a support vector machine for each class against the rest, or ridge regression.
//!
//! Both are fitted by dual coordinate descent (Hsieh and others 2008), with all classes in one pass over a row.

use serde::{Deserialize, Serialize};

use super::{Random, algebra::with_wide_vectors, packed};

/// Suits rows whose mean squared length is 1. It is LIBLINEAR's C = 0.5.
const PENALTY: f32 = 1.0;
/// The square of the constant input that stands for the intercept.
const CONSTANT: f32 = 0.1;
/// More change the errors on new rows by less than a hundredth.
const PASSES: usize = 5;

/// A row's columns and their values.
pub type SparseRow = [(u32, f32)];

/// A linear model's scores: one for each class, but only one for two classes or for a value.
pub fn outputs(classes: usize) -> usize {
    if classes > 2 { classes } else { 1 }
}

/// A fitted model.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LinearSvm {
    intercepts: Vec<f32>,
    /// For one column after another, its weight in each score.
    #[serde(with = "packed")]
    weights: Vec<f32>,
}

impl LinearSvm {
    /// Fits rows of so many columns. A row's target is a class's index or, with 0 `classes`, one or more z-scores.
    pub fn fit(
        rows: &[&SparseRow],
        columns: usize,
        (targets, weights): (&[f64], Option<&[f64]>),
        classes: usize,
        seed: u64,
    ) -> Self {
        let outputs = outputs(classes).max(targets.len() / rows.len().max(1));
        let mut model = Self { intercepts: vec![0.0; outputs], weights: vec![0.0; columns * outputs] };
        let mut duals = vec![0.0; rows.len() * outputs];
        let mut steps = vec![0.0; outputs];
        let mut order: Vec<usize> = (0..rows.len()).collect();
        let mut random = Random::new(seed, "linear SVM");
        for _ in 0..PASSES {
            super::stop_if_cancelled();
            random.shuffle(&mut order);
            for &i in &order {
                let wanted = |output: usize| match classes {
                    0 => targets[i * outputs + output] as f32,
                    _ if targets[i] as usize == output + usize::from(classes == 2) => 1.0,
                    _ => -1.0,
                };
                let penalty = weights.map_or(PENALTY, |weights| PENALTY / (weights[i] as f32).max(1e-9));
                let curvature = rows[i].iter().map(|entry| entry.1 * entry.1).sum::<f32>() + CONSTANT + penalty;
                model.write_scores(rows[i], &mut steps);
                for (output, (step, dual)) in steps.iter_mut().zip(&mut duals[i * outputs..]).enumerate() {
                    let moved = *dual + (wanted(output) - *step - penalty * *dual) / curvature;
                    // The squared hinge loss ignores a row that is beyond the margin.
                    let moved = if classes > 0 && moved * wanted(output) < 0.0 { 0.0 } else { moved };
                    *step = moved - std::mem::replace(dual, moved);
                }
                model.add(rows[i], &steps);
            }
        }
        model
    }

    /// The number of scores.
    pub fn outputs(&self) -> usize {
        self.intercepts.len()
    }

    /// A row's scores.
    pub fn scores(&self, row: &SparseRow) -> Vec<f32> {
        let mut scores = vec![0.0; self.outputs()];
        self.write_scores(row, &mut scores);
        scores
    }

    /// Whether it can score rows of so many columns. One that was read from a file may not.
    pub fn fits(&self, columns: usize) -> bool {
        self.outputs() > 0
            && Some(self.weights.len()) == columns.checked_mul(self.outputs())
            && self.weights.iter().chain(&self.intercepts).all(|weight| weight.abs() <= 1e12)
    }

    fn write_scores(&self, row: &SparseRow, scores: &mut [f32]) {
        scores.copy_from_slice(&self.intercepts);
        let outputs = scores.len();
        with_wide_vectors(
            #[inline(always)]
            || {
                for &(column, value) in row {
                    let weights = &self.weights[column as usize * outputs..][..outputs];
                    scores.iter_mut().zip(weights).for_each(|(score, weight)| *score += value * weight);
                }
            },
        );
    }

    fn add(&mut self, row: &SparseRow, steps: &[f32]) {
        self.intercepts.iter_mut().zip(steps).for_each(|(intercept, step)| *intercept += CONSTANT * step);
        with_wide_vectors(
            #[inline(always)]
            || {
                for &(column, value) in row {
                    let weights = &mut self.weights[column as usize * steps.len()..][..steps.len()];
                    weights.iter_mut().zip(steps).for_each(|(weight, step)| *weight += value * step);
                }
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The primal objective's gradient in the weights is 0 at the optimum, whichever way that was found.
    #[test]
    fn the_fit_is_near_the_optimum_of_the_penalised_loss() {
        let mut random = Random::new(1, "test");
        for classes in [0, 2, 5] {
            let mut row = || random.subset(300, 8).into_iter().map(|column| (column, 0.35)).collect::<Vec<_>>();
            let rows: Vec<Vec<(u32, f32)>> = (0..200).map(|_| row()).collect();
            let target = |row: &Vec<(u32, f32)>| f64::from(row[0].0 % classes.max(2));
            let targets: Vec<f64> = rows.iter().map(target).collect();
            let model = LinearSvm::fit(
                &Vec::from_iter(rows.iter().map(|it| &it[..])),
                300,
                (&targets, None),
                classes as usize,
                0,
            );
            let mut gradient: Vec<f32> = model.weights.iter().map(|weight| PENALTY * weight).collect();
            for (row, &target) in rows.iter().zip(&targets) {
                for (output, score) in model.scores(row).into_iter().enumerate() {
                    let is_own = target as usize == output + usize::from(classes == 2);
                    let sign = if is_own { 1.0 } else { -1.0 };
                    let slope =
                        if classes == 0 { score - target as f32 } else { -sign * (1.0 - sign * score).max(0.0) };
                    row.iter().for_each(|it| gradient[it.0 as usize * model.outputs() + output] += slope * it.1);
                }
            }
            let length = |values: &[f32]| values.iter().map(|it| it * it).sum::<f32>().sqrt();
            assert!(length(&gradient) < 0.1 * length(&model.weights), "{classes} classes: {}", length(&gradient));
        }
    }
}
