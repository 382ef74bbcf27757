//! An additive model of the target: one curve for each number, and one effect for each value of a category.
//!
//! It is fitted by backfitting: least squares for values, and Newton steps on the logistic loss for classes. How much
//! each feature is shrunk follows from the evidence for it (MacKay 1992), so there is nothing to tune.

use serde::{Deserialize, Serialize};

use super::{
    SubsampleTarget,
    table::{Basis, Place, Table, add_at},
};
use crate::{
    basics::algebra::{Matrix, dot, solve, substitute},
    data::sample::Features,
};

/// What the features add to the target, each on its own.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AdditiveModel {
    /// Regression: whether it is of the target's logarithm.
    pub log: bool,
    /// Regression: what 1 in a table stands for.
    pub unit: f64,
    /// Classification: the classes of the training rows. The tables hold their logits, but for the first of two.
    pub classes: Vec<u32>,
    pub(super) intercepts: Vec<f64>,
    /// Each effect has a mean of 0 over the training rows.
    pub(super) tables: Vec<Table>,
}

const SWEEPS: [usize; 2] = [20, 10];
/// Bounds a Newton step where a probability is near 0 or 1, and a logit's prior where classes can be separated.
const LEAST_CURVATURE: f64 = 0.005;
const MOST_VARIANCE: f64 = 4.0;

impl AdditiveModel {
    /// The rows must be those of the target.
    pub(super) fn fit(bases: Vec<Basis>, features: &Features, rows: &[u32], target: &SubsampleTarget) -> Self {
        let (log, unit, classes) = match target {
            SubsampleTarget::Values { log, unit, .. } => (*log, *unit, Vec::new()),
            SubsampleTarget::Classes { classes, .. } => (false, 1.0, classes.clone()),
        };
        let outputs = if classes.len() > 2 { classes.len() } else { 1 };
        let variance = if classes.is_empty() { 0.05 } else { 0.3 } / (bases.len() as f64).sqrt();
        let mut terms: Vec<Term> =
            bases.into_iter().map(|it| Term::new(it, features, rows, outputs, variance)).collect();
        let mut fit = Fit::new(target, outputs);
        for _ in 0..SWEEPS[usize::from(!classes.is_empty())] {
            for output in 0..outputs {
                fit.linearise(output);
                terms.iter_mut().for_each(|term| term.update(output, &mut fit));
            }
            // A feature's prior variance is the mean square of its well-determined parameters, shrunk to the usual one.
            let evidence: Vec<[f64; 2]> = terms.iter_mut().map(Term::evidence).collect();
            fit.degrees_of_freedom = evidence.iter().map(|it| it[0]).sum();
            let mean_log = |it: &[f64; 2]| it[0] * libm::log(it[1] / it[0] + 1e-12) / fit.degrees_of_freedom;
            let usual = libm::exp(evidence.iter().map(mean_log).sum());
            for (term, [degrees, squares]) in terms.iter_mut().zip(evidence) {
                term.variance = ((squares + usual) / (degrees + 1.0)).min(MOST_VARIANCE);
            }
        }
        let tables = terms.into_iter().map(|term| term.finish(&mut fit.intercepts)).collect();
        Self { log, unit, classes, intercepts: fit.intercepts, tables }
    }

    /// For one row after another: the value, less a constant, or the probability of each of so many `classes`.
    pub fn predict(&self, features: &Features, rows: &[u32], classes: usize) -> Vec<f64> {
        let (mut all, mut scores) = (vec![0.0; rows.len() * classes.max(1)], Vec::new());
        for (to, &row) in all.chunks_exact_mut(classes.max(1)).zip(rows) {
            scores.clone_from(&self.intercepts);
            self.tables.iter().for_each(|table| table.add(features, row, &mut scores));
            if classes == 0 {
                to[0] = scores[0] * self.unit;
                continue;
            }
            scores.splice(..0, (self.classes.len() == 2).then_some(0.0));
            let top = scores.iter().copied().fold(f64::MIN, f64::max);
            self.classes.iter().zip(&scores).for_each(|(&class, score)| to[class as usize] = libm::exp(score - top));
            let total: f64 = to.iter().sum();
            to.iter_mut().for_each(|probability| *probability /= total);
        }
        all
    }

    /// One feature's effects for a row: on the value, or on each logit.
    pub fn effects(&self, features: &Features, row: u32, feature: usize) -> Vec<f64> {
        let mut effects = vec![0.0; self.intercepts.len()];
        let tables = self.tables.iter().filter(|table| table.basis.feature() == feature);
        tables.for_each(|table| table.add(features, row, &mut effects));
        effects.into_iter().map(|effect| effect * self.unit).collect()
    }

