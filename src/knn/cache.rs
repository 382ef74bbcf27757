//! Preprocessors that were costly to fit, kept for whoever comes back to the same rows.

use std::sync::Mutex;

use crate::{
    basics::parallel::locked,
    data::sample::Sample,
    knn::{
        preprocess::{Preprocessor, reads_target},
        settings::Geometry,
    },
};

/// Enough for the folds of a few geometries. Leave-one-out would have one for every row.
const MOST_KEPT: usize = 256;

/// It serves one table of features and targets, and one seed.
#[derive(Debug, Default)]
pub struct PreprocessorCache(Mutex<Vec<(u64, Geometry, Preprocessor)>>);

impl PreprocessorCache {
    /// What [`Preprocessor::learn`] gives.
    pub fn fit(&self, geometry: &Geometry, sample: Sample, seed: u64) -> Preprocessor {
        if !reads_target(geometry) {
            return Preprocessor::learn(geometry, sample, seed);
        }
        let rows =
            xxhash_rust::xxh3::xxh3_64(&sample.rows.iter().flat_map(|row| row.to_le_bytes()).collect::<Vec<_>>());
        let kept = locked(&self.0).iter().find(|kept| kept.0 == rows && kept.1 == *geometry).map(|kept| kept.2.clone());
        kept.unwrap_or_else(|| {
            let preprocessor = Preprocessor::learn(geometry, sample, seed);
            let kept = &mut *locked(&self.0);
            kept.extend((kept.len() < MOST_KEPT).then(|| (rows, geometry.clone(), preprocessor.clone())));
            preprocessor
        })
    }
}
