//! The commands.

use std::{
    fs,
    path::Path,
    process::{Command, Stdio},
};

use crate::{Result, Timings};

/// Each entry's name and arguments, and a folder that must be empty when it starts. They run in this order.
#[rustfmt::skip]
const COMMANDS: [(&str, &str, &str); 20] = [
    ("`init`", "init flats.csv --target price --out new/flats.toml", "new"),
    ("`check`", "check flats.toml", ""),
    ("`run`", "run flats.toml --out report", ""),
    ("`run`, to classify", "run flats.toml --out report --set data.target=heating", ""),
    ("`run`, wide search", "run flats.toml --out wide --set search.preset=wide", ""),
    ("`run --scores-only`", "run flats.toml --out scores --scores-only", ""),
    ("`run --work --shard`, two parts in turn",
        "run flats.toml --work parts --shard 1/2; run flats.toml --work parts --shard 2/2", "parts"),
    ("`run --work --scores-only`, to finish", "run flats.toml --out scores --work parts --scores-only", ""),
    ("`predict`", "predict model.ksweep new.csv", ""),
    ("`predict`, one row", "predict model.ksweep one.csv", ""),
    ("`neighbors -k 5`", "neighbors model.ksweep new.csv -k 5", ""),
    ("`evaluate`", "evaluate model.ksweep new.csv --out evaluation", ""),
    ("`refit`", "refit model.ksweep new.csv --out new/model.ksweep", "new"),
    ("`transform`", "transform model.ksweep new.csv --out new/rows.npy", "new"),
    ("`export --to scikit-learn`", "export model.ksweep --to scikit-learn", ""),
    ("`export --to smartcore`", "export model.ksweep --to smartcore", ""),
    ("`export --to linfa-nn`", "export model.ksweep --to linfa-nn", ""),
    ("`export --to csv`", "export model.ksweep --to csv", ""),
    ("`schema`", "schema", ""),
    ("`completions`", "completions bash", ""),
];

/// The folder holds the tables, the experiment and its model.
pub fn time_all(timings: &mut Timings, folder: &Path) -> Result {
    for (entry, arguments, in_the_way) in COMMANDS {
        let mut peak = 0;
        let work = || {
            if !in_the_way.is_empty() {
                let _ = fs::remove_dir_all(folder.join(in_the_way));
                fs::create_dir(folder.join(in_the_way))?;
            }
            arguments.split("; ").try_for_each(|arguments| run(folder, arguments).map(|used| peak = peak.max(used)))
        };
        if let Some(cell) = timings.time(entry, work)? {
            *cell += &format!(", {} MB", peak.div_ceil(1024));
        }
    }
    Ok(())
}

/// Gives the peak resident memory, in kilobytes.
fn run(folder: &Path, arguments: &str) -> Result<u64> {
    let mut command = Command::new("time");
    command.args(["--format", "%M", env!("CARGO_BIN_EXE_ksweep")]).args(arguments.split(' '));
    let output =
        command.current_dir(folder).stdout(Stdio::null()).output().map_err(|error| format!("GNU time: {error}"))?;
    let messages = String::from_utf8(output.stderr)?;
    if !output.status.success() {
        return Err(messages.into());
    }
    Ok(messages.lines().last().unwrap_or_default().parse()?)
}
