//! Records under named columns, as CSV or JSON Lines.

use std::{
    borrow::Cow,
    io::{ErrorKind, Write},
    ops::Range,
    path::Path,
};

use ksweep::{Error, Result, basics::printable, dataset::Value, model::Outcome, report::spreadsheet_safe};

/// About so many cells are formatted by one thread at a time.
const CELLS_PER_BLOCK: usize = 1 << 14;
/// So many blocks are held before they are written, however many and wide the records are.
const BLOCKS_AT_ONCE: usize = 64;

/// The format of the output.
#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum OutputFormat {
    /// A header, then a line for each record
    Csv,
    /// A JSON object on each line
    Jsonl,
}

/// How records are written.
#[derive(Debug, Clone, Copy)]
pub struct Style {
    pub format: OutputFormat,
    /// Whether a spreadsheet or a terminal may get them, and could take users' text for a command.
    pub guarded: bool,
}

/// One value of a record.
#[derive(Debug, Clone, Copy)]
pub enum OutputCell<'a> {
    Text(&'a str),
    /// Written as missing unless it is finite.
    Number(f64),
    Vector(&'a [f64]),
    Whole(u64),
    Flag(bool),
    Missing,
}

impl<'a> From<Outcome<'a>> for OutputCell<'a> {
    fn from(outcome: Outcome<'a>) -> Self {
        match outcome {
            Outcome::Class(name) => Self::Text(name),
            Outcome::Number(value) => Self::Number(value),
        }
    }
}

impl<'a> From<Value<'a>> for OutputCell<'a> {
    fn from(value: Value<'a>) -> Self {
        match value {
            Value::Number(number) => Self::Number(number),
            Value::Text(text) => Self::Text(text),
            Value::Vector(entries) => Self::Vector(entries),
        }
    }
}

/// A stream of records.
pub struct RecordWriter<'a> {
    out: &'a mut dyn Write,
    place: &'a Path,
    style: Style,
    /// What stands before each cell of a record. Empty until the columns are known.
    leads: Vec<Vec<u8>>,
    reader_left: bool,
}

/// Adds the cells of the record with this index, one for each column.
type Fill<'a> = &'a (dyn Fn(&mut OutputRecord, usize) + Sync);

impl<'a> RecordWriter<'a> {
    pub fn new(out: &'a mut dyn Write, place: &'a Path, style: Style) -> Self {
        Self { out, place, style, leads: Vec::new(), reader_left: false }
    }

    /// Names the columns, unless they are named already.
    pub fn begin(&mut self, columns: impl FnOnce() -> Vec<String>) -> Result<()> {
        if !self.leads.is_empty() {
            return Ok(());
        }
        let columns = columns();
        let style = self.style;
        self.leads = columns.iter().enumerate().map(|(i, name)| style.lead(name, i == 0)).collect();
        match style.format {
            OutputFormat::Csv => {
                self.write(1, &|record, _| columns.iter().for_each(|name| record.push(OutputCell::Text(name))))
            }
            OutputFormat::Jsonl => Ok(()),
        }
    }

    /// Writes `count` records, which are formatted on all threads.
    pub fn write(&mut self, count: usize, fill: Fill) -> Result<()> {
        self.write_wide(count, 0, fill)
    }

    /// The same, where the vectors in a record have about so many entries.
    pub fn write_wide(&mut self, count: usize, entries: usize, fill: Fill) -> Result<()> {
        let size = CELLS_PER_BLOCK.div_ceil(self.leads.len() + entries);
        let blocks: Vec<_> = (0..count).step_by(size).map(|start| start..count.min(start + size)).collect();
        for blocks in blocks.chunks(BLOCKS_AT_ONCE) {
            let style = self.style;
            let leads = &self.leads;
            let format = |block: &Range<usize>| style.format_block(leads, block.clone(), fill);
            let texts: Vec<_> = crate::basics::parallel::map(blocks, format);
            if let Err(error) = texts.iter().try_for_each(|text| self.out.write_all(text)) {
                self.reader_left = error.kind() == ErrorKind::BrokenPipe;
                return Err(Error::writing(self.place, &error));
            }
        }
        Ok(())
    }

