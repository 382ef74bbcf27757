//! One fitted model.

use std::sync::OnceLock;

use super::{
    algorithms::{self, Algorithm, NeighborSearch, NewRows, Queries, SearchTask},
    collect::predict,
    fitted_values::FittedValues,
};
use crate::{
    basics::{Advance, parallel::Pool},
    data::sample::{Features, Predictions, Sample},
    knn::{
        neighbors::{Fold, Query},
        preprocess::Preprocessor,
        settings::{Settings, Voting},
        vote::{AdditivePredictions, Aggregator, TrainingTargets, WeightedNeighbor},
    },
};

/// A fitted model. It owns a copy of its training rows, and builds an index once that pays.
#[derive(Debug)]
pub struct Knn {
    settings: Settings,
    preprocessor: Preprocessor,
    rows: Vec<u32>,
    pub(super) search: Box<dyn NeighborSearch>,
    pub(super) targets: Vec<TrainingTargets<'static>>,
    pub(super) fitted_values: FittedValues,
    /// For its own K and voting. Making one costs as much as a search of a small model.
    aggregator: OnceLock<Aggregator>,
}

impl Knn {
    /// Learns from the sample, which must have at least `settings.k` rows.
    pub fn fit(sample: Sample, settings: &Settings, seed: u64) -> Self {
        Self::with_preprocessor(sample, settings, Preprocessor::learn(&settings.feature_space, sample, seed))
    }

    /// The same model again, from what [`Knn::preprocessor`] returned. It learns only an additive model
    /// that the settings need and the preprocessor lacks.
    pub fn with_preprocessor(sample: Sample, settings: &Settings, preprocessor: Preprocessor) -> Self {
        let algorithm = algorithms::for_features(sample.features, &preprocessor.features());
        Self::with_algorithm(algorithm, sample, settings, preprocessor)
    }

    /// The same, where this algorithm finds the neighbours.
    pub fn with_algorithm(
        algorithm: &dyn Algorithm,
        sample: Sample,
        settings: &Settings,
        preprocessor: Preprocessor,
    ) -> Self {
        let preprocessor = preprocessor.with_additive([settings.voting], sample);
        let search = algorithm.fit(sample, &preprocessor);
        let mut targets = TrainingTargets::each(sample, search.unique(), None);
        targets.iter_mut().for_each(|target| target.is_bounded = preprocessor.bounds_predictions);
        Self {
            settings: settings.clone(),
            rows: sample.rows.to_vec(),
            search,
            targets,
            fitted_values: FittedValues::new(&preprocessor, sample),
            aggregator: OnceLock::new(),
            preprocessor,
        }
    }

    /// What it was fitted with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// What its feature space learned.
    pub fn preprocessor(&self) -> &Preprocessor {
        &self.preprocessor
    }

    /// The number of columns that its distances are over.
    pub(crate) fn dimensions(&self) -> usize {
        self.search.dimensions()
    }

    /// The memory that its copy of the rows' numbers takes.
    pub(crate) fn bytes(&self) -> usize {
        self.search.bytes()
    }

    /// Predictions, with probabilities, for these rows of `features`.
    pub fn predict(&self, features: &Features, rows: &[u32]) -> Predictions {
        self.predict_with_progress(features, rows, &|_| {})
    }

    /// The same, for so many rows that somebody waits.
    pub(crate) fn predict_with_progress(&self, features: &Features, rows: &[u32], advance: Advance) -> Predictions {
        self.run(features, rows, self.own_aggregator(), advance, |_, _| ()).0.swap_remove(0)
    }

    /// What [`Knn::predict`] gives, and each row's distance to the nearest training row.
    pub fn predict_with_nearest(&self, features: &Features, rows: &[u32], advance: Advance) -> (Predictions, Vec<f64>) {
        let (mut all, nearest) =
            self.run(features, rows, self.own_aggregator(), advance, |query, _| query.neighbors[0].distance);
        (all.swap_remove(0), nearest)
    }

    /// Predictions for each of several K and votings, from one search. Any additive model that they need must
    /// be in its preprocessor.
    pub fn predict_each(
        &self,
        features: &Features,
        rows: &[u32],
        candidates: &[(usize, Voting)],
        with_probabilities: bool,
    ) -> Vec<Predictions> {
        self.run(features, rows, &self.aggregator(candidates, with_probabilities), &|_| {}, |_, _| ()).0
    }

    /// From one search with `k` neighbours: the predictions, and for each row what `digest` makes of the
    /// rows that count (nearest first, tied rows in row order). Their weights are those for the first target.
    pub fn explain<T: Clone + Send>(
        &self,
        features: &Features,
        rows: &[u32],
        k: usize,
        digest: impl Fn(&[WeightedNeighbor]) -> T + Sync,
    ) -> (Predictions, Vec<T>) {
        self.explain_with_progress(features, rows, k, &|_| {}, digest)
    }

    pub(crate) fn explain_with_progress<T: Clone + Send>(
        &self,
        features: &Features,
        rows: &[u32],
        k: usize,
        advance: Advance,
        digest: impl Fn(&[WeightedNeighbor]) -> T + Sync,
    ) -> (Predictions, Vec<T>) {
        let other = (k != self.settings.k).then(|| self.aggregator(&[(k, self.settings.voting)], true));
        let aggregator = other.as_ref().unwrap_or_else(|| self.own_aggregator());
        let buffers = Pool::default();
        let (mut all, digests) = self.run(features, rows, aggregator, advance, |query, additive| {
            let neighbors = &mut *buffers.take(Vec::new);
            aggregator.explain(query, &self.targets[0], additive, neighbors);
            neighbors.iter_mut().for_each(|neighbor| neighbor.row = self.rows[neighbor.row as usize]);
            digest(neighbors)
        });
        (all.swap_remove(0), digests)
    }

    fn run<T: Clone + Send>(
        &self,
        features: &Features,
        rows: &[u32],
        aggregator: &Aggregator,
        advance: Advance,
        extra: impl Fn(&Query, &[AdditivePredictions]) -> T + Sync,
    ) -> (Vec<Predictions>, Vec<T>) {
        let queries =
            NewRows { preprocessor: &self.preprocessor, features, rows, positions: None, fold: Fold::default() };
        let additive =
            if aggregator.uses_additive_model() { self.fitted_values.with_queries(queries) } else { Vec::new() };
        let search = SearchTask { search: &*self.search, queries: Queries::New(queries), advance };
        predict(&search, aggregator, (&self.targets, &additive), rows.len(), |query| extra(query, &additive))
    }

    fn aggregator(&self, candidates: &[(usize, Voting)], with_probabilities: bool) -> Aggregator {
        Aggregator::new(candidates, self.targets[0].classes(), self.search.dimensions(), with_probabilities)
    }

    fn own_aggregator(&self) -> &Aggregator {
        self.aggregator.get_or_init(|| self.aggregator(&[(self.settings.k, self.settings.voting)], true))
    }
}
