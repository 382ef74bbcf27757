//! What each fold has learned, kept for a search that comes back to a geometry.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{preprocess::Preprocessor, search::View, settings::Geometry};

/// It serves one sample, one set of folds and one seed.
#[derive(Debug, Default)]
pub(crate) struct Memory(Mutex<Vec<(View, Geometry, Preprocessor)>>);

impl Memory {
    /// The space that was kept, or else the one that `learn` gives, which is then kept.
    pub(super) fn preprocessor(
        &self,
        geometry: &Geometry,
        view: View,
        learn: &dyn Fn() -> Preprocessor,
    ) -> Preprocessor {
        let kept = self.entries().iter().find(|kept| kept.0 == view && kept.1 == *geometry).map(|kept| kept.2.clone());
        kept.unwrap_or_else(|| {
            let preprocessor = learn();
            self.entries().push((view, geometry.clone(), preprocessor.clone()));
            preprocessor
        })
    }

    /// Forgets all other geometries.
    pub fn keep_only(&self, geometry: &Geometry) {
        self.entries().retain(|kept| kept.1 == *geometry);
    }

    fn entries(&self) -> MutexGuard<'_, Vec<(View, Geometry, Preprocessor)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
