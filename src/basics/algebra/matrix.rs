//! A dense matrix, and products by `matrixmultiply`.
//!
//! Its kernels for AVX2, AVX-512 and NEON all fuse each multiply and add; an older processor rounds otherwise.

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
    strides: [isize; 2],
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

    pub fn view(&self) -> View<'_, T> {
        assert_eq!(Some(self.cells.len()), self.rows.checked_mul(self.columns));
        View { cells: &self.cells, shape: [self.rows, self.columns], strides: [self.columns as isize, 1] }
    }
}

impl<'a, T> View<'a, T> {
    /// Rows of this many cells each, which is at least 1.
    pub fn of_rows(cells: &'a [T], columns: usize) -> Self {
        Self { cells, shape: [cells.len() / columns, columns], strides: [columns as isize, 1] }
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

macro_rules! product {
    ($($kind:ty: $multiply:ident),*) => {$(
        impl View<'_, $kind> {
            pub fn times(self, other: View<$kind>) -> Matrix<$kind> {
                let [rows, depth] = self.shape;
                let columns = other.shape[1];
                assert_eq!(depth, other.shape[0]);
                let mut cells = vec![0.0; rows * columns];
                // SAFETY: a view's shape and strides stay within its cells, and the output has its own.
                unsafe {
                    matrixmultiply::$multiply(
                        rows, depth, columns,
                        1.0, self.cells.as_ptr(), self.strides[0], self.strides[1],
                        other.cells.as_ptr(), other.strides[0], other.strides[1],
                        0.0, cells.as_mut_ptr(), columns as isize, 1,
                    );
                }
                Matrix { rows, columns, cells }
            }
        }
    )*};
}
product!(f32: sgemm, f64: dgemm);
