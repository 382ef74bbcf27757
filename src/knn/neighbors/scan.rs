//! The plain search: measure every training row, and sort. It takes any distance, which need be no metric.

use super::{
    block::{Neighbor, NeighborSearch, Neighbors, Query, Request},
    mask::Fold,
};
use crate::basics::parallel;

/// Brute force, in which each training row is a point of its own.
pub struct Scan<'a, T> {
    /// The training rows.
    pub train: &'a [Vec<T>],
    /// The rows whose neighbours are wanted.
    pub queries: &'a [Vec<T>],
    /// From a query to a training row. Never NaN, and never below 0.
    pub distance: &'a Distance<'a, T>,
    /// Reads a cell, for the offsets.
    pub to_f64: fn(T) -> f64,
}

type Distance<'a, T> = dyn Fn(&[T], &[T]) -> f64 + Sync + 'a;

impl<T: Copy + Sync> NeighborSearch for Scan<'_, T> {
    fn dimensions(&self) -> usize {
        self.train[0].len()
    }

    fn kneighbors(&self, request: Request, each: &(dyn Fn(&Neighbors) + Sync)) {
        parallel::map(self.queries.iter().enumerate(), |(position, query)| {
            let measure =
                |(point, row): (u32, &Vec<T>)| Neighbor { distance: (self.distance)(query, row), point, rows: 1 };
            let mut all: Vec<Neighbor> = (0..).zip(self.train).map(measure).collect();
            all.sort_by(|a, b| a.distance.total_cmp(&b.distance));
            let neighbors = &all[..request.cut(&all).0];

            let rows = neighbors.iter().filter(|_| request.with_offsets).map(|it| &self.train[it.point as usize]);
            let cells = rows.flat_map(|row| row.iter().zip(query));
            let offsets: &Vec<f64> = &cells.map(|(&to, &from)| (self.to_f64)(to) - (self.to_f64)(from)).collect();
            let mut block = Neighbors::default();
            block.push(
                Query { fold: Fold::default(), positions: &[position as u32], neighbors, offsets },
                request,
                each,
            );
            block.flush(each);
        });
    }
}
