//! Measures between rows that have texts, sparse vectors or series, which no index of coordinates can hold.
//!
//! Every feature adds to a *sum*, whose root is the distance. That of the series costs the most, so it is kept apart:
//! first as a lower bound, and in full only for the rows that may be neighbours.

use std::{array::from_fn, borrow::Cow};

use super::{Preprocessor, SparseScale};
use crate::{
    basics::algebra::{Matrix, add_scaled, with_wide_vectors},
    data::sample::{Entry, Features, Ragged},
    knn::search::{
        Norm,
        pairwise::{LANES, Lanes, Power, dtw::Buffers, inverted::InvertedIndex},
    },
};

/// Some training rows, ready to be measured from any query.
#[derive(Debug)]
pub struct PairwiseRows {
    preprocessor: Preprocessor,
    /// The table that holds the rows. Its columns of variable length share their memory with the caller's.
    features: Features,
    rows: Vec<u32>,
    power: Power,
    /// Coordinates and scores, by row.
    numbers: Matrix<f64>,
    /// Each category's codes, and what a mismatch adds.
    categories: Vec<(Vec<u32>, f64)>,
    sparse: Vec<InvertedIndex>,
    /// Each feature's series, and their fewest and most steps.
    series: Vec<(Ragged<f64>, [usize; 2])>,
}

/// A query's series, as they are warped.
pub struct SeriesQuery<'a> {
    rows: &'a PairwiseRows,
    series: Vec<Cow<'a, [f64]>>,
}

impl Preprocessor {
    /// Whether a feature in use has a variable length, so that rows are measured by [`PairwiseRows`].
    pub fn is_pairwise(&self) -> bool {
        !(self.sparse.is_empty() && self.series.is_empty())
    }

    /// The coordinates of these rows, and then the scores of their sparse features.
    fn numbers_by_row(&self, features: &Features, rows: &[u32]) -> Matrix<f64> {
        let coordinates = self.coordinates(features, rows);
        let projected = || self.sparse.iter().filter(|scale| scale.scores_per_row() > 0);
        let columns = coordinates.len() + projected().map(SparseScale::scores_per_row).sum::<usize>();
        let mut cells = Vec::with_capacity(rows.len() * columns);
        let entries = &mut Vec::new();
        for (i, &row) in rows.iter().enumerate() {
            cells.extend(coordinates.iter().map(|column| column[i]));
            for scale in projected() {
                scale.encode(features, row, entries);
                cells.extend(scale.scores(entries));
            }
        }
        Matrix { rows: rows.len(), columns, cells }
    }
}

impl PairwiseRows {
    pub fn new(preprocessor: &Preprocessor, features: &Features, rows: Vec<u32>) -> Self {
        let power = if preprocessor.norm == Norm::Manhattan { Power::One } else { Power::Two };
        let index = |scale: &SparseScale| {
            let encode = |i: usize, entries: &mut Vec<Entry>| scale.encode(features, rows[i], entries);
            InvertedIndex::new(rows.len(), &encode, power, scale.is_unit)
        };
        let series = preprocessor.series.iter().map(|scale| {
            let mut all = Ragged::default();
            rows.iter().for_each(|&row| all.push(scale.values(features, row).iter().copied()));
            let steps = || all.iter().map(|values| values.len() / scale.warping().channels);
            let extremes = [steps().min(), steps().max()].map(|steps| steps.unwrap_or(0));
            (all, extremes)
        });
        let mismatches = preprocessor.mismatches().into_iter().map(|difference| power.of(difference));
        Self {
            numbers: preprocessor.numbers_by_row(features, &rows),
            categories: preprocessor.codes(features, &rows).into_iter().zip(mismatches).collect(),
            sparse: preprocessor.sparse.iter().map(index).collect(),
            series: series.collect(),
            preprocessor: preprocessor.clone(),
            features: features.clone(),
            rows,
            power,
        }
    }

