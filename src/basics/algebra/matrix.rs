//! A dense matrix, and its products.
//!
//! With AVX2, AVX-512 and NEON each multiply and add is fused; an older processor rounds otherwise.

use super::simd::with_fused_products;

/// A matrix, row by row.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Matrix<T> {
    pub rows: usize,
    pub columns: usize,
    pub cells: Vec<T>,
}

/// A matrix or its transpose, to multiply.
#[derive(Clone, Copy)]
pub struct View<'a, T> {
    cells: &'a [T],
    shape: [usize; 2],
    strides: [usize; 2],
}

impl<T: Copy + From<bool>> Matrix<T> {
    pub fn from_fn(rows: usize, columns: usize, cell: impl Fn(usize, usize) -> T) -> Self {
        let mut cells = Vec::with_capacity(rows * columns);
        (0..rows).for_each(|i| cells.extend((0..columns).map(|j| cell(i, j))));
        Self { rows, columns, cells }
    }

    /// Takes another shape and other rows, in the memory that it has.
    pub fn refill<R: Iterator<Item = T>>(&mut self, rows: usize, columns: usize, row: impl Fn(usize) -> R) {
        self.rows = rows;
        self.columns = columns;
        self.cells.clear();
        (0..rows).for_each(|i| self.cells.extend(row(i)));
    }

    pub fn identity(size: usize) -> Self {
        Self::from_fn(size, size, |i, j| T::from(i == j))
    }

    #[inline]
    pub fn row(&self, i: usize) -> &[T] {
        &self.cells[i * self.columns..][..self.columns]
    }

    #[inline]
    pub fn row_mut(&mut self, i: usize) -> &mut [T] {
        &mut self.cells[i * self.columns..][..self.columns]
    }

    /// A copy of these rows.
    pub fn take(&self, rows: &[u32]) -> Self {
        let mut cells = Vec::with_capacity(rows.len() * self.columns);
        rows.iter().for_each(|&row| cells.extend_from_slice(self.row(row as usize)));
        Self { rows: rows.len(), columns: self.columns, cells }
    }

    /// A view of these rows.
    pub fn part(&self, rows: std::ops::Range<usize>) -> View<'_, T> {
        let cells = &self.cells[rows.start * self.columns..rows.end * self.columns];
        View { cells, shape: [rows.len(), self.columns], strides: [self.columns, 1] }
    }

    pub fn view(&self) -> View<'_, T> {
        assert_eq!(Some(self.cells.len()), self.rows.checked_mul(self.columns));
        View { cells: &self.cells, shape: [self.rows, self.columns], strides: [self.columns, 1] }
    }
}

impl<'a, T> View<'a, T> {
    /// Rows of this many cells each, which is at least 1.
    pub fn of_rows(cells: &'a [T], columns: usize) -> Self {
        Self { cells, shape: [cells.len() / columns, columns], strides: [columns, 1] }
    }

    /// At most so many of the first rows.
    pub fn top(mut self, rows: usize) -> Self {
        self.shape[0] = self.shape[0].min(rows);
        self
    }

    pub fn transposed(mut self) -> Self {
        self.shape.reverse();
        self.strides.reverse();
        self
    }
}

impl View<'_, f64> {
    pub fn times(self, other: View<f64>) -> Matrix<f64> {
        let [rows, depth] = self.shape;
        let columns = other.shape[1];
        assert_eq!(depth, other.shape[0]);
        let mut cells = vec![0.0; rows * columns];
        // SAFETY: a view's shape and strides stay within its cells, and the output has its own.
        unsafe {
            matrixmultiply::dgemm(
                rows,
                depth,
                columns,
                1.0,
                self.cells.as_ptr(),
                self.strides[0] as isize,
                self.strides[1] as isize,
                other.cells.as_ptr(),
                other.strides[0] as isize,
                other.strides[1] as isize,
                0.0,
                cells.as_mut_ptr(),
                columns as isize,
                1,
            );
        }
        Matrix { rows, columns, cells }
    }
}

