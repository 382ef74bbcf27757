//! Principal axes and whitening. Never sees the target.

use crate::basics::algebra::{Matrix, dot, eigen};

/// Keeps whitening finite where the estimate asks for no shrinkage.
const LEAST_SHRINKAGE: f64 = 1e-9;

/// The `count` principal axes of centred rows, one in each column. An axis without spread is all zeros.
pub(super) fn principal_axes(rows: &Matrix<f64>, count: usize) -> Matrix<f64> {
    let rows = &near_one(rows).0;
    let count = count.min(rows.rows).min(rows.columns);
    let is_wide = rows.columns > rows.rows;
    // With more columns than rows, the rows' products with each other are the smaller problem.
    let side = if is_wide { rows.view() } else { rows.view().transposed() };
    let pairs = eigen(side.times(side.transposed()));
    let cell = |i: usize, j: usize| match &pairs[j] {
        (value, _) if *value <= pairs[0].0 * 1e-13 => 0.0,
        (value, vector) if is_wide => vector[i] / value.sqrt(),
        (_, vector) => vector[i],
    };
    let vectors = Matrix::from_fn(pairs.len(), count, cell);
    if is_wide { rows.view().transposed().times(vectors.view()) } else { vectors }
}

/// The matrix after which Euclidean distance between centred rows is their Mahalanobis distance,
/// under the covariance shrunk as by Ledoit and Wolf (2004).
pub(super) fn whitening(rows: &Matrix<f64>) -> Matrix<f64> {
    let (rows, unit) = near_one(rows);
    let (count, width) = (rows.rows as f64, rows.columns);
    let mut covariance = rows.view().transposed().times(rows.view());
    covariance.cells.iter_mut().for_each(|cell| *cell /= count);
    let typical = (0..width).map(|i| covariance.row(i)[i]).sum::<f64>() / width as f64;
    if typical.is_nan() || typical == 0.0 {
        return Matrix::identity(width);
    }
    let size = dot(&covariance.cells, &covariance.cells);
    let fourth_powers: f64 = (0..rows.rows).map(|i| dot(rows.row(i), rows.row(i))).map(|square| square * square).sum();
    let (noise, unevenness) = ((fourth_powers / count - size) / count, size - width as f64 * typical * typical);
    let shrinkage = if noise < unevenness { (noise / unevenness).max(LEAST_SHRINKAGE) } else { 1.0 };
    let pairs = eigen(covariance);
    let spread = |j: usize| ((1.0 - shrinkage) * pairs[j].0.max(0.0) + shrinkage * typical).sqrt() * unit;
    Matrix::from_fn(width, width, |i, j| pairs[j].1[i] / spread(j))
}

/// The rows in a unit in which fourth powers cannot overflow, and that unit.
fn near_one(rows: &Matrix<f64>) -> (Matrix<f64>, f64) {
    let unit = rows.cells.iter().fold(1e-100, |largest: f64, cell| largest.max(cell.abs()));
    (Matrix::from_fn(rows.rows, rows.columns, |i, j| rows.row(i)[j] / unit), unit)
}
