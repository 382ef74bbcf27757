//! One fitted KNN model, on plain numbers. Knows no names or files.
#![allow(unused)]

use crate::{
    preprocess::Space,
    sample::{Features, Predictions, Sample},
    settings::{Settings, Voting},
};

/// A training row that counts in a prediction.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Neighbor {
    /// Its row in the features that the model was fitted on.
    pub row: u32,
    pub distance: f64,
    /// Its share of the vote. The weights of one prediction sum to 1.
    pub weight: f64,
}

/// A fitted model. It owns a copy of its training rows, and builds its index when a batch first needs one.
pub struct Knn {}

impl Knn {
    /// `settings.k` must not exceed the sample's rows.
    pub fn fit(sample: Sample, settings: &Settings, seed: u64) -> Self {
        unimplemented!()
    }
    /// The same model again, from what `space` returned. Learns nothing.
    pub fn with_space(sample: Sample, settings: &Settings, space: Space) -> Self {
        unimplemented!()
    }
    pub fn settings(&self) -> &Settings {
        unimplemented!()
    }
    pub fn space(&self) -> &Space {
        unimplemented!()
    }
    /// Predictions, with vote shares, for these rows of `features`.
    pub fn predict(&self, features: &Features, rows: &[u32]) -> Predictions {
        unimplemented!()
    }
    /// Predictions for each of several K and votings, from one search.
    pub fn predict_each(
        &self,
        features: &Features,
        rows: &[u32],
        each: &[(usize, Voting)],
        with_shares: bool,
    ) -> Vec<Predictions> {
        unimplemented!()
    }
    /// From one search with `k` neighbours: the predictions, and for each row what `digest` makes of all
    /// the rows that count (nearest first, tied rows in row order).
    pub fn explain<T: Send>(
        &self,
        features: &Features,
        rows: &[u32],
        k: usize,
        digest: impl Fn(&[Neighbor]) -> T + Sync,
    ) -> (Predictions, Vec<T>) {
        unimplemented!()
    }
}