    /// The table that holds its rows, and which of its rows they are.
    pub fn source(&self) -> (&Features, &[u32]) {
        (&self.features, &self.rows)
    }

    pub fn has_series(&self) -> bool {
        !self.series.is_empty()
    }

    /// The number of values that a distance is taken over.
    pub fn dimensions(&self) -> usize {
        let sparse = self.sparse.iter().map(InvertedIndex::columns);
        let series = self.series.iter().map(|series| series.0.mean_length());
        (self.numbers.columns + self.categories.len() + sparse.chain(series).sum::<usize>()).max(1)
    }

    pub fn bytes(&self) -> usize {
        let values = self.numbers.cells.len() + self.series.iter().map(|it| it.0.items().len()).sum::<usize>();
        size_of::<f64>() * values + self.sparse.iter().map(InvertedIndex::bytes).sum::<usize>()
    }

    /// The distance that a sum makes. Under cosine it is the features' mean, weighted by the squares of their factors.
    pub fn distance(&self, sum: f64) -> f64 {
        match self.preprocessor.norm {
            Norm::Manhattan => sum,
            Norm::Cosine => Some(sum / self.sum_at_right_angles()).filter(|&it| it >= 1e-24).unwrap_or(0.0),
            _ => sum.sqrt(),
        }
    }

    /// No larger sum makes a distance within this one.
    pub fn largest_sum_within(&self, distance: f64) -> f64 {
        let sum = match self.preprocessor.norm {
            Norm::Manhattan => distance,
            Norm::Cosine => distance.max(1e-24) * self.sum_at_right_angles(),
            _ => distance * distance,
        };
        sum * (1.0 + 1e-12)
    }

    fn sum_at_right_angles(&self) -> f64 {
        2.0 * self.preprocessor.sparse.iter().map(|scale| scale.factor * scale.factor).sum::<f64>()
    }

    /// Writes the sums from each of up to [`LANES`] queries to each of its rows. Series have no part in them.
    pub fn write_sums(&self, features: &Features, queries: &[u32], sums: &mut Matrix<f64>) {
        sums.refill(queries.len(), self.rows.len(), |_| std::iter::repeat_n(0.0, self.rows.len()));
        let numbers = self.preprocessor.numbers_by_row(features, queries);
        let in_lanes = |j: usize| from_fn(|lane| numbers.row(lane.min(queries.len() - 1))[j]);
        let numbers: Vec<Lanes> = (0..numbers.columns).map(in_lanes).collect();
        with_wide_vectors(
            #[inline(always)]
            || match self.power {
                _ if numbers.is_empty() => {}
                Power::One => self.write_sums_of_numbers(&numbers, Power::One, sums),
                Power::Two => self.write_sums_of_numbers(&numbers, Power::Two, sums),
            },
        );
        for ((codes, mismatch), own) in self.categories.iter().zip(self.preprocessor.codes(features, queries)) {
            for (i, own) in own.into_iter().enumerate() {
                sums.row_mut(i)
                    .iter_mut()
                    .zip(codes)
                    .for_each(|(sum, &code)| *sum += if own == code { 0.0 } else { *mismatch });
            }
        }
        let entries = &mut Vec::new();
        let of_feature = &mut Vec::new();
        for (index, scale) in self.sparse.iter().zip(&self.preprocessor.sparse) {
            let encode = |i: usize, entries: &mut Vec<Entry>| scale.encode(&self.features, self.rows[i], entries);
            for (i, &query) in queries.iter().enumerate() {
                scale.encode(features, query, entries);
                index.write_sums(entries, of_feature, &encode);
                add_scaled(sums.row_mut(i), self.power.of(scale.factor).min(f64::MAX), of_feature);
            }
        }
    }

