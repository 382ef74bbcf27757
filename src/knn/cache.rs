//! What each fold has fitted, kept for a search that comes back to a geometry.

use std::sync::Mutex;

use crate::{basics::parallel::locked, neighbors::Fold, preprocess::Preprocessor, settings::Geometry};

/// It serves one sample, one set of folds and one seed.
#[derive(Debug, Default)]
pub(crate) struct PreprocessorCache(Mutex<Vec<(Fold, Geometry, Preprocessor)>>);

impl PreprocessorCache {
    /// The one that was kept, or else the one that `fit` gives, which is then kept.
    pub(super) fn get(&self, geometry: &Geometry, fold: Fold, fit: &dyn Fn() -> Preprocessor) -> Preprocessor {
        let kept = locked(&self.0).iter().find(|kept| kept.0 == fold && kept.1 == *geometry).map(|kept| kept.2.clone());
        kept.unwrap_or_else(|| {
            let preprocessor = fit();
            locked(&self.0).push((fold, geometry.clone(), preprocessor.clone()));
            preprocessor
        })
    }

    /// Forgets all other geometries.
    pub fn keep_only(&self, geometry: &Geometry) {
        locked(&self.0).retain(|kept| kept.1 == *geometry);
    }
}
