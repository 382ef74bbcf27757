//! `ksweep export`: code for another library, and the training rows for it to learn from.

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use ksweep::{
    Result,
    dataset::{Decimal, Kind},
    model::{
        Model,
        export::{Export, Library, Replay},
    },
};

use super::{
    console,
    overwrite::protect_inputs,
    records::{Cell, Format, Records, Style},
};

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:
  ksweep export model.ksweep --to scikit-learn > model.py
  ksweep export model.ksweep --to csv > training.csv
  python model.py training.csv new.csv")]
pub struct Args {
    /// The model.ksweep of a run, or its folder
    model: PathBuf,
    /// What to print
    #[arg(long, value_enum)]
    to: Destination,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Destination {
    /// A Python program
    #[value(alias = "sklearn")]
    ScikitLearn,
    /// A Rust program
    Smartcore,
    /// A Rust program
    LinfaNn,
    /// The training rows, as those programs read them
    Csv,
}

/// Prints the code, and on standard error how its predictions may differ.
pub fn run(args: &Args) -> Result<()> {
    protect_inputs(None, &args.model, &[])?;
    let model = Model::load(&args.model)?;
    let library = match args.to {
        Destination::ScikitLearn => Library::ScikitLearn,
        Destination::Smartcore => Library::Smartcore,
        Destination::LinfaNn => Library::LinfaNn,
        Destination::Csv => return print_rows(&model),
    };
    let export = Export::new(&model, library)?;
    console::data(export.code().as_bytes())?;
    console::note(|_| format!("note: {}\n", export.caveat()));
    let replay = match export.replay() {
        Ok(Replay { rows, differing }) => {
            format!("{differing} of {rows} held-out rows get another prediction under {library}'s tie rules")
        }
        Err(error) => format!("not done, as {error}"),
    };
    console::note(|_| format!("replay: {replay}\n"));
    Ok(())
}

fn print_rows(model: &Model) -> Result<()> {
    let (training, mut out) = (model.training(), io::stdout().lock());
    let style = Style { format: Format::Csv, guarded: out.is_terminal() };
    let mut records = Records::new(&mut out, Path::new("standard output"), style);
    let names = training.schema.features.iter().map(|feature| &feature.name).chain([&training.schema.target]);
    let written = records.begin(|| names.cloned().collect()).and_then(|()| {
        records.write(training.row_numbers.len(), &|record, index| {
            for (feature, column) in training.schema.features.iter().zip(&training.features.columns) {
                match (&feature.kind, column.number(index as u32, 0)) {
                    // A program reads training rows and new rows alike, so a column keeps its decimal comma.
                    (Kind::Number(style), value) if style.decimal == Some(Decimal::Comma) && !value.is_nan() => {
                        record.push(Cell::Text(&value.to_string().replace('.', ",")));
                    }
                    _ => record.push_feature(feature, column, index as u32),
                }
            }
            record.push(training.target_of(index as u32).into());
        })
    });
    if records.reader_left() { Ok(()) } else { written }
}
