//! What the commands on a saved model share: the model, new rows to read, and where the output goes.

use std::{
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
};

use ksweep::{
    Error, Model, Result,
    assess::wording::counted,
    basics::Advance,
    dataset::{BadLine, Batch, Delimiter, Layout, Source},
    model::replace_file,
};

use super::{
    console,
    overwrite::protect_inputs,
    progress::with_progress,
    records::{OutputFormat, RecordWriter, Style},
};

/// The bad lines that standard error shows, where the output has their errors too.
const MAX_ERRORS_SHOWN: usize = 10;

/// The arguments of `predict`, `neighbors` and `transform`.
#[derive(Debug, clap::Args)]
pub struct RowsArgs {
    /// The model.ksweep of a run, or its folder
    model: PathBuf,
    /// The new rows: any table that a run can read, or - for standard input
    data: Option<String>,
    /// The format of the output [default: csv, or jsonl if --out ends in .jsonl]
    #[arg(long, value_enum)]
    pub format: Option<OutputFormat>,
    /// Write to this file, not to standard output. Text in a CSV file is made safe for spreadsheets
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    detection: Detection,
}

/// The names of the output's columns, given whether the new rows have ids.
type ColumnNames<'a> = &'a dyn Fn(bool) -> Vec<String>;
/// Writes the records for some new rows, and tells what fraction of them it has done.
type WriteAnswers<'a> = &'a mut dyn FnMut(&Batch, &mut RecordWriter, Advance) -> Result<()>;
type EachBatch<'a> = &'a mut dyn FnMut(Result<Batch, BadLine>, Advance) -> Result<()>;

impl RowsArgs {
    pub fn load_model(&self) -> Result<Model> {
        load_model(&self.model, self.data.as_deref())
    }

    /// Reads the new rows, and writes the answers to each batch before the next is read. A bad line of JSON Lines
    /// gets a record too, and is an error only at the end.
    pub fn answer(&self, model: &Model, step: &str, columns: ColumnNames, answer: WriteAnswers) -> Result<()> {
        let source = self.source()?;
        let mut bad_lines = 0;
        let unanswered = |lines: usize| {
            let cause = format!("{} could not be processed", counted(lines, "line"));
            Error::input(cause).at(&source).help("see the errors above")
        };
        let mut stream = |out: &mut dyn Write, place: &Path, guarded: bool| {
            let mut records = RecordWriter::new(out, place, Style { format: self.format(), guarded });
            let mut answered = 0;
            let read = self.read(model, step, &source, &mut |part, advance| match part {
                Ok(batch) => {
                    answered += batch.features.rows();
                    records.begin(|| columns(batch.ids.is_some()))?;
                    answer(&batch, &mut records, advance)
                }
                Err(BadLine { row, error }) => {
                    bad_lines += 1;
                    advance(1.0);
                    // A caller that never reads standard error would in the end be stopped by it.
                    if bad_lines <= MAX_ERRORS_SHOWN || self.format() == OutputFormat::Csv {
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
            Some(path) => replace_file(path, &mut |file| stream(file, path, self.format() == OutputFormat::Csv))?,
        }
        if bad_lines > 0 { Err(unanswered(bad_lines)) } else { Ok(()) }
    }

    /// Hands on the new rows under a progress bar, unless the terminal is in use for the rows or their records.
    pub fn read(&self, model: &Model, step: &str, source: &Source, each: EachBatch) -> Result<Vec<String>> {
        let is_typed = *source == Source::Stdin && io::stdin().is_terminal();
        with_progress(is_typed || (self.out.is_none() && io::stdout().is_terminal()), |progress| {
            progress.begin("Reading", 0);
            let mut done = None;
            model.schema().read_stream(source, &self.detection.layout(), &mut |part, reached| {
                if done.is_none() {
                    progress.begin_parts(step, usize::from(reached.is_some()));
                }
                let size = reached.unwrap_or(0.0) - done.replace(reached.unwrap_or(0.0)).unwrap_or(0.0);
                each(part, &|fraction| progress.advance_part(size * fraction))
            })
        })
    }

    /// Where the new rows come from, once it is known that the output overwrites no input.
    pub fn source(&self) -> Result<Source> {
        let source = source(self.data.as_deref())?;
        protect_inputs(self.out.as_deref(), &self.model, std::slice::from_ref(&source))?;
        Ok(source)
    }

    fn format(&self) -> OutputFormat {
        let extension = self.out.as_deref().and_then(Path::extension);
        let named_jsonl = extension.is_some_and(|extension| extension == "jsonl" || extension == "ndjson");
        self.format.unwrap_or(if named_jsonl { OutputFormat::Jsonl } else { OutputFormat::Csv })
    }
}

/// A table's layout, where it cannot be detected. It comes last among a command's options, as its heading runs on.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "File format (detected by default)")]
pub struct Detection {
    /// Names for the columns, if DATA has no header
    #[arg(long, value_name = "A,B,...", value_delimiter = ',')]
    columns: Option<Vec<String>>,
    /// The delimiter: one character, "tab" or "spaces"
    #[arg(long)]
    delimiter: Option<Delimiter>,
    /// The text's encoding, such as windows-1252
    #[arg(long)]
    encoding: Option<String>,
    /// A workbook's sheet, by name or by number from 1
    #[arg(long)]
    sheet: Option<String>,
}

impl Detection {
    pub fn layout(&self) -> Layout {
        let Self { columns, delimiter, encoding, sheet } = self;
        Layout { columns: columns.clone(), delimiter: *delimiter, encoding: encoding.clone(), sheet: sheet.clone() }
    }
}

/// Hands `each` so many of the batch's rows at a time.
pub fn in_chunks(
    batch: &Batch,
    size: usize,
    advance: Advance,
    mut each: impl FnMut(&[u32]) -> Result<()>,
) -> Result<()> {
    let all = batch.features.all_rows();
    all.chunks(size).try_for_each(|rows| each(rows).map(|()| advance(rows.len() as f64 / all.len() as f64)))
}

/// `data` is the argument that follows the model.
pub fn load_model(model: &Path, data: Option<&str>) -> Result<Model> {
    let is_swapped = data.is_some_and(|data| data.ends_with(".ksweep"));
    let with_help =
        |error: Error| if is_swapped { error.help("name the model first, and then the new rows") } else { error };
    Model::load(model).map_err(with_help)
}

pub fn source(data: Option<&str>) -> Result<Source> {
    match data {
        None if io::stdin().is_terminal() => {
            Err(Error::input("no new rows were given").help("name their file after the model, or pipe them in"))
        }
        None | Some("-") => Ok(Source::Stdin),
        Some(written) => Ok(Source::new(written, Path::new(""))),
    }
}
