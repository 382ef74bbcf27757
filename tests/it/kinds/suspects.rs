//! `suspects.csv`.

use super::*;
use crate::common::{in_repository, regression_csv};

#[test]
fn the_example_finds_its_wrong_labels() {
    let (sandbox, example) = (Sandbox::new(), in_repository("experiments/embeddings.toml"));
    sandbox
        .ksweep(&[
            example.to_str().unwrap(),
            "--out",
            "out",
            "--set",
            "cv.repeats=1",
            "--set",
            "evaluate.baselines=false",
        ])
        .succeeded();
    let (suspects, results) = (records(&sandbox.read("out/suspects.csv")), sandbox.json("out/results.json"));
    assert_eq!((suspects.len(), &results["chosen"]["distance"]), (600, &"cosine".into()));
    assert!(suspects[..12].iter().filter(|suspect| number(suspect, "row") % 50.0 == 0.0).count() >= 10);
    assert_eq!(results["suspects"][0]["row"].to_string(), suspects[0]["row"]);
}

#[test]
fn each_row_is_judged_by_ten_others_even_if_k_is_one() {
    let mut random = Random::new(0, "line");
    let rows: Vec<(f64, usize)> = (0..80).map(|_| (random.normal(), random.below(2))).collect();
    let sandbox = Sandbox::with_data(table("x,y", 80, |i| format!("{},c{}", rows[i].0, rows[i].1)));
    sandbox.results(&experiment("search.k = 1\nsearch.weights = 'distance'"), &[]);
    let suspects = records(&sandbox.read("out/suspects.csv"));
    for suspect in &suspects {
        let mut others = rows.clone();
        let (x, class) = others.remove(number(suspect, "row") as usize - 1);
        others.sort_by(|a, b| (a.0 - x).abs().total_cmp(&(b.0 - x).abs()));
        let agreeing = others[..10].iter().filter(|other| other.1 == class).count() as f64;
        assert!((number(suspect, "p_actual") - agreeing / 10.0).abs() < 1e-12, "{suspect:?}");
    }
    assert!(suspects.is_sorted_by(|a, b| number(a, "p_actual") <= number(b, "p_actual") + 1e-12));
}

#[test]
fn a_mistyped_amount_comes_first_and_a_private_report_names_no_row() {
    let sandbox = Sandbox::with_data(regression_csv(100, 2, 0) + "0.1,0.2,500\n");
    let results = sandbox.results(&experiment("search.k = 3\nreport.rows = false"), &[]);
    assert_eq!(records(&sandbox.read("out/suspects.csv"))[0]["row"], "101");
    assert_eq!(results["suspects"], serde_json::json!([]));
}
