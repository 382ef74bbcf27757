//! The lists of numbers in one column, which may differ in length.

use std::ops::Range;

use super::limits;
use crate::{Result, sample::Floats};

#[derive(Debug, Clone, Default)]
pub struct Lists {
    /// One list after another. A null is NaN.
    pub entries: Floats,
    ends: Vec<usize>,
    /// The name of the file that holds them, if that is not the table's.
    pub file: Option<String>,
}

impl Lists {
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// A list's place among the entries.
    pub fn span(&self, list: usize) -> Range<usize> {
        list.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[list]
    }

    pub(super) fn push(&mut self, entries: impl Iterator<Item = f64> + Clone) -> Result<()> {
        let (start, length) = (self.entries.len(), entries.size_hint().0);
        limits::check_vectors(length, start + length)?;
        if !self.entries.try_reserve(length) {
            return Err(limits::out_of_memory());
        }
        self.entries.extend(entries);
        self.ends.push(self.entries.len());
        Ok(())
    }
}
