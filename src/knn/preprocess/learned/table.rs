//! Functions of one feature, as tables: piecewise linear in a number, and a row for each value of a category.

use serde::{Deserialize, Serialize};

use crate::{
    basics::algebra::Matrix,
    data::sample::{Column, Features},
    knn::{
        preprocess::{NumberScale, ScalingCurve},
        scaler::Dispersion,
    },
};

/// A value's place in a table: a row, and how far it is on the way to the next.
pub type Place = (u32, f32);

/// How a feature's values are placed in a table.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// A row for each of the rising knots, which are softly clipped z-scores. Beyond them the table is flat.
    Knots { scale: NumberScale, knots: Vec<f64> },
    /// A row for each category code, the most frequent first. Codes past the list, and unseen ones, have the last.
    Levels { feature: usize, row_of: Vec<u32>, rows: usize },
    /// A row for a number that is there, and one for a missing one.
    IsMissing { feature: usize },
}

/// Some functions of one feature.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LearningTable {
    pub basis: Basis,
    /// For one row after another, each function's value.
    pub cells: Vec<f32>,
}

/// Keeps a far value from ruling a distance, and leaves usual ones nearly as they are.
fn soft_clip(z: f64) -> f64 {
    z / (1.0 + z * z / 9.0).sqrt()
}

impl Basis {
    /// Those of a feature, for these rows. A number gets about so many `pieces`, after the `curve` if there is one.
    pub fn of(
        features: &Features,
        feature: usize,
        rows: &[u32],
        pieces: usize,
        curve: Option<&ScalingCurve>,
    ) -> Vec<Self> {
        match &features.columns[feature] {
            Column::Categories(codes) => Self::levels(feature, rows.iter().map(|&row| codes[row as usize])),
            column if column.is_high_dimensional() => Vec::new(),
            column => (0..column.coordinates())
                .flat_map(|j| Self::of_number(column, (feature, j), rows, pieces, curve))
                .collect(),
        }
    }

    fn of_number(
        column: &Column,
        (feature, coordinate): (usize, usize),
        rows: &[u32],
        pieces: usize,
        curve: Option<&ScalingCurve>,
    ) -> Vec<Self> {
        let values = rows.iter().map(|&row| column.number(row, coordinate));
        let mut sorted: Vec<f64> = values.filter(|x| !x.is_nan()).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let is_missing =
            (coordinate == 0 && (1..rows.len()).contains(&sorted.len())).then_some(Self::IsMissing { feature });

        let fill = sorted.get(sorted.len() / 2).copied().unwrap_or(0.0);
        let mut scale = NumberScale { feature, coordinate, fill, curve: curve.cloned(), centre: 0.0, factor: 1.0 };
        let dispersion = Dispersion::of(&sorted.iter().map(|&x| scale.apply(x)).collect::<Vec<_>>());
        scale.centre = dispersion.mean;
        scale.factor = (dispersion.count as f64 / dispersion.squares).sqrt();
        let mut knots: Vec<f64> = quantiles(&sorted, pieces).into_iter().map(|x| soft_clip(scale.apply(x))).collect();
        knots.dedup();
        let varies = scale.factor.is_finite() && knots.len() > 1;
        varies.then_some(Self::Knots { scale, knots }).into_iter().chain(is_missing).collect()
    }

    fn levels(feature: usize, codes: impl Iterator<Item = u32>) -> Vec<Self> {
        // Equally frequent values go by their first row, as a code may tell of the file's order.
        let mut seen: Vec<(usize, usize)> = Vec::new();
        for (i, code) in codes.enumerate() {
            seen.resize(seen.len().max(code as usize + 1), (0, usize::MAX));
            seen[code as usize] = (seen[code as usize].0 + 1, seen[code as usize].1.min(i));
        }
        let mut order: Vec<usize> = (0..seen.len()).filter(|&code| seen[code].0 > 0).collect();
        order.sort_by_key(|&code| (std::cmp::Reverse(seen[code].0), seen[code].1));
        let mut row_of = vec![order.len() as u32; seen.len()];
        (0..).zip(&order).for_each(|(row, &code)| row_of[code] = row);
        (order.len() > 1).then_some(Self::Levels { feature, row_of, rows: order.len() + 1 }).into_iter().collect()
    }

    pub fn feature(&self) -> usize {
        match self {
            Self::Knots { scale, .. } => scale.feature,
            Self::Levels { feature, .. } | Self::IsMissing { feature } => *feature,
        }
    }

