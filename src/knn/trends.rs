//! What a model's additive models say of its training rows, and of queries.

use std::sync::Arc;

use crate::{
    data::sample::{Features, Sample},
    knn::{preprocess::AdditiveModel, vote::Trend},
};

/// The training rows' part, for each additive model.
#[derive(Debug)]
pub struct Trends(Vec<(AdditiveModel, Arc<[f64]>)>, usize);

impl Trends {
    /// The models were fitted on the sample.
    pub fn new(models: &[AdditiveModel], sample: Sample) -> Self {
        let of_rows =
            |model: &AdditiveModel| model.predict(sample.features, sample.rows, sample.target.classes()).into();
        Self(models.iter().map(|model| (model.clone(), of_rows(model))).collect(), sample.target.classes())
    }

    /// With queries that are these rows of `features`. They are at the rising `positions`, or else at 0, 1 and so on.
    pub fn with_queries(&self, features: &Features, rows: &[u32], positions: Option<&[u32]>) -> Vec<Trend> {
        let (Self(models, classes), width) = (self, self.1.max(1));
        let trend = |(model, train): &(AdditiveModel, Arc<[f64]>)| {
            let mut queries = model.predict(features, rows, *classes);
            if let Some(positions @ [.., last]) = positions {
                let in_order = std::mem::replace(&mut queries, vec![0.0; (*last as usize + 1) * width]);
                for (&position, values) in positions.iter().zip(in_order.chunks(width)) {
                    queries[position as usize * width..][..width].copy_from_slice(values);
                }
            }
            Trend { log: model.log, train: train.clone(), queries }
        };
        models.iter().map(trend).collect()
    }
}
