//! Suggestions for typos and other usual mistakes on the command line.

use std::{fs, io, path::Path};

use clap::error::{ContextKind, ContextValue, ErrorKind};
use ksweep::{Error, Result, basics::nearest_name};

/// Refuses an experiment that is not there, if it looks like a command or like a file that is.
pub fn check_experiment(path: &Path, cli: &clap::Command) -> Result<()> {
    let Some(missing) = fs::metadata(path).err().filter(|error| error.kind() == io::ErrorKind::NotFound) else {
        return Ok(());
    };
    let with_ending = path.with_extension("toml");
    let command = nearest_name(&path.to_string_lossy(), cli.get_subcommands().map(clap::Command::get_name));
    let help = match command.filter(|_| path.extension().is_none()) {
        _ if with_ending.is_file() => format!("did you mean {}?", with_ending.display()),
        Some(command) => format!("did you mean `ksweep {command}`? A command comes before any option"),
        None => return Ok(()),
    };
    Err(Error::reading(path, &missing).help(help))
}

/// An option that `run` or `check` lacks is mostly a key of the experiment. clap would advise passing it as a file.
pub fn with_tip(mut error: clap::Error) -> clap::Error {
    let text = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let option = text(ContextKind::InvalidArg);
    let usage = text(ContextKind::Usage);
    let is_misspelt = error.get(ContextKind::SuggestedArg).is_some();
    if error.kind() == ErrorKind::UnknownArgument && !is_misspelt && usage.contains("EXPERIMENT.toml") {
        let tip = match option.as_str() {
            "--target" => "to start from a table, write its experiment first: ksweep init DATA --target COLUMN",
            _ => "a key of the experiment is changed with --set, as in --set search.k=9",
        };
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error
}