    pub fn rows(&self) -> usize {
        match self {
            Self::Knots { knots, .. } => knots.len(),
            Self::Levels { rows, .. } => *rows,
            Self::IsMissing { .. } => 2,
        }
    }

    #[inline]
    pub fn place(&self, features: &Features, row: u32) -> Place {
        match (self, &features.columns[self.feature()]) {
            (Self::Knots { scale, knots }, _) => {
                let value = soft_clip(scale.of_row(features, row));
                let below = knots[1..knots.len() - 1].partition_point(|&knot| knot <= value);
                (below as u32, ((value - knots[below]) / (knots[below + 1] - knots[below])).clamp(0.0, 1.0) as f32)
            }
            (Self::IsMissing { .. }, column) => (0, column.number(row, 0).is_nan().into()),
            (Self::Levels { row_of, rows, .. }, Column::Categories(codes)) => {
                match row_of.get(codes[row as usize] as usize).map_or(rows - 1, |&row| row as usize) {
                    // Every place has a next row.
                    last if last == rows - 1 => (last as u32 - 1, 1.0),
                    row => (row as u32, 0.0),
                }
            }
            _ => unreachable!("a table is used only on features that it fits"),
        }
    }

    /// By how many standard deviations a number lies beyond the knots.
    pub fn excess(&self, features: &Features, row: u32) -> f64 {
        let Self::Knots { scale, knots } = self else { return 0.0 };
        let z = scale.of_row(features, row);
        let clipped = soft_clip(z);
        let edge = clipped.clamp(knots[0], knots[knots.len() - 1]);
        if edge == clipped { 0.0 } else { (z - edge / (1.0 - edge * edge / 9.0).max(1e-300).sqrt()).abs() }
    }
}

/// The ends of sorted values, and quantiles between. A very common value counts for less, or it would take the knots
/// that the other values need.
fn quantiles(sorted: &[f64], pieces: usize) -> Vec<f64> {
    let most = (sorted.len() as f64 / pieces as f64 / 2.0).max(1.0);
    let runs: Vec<(f64, f64)> =
        sorted.chunk_by(|a, b| a == b).map(|run| (run[0], most.min(run.len() as f64))).collect();
    let step = runs.iter().map(|run| run.1).sum::<f64>() / pieces as f64;
    let mut knots = Vec::new();
    let mut passed = 0.0;
    let mut next = 0.0;
    for (i, &(value, weight)) in runs.iter().enumerate() {
        if passed + weight / 2.0 >= next || i + 1 == runs.len() {
            knots.push(value);
            next = (((passed + weight / 2.0) / step).floor() + 1.0) * step;
        }
        passed += weight;
    }
    knots
}

impl LearningTable {
    /// `cells` has a row for each of the basis's.
    pub(super) fn new(basis: Basis, cells: &Matrix<f64>) -> Self {
        Self { basis, cells: cells.cells.iter().map(|&cell| cell as f32).collect() }
    }

    /// Adds each function's value for a row of the features.
    #[inline(always)]
    pub fn add(&self, features: &Features, row: u32, to: &mut [f64]) {
        add_at(&self.cells, self.basis.place(features, row), to);
    }

    /// Whether it gives so many finite functions of these features. One that was read from a file may not.
    pub(super) fn fits(&self, features: &Features, width: usize) -> bool {
        let column = features.columns.get(self.basis.feature());
        let fits = match &self.basis {
            Basis::Knots { scale, knots } => {
                scale.fits(features)
                    && knots.is_sorted_by(|a, b| a < b)
                    && knots.iter().all(|knot| knot.abs() <= 3.0 + 1e-9)
            }
            Basis::Levels { row_of, rows, .. } => {
                matches!(column, Some(Column::Categories(_))) && row_of.iter().all(|&row| (row as usize) < *rows)
            }
            Basis::IsMissing { .. } => matches!(column, Some(Column::Numbers(_) | Column::Vectors(_))),
        };
        let is_whole = self.basis.rows() > 1 && Some(self.cells.len()) == self.basis.rows().checked_mul(width);
        fits && is_whole && self.cells.iter().all(|cell| cell.is_finite())
    }
}

/// Adds the values at a place in a table whose rows are as long as `to`.
#[inline(always)]
pub(super) fn add_at<T: Copy + Into<f64>>(cells: &[T], (row, part): Place, to: &mut [f64]) {
    let (own, next) = cells[row as usize * to.len()..].split_at(to.len());
    let part = f64::from(part);
    to.iter_mut()
        .zip(own)
        .zip(next)
        .for_each(|((to, &own), &next)| *to += (1.0 - part) * own.into() + part * next.into());
}
