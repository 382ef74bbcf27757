//! Ordered classes, costs by pair, and prediction sets.

use super::*;

const GRADES: [&str; 4] = ["poor", "fair", "good", "best"];
const ORDER: &str = "data.ordered.y = ['poor', 'fair', 'good', 'best']";

fn grades(rows: usize, seed: u64) -> String {
    let random = &mut Random::new(seed, "grades");
    table("x,y", rows, |_| {
        let x = random.normal();
        format!("{x},{}", GRADES[(x + random.normal() + 2.0).clamp(0.0, 3.0) as usize])
    })
}

fn probabilities(record: &Record) -> [f64; 4] {
    GRADES.map(|grade| number(record, &format!("p_{grade}")))
}

#[test]
fn ordered_classes_keep_their_order_and_have_a_median() {
    let sandbox = Sandbox::with_data(grades(300, 0));
    let results = sandbox.results(&experiment(&format!("{ORDER}\nsearch.k = 9\nsearch.average = 'median'")), &[]);
    assert_eq!(results["classes"], serde_json::json!(GRADES));
    assert!(results["test"]["metrics"]["quadratic-kappa"].as_f64().unwrap() > 0.3);
    for said in ask(&sandbox, "predict", grades(100, 1)) {
        let median = (0..4).find(|&class| probabilities(&said)[..=class].iter().sum::<f64>() > 0.5).unwrap();
        assert_eq!(said["prediction"], GRADES[median]);
    }
    sandbox.write("new.csv", "x,y\n0,good\n1,superb\n");
    sandbox.ksweep(&["evaluate", "out", "new.csv"]).refused(&["line 3", "superb"]);
    sandbox
        .run(&experiment("data.ordered.y = ['poor', 'fair', 'good']"), &[])
        .refused(&["line", "\"best\" is not one of"]);
    sandbox.run(&experiment("evaluate.metrics = 'quadratic-kappa'"), &[]).refused(&["data.ordered"]);
    sandbox.run(&experiment("search.average = 'median'"), &[]).refused(&["data.ordered"]);
}

#[test]
fn the_class_of_least_expected_cost_is_predicted_even_if_no_neighbour_has_it() {
    let cost = |actual: &str, predicted: &str| match (actual, predicted) {
        ("poor", "good" | "best") | ("good", "poor") => 20.0,
        ("best", "best") => 0.25,
        ("fair", other) if other != "fair" => 2.0,
        _ => f64::from(actual != predicted),
    };
    let costs = "evaluate.costs = { poor = { good = 20, best = 20 }, good.poor = 20, best.best = 0.25, fair = 2 }";
    let sandbox = Sandbox::with_data(grades(500, 0));
    let results = sandbox.results(&experiment(&format!("{costs}\nsearch.k = 3")), &[]);
    let said = records(&sandbox.read("out/predictions.csv"));
    let mean = said.iter().map(|it| cost(&it["actual"], &it["prediction"])).sum::<f64>() / said.len() as f64;
    assert_close(&results["test"]["metrics"]["cost"], mean);
    for said in &said {
        let expected = |predicted: &str| {
            GRADES.iter().zip(probabilities(said)).map(|(it, p)| p * cost(it, predicted)).sum::<f64>()
        };
        assert!(GRADES.iter().all(|other| expected(&said["prediction"]) <= expected(other) + 1e-9), "{said:?}");
    }
    assert!(said.iter().any(|it| number(it, "confidence") == 0.0));

    let summary = |flags: &[&str]| {
        sandbox.run(&experiment(&format!("{costs}\nevaluate.metrics = 'accuracy'")), flags).succeeded().stdout
    };
    let line = "evaluate.metrics = [\"cost\", \"accuracy\"]";
    assert!(summary(&[]).split_whitespace().collect::<Vec<_>>().join(" ").contains(line));
    assert!(!summary(&["--set", line]).contains("do not decide"));
}

#[test]
fn prediction_sets_hold_the_true_class_as_often_as_the_level_and_the_page_say() {
    let sandbox = Sandbox::with_data(grades(1200, 0));
    let results = sandbox.results(&experiment("search.k = 60\nsearch.weights = 'triangular'"), &[]);
    sandbox.write("new.csv", grades(4000, 1));
    let new = records(&sandbox.read("new.csv"));
    for promised in &results["prediction_sets"].as_array().unwrap()[..3] {
        let said = records(
            &sandbox
                .ksweep(&["predict", "out", "new.csv", "--level", &promised["level"].to_string()])
                .succeeded()
                .stdout,
        );
        let mean = |of: &dyn Fn(&Record, &Record) -> f64| {
            new.iter().zip(&said).map(|(row, said)| of(row, said)).sum::<f64>() / 4000.0
        };
        let size = |said: &Record| GRADES.iter().map(|grade| number(said, &format!("in_{grade}"))).sum::<f64>();
        let near = |found: f64, field: &str, within: f64| {
            assert!((found - promised[field].as_f64().unwrap()).abs() < within, "{field} {found}: {promised}")
        };
        near(mean(&|row, said| number(said, &format!("in_{}", row["y"]))), "level", 0.035);
        near(mean(&|_, said| size(said)), "mean_size", 0.15);
        near(mean(&|_, said| f64::from(size(said) == 1.0)), "single", 0.05);
    }
    assert!(!ask(&sandbox, "predict", "x\n0\n")[0].contains_key("in_poor"));
    sandbox.ksweep(&["predict", "out", "new.csv", "--level", "0.9999"]).refused(&["highest level"]);
}