    /// Writes the record of a row that has no answer: its number, and in JSON the error.
    pub fn write_error(&mut self, row: u64, error: &Error) -> Result<()> {
        let names = ["row", "error"].into_iter().enumerate();
        let (leads, message): (Vec<_>, _) = match self.style.format {
            OutputFormat::Csv => (self.leads.clone(), None),
            OutputFormat::Jsonl => {
                (names.map(|(i, name)| self.style.lead(name, i == 0)).collect(), Some(error.to_string()))
            }
        };
        let others = leads.len() - 1;
        let usual = std::mem::replace(&mut self.leads, leads);
        let written = self.write(1, &|record, _| {
            record.push(OutputCell::Whole(row));
            (0..others).for_each(|_| record.push(message.as_deref().map_or(OutputCell::Missing, OutputCell::Text)));
        });
        self.leads = usual;
        written
    }

    /// Whether the other end of a pipe has closed it, as `head` does.
    pub fn reader_left(&self) -> bool {
        self.reader_left
    }
}

/// A record that is being written.
pub struct OutputRecord<'a> {
    bytes: &'a mut Vec<u8>,
    leads: std::slice::Iter<'a, Vec<u8>>,
    style: Style,
}

impl OutputRecord<'_> {
    /// Adds the next column's cell.
    pub fn push(&mut self, cell: OutputCell) {
        let bytes = &mut *self.bytes;
        bytes.extend_from_slice(self.leads.next().expect("a record has one cell for each column"));
        match cell {
            OutputCell::Text(text) => self.style.put_text(bytes, text),
            OutputCell::Vector(entries) => {
                let quote: &[u8] = if self.style.format == OutputFormat::Csv { b"\"" } else { b"" };
                bytes.extend_from_slice(quote);
                serde_json::to_writer(&mut *bytes, entries).expect(IN_MEMORY);
                bytes.extend_from_slice(quote);
            }
            OutputCell::Whole(value) => bytes.extend_from_slice(itoa::Buffer::new().format(value).as_bytes()),
            OutputCell::Number(value) if value == value as i32 as f64 => {
                bytes.extend_from_slice(itoa::Buffer::new().format(value as i32).as_bytes());
            }
            OutputCell::Number(value) if value.is_finite() => serde_json::to_writer(bytes, &value).expect(IN_MEMORY),
            OutputCell::Flag(flag) => bytes.extend_from_slice(if flag { b"true" } else { b"false" }),
            OutputCell::Number(_) | OutputCell::Missing if self.style.format == OutputFormat::Jsonl => {
                bytes.extend_from_slice(b"null")
            }
            OutputCell::Number(_) | OutputCell::Missing => {}
        }
    }
}

const IN_MEMORY: &str = "memory takes any write";

impl Style {
    fn lead(self, column: &str, first: bool) -> Vec<u8> {
        if self.format == OutputFormat::Csv {
            return if first { Vec::new() } else { vec![b','] };
        }
        let mut lead = vec![if first { b'{' } else { b',' }];
        self.put_text(&mut lead, column);
        lead.push(b':');
        lead
    }

    fn format_block(self, leads: &[Vec<u8>], block: Range<usize>, fill: Fill) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(block.len() * leads.len() * 8);
        for i in block {
            fill(&mut OutputRecord { bytes: &mut bytes, leads: leads.iter(), style: self }, i);
            bytes.extend_from_slice(if self.format == OutputFormat::Csv { b"\n" } else { b"}\n" });
        }
        bytes
    }

    fn put_text(self, bytes: &mut Vec<u8>, text: &str) {
        let text = match (self.guarded, self.format) {
            (false, _) => Cow::Borrowed(text),
            (true, OutputFormat::Csv) => spreadsheet_safe(text),
            (true, OutputFormat::Jsonl) => printable(text),
        };
        match self.format {
            OutputFormat::Jsonl => serde_json::to_writer(bytes, &*text).expect(IN_MEMORY),
            OutputFormat::Csv if text.contains([',', '"', '\n', '\r']) => {
                write!(bytes, "\"{}\"", text.replace('"', "\"\"")).expect(IN_MEMORY);
            }
            OutputFormat::Csv => bytes.extend_from_slice(text.as_bytes()),
        }
    }
}
