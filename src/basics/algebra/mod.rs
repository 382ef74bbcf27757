//! The little linear algebra that learning needs. Sums are taken in a fixed order, on one thread.

mod eigen;
#[allow(unsafe_code)]
mod matrix;
mod pca;
#[allow(unsafe_code)]
mod simd;

pub use eigen::eigen;
pub use matrix::{Matrix, View};
pub use pca::{Axes, whitening};
pub use simd::with_wide_vectors;

const LANES: usize = 8;

/// Joins the terms of the pairs in several lanes at once, which lets the compiler use vectors.
#[inline(always)]
pub fn lane_fold<T: Copy, U: Copy>(
    a: &[T],
    b: &[U],
    start: T,
    term: impl Fn(T, U) -> T,
    join: impl Fn(T, T) -> T,
) -> T {
    let (b, b_rest) = b[..a.len()].as_chunks::<LANES>();
    let (a, a_rest) = a.as_chunks::<LANES>();
    let mut lanes = [start; LANES];
    for (a, b) in a.iter().zip(b) {
        for i in 0..LANES {
            lanes[i] = join(lanes[i], term(a[i], b[i]));
        }
    }
    let rest = a_rest.iter().zip(b_rest).fold(start, |all, (&a, &b)| join(all, term(a, b)));
    let half: [T; LANES / 2] = std::array::from_fn(|i| join(lanes[i], lanes[i + LANES / 2]));
    join(rest, join(join(half[0], half[2]), join(half[1], half[3])))
}

/// The dot product of `a` and the start of `b`.
#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    lane_fold(a, b, 0.0, |a, b| a * b, |a, b| a + b)
}

/// Adds `factor * from` to `to`.
#[inline]
pub fn add_scaled(to: &mut [f64], factor: f64, from: &[f64]) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to += factor * from);
}

/// Replaces `vector` by the solution of `matrix * x = vector`, for a positive definite matrix, which is used up.
///
/// Kriging and local fits solve for every query, and from 10 unknowns on nalgebra's Cholesky takes up to twice as long.
pub fn solve(matrix: &mut Matrix<f64>, vector: &mut [f64]) {
    with_wide_vectors(
        #[inline(always)]
        || eliminate(matrix, vector),
    );
}

/// The solution for another vector, from what [`solve`] left of the matrix.
pub fn substitute(eliminated: &Matrix<f64>, mut vector: Vec<f64>) -> Vec<f64> {
    for i in 0..vector.len() {
        let row = eliminated.row(i);
        let (done, rest) = vector.split_at_mut(i + 1);
        add_scaled(rest, -done[i] / row[i], &row[i + 1..]);
    }
    for i in (0..vector.len()).rev() {
        vector[i] = (vector[i] - dot(&eliminated.row(i)[i + 1..], &vector[i + 1..])) / eliminated.row(i)[i];
    }
    vector
}

#[inline(always)]
fn eliminate(matrix: &mut Matrix<f64>, vector: &mut [f64]) {
    let size = vector.len();
    let mut inverses = Vec::with_capacity(size);
    let mut factors = Vec::with_capacity(size);
    // Symmetric elimination, a row at a time. Only the upper triangle is ever read.
    for i in 0..size {
        let (done, rest) = matrix.cells.split_at_mut(i * size);
        factors.clear();
        factors.extend(done.chunks_exact(size).zip(&inverses).map(|(above, inverse)| above[i] * inverse));
        vector[i] -= dot(&factors, vector);
        let row = &mut rest[..size];
        let mut end = size;
        while end > i {
            end = match end {
                8.. => subtract_rows::<8>(row, end, done, &factors),
                4.. => subtract_rows::<4>(row, end, done, &factors),
                _ => subtract_rows::<1>(row, end, done, &factors),
            };
        }
        inverses.push(row[i].recip());
    }
    for i in (0..size).rev() {
        vector[i] = (vector[i] - dot(&matrix.row(i)[i + 1..], &vector[i + 1..])) * inverses[i];
    }
}

/// Takes multiples of the rows above from the `N` cells before `end`, which stay in registers. Returns their start.
#[inline(always)]
fn subtract_rows<const N: usize>(row: &mut [f64], end: usize, above: &[f64], factors: &[f64]) -> usize {
    let mut cells: [f64; N] = std::array::from_fn(|lane| row[end - N + lane]);
    for (above, factor) in above.chunks_exact(row.len()).zip(factors) {
        cells.iter_mut().zip(&above[end - N..end]).for_each(|(cell, above)| *cell -= factor * above);
    }
    row[end - N..end].copy_from_slice(&cells);
    end - N
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::basics::Random;

    /// A symmetric matrix of this size, whose rank is at most `rank`.
    fn products(size: usize, rank: usize) -> Matrix<f64> {
        let mut random = Random::new(size as u64, "matrix");
        let rows = Matrix { rows: size, columns: rank, cells: (0..size * rank).map(|_| random.normal()).collect() };
        let products = rows.view().times(rows.view().transposed());
        assert!((products.row(0)[size - 1] - dot(rows.row(0), rows.row(size - 1))).abs() < 1e-12);
        products
    }

    #[test]
    fn a_solution_solves() {
        let matrix = products(11, 20);
        let mut eliminated = products(11, 20);
        let mut solution = vec![1.0; 11];
        solve(&mut eliminated, &mut solution);
        assert!((0..11).all(|i| (dot(matrix.row(i), &solution) - 1.0).abs() < 1e-11));
        let other = substitute(&eliminated, (0..11).map(f64::from).collect());
        assert!((0..11).all(|i| (dot(matrix.row(i), &other) - i as f64).abs() < 1e-10));
    }
}
