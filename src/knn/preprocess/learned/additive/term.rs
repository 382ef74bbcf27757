//! One feature's part of an additive model while it is being fitted, and its prior.

use crate::{
    basics::algebra::{Matrix, dot, solve, substitute},
    data::sample::Features,
    knn::preprocess::learned::table::{Basis, LearningTable, Place, add_at},
};

/// The quadratic approximation of the loss in one output's scores, by row.
pub struct Quadratic {
    /// Minus the gradient.
    pub residuals: Vec<f64>,
    pub curvatures: Vec<f64>,
}

/// What the rows say of a term's prior variance, for an average output.
pub struct VarianceEvidence {
    pub degrees_of_freedom: f64,
    /// The values' sum of squares under the prior.
    pub squares: f64,
}

pub struct AdditiveTerm {
    basis: Basis,
    places: Vec<Place>,
    /// Of a curve: the prior's precision at a variance of 1. A category's is the identity.
    penalty: Option<Matrix<f64>>,
    pub variance: f64,
    /// The loss's curvature in each value, and between it and the next, summed over this sweep's outputs.
    curvatures: Vec<[f64; 2]>,
}

impl AdditiveTerm {
    pub fn new(basis: Basis, features: &Features, rows: &[u32], variance: f64) -> Self {
        Self {
            places: rows.iter().map(|&row| basis.place(features, row)).collect(),
            penalty: if let Basis::Knots { knots, .. } = &basis { Some(curve_penalty(knots)) } else { None },
            variance,
            curvatures: vec![[0.0; 2]; basis.rows()],
            basis,
        }
    }

    /// The number of values that it has for each output.
    pub fn size(&self) -> usize {
        self.basis.rows()
    }

    /// What the prior adds to the loss for these values.
    pub fn prior_loss(&self, values: &[f64]) -> f64 {
        self.squares(values) / (2.0 * self.variance)
    }

    fn squares(&self, values: &[f64]) -> f64 {
        match &self.penalty {
            None => dot(values, values),
            Some(penalty) => (0..values.len()).map(|i| values[i] * dot(penalty.row(i), values)).sum(),
        }
    }

    /// Minimises the quadratic and the prior over this term's values, with the other terms held. The scores and the
    /// quadratic follow. Returns the change in the intercept.
    pub fn update(&mut self, values: &mut Vec<f64>, scores: &mut [f64], quadratic: &mut Quadratic) -> f64 {
        let (curvatures, mut solution) = self.normal_equations(values, quadratic);
        let shift = match &self.penalty {
            None => self.solve_for_levels(&curvatures, &mut solution),
            Some(penalty) => {
                solve(&mut hessian(&curvatures, penalty, self.variance), &mut solution);
                0.0
            }
        };
        let steps: Vec<f64> = solution.iter().zip(&*values).map(|(new, old)| new - old + shift).collect();
        let by_row = scores.iter_mut().zip(&mut quadratic.residuals).zip(&quadratic.curvatures);
        for (&(row, part), ((score, residual), curvature)) in self.places.iter().zip(by_row) {
            let row = row as usize;
            let step = steps[row] + f64::from(part) * (steps[row + 1] - steps[row]);
            *score += step;
            *residual -= curvature * step;
        }
        *values = solution;
        for (sum, [own, with_next]) in self.curvatures.iter_mut().zip(curvatures) {
            *sum = [sum[0] + own, sum[1] + with_next];
        }
        shift
    }

    /// Without the prior: the matrix's diagonal and the one beside it, and the right-hand side.
    fn normal_equations(&self, values: &[f64], quadratic: &Quadratic) -> (Vec<[f64; 2]>, Vec<f64>) {
        let mut curvatures = vec![[0.0; 2]; values.len()];
        let mut right_side = vec![0.0; values.len()];
        let by_row = quadratic.residuals.iter().zip(&quadratic.curvatures);
        for (&(row, part), (residual, curvature)) in self.places.iter().zip(by_row) {
            let row = row as usize;
            let next = f64::from(part);
            let own = 1.0 - next;
            let partial_residual = residual + curvature * (own * values[row] + next * values[row + 1]);
            right_side[row] += own * partial_residual;
            right_side[row + 1] += next * partial_residual;
            curvatures[row][0] += curvature * own * own;
            curvatures[row][1] += curvature * own * next;
            curvatures[row + 1][0] += curvature * next * next;
        }
        (curvatures, right_side)
    }

