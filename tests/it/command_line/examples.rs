//! The example experiments, and the report that is committed.

use std::fs;

use serde_json::Value;

use super::with_examples;
use crate::common::in_repository;

/// The path to the first difference, but for the last digits in which platforms may differ.
fn difference(old: &Value, new: &Value) -> Option<String> {
    let within = |key: &dyn ToString, old, new| difference(old, new).map(|rest| format!("/{}{rest}", key.to_string()));
    match (old, new) {
        (Value::Object(old), Value::Object(new)) if old.keys().eq(new.keys()) => {
            old.iter().find_map(|(key, old)| within(key, old, &new[key]))
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            (0..old.len()).find_map(|i| within(&i, &old[i], &new[i]))
        }
        (Value::Number(old), Value::Number(new)) if (old.as_f64()? - new.as_f64()?).abs() < 1e-9 => None,
        _ => (old != new).then(String::new),
    }
}

#[test]
fn the_committed_iris_report_is_not_stale() {
    let sandbox = with_examples();
    let summary = sandbox.ksweep(&["experiments/iris.toml"]).succeeded().stdout;
    let committed = fs::read_to_string(in_repository("reports/iris/results.json")).unwrap();
    let stale = difference(&serde_json::from_str(&committed).unwrap(), &sandbox.json("reports/iris/results.json"));
    assert_eq!(stale, None, "renew the report with: cargo run -- experiments/iris.toml");

    let readme = fs::read_to_string(in_repository("README.md")).unwrap();
    let shown = readme.split("```text").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    for line in shown.lines() {
        assert!(summary.contains(line), "the README shows {line:?}, but ksweep prints:\n{summary}");
    }
}

#[test]
fn the_other_examples_answer_their_questions() {
    let sandbox = with_examples();
    sandbox.ksweep(&["experiments/airbnb.toml", "experiments/penguins.toml", "--scores-only"]).succeeded();
    let (airbnb, penguins) =
        (sandbox.json("reports/airbnb/results.json"), sandbox.json("reports/penguins/results.json"));
    assert!((150.0..350.0).contains(&airbnb["predictions"][0]["prediction"].as_f64().unwrap()));
    assert!((10..40).contains(&airbnb["chosen"]["k"].as_u64().unwrap()), "the best K lies within the range");
    assert_eq!(penguins["predictions"][0]["prediction"], "female");
    assert_eq!(penguins["rows"]["dropped"], 11);
}

#[test]
fn the_examples_of_a_text_and_of_a_series_use_what_they_show() {
    let sandbox = with_examples();
    let arguments = ["experiments/tickets.toml", "experiments/beats.toml", "--scores-only"];
    sandbox.ksweep(&[&arguments[..], &["--set", "cv = { folds = 3, repeats = 1 }"]].concat()).succeeded();
    assert_eq!(sandbox.json("reports/tickets/results.json")["predictions"][0]["prediction"], "repair");
    assert!(sandbox.json("reports/beats/results.json")["chosen"]["window"].as_f64().unwrap() > 0.0);
}
