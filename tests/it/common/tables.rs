//! Small generated tables, and what the commands say of them.

use std::collections::BTreeMap;

use super::Sandbox;

pub type Record = BTreeMap<String, String>;

/// An experiment on `data.csv`, whatever its format, with these further lines.
pub fn experiment(lines: &str) -> String {
    format!("data.path = 'data.csv'\ndata.target = 'y'\ncv.repeats = 1\nevaluate.baselines = false\n{lines}")
}

pub fn table(header: &str, rows: usize, row: impl FnMut(usize) -> String) -> String {
    (0..rows).map(row).fold(format!("{header}\n"), |text, line| text + &line + "\n")
}

pub fn records(csv: &str) -> Vec<Record> {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}

pub fn number(record: &Record, column: &str) -> f64 {
    record[column].parse().unwrap()
}

/// What `predict` or `neighbors` says of these new rows, by the model of the last run.
#[track_caller]
pub fn ask(sandbox: &Sandbox, command: &str, rows: impl AsRef<[u8]>) -> Vec<Record> {
    sandbox.write("new", rows);
    records(&sandbox.ksweep(&[command, "out", "new"]).succeeded().stdout)
}

#[track_caller]
pub fn predictions(sandbox: &Sandbox, rows: impl AsRef<[u8]>) -> Vec<String> {
    ask(sandbox, "predict", rows).iter().map(|record| record["prediction"].clone()).collect()
}
