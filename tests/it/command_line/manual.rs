//! Runs what the README and the pages under `docs` show.
//!
//! Each page gets a folder with a copy of `experiments`. A block marked `sh` is run, and one marked `bash` is not.
//! A `toml` block is run if its data is there, under the name in its first comment; any other must at least parse.
#![cfg(unix)]

use std::{fs, path::Path, process::Command};

use ksweep::{Experiment, Overrides, dataset::Source};
use rayon::prelude::*;

use super::{files_in, with_examples};
use crate::common::{Sandbox, in_repository};

fn pages() -> Vec<(std::path::PathBuf, String)> {
    let paths = files_in("docs").into_iter().chain([in_repository("README.md")]);
    let pages = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// `cargo run --` stands for the binary; building and testing are not done again from within a test. A wide search
/// gets 3 folds in place of 50, on which a test build would spend minutes.
const PRELUDE: &str = r#"
ksweep() {
    if [[ $1 == *.toml ]] && grep -q '^preset = "wide"' "$1"; then set -- "$@" --set cv.folds=3 --set cv.repeats=1; fi
    "$KSWEEP" "$@"
}
cargo() { if [[ "$1 $2" == "run --" ]]; then ksweep "${@:3}"; fi; }
"#;

fn run_shell(sandbox: &Sandbox, script: &str) -> Result<(), String> {
    let mut bash = Command::new("bash");
    bash.args(["-eo", "pipefail", "-c", &format!("{PRELUDE}{script}")]).env("KSWEEP", env!("CARGO_BIN_EXE_ksweep"));
    let ended = bash.current_dir(sandbox.path("")).output().unwrap();
    if ended.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&ended.stderr).into_owned()) }
}

fn run_experiment(sandbox: &Sandbox, text: &str) -> Result<(), String> {
    let named = text.lines().next().and_then(|line| line.strip_prefix("# ")).filter(|name| name.ends_with(".toml"));
    let name = named.unwrap_or("shown.toml");
    let path = sandbox.write(name, text);
    let Ok(whole) = Experiment::load(&path) else {
        let overrides = Overrides { data: Some("any.csv".to_owned()), set: vec!["data.target=any".to_owned()] };
        return Experiment::load_with(&path, &overrides).map(drop).map_err(|error| error.to_string());
    };
    match &whole.data().path {
        Source::File(data) if data.exists() => run_shell(sandbox, &format!("ksweep {name} --scores-only --out shown")),
        _ => Ok(()),
    }
}

/// For each block of the page that is run, what went wrong with it, if anything.
fn try_page(page: &Path, text: &str) -> Vec<Option<String>> {
    let sandbox = with_examples();
    let try_block = |(language, code): (&str, &str)| {
        let outcome = match language.trim() {
            "sh" => run_shell(&sandbox, code),
            "toml" if !code.contains("dependencies") => run_experiment(&sandbox, code),
            _ => return None,
        };
        Some(outcome.err().map(|fault| format!("{}:\n{code}\n{fault}", page.display())))
    };
    text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')).filter_map(try_block).collect()
}

#[test]
fn the_commands_and_experiments_work() {
    let tried: Vec<_> = pages().par_iter().flat_map_iter(|(page, text)| try_page(page, text)).collect();
    let faults: Vec<_> = tried.iter().flatten().cloned().collect();
    assert!(tried.len() > 10 && faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn links_lead_somewhere_and_the_readme_lists_every_page() {
    let readme = fs::read_to_string(in_repository("README.md")).unwrap();
    for (page, text) in pages() {
        let prose: String = text.split("```").step_by(2).collect();
        for target in prose.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            let is_there = target.contains("://") || page.parent().unwrap().join(Path::new(target)).exists();
            assert!(is_there, "{} links to {target}", page.display());
        }
        let name = page.file_name().unwrap().to_str().unwrap();
        assert!(name == "README.md" || readme.contains(&format!("(docs/{name})")), "the README lacks {name}");
    }
}
