//! Fits an additive model: by least squares for values, and by damped Newton steps on the log loss for classes.
//!
//! How much each feature is shrunk follows from the evidence for it (MacKay 1992), so there is nothing to tune.

use super::term::{AdditiveTerm, Quadratic, VarianceEvidence};
use crate::{
    basics::algebra::dot,
    data::sample::Features,
    knn::preprocess::learned::{
        Outputs, SubsampleTarget,
        table::{Basis, LearningTable},
    },
};

const REGRESSION_SWEEPS: usize = 20;
const CLASSIFICATION_SWEEPS: usize = 10;
/// Of several targets, so many principal components are fitted.
const MOST_COMPONENTS: usize = 4;
/// Keeps the equations regular where probabilities are near 0 or 1.
const LEAST_CURVATURE: f64 = 0.005;
/// Bounds a logit's prior where classes can be separated.
const MOST_VARIANCE: f64 = 4.0;
/// A step that still raises the loss after these is not taken.
const MOST_HALVINGS: usize = 16;

/// The intercepts and the tables. The rows must be those of the target.
pub fn fit(
    bases: Vec<Basis>,
    features: &Features,
    rows: &[u32],
    target: &SubsampleTarget,
) -> (Vec<f64>, Vec<LearningTable>) {
    let mut backfitting = Backfitting::new(bases, features, rows, target);
    let sweeps = match target.outputs {
        Outputs::Values { .. } => REGRESSION_SWEEPS,
        Outputs::Classes { .. } => CLASSIFICATION_SWEEPS,
        Outputs::Several(_) => REGRESSION_SWEEPS / MOST_COMPONENTS,
    };
    for _ in 0..sweeps {
        crate::basics::stop_if_cancelled();
        (0..backfitting.outputs.len()).for_each(|output| backfitting.step(output));
        backfitting.update_variances();
    }
    backfitting.finish()
}

struct Backfitting<'a> {
    target: &'a SubsampleTarget,
    terms: Vec<AdditiveTerm>,
    outputs: Vec<OutputModel>,
    degrees_of_freedom: f64,
}

/// The model of the value, or of one class's logit.
#[derive(Clone)]
struct OutputModel {
    intercept: f64,
    /// By term.
    values: Vec<Vec<f64>>,
    /// By row.
    scores: Vec<f64>,
    /// Classification: each score's exponential.
    odds: Vec<f64>,
}

impl<'a> Backfitting<'a> {
    fn new(bases: Vec<Basis>, features: &Features, rows: &[u32], target: &'a SubsampleTarget) -> Self {
        let (intercepts, total_variance) = match &target.outputs {
            Outputs::Values { .. } => (vec![0.0], 0.05),
            Outputs::Several(components) => (vec![0.0; components.columns.min(MOST_COMPONENTS)], 0.05),
            Outputs::Classes { labels, classes } => (prior_logits(target, labels, classes.len()), 0.3),
        };
        let variance = total_variance / (bases.len() as f64).sqrt();
        let terms: Vec<AdditiveTerm> =
            bases.into_iter().map(|basis| AdditiveTerm::new(basis, features, rows, variance)).collect();
        let constant = |intercept: f64| OutputModel {
            intercept,
            values: terms.iter().map(|term| vec![0.0; term.size()]).collect(),
            scores: vec![intercept; rows.len()],
            odds: vec![libm::exp(intercept); rows.len()],
        };
        Self { target, outputs: intercepts.into_iter().map(constant).collect(), terms, degrees_of_freedom: 0.0 }
    }

    /// Updates every term of one output. At the present variances, the loss plus the prior's does not rise.
    fn step(&mut self, output: usize) {
        match &self.target.outputs {
            Outputs::Values { z_scores, .. } => {
                self.update_terms(output, self.squared_error(output, |row| z_scores[row]))
            }
            Outputs::Several(all) => self.update_terms(output, self.squared_error(output, |row| all.row(row)[output])),
            Outputs::Classes { labels, classes } => {
                let loss = LogLoss::of_output(output, &self.outputs, self.target, labels, classes.len());
                let start = self.outputs[output].clone();
                self.update_terms(output, loss.quadratic(&start));
                self.damp(output, start, &loss);
            }
        }
    }

    /// In units of the noise's variance.
    fn squared_error(&self, output: usize, truth: impl Fn(usize) -> f64) -> Quadratic {
        let weights: Vec<f64> = (0..self.target.rows()).map(|row| self.target.weight(row)).collect();
        let rows: f64 = weights.iter().sum();
        let errors: Vec<f64> =
            self.outputs[output].scores.iter().enumerate().map(|(row, score)| truth(row) - score).collect();
        let mut residuals: Vec<f64> = errors.iter().zip(&weights).map(|(error, weight)| weight * error).collect();
        let fitted = self.degrees_of_freedom / self.outputs.len() as f64;
        let noise = dot(&residuals, &errors) / (rows - fitted).max(rows / 4.0) + 1e-8;
        residuals.iter_mut().for_each(|residual| *residual /= noise);
        Quadratic { residuals, curvatures: weights.into_iter().map(|weight| weight / noise).collect() }
    }