/// The rows and columns of a product that are summed together, in registers.
const TILE: [usize; 2] = [6, 16];

impl View<'_, f32> {
    /// Training multiplies small matrices, which matrixmultiply takes half as long to pack as to multiply. These are
    /// read where they lie, and each sum is taken in one order on any processor.
    pub fn times(self, other: View<f32>) -> Matrix<f32> {
        let [rows, depth] = self.shape;
        let columns = other.shape[1];
        assert_eq!(depth, other.shape[0]);
        let mut product = Matrix { rows, columns, cells: vec![0.0; rows * columns] };
        let mut panel = vec![[0.0; TILE[1]]; depth];
        with_fused_products(
            #[inline(always)]
            |is_fused| {
                for column in (0..columns).step_by(TILE[1]) {
                    other.copy_columns(column, &mut panel);
                    for row in (0..rows).step_by(TILE[0]) {
                        let tile = self.tile(row, &panel, is_fused);
                        for (sums, row) in tile.iter().zip(row..rows) {
                            match &mut product.row_mut(row)[column..] {
                                to if to.len() >= TILE[1] => to[..TILE[1]].copy_from_slice(sums),
                                to => to.copy_from_slice(&sums[..to.len()]),
                            }
                        }
                    }
                }
            },
        );
        product
    }

    /// Copies as many columns as a tile has, or those that are left.
    #[inline(always)]
    fn copy_columns(self, first: usize, panel: &mut [[f32; TILE[1]]]) {
        let count = TILE[1].min(self.shape[1] - first);
        for (i, to) in panel.iter_mut().enumerate() {
            let from = &self.cells[i * self.strides[0] + first * self.strides[1]..];
            match self.strides[1] {
                1 if count == TILE[1] => to.copy_from_slice(&from[..TILE[1]]),
                stride => (0..count).for_each(|j| to[j] = from[j * stride]),
            }
        }
    }

    /// The products of a tile's rows, from the `first` on, with the panel. The last row stands in for any beyond it.
    #[inline(always)]
    fn tile(self, first: usize, panel: &[[f32; TILE[1]]], is_fused: bool) -> [[f32; TILE[1]]; TILE[0]] {
        let starts: [usize; TILE[0]] = std::array::from_fn(|i| (first + i).min(self.shape[0] - 1) * self.strides[0]);
        let mut tile = [[0.0; TILE[1]]; TILE[0]];
        for (k, theirs) in panel.iter().enumerate() {
            for i in 0..TILE[0] {
                // SAFETY: the row and the column are within the view's shape, and that stays within its cells.
                let ours = unsafe { *self.cells.get_unchecked(starts[i] + k * self.strides[1]) };
                for j in 0..TILE[1] {
                    tile[i][j] =
                        if is_fused { ours.mul_add(theirs[j], tile[i][j]) } else { ours * theirs[j] + tile[i][j] };
                }
            }
        }
        tile
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_product_in_tiles_equals_the_plain_one_in_any_shape() {
        for [rows, depth, columns] in [[1, 1, 1], [6, 3, 16], [7, 20, 17], [25, 0, 4], [5, 33, 47]] {
            // Small whole numbers are summed exactly.
            let filled =
                |rows, columns| Matrix::from_fn(rows, columns, |i, j| ((7 * i + 3 * j + i * j) % 11) as f32 - 5.0);
            let (left, right) = (filled(rows, depth), filled(depth, columns));
            let plain =
                Matrix::from_fn(rows, columns, |i, j| (0..depth).map(|k| left.row(i)[k] * right.row(k)[j]).sum());
            let flipped = |it: &Matrix<f32>| Matrix::from_fn(it.columns, it.rows, |i, j| it.row(j)[i]);
            assert_eq!(left.view().times(right.view()), plain);
            assert_eq!(flipped(&left).view().transposed().times(flipped(&right).view().transposed()), plain);
        }
    }
}
