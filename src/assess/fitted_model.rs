//! The chosen candidate, fitted on the training rows.

use std::sync::Arc;

use super::TuningRun;
use crate::knn::{Knn, preprocess::Preprocessor};

/// A large model is held only while it is used, since most evidence needs a search with its own copy of the rows.
pub struct FittedModel<'a> {
    tuning: &'a TuningRun<'a>,
    pub preprocessor: Preprocessor,
    cached: Option<Arc<Knn>>,
}

impl<'a> FittedModel<'a> {
    /// The model is cached if its copy of the rows takes at most `cache_bytes`.
    pub fn new(tuning: &'a TuningRun<'a>, cache_bytes: usize) -> Self {
        let knn = tuning.fit(&tuning.split.train);
        let preprocessor = knn.preprocessor().clone();
        Self { tuning, preprocessor, cached: (knn.bytes() <= cache_bytes).then(|| Arc::new(knn)) }
    }

    pub fn knn(&self) -> Arc<Knn> {
        let Self { tuning, preprocessor, .. } = self;
        let again =
            || Knn::with_preprocessor(tuning.sample(&tuning.split.train), tuning.chosen(), preprocessor.clone());
        self.cached.clone().unwrap_or_else(|| Arc::new(again()))
    }

    pub fn is_cached(&self) -> bool {
        self.cached.is_some()
    }
}