    fn update_terms(&mut self, output: usize, mut quadratic: Quadratic) {
        let OutputModel { intercept, values, scores, .. } = &mut self.outputs[output];
        for (term, values) in self.terms.iter_mut().zip(values) {
            *intercept += term.update(values, scores, &mut quadratic);
        }
    }

    /// Halves the step from `start` until it lowers the loss. A rare class has so little curvature that a whole
    /// Newton step overshoots, and further ones then diverge.
    fn damp(&mut self, output: usize, start: OutputModel, loss: &LogLoss) {
        let prior_loss = |output: &OutputModel| -> f64 {
            self.terms.iter().zip(&output.values).map(|(term, values)| term.prior_loss(values)).sum()
        };
        let prior_at_start = prior_loss(&start);
        let end = &mut self.outputs[output];
        for _ in 0..=MOST_HALVINGS {
            end.odds.iter_mut().zip(&end.scores).for_each(|(odds, &score)| *odds = libm::exp(score));
            let change = loss.change(&start, end) + prior_loss(end) - prior_at_start;
            if change.is_finite() && change <= 0.0 {
                return;
            }
            end.move_halfway_to(&start);
        }
        *end = start;
    }

    /// A term's prior variance is the mean square of its well-determined parameters, shrunk to the usual one.
    fn update_variances(&mut self) {
        let of_term = |(index, term): (usize, &mut AdditiveTerm)| term.take_evidence(&values_of(&self.outputs, index));
        let evidence: Vec<VarianceEvidence> = self.terms.iter_mut().enumerate().map(of_term).collect();
        self.degrees_of_freedom = evidence.iter().map(|it| it.degrees_of_freedom).sum();
        let weighted_log = |it: &VarianceEvidence| {
            it.degrees_of_freedom * libm::log(it.squares / it.degrees_of_freedom + 1e-12) / self.degrees_of_freedom
        };
        let usual = libm::exp(evidence.iter().map(weighted_log).sum());
        for (term, it) in self.terms.iter_mut().zip(evidence) {
            term.variance = ((it.squares + usual) / (it.degrees_of_freedom + 1.0)).min(MOST_VARIANCE);
        }
    }

    fn finish(self) -> (Vec<f64>, Vec<LearningTable>) {
        let mut intercepts: Vec<f64> = self.outputs.iter().map(|output| output.intercept).collect();
        let table =
            |(index, term): (usize, AdditiveTerm)| term.into_table(&values_of(&self.outputs, index), &mut intercepts);
        let tables = self.terms.into_iter().enumerate().map(table).collect();
        (intercepts, tables)
    }
}

/// The logits that the classes' frequencies give. The first of two classes has none.
fn prior_logits(target: &SubsampleTarget, labels: &[u32], classes: usize) -> Vec<f64> {
    let count = |class: usize| {
        (0..labels.len()).filter(|&row| labels[row] as usize == class).map(|row| target.weight(row)).sum::<f64>()
    };
    (usize::from(classes == 2)..classes).map(|class| libm::log(count(class) / count(0))).collect()
}

/// One term's values, by output.
fn values_of(outputs: &[OutputModel], term: usize) -> Vec<&[f64]> {
    outputs.iter().map(|output| &output.values[term][..]).collect()
}

impl OutputModel {
    /// The odds are left as they were.
    fn move_halfway_to(&mut self, other: &Self) {
        self.intercept = self.intercept.midpoint(other.intercept);
        let values = self.values.iter_mut().flatten().zip(other.values.iter().flatten());
        for (own, &other) in values.chain(self.scores.iter_mut().zip(&other.scores)) {
            *own = own.midpoint(other);
        }
    }
}

/// The log loss as a function of one class's logits, with the other classes' held.
struct LogLoss<'a> {
    target: &'a SubsampleTarget,
    labels: &'a [u32],
    class: u32,
    /// By row: the sum of the other classes' odds.
    other_odds: Vec<f64>,
}

impl<'a> LogLoss<'a> {
    fn of_output(
        output: usize,
        outputs: &[OutputModel],
        target: &'a SubsampleTarget,
        labels: &'a [u32],
        classes: usize,
    ) -> Self {
        // A class without an output has a logit of 0.
        let without_output = classes - outputs.len();
        let mut other_odds = vec![without_output as f64; labels.len()];
        for other in outputs[..output].iter().chain(&outputs[output + 1..]) {
            other_odds.iter_mut().zip(&other.odds).for_each(|(sum, odds)| *sum += odds);
        }
        Self { target, labels, class: (output + without_output) as u32, other_odds }
    }