    /// Turns the right-hand side into a category's effects. The intercept is free, and its change is returned.
    fn solve_for_levels(&self, curvatures: &[[f64; 2]], right_side: &mut [f64]) -> f64 {
        let levels = 0..curvatures.len();
        let shrinkage = |level: usize| 1.0 / (1.0 + curvatures[level][0] * self.variance);
        let shift = levels.clone().map(|level| right_side[level] * shrinkage(level)).sum::<f64>()
            / levels.clone().map(|level| curvatures[level][0] * shrinkage(level)).sum::<f64>();
        for level in levels {
            right_side[level] = (right_side[level] - curvatures[level][0] * shift) * self.variance * shrinkage(level);
        }
        shift
    }

    /// Ends a sweep, in which each output's `values` were updated once.
    pub fn take_evidence(&mut self, values: &[&[f64]]) -> VarianceEvidence {
        let outputs = values.len() as f64;
        let curvatures: Vec<[f64; 2]> = self.curvatures.iter().map(|pair| pair.map(|sum| sum / outputs)).collect();
        self.curvatures.fill([0.0; 2]);
        let squares: f64 = values.iter().map(|values| self.squares(values)).sum();
        VarianceEvidence {
            degrees_of_freedom: self.degrees_of_freedom(&curvatures).max(1e-9),
            squares: squares.max(0.0) / outputs,
        }
    }

    fn degrees_of_freedom(&self, curvatures: &[[f64; 2]]) -> f64 {
        let Some(penalty) = &self.penalty else {
            let determined = curvatures.iter().map(|it| 1.0 - 1.0 / (1.0 + it[0] * self.variance)).sum::<f64>();
            let levels = curvatures.iter().filter(|it| it[0] > 0.0).count() as f64;
            return determined * (1.0 - 1.0 / levels);
        };
        let size = self.size();
        let mut hessian = hessian(curvatures, penalty, self.variance);
        solve(&mut hessian, &mut vec![0.0; size]);
        let shrunk = |i: usize| substitute(&hessian, penalty.row(i).to_vec())[i] / self.variance;
        size as f64 - 1.0 - (0..size).map(shrunk).sum::<f64>()
    }

    /// The table of each output's `values`. Their means over the rows move to the intercepts.
    pub fn into_table(self, values: &[&[f64]], intercepts: &mut [f64]) -> LearningTable {
        let mean = |values: &&[f64]| {
            let mut sum = [0.0];
            self.places.iter().for_each(|&place| add_at(values, place, &mut sum));
            sum[0] / self.places.len() as f64
        };
        let means: Vec<f64> = values.iter().map(mean).collect();
        intercepts.iter_mut().zip(&means).for_each(|(intercept, mean)| *intercept += mean);
        let cells = Matrix::from_fn(self.size(), means.len(), |row, output| values[output][row] - means[output]);
        LearningTable::new(self.basis, &cells)
    }
}

/// A curve is a straight line plus a step from each knot to the next, all with the same prior. Its level is free.
fn curve_penalty(knots: &[f64]) -> Matrix<f64> {
    let line: Vec<f64> = knots.windows(2).map(|pair| (pair[1] - pair[0]) / 2.0).collect();
    let of_steps = |i: usize, j: usize| match line.get(i).zip(line.get(j)) {
        Some((a, b)) => f64::from(i == j) - a * b / (1.0 + dot(&line, &line)),
        None => 0.0,
    };
    let before = |i: usize| i.wrapping_sub(1);
    Matrix::from_fn(knots.len(), knots.len(), |i, j| {
        of_steps(i, j) - of_steps(before(i), j) - of_steps(i, before(j)) + of_steps(before(i), before(j))
    })
}

fn hessian(curvatures: &[[f64; 2]], penalty: &Matrix<f64>, variance: f64) -> Matrix<f64> {
    let of_loss = |i: usize, j: usize| curvatures[i.min(j)].get(i.abs_diff(j)).copied().unwrap_or(0.0);
    Matrix::from_fn(penalty.rows, penalty.rows, |i, j| of_loss(i, j) + penalty.row(i)[j] / variance)
}
