//! What `predict` and `neighbors` share: a model, new rows to read, and where the answers go.

use std::{
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
};

use ksweep::{
    Error, Result,
    basics::printable,
    dataset::{Batch, Delimiter, Layout, Source},
    model::{Model, replace_file},
};

use super::records::{Format, Records, Style};
use crate::cli::console;

/// The arguments of both commands.
#[derive(Debug, clap::Args)]
pub struct Request {
    /// The model.ksweep of a run, or its folder
    model: PathBuf,
    /// The new rows: any table that a run can read, or - for standard input
    data: Option<String>,
    /// The format of the output [default: csv, or jsonl if --out ends in .jsonl]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write to this file, not to standard output. Text in a CSV file is made safe for spreadsheets
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Names for the columns, if DATA has no header
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', help_heading = "Where detection cannot decide")]
    columns: Option<Vec<String>>,
    /// What stands between cells: one character, "tab" or "spaces"
    #[arg(long, help_heading = "Where detection cannot decide")]
    delimiter: Option<Delimiter>,
    /// The text's encoding, such as windows-1252
    #[arg(long, help_heading = "Where detection cannot decide")]
    encoding: Option<String>,
    /// A workbook's sheet, by name or by number from 1
    #[arg(long, help_heading = "Where detection cannot decide")]
    sheet: Option<String>,
}

/// The names of the output's columns, given whether the new rows have ids.
type Columns<'a> = &'a dyn Fn(bool) -> Vec<String>;
/// Writes the records for some new rows.
type Answer<'a> = &'a mut dyn FnMut(&Batch, &mut Records) -> Result<()>;

impl Request {
    pub fn load_model(&self) -> Result<Model> {
        let is_swapped = self.data.as_ref().is_some_and(|data| data.ends_with(".ksweep"));
        let with_help =
            |error: Error| if is_swapped { error.help("name the model first, and then the new rows") } else { error };
        Model::load(&self.model).map_err(with_help)
    }

    /// Reads the new rows, and writes the answers to each batch before the next is read.
    pub fn answer(&self, model: &Model, columns: Columns, answer: Answer) -> Result<()> {
        let source = self.source()?;
        let mut stream = |out: &mut dyn Write, place: &Path, guarded: bool| {
            let mut records = Records::new(out, place, Style { format: self.format(), guarded });
            let read = model.schema().read_rows(&source, &self.layout(), &mut |batch| {
                records.begin(|| columns(batch.ids.is_some()))?;
                answer(&batch, &mut records)
            });
            let note = |remark: &String| console::note(|_| format!("note: {}\n", printable(remark)));
            let outcome = read.map(|remarks| remarks.iter().for_each(note));
            if records.reader_left() { Ok(()) } else { outcome }
        };
        let Some(path) = &self.out else {
            return stream(&mut io::stdout().lock(), Path::new("standard output"), io::stdout().is_terminal());
        };
        self.protect_inputs(path, &source)?;
        replace_file(path, &mut |file| stream(file, path, self.format() == Format::Csv))
    }

    fn source(&self) -> Result<Source> {
        match self.data.as_deref() {
            None if io::stdin().is_terminal() => {
                Err(Error::input("no new rows were given").help("name their file after the model, or pipe them in"))
            }
            None | Some("-") => Ok(Source::Stdin),
            Some(written) => Ok(Source::new(written, Path::new(""))),
        }
    }

    fn layout(&self) -> Layout {
        let Self { columns, delimiter, encoding, sheet, .. } = self;
        Layout { columns: columns.clone(), delimiter: *delimiter, encoding: encoding.clone(), sheet: sheet.clone() }
    }

    fn format(&self) -> Format {
        let extension = self.out.as_deref().and_then(Path::extension);
        let named_jsonl = extension.is_some_and(|extension| extension == "jsonl" || extension == "ndjson");
        self.format.unwrap_or(if named_jsonl { Format::Jsonl } else { Format::Csv })
    }

    fn protect_inputs(&self, out: &Path, source: &Source) -> Result<()> {
        let is_out = |input: &Path| out.canonicalize().is_ok_and(|out| input.canonicalize().is_ok_and(|it| it == out));
        if is_out(&self.model)
            || is_out(&self.model.join("model.ksweep"))
            || matches!(source, Source::File(data) if is_out(data))
        {
            let refusal = Error::input("is read by this command, and would be overwritten");
            return Err(refusal.at(out.display()).help("name another file with --out"));
        }
        Ok(())
    }
}
