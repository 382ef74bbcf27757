//! `ksweep evaluate`: a saved model's scores on new rows, and their drift.

use std::path::PathBuf;

use ksweep::{Result, basics::printable, dataset::Unlabelled, report};

use super::{
    console,
    overwrite::protect_inputs,
    progress::with_progress,
    rows::{Detection, load_model, source},
    run::requirements_met,
};

const EXAMPLES: &str = "Examples:
  ksweep evaluate reports/sales/model.ksweep march.csv
  ksweep evaluate model.ksweep march.csv --json --out reports/march

Exit status 3 means that the new rows miss an evaluate.require of the model's run.";

/// The arguments of `ksweep evaluate`.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The model.ksweep of a run, or its folder
    model: PathBuf,
    /// The new rows, or - for standard input. Without the target's column, only their drift is tested
    data: Option<String>,
    /// Print JSON in place of the summary
    #[arg(long)]
    json: bool,
    /// Write evaluation.html and evaluation.json to this folder
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    out: Option<PathBuf>,
    #[command(flatten)]
    detection: Detection,
}

/// Returns whether every requirement was met.
pub fn run(args: &Args) -> Result<bool> {
    let model = load_model(&args.model, args.data.as_deref())?;
    let sources = [source(args.data.as_deref())?];
    // The folder of --out keeps any file that is no evaluation.
    protect_inputs(None, &args.model, &sources)?;
    let mut evaluation = with_progress(false, |progress| {
        let rows = model.schema().read_labelled(&sources, &args.detection.layout(), Unlabelled::Keep, progress)?;
        model.evaluate(&rows, progress).map_err(|error| error.at(&sources[0]))
    })?;
    evaluation.model = Some(args.model.display().to_string());
    evaluation.file = Some(sources[0].to_string());
    if args.json {
        console::data(&report::evaluation_json(&evaluation))?;
    } else {
        console::result(|colour| report::evaluation_summary(&evaluation, colour))?;
    }
    evaluation.notes.iter().for_each(|note| console::remark(note));
    if let Some(folder) = &args.out {
        let page = report::write_evaluation(folder, &evaluation)?;
        console::note(|_| format!("\nReport: {}\n", printable(&page.to_string_lossy())));
    }
    Ok(requirements_met(&sources[0].to_string(), &evaluation.requirements, "score"))
}
