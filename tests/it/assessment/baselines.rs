//! The other models: that they learn what they should, get KNN's help, and are compared fairly.

use ksweep::{
    results::{Baseline, BaselineModel, Code, Results, Standing},
    tune::metrics::Metric,
};

use super::{assert_close, assess, noise_csv, table};
use crate::common::Sandbox;

const QUICK: &str = "evaluate.baselines = true\ncv = { folds = 3, repeats = 1 }";

fn score(baseline: &Baseline, results: &Results) -> f64 {
    baseline.metrics[&results.metric()].unwrap()
}

/// A rare class whose log odds are linear in the features.
fn rare_csv(rows: usize, strength: f64, seed: u64) -> String {
    table("a,b,y", rows, seed, |_, r| {
        let (a, b) = (r.normal(), r.normal());
        let odds = (strength * (a + b - strength) - 3.0).exp();
        format!("{a},{b},{}", if r.uniform() < odds / (1.0 + odds) { "fraud" } else { "ok" })
    })
}

#[test]
fn the_trivial_baseline_learns_from_the_other_folds() {
    let csv = "x,f,y\n0,1,1.5\n1,1,2.5\n5,1,3.5\n2,2,11.5\n7,2,12.5\n9,2,22.5\n";
    let lines = "split.test = 0\ncv.column = \"f\"\nsearch.k = 1";
    let by_median = assess(csv, lines).baselines.remove(0);
    assert_eq!((by_median.model, by_median.metrics[&Metric::Mae]), (BaselineModel::Median, Some(11.5)));
    let by_mean = assess(csv, &format!("{lines}\nevaluate.metrics = [\"mse\", \"mae\"]")).baselines.remove(0);
    assert_eq!(by_mean.model, BaselineModel::Mean);
    assert_close(by_mean.metrics[&Metric::Mae].unwrap(), 13.0);
}

#[test]
fn leave_one_out_does_not_turn_the_majority_against_each_row() {
    let results = assess(&noise_csv(40, 0), "split.test = 0\ncv.folds = \"loo\"\nsearch.k = 3");
    assert_eq!(results.baselines[0].metrics[&Metric::Accuracy], Some(0.5));
}

#[test]
fn a_linear_model_wins_on_a_line_and_loses_on_a_ring() {
    let standings = |csv: &str, metrics: &str| {
        let results = assess(csv, &format!("evaluate = {{ baselines = true, metrics = {metrics} }}\ncv.folds = 3"));
        assert!(results.baselines.iter().all(|baseline| baseline.metrics.values().all(Option::is_some)));
        results.baselines.iter().map(|baseline| baseline.standing.unwrap()).collect::<Vec<_>>()
    };
    // A constant column, a category and missing values must trouble neither model.
    let line = table("a,b,same,kind,y", 90, 0, |row, r| {
        let (a, b) = (r.normal(), r.normal());
        format!(
            "{a},{},1,k{},{}",
            if row % 9 == 0 { String::new() } else { b.to_string() },
            row % 3,
            4.0 * a + (row % 3) as f64
        )
    });
    assert_eq!(standings(&line, "[\"mae\"]")[..2], [Standing::Better, Standing::Worse]);
    let ring = table("a,b,y", 120, 0, |_, r| {
        let (a, b) = (r.normal(), r.normal());
        format!("{a},{b},{}", if a.hypot(b) < 1.18 { "in" } else { "out" })
    });
    assert_eq!(standings(&ring, "[\"roc-auc\", \"brier\"]")[..2], [Standing::Better; 2]);
}

#[test]
fn trees_learn_a_rule_on_flags_and_an_equal_score_is_level() {
    let csv = table("a,b,c,d,y", 240, 0, |_, r| {
        let [a, b, c, d] = [0; 4].map(|_| r.below(2));
        format!("{a},{b},{c},{d},c{}", (a ^ b) + c)
    });
    let results = assess(&csv, &format!("{QUICK}\nsearch.k = [1, 2, 3]"));
    for trees in &results.baselines[2..] {
        let scores = (score(trees, &results), trees.test[&Metric::Accuracy], trees.standing);
        assert_eq!(scores, (1.0, Some(1.0), Some(Standing::Level)), "{:?}", trees.model);
    }
}

