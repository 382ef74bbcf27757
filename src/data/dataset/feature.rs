//! One feature of a schema.

use serde::{Deserialize, Serialize};

use super::{Kind, Matching, NaValues, Spelling, Value, kinds::AtRow};
use crate::{Result, data::sample::Column};

/// One feature.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Feature {
    /// The column's name, without padding.
    pub name: String,
    /// What it holds.
    #[doc(hidden)]
    pub kind: Kind,
    /// The values that are missing in this feature alone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing_values: Vec<String>,
}

impl Feature {
    /// The columns of a table that it is read from: itself, unless it is combined, as a location is.
    pub fn sources(&self) -> &[Feature] {
        self.kind.sources().unwrap_or(std::slice::from_ref(self))
    }

    /// One row's value as text. A missing or unseen value is empty.
    pub fn show(&self, column: &Column, row: u32) -> String {
        if self.is_missing(column, row) { String::new() } else { self.kind.show(column, row) }
    }

    /// Hands on a value for each of its sources, from which a row would be read again. A missing one is NaN.
    pub(crate) fn write(&self, column: &Column, row: u32, each: &mut dyn FnMut(Value)) {
        if self.is_missing(column, row) {
            self.sources().iter().for_each(|_| each(Value::Number(f64::NAN)));
        } else {
            self.kind.write(column, row, each);
        }
    }

    /// The numbers of its column, if it is a plain quantity, and no date or level.
    pub(crate) fn quantity<'a>(&self, column: &'a Column) -> Option<&'a [f64]> {
        let Column::Numbers(values) = column else { return None };
        self.kind.number_style().and(Some(values))
    }

    /// The days since 1970 of its column, if it is a date.
    pub(crate) fn days<'a>(&self, column: &'a Column) -> Option<&'a [f64]> {
        let (Kind::Date(_), Column::Numbers(days)) = (&self.kind, column) else { return None };
        Some(days)
    }

    /// The number of rows that lack a value.
    pub fn missing(&self, column: &Column) -> usize {
        match (column, self.missing_code()) {
            (Column::Numbers(values), _) => values.iter().filter(|value| value.is_nan()).count(),
            (Column::Categories(codes), Some(missing)) => codes.iter().filter(|&&code| code == missing).count(),
            _ => (0..column.rows() as u32).filter(|&row| self.is_missing(column, row)).count(),
        }
    }

    pub(super) fn is_missing(&self, column: &Column, row: u32) -> bool {
        match column {
            Column::Categories(codes) => Some(codes[row as usize]) == self.missing_code(),
            _ => column.is_missing(row),
        }
    }

    fn missing_code(&self) -> Option<u32> {
        Some(self.kind.categories()?.missing_code())
    }

    /// Its column, from the next of `columns`, which are those of its sources.
    pub(super) fn combine(&self, columns: &mut dyn Iterator<Item = Column>, at: AtRow) -> Result<Column> {
        self.kind.combine(self, columns.take(self.sources().len()).collect(), at)
    }

    /// Which other spellings match its labels.
    pub(crate) fn matching(&self) -> Matching {
        self.kind.categories().map_or(Matching::Lenient, |categories| categories.matching)
    }

    pub(crate) fn na_values(&self, spelling: &Spelling) -> NaValues {
        NaValues::of_column(spelling, &self.missing_values, self.matching() == Matching::Literal)
    }
}
