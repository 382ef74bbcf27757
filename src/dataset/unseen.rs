//! Counts the new rows whose category the training rows never had. A slip of spelling shows no other way.

use super::{Batch, Schema};
use crate::{
    sample::{Column, UNSEEN},
    table::names::quoted,
};

/// For each feature, how many such rows there are, and the number of the first.
pub struct Unseen(Vec<(usize, u64)>);

impl Unseen {
    pub fn new(schema: &Schema) -> Self {
        Self(vec![(0, 0); schema.features.len()])
    }

    pub fn count(&mut self, batch: &Batch) {
        for ((rows, first), column) in self.0.iter_mut().zip(&batch.features.columns) {
            let Column::Categories(codes) = column else { continue };
            for (row, _) in (batch.first_row..).zip(codes).filter(|&(_, &code)| code == UNSEEN) {
                *first = if *rows == 0 { row } else { *first };
                *rows += 1;
            }
        }
    }

    /// A sentence for each feature that has some.
    pub fn remarks(self, schema: &Schema) -> impl Iterator<Item = String> {
        self.0.into_iter().zip(&schema.features).filter(|((rows, _), _)| *rows > 0).map(|((rows, first), feature)| {
            let name = quoted(&feature.name);
            format!(
                "{name} has a value or a gap that training never saw, in {rows} of the rows; the first is row {first}"
            )
        })
    }
}
