//! The search for rows with texts, sparse vectors or series. Every query is compared with every distinct row.

mod nearest;
#[cfg(test)]
mod tests;
mod warped;

use std::sync::Arc;

use self::{
    nearest::Nearest,
    warped::{KnownSums, WarpedQuery},
};
use super::{Algorithm, NeighborSearch, NewRows, Queries, Scope};
use crate::{
    basics::{
        Advance,
        algebra::Matrix,
        parallel::{self, Pool},
    },
    data::sample::{Features, Sample, first_rows, gather, group_codes},
    knn::{
        neighbors::{Fold, FoldMask, Neighbors, Query, Request, UniqueRows},
        preprocess::{PairwiseRows, Preprocessor},
        search::pairwise::{LANES, dtw::Buffers},
    },
};

/// Sparse rows are found through an inverted index, and series are warped in the order of their lower bounds.
pub struct Pairwise;

impl Algorithm for Pairwise {
    fn fit(&self, sample: Sample, preprocessor: &Preprocessor) -> Box<dyn NeighborSearch> {
        let columns: Vec<_> = preprocessor.features().into_iter().map(|j| &sample.features.columns[j]).collect();
        let words = |&row: &u32| Some(columns.iter().flat_map(|column| column.words(row)).collect::<Vec<u64>>());
        let point_of = group_codes(sample.rows.iter().map(words));
        let firsts = first_rows(&point_of);
        let unique = match firsts.len() {
            count if count == point_of.len() => UniqueRows::distinct(count),
            count => UniqueRows::grouped(&point_of, count),
        };
        let points = PairwiseRows::new(preprocessor, sample.features, gather(sample.rows, &firsts));
        Box::new(PairwiseSearch { points, unique: unique.into() })
    }
}

#[derive(Debug)]
struct PairwiseSearch {
    points: PairwiseRows,
    unique: Arc<UniqueRows>,
}

/// One call for neighbours.
struct Call<'a> {
    search: &'a PairwiseSearch,
    request: Request,
    /// Out of fold: the mask, and the sums that queries have found for each other.
    out_of_fold: Option<(&'a FoldMask<'a>, KnownSums)>,
    each: &'a (dyn Fn(&Neighbors) + Sync),
}

/// A row of some features. Out of fold it stands for a point, and otherwise for one position in one fold.
#[derive(Clone, Copy)]
struct Asked {
    row: u32,
    point_or_position: u32,
    fold: Fold,
}

/// One thread's memory.
#[derive(Default)]
struct Workspace {
    sums: Matrix<f64>,
    warping: Buffers,
    block: Neighbors,
}

impl PairwiseSearch {
    fn points_in(&self, scope: Scope) -> Vec<Asked> {
        let is_in_scope = |&(point, _): &(u32, &u32)| {
            point as usize % scope.parts == scope.part && self.unique.positions(point).iter().any(|&it| scope.has(it))
        };
        let asked = |(point, &row)| Asked { row, point_or_position: point, fold: Fold::default() };
        (0..).zip(self.points.source().1).filter(is_in_scope).map(asked).collect()
    }
}

impl NeighborSearch for PairwiseSearch {
    fn unique(&self) -> &Arc<UniqueRows> {
        &self.unique
    }

    fn dimensions(&self) -> usize {
        self.points.dimensions()
    }

    fn bytes(&self) -> usize {
        self.points.bytes()
    }

    fn kneighbors(&self, queries: Queries, request: Request, advance: Advance, each: &(dyn Fn(&Neighbors) + Sync)) {
        assert!(!request.with_offsets, "settings that need offsets are refused for these features");
        let (features, asked, out_of_fold) = match queries {
            Queries::New(NewRows { features, rows, positions, fold, .. }) => {
                let position = |i: usize| positions.map_or(i as u32, |positions| positions[i]);
                let asked = |(i, &row)| Asked { row, point_or_position: position(i), fold };
                (features, rows.iter().enumerate().map(asked).collect(), None)
            }
            Queries::OutOfFold(scope, mask) => {
                let known = KnownSums::new(if self.points.has_series() { self.unique.count() } else { 0 });
                (self.points.source().0, self.points_in(scope), Some((mask, known)))
            }
        };
        let call = Call { search: self, request, out_of_fold, each };
        let workspaces = Pool::default();
        parallel::map(asked.chunks(LANES), |together| {
            call.answer(features, together, &mut workspaces.take(Workspace::default));
            advance(together.len() as f64 / asked.len() as f64);
        });
    }
}

impl Call<'_> {
    fn answer(&self, features: &Features, asked: &[Asked], Workspace { sums, warping, block }: &mut Workspace) {
        let PairwiseSearch { points, unique } = self.search;
        points.write_sums(features, &Vec::from_iter(asked.iter().map(|it| it.row)), sums);
        for (lane, &Asked { row, point_or_position, fold }) in asked.iter().enumerate() {
            let sums = sums.row(lane);
            let known = self.out_of_fold.as_ref().map(|(_, known)| (known, point_or_position));
            let warped = || WarpedQuery::new(points.series_query(features, row), sums, known);
            let mut warped = points.has_series().then(warped);
            let mut answer = |fold: Fold, positions: &[u32]| {
                let rows_of = |point: u32| match &self.out_of_fold {
                    Some((mask, _)) => mask.train_rows(fold, point),
                    None => unique.positions(point).len() as u32,
                };
                let mut nearest = Nearest::new(points, self.request, &rows_of);
                match &mut warped {
                    Some(warped) => warped.offer_to(&mut nearest, warping),
                    None => nearest.offer_all(sums),
                }
                block.push(Query { fold, positions, neighbors: nearest.neighbors(), offsets: &[] }, self.each);
            };
            match &self.out_of_fold {
                Some((mask, _)) => mask.for_each_fold(point_or_position, answer),
                None => answer(fold, &[point_or_position]),
            }
        }
        block.flush(self.each);
    }
}
