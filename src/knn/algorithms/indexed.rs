//! The search for rows of numbers and categories, through the indexes of [`search`](crate::knn::search).

use std::sync::Arc;

use super::{Algorithm, NeighborSearch, NewRows, Queries, Scope};
use crate::{
    basics::Advance,
    data::{sample::Sample, split::Folds},
    knn::{
        neighbors::{Neighbors, Request, UniqueRows},
        preprocess::{Preprocessor, is_shared, shared_by_folds},
        search::{FoldDistances, IndexCache, PointQueries, PointSearch, Points, Strategy},
        settings::FeatureSpace,
    },
};

/// It can scale rows itself, so folds that differ only in their scalers share one search.
pub struct Indexed;

impl Algorithm for Indexed {
    fn fit(&self, sample: Sample, preprocessor: &Preprocessor) -> Box<dyn NeighborSearch> {
        Box::new(IndexedRows::new(preprocessor.transform(sample.features, sample.rows), preprocessor.distances()))
    }

    fn serves_all_folds(&self, feature_space: &FeatureSpace, sample: Sample, folds: &Folds) -> bool {
        is_shared(feature_space, sample, folds)
    }

    fn fit_for_all_folds(
        &self,
        feature_space: &FeatureSpace,
        sample: Sample,
        folds: &Folds,
    ) -> Box<dyn NeighborSearch> {
        let (points, distances) = shared_by_folds(feature_space, sample, folds);
        Box::new(IndexedRows::new(points, distances))
    }
}

/// It builds an index once that pays.
#[derive(Debug)]
struct IndexedRows {
    points: Points,
    distances: FoldDistances,
    cache: IndexCache,
}

impl IndexedRows {
    fn new(points: Points, distances: FoldDistances) -> Self {
        Self { points: points.with_tie_groups(), distances, cache: IndexCache::default() }
    }

    fn points_in(&self, scope: Scope) -> Vec<u32> {
        let mut ids = if scope.parts == 1 { self.points.ids() } else { self.points.part(scope.part, scope.parts) };
        if scope.marked.is_some() {
            ids.retain(|&id| self.unique().positions(id).iter().any(|&position| scope.has(position)));
        }
        ids
    }
}

impl NeighborSearch for IndexedRows {
    fn unique(&self) -> &Arc<UniqueRows> {
        self.points.unique()
    }

    fn dimensions(&self) -> usize {
        self.points.dimensions()
    }

    fn bytes(&self) -> usize {
        self.points.bytes()
    }

    fn prepare(&mut self, folds: &Folds, request: Request) {
        self.cache = IndexCache::reordering(&mut self.points, &self.distances, folds, request, Strategy::default());
    }

    fn kneighbors(&self, queries: Queries, request: Request, advance: Advance, each: &(dyn Fn(&Neighbors) + Sync)) {
        let Self { points, distances, cache } = self;
        let search = |queries: PointQueries| {
            PointSearch { points, distances, queries, cache, strategy: Strategy::default(), advance }
                .kneighbors(request, each);
        };
        match queries {
            Queries::OutOfFold(scope, mask) => search(PointQueries::OutOfFold(&self.points_in(scope), mask)),
            Queries::New(NewRows { preprocessor, features, rows, positions, fold }) => {
                let mut queries = preprocessor.transform(features, rows);
                if let Some(positions) = positions {
                    queries = queries.moved_to(positions);
                }
                search(PointQueries::New(&queries, fold));
            }
        }
    }
}
