//! The files that a command on a saved model reads: the model, and new rows.

use std::{
    io::{self, IsTerminal},
    path::Path,
};

use ksweep::{
    Error, Model, Result,
    dataset::{Delimiter, Layout, Source},
};

/// What the user says of a table's layout.
#[derive(Debug, clap::Args)]
pub struct Detection {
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

impl Detection {
    pub fn layout(&self) -> Layout {
        let Self { columns, delimiter, encoding, sheet } = self;
        Layout { columns: columns.clone(), delimiter: *delimiter, encoding: encoding.clone(), sheet: sheet.clone() }
    }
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

/// Refuses an output that is the model or the data.
pub fn protect_inputs(out: &Path, model: &Path, source: &Source) -> Result<()> {
    let is_out = |input: &Path| out.canonicalize().is_ok_and(|out| input.canonicalize().is_ok_and(|it| it == out));
    if is_out(model) || is_out(&model.join("model.ksweep")) || matches!(source, Source::File(data) if is_out(data)) {
        let refusal = Error::input("is read by this command, and would be overwritten");
        return Err(refusal.at(out.display()).help("name another file with --out"));
    }
    Ok(())
}
