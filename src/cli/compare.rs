//! `ksweep compare`: whether a new model is better than the one in use, on the same rows.

use std::path::PathBuf;

use ksweep::{
    Error, Model, Result,
    assess::wording::comparison::cautions,
    basics::printable,
    dataset::{Source, Unlabelled},
    report,
    results::Change,
};

use super::{
    console,
    overwrite::protect_inputs,
    progress::with_progress,
    rows::{Detection, source},
};

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:
  ksweep compare live.ksweep next.ksweep april.csv && mv next.ksweep live.ksweep

Exit status 3 means that NEW is significantly worse by the first metric of OLD's run.")]
pub struct Args {
    /// The model in use: the model.ksweep of a run, or its folder
    old: PathBuf,
    /// The model that may replace it
    new: PathBuf,
    /// A file of rows with their targets, which neither model was trained on
    data: String,
    /// Print JSON in place of the summary
    #[arg(long)]
    json: bool,
    /// Write comparison.html and comparison.json to this folder
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    out: Option<PathBuf>,
    #[command(flatten)]
    detection: Detection,
}

/// Returns whether the new model is no worse.
pub fn run(args: &Args) -> Result<bool> {
    let (old, new) = (Model::load(&args.old)?, Model::load(&args.new)?);
    old.check_comparable(&new)?;
    let sources = [source(Some(&args.data))?];
    if sources[0] == Source::Stdin {
        return Err(
            Error::input("each model reads the rows, so they cannot come from standard input").help("name a file")
        );
    }
    [&args.old, &args.new].into_iter().try_for_each(|model| protect_inputs(None, model, &sources))?;
    let mut comparison = with_progress(false, |progress| {
        let read = |model: &Model| {
            model.schema().read_labelled(&sources, &args.detection.layout(), Unlabelled::Drop, progress)
        };
        ksweep::compare((&old, &read(&old)?), (&new, &read(&new)?), progress).map_err(|error| error.at(&sources[0]))
    })?;
    comparison.files = Some([args.old.display().to_string(), args.new.display().to_string(), sources[0].to_string()]);
    if args.json {
        console::data(&report::comparison_json(&comparison))?;
        cautions(&comparison).for_each(|caution| console::remark(&caution));
    } else {
        console::result(|colour| report::comparison_summary(&comparison, colour))?;
    }
    comparison.notes.iter().for_each(|note| console::remark(note));
    if let Some(folder) = &args.out {
        let page = report::write_comparison(folder, &comparison)?;
        console::note(|_| format!("\nReport: {}\n", printable(&page.to_string_lossy())));
    }
    Ok(comparison.primary.change != Some(Change::Worse))
}
