//! `ksweep refit`: a model's settings, fitted on its rows and new ones.

use std::path::PathBuf;

use ksweep::{
    Result,
    assess::wording::{count, counted, estimate_of},
    basics::printable,
    dataset::Unlabelled,
    model::{KnownRows, Refit},
};

use super::{
    console,
    overwrite::protect_inputs,
    progress::with_progress,
    rows::{Detection, load_model, source},
};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  ksweep refit reports/sales/model.ksweep march.csv april.csv --out april.ksweep
  ksweep refit model.ksweep all-so-far.csv --skip-known --out next.ksweep")]
pub struct Args {
    /// The model.ksweep of a run, or its folder
    model: PathBuf,
    /// Tables of new rows with their targets, or - for standard input
    #[arg(required = true)]
    data: Vec<String>,
    /// The new model file
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Leave out the rows that the model holds already
    #[arg(long)]
    skip_known: bool,
    #[command(flatten)]
    detection: Detection,
}

/// Writes the new model, and says what it holds.
pub fn run(args: &Args) -> Result<()> {
    let old = load_model(&args.model, args.data.first().map(String::as_str))?;
    let sources = args.data.iter().map(|data| source(Some(data))).collect::<Result<Vec<_>>>()?;
    protect_inputs(Some(&args.out), &args.model, &sources)?;
    protect_inputs(None, &args.model, &sources)?;
    let Refit { model, known, notes, .. } = with_progress(false, |progress| {
        let rows = old.schema().read_labelled(&sources, &args.detection.layout(), Unlabelled::Drop, progress)?;
        let refit = old.refit(&rows, if args.skip_known { KnownRows::Skip } else { KnownRows::Add }, progress)?;
        progress.begin("Writing the model", 0);
        refit.model.save(&args.out).map(|()| refit)
    })?;
    notes.iter().for_each(|note| console::remark(note));
    if known > 0 {
        let fate = if args.skip_known { "were left out" } else { "now count twice; --skip-known leaves them out" };
        console::remark(&format!("the model already held {} of these rows, which {fate}.", count(known)));
    }
    let [before, after] = [&old, &model].map(|model| model.training().features.rows());
    let out = args.out.to_string_lossy();
    let k = model.settings().k;
    let all = counted(after, "row");
    let added = count(after - before);
    let estimate = estimate_of(&model).map(|sentence| sentence + "\n").unwrap_or_default();
    console::result(|_| format!("{}: K = {k} on {all}, of which {added} added\n{estimate}", printable(&out)))
}
