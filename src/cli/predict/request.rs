//! What `predict` and `neighbors` share: a model, new rows to read, and where the answers go.

use std::{
    fs::{self, File},
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
};

use ksweep::{
    Error, Result,
    dataset::{Batch, Delimiter, Layout, Source},
    model::Model,
};

use super::records::{Format, Records, Style};

/// The arguments of both commands.
#[derive(Debug, clap::Args)]
pub struct Request {
    /// The model.ksweep of a run
    pub model: PathBuf,
    /// The new rows: any table that a run can read, or - for standard input
    data: Option<String>,
    /// The form of the output [default: csv, or jsonl if --out ends in .jsonl]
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
    /// Reads the new rows, and writes the answers to each batch before the next is read.
    pub fn answer(&self, model: &Model, columns: Columns, answer: Answer) -> Result<()> {
        let source = self.source()?;
        let mut stream = |out: &mut dyn Write, place: &Path, guarded: bool| {
            let mut records = Records::new(out, place, Style { format: self.format(), guarded });
            let read = model.schema().read_rows(&source, &self.layout(), &mut |batch| {
                records.begin(|| columns(batch.ids.is_some()))?;
                answer(&batch, &mut records)
            });
            let outcome = read.and_then(|()| records.begin(|| columns(false)));
            if records.reader_left() { Ok(()) } else { outcome }
        };
        let Some(path) = &self.out else {
            return stream(&mut io::stdout().lock(), Path::new("standard output"), io::stdout().is_terminal());
        };
        self.protect_inputs(path, &source)?;
        replace(path, &mut |file| stream(file, path, self.format() == Format::Csv))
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
        if is_out(&self.model) || matches!(source, Source::File(data) if is_out(data)) {
            let refusal = Error::input("is read by this command, and would be overwritten");
            return Err(refusal.at(out.display()).help("name another file with --out"));
        }
        Ok(())
    }
}

/// Gives `path` what `write` writes. If that fails, an earlier file stays as it was.
fn replace(path: &Path, write: &mut dyn FnMut(&mut File) -> Result<()>) -> Result<()> {
    let refused = |error: io::Error| Error::input(format!("cannot be written: {error}")).at(path.display());
    let earlier = fs::metadata(path).ok();
    if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
        // A device or a named pipe is written to, never replaced.
        return write(&mut File::create(path).map_err(refused)?);
    }
    let behind_links = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = behind_links.parent().unwrap_or(path);
    let mut file = tempfile::Builder::new().make_in(folder, |new| File::create_new(new)).map_err(refused)?;
    if let Some(earlier) = earlier {
        file.as_file().set_permissions(earlier.permissions()).map_err(refused)?;
    }
    write(file.as_file_mut())?;
    file.persist(&behind_links).map(drop).map_err(|failed| Error::writing(path, &failed.error))
}
