//! The learned projection of a text or a sparse vector: a linear model's score for each class, or for the value.
//!
//! Rows are then near where the model finds them alike, and among those where they share terms.

use serde::{Deserialize, Serialize};

use super::{SparseScale, vocabulary::Vocabulary};
use crate::{
    basics::{LinearSvm, outputs},
    data::sample::{Entry, Features, Ragged},
    knn::{
        preprocess::learned::{Outputs, SubsampleTarget},
        scaler::Dispersion,
    },
};

/// The most weights in a linear model. The rarest columns give way.
const MOST_WEIGHTS: usize = 4_000_000;
/// More classes than these share their scores.
const MOST_SCORES: usize = 128;
/// The rows on which the scores' spread is measured.
const MEASURED_ROWS: usize = 2000;

/// Turns entries into the inputs of a linear model: its columns, at a mean squared length of 1.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SparseInputs {
    columns: Vocabulary,
    factor: f64,
}

/// The scores are multiplied by `factor`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SparseProjection {
    inputs: SparseInputs,
    model: LinearSvm,
    factor: f64,
}

impl SparseInputs {
    /// Learns from these rows, for a model of so many classes.
    pub fn fit(scale: &SparseScale, features: &Features, rows: &[u32], classes: usize) -> Self {
        let mut squares = 0.0;
        let mut columns_of = |&row: &u32| {
            let mut entries = Vec::new();
            scale.encode(features, row, &mut entries);
            squares += entries.iter().map(|entry| entry.1 * entry.1).sum::<f64>();
            entries.into_iter().map(|entry| u64::from(entry.0))
        };
        let mut counts = Vocabulary::count(rows.iter().flat_map(&mut columns_of));
        counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        counts.truncate(MOST_WEIGHTS / outputs(classes));
        counts.sort_unstable();
        let factor = if squares > 1e-200 { (rows.len() as f64 / squares).sqrt() } else { 1.0 };
        Self { columns: Vocabulary::new(counts.into_iter().map(|it| it.0)), factor }
    }

    /// The number of inputs.
    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// The inputs of these rows.
    pub fn of_rows(&self, scale: &SparseScale, features: &Features, rows: &[u32]) -> Ragged<(u32, f32)> {
        let mut inputs = Ragged::default();
        let entries = &mut Vec::new();
        for &row in rows {
            scale.encode(features, row, entries);
            inputs.push(self.of(entries));
        }
        inputs
    }

    fn of(&self, entries: &[Entry]) -> impl Iterator<Item = (u32, f32)> {
        let input = |value: f64| (value * self.factor).clamp(-1e9, 1e9) as f32;
        entries.iter().filter_map(move |&(column, value)| Some((self.columns.place(column.into())?, input(value))))
    }
}

impl SparseProjection {
    /// The scores get this `spread`. The rows are those of the target, in a random order.
    pub fn fit(
        scale: &SparseScale,
        features: &Features,
        rows: &[u32],
        target: &SubsampleTarget,
        spread: f64,
        seed: u64,
    ) -> Self {
        let (targets, classes) = match &target.outputs {
            Outputs::Several(components) => (components.cells.clone(), 0),
            Outputs::Values { z_scores, .. } => (z_scores.clone(), 0),
            Outputs::Classes { labels, classes } => {
                let output = |&label: &u32| (label as usize % MOST_SCORES) as f64;
                (labels.iter().map(output).collect(), classes.len().min(MOST_SCORES))
            }
        };
        let inputs = SparseInputs::fit(scale, features, rows, classes.max(targets.len() / rows.len()));
        let encoded = inputs.of_rows(scale, features, rows);
        let model = LinearSvm::fit(
            &Vec::from_iter(encoded.iter()),
            inputs.width(),
            (&targets, target.weights.as_deref()),
            classes,
            seed,
        );
        let scores: Vec<Vec<f32>> = encoded.iter().take(MEASURED_ROWS).map(|row| model.scores(row)).collect();
        let squares =
            |output: usize| Dispersion::of(&Vec::from_iter(scores.iter().map(|it| f64::from(it[output])))).squares;
        let variance = (0..model.outputs()).map(squares).sum::<f64>() / scores.len() as f64;
        Self { inputs, model, factor: if variance > 1e-12 { spread / variance.sqrt() } else { 0.0 } }
    }

    pub fn outputs(&self) -> usize {
        self.model.outputs()
    }

    pub fn scores(&self, entries: &[Entry]) -> Vec<f64> {
        let scores = self.model.scores(&Vec::from_iter(self.inputs.of(entries)));
        scores.into_iter().map(|score| f64::from(score) * self.factor).collect()
    }

    pub fn is_sound(&self) -> bool {
        self.model.fits(self.inputs.width()) && [self.factor, self.inputs.factor].iter().all(|it| it.abs() <= 1e150)
    }
}
