//! The neural projection: numbers and categories become a few coordinates, in which near rows predict each other.
//!
//! Two maps are learned apart and set side by side, as their mistakes differ. A small network on piecewise linear
//! encodings finds thresholds and interactions; a linear map from whitened columns keeps the fine structure.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{
    AdditiveModel, Subsample, SubsampleTarget,
    inputs::NetworkInputs,
    learn_projection,
    network::{HIDDEN, Network, OUTPUTS},
    table::LearningTable,
};
use crate::{
    basics::{
        algebra::{Axes, Matrix, add_scaled, dot, eigen, with_wide_vectors},
        parallel,
    },
    data::sample::Features,
};

/// Every table holds a feature's share of each hidden unit, and then of each coordinate.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NeuralProjection {
    tables: Vec<LearningTable>,
    biases: Vec<f32>,
    /// For one hidden unit after another, what it adds to each coordinate.
    weights: Vec<f32>,
}

const MOST_COORDINATES: usize = 32;
/// The most columns of the linear map, and the most rows that it learns from.
const MOST_LINEAR: usize = 64;
const LINEAR_ROWS: usize = 2000;

impl NeuralProjection {
    /// `additive` was fitted to the same rows. It tells which features to start from.
    pub(super) fn fit(
        additive: &AdditiveModel,
        features: &Features,
        rows: &[u32],
        target: &SubsampleTarget,
        seed: u64,
    ) -> Self {
        let inputs = NetworkInputs::new(additive, features, rows);
        if inputs.linear.is_empty() {
            return Self { tables: Vec::new(), biases: Vec::new(), weights: Vec::new() };
        }
        let some = &inputs.cells.take(&(0..rows.len().min(LINEAR_ROWS) as u32).collect::<Vec<_>>());
        let widened =
            |matrix: &Matrix<f32>| Matrix::from_fn(matrix.rows, matrix.columns, |i, j| f64::from(matrix.row(i)[j]));
        let columns = |picked: &[(usize, f64)]| {
            Matrix::from_fn(some.rows, picked.len(), |i, j| f64::from(some.row(i)[picked[j].0]) * picked[j].1)
        };
        let in_inputs = |picked: &[(usize, f64)], map: &Matrix<f64>| {
            let mut all = Matrix::from_fn(some.columns, map.columns, |_, _| 0.0);
            picked
                .iter()
                .enumerate()
                .for_each(|(i, &(input, factor))| add_scaled(all.row_mut(input), factor, map.row(i)));
            all
        };

        let plain: Vec<(usize, f64)> = inputs.plain.iter().map(|&input| (input, 1.0)).collect();
        let (start, _) = at_unit_variance(&columns(&plain), leading_axes(&columns(&plain), OUTPUTS));
        let network = Network::train(&inputs.cells, &inputs.groups, &in_inputs(&plain, &start), target, seed);
        let of_network = widened(&network.forward(some)[1]);
        let (network_scale, of_network) = at_unit_variance(&of_network, Matrix::identity(of_network.columns));
        let (linear, of_linear) =
            at_unit_variance(&columns(&inputs.linear), linear_map(&columns(&inputs.linear), target, seed));

        // The leading axes of both together keep nearly all of their distances.
        let mut joined = Matrix::default();
        joined.refill(some.rows, of_network.columns + of_linear.columns, |i| {
            of_network.row(i).iter().chain(of_linear.row(i)).copied()
        });
        let axes = leading_axes(&joined, MOST_COORDINATES);
        let axes_from = |rows: Range<usize>| axes.take(&rows.map(|row| row as u32).collect::<Vec<_>>());
        let from_network = times(&network_scale, &axes_from(0..of_network.columns));
        let from_linear = in_inputs(&inputs.linear, &times(&linear, &axes_from(of_network.columns..joined.columns)));
        let first = widened(&network.first);
        let direct =
            times(&Matrix::from_fn(first.rows, from_network.rows, |i, j| first.row(i)[HIDDEN + j]), &from_network);
        let table = |((table, encoding), group): ((&LearningTable, &Matrix<f64>), &Range<usize>)| {
            let weight = |i: usize, j: usize| match (group.start + i, j.checked_sub(HIDDEN)) {
                (input, None) => first.row(input)[j],
                (input, Some(j)) => direct.row(input)[j] + from_linear.row(input)[j],
            };
            LearningTable::new(
                table.basis.clone(),
                &times(encoding, &Matrix::from_fn(group.len(), HIDDEN + axes.columns, weight)),
            )
        };
        Self {
            tables: additive.tables.iter().zip(&inputs.encodings).zip(&inputs.groups).map(table).collect(),
            weights: times(&widened(&network.last), &from_network).cells.iter().map(|&weight| weight as f32).collect(),
            biases: network.biases,
        }
    }

    /// The learned coordinates, and one more. Tables are flat beyond the training values, so that last one holds how far
    /// beyond them a row lies. It changes no row's nearest neighbours, and lets a far row be seen as far.
    pub fn dimensions(&self) -> usize {
        self.weights.len() / self.biases.len().max(1) + 1
    }

