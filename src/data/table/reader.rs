//! Opens a table in whichever format it has, and reads its rows.

use super::{Body, Format, Head, Hints, Input, Layout, Lines, Local, Reading, Table, body::EachTable, limits, text};
use crate::{Error, Result, basics::Progress};

/// A table whose header has been found.
pub struct Reader {
    pub head: Head,
    body: Box<dyn Body>,
    label: String,
}

/// New rows, which need not be read as one table.
pub enum Opened {
    Table(Reader),
    Lines(Lines),
}

impl Opened {
    /// Waits for no more than the first line of JSON Lines.
    pub fn new(local: &Local, layout: &Layout, hints: &Hints) -> Result<Self> {
        if layout.encoding.is_some() || local.path.as_ref().is_some_and(|path| path.is_dir()) {
            return Reader::open(local, layout, hints).map(Self::Table);
        }
        let label = &local.label;
        let mut lines = Lines::new(local.open().map_err(|error| placed(error, &local.label))?);
        let is_named = [".jsonl", ".ndjson"].iter().any(|end| label.trim_end_matches(".gz").ends_with(end));
        if lines.are_records(is_named).map_err(|error| placed(error, label))? {
            return Ok(Self::Lines(lines));
        }
        Reader::of(open_input(lines.into_input(), label, layout, hints), label).map(Self::Table)
    }
}

impl Reader {
    pub fn open(local: &Local, layout: &Layout, hints: &Hints) -> Result<Self> {
        #[cfg(feature = "formats")]
        if let Some(folder) = local.path.as_ref().filter(|path| path.is_dir()) {
            return Self::of(super::parquet::folder::open(folder), &local.label);
        }
        Self::of(local.open().and_then(|input| open_input(input, &local.label, layout, hints)), &local.label)
    }

    fn of(opened: Result<(Head, Box<dyn Body>)>, label: &str) -> Result<Self> {
        let checked = opened.and_then(|(head, body)| limits::check_size(0, head.columns.len()).map(|()| (head, body)));
        let (head, body) = checked.map_err(|error| placed(error, label))?;
        Ok(Self { head, body, label: label.to_owned() })
    }

    /// Reads all rows. The `plan` has an entry for each column.
    pub fn read(self, plan: &[Reading], progress: &dyn Progress) -> Result<Table> {
        self.body.read(plan, progress).map_err(|error| placed(error, &self.label))
    }

    /// Hands the rows to `each` in order; those of a text file in bounded memory.
    pub fn stream(self, plan: &[Reading], each: &mut EachTable) -> Result<()> {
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

fn open_input(input: Input, label: &str, layout: &Layout, hints: &Hints) -> Result<(Head, Box<dyn Body>)> {
    match input.format {
        Format::Text => text::open(input, label, layout, hints),
        Format::Npy => super::npy::open(input, label),
        #[cfg(feature = "formats")]
        Format::Parquet => super::parquet::open(input, label),
        #[cfg(feature = "formats")]
        Format::OldExcel => super::workbook::open(input.into_bytes()?.into(), label, layout, hints),
        #[cfg(feature = "formats")]
        Format::Zip => {
            let bytes = input.into_bytes()?.into();
            match super::archive::lone_table(&bytes)? {
                Some(table) => text::open(table, label, layout, hints),
                None => super::workbook::open(bytes, label, layout, hints),
            }
        }
        #[cfg(not(feature = "formats"))]
        _ => Err(Error::input("a workbook, zip or Parquet file needs ksweep's `formats` feature")),
    }
}
