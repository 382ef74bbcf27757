//! `ksweep export`: code for another library, and the training rows for it to learn from.

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use ksweep::{
    Result,
    dataset::{Decimal, Feature, Value},
    model::{
        Model,
        export::{Export, Library, Replay},
    },
};

use super::{
    console,
    overwrite::protect_inputs,
    records::{OutputCell, OutputFormat, OutputRecord, RecordWriter, Style},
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

/// Prints the training rows so that `predict` and the programs read them as the model holds them.
fn print_rows(model: &Model) -> Result<()> {
    let training = model.training();
    let mut out = io::stdout().lock();
    let style = Style { format: OutputFormat::Csv, guarded: out.is_terminal() };
    let mut records = RecordWriter::new(&mut out, Path::new("standard output"), style);
    let weight = training.schema.weight.as_ref().zip(training.target.weights.as_ref());
    let names = training.schema.sources().map(|source| &source.name).chain(training.schema.target_names());
    let names = names.chain(weight.map(|(column, _)| &column.name));
    let written = records.begin(|| names.cloned().collect()).and_then(|()| {
        records.write_wide(training.row_numbers.len(), training.features.width(), &|record, row| {
            for (feature, column) in training.schema.features.iter().zip(&training.features.columns) {
                let mut sources = feature.sources().iter();
                feature.write(column, row as u32, &mut |value| push_value(record, sources.next(), value));
            }
            training.targets_of(row as u32).for_each(|target| record.push(target.into()));
            weight.iter().for_each(|(_, weights)| record.push(OutputCell::Number(weights[row])));
        })
    });
    if records.reader_left() { Ok(()) } else { written }
}

/// A program reads training rows and new rows alike, so a column keeps its decimal comma.
fn push_value(record: &mut OutputRecord, source: Option<&Feature>, value: Value) {
    let decimal = source.and_then(|source| source.kind.number_style()?.decimal);
    match value {
        Value::Number(number) if decimal == Some(Decimal::Comma) && !number.is_nan() => {
            let text = number.to_string().replace('.', ",");
            // 1,234 could be thousands, and 1,2340 cannot.
            let is_ambiguous = text.split_once(',').is_some_and(|(_, places)| places.len() == 3);
            record.push(OutputCell::Text(&if is_ambiguous { text + "0" } else { text }));
        }
        _ => record.push(value.into()),
    }
}
