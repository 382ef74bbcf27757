//! Rough principal axes. They only speed a search up, so they need to be orthonormal but not accurate.

use crate::basics::Random;

/// Orthonormal directions, those of most variance first.
#[derive(Debug, Clone)]
pub(super) struct Axes {
    width: usize,
    directions: Vec<f64>,
}

impl Axes {
    /// Subspace iteration on a sample of rows.
    pub fn find(mut rows: Vec<f64>, width: usize, count: usize, rounds: usize) -> Self {
        let sampled = rows.len() / width;
        let mut mean = vec![0.0; width];
        rows.chunks_exact(width).for_each(|row| add_scaled(&mut mean, row, 1.0 / sampled as f64));
        rows.chunks_exact_mut(width).for_each(|row| add_scaled(row, &mean, -1.0));
        // The shift keeps the directions independent where the sample spans fewer of them.
        let shift = 1e-6 * dot(&rows, &rows) + 1e-30;
        let mut random = Random::new(0, "axes");
        let mut axes = Self { width, directions: (0..count * width).map(|_| random.uniform() - 0.5).collect() };
        for _ in 0..rounds {
            let along = axes.project(&rows);
            let mut next = product(Matrix::columns(&along, count), Matrix::rows(&rows, width), count, sampled, width);
            add_scaled(&mut next, &axes.directions, shift);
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

    /// Each row's coordinates along the axes.
    pub fn project(&self, rows: &[f64]) -> Vec<f64> {
        if rows.len() == self.width {
            // A matrix product takes longer than this to set up.
            return self.directions.chunks_exact(self.width).map(|direction| dot(direction, rows)).collect();
        }
        dots(rows, &self.directions, self.width)
    }

    fn orthonormalise(&mut self) {
        for i in 0..self.count() {
            let (earlier, rest) = self.directions.split_at_mut(i * self.width);
            let direction = &mut rest[..self.width];
            for other in earlier.chunks_exact(self.width) {
                add_scaled(direction, other, -dot(direction, other));
            }
            let length = dot(direction, direction).sqrt();
            direction.iter_mut().for_each(|x| *x = if length > 0.0 { *x / length } else { 0.0 });
        }
    }
}

/// The dot product of each row of `a` with each row of `b`.
pub(super) fn dots(a: &[f64], b: &[f64], width: usize) -> Vec<f64> {
    product(Matrix::rows(a, width), Matrix::columns(b, width), a.len() / width, width, b.len() / width)
}

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_eights, a_rest), (b_eights, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    a_eights.iter().zip(b_eights).for_each(|(a, b)| sums = std::array::from_fn(|i| sums[i] + a[i] * b[i]));
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

fn add_scaled(to: &mut [f64], from: &[f64], factor: f64) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to += factor * from);
}

#[derive(Clone, Copy)]
struct Matrix<'a> {
    cells: &'a [f64],
    down: isize,
    across: isize,
}

impl<'a> Matrix<'a> {
    fn rows(cells: &'a [f64], length: usize) -> Self {
        Self { cells, down: length as isize, across: 1 }
    }

    fn columns(cells: &'a [f64], length: usize) -> Self {
        Self { cells, down: 1, across: length as isize }
    }
}

/// An `m` by `k` matrix times a `k` by `n` one, row by row.
fn product(a: Matrix, b: Matrix, m: usize, k: usize, n: usize) -> Vec<f64> {
    assert!(a.cells.len() == m * k && [(k as isize, 1), (1, m as isize)].contains(&(a.down, a.across)));
    assert!(b.cells.len() == k * n && [(n as isize, 1), (1, k as isize)].contains(&(b.down, b.across)));
    let mut c = vec![0.0; m * n];
    let (a_cells, b_cells, c_cells) = (a.cells.as_ptr(), b.cells.as_ptr(), c.as_mut_ptr());
    // SAFETY: each of the three is a dense matrix of the size that it is given as.
    unsafe {
        matrixmultiply::dgemm(
            m, k, n, 1.0, a_cells, a.down, a.across, b_cells, b.down, b.across, 0.0, c_cells, n as isize, 1,
        );
    }
    c
}
