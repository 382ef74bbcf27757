//! Costs, and the decisions that they move.

use super::*;

/// Two features, and a class that is rare: `fraud`. With `third`, half of the others are `other`.
fn rare(rows: usize, seed: u64, third: bool) -> String {
    let mut random = Random::new(seed, "rare");
    table("a,b,y", rows, |_| {
        let (a, b) = (random.normal(), random.normal());
        let common = if third && b > 0.0 { "other" } else { "ok" };
        format!("{a:.4},{b:.4},{}", if a + random.normal() > 2.0 { "fraud" } else { common })
    })
}

fn mean_cost(actual: &[Record], column: &str, predicted: &[Record]) -> f64 {
    let wrong = actual.iter().zip(predicted).filter(|(actual, said)| actual[column] != said["prediction"]);
    wrong.map(|(actual, _)| if actual[column] == "fraud" { 10.0 } else { 1.0 }).sum::<f64>() / actual.len() as f64
}

#[test]
fn the_cost_and_the_chart_follow_from_predictions_csv() {
    let sandbox = Sandbox::with_data(rare(1000, 0, false));
    let results = sandbox.results(&experiment("search.k = 10\nevaluate.costs.fraud = 10"), &[]);
    let sheet = records(&sandbox.read("out/predictions.csv"));
    assert_eq!(results["metrics"][0], "cost");
    assert_eq!(results["test"]["metrics"]["cost"], mean_cost(&sheet, "actual", &sheet));
    assert!(sheet.iter().all(|row| (number(row, "p_fraud") + number(row, "p_ok") - 1.0).abs() < 1e-12));

    let points = results["diagnostics"]["thresholds"]["points"].as_array().unwrap();
    let point = points.iter().find(|point| point["threshold"] == 0.2).unwrap();
    let rows = |flagged: bool, actual: &str| {
        sheet.iter().filter(|row| (number(row, "p_fraud") > 0.19) == flagged && row["actual"] == actual).count() as f64
    };
    assert_eq!(point["recall"], rows(true, "fraud") / (rows(true, "fraud") + rows(false, "fraud")));
    assert_eq!(point["precision"], rows(true, "fraud") / (rows(true, "fraud") + rows(true, "ok")));
    assert_eq!(point["cost"], (10.0 * rows(false, "fraud") + rows(true, "ok")) / 200.0);
    assert!(sandbox.path("out/thresholds.png").exists() && sandbox.path("out/threshold-cost.png").exists());
}

#[test]
fn either_search_lowers_the_cost_and_keeps_the_probabilities() {
    for third in [false, true] {
        let (sandbox, unseen) = (Sandbox::with_data(rare(600, 0, third)), rare(3000, 1, third));
        let actual = records(&unseen);
        let [majority, plain, wide] = ["class_weights = 'equal'", "preset = 'plain'", "preset = 'wide'"].map(|line| {
            sandbox.results(&experiment(&format!("cv.folds = 3\nsearch.{line}\nevaluate.costs.fraud = 10")), &[]);
            ask(&sandbox, "predict", &unseen)
        });
        for answers in [plain, wide] {
            assert!(mean_cost(&actual, "y", &answers) < 0.75 * mean_cost(&actual, "y", &majority));
            let expected: f64 = answers.iter().map(|row| number(row, "p_fraud")).sum();
            let ratio = expected / actual.iter().filter(|row| row["y"] == "fraud").count() as f64;
            assert!((0.7..1.4).contains(&ratio), "{ratio}");
        }
    }
}

#[test]
fn the_costs_set_the_threshold_only_if_cost_is_the_first_metric() {
    let sandbox = Sandbox::with_data(rare(400, 0, false));
    let lines = experiment("data.positive = 'fraud'\nsearch.k = 20\nevaluate.costs.fraud = 10");
    let summary = sandbox.run(&lines, &[]).succeeded().stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    let (results, page) = (sandbox.json("out/results.json"), sandbox.read("out/report.html"));
    assert_eq!(results["chosen"]["threshold"], 1.0 / 11.0);
    assert!(results["test"]["metrics"]["average-precision"].is_number());
    assert!(summary.contains("costs 10 for “fraud” and 1 for any other class"), "{summary}");
    assert!([summary, page].iter().all(|text| text.contains("threshold 0.0909 (from the costs)")));
    let by_f1 = sandbox.results(&lines, &["--set", "evaluate.metrics=['f1', 'cost']"]);
    assert!(by_f1["chosen"]["threshold"].is_null());
}

#[test]
fn a_cost_needs_a_class_and_a_size() {
    let sandbox = Sandbox::with_data(rare(200, 0, false));
    sandbox.run(&experiment("evaluate.costs.fruad = 10"), &[]).refused(&["did you mean \"fraud\"", "line 5"]);
    sandbox.run(&experiment("evaluate.costs.fraud = -1"), &[]).refused(&["a cost must be"]);
}
