//! The chosen candidate, fitted on the training rows.

use std::sync::Arc;

use super::Study;
use crate::{knn::Knn, preprocess::Preprocessor};

/// A model whose copy of the rows takes more bytes than this, and so many more for each row, is bulky.
const BULKY: (usize, usize) = if cfg!(test) { (20_000, 0) } else { (40 << 20, 250) };

/// A bulky model is held only while it is used, since most evidence needs a search with its own copy of the rows.
pub struct Trained<'a> {
    study: &'a Study<'a>,
    pub preprocessor: Preprocessor,
    kept: Option<Arc<Knn>>,
}

impl<'a> Trained<'a> {
    pub fn new(study: &'a Study<'a>) -> Self {
        let knn = study.fit(&study.split.train);
        let is_bulky = knn.bytes() > BULKY.0 + BULKY.1 * study.split.train.len();
        Self { study, preprocessor: knn.preprocessor().clone(), kept: (!is_bulky).then(|| Arc::new(knn)) }
    }

    pub fn knn(&self) -> Arc<Knn> {
        let Self { study, preprocessor, .. } = self;
        let again = || Knn::with_preprocessor(study.sample(&study.split.train), study.chosen(), preprocessor.clone());
        self.kept.clone().unwrap_or_else(|| Arc::new(again()))
    }

    /// Whether jobs that each need a model must take turns.
    pub fn is_bulky(&self) -> bool {
        self.kept.is_none()
    }

    /// The fewest such jobs for one parallel task.
    pub fn jobs_per_task(&self) -> usize {
        if self.is_bulky() { usize::MAX } else { 1 }
    }
}
