//! How much each long vector counts beside a learned projection, by the loss on rows that the projection has not seen.

use super::SubsampleTarget;
use crate::basics::algebra::{Matrix, dot};

/// Distances in many dimensions differ little from each other, so a vector may need a large weight.
const WEIGHTS: [f64; 8] = [1.0, 2.0, 0.5, 4.0, 0.25, 8.0, 0.125, 16.0];
const KS: [usize; 3] = [4, 16, 64];

/// A weight for each of the `vectors`, found one after another. They and the projection are given as columns, and it was
/// learned from the first `known` rows.
pub fn vector_weights(
    projection: &[Vec<f64>],
    vectors: &[&[Vec<f64>]],
    target: &SubsampleTarget,
    known: usize,
) -> Vec<f64> {
    let parts: Vec<Matrix<f64>> = vectors.iter().chain([&projection]).map(|it| squared_distances(it, known)).collect();
    let mut weights = vec![1.0; parts.len()];
    for vector in 0..vectors.len() {
        let loss_with = |weight: f64| {
            weights[vector] = weight;
            (loss(&parts, &weights, target), weight)
        };
        let best = WEIGHTS.map(loss_with).into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
        weights[vector] = best.map_or(1.0, |best| best.1);
    }
    weights.truncate(vectors.len());
    weights
}

/// From each of the later rows to each of the first `known`.
fn squared_distances(columns: &[Vec<f64>], known: usize) -> Matrix<f64> {
    let rows = Matrix::from_fn(columns[0].len(), columns.len(), |i, j| columns[j][i] - columns[j][0]);
    let lengths: Vec<f64> = (0..rows.rows).map(|i| dot(rows.row(i), rows.row(i))).collect();
    let products = rows.part(known..rows.rows).times(rows.part(0..known).transposed());
    Matrix::from_fn(products.rows, known, |i, j| (lengths[known + i] + lengths[j] - 2.0 * products.row(i)[j]).max(0.0))
}

/// The summed absolute error or Brier score of the later rows, at the best K.
fn loss(parts: &[Matrix<f64>], weights: &[f64], target: &SubsampleTarget) -> f64 {
    let known = parts[0].columns;
    let most = KS[KS.len() - 1].min(known);
    let mut losses = [0.0; KS.len()];
    for i in 0..parts[0].rows {
        let square =
            |j: usize| parts.iter().zip(weights).map(|(part, weight)| weight * weight * part.row(i)[j]).sum::<f64>();
        // Squares are not negative, so their bits are in the same order.
        let mut rows: Vec<(u64, usize)> = (0..known).map(|j| (square(j).to_bits(), j)).collect();
        rows.select_nth_unstable(most - 1);
        rows[..most].sort_unstable();
        for (loss, k) in losses.iter_mut().zip(KS) {
            *loss += target.loss_of_vote(known + i, rows[..k.min(most)].iter().map(|row| row.1));
        }
    }
    losses.into_iter().fold(f64::INFINITY, f64::min)
}
