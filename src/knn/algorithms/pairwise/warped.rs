//! Finds a query's neighbours while warping as few series as it can.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::nearest::Nearest;
use crate::knn::{
    preprocess::SeriesQuery,
    search::pairwise::{LANES, dtw::Buffers},
};

/// The table of so many points takes 64 MB. With more, lower bounds spare far more work than symmetry does.
const MOST_KNOWN_POINTS: usize = 4096;

/// A sum over the series of two rows, or a lower bound of it.
#[derive(Debug, Clone, Copy)]
struct SeriesSum {
    value: f64,
    is_exact: bool,
}

/// What is known for each pair of points. Warping is symmetric to the last bit, so it does not matter who found it.
pub struct KnownSums(Vec<AtomicU64>);

impl KnownSums {
    pub fn new(points: usize) -> Self {
        let pairs = if points <= MOST_KNOWN_POINTS { points * (points + 1) / 2 } else { 0 };
        Self(std::iter::repeat_with(AtomicU64::default).take(pairs).collect())
    }

    fn cell(&self, a: u32, b: u32) -> Option<&AtomicU64> {
        let larger = a.max(b) as usize;
        self.0.get(larger * (larger + 1) / 2 + a.min(b) as usize)
    }

    /// The sign marks an exact sum.
    fn get(&self, a: u32, b: u32) -> SeriesSum {
        let signed = f64::from_bits(self.cell(a, b).map_or(0, |cell| cell.load(Relaxed)));
        SeriesSum { value: signed.abs(), is_exact: signed.is_sign_negative() }
    }

    fn set(&self, a: u32, b: u32, SeriesSum { value, is_exact }: SeriesSum) {
        if let Some(cell) = self.cell(a, b) {
            cell.fetch_max(if is_exact { -value } else { value }.to_bits(), Relaxed);
        }
    }
}

/// One query, with what it has found in all its folds.
pub struct WarpedQuery<'a> {
    query: SeriesQuery<'a>,
    /// By point: the sum over the other features, and that over the series.
    other_sums: &'a [f64],
    series_sums: Vec<SeriesSum>,
    /// The table of all points, and the query's own.
    known: Option<(&'a KnownSums, u32)>,
}

impl<'a> WarpedQuery<'a> {
    pub fn new(query: SeriesQuery<'a>, other_sums: &'a [f64], known: Option<(&'a KnownSums, u32)>) -> Self {
        let sum = |(point, bound): (u32, f64)| match known.map(|(known, own)| known.get(own, point)) {
            Some(known) if known.is_exact || known.value > bound => known,
            _ => SeriesSum { value: bound, is_exact: false },
        };
        Self { series_sums: (0..).zip(query.lower_bounds()).map(sum).collect(), query, other_sums, known }
    }

    /// Offers every point that may be a neighbour, with its exact sum.
    pub fn offer_to(&mut self, nearest: &mut Nearest, buffers: &mut Buffers) {
        let (exact, mut open): (Vec<u32>, Vec<u32>) =
            (0..self.other_sums.len() as u32).partition(|&point| self.series_sums[point as usize].is_exact);
        exact.into_iter().for_each(|point| nearest.offer(point, self.sum(point)));
        nearest.limit();
        open.retain(|&point| nearest.may_take(point, self.sum(point)));
        open.sort_by_cached_key(|&point| self.sum(point).to_bits());
        for points in open.chunks(LANES) {
            let limit = nearest.limit();
            if self.sum(points[0]) > limit {
                break;
            }
            let cutoff = |&point: &u32| limit * (1.0 + 1e-12) - self.other_sums[point as usize];
            let cutoffs = std::array::from_fn(|lane| points.get(lane).map_or(-1.0, cutoff));
            let (sums, is_exact) = self.query.sums(points, cutoffs, buffers);
            for (&point, value) in points.iter().zip(sums) {
                let sum = SeriesSum { value, is_exact };
                self.series_sums[point as usize] = sum;
                self.known.iter().for_each(|(known, own)| known.set(*own, point, sum));
                if is_exact {
                    nearest.offer(point, self.sum(point));
                }
            }
        }
    }

    fn sum(&self, point: u32) -> f64 {
        self.other_sums[point as usize] + self.series_sums[point as usize].value
    }
}
