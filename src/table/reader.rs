//! Opens a table in whichever form it has, and reads its rows.

use super::{
    Cell, Cells, Clues, Decimal, Delimiter, Heading, Layout, Local, Places, Texts,
    input::{Form, Input},
    limits, number, text,
};
use crate::{Error, Result, basics::Progress, sample::LARGEST_NUMBER};

/// What is known of a table before its rows are read.
#[derive(Debug, Clone)]
pub struct Head {
    pub columns: Vec<Heading>,
    /// The first rows of a text file. Other forms say themselves what is a number.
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

/// Some or all rows of a table.
#[derive(Debug, Clone)]
pub struct Table {
    /// One for each of [`Head::columns`].
    pub columns: Vec<Cells>,
    pub rows: usize,
    pub places: Places,
    /// The place of text below the last row, which was passed over.
    pub footer: Option<String>,
}

impl Table {
    /// A table without rows, whose places begin with `prefix`.
    pub(super) fn new(width: usize, prefix: String) -> Self {
        Self { columns: vec![Cells::default(); width], rows: 0, places: Places::new(prefix), footer: None }
    }
}

/// Takes some rows, and whether they are the last.
pub type EachPart<'a> = dyn FnMut(Table, bool) -> Result<()> + 'a;

/// The rows of one form of file.
pub(super) trait Body: Send {
    /// Reads all rows.
    fn read(self: Box<Self>, plan: &[Reading], progress: &dyn Progress) -> Result<Table>;

    /// Hands the rows to `each` in order, a few at a time if the form allows it.
    fn stream(self: Box<Self>, plan: &[Reading], each: &mut EachPart) -> Result<()> {
        each(self.read(plan, &crate::basics::Silent)?, true)
    }
}

/// A table whose header has been found.
pub struct Reader {
    pub head: Head,
    body: Box<dyn Body>,
    label: String,
}

impl Reader {
    pub fn open(local: &Local, layout: &Layout, clues: &Clues) -> Result<Self> {
        let label = local.label.clone();
        let opened = local.open().and_then(|input| open_form(input, &label, layout, clues));
        let checked = opened.and_then(|(head, body)| limits::check_size(0, head.columns.len()).map(|()| (head, body)));
        let (head, body) = checked.map_err(|error| placed(error, &label))?;
        Ok(Self { head, body, label })
    }

    /// Reads all rows. The `plan` has an entry for each column.
    pub fn read(self, plan: &[Reading], progress: &dyn Progress) -> Result<Table> {
        self.body.read(plan, progress).map_err(|error| placed(error, &self.label))
    }

    /// Hands the rows to `each` in order; those of a text file in bounded memory.
    pub fn stream(self, plan: &[Reading], each: &mut EachPart) -> Result<()> {
        // An error of the caller's, such as a closed pipe, is not the file's fault.
        let mut callers = false;
        let outcome =
            self.body.stream(plan, &mut |table, is_last| each(table, is_last).inspect_err(|_| callers = true));
        outcome.map_err(|error| if callers { error } else { placed(error, &self.label) })
    }
}

fn placed(error: Error, label: &str) -> Error {
    if error.has_place() { error } else { error.at(label) }
}

fn open_form(input: Input, label: &str, layout: &Layout, clues: &Clues) -> Result<(Head, Box<dyn Body>)> {
    match input.form {
        Form::Text => text::open(input, label, layout, clues),
        #[cfg(feature = "formats")]
        Form::Parquet => super::parquet::open(input, label),
        #[cfg(feature = "formats")]
        Form::OldExcel => super::workbook::open(input.into_bytes()?, label, layout, clues),
        #[cfg(feature = "formats")]
        Form::Zip => {
            let bytes = input.into_bytes()?;
            match super::archive::lone_table(&bytes)? {
                Some(table) => text::open(table, label, layout, clues),
                None => super::workbook::open(bytes, label, layout, clues),
            }
        }
        #[cfg(not(feature = "formats"))]
        _ => Err(Error::input("a workbook, zip or Parquet file needs ksweep's `formats` feature")),
    }
}

/// Runs another crate's reader, which a damaged file may bring to panic.
#[cfg(feature = "formats")]
pub(super) fn guarded<T>(form: &str, read: impl FnOnce() -> Result<T>) -> Result<T> {
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(read));
    outcome.unwrap_or_else(|_| Err(Error::input(format!("is a damaged {form}"))))
}