/// `baselines.py` prints scikit-learn's scores on the same table and folds.
#[test]
fn each_model_comes_close_to_scikit_learn() {
    let table_of = |target: fn(f64) -> String| {
        table("a,b,c,fold,y", 450, 0, |row, _| {
            let [a, b, c, noise] =
                [37, 59, 83, 71].map(|step| (row * row * step + row * 7) % 457).map(|n| n as f64 / 457.0);
            format!("{a},{b},{c},{},{}", row % 3, target(a + 2.0 * b * c + 0.5 * noise))
        })
    };
    let cases = [
        (table_of(|y| y.to_string()), "mae", [0.17349, 0.14151, 0.14076]),
        (table_of(|y| format!("c{}", u8::from(y > 1.2))), "brier", [0.07933, 0.06934, 0.07553]),
        (table_of(|y| format!("c{}", u8::from(y > 0.9) + u8::from(y > 1.5))), "brier", [0.13518, 0.14511, 0.1773]),
    ];
    for (csv, metric, theirs) in cases {
        let lines = format!("evaluate = {{ baselines = true, metrics = [\"{metric}\"] }}");
        let results = assess(&csv, &format!("{lines}\nsplit.test = 0\ncv.column = \"fold\"\nsearch.k = 5"));
        let [linear, forest, boosting] = [0, 1, 2].map(|i| score(&results.baselines[i + 1], &results) / theirs[i]);
        assert!((linear - 1.0).abs() < 1e-3 && forest.max(boosting) < 1.1, "{linear}, {forest}, {boosting}");
    }
}

#[test]
fn baselines_get_the_class_weights_and_the_threshold_of_knn() {
    let linear = |help: &str| {
        let lines = format!("{QUICK}\nevaluate.metrics = [\"balanced-accuracy\"]\ndata.positive = \"fraud\"\n{help}");
        let results = assess(&rare_csv(500, 1.0, 0), &format!("{lines}\nsearch.k = 25"));
        (score(&results.baselines[1], &results), results.baselines[1].standing.unwrap())
    };
    let unhelped = linear("").0;
    for help in ["search.class_weights = \"balanced\"", "search.threshold = [0.05, 0.1]"] {
        let (score, standing) = linear(help);
        assert!(score > unhelped + 0.1 && standing != Standing::Better, "{help}: {score} against {unhelped}");
    }
}

#[test]
fn baselines_get_the_log_scale_of_knn() {
    let csv = table("x,y", 90, 0, |_, r| {
        let x = r.normal();
        format!("{x},{}", x.exp())
    });
    let linear = |scale: &str| {
        let results = assess(&csv, &format!("{QUICK}\nsearch.target_scale = \"{scale}\""));
        score(&results.baselines[1], &results)
    };
    assert!(linear("log") < 0.3 * linear("plain"));
}

#[test]
fn always_guessing_is_level_with_a_knn_that_always_guesses() {
    for seed in 0..6 {
        let results = assess(&rare_csv(300 + 70 * seed as usize, 0.0, seed), "search.k = [25, 30]\ncv.repeats = 3");
        assert_eq!(results.baselines[0].standing, Some(Standing::Level), "seed {seed}");
        assert!(results.findings.iter().any(|finding| finding.code == Code::NoBetterThanBaseline));
    }
}

