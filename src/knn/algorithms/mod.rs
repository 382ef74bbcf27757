//! The one interface to a neighbour search, for a fitted model and for the models of all folds.
//!
//! Another kind of search implements [`Algorithm`] and [`NeighborSearch`], as [`Scan`] does, and is named in
//! `for_features`. It sees no target, and nothing outside `knn` knows which search answers.

mod indexed;
mod pairwise;
mod scan;
#[cfg(test)]
mod tests;

use std::{fmt::Debug, sync::Arc};

pub use scan::{RowDistance, Scan};

use crate::{
    basics::Advance,
    data::{
        sample::{Features, Sample},
        split::Folds,
    },
    knn::{
        neighbors::{Fold, FoldMask, Neighbors, Request, UniqueRows},
        preprocess::{Preprocessor, learns_nothing},
        settings::FeatureSpace,
    },
};

/// The algorithm that searches by these of the features.
pub(super) fn for_features(features: &Features, used: &[usize]) -> &'static dyn Algorithm {
    if used.iter().any(|&feature| features.columns[feature].has_variable_length()) {
        &pairwise::Pairwise
    } else {
        &indexed::Indexed
    }
}

/// A kind of neighbour search.
pub trait Algorithm: Sync {
    /// The search among the sample's rows, as the preprocessor transforms them.
    fn fit(&self, sample: Sample, preprocessor: &Preprocessor) -> Box<dyn NeighborSearch>;

    /// Whether one search can serve all these folds, none of which is in time. If not, each fold fits its own.
    fn serves_all_folds(&self, feature_space: &FeatureSpace, sample: Sample, _folds: &Folds) -> bool {
        learns_nothing(feature_space, sample)
    }

    /// That one search, which is asked only [`Queries::OutOfFold`].
    fn fit_for_all_folds(
        &self,
        feature_space: &FeatureSpace,
        sample: Sample,
        _folds: &Folds,
    ) -> Box<dyn NeighborSearch> {
        self.fit(sample, &Preprocessor::learn(feature_space, sample, 0))
    }
}

/// Finds exact neighbours among some training rows.
pub trait NeighborSearch: Debug + Send + Sync {
    /// The training rows that each [`Neighbor::point`](crate::knn::neighbors::Neighbor::point) stands for.
    fn unique(&self) -> &Arc<UniqueRows>;

    /// The number of columns that distances are taken over.
    fn dimensions(&self) -> usize;

    /// The memory that its copy of the rows takes.
    fn bytes(&self) -> usize;

    /// Tells it that most of its rows are going to make this request out of fold. It may number its points anew.
    fn prepare(&mut self, _folds: &Folds, _request: Request) {}

    /// Hands every query's neighbours to `each`, once. The blocks come on any thread and in any order, as the search
    /// alone knows which queries are quickest together.
    fn kneighbors(&self, queries: Queries, request: Request, advance: Advance, each: &(dyn Fn(&Neighbors) + Sync));
}

/// The rows whose neighbours are wanted.
#[derive(Clone, Copy)]
pub enum Queries<'a> {
    /// Other rows than the training rows, all of which may be their neighbours.
    New(NewRows<'a>),
    /// Training rows, once in each fold that holds them out. Their neighbours are among the rows that it trains on.
    OutOfFold(Scope<'a>, &'a FoldMask<'a>),
}

/// Rows that a search was not fitted on.
#[derive(Clone, Copy)]
pub struct NewRows<'a> {
    /// The one that the search was fitted with.
    pub preprocessor: &'a Preprocessor,
    /// The table that holds them.
    pub features: &'a Features,
    /// Which of its rows they are.
    pub rows: &'a [u32],
    /// The rising positions that they are answered under, if not 0, 1 and so on.
    pub positions: Option<&'a [u32]>,
    /// The fold that they are validated in.
    pub fold: Fold,
}

/// Which training rows are queries.
#[derive(Debug, Clone, Copy)]
pub struct Scope<'a> {
    /// If not all rows: those at the marked positions, and perhaps rows that equal them.
    pub marked: Option<&'a [bool]>,
    /// Which of the parts is wanted, from 0.
    pub part: usize,
    /// The parts together make every prediction once.
    pub parts: usize,
}

impl Scope<'_> {
    /// Whether the row at this position is in one of the parts.
    #[inline]
    pub fn has(&self, position: u32) -> bool {
        self.marked.is_none_or(|marked| marked[position as usize])
    }
}

/// For each of so many rows, whether it is at one of these positions.
pub(crate) fn marked(positions: &[u32], rows: usize) -> Vec<bool> {
    let mut marked = vec![false; rows];
    positions.iter().for_each(|&position| marked[position as usize] = true);
    marked
}

/// A search with its queries, for whoever knows what to request.
pub struct SearchTask<'a> {
    pub(super) search: &'a dyn NeighborSearch,
    pub(super) queries: Queries<'a>,
    pub(super) advance: Advance<'a>,
}

impl SearchTask<'_> {
    /// See [`NeighborSearch::dimensions`].
    pub fn dimensions(&self) -> usize {
        self.search.dimensions()
    }

    /// See [`NeighborSearch::kneighbors`].
    pub fn kneighbors(&self, request: Request, each: &(dyn Fn(&Neighbors) + Sync)) {
        self.search.kneighbors(self.queries, request, self.advance, each);
    }
}
