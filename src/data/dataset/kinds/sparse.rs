//! A row of a sparse matrix. As text it is written as in LIBSVM's format, such as `3:0.5 17:1`, with indices from 0.

use serde::{Deserialize, Serialize};

use super::{
    FeatureKind, Kind, KindMethods, Storage, VectorKind,
    vector::{parse_list, show_entry, show_list},
};
use crate::{
    Error, Result,
    basics::counted,
    data::{
        dataset::{Context, Encoder, Raw, Value},
        sample::{Column, Entry, SparseVectors},
        table::{Dtype, number::shortest, quoted},
    },
};

/// Sparse vectors of one width.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Sparse {
    width: usize,
}

/// The vectors of a training column.
pub fn fit(raw: &Raw, width: usize, context: &Context) -> Result<(Kind, Column)> {
    let sparse = Sparse { width };
    Ok((Kind::Vector(VectorKind::Sparse(sparse)), sparse.column(raw, context)?))
}

impl Sparse {
    fn column(self, raw: &Raw, context: &Context) -> Result<Column> {
        let mut vectors = SparseVectors::new(self.width)?;
        for row in 0..raw.cells.len() {
            let added = self.entries(raw, row).and_then(|entries| vectors.push(entries));
            added.map_err(|error| context.place(raw, row).mark(error))?;
        }
        Ok(Column::Sparse(vectors))
    }

    fn entries(self, raw: &Raw, row: usize) -> Result<Vec<Entry>> {
        let text = raw.text(raw.cells.get(row));
        match (raw.list(row).or_else(|| parse_list(&text)), raw.heading.dtype) {
            (Some(pairs), Dtype::Sparse(width)) if width == self.width => {
                Ok(pairs.as_chunks().0.iter().map(|&[index, value]| (index as u32, value)).collect())
            }
            (_, Dtype::Sparse(width)) => Err(self.wrong_width(width)),
            (Some(dense), _) if dense.len() == self.width => Ok((0..).zip(dense).collect()),
            (Some(dense), _) => Err(self.wrong_width(dense.len())),
            (None, _) => text.split_whitespace().map(parse_entry).collect(),
        }
    }

    fn wrong_width(self, width: usize) -> Error {
        Error::input(format!("the vector has {}, and should have {}", counted(width, "value"), self.width))
            .help("give it the columns that the training rows had")
    }
}

fn parse_entry(text: &str) -> Result<Entry> {
    let entry = text.split_once(':').and_then(|(index, value)| index.parse().ok().zip(value.parse().ok()));
    entry.ok_or_else(|| {
        Error::input(format!("expected an index and a value, found {}", quoted(text)))
            .help("write a sparse vector as 3:0.5 17:1, with indices from 0")
    })
}

fn entries_of(column: &Column, row: u32) -> &[Entry] {
    if let Column::Sparse(vectors) = column { vectors.row(row) } else { &[] }
}

impl KindMethods for Sparse {
    fn feature_kind(&self) -> FeatureKind {
        FeatureKind::Vector
    }

    fn storage(&self) -> Storage {
        Storage::Sparse(self.width)
    }

    fn describe(&self) -> String {
        format!("sparse vector of {}", self.width)
    }

    fn takes(&self, dtype: Dtype) -> bool {
        dtype != Dtype::NestedLists
    }

    fn read(&self, raw: Raw, _: &Encoder, context: &Context) -> Result<Column> {
        self.column(&raw, context)
    }

    fn write(&self, column: &Column, row: u32, each: &mut dyn FnMut(Value)) {
        let entries = entries_of(column, row).iter().map(|&(index, value)| format!("{index}:{}", shortest(value)));
        each(Value::Text(&entries.collect::<Vec<_>>().join(" ")));
    }

    fn show(&self, column: &Column, row: u32) -> String {
        show_list(entries_of(column, row).iter().map(|&(index, value)| format!("{index}:{}", show_entry(value))))
    }

    fn marginal_name(&self, index: usize) -> Option<String> {
        (index == 0).then(|| "number of entries".to_owned())
    }
}
