//! The plain search: measure every training row, and sort. It takes any distance, which need be no metric.

use std::{fmt, sync::Arc};

use super::{Algorithm, NeighborSearch, NewRows, Queries};
use crate::{
    basics::{Advance, parallel},
    data::sample::{Column, Features, Sample},
    knn::{
        neighbors::{Fold, FoldMask, Neighbor, Neighbors, Query, Request, UniqueRows},
        preprocess::Preprocessor,
    },
};

/// From a query to a training row. Never NaN, and never below 0.
pub type RowDistance<T> = dyn Fn(&[T], &[T]) -> f64 + Send + Sync;

/// Brute force on preprocessed rows of `T`, in which a category is a column for each value.
#[derive(Clone)]
pub struct Scan<T> {
    /// It takes the place of the settings' own.
    pub distance: Arc<RowDistance<T>>,
    /// Makes a cell.
    pub from_f64: fn(f64) -> T,
    /// Reads a cell, for the offsets.
    pub to_f64: fn(T) -> f64,
}

impl<T: Copy + Send + Sync + 'static> Algorithm for Scan<T> {
    fn fit(&self, sample: Sample, preprocessor: &Preprocessor) -> Box<dyn NeighborSearch> {
        let codes = |column: &Column| match column {
            Column::Categories(codes) => sample.rows.iter().map(|&row| codes[row as usize] as usize + 1).max(),
            _ => None,
        };
        let mut scanned = ScannedRows {
            scan: self.clone(),
            codes: sample.features.columns.iter().map(|column| codes(column).unwrap_or(0)).collect(),
            train: Vec::new(),
            unique: Arc::new(UniqueRows::distinct(sample.rows.len())),
        };
        scanned.train = scanned.encode(preprocessor, sample.features, sample.rows);
        Box::new(scanned)
    }
}

/// Each training row is a point of its own.
struct ScannedRows<T> {
    scan: Scan<T>,
    /// By feature: the number of a category's codes.
    codes: Vec<usize>,
    train: Vec<Vec<T>>,
    unique: Arc<UniqueRows>,
}

impl<T> fmt::Debug for ScannedRows<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ScannedRows").field("rows", &self.train.len()).finish_non_exhaustive()
    }
}

impl<T: Copy> ScannedRows<T> {
    fn encode(&self, preprocessor: &Preprocessor, features: &Features, rows: &[u32]) -> Vec<Vec<T>> {
        let columns = preprocessor.dense(features, rows, &|feature| self.codes[feature]);
        (0..rows.len()).map(|i| columns.iter().map(|column| (self.scan.from_f64)(column[i])).collect()).collect()
    }

    /// Every training row, nearest first.
    fn by_distance(&self, query: &[T]) -> Vec<Neighbor> {
        let measure =
            |(point, row): (u32, &Vec<T>)| Neighbor { distance: (self.scan.distance)(query, row), point, rows: 1 };
        let mut all: Vec<Neighbor> = (0..).zip(&self.train).map(measure).collect();
        all.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        all
    }

    /// Hands on as many of a query's sorted neighbours as are requested.
    fn answer(&self, row: &[T], query: Query, request: Request, each: &dyn Fn(&Neighbors)) {
        let neighbors = &query.neighbors[..request.cut(query.neighbors).0];
        let mut offsets = Vec::new();
        for neighbor in neighbors.iter().filter(|_| request.with_offsets) {
            let cells = self.train[neighbor.point as usize].iter().zip(row);
            offsets.extend(cells.map(|(&to, &from)| (self.scan.to_f64)(to) - (self.scan.to_f64)(from)));
        }
        let mut block = Neighbors::default();
        block.push(Query { neighbors, offsets: &offsets, ..query }, each);
        block.flush(each);
    }

    /// One list of distances serves every fold that holds the row out.
    fn answer_out_of_fold(&self, position: u32, mask: &FoldMask, request: Request, each: &dyn Fn(&Neighbors)) {
        let row = &self.train[position as usize];
        let all = self.by_distance(row);
        mask.for_each_fold(position, |fold: Fold, positions| {
            let neighbors: Vec<_> = all.iter().copied().filter(|it| mask.trains_on(fold, it.point)).collect();
            self.answer(row, Query { fold, positions, neighbors: &neighbors, offsets: &[] }, request, each);
        });
    }
}

impl<T: Copy + Send + Sync> NeighborSearch for ScannedRows<T> {
    fn unique(&self) -> &Arc<UniqueRows> {
        &self.unique
    }

    fn dimensions(&self) -> usize {
        self.train[0].len()
    }

    fn bytes(&self) -> usize {
        self.train.len() * self.dimensions() * size_of::<T>()
    }

    fn kneighbors(&self, queries: Queries, request: Request, advance: Advance, each: &(dyn Fn(&Neighbors) + Sync)) {
        match queries {
            Queries::New(NewRows { preprocessor, features, rows, positions, fold }) => {
                parallel::map(self.encode(preprocessor, features, rows).iter().enumerate(), |(i, row)| {
                    let positions = &[positions.map_or(i as u32, |positions| positions[i])];
                    let neighbors = &self.by_distance(row);
                    self.answer(row, Query { fold, positions, neighbors, offsets: &[] }, request, each);
                    advance(1.0 / rows.len() as f64);
                });
            }
            Queries::OutOfFold(scope, mask) => {
                let is_in_scope =
                    |&position: &usize| position % scope.parts == scope.part && scope.has(position as u32);
                let positions: Vec<usize> = (0..self.train.len()).filter(is_in_scope).collect();
                parallel::map(&positions, |&position| {
                    self.answer_out_of_fold(position as u32, mask, request, each);
                    advance(1.0 / positions.len() as f64);
                });
            }
        }
    }
}