#[test]
fn past_its_budget_a_baseline_is_compared_on_a_sample_or_skipped() {
    let header = (0..16).map(|j| format!("x{j},")).collect::<String>() + "y";
    let csv = table(&header, 4500, 0, |row, r| {
        let class = row % 64;
        let cell = |j: usize| format!("{:.2},", (class >> (j % 6) & 1) as f64 + 0.4 * r.normal());
        (0..16).map(cell).collect::<String>() + &format!("c{class}")
    });
    let experiment = "data = { path = \"data.csv\", target = \"y\" }\nsearch.k = [5, 25]\ncv.repeats = 1";
    let sandbox = Sandbox::with_data(csv);
    let summary = sandbox.run(experiment, &[]).succeeded().stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    let results = Results::from_json(&sandbox.read("out/results.json")).unwrap();
    let [_, linear, _, boosting] = &results.baselines[..] else { panic!("four baselines") };
    assert!(linear.sampled_to.is_some_and(|rows| rows < 2000) && !linear.test.is_empty());
    let on_all_rows = results.candidates[results.chosen_candidate].cv[&Metric::Accuracy].score;
    assert!(linear.knn_score.unwrap() < on_all_rows.unwrap());
    let mut whole = results.clone();
    whole.rows.train = linear.sampled_to.unwrap();
    let of_all_rows = ksweep::report::summary(&whole, false).split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(summary.contains("compared on") && of_all_rows.contains("compared in one run of 3 folds"), "{of_all_rows}");
    assert!(boosting.skipped.as_ref().unwrap().contains("evaluate.baselines = true") && summary.contains("Not run"));
}

#[test]
fn baselines_do_not_depend_on_the_number_of_threads() {
    let sandbox = Sandbox::with_data(rare_csv(120, 1.0, 0));
    let lines = super::experiment(&format!("{QUICK}\nevaluate.metrics = [\"brier\"]"));
    let [one, four] = ["1", "4"].map(|threads| sandbox.results(&lines, &["--threads", threads]));
    assert!(one == four && one["baselines"][3]["metrics"]["brier"].is_number());
}

#[test]
fn the_features_are_not_blamed_where_another_model_learns_from_them() {
    let csv = table("a,b,y", 200, 0, |row, r| format!("{},{},c{}", row % 2, 1e6 * r.normal(), row % 2));
    let results = assess(&csv, &format!("{QUICK}\nsearch = {{ k = 15, scaling = 'none' }}"));
    let found = results.findings.iter().find(|it| it.code == Code::NoBetterThanBaseline).unwrap();
    assert!(found.message.contains("It loses to logistic regression"), "{}", found.message);
}

#[test]
fn a_threshold_among_three_classes_is_on_the_positive_class_alone() {
    // The features say nothing, and the classes hold 50%, 30% and 20% of the rows.
    let csv = table("x,y", 200, 0, |row, _| {
        format!("{},{}", row / 10 % 2, ["a", "a", "b", "a", "b", "a", "c", "a", "b", "c"][row % 10])
    });
    let accuracies = |threshold: f64| {
        let lines = format!("{QUICK}\ndata.positive = 'c'\nsearch = {{ k = 50, threshold = {threshold} }}");
        let results = assess(
            &csv,
            &format!("{lines}\nsplit.duplicates = 'independent'\nevaluate.metrics = ['recall', 'accuracy']"),
        );
        let linear = results.baselines[1].metrics[&Metric::Accuracy].unwrap();
        [linear, results.candidates[0].cv[&Metric::Accuracy].score.unwrap()]
    };
    assert_eq!((accuracies(0.05), accuracies(0.6)), ([0.2; 2], [0.5; 2]));
}

#[test]
fn a_model_that_does_not_beat_a_constant_claims_no_win() {
    let claims = table("x,y", 400, 0, |_, r| {
        format!("{},{}", r.normal(), if r.below(5) == 0 { 100.5 + 900.0 * r.uniform() } else { 0.0 })
    });
    let sandbox = crate::common::Sandbox::with_data(claims);
    let lines = format!("{QUICK}\nsearch = {{ k = 31, average = 'median' }}");
    let summary = sandbox.run(&super::experiment(&lines), &[]).succeeded().stdout;
    let summary = summary.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(!summary.contains("beats") && summary.contains("Linear regression with squared error"), "{summary}");
    let results = Results::from_json(&sandbox.read("out/results.json")).unwrap();
    assert!(results.baselines.iter().all(|baseline| baseline.standing != Some(Standing::Better)));
    assert!(results.baselines[1].knn_better_by.unwrap().low > 0.0);
}
