//! What a model's additive models predict for its training rows, and for queries.

use std::sync::Arc;

use super::algorithms::NewRows;
use crate::{
    data::sample::Sample,
    knn::{preprocess::Preprocessor, vote::AdditivePredictions},
};

/// The predictions of a preprocessor's additive models for the rows that they were fitted on.
#[derive(Debug)]
pub(super) struct FittedValues {
    by_model: Vec<Arc<[f64]>>,
    /// 0 for regression.
    classes: usize,
}

impl FittedValues {
    pub fn new(preprocessor: &Preprocessor, sample: Sample) -> Self {
        let classes = sample.target.classes();
        let models = preprocessor.additive.iter();
        Self {
            by_model: models.map(|model| model.predict(sample.features, sample.rows, classes).into()).collect(),
            classes,
        }
    }

    /// Each model's, together with its predictions for the queries.
    pub fn with_queries(&self, queries: NewRows) -> Vec<AdditivePredictions> {
        let mut all = Vec::new();
        for (model, train) in queries.preprocessor.additive.iter().zip(&self.by_model) {
            let in_order = model.predict(queries.features, queries.rows, self.classes);
            let by_position = match queries.positions {
                Some(positions) => scattered(&in_order, positions, self.classes.max(1)),
                None => in_order,
            };
            all.push(AdditivePredictions { log: model.log, train: train.clone(), queries: by_position });
        }
        all
    }
}

/// A table that has these rows of `width` values at the rising `positions`.
fn scattered(rows: &[f64], positions: &[u32], width: usize) -> Vec<f64> {
    let mut table = vec![0.0; positions.last().map_or(0, |&last| last as usize + 1) * width];
    for (&position, row) in positions.iter().zip(rows.chunks(width)) {
        table[position as usize * width..][..width].copy_from_slice(row);
    }
    table
}
