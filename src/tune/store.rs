//! The fitted models and held-out predictions of a search, kept within one budget for all that asks about them later.

use std::sync::{Arc, Mutex};

use super::{Budget, OutOfFold};
use crate::{
    basics::parallel::{self, locked},
    data::sample::Sample,
    knn::{
        Knn, PreprocessorCache, hash_of_rows,
        preprocess::{Ensemble, Preprocessor},
        settings::{Projection, Settings},
    },
};

/// What a model holds for each row beside its numbers: the target, and the row's place in an index.
const INDEX_BYTES_PER_ROW: usize = 64;

/// What it keeps changes the time that an answer takes, and never the answer.
pub struct Store<'a> {
    /// The limits on what it keeps, and on further searches.
    pub budget: Budget,
    /// `None` without cross-validation, or where nothing is going to ask for them.
    pub out_of_fold: Option<OutOfFold>,
    /// The training rows. Models may be fitted on any rows of its table.
    sample: Sample<'a>,
    seed: u64,
    /// What the folds learned from their targets during the search.
    preprocessors: &'a PreprocessorCache,
    models: Mutex<Vec<KeptModel>>,
}

/// One that is too large is kept as its preprocessor, from which it is quickly made again.
#[derive(Clone)]
struct KeptModel {
    rows: u64,
    settings: Settings,
    preprocessor: Arc<Preprocessor>,
    knn: Option<Arc<Knn>>,
    bytes: usize,
}

impl<'a> Store<'a> {
    /// An empty one, for a search of these candidates on these training rows.
    pub fn new(sample: Sample<'a>, candidates: &[Settings], seed: u64, preprocessors: &'a PreprocessorCache) -> Self {
        let budget = Budget::new(sample, candidates);
        Self { budget, out_of_fold: None, sample, seed, preprocessors, models: Mutex::default() }
    }

    /// What the folds learned, for any further cross-validation on them.
    pub fn preprocessors(&self) -> &'a PreprocessorCache {
        self.preprocessors
    }

    /// The model of these settings on these rows, fitted once for all who ask.
    pub fn model(&self, settings: &Settings, rows: &[u32]) -> Arc<Knn> {
        if let Some(kept) = self.find(settings, rows) {
            return kept.knn.unwrap_or_else(|| Arc::new(self.assemble(settings, rows, (*kept.preprocessor).clone())));
        }
        // No lock is held while fitting, as a thread that waits for a parallel loop may be handed another caller's job.
        let knn = Arc::new(self.fit(settings, rows));
        let models = &mut *locked(&self.models);
        let bytes = knn.bytes() + INDEX_BYTES_PER_ROW * rows.len();
        let has_room = bytes + models.iter().map(|kept| kept.bytes).sum::<usize>() <= self.budget.model_bytes;
        models.push(KeptModel {
            rows: hash_of_rows(rows),
            settings: settings.clone(),
            preprocessor: Arc::new(knn.preprocessor().clone()),
            knn: has_room.then(|| knn.clone()),
            bytes: if has_room { bytes } else { 0 },
        });
        knn
    }

    /// The preprocessor of that model.
    pub fn preprocessor(&self, settings: &Settings, rows: &[u32]) -> Arc<Preprocessor> {
        match self.find(settings, rows) {
            Some(kept) => kept.preprocessor,
            None => Arc::new(self.model(settings, rows).preprocessor().clone()),
        }
    }

    /// Learns the networks of the model of the training rows and of that of `all` rows at once, as each has one thread.
    pub fn learn_ahead(&self, settings: &Settings, all: &[u32]) {
        if settings.feature_space.projection == Projection::Neural && all.len() > self.sample.rows.len() {
            parallel::map([self.sample.rows, all], |rows| self.learn(settings, rows));
        }
    }

    /// A model that nobody is going to ask for again. On a part of the training rows, it is fitted as a fold's is.
    pub fn fit(&self, settings: &Settings, rows: &[u32]) -> Knn {
        self.assemble(settings, rows, self.learn(settings, rows))
    }

    /// The last model that is wanted. All else is dropped first, to make room.
    pub fn into_model(mut self, settings: &Settings, rows: &[u32]) -> Knn {
        let kept = self.find(settings, rows);
        self.out_of_fold = None;
        locked(&self.models).clear();
        let Some(KeptModel { knn, preprocessor, .. }) = kept else { return self.fit(settings, rows) };
        knn.and_then(Arc::into_inner).unwrap_or_else(|| self.assemble(settings, rows, (*preprocessor).clone()))
    }

    fn find(&self, settings: &Settings, rows: &[u32]) -> Option<KeptModel> {
        let rows = hash_of_rows(rows);
        locked(&self.models).iter().find(|kept| kept.rows == rows && kept.settings == *settings).cloned()
    }

    fn learn(&self, settings: &Settings, rows: &[u32]) -> Preprocessor {
        let sample = Sample { rows, ..self.sample };
        let ensemble = if rows.len() < self.sample.rows.len() { Ensemble::Single } else { Ensemble::Full };
        self.preprocessors.fit(ensemble, &settings.feature_space, &[settings.voting], sample, self.seed)
    }

    fn assemble(&self, settings: &Settings, rows: &[u32], preprocessor: Preprocessor) -> Knn {
        Knn::with_preprocessor(Sample { rows, ..self.sample }, settings, preprocessor)
    }
}
