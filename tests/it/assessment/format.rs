//! `results.json` as a format.

use ksweep::results::Results;
use serde_json::Value;

use super::{assess, experiment};
use crate::common::{Sandbox, in_repository};

/// Whether all that `old` holds is in `new`, which may have more fields.
fn is_within(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Object(old), _) => old.iter().all(|(key, old)| new.get(key).is_some_and(|new| is_within(old, new))),
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_within(old, new))
        }
        (Value::Number(old), Value::Number(new)) => old.as_f64() == new.as_f64(),
        _ => old == new,
    }
}

/// These files are of generated data, and stay as they are for as long as format 1 is read.
#[test]
fn results_of_format_1_open_whole() {
    for task in ["classification", "regression"] {
        let text =
            std::fs::read_to_string(in_repository(&format!("tests/it/assessment/format-1-{task}.json"))).unwrap();
        let results = Results::from_json(&text).unwrap();
        assert!(is_within(&serde_json::from_str(&text).unwrap(), &serde_json::to_value(&results).unwrap()), "{task}");
        assert!(results.curve.is_some() && results.diagnostics.is_some() && !results.predictions.is_empty());
    }
}

#[test]
fn another_format_is_refused() {
    let error = Results::from_json(r#"{ "format": 2, "all": "different" }"#).unwrap_err();
    assert!(error.is_bad_input() && error.to_string().contains("format 2"), "{error}");
}

#[test]
fn undefined_values_are_null_and_come_back() {
    let lines =
        "split = { test = 0.2, shuffle = false }\ncv.folds = 2\nsearch.k = 1\nevaluate.metrics = [\"r2\", \"mae\"]";
    let results = assess("x,y\n1,0.5\n3,1.5\n4,2.5\n8,3\n9,7\n", lines);
    assert_eq!((results.test.as_ref().unwrap().metrics[&results.metric()], &results.estimate), (None, &None));
    assert_eq!(Results::from_json(&serde_json::to_string(&results).unwrap()).unwrap(), results);
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let sandbox = Sandbox::with_data(crate::common::classification_csv(90, 3, 3, 0));
    let lines =
        "split.test = 0\nsearch.weights = [\"uniform\", \"distance\"]\nevaluate.metrics = [\"f1-macro\", \"roc-auc\"]";
    let [one, four] = ["1", "4"].map(|threads| sandbox.results(&experiment(lines), &["--threads", threads]));
    assert_eq!(one, four);
}
