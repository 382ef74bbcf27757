//! The neural projection: numbers and categories become a few coordinates, in which near rows predict each other.
//!
//! Several maps are learned apart and set side by side, as their mistakes differ. Small networks on piecewise linear
//! encodings find thresholds and interactions; a linear map from whitened columns keeps the fine structure.

mod adam;
mod batches;
mod fit;
mod inputs;
mod network;

pub use fit::Ensemble;
use serde::{Deserialize, Serialize};

use super::table::LearningTable;
use crate::{
    basics::{algebra::with_wide_vectors, parallel},
    data::sample::Features,
};

/// Every table holds a feature's share of each hidden unit, and then of each coordinate.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct NeuralProjection {
    pub(crate) tables: Vec<LearningTable>,
    pub(crate) biases: Vec<f32>,
    /// For one hidden unit after another, what it adds to each coordinate.
    pub(crate) weights: Vec<f32>,
}

impl NeuralProjection {
    /// The learned coordinates, and one more. Tables are flat beyond the training values, so that last one holds how far
    /// beyond them a row lies. It changes no row's nearest neighbours, and lets a far row be seen as far.
    pub fn dimensions(&self) -> usize {
        self.weights.len() / self.biases.len().max(1) + 1
    }

    /// A column for each dimension.
    pub fn transform(&self, features: &Features, rows: &[u32]) -> Vec<Vec<f64>> {
        let units = self.biases.len();
        let width = self.dimensions();
        let embed = |sums: &mut Vec<f64>, row: u32| {
            sums.clear();
            sums.extend(self.biases.iter().map(|&bias| f64::from(bias)).chain((1..width).map(|_| 0.0)));
            with_wide_vectors(
                #[inline(always)]
                || {
                    for table in &self.tables {
                        table.add(features, row, sums);
                    }
                    let (hidden, coordinates) = sums.split_at_mut(units);
                    for (unit, &sum) in hidden.iter().enumerate() {
                        let weights = coordinates.iter_mut().zip(&self.weights[unit * (width - 1)..]);
                        weights.for_each(|(to, &weight)| *to += sum.max(0.0) * f64::from(weight));
                    }
                },
            );
            let excess: f64 = self.tables.iter().map(|table| table.basis.excess(features, row)).sum();
            sums.push(excess / (self.tables.len().max(1) as f64).sqrt());
        };
        let blocks = parallel::map(rows.chunks(512), |rows| {
            let mut sums = Vec::new();
            let mut by_column = vec![0.0; width * rows.len()];
            for (i, &row) in rows.iter().enumerate() {
                embed(&mut sums, row);
                // In 32 bits, the search holds them in half the memory.
                (0..width).for_each(|j| by_column[j * rows.len() + i] = sums[units + j].clamp(-1e30, 1e30) as f32);
            }
            by_column
        });
        parallel::map_in_tasks(100_000 / rows.len().max(1), 0..width, |j| {
            let mut column = Vec::with_capacity(rows.len());
            for block in &blocks {
                let length = block.len() / width;
                column.extend(block[j * length..][..length].iter().map(|&x| f64::from(x)));
            }
            column
        })
    }

    /// Whether it can be used on these features. One that was read from a file may not.
    pub fn fits(&self, features: &Features) -> bool {
        self.weights.len() == self.biases.len() * (self.dimensions() - 1)
            && self.weights.iter().chain(&self.biases).all(|weight| weight.is_finite())
            && self.tables.iter().all(|table| table.fits(features, self.biases.len() + self.dimensions() - 1))
    }
}
