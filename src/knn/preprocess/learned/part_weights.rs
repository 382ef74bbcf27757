//! How much each long vector, text or series counts beside a learned projection, by the loss on held-out rows.

use super::SubsampleTarget;
use crate::basics::algebra::Matrix;

/// Distances in many dimensions differ little from each other, so a part may need a large weight.
const WEIGHTS: [f64; 8] = [1.0, 2.0, 0.5, 4.0, 0.25, 8.0, 0.125, 16.0];
const KS: [usize; 3] = [4, 16, 64];

/// A weight for each part but the last, found one after another. A part is given as the squared distances from the
/// target's later rows to its first ones, from which alone it has learned.
pub fn part_weights(parts: &[Matrix<f64>], target: &SubsampleTarget) -> Vec<f64> {
    let mut weights = vec![1.0; parts.len()];
    for part in 0..parts.len() - 1 {
        let loss_with = |weight: f64| {
            weights[part] = weight;
            (loss(parts, &weights, target), weight)
        };
        let best = WEIGHTS.map(loss_with).into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
        weights[part] = best.map_or(1.0, |best| best.1);
    }
    weights.pop();
    weights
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
