//! The eigenvalues of a symmetric matrix, by `nalgebra`.

use nalgebra::DMatrix;

use super::Matrix;

/// For each value. Two or three are usual, and without a bound a NaN would never end them.
const MOST_STEPS: usize = 100;

/// The eigenvalues, largest first, each with its unit vector. The cells must be finite.
pub fn eigen(matrix: Matrix<f64>) -> Vec<(f64, Vec<f64>)> {
    let size = matrix.rows;
    if size == 0 {
        return Vec::new();
    }
    let found = DMatrix::from_vec(size, size, matrix.cells).try_symmetric_eigen(f64::EPSILON, MOST_STEPS * size);
    let found = found.expect("the eigenvalues of a finite matrix converge");
    let vectors = found.eigenvectors.as_slice().chunks(size).map(<[f64]>::to_vec);
    let mut pairs: Vec<_> = found.eigenvalues.iter().copied().zip(vectors).collect();
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::basics::{Random, algebra::dot};

    /// Among the columns are constant ones, copies, indicators, and scales that lie far apart.
    #[test]
    fn eigenvectors_are_at_right_angles_and_only_stretched() {
        for seed in 0..600 {
            let mut random = Random::new(seed, "eigen");
            let size = 1 + random.below(12);
            let length = 1 + random.below(20);
            let mut columns: Vec<Vec<f64>> = Vec::new();
            for _ in 0..size {
                let scale = libm::exp10(-(random.below(1 + seed as usize % 12) as f64));
                columns.push(match (random.below(6), columns.last()) {
                    (0, _) => vec![0.0; length],
                    (1, Some(last)) => last.clone(),
                    (2, _) => (0..length).map(|i| f64::from(i == columns.len())).collect(),
                    _ => (0..length).map(|_| scale * random.normal()).collect(),
                });
            }
            let matrix = Matrix::from_fn(size, size, |i, j| dot(&columns[i], &columns[j]));
            let pairs = eigen(matrix.clone());
            assert!(pairs.len() == size && pairs.is_sorted_by(|a, b| a.0 >= b.0));
            for (i, (value, vector)) in pairs.iter().enumerate() {
                for (j, (_, other)) in pairs.iter().enumerate() {
                    let error = (dot(matrix.row(j), vector) - value * vector[j]).abs();
                    assert!(error <= 1e-12 * pairs[0].0, "seed {seed}: {error} of {}", pairs[0].0);
                    assert!((dot(vector, other) - f64::from(i == j)).abs() < 1e-12, "seed {seed}");
                }
            }
        }
    }
}
