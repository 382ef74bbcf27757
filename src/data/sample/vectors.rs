//! A feature of several coordinates.

use std::{ops::Range, sync::Arc};

use super::LARGEST_NUMBER;

/// Numbers, in 32 bits for as long as that changes none of them. Clones and searches share them.
#[derive(Debug, Clone, PartialEq)]
pub enum Floats {
    /// 32 bits each.
    Single(Arc<Vec<f32>>),
    /// 64 bits each.
    Double(Arc<Vec<f64>>),
}

impl Default for Floats {
    fn default() -> Self {
        Self::Single(Arc::default())
    }
}

impl From<Vec<f32>> for Floats {
    fn from(values: Vec<f32>) -> Self {
        Self::Single(values.into())
    }
}

impl From<Vec<f64>> for Floats {
    fn from(values: Vec<f64>) -> Self {
        Self::Double(values.into())
    }
}

impl Floats {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Single(values) => values.len(),
            Self::Double(values) => values.len(),
        }
    }

    #[inline]
    pub(crate) fn range(&self, range: Range<usize>) -> impl Iterator<Item = f64> + Clone {
        let (singles, doubles): (&[f32], &[f64]) = match self {
            Self::Single(values) => (&values[range], &[]),
            Self::Double(values) => (&[], &values[range]),
        };
        singles.iter().map(|&value| f64::from(value)).chain(doubles.iter().copied())
    }

    /// Makes room for more, unless the memory is denied.
    pub(crate) fn try_reserve(&mut self, more: usize) -> bool {
        match self {
            Self::Single(values) => Arc::make_mut(values).try_reserve(more).is_ok(),
            Self::Double(values) => Arc::make_mut(values).try_reserve(more).is_ok(),
        }
    }

    /// Adds numbers at the end. -0 becomes 0, so that equal rows have equal bits.
    pub(crate) fn extend(&mut self, more: impl Iterator<Item = f64> + Clone) {
        let fit = || more.clone().fold(true, |fit, x| fit & ((f64::from(x as f32) == x) | x.is_nan()));
        match self {
            Self::Single(values) if fit() => Arc::make_mut(values).extend(more.map(|x| x as f32 + 0.0)),
            Self::Single(_) => {
                *self = self.range(0..self.len()).chain(more.map(|x| x + 0.0)).collect::<Vec<_>>().into()
            }
            Self::Double(values) => Arc::make_mut(values).extend(more.map(|x| x + 0.0)),
        }
    }
}

/// A vector of one length for each row: an embedding, or a point on a globe or on a circle. A missing one is all NaN.
#[derive(Debug, Clone, PartialEq)]
pub struct Vectors {
    width: usize,
    entries: Floats,
}

impl Vectors {
    /// From one row's entries after another.
    ///
    /// # Panics
    /// If `width` is 0, or does not divide the number of entries.
    pub fn new(width: usize, entries: impl Into<Floats>) -> Self {
        let entries = entries.into();
        assert!(width > 0 && entries.len().is_multiple_of(width), "the entries must fill whole rows");
        Self { width, entries }
    }

    /// The entries in each vector.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.entries.len() / self.width
    }

    /// One row's entries after another.
    pub fn entries(&self) -> &Floats {
        &self.entries
    }

    /// One row's entries.
    #[inline]
    pub fn row(&self, row: u32) -> impl Iterator<Item = f64> + Clone {
        self.entries.range(row as usize * self.width..(row as usize + 1) * self.width)
    }

    /// One of a row's entries.
    #[inline]
    pub fn entry(&self, row: u32, index: usize) -> f64 {
        match &self.entries {
            Floats::Single(entries) => entries[row as usize * self.width + index].into(),
            Floats::Double(entries) => entries[row as usize * self.width + index],
        }
    }

    /// One entry of each of these rows.
    #[doc(hidden)]
    pub fn coordinate(&self, index: usize, rows: &[u32]) -> Vec<f64> {
        rows.iter().map(|&row| self.entry(row, index)).collect()
    }

    /// Whether the row has no vector.
    pub fn is_missing(&self, row: u32) -> bool {
        self.entry(row, 0).is_nan()
    }

    /// Whether every vector is missing as a whole, or has entries no larger in size than [`LARGEST_NUMBER`].
    pub(super) fn are_valid(&self) -> bool {
        let is_within = |row| self.row(row).fold(true, |all, x| all & (x.abs() <= LARGEST_NUMBER));
        (0..self.rows() as u32).all(|row| is_within(row) || self.row(row).all(f64::is_nan))
    }

    pub(super) fn take(&self, rows: &[u32]) -> Self {
        let mut entries = Floats::default();
        rows.iter().for_each(|&row| entries.extend(self.row(row)));
        Self { entries, ..*self }
    }

    pub(super) fn append(&mut self, later: &Self) {
        self.entries.extend(later.entries.range(0..later.entries.len()));
    }
}
