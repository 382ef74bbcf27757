//! Groups, times, copies and given parts, from the file to `splits.csv`.

use std::collections::BTreeMap;

use super::experiment;
use crate::common::{Sandbox, classification_csv};

/// Generated rows, with a first column `extra` that `value` fills.
fn with_column(rows: usize, value: impl Fn(usize) -> String) -> String {
    let csv = classification_csv(rows, 2, 2, 5);
    let line =
        |(i, line): (usize, &str)| format!("{},{line}\n", if i == 0 { "extra".to_owned() } else { value(i - 1) });
    csv.lines().enumerate().map(line).collect()
}

/// Each row's line of `splits.csv`, without its number.
fn parts(sandbox: &Sandbox, rest: &str) -> Vec<String> {
    sandbox.results(&experiment(&format!("search.k = 1\nevaluate.baselines = false\n{rest}")), &[]);
    sandbox.read("out/splits.csv").lines().skip(1).map(|line| line.split_once(',').unwrap().1.to_owned()).collect()
}

fn is_whole(parts: &[String], group_of: fn(usize) -> usize) -> bool {
    let mut first = BTreeMap::new();
    parts.iter().enumerate().all(|(row, part)| *first.entry(group_of(row)).or_insert(part) == part)
}

#[test]
fn a_group_has_one_part_and_one_fold_in_each_repeat() {
    let sandbox = Sandbox::with_data(with_column(120, |row| format!("patient {}", row % 15)));
    let parts = parts(&sandbox, "split.group = 'extra'");
    assert!(is_whole(&parts, |row| row % 15));
    assert_eq!(parts.iter().filter(|part| part.starts_with("test")).count(), 24);
}

#[test]
fn copies_are_held_out_together_when_asked() {
    let csv = classification_csv(40, 2, 2, 5);
    let sandbox = Sandbox::with_data(format!("{csv}{}", csv.split_once('\n').unwrap().1));
    assert!(!is_whole(&parts(&sandbox, "split.duplicates = 'independent'"), |row| row % 40));
    assert!(is_whole(&parts(&sandbox, "split.duplicates = 'together'"), |row| row % 40));
}

#[test]
fn the_latest_dates_are_the_test_rows() {
    let sandbox = Sandbox::with_data(with_column(50, |row| format!("2024-{:02}-15", 10 - row / 5)));
    let parts = parts(&sandbox, "split.time = 'extra'\ncv.folds = 3");
    let by_ten: Vec<&str> = parts.chunks(10).map(|ten| ten[0].as_str()).collect();
    assert_eq!(by_ten, ["test,", "train,3", "train,2", "train,1", "train,0"]);
    assert!(is_whole(&parts, |row| row / 10));
}

#[test]
fn a_test_file_changes_no_cross_validated_score() {
    let sandbox = Sandbox::with_data(classification_csv(60, 2, 2, 1));
    let with_test_rows = |rows, seed| {
        sandbox.write("test.csv", classification_csv(rows, 2, 2, seed));
        sandbox.results(&experiment("split.path = 'test.csv'"), &["--scores-only"])
    };
    let (one, other) = (with_test_rows(10, 2), with_test_rows(25, 3));
    assert_eq!([&one["rows"]["test"], &other["rows"]["test"], &other["rows"]["train"]], [10, 25, 60]);
    assert_eq!(one["candidates"], other["candidates"]);
}

#[test]
fn given_parts_that_would_leak_are_refused() {
    let sandbox = Sandbox::with_data(with_column(40, |row| (row / 4).to_string()));
    sandbox.write("test.csv", with_column(2, |row| (10 - row).to_string()));
    let run = |rest: &str| sandbox.run(&experiment(rest), &["--scores-only"]);
    run("split = { path = 'test.csv', group = 'extra' }").refused(&["test row 42", "training row 37"]);
    run("split = { path = 'test.csv', time = 'extra' }").refused(&["test row 42", "not later"]);
    run("split.group = 'extra'\ncv.column = 'x1'").refused(&["one group", "two folds"]);
    run("split.test = 0\ncv = { column = 'extra', folds = 5 }").refused(&["10 folds"]);
}
