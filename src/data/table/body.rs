//! What the reader of each format gives: a head, and then rows.

use super::{Cell, Cells, Decimal, Delimiter, Heading, Places, Texts, number};
use crate::{Result, basics::Progress, data::sample::LARGEST_NUMBER};

/// What is known of a table before its rows are read.
#[derive(Debug, Clone, Default)]
pub struct Head {
    pub columns: Vec<Heading>,
    /// The first rows of a text file. Other formats say themselves what is a number.
    pub sample: Vec<Texts>,
    /// A delimited file's delimiter.
    pub delimiter: Option<Delimiter>,
}

/// How a column is to be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    /// Not at all: it is left without cells.
    Skip,
    /// Every cell keeps its spelling.
    Text,
    /// Numbers with this mark, and this unit or none, are parsed on the way. Other cells keep their spelling.
    Numbers { decimal: Option<Decimal>, unit: &'static str },
}

impl Reading {
    /// The cell that a text becomes, unless it is to keep its spelling.
    #[inline]
    pub(super) fn parse(self, text: &[u8]) -> Option<Cell> {
        match self {
            _ if text.is_empty() => Some(Cell::Empty),
            Self::Skip => Some(Cell::Empty),
            Self::Text => None,
            Self::Numbers { decimal, unit } => {
                let number = number::parse(text, decimal)?;
                let fits = (number.unit.is_empty() || number.unit == unit) && number.value.abs() <= LARGEST_NUMBER;
                fits.then_some(Cell::Number(number.value))
            }
        }
    }
}

/// The number of columns that a plan reads.
pub(super) fn width(plan: &[Reading]) -> usize {
    plan.iter().filter(|&&reading| reading != Reading::Skip).count()
}

/// Some or all rows of a table.
#[derive(Debug, Clone)]
pub struct Table {
    /// One for each of [`Head::columns`].
    pub columns: Vec<Cells>,
    pub rows: usize,
    pub places: Places,
    /// A sentence on text below the last row, which was passed over.
    pub footer: Option<String>,
    /// The fraction of the file that these rows and those before them take up; `None` in a pipe.
    pub reached: Option<f64>,
}

impl Table {
    /// A table without rows, whose places begin with `prefix`.
    pub(super) fn new(width: usize, prefix: String) -> Self {
        Self {
            columns: vec![Cells::default(); width],
            rows: 0,
            places: Places::new(prefix),
            footer: None,
            reached: Some(1.0),
        }
    }
}

/// Takes some rows, and whether they are the last.
pub type EachTable<'a> = dyn FnMut(Table, bool) -> Result<()> + 'a;

/// The rows of one format of file.
pub(super) trait Body: Send {
    /// Reads all rows.
    fn read(self: Box<Self>, plan: &[Reading], progress: &dyn Progress) -> Result<Table>;

    /// Hands the rows to `each` in order, a few at a time if the format allows it.
    fn stream(self: Box<Self>, plan: &[Reading], each: &mut EachTable) -> Result<()> {
        each(self.read(plan, &crate::basics::Silent)?, true)
    }
}

/// The refusal of a file that breaks the rules of its format.
#[cfg(feature = "formats")]
pub(super) fn damaged(format: &str, cause: impl std::fmt::Display) -> crate::Error {
    crate::Error::input(format!("is a damaged or cut-short {format}: {cause}"))
}

/// Runs another crate's reader, which a damaged file may bring to panic.
#[cfg(feature = "formats")]
pub(super) fn guarded<T>(format: &str, read: impl FnOnce() -> Result<T>) -> Result<T> {
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(read));
    outcome.unwrap_or_else(|_| Err(damaged(format, "its contents are invalid")))
}
