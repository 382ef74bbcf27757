//! What was costly to learn from some rows' targets, kept for whoever comes back to the same rows.

use std::sync::Mutex;

use crate::{
    basics::parallel::locked,
    data::sample::Sample,
    knn::{
        preprocess::{AdditiveModel, Ensemble, Preprocessor, reads_target},
        settings::{FeatureSpace, TargetScale, Voting},
    },
};

/// Enough for the folds of a few feature spaces. Leave-one-out would have one for every row.
const MOST_KEPT: usize = 256;

/// It serves one table of features and targets, and one seed.
#[derive(Debug, Default)]
pub struct PreprocessorCache {
    preprocessors: Cache<(u64, FeatureSpace, Ensemble), Preprocessor>,
    /// Also by the scale of the target.
    additive_models: Cache<(u64, FeatureSpace, TargetScale), AdditiveModel>,
}

impl PreprocessorCache {
    /// What [`Preprocessor::learn_with`] gives, with the additive models that these votings use.
    pub fn fit(
        &self,
        ensemble: Ensemble,
        feature_space: &FeatureSpace,
        votings: &[Voting],
        sample: Sample,
        seed: u64,
    ) -> Preprocessor {
        let rows = hash_of_rows(sample.rows);
        let learn = || Preprocessor::learn_with(ensemble, feature_space, sample, seed);
        let mut preprocessor = if reads_target(feature_space) {
            self.preprocessors.get((rows, feature_space.clone(), ensemble), learn)
        } else {
            learn()
        };
        for &voting in votings.iter().filter(|voting| voting.uses_additive_model()) {
            let is_log = voting.target_scale == TargetScale::Log;
            if preprocessor.additive.iter().all(|model| model.log != is_log) {
                let learn = || preprocessor.clone().with_additive([voting], sample).additive.pop();
                let learn = || learn().expect("the voting uses one");
                let model = self.additive_models.get((rows, feature_space.clone(), voting.target_scale), learn);
                preprocessor.additive.push(model);
            }
        }
        preprocessor
    }
}

/// Tells sets of rows apart.
pub(crate) fn hash_of_rows(rows: &[u32]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(&rows.iter().flat_map(|row| row.to_le_bytes()).collect::<Vec<_>>())
}

#[derive(Debug)]
struct Cache<K, V>(Mutex<Vec<(K, V)>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: PartialEq, V: Clone> Cache<K, V> {
    fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let kept = locked(&self.0).iter().find(|entry| entry.0 == key).map(|entry| entry.1.clone());
        kept.unwrap_or_else(|| {
            let value = make();
            let entries = &mut *locked(&self.0);
            if entries.len() < MOST_KEPT {
                entries.push((key, value.clone()));
            }
            value
        })
    }
}
