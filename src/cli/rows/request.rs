//! What `predict`, `neighbors` and `transform` share: a model, new rows to read, and where the answers go.

use std::{
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
};

use ksweep::{
    Error, Result,
    dataset::{BadLine, Batch, Source},
    model::{Model, replace_file},
    wording::counted,
};

use super::{
    files::{self, Detection},
    records::{Format, Records, Style},
};
use crate::cli::console;

/// The bad lines that standard error shows, where the output has their errors too.
const MOST_ERRORS_SHOWN: usize = 10;

/// The arguments of these commands.
#[derive(Debug, clap::Args)]
pub struct Request {
    /// The model.ksweep of a run, or its folder
    model: PathBuf,
    /// The new rows: any table that a run can read, or - for standard input
    data: Option<String>,
    /// The format of the output [default: csv, or jsonl if --out ends in .jsonl]
    #[arg(long, value_enum)]
    pub format: Option<Format>,
    /// Write to this file, not to standard output. Text in a CSV file is made safe for spreadsheets
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub detection: Detection,
}

/// The names of the output's columns, given whether the new rows have ids.
type Columns<'a> = &'a dyn Fn(bool) -> Vec<String>;
/// Writes the records for some new rows.
type Answer<'a> = &'a mut dyn FnMut(&Batch, &mut Records) -> Result<()>;

impl Request {
    pub fn load_model(&self) -> Result<Model> {
        files::load_model(&self.model, self.data.as_deref())
    }

    /// Reads the new rows, and writes the answers to each batch before the next is read. A bad line of JSON Lines
    /// gets a record too, and is an error only at the end.
    pub fn answer(&self, model: &Model, columns: Columns, answer: Answer) -> Result<()> {
        let (source, mut bad_lines) = (self.source()?, 0);
        let unanswered = |lines: usize| {
            let cause = format!("{} could not be answered", counted(lines, "line"));
            Error::input(cause).at(&source).help("see the errors above")
        };
        let mut stream = |out: &mut dyn Write, place: &Path, guarded: bool| {
            let (mut records, mut answered) = (Records::new(out, place, Style { format: self.format(), guarded }), 0);
            let read = model.schema().read_stream(&source, &self.detection.layout(), &mut |part| match part {
                Ok(batch) => {
                    answered += batch.features.rows();
                    records.begin(|| columns(batch.ids.is_some()))?;
                    answer(&batch, &mut records)
                }
                Err(BadLine { row, error }) => {
                    bad_lines += 1;
                    // A caller that never reads standard error would in the end be stopped by it.
                    if bad_lines <= MOST_ERRORS_SHOWN || self.format() == Format::Csv {
                        console::error(&error);
                    }
                    records.write_error(row, &error)
                }
            });
            if records.reader_left() {
                return Ok(());
            }
            read?.iter().for_each(|remark| console::remark(remark));
            // A file of nothing but errors replaces no earlier one.
            if answered == 0 && bad_lines > 0 { Err(unanswered(bad_lines)) } else { Ok(()) }
        };
        match &self.out {
            None => stream(&mut io::stdout().lock(), Path::new("standard output"), io::stdout().is_terminal())?,
            Some(path) => replace_file(path, &mut |file| stream(file, path, self.format() == Format::Csv))?,
        }
        if bad_lines > 0 { Err(unanswered(bad_lines)) } else { Ok(()) }
    }

    /// Where the new rows come from, once it is known that the output overwrites no input.
    pub fn source(&self) -> Result<Source> {
        let source = files::source(self.data.as_deref())?;
        self.out.iter().try_for_each(|out| files::protect_inputs(out, &self.model, &source))?;
        Ok(source)
    }

    fn format(&self) -> Format {
        let extension = self.out.as_deref().and_then(Path::extension);
        let named_jsonl = extension.is_some_and(|extension| extension == "jsonl" || extension == "ndjson");
        self.format.unwrap_or(if named_jsonl { Format::Jsonl } else { Format::Csv })
    }
}
