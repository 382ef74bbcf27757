//! A feature of vectors that are mostly 0.

use std::sync::Arc;

use super::{LARGEST_NUMBER, Ragged};
use crate::{Error, Result};

/// The most columns of a sparse matrix. An index over it has an entry for each.
pub const SPARSE_COLUMNS: usize = 1 << 25;

/// A column of a sparse matrix, and the value in it.
pub type Entry = (u32, f64);

/// The rows of a sparse matrix. Only the entries that are not 0 are stored.
#[derive(Debug, Clone, PartialEq)]
pub struct SparseVectors {
    width: usize,
    entries: Arc<Ragged<Entry>>,
}

impl SparseVectors {
    /// A matrix of so many columns, with no rows yet.
    pub fn new(width: usize) -> Result<Self> {
        if !(1..=SPARSE_COLUMNS).contains(&width) {
            let cause = format!("a sparse matrix may have 1 to {SPARSE_COLUMNS} columns, not {width}");
            return Err(Error::input(cause).help("leave out the columns that are always 0"));
        }
        Ok(Self { width, entries: Arc::default() })
    }

    /// Adds a row, from its entries in any order. Entries of one column are summed, as in SciPy.
    pub fn push(&mut self, entries: impl IntoIterator<Item = Entry>) -> Result<()> {
        let mut entries: Vec<Entry> = entries.into_iter().collect();
        entries.sort_by_key(|entry| entry.0);
        let summed = |same: &[Entry]| (same[0].0, same.iter().map(|entry| entry.1).sum());
        let entries: Vec<Entry> = entries.chunk_by(|a, b| a.0 == b.0).map(summed).filter(|it| it.1 != 0.0).collect();
        for &(column, value) in &entries {
            if column as usize >= self.width {
                let cause = format!("the sparse vector has index {column}, but only {} columns", self.width);
                return Err(Error::input(cause).help("indices count from 0"));
            } else if value.is_nan() || value.abs() > LARGEST_NUMBER {
                let cause = format!("the sparse vector is {value:e} at index {column}, but must be within ±1e100");
                return Err(Error::input(cause).help("a sparse vector cannot hold NaN or infinity; use 0"));
            }
        }
        Arc::make_mut(&mut self.entries).push(entries);
        Ok(())
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.entries.rows()
    }

    /// One row's entries, by rising column.
    pub fn row(&self, row: u32) -> &[Entry] {
        self.entries.row(row)
    }

    pub(crate) fn entries(&self) -> &Ragged<Entry> {
        &self.entries
    }

    pub(super) fn take(&self, rows: &[u32]) -> Self {
        Self { entries: self.entries.take(rows).into(), ..*self }
    }

    pub(super) fn append(&mut self, later: &Self) {
        Arc::make_mut(&mut self.entries).append(&later.entries);
    }
}
