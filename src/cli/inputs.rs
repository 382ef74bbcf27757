//! The experiments that `run` and `check` are given.

use std::path::PathBuf;

use clap::ValueHint;
use ksweep::{Experiment, Overrides, Result};

/// Experiment files, and changes to them.
#[derive(Debug, clap::Args)]
pub struct Inputs {
    /// The experiment files; `ksweep init` writes one
    #[arg(value_name = "EXPERIMENT.toml", required = true, value_hint = ValueHint::FilePath)]
    pub experiments: Vec<PathBuf>,
    /// Another data file or URL
    #[arg(long, value_name = "PATH", value_hint = ValueHint::FilePath)]
    data: Option<String>,
    /// Override a key, as in --set search.k=9, or unset it, as in --set data.id=
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl Inputs {
    pub fn load(&self) -> Result<Vec<Experiment>> {
        let overrides = Overrides { data: self.data.clone(), set: self.set.clone() };
        self.experiments.iter().map(|path| Experiment::load_with(path, &overrides)).collect()
    }
}
