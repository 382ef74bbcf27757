//! A vector's scale: one factor for all its coordinates, so that it counts as one feature and keeps its shape.

use super::NumberScale;
use crate::{
    data::sample::Vectors,
    knn::{search::Norm, settings::Scaling},
};

/// Learns the scales of the vector's coordinates from these rows. A missing vector is filled with their mean.
/// Its spread is the distance that the coordinates' standard deviations make under the norm.
pub(super) fn learn(scales: &mut [NumberScale], vectors: &Vectors, rows: &[u32], scaling: Scaling, norm: Norm) {
    let present = || rows.iter().copied().filter(|&row| !vectors.is_missing(row));
    let Some(first) = present().next() else { return };
    // About one of the rows, the squares lose no digits to a far centre, and a constant has no spread at all.
    let mut sums: Vec<[f64; 3]> = vectors.row(first).map(|pivot| [pivot, 0.0, 0.0]).collect();
    for row in present() {
        vectors.row(row).enumerate().for_each(|(j, x)| {
            let [pivot, sum, squares] = sums[j];
            sums[j] = [pivot, sum + (x - pivot), squares + (x - pivot) * (x - pivot)];
        });
    }
    let count = present().count() as f64;
    let deviations =
        sums.iter().map(|[_, sum, squares]| ((squares - sum * sum / count).max(0.0) / rows.len() as f64).sqrt());
    let largest = deviations.clone().fold(0.0, f64::max);
    let power = match norm {
        Norm::Euclidean | Norm::Cosine => 2.0,
        Norm::Manhattan => 1.0,
        Norm::Chebyshev => f64::INFINITY,
        Norm::Minkowski(power) => power,
    };
    let spread = largest * libm::pow(deviations.map(|it| libm::pow(it / largest, power)).sum(), 1.0 / power);
    let factor = factor_for(if largest <= 1e-300 { 0.0 } else { spread }, scaling);
    for (scale, [pivot, sum, _]) in scales.iter_mut().zip(sums) {
        scale.fill = pivot + sum / count;
        scale.centre = if scaling == Scaling::None { 0.0 } else { scale.fill };
        scale.factor = (scale.factor * factor).min(f64::MAX);
    }
}

/// The factor that brings a spread to 1, as a z-score's is; or where numbers are brought to a range of 1, to the
/// standard deviation of a uniform number in it.
pub(super) fn factor_for(spread: f64, scaling: Scaling) -> f64 {
    match scaling {
        _ if spread <= 1e-300 => 1.0,
        Scaling::None => 1.0,
        Scaling::MinMax | Scaling::Rank => 1.0 / (12f64.sqrt() * spread),
        Scaling::ZScore | Scaling::Robust | Scaling::Power => 1.0 / spread,
    }
}