    /// Each row's numbers are read once for all the queries.
    #[inline(always)]
    fn write_sums_of_numbers(&self, queries: &[Lanes], power: Power, sums: &mut Matrix<f64>) {
        // The sums of several rows do not wait for each other.
        const TOGETHER: usize = 4;
        for first in (0..self.rows.len()).step_by(TOGETHER) {
            let places: [usize; TOGETHER] = from_fn(|i| (first + i).min(self.rows.len() - 1));
            let rows = places.map(|place| &self.numbers.row(place)[..queries.len()]);
            let mut totals = [[0.0; LANES]; TOGETHER];
            for (j, queries) in queries.iter().enumerate() {
                for (total, row) in totals.iter_mut().zip(rows) {
                    *total = from_fn(|lane| total[lane] + power.of(queries[lane] - row[j]));
                }
            }
            for lane in 0..sums.rows {
                let sums = sums.row_mut(lane);
                places.into_iter().zip(&totals).for_each(|(place, total)| sums[place] = total[lane]);
            }
        }
    }

    /// The series of one query.
    pub fn series_query<'a>(&'a self, features: &'a Features, row: u32) -> SeriesQuery<'a> {
        let series = self.preprocessor.series.iter().map(|scale| scale.values(features, row)).collect();
        SeriesQuery { rows: self, series }
    }

    /// The whole sums from each of these queries to each of its rows.
    pub fn all_sums(&self, features: &Features, queries: &[u32]) -> Matrix<f64> {
        let mut all = Matrix { rows: queries.len(), columns: self.rows.len(), cells: Vec::new() };
        let points: Vec<u32> = (0..self.rows.len() as u32).collect();
        let sums = &mut Matrix::default();
        let buffers = &mut Buffers::default();
        for queries in queries.chunks(LANES) {
            self.write_sums(features, queries, sums);
            for (lane, &row) in queries.iter().enumerate() {
                let query = self.series_query(features, row);
                let of_series = points.chunks(LANES).flat_map(|it| query.sums(it, [f64::INFINITY; LANES], buffers).0);
                all.cells.extend(sums.row(lane).iter().zip(of_series).map(|(sum, of_series)| sum + of_series));
            }
        }
        all
    }
}

impl SeriesQuery<'_> {
    /// A lower bound of the series' sum for each row.
    pub fn lower_bounds(&self) -> Vec<f64> {
        let mut bounds = vec![0.0; self.rows.rows.len()];
        for ((scale, (all, steps)), own) in
            self.rows.preprocessor.series.iter().zip(&self.rows.series).zip(&self.series)
        {
            let envelope = scale.warping().envelope(own, *steps);
            let weight = (scale.factor * scale.factor).min(f64::MAX);
            with_wide_vectors(
                #[inline(always)]
                || {
                    for (bound, other) in bounds.iter_mut().zip(all.iter()) {
                        *bound += weight * envelope.lower_bound(other);
                    }
                },
            );
        }
        bounds
    }

    /// The series' sums for up to [`LANES`] rows, and whether they are exact. If not, they are lower bounds that exceed
    /// the cutoffs.
    pub fn sums(&self, points: &[u32], cutoffs: Lanes, buffers: &mut Buffers) -> (Lanes, bool) {
        let mut sums = [0.0; LANES];
        for ((scale, (all, _)), own) in self.rows.preprocessor.series.iter().zip(&self.rows.series).zip(&self.series) {
            let weight = (scale.factor * scale.factor).min(f64::MAX);
            let others: Vec<&[f64]> = points.iter().map(|&point| all.row(point)).collect();
            // With the margin, rounding cannot bring an abandoned sum back within its cutoff.
            let left = from_fn(|lane| (cutoffs[lane] - sums[lane] + 1e-9 * cutoffs[lane].abs()) / weight);
            let (more, is_exact) = scale.warping().sums(own, &others, left, buffers);
            sums = from_fn(|lane| sums[lane] + weight * more[lane]);
            if !is_exact {
                return (sums, false);
            }
        }
        (sums, true)
    }
}
