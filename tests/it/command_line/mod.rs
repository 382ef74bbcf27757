//! The command line, and the recipe behind it.

mod examples;
mod library;
mod manual;
mod refusals;
mod runs;
mod splits;

use crate::common::{Sandbox, classification_csv};

/// Starts an experiment on a sandbox's `data.csv`.
const DATA: &str = "data.path = 'data.csv'\ndata.target = 'y'\n";

/// 90 rows of three classes.
fn three_classes() -> Sandbox {
    Sandbox::with_data(classification_csv(90, 3, 3, 1))
}

fn experiment(rest: &str) -> String {
    format!("{DATA}{rest}\n")
}

/// A sandbox with a copy of the repository's `experiments` folder.
fn with_examples() -> Sandbox {
    let sandbox = Sandbox::new();
    for folder in ["experiments", "experiments/data"] {
        for path in files_in(folder) {
            sandbox.write(&format!("{folder}/{}", path.file_name().unwrap().display()), std::fs::read(&path).unwrap());
        }
    }
    sandbox
}

fn files_in(folder: &str) -> Vec<std::path::PathBuf> {
    let entries = std::fs::read_dir(crate::common::in_repository(folder)).unwrap();
    let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect();
    files.sort();
    files
}
