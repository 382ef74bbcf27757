//! Principal component analysis, and whitening.

use super::{Matrix, View, add_scaled, dot, eigen, with_wide_vectors};
use crate::basics::Random;

/// Keeps whitening finite where the estimate asks for no shrinkage.
const LEAST_SHRINKAGE: f64 = 1e-9;

/// Principal axes: orthonormal directions, those of most variance first.
#[derive(Debug, Clone)]
pub struct Axes {
    width: usize,
    directions: Vec<f64>,
}

impl Axes {
    /// The first `count` axes of centred rows, by an eigendecomposition. An axis without variance is all zeros.
    pub fn exact(rows: &Matrix<f64>, count: usize) -> Self {
        let rows = &near_one(rows).0;
        let count = count.min(rows.rows).min(rows.columns);
        let is_wide = rows.columns > rows.rows;
        // With more columns than rows, the rows' products with each other are the smaller problem.
        let side = if is_wide { rows.view() } else { rows.view().transposed() };
        let pairs = eigen(side.times(side.transposed()));
        let cell = |axis: usize, i: usize| match &pairs[axis] {
            (value, _) if *value <= pairs[0].0 * 1e-13 => 0.0,
            (value, vector) if is_wide => vector[i] / value.sqrt(),
            (_, vector) => vector[i],
        };
        let vectors = Matrix::from_fn(count, pairs.len(), cell);
        let directions = if is_wide { vectors.view().times(rows.view()) } else { vectors };
        Self { width: rows.columns, directions: directions.cells }
    }

    /// The first `count` axes by subspace iteration, at two matrix products a round. However few the rounds, the
    /// axes are orthonormal; more rounds bring them nearer to the exact ones.
    pub fn find(mut rows: Vec<f64>, width: usize, count: usize, rounds: usize) -> Self {
        let sampled = rows.len() / width;
        let mut mean = vec![0.0; width];
        rows.chunks_exact(width).for_each(|row| add_scaled(&mut mean, 1.0 / sampled as f64, row));
        rows.chunks_exact_mut(width).for_each(|row| add_scaled(row, -1.0, &mean));
        // The shift keeps the directions independent where the sample spans fewer of them.
        let shift = 1e-6 * dot(&rows, &rows) + 1e-30;
        let mut random = Random::new(0, "axes");
        let mut axes = Self { width, directions: (0..count * width).map(|_| random.uniform() - 0.5).collect() };
        for _ in 0..rounds {
            let along = axes.project(&rows);
            let mut next = View::of_rows(&along, count).transposed().times(View::of_rows(&rows, width)).cells;
            add_scaled(&mut next, shift, &axes.directions);
            axes.directions = next;
            axes.orthonormalise();
        }
        // A second pass removes what rounding left of the first.
        axes.orthonormalise();
        axes
    }

    pub fn count(&self) -> usize {
        self.directions.len() / self.width
    }

    pub fn truncate(&mut self, count: usize) {
        self.directions.truncate(count * self.width);
    }

    /// One axis in each column.
    pub fn matrix(&self) -> Matrix<f64> {
        Matrix::from_fn(self.width, self.count(), |i, axis| self.directions[axis * self.width + i])
    }

    /// One axis in each row.
    pub fn view(&self) -> View<'_, f64> {
        View::of_rows(&self.directions, self.width)
    }

    /// Each row's coordinates along the axes.
    pub fn project(&self, rows: &[f64]) -> Vec<f64> {
        if rows.len() == self.width {
            // A matrix product takes longer than this to set up.
            return self.directions.chunks_exact(self.width).map(|direction| dot(direction, rows)).collect();
        }
        View::of_rows(rows, self.width).times(self.view().transposed()).cells
    }

    fn orthonormalise(&mut self) {
        for i in 0..self.count() {
            let (earlier, rest) = self.directions.split_at_mut(i * self.width);
            let direction = &mut rest[..self.width];
            with_wide_vectors(
                #[inline(always)]
                || {
                    for other in earlier.chunks_exact(self.width) {
                        add_scaled(direction, -dot(direction, other), other);
                    }
                },
            );
            let length = dot(direction, direction).sqrt();
            direction.iter_mut().for_each(|x| *x = if length > 0.0 { *x / length } else { 0.0 });
        }
    }
}

/// The matrix after which Euclidean distance between centred rows is their Mahalanobis distance,
/// under the covariance shrunk as by Ledoit and Wolf (2004).
pub fn whitening(rows: &Matrix<f64>) -> Matrix<f64> {
    let (rows, unit) = near_one(rows);
    let count = rows.rows as f64;
    let width = rows.columns;
    let mut covariance = rows.view().transposed().times(rows.view());
    covariance.cells.iter_mut().for_each(|cell| *cell /= count);
    let typical = (0..width).map(|i| covariance.row(i)[i]).sum::<f64>() / width as f64;
    if typical.is_nan() || typical == 0.0 {
        return Matrix::identity(width);
    }
    let size = dot(&covariance.cells, &covariance.cells);
    let fourth_powers: f64 = (0..rows.rows).map(|i| dot(rows.row(i), rows.row(i))).map(|square| square * square).sum();
    let noise = (fourth_powers / count - size) / count;
    let unevenness = size - width as f64 * typical * typical;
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn subspace_iteration_approaches_the_exact_axes() {
        let mut random = Random::new(0, "rows");
        for (count, width) in [(60, 5), (8, 20)] {
            let mut cells: Vec<f64> =
                (0..count * width).map(|i| random.normal() / 2f64.powi((i % width) as i32)).collect();
            cells.extend(cells.clone().iter().map(|cell| -cell));
            let exact = Axes::exact(&Matrix { rows: 2 * count, columns: width, cells: cells.clone() }, 3);
            let cosines = Axes::find(cells, width, 3, 60).view().times(exact.view().transposed());
            assert!((0..3).all(|i| (cosines.row(i)[i].abs() - 1.0).abs() < 1e-9), "{cosines:?}");
        }
    }
}
