//! The estimate, the range of good K, baselines, findings and the report's figures, as `results.json` holds them.

mod advice;
mod baselines;
mod breakdown;
mod cache;
mod choice;
mod copies_and_identifiers;
mod disclosure;
mod evidence;
mod findings;
mod format;
mod new_rows;
mod verdict;

use ksweep::{basics::Random, results::Results};

use crate::common::Sandbox;

/// A full run on `csv`, whose target is `y`, with further lines of TOML.
#[track_caller]
fn assess(csv: &str, lines: &str) -> Results {
    let sandbox = Sandbox::with_data(csv);
    sandbox.run(&experiment(lines), &[]).succeeded();
    Results::from_json(&sandbox.read("out/results.json")).unwrap()
}

/// The fitted baselines are slow in a test build, so only the tests that name them run them.
fn experiment(lines: &str) -> String {
    let baselines = if lines.contains("baselines") { "" } else { "evaluate.baselines = false\n" };
    format!("data.path = \"data.csv\"\ndata.target = \"y\"\n{baselines}{lines}\n")
}

/// CSV with this header, and what `line` makes of each row's index.
fn table(header: &str, rows: usize, seed: u64, mut line: impl FnMut(usize, &mut Random) -> String) -> String {
    let mut random = Random::new(seed, "table");
    (0..rows).fold(format!("{header}\n"), |csv, row| csv + &line(row, &mut random) + "\n")
}

/// Three features that say nothing about two even classes.
fn noise_csv(rows: usize, seed: u64) -> String {
    table("a,b,c,y", rows, seed, |row, r| {
        format!("{},{},{},{}", r.normal(), r.normal(), r.normal(), ["p", "q"][row % 2])
    })
}

#[track_caller]
fn assert_close(ours: f64, wanted: f64) {
    assert!((ours - wanted).abs() <= 1e-9 * wanted.abs().max(1.0), "{ours} is not {wanted}");
}