    /// Regression: every feature's effect for a row.
    pub(crate) fn by_feature(&self, features: &Features, row: u32) -> Vec<f64> {
        let mut effects = vec![0.0; features.columns.len()];
        self.tables.iter().for_each(|table| table.add(features, row, &mut effects[table.basis.feature()..][..1]));
        effects.into_iter().map(|effect| effect * self.unit).collect()
    }

    /// Whether it can be used on these features and so many classes. One that was read from a file may not.
    pub fn fits(&self, features: &Features, classes: usize) -> bool {
        let outputs = if self.classes.len() > 2 { self.classes.len() } else { 1 };
        self.intercepts.len() == outputs
            && self.intercepts.iter().all(|number| number.abs() <= 1e30)
            && self.unit.abs() <= 1e101
            && self.classes.is_empty() == (classes == 0)
            && self.classes.iter().all(|&class| (class as usize) < classes)
            && self.tables.iter().all(|table| table.fits(features, outputs))
    }
}

/// The scores so far, and the quadratic that stands for the loss of the output at hand.
struct Fit<'a> {
    target: &'a SubsampleTarget,
    intercepts: Vec<f64>,
    /// By output and then row.
    scores: Vec<Vec<f64>>,
    /// By row: minus the loss's gradient, and its curvature.
    gradients: Vec<f64>,
    curvatures: Vec<f64>,
    /// For classes, each score's exponential.
    odds: Vec<Vec<f64>>,
    degrees_of_freedom: f64,
}

impl<'a> Fit<'a> {
    fn new(target: &'a SubsampleTarget, outputs: usize) -> Self {
        let intercepts: Vec<f64> = match target {
            SubsampleTarget::Values { .. } => vec![0.0],
            SubsampleTarget::Classes { labels, classes } => {
                let count = |class: usize| labels.iter().filter(|&&label| label as usize == class).count() as f64;
                (classes.len() - outputs..classes.len()).map(|class| libm::log(count(class) / count(0))).collect()
            }
        };
        let by_output = |of: fn(f64) -> f64| intercepts.iter().map(|&it| vec![of(it); target.rows()]).collect();
        let (scores, odds, zeros) = (by_output(|it| it), by_output(libm::exp), vec![0.0; target.rows()]);
        Self { target, scores, odds, intercepts, gradients: zeros.clone(), curvatures: zeros, degrees_of_freedom: 0.0 }
    }

    fn linearise(&mut self, output: usize) {
        let Self { scores, gradients, curvatures, odds, .. } = self;
        match self.target {
            SubsampleTarget::Values { z_scores, .. } => {
                let rows = z_scores.len() as f64;
                gradients.iter_mut().zip(z_scores).zip(&scores[0]).for_each(|((to, y), score)| *to = y - score);
                let noise = dot(gradients, gradients) / (rows - self.degrees_of_freedom).max(rows / 4.0) + 1e-8;
                gradients.iter_mut().for_each(|gradient| *gradient /= noise);
                curvatures.fill(1.0 / noise);
            }
            SubsampleTarget::Classes { labels, classes } => {
                // Only the output before this one has changed.
                let (last, fixed) = ((output + odds.len() - 1) % odds.len(), classes.len() - odds.len());
                odds[last]
                    .iter_mut()
                    .zip(&scores[last])
                    .for_each(|(to, score)| *to = libm::exp(score.clamp(-100.0, 100.0)));
                curvatures.fill(fixed as f64);
                odds.iter().for_each(|odds| curvatures.iter_mut().zip(odds).for_each(|(total, odds)| *total += odds));
                for (i, &label) in labels.iter().enumerate() {
                    let probability = odds[output][i] / curvatures[i];
                    gradients[i] = f64::from(label as usize == output + fixed) - probability;
                    curvatures[i] = (probability * (1.0 - probability)).max(LEAST_CURVATURE);
                }
            }
        }
    }
}

/// One table as it is being fitted.
struct Term {
    basis: Basis,
    places: Vec<Place>,
    /// By output and then row of the table.
    values: Vec<Vec<f64>>,
    /// Of a curve: the prior's precision at a variance of 1. A category's is the identity.
    penalty: Option<Matrix<f64>>,
    variance: f64,
    /// The loss's curvature in each row's value, and between it and the next, summed over this sweep's outputs.
    curvatures: Vec<[f64; 2]>,
}

impl Term {
    fn new(basis: Basis, features: &Features, rows: &[u32], outputs: usize, variance: f64) -> Self {
        let penalty = if let Basis::Knots { knots, .. } = &basis { Some(curve_penalty(knots)) } else { None };
        let (places, size) = (rows.iter().map(|&row| basis.place(features, row)).collect(), basis.rows());
        Self {
            basis,
            places,
            values: vec![vec![0.0; size]; outputs],
            penalty,
            variance,
            curvatures: vec![[0.0; 2]; size],
        }
    }

