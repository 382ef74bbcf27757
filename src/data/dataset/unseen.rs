//! Counts the categories of new rows that training never saw. A typo shows no other way.

use super::Schema;
use crate::data::{
    sample::{Column, Features, UNSEEN},
    table::quoted,
};

/// For each feature: the rows with such a value, and the number of the first.
pub struct UnseenValues(Vec<(u64, u64)>);

impl UnseenValues {
    pub fn new(schema: &Schema) -> Self {
        Self(vec![(0, u64::MAX); schema.features.len()])
    }

    pub fn add(&mut self, features: &Features, first_row: u64) {
        for (unseen, column) in self.0.iter_mut().zip(&features.columns) {
            let Column::Categories(codes) = column else { continue };
            let rows = (first_row..).zip(codes).filter(|&(_, &code)| code == UNSEEN);
            *unseen = rows.fold(*unseen, |(count, first), (row, _)| (count + 1, first.min(row)));
        }
    }

    /// A sentence on each feature that has any.
    pub fn notes(self, schema: &Schema) -> impl Iterator<Item = String> {
        let found = self.0.into_iter().zip(&schema.features).filter(|(unseen, _)| unseen.0 > 0);
        found.map(|((count, first), feature)| {
            let name = quoted(&feature.name);
            format!("{name} has a value that training never saw, in {count} of the rows; the first is row {first}")
        })
    }
}
