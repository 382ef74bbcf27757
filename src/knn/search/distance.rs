//! What a distance is made of.

use std::sync::Arc;

use super::points::Points;
use crate::{
    basics::parallel,
    knn::scaler::{LeaveOneOutScaler, Scaler},
};

/// How the columns' differences make one distance.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Norm {
    /// The root of the sum of squares.
    Euclidean,
    /// The sum of absolute differences.
    Manhattan,
    /// The largest absolute difference.
    Chebyshev,
    /// The p-th root of the sum of p-th powers, for a p of at least 1.
    Minkowski(f64),
    /// Half the sum of squares, between rows that are centred, scaled and divided by their lengths.
    Cosine,
}

impl Norm {
    /// The distance between two values of a category that is one 0/1 column per value.
    pub fn one_hot_mismatch(self) -> f64 {
        match self {
            Self::Euclidean | Self::Cosine => std::f64::consts::SQRT_2,
            Self::Manhattan => 2.0,
            Self::Chebyshev => 1.0,
            Self::Minkowski(p) => libm::pow(2.0, 1.0 / p),
        }
    }
}

/// A distance under the scaler that a fold, or a final model, fitted.
#[derive(Debug, Clone, Copy)]
pub struct ScaledDistance<'a> {
    /// How the differences add up.
    pub norm: Norm,
    /// For each number column, the value of a missing cell.
    pub fills: &'a [f64],
    /// Under cosine, for each number column, the value from which directions are taken. Otherwise unused.
    pub centres: &'a [f64],
    /// For each number column, what a difference is multiplied by. None is negative.
    pub factors: &'a [f64],
    /// For each category column, the difference that a mismatch makes.
    pub mismatches: &'a [f64],
}

/// Scaled distances of one norm over the same columns: one for each fold of each repeat, or just one.
#[derive(Debug, Clone)]
pub struct FoldDistances {
    pub(super) norm: Norm,
    count: usize,
    /// Number columns, padded with zeros to fours like the points.
    stride: usize,
    categories: usize,
    /// The first fold's alone, for as long as all agree.
    fills: Vec<f64>,
    centres: Vec<f64>,
    factors: Vec<f64>,
    mismatches: Vec<f64>,
    /// For leave-one-out, whose tables would be up to three times the data: each column's scaler without any one row.
    /// The tables then hold only the first fold.
    leave_one_out: Option<Arc<Vec<LeaveOneOutScaler>>>,
}

const FOLDS_PER_TASK: usize = 256;

impl FoldDistances {
    /// Just this one.
    pub fn one(scaled: ScaledDistance) -> Self {
        let mut distances = Self {
            norm: scaled.norm,
            count: 0,
            stride: scaled.factors.len().next_multiple_of(4),
            categories: scaled.mismatches.len(),
            fills: Vec::new(),
            centres: Vec::new(),
            factors: Vec::new(),
            mismatches: Vec::new(),
            leave_one_out: None,
        };
        distances.push(scaled);
        distances
    }

    /// Adds the next fold's, which has the first one's norm.
    pub fn push(&mut self, scaled: ScaledDistance) {
        push_row(&mut self.fills, scaled.fills, self.stride, self.count);
        push_row(&mut self.centres, scaled.centres, self.stride, self.count);
        push_row(&mut self.factors, scaled.factors, self.stride, self.count);
        push_row(&mut self.mismatches, scaled.mismatches, self.categories, self.count);
        self.count += 1;
    }

    /// A fold for each of the points, with the norm and the mismatches of `like`.
    pub(crate) fn leaving_out(points: &Points, like: ScaledDistance, scalers: Vec<LeaveOneOutScaler>) -> Self {
        let leave_one_out: Option<Arc<Vec<LeaveOneOutScaler>>> = Some(Arc::new(scalers));
        let draft = Self { leave_one_out: leave_one_out.clone(), ..Self::one(like) };
        Self { count: points.count(), leave_one_out, ..Self::one(draft.nth(0, points, &mut Vec::new())) }
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    #[inline]
    pub(super) fn first(&self) -> ScaledDistance<'_> {
        self.tabled(0)
    }

    /// That of the fold with this number, which holds `query`. It may be written to `buffer`.
    #[inline]
    pub(crate) fn of_fold<'a>(
        &'a self,
        fold: usize,
        queries: &Points,
        query: u32,
        buffer: &'a mut Vec<f64>,
    ) -> ScaledDistance<'a> {
        let Some(scalers) = &self.leave_one_out else { return self.tabled(fold) };
        buffer.resize(4 * self.stride, 0.0);
        let (fills, rest) = buffer.split_at_mut(self.stride);
        let (centres, rest) = rest.split_at_mut(self.stride);
        let (factors, row) = rest.split_at_mut(self.stride);
        queries.read(query, row);
        for (j, column) in scalers.iter().enumerate() {
            Scaler { fill: fills[j], centre: centres[j], factor: factors[j] } = column.without(row[j]);
        }
        ScaledDistance { fills, centres, factors, ..self.first() }
    }

    /// Any of the [`FoldDistances::count`] distances, in no set order.
    pub(super) fn nth<'a>(&'a self, index: usize, points: &Points, buffer: &'a mut Vec<f64>) -> ScaledDistance<'a> {
        self.of_fold(index, points, index as u32, buffer)
    }

    /// Adds every fold's distance to a copy of `start`, and joins the copies.
    pub(super) fn summarise<T: Clone + Send + Sync>(
        &self,
        points: &Points,
        start: T,
        add: impl Fn(&mut T, ScaledDistance) + Sync,
        join: impl Fn(T, T) -> T + Sync + Send,
    ) -> T {
        let summarise_from = |first: usize| {
            let mut summary = start.clone();
            let mut buffer = Vec::new();
            (first..self.count.min(first + FOLDS_PER_TASK))
                .for_each(|i| add(&mut summary, self.nth(i, points, &mut buffer)));
            summary
        };
        parallel::map((0..self.count).step_by(FOLDS_PER_TASK), summarise_from).into_iter().reduce(join).unwrap_or(start)
    }

    #[inline]
    fn tabled(&self, index: usize) -> ScaledDistance<'_> {
        ScaledDistance {
            norm: self.norm,
            fills: row(&self.fills, self.stride, index),
            centres: row(&self.centres, self.stride, index),
            factors: row(&self.factors, self.stride, index),
            mismatches: row(&self.mismatches, self.categories, index),
        }
    }
}

fn push_row(table: &mut Vec<f64>, values: &[f64], stride: usize, count: usize) {
    if count > 0 && table.len() == stride {
        if table[..values.len()] == *values {
            return;
        }
        *table = table.repeat(count);
    }
    table.extend(values);
    table.resize((count + 1) * stride, 0.0);
}

#[inline]
fn row(table: &[f64], stride: usize, index: usize) -> &[f64] {
    if table.len() == stride { table } else { &table[index * stride..][..stride] }
}
