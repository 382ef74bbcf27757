//! An additive model of the target: one curve for each number, and one effect for each value of a category.

mod backfitting;
mod term;

use serde::{Deserialize, Serialize};

use super::{
    Outputs, SubsampleTarget,
    table::{Basis, LearningTable},
};
use crate::data::sample::Features;

/// What the features add to the target, each on its own.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AdditiveModel {
    /// Regression: whether it is of the target's logarithm.
    pub log: bool,
    /// Regression: what 1 in a table stands for.
    pub unit: f64,
    /// Classification: the classes of the training rows. The tables hold their logits, but for the first of two.
    pub classes: Vec<u32>,
    pub(crate) intercepts: Vec<f64>,
    /// Each effect has a mean of 0 over the training rows.
    pub(crate) tables: Vec<LearningTable>,
}

impl AdditiveModel {
    /// The rows must be those of the target. A model of several targets serves only to start other learners from.
    pub(super) fn fit(bases: Vec<Basis>, features: &Features, rows: &[u32], target: &SubsampleTarget) -> Self {
        let (log, unit, classes) = match &target.outputs {
            Outputs::Values { log, unit, .. } => (*log, *unit, Vec::new()),
            Outputs::Several(_) => (false, 1.0, Vec::new()),
            Outputs::Classes { classes, .. } => (false, 1.0, classes.clone()),
        };
        let (intercepts, tables) = backfitting::fit(bases, features, rows, target);
        Self { log, unit, classes, intercepts, tables }
    }

    /// For one row after another: the value, less a constant, or the probability of each of so many `classes`.
    pub fn predict(&self, features: &Features, rows: &[u32], classes: usize) -> Vec<f64> {
        let mut all = vec![0.0; rows.len() * classes.max(1)];
        let mut scores = Vec::new();
        for (to, &row) in all.chunks_exact_mut(classes.max(1)).zip(rows) {
            scores.clone_from(&self.intercepts);
            self.tables.iter().for_each(|table| table.add(features, row, &mut scores));
            if classes == 0 {
                to[0] = scores[0] * self.unit;
                continue;
            }
            if self.classes.len() == 2 {
                scores.insert(0, 0.0);
            }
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