    fn quadratic(&self, at: &OutputModel) -> Quadratic {
        let probabilities = at.odds.iter().zip(&self.other_odds).map(|(own, others)| own / (own + others));
        let of_row = |(row, probability): (usize, f64)| {
            let (residual, weight) = (f64::from(self.labels[row] == self.class) - probability, self.target.weight(row));
            (weight * residual, weight * (probability * (1.0 - probability)).max(LEAST_CURVATURE))
        };
        let (residuals, curvatures) = probabilities.enumerate().map(of_row).unzip();
        Quadratic { residuals, curvatures }
    }

    fn change(&self, from: &OutputModel, to: &OutputModel) -> f64 {
        let of_row = |row: usize| {
            let others = self.other_odds[row];
            let of_total = libm::log((others + to.odds[row]) / (others + from.odds[row]));
            if self.labels[row] == self.class { of_total - (to.scores[row] - from.scores[row]) } else { of_total }
        };
        (0..self.labels.len()).map(|row| self.target.weight(row) * of_row(row)).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        basics::Random,
        data::sample::{Column, TargetColumn},
    };

    /// The log loss from the model's parameters alone.
    fn log_loss(backfitting: &Backfitting, bases: &[Basis], features: &Features, labels: &[u32]) -> f64 {
        let logit = |output: &OutputModel, row: u32| {
            let effect = |(basis, values): (&Basis, &Vec<f64>)| {
                let (at, part) = basis.place(features, row);
                (1.0 - f64::from(part)) * values[at as usize] + f64::from(part) * values[at as usize + 1]
            };
            output.intercept + bases.iter().zip(&output.values).map(effect).sum::<f64>()
        };
        let of_row = |(row, &label): (u32, &u32)| {
            let mut logits = if backfitting.outputs.len() == 1 { vec![0.0] } else { Vec::new() };
            logits.extend(backfitting.outputs.iter().map(|output| logit(output, row)));
            logits.iter().map(|logit| (logit - logits[label as usize]).exp()).sum::<f64>().ln()
        };
        (0..).zip(labels).map(of_row).sum()
    }

    fn prior_loss(backfitting: &Backfitting) -> f64 {
        let pairs = backfitting.outputs.iter().flat_map(|output| backfitting.terms.iter().zip(&output.values));
        pairs.map(|(term, values)| term.prior_loss(values)).sum()
    }

    #[test]
    fn no_step_raises_the_loss() {
        // The classes, the rows of each but the first, and how far apart they lie.
        let cases = [(2, 15, 2.5), (2, 1, 9.0), (2, 250, 40.0), (3, 8, 3.0), (25, 4, 2.0), (25, 20, 40.0)];
        for (seed, (classes, rows_per_class, separation)) in (0..).zip(cases) {
            let mut random = Random::new(seed, "rare classes");
            let rows: Vec<u32> = (0..500).collect();
            let labels: Vec<u32> =
                rows.iter().map(|row| row / rows_per_class + 1).map(|it| if it < classes { it } else { 0 }).collect();
            let mut number = || labels.iter().map(|&it| separation * f64::from(it) + random.normal()).collect();
            let mut columns: Vec<Column> = (0..3).map(|_| Column::Numbers(number())).collect();
            columns.push(Column::Categories(labels.iter().map(|&it| it + random.below(2) as u32).collect()));
            let features = Features { columns };
            let bases: Vec<Basis> = (0..4).flat_map(|feature| Basis::of(&features, feature, &rows, 8, None)).collect();
            let target = TargetColumn::of_labels(labels.clone(), classes as usize, None).into();
            let target = SubsampleTarget::of(&target, &rows, None);

            let mut backfitting = Backfitting::new(bases.clone(), &features, &rows, &target);
            let log_loss = |backfitting: &Backfitting| log_loss(backfitting, &bases, &features, &labels);
            let of_frequencies = log_loss(&backfitting);
            for _ in 0..CLASSIFICATION_SWEEPS {
                for output in 0..backfitting.outputs.len() {
                    let before = log_loss(&backfitting) + prior_loss(&backfitting);
                    backfitting.step(output);
                    let after = log_loss(&backfitting) + prior_loss(&backfitting);
                    assert!(after <= before + 1e-8, "case {seed}: from {before} to {after}");
                }
                backfitting.update_variances();
            }
            assert!(log_loss(&backfitting) < 0.5 * of_frequencies, "case {seed}");
        }
    }
}