    /// A column for each dimension.
    pub fn transform(&self, features: &Features, rows: &[u32]) -> Vec<Vec<f64>> {
        let units = self.biases.len();
        let width = self.dimensions();
        let embed = |sums: &mut Vec<f64>, row: u32| {
            sums.clear();
            sums.extend(self.biases.iter().map(|&bias| f64::from(bias)).chain((1..width).map(|_| 0.0)));
            with_wide_vectors(
                #[inline(always)]
                || {
                    self.tables.iter().for_each(|table| table.add(features, row, sums));
                    let (hidden, coordinates) = sums.split_at_mut(units);
                    for (unit, &sum) in hidden.iter().enumerate() {
                        let weights = coordinates.iter_mut().zip(&self.weights[unit * (width - 1)..]);
                        weights.for_each(|(to, &weight)| *to += sum.max(0.0) * f64::from(weight));
                    }
                },
            );
            let excess: f64 = self.tables.iter().map(|table| table.basis.excess(features, row)).sum();
            sums.push(excess / (self.tables.len().max(1) as f64).sqrt());
        };
        let blocks = parallel::map(rows.chunks(512), |rows| {
            let mut sums = Vec::new();
            let mut by_column = vec![0.0; width * rows.len()];
            for (i, &row) in rows.iter().enumerate() {
                embed(&mut sums, row);
                // In 32 bits, the search holds them in half the memory.
                (0..width).for_each(|j| by_column[j * rows.len() + i] = sums[units + j].clamp(-1e30, 1e30) as f32);
            }
            by_column
        });
        parallel::map_in_tasks(100_000 / rows.len().max(1), 0..width, |j| {
            let mut column = Vec::with_capacity(rows.len());
            for block in &blocks {
                let length = block.len() / width;
                column.extend(block[j * length..][..length].iter().map(|&x| f64::from(x)));
            }
            column
        })
    }

    /// Whether it can be used on these features. One that was read from a file may not.
    pub fn fits(&self, features: &Features) -> bool {
        self.weights.len() == self.biases.len() * (self.dimensions() - 1)
            && self.weights.iter().chain(&self.biases).all(|weight| weight.is_finite())
            && self.tables.iter().all(|table| table.fits(features, self.biases.len() + self.dimensions() - 1))
    }
}

/// Whitens the columns, as the gradient steps are too few to find a direction of little variance, and then takes them.
fn linear_map(rows: &Matrix<f64>, target: &SubsampleTarget, seed: u64) -> Matrix<f64> {
    let reduction =
        if rows.columns > MOST_LINEAR { leading_axes(rows, MOST_LINEAR) } else { Matrix::identity(rows.columns) };
    let reduced = times(rows, &reduction);
    let pairs = eigen(reduced.view().transposed().times(reduced.view()));
    let shrinkage = 0.1 * pairs.iter().map(|pair| pair.0).sum::<f64>() / pairs.len() as f64 + 1e-100;
    // Symmetric, so that each whitened column stays near its own feature.
    let halves = Matrix::from_fn(pairs.len(), pairs.len(), |i, j| {
        pairs[i].1[j] / (pairs[i].0.max(0.0) + shrinkage).sqrt().sqrt()
    });
    let whitening = halves.view().transposed().times(halves.view());
    let whitened = times(&reduced, &whitening);
    let numbers = (0..whitened.columns).map(|j| (0..whitened.rows).map(|i| whitened.row(i)[j]).collect()).collect();
    let subsample =
        Subsample { numbers, categories: Vec::new(), target: target.take(&(0..rows.rows as u32).collect::<Vec<_>>()) };
    times(&times(&reduction, &whitening), &learn_projection(&subsample, seed).0)
}

/// At most so many principal axes, one in each column.
fn leading_axes(rows: &Matrix<f64>, count: usize) -> Matrix<f64> {
    let some = rows.cells[..rows.columns * rows.rows.min(1000)].to_vec();
    Axes::find(some, rows.columns, count.min(rows.columns), 3).matrix()
}

/// The map and the mapped rows, scaled to a total variance of 1.
fn at_unit_variance(rows: &Matrix<f64>, mut map: Matrix<f64>) -> (Matrix<f64>, Matrix<f64>) {
    let mut mapped = times(rows, &map);
    let mut mean = vec![0.0; map.columns];
    (0..rows.rows).for_each(|i| add_scaled(&mut mean, 1.0 / rows.rows as f64, mapped.row(i)));
    let variance = dot(&mapped.cells, &mapped.cells) / rows.rows as f64 - dot(&mean, &mean);
    let factor = if variance > 1e-20 { 1.0 / variance.sqrt() } else { 0.0 };
    map.cells.iter_mut().chain(&mut mapped.cells).for_each(|cell| *cell *= factor);
    (map, mapped)
}

fn times(a: &Matrix<f64>, b: &Matrix<f64>) -> Matrix<f64> {
    a.view().times(b.view())
}
