//! `ksweep export`: code for another library, and the training rows for it to learn from.

use std::{
    borrow::Cow,
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use ksweep::{
    Result,
    dataset::{Decimal, Kind},
    model::{
        Model, Training,
        export::{Export, Library, Replay},
    },
    sample::Column,
};

use super::{
    console,
    rows::{Format, Records, Style, push_features},
};

const EXAMPLES: &str = "Example:
  ksweep export model.ksweep --to scikit-learn > model.py
  ksweep export model.ksweep --to csv > training.csv
  python model.py training.csv new.csv";

/// The arguments of `ksweep export`.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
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

/// A program reads training rows and new rows alike, so columns that had a decimal comma become text that has it.
fn with_decimal_commas(training: &Training) -> Cow<'_, Training> {
    let mut changed = Cow::Borrowed(training);
    for (j, (feature, column)) in training.schema.features.iter().zip(&training.features.columns).enumerate() {
        if let (Kind::Number(style), Column::Numbers(values)) = (&feature.kind, column)
            && style.decimal == Some(Decimal::Comma)
        {
            let spell = |value: &f64| if value.is_nan() { String::new() } else { value.to_string().replace('.', ",") };
            changed.to_mut().schema.features[j].kind = Kind::Ordered(values.iter().map(spell).collect());
            changed.to_mut().features.columns[j] = Column::Numbers((0..values.len()).map(|row| row as f64).collect());
        }
    }
    changed
}

fn print_rows(model: &Model) -> Result<()> {
    let (training, mut out) = (&with_decimal_commas(model.training()), io::stdout().lock());
    let style = Style { format: Format::Csv, guarded: out.is_terminal() };
    let mut records = Records::new(&mut out, Path::new("standard output"), style);
    let names = training.schema.features.iter().map(|feature| &feature.name).chain([&training.schema.target]);
    let written = records.begin(|| names.cloned().collect()).and_then(|()| {
        records.write(training.row_numbers.len(), &|record, index| {
            push_features(record, training, index as u32);
            record.push(training.target_of(index as u32).into());
        })
    });
    if records.reader_left() { Ok(()) } else { written }
}
