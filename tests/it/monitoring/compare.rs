//! `ksweep compare`, against McNemar's exact test and the models' own scores.

use std::fs;

use serde_json::{Value, json};

use super::{HEADER, flats, trained};
use crate::common::Sandbox;

const AREAS: [&str; 2] = ["north", "south"];

fn compared(sandbox: &Sandbox, [old, new]: [&str; 2], status: i32) -> Value {
    let ended = sandbox.ksweep(&["compare", old, new, "new.csv", "--json"]);
    assert_eq!(ended.status, Some(status), "{}", ended.stderr);
    serde_json::from_str(&ended.stdout).unwrap()
}

/// The run `out` on the flats, and beside it `other.ksweep`, which has this target and these further lines.
fn two_models(target: &str, lines: &str) -> Sandbox {
    let rows = flats(300, &AREAS, 1);
    let sandbox = trained(&rows, "price", "");
    fs::copy(trained(&rows, target, lines).path("out/model.ksweep"), sandbox.path("other.ksweep")).unwrap();
    sandbox.write("new.csv", format!("{HEADER}{}", flats(200, &AREAS, 2)));
    sandbox
}

#[test]
fn the_better_model_is_found_and_the_status_says_so() {
    let sandbox = two_models("price", "data.features = ['guests', 'size']\ndata.missing = 'drop'");
    let said = compared(&sandbox, ["other.ksweep", "out"], 0);
    let own: Value =
        serde_json::from_str(&sandbox.ksweep(&["evaluate", "other.ksweep", "new.csv", "--json"]).stdout).unwrap();
    assert_eq!([&said["metric"], &said["change"]], ["mae", "better"]);
    assert_eq!([&said["old"], &said["rows"]], [&own["metrics"]["mae"], &own["scored_rows"]]);
    assert_eq!(compared(&sandbox, ["out", "other.ksweep"], 3)["change"], "worse");
    assert_eq!(compared(&sandbox, ["out", "out"], 0)["change"], "within-chance");
    let summary = sandbox.ksweep(&["compare", "out", "out", "data.csv", "--out", "out"]).succeeded().stdout;
    assert!(summary.contains("The new model was trained on 300 of these rows"), "{summary}");
    assert!(sandbox.read("out/comparison.html").contains("data.csv") && sandbox.path("out/model.ksweep").exists());
}

#[test]
fn models_of_other_targets_are_refused() {
    two_models("area", "").ksweep(&["compare", "out", "other.ksweep", "new.csv"]).refused(&["\"price\"", "\"area\""]);
}

#[test]
fn the_p_value_is_mcnemars_and_a_group_counts_once() {
    let sandbox = Sandbox::new();
    // Each model predicts the class that its own feature names. The new one knows a further class.
    for (name, feature, more) in [("old", "a", ""), ("new", "b", "9,9,g9,after\n")] {
        let rows: String = (0..20).map(|i| format!("{0},{0},g{1},c{0}\n", i % 2, i / 2)).collect();
        sandbox.write("data.csv", format!("a,b,g,y\n{rows}{more}"));
        let data = format!("data = {{ path = 'data.csv', target = 'y', features = ['{feature}'] }}");
        sandbox.write("case.toml", format!("{data}\nsearch.k = 1\nsplit = {{ test = 0, group = 'g' }}\ncv.folds = 2"));
        sandbox.ksweep(&["case.toml", "--out", name]).succeeded();
    }
    for (group_size, change, exact) in [(1, "better", 2.0 * 13.0 / 4096.0), (6, "within-chance", 0.5)] {
        // The new model alone is right in 11 rows, and the old one alone in 1.
        let row = |i: usize| {
            format!(
                "{},{},p{},c{}\n",
                usize::from(i < 11 || i % 2 == 1 && i > 11),
                usize::from(i == 11 || i % 2 == 1 && i > 11),
                i / group_size,
                usize::from(i % 2 == 1 && i > 11)
            )
        };
        sandbox.write("new.csv", format!("a,b,g,y\n{}", (0..60).map(row).collect::<String>()));
        let said = compared(&sandbox, ["old", "new"], 0);
        assert_eq!((&said["change"], &said["groups"]), (&json!(change), &json!(60 / group_size)));
        assert!((said["p_value"].as_f64().unwrap() - exact).abs() < 0.01 + exact / 10.0, "{said}");
    }
}