    /// Minimises the fit's quadratic and the prior over this term's values, with the others held.
    fn update(&mut self, output: usize, fit: &mut Fit) {
        let (values, size) = (&mut self.values[output], self.curvatures.len());
        let (mut wanted, mut curvatures) = (vec![0.0; size], vec![[0.0; 2]; size]);
        for ((&(row, part), gradient), curvature) in self.places.iter().zip(&fit.gradients).zip(&fit.curvatures) {
            let (row, [own, next]) = (row as usize, [1.0 - f64::from(part), part.into()]);
            let pull = gradient + curvature * (own * values[row] + next * values[row + 1]);
            wanted[row] += own * pull;
            wanted[row + 1] += next * pull;
            curvatures[row][0] += curvature * own * own;
            curvatures[row][1] += curvature * own * next;
            curvatures[row + 1][0] += curvature * next * next;
        }
        let mut shift = 0.0;
        if let Some(penalty) = &self.penalty {
            solve(&mut system(&curvatures, penalty, self.variance), &mut wanted);
        } else {
            // The intercept is free, and is solved for with the effects.
            let kept = |row: usize| 1.0 / (1.0 + curvatures[row][0] * self.variance);
            shift = (0..size).map(|row| wanted[row] * kept(row)).sum::<f64>()
                / (0..size).map(|row| curvatures[row][0] * kept(row)).sum::<f64>();
            (0..size)
                .for_each(|row| wanted[row] = (wanted[row] - curvatures[row][0] * shift) * self.variance * kept(row));
        }
        let steps: Vec<f64> = wanted.iter().zip(&*values).map(|(new, old)| new - old + shift).collect();
        let by_row = fit.scores[output].iter_mut().zip(&mut fit.gradients).zip(&fit.curvatures);
        for (&(row, part), ((score, gradient), curvature)) in self.places.iter().zip(by_row) {
            let step = steps[row as usize] + f64::from(part) * (steps[row as usize + 1] - steps[row as usize]);
            (*score, *gradient) = (*score + step, *gradient - curvature * step);
        }
        (*values, fit.intercepts[output]) = (wanted, fit.intercepts[output] + shift);
        self.curvatures.iter_mut().zip(curvatures).for_each(|(sum, [a, b])| *sum = [sum[0] + a, sum[1] + b]);
    }

    /// For an average output: the degrees of freedom, and the sum of squares under the prior.
    fn evidence(&mut self) -> [f64; 2] {
        let (outputs, size) = (self.values.len() as f64, self.curvatures.len());
        let curvatures: Vec<[f64; 2]> = self.curvatures.iter().map(|pair| pair.map(|sum| sum / outputs)).collect();
        self.curvatures.fill([0.0; 2]);
        let (degrees, squares): (f64, f64) = match &self.penalty {
            None => {
                let determined = curvatures.iter().map(|it| 1.0 - 1.0 / (1.0 + it[0] * self.variance)).sum::<f64>();
                let levels = curvatures.iter().filter(|it| it[0] > 0.0).count() as f64;
                (determined * (1.0 - 1.0 / levels), self.values.iter().map(|values| dot(values, values)).sum())
            }
            Some(penalty) => {
                let mut system = system(&curvatures, penalty, self.variance);
                solve(&mut system, &mut vec![0.0; size]);
                let shrunk = |i: usize| substitute(&system, penalty.row(i).to_vec())[i] / self.variance;
                let squares =
                    |values: &Vec<f64>| (0..size).map(|i| values[i] * dot(penalty.row(i), values)).sum::<f64>();
                (size as f64 - 1.0 - (0..size).map(shrunk).sum::<f64>(), self.values.iter().map(squares).sum())
            }
        };
        [degrees.max(1e-9), squares.max(0.0) / outputs]
    }

    /// Moves each effect's mean to its intercept.
    fn finish(self, intercepts: &mut [f64]) -> Table {
        let mean = |values: &Vec<f64>| {
            let mut sum = [0.0];
            self.places.iter().for_each(|&place| add_at(values, place, &mut sum));
            sum[0] / self.places.len() as f64
        };
        let means: Vec<f64> = self.values.iter().map(mean).collect();
        intercepts.iter_mut().zip(&means).for_each(|(intercept, mean)| *intercept += mean);
        let cells =
            Matrix::from_fn(self.basis.rows(), means.len(), |row, output| self.values[output][row] - means[output]);
        Table::new(self.basis, &cells)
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

fn system(curvatures: &[[f64; 2]], penalty: &Matrix<f64>, variance: f64) -> Matrix<f64> {
    let of_loss = |i: usize, j: usize| curvatures[i.min(j)].get(i.abs_diff(j)).copied().unwrap_or(0.0);
    Matrix::from_fn(penalty.rows, penalty.rows, |i, j| of_loss(i, j) + penalty.row(i)[j] / variance)
}
