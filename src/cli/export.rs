//! `ksweep export`: an ONNX graph, or code for another library and the training rows for it to learn from.

use std::{
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
};

use ksweep::{
    Error, Result,
    dataset::{Decimal, Feature, Value},
    model::{
        Model,
        export::{Export, Library, Onnx, Replay},
        replace_file,
    },
};

use super::{
    console,
    overwrite::protect_inputs,
    records::{OutputCell, OutputFormat, OutputRecord, RecordWriter, Style},
};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  ksweep export model.ksweep --to onnx --out model.onnx
  ksweep export model.ksweep --to scikit-learn > model.py
  ksweep export model.ksweep --to csv > training.csv
  python model.py training.csv new.csv")]
pub struct Args {
    /// The model.ksweep of a run, or its folder
    model: PathBuf,
    /// What to write
    #[arg(long, value_enum)]
    to: Destination,
    /// Write to this file, not to standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Destination {
    /// The whole model, for ONNX Runtime in any language
    Onnx,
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

/// Writes the export, and on standard error how its predictions may differ.
pub fn run(args: &Args) -> Result<()> {
    protect_inputs(args.out.as_deref(), &args.model, &[])?;
    let model = Model::load(&args.model)?;
    let library = match args.to {
        Destination::ScikitLearn => Library::ScikitLearn,
        Destination::Smartcore => Library::Smartcore,
        Destination::LinfaNn => Library::LinfaNn,
        Destination::Onnx => return write_onnx(&model, args),
        Destination::Csv => return args.write(&mut |out, place, guarded| write_rows(&model, out, place, guarded)),
    };
    let export = Export::new(&model, library)?;
    args.write_bytes(export.code().as_bytes())?;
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

fn write_onnx(model: &Model, args: &Args) -> Result<()> {
    if args.out.is_none() && io::stdout().is_terminal() {
        return Err(Error::input("an ONNX file is binary, and cannot be shown").help("name a file with --out"));
    }
    let onnx = Onnx::new(model)?;
    let replay = onnx.replay();
    args.write_bytes(&onnx.into_bytes())?;
    console::remark(&match replay {
        Some(Replay { rows, differing: differing @ 1.. }) => format!(
            "{differing} of {rows} training rows tie with so many others that the graph weighs them equally, without \
             kriging. Predictions for rows like these may differ."
        ),
        _ => "the graph follows ksweep's rules, also for ties. It holds the training rows.".to_owned(),
    });
    Ok(())
}

/// Takes where to write, its name, and whether that is a terminal.
type WriteTo<'a> = &'a mut dyn FnMut(&mut dyn Write, &Path, bool) -> Result<()>;

impl Args {
    fn write(&self, write: WriteTo) -> Result<()> {
        match &self.out {
            Some(path) => replace_file(path, &mut |file| write(file, path, false)),
            None => write(&mut io::stdout().lock(), Path::new("standard output"), io::stdout().is_terminal()),
        }
    }

    fn write_bytes(&self, bytes: &[u8]) -> Result<()> {
        match &self.out {
            Some(path) => {
                replace_file(path, &mut |file| file.write_all(bytes).map_err(|error| Error::writing(path, &error)))
            }
            None => console::data(bytes),
        }
    }
}

/// Writes the training rows so that `predict` and the programs read them as the model holds them.
fn write_rows(model: &Model, out: &mut dyn Write, place: &Path, guarded: bool) -> Result<()> {
    let training = model.training();
    let mut records = RecordWriter::new(out, place, Style { format: OutputFormat::Csv, guarded });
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
