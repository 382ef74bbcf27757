//! Learns the networks and the linear map, and joins them into one projection.

use super::{
    NeuralProjection,
    inputs::NetworkInputs,
    network::{HIDDEN, Network, OUTPUTS},
};
use crate::{
    basics::{
        Random,
        algebra::{Axes, Matrix, add_scaled, dot, eigen},
        parallel,
    },
    data::sample::Features,
    knn::preprocess::learned::{AdditiveModel, Subsample, SubsampleTarget, learn_projection, table::LearningTable},
};

const MOST_COORDINATES: usize = 32;
/// The most columns of the linear map, and the most rows that it learns from.
const MOST_LINEAR: usize = 64;
const LINEAR_ROWS: usize = 2000;
/// With fewer rows than this for each column, the last principal axes add more noise than they tell.
const ROWS_PER_COLUMN: usize = 25;

/// How many networks stand side by side. Several are a little more accurate, and rank the candidates as one does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ensemble {
    /// One, and a linear map from fewer rows, for the model of a fold.
    Single,
    /// Four, for the model that is tested and the final one.
    Full,
}

/// A trained network, with the factors on its outputs and where those put some rows.
struct Member {
    network: Network,
    scale: Matrix<f64>,
    points: Matrix<f64>,
}

impl NeuralProjection {
    /// `additive` tells which features to start from. The `rows` were drawn from so many `training_rows`.
    pub(in crate::knn::preprocess::learned) fn fit(
        additive: &AdditiveModel,
        (features, rows, target): (&Features, &[u32], &SubsampleTarget),
        training_rows: usize,
        ensemble: Ensemble,
        seed: u64,
    ) -> Self {
        let inputs = &NetworkInputs::new(additive, features, rows);
        if inputs.linear.is_empty() {
            return Self::default();
        }
        let (count, linear_rows) = match ensemble {
            Ensemble::Single => (1, LINEAR_ROWS / 2),
            Ensemble::Full => (4, LINEAR_ROWS),
        };
        let some = rows.len().min(linear_rows);
        let steps = (55 + rows.len() / 20).min(220 + training_rows / 100).min(1000);
        // Beside the networks' variance of 1. Values follow the fine structure more than classes do.
        let variance = if target.has_classes() { 0.5 } else { 1.5 };
        let fit_linear = || {
            let columns = inputs.columns(&inputs.linear, some);
            at_variance(variance, &columns, linear_map(&columns, target, seed))
        };
        let (members, (linear, of_linear)) =
            parallel::join(|| train_members(inputs, target, count, steps, some, seed), fit_linear);

        // The leading axes of all together keep nearly all of their distances.
        let of_networks = count * OUTPUTS;
        let mut joined = Matrix::default();
        joined.refill(some, of_networks + of_linear.columns, |i| {
            members.iter().flat_map(move |member| member.points.row(i)).chain(of_linear.row(i)).copied()
        });
        let axes = leading_axes(&joined, MOST_COORDINATES);

        let from_linear = linear.view().times(axes.part(of_networks..joined.columns));
        let mut direct = for_all_inputs(inputs, &inputs.linear, &from_linear);
        let mut weights = Vec::new();
        for (start, Member { network, scale, .. }) in (0..).step_by(OUTPUTS).zip(&members) {
            let from_outputs = scale.view().times(axes.part(start..start + OUTPUTS));
            let own = Matrix::from_fn(inputs.width(), OUTPUTS, |i, j| f64::from(network.first.row(i)[HIDDEN + j]));
            add_scaled(&mut direct.cells, 1.0, &times(&own, &from_outputs).cells);
            weights.extend(times(&widened(&network.last), &from_outputs).cells.iter().map(|&weight| weight as f32));
        }
        let mut first = Matrix::default();
        first.refill(inputs.width(), count * HIDDEN + axes.columns, |i| {
            let hidden = members.iter().flat_map(move |member| &member.network.first.row(i)[..HIDDEN]);
            hidden.copied().chain(direct.row(i).iter().map(|&weight| weight as f32))
        });
        let table =
            |(table, Matrix { cells, .. }): (&LearningTable, _)| LearningTable { basis: table.basis.clone(), cells };
        Self {
            tables: additive.tables.iter().zip(inputs.tables(&first)).map(table).collect(),
            weights,
            biases: members.iter().flat_map(|member| member.network.biases.clone()).collect(),
        }
    }
}

/// So many networks, whose outputs together have a variance of 1 on the first rows.
fn train_members(
    inputs: &NetworkInputs,
    target: &SubsampleTarget,
    count: usize,
    steps: usize,
    rows: usize,
    seed: u64,
) -> Vec<Member> {
    let plain: Vec<(usize, f64)> = inputs.plain.iter().map(|&input| (input, 1.0)).collect();
    let columns = inputs.columns(&plain, rows);
    let start = for_all_inputs(inputs, &plain, &at_variance(1.0, &columns, leading_axes(&columns, OUTPUTS)).0);
    parallel::map(0..count, |member| {
        let random = &mut Random::new(seed, &format!("network {member}"));
        let network = Network::train(inputs, &start, target, steps, random);
        let outputs = widened(&network.outputs(inputs, &(0..rows as u32).collect::<Vec<_>>()));
        let (scale, points) = at_variance(1.0 / count as f64, &outputs, Matrix::identity(OUTPUTS));
        Member { network, scale, points }
    })
}

/// A map of the `picked` columns with their factors, as a map of all the inputs.
fn for_all_inputs(inputs: &NetworkInputs, picked: &[(usize, f64)], map: &Matrix<f64>) -> Matrix<f64> {
    let mut all = Matrix::from_fn(inputs.width(), map.columns, |_, _| 0.0);
    picked.iter().enumerate().for_each(|(i, &(input, factor))| add_scaled(all.row_mut(input), factor, map.row(i)));
    all
}

/// Whitens the columns, as the gradient steps are too few to find a direction of little variance, and then takes them.
fn linear_map(rows: &Matrix<f64>, target: &SubsampleTarget, seed: u64) -> Matrix<f64> {
    let most = (rows.rows / ROWS_PER_COLUMN).clamp(MOST_COORDINATES, MOST_LINEAR);
    let reduction = if rows.columns > most { leading_axes(rows, most) } else { Matrix::identity(rows.columns) };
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

/// The map and the mapped rows, scaled to this total variance.
fn at_variance(wanted: f64, rows: &Matrix<f64>, mut map: Matrix<f64>) -> (Matrix<f64>, Matrix<f64>) {
    let mut mapped = times(rows, &map);
    let mut mean = vec![0.0; map.columns];
    (0..rows.rows).for_each(|i| add_scaled(&mut mean, 1.0 / rows.rows as f64, mapped.row(i)));
    let variance = dot(&mapped.cells, &mapped.cells) / rows.rows as f64 - dot(&mean, &mean);
    let factor = if variance > 1e-20 { (wanted / variance).sqrt() } else { 0.0 };
    map.cells.iter_mut().chain(&mut mapped.cells).for_each(|cell| *cell *= factor);
    (map, mapped)
}

fn times(a: &Matrix<f64>, b: &Matrix<f64>) -> Matrix<f64> {
    a.view().times(b.view())
}

fn widened(matrix: &Matrix<f32>) -> Matrix<f64> {
    Matrix::from_fn(matrix.rows, matrix.columns, |i, j| f64::from(matrix.row(i)[j]))
}
