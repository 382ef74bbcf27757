//! Rows of different lengths in one allocation.

/// A list of items for each row.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Ragged<T> {
    items: Vec<T>,
    ends: Vec<usize>,
}

impl<T> Default for Ragged<T> {
    fn default() -> Self {
        Self { items: Vec::new(), ends: Vec::new() }
    }
}

impl<T: Copy> Ragged<T> {
    pub fn rows(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn row(&self, row: u32) -> &[T] {
        let start = row.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.items[start..self.ends[row as usize]]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[T]> {
        (0..self.rows() as u32).map(|row| self.row(row))
    }

    /// One row's items after another.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// The mean number of items in a row, rounded up.
    pub fn mean_length(&self) -> usize {
        self.items.len().div_ceil(self.rows().max(1))
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = T>) {
        self.items.extend(row);
        self.ends.push(self.items.len());
    }

    pub fn append(&mut self, later: &Self) {
        self.ends.extend(later.ends.iter().map(|end| self.items.len() + end));
        self.items.extend_from_slice(&later.items);
    }

    pub fn take(&self, rows: &[u32]) -> Self {
        let mut taken = Self::default();
        rows.iter().for_each(|&row| taken.push(self.row(row).iter().copied()));
        taken
    }
}
