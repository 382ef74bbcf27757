//! Arguments, progress and exit statuses. Uses the library's public API only.

mod check;
mod compare;
mod console;
mod evaluate;
mod export;
mod init;
mod inputs;
mod neighbors;
mod overwrite;
mod predict;
mod progress;
mod records;
mod refit;
mod rows;
mod run;
mod transform;
mod typos;

use std::{ffi::OsString, panic, sync::Mutex};

use clap::{CommandFactory, Parser, Subcommand};
use ksweep::{Error, Result, experiment::bindings::locked};

const DONE: u8 = 0;
const FAILED: u8 = 1;
const BAD_INPUT: u8 = 2;
const REQUIREMENT_MISSED: u8 = 3;

const AFTER_HELP: &str = "Examples:
  ksweep init sales.xlsx --target price     Write sales.toml for a table
  ksweep sales.toml                         Choose K, and write reports/sales/report.html
  ksweep sales.toml --set search.preset=wide
  ksweep predict reports/sales/model.ksweep new.csv

Exit status: 0 done; 2 bad input or usage; 3 an evaluate.require was missed, or compare found NEW worse;
1 anything else.";

/// Which K, and how good will it be? Tunes, assesses and deploys K-nearest-neighbours models.
#[derive(Parser)]
#[command(name = "ksweep", version, after_help = AFTER_HELP, arg_required_else_help = true)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: run::Args,
    /// The number of threads; no output depends on it [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    /// Run experiments and write their reports (the default)
    #[command(after_help = run::EXAMPLES)]
    Run(run::Args),
    /// Write a commented experiment for a data file
    Init(init::Args),
    /// Validate experiments and their data, and show what would be run
    #[command(after_help = "Example:\n  ksweep check sales.toml --set cv.folds=loo")]
    Check(inputs::Inputs),
    /// Predict new rows with a saved model
    Predict(predict::Args),
    /// List the nearest training rows of each new row
    Neighbors(neighbors::Args),
    /// Score a saved model on new rows, and test them for drift
    Evaluate(evaluate::Args),
    /// Test whether a new model is better than an old one, on the same rows
    Compare(compare::Args),
    /// Fit a saved model's settings again, on its rows and new ones
    Refit(refit::Args),
    /// Transform rows into a saved model's feature space, for a vector index
    Transform(transform::Args),
    /// Write a saved model as an ONNX graph, or as code for another library
    Export(export::Args),
    /// Print the JSON Schema of an experiment file, for editors
    #[command(after_help = "Example:\n  ksweep schema > ksweep.schema.json")]
    Schema,
    /// Print completions for a shell
    #[command(after_help = "Example:\n  ksweep completions bash > ~/.local/share/bash-completion/completions/ksweep")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Does what the arguments say, and gives the exit status. The first argument is the program's name.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = Cli::try_parse_from(arguments).unwrap_or_else(|error| typos::with_tip(error).exit());
    without_panic(|| execute(cli)).unwrap_or_else(|error| {
        console::error(&error);
        if error.is_bad_input() { BAD_INPUT } else { FAILED }
    })
}

fn execute(cli: Cli) -> Result<u8> {
    if let Some(threads) = cli.threads {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global();
        pool.map_err(|error| Error::failure(format!("{threads} threads cannot be started: {error}")))?;
    }
    let command = cli.command.unwrap_or(Command::Run(cli.run));
    if let Command::Run(run::Args { inputs, .. }) | Command::Check(inputs) = &command {
        inputs.experiments.iter().try_for_each(|path| typos::check_experiment(path, &Cli::command()))?;
    }
    let by_requirements = |are_met| if are_met { DONE } else { REQUIREMENT_MISSED };
    match command {
        Command::Run(args) => return run::run(&args).map(by_requirements),
        Command::Evaluate(args) => return evaluate::run(&args).map(by_requirements),
        Command::Compare(args) => return compare::run(&args).map(by_requirements),
        Command::Init(args) => init::run(&args)?,
        Command::Check(inputs) => check::run(&inputs)?,
        Command::Predict(args) => predict::run(&args)?,
        Command::Neighbors(args) => neighbors::run(&args)?,
        Command::Refit(args) => refit::run(&args)?,
        Command::Transform(args) => transform::run(&args)?,
        Command::Export(args) => export::run(&args)?,
        Command::Schema => console::data(ksweep::experiment::json_schema().as_bytes())?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "ksweep", &mut script);
            console::data(&script)?;
        }
    }
    Ok(DONE)
}

/// Turns a panic into an error. The hook prints nothing, since the readers of other formats catch their own.
fn without_panic(work: impl FnOnce() -> Result<u8>) -> Result<u8> {
    static LAST: Mutex<String> = Mutex::new(String::new());
    panic::set_hook(Box::new(|fault| *locked(&LAST) = fault.to_string().replace('\n', " ")));
    panic::catch_unwind(panic::AssertUnwindSafe(work)).unwrap_or_else(|_| {
        let cause = format!("ksweep has a bug: it {}", locked(&LAST));
        Err(Error::failure(cause).help("please report it, with the command that you ran"))
    })
}
