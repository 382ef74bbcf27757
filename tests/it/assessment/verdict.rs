//! The estimate, the requirements, the range of good K and the baselines.

use ksweep::{
    metrics::Metric,
    results::{BaselineModel, EstimateMethod, Heuristic, Results, Standing},
};

use super::{assert_close, assess, experiment, noise_csv, table};
use crate::common::{Sandbox, classification_csv, regression_csv};

fn cv_score(results: &Results, candidate: usize) -> f64 {
    results.candidates[candidate].cv[&results.metric()].score.unwrap()
}

/// A requirement makes `--scores-only` estimate, which is far quicker than a full run.
fn estimate_only(csv: &str, lines: &str) -> Results {
    let sandbox = Sandbox::with_data(csv);
    sandbox.run(&experiment(&format!("evaluate.require.accuracy = 0\n{lines}")), &["--scores-only"]).succeeded();
    Results::from_json(&sandbox.read("out/results.json")).unwrap()
}

fn width(results: &Results) -> f64 {
    let estimate = results.estimate.as_ref().unwrap();
    estimate.high.unwrap() - estimate.low.unwrap()
}

#[test]
fn accuracy_on_test_rows_gets_the_exact_binomial_interval() {
    let csv = table("x,y", 60, 0, |row, _| {
        format!("{},{}", row % 2 * 1000 + row, ["p", "q"][usize::from(row % 2 == 1 || row == 58)])
    });
    let estimate = estimate_only(&csv, "split = { test = 0.5, shuffle = false }\nsearch.k = 1").estimate.unwrap();
    assert_eq!((estimate.method, estimate.rows, estimate.value), (EstimateMethod::Test, 30, 29.0 / 30.0));
    // SciPy's figures for 29 of 30.
    assert!((estimate.low.unwrap() - 0.82783054).abs() < 1e-7 && (estimate.high.unwrap() - 0.99915643).abs() < 1e-7);
}

#[test]
fn on_noise_the_selection_bias_is_corrected() {
    let (mut uncorrected, mut estimated) = (0.0, 0.0);
    for seed in 0..16 {
        let results = estimate_only(&noise_csv(80, seed), "split.test = 0\ncv.repeats = 1");
        uncorrected += cv_score(&results, results.chosen_candidate) / 16.0;
        estimated += results.estimate.unwrap().value / 16.0;
    }
    assert!(uncorrected > 0.55 && (estimated - 0.5).abs() < 0.04, "{uncorrected}, {estimated}");
}

#[test]
fn a_single_candidate_needs_no_correction() {
    let results = estimate_only(&noise_csv(80, 0), "split.test = 0\nsearch.k = 7");
    let estimate = results.estimate.as_ref().unwrap();
    assert_eq!((estimate.method, estimate.optimism), (EstimateMethod::CrossValidation, None));
    assert_close(estimate.value, cv_score(&results, 0));
}

#[test]
fn repeats_hardly_narrow_the_interval() {
    let csv = classification_csv(150, 2, 3, 1);
    let [once, often] = [1, 10]
        .map(|repeats| width(&estimate_only(&csv, &format!("split.test = 0\nsearch.k = 9\ncv.repeats = {repeats}"))));
    assert!(often > 0.8 * once, "{once}, {often}");
}

#[test]
fn whole_groups_are_resampled() {
    // Each group is all right or all wrong, so its 20 rows tell no more than one.
    let csv = table("x,g,y", 600, 0, |row, r| {
        let (group, class) = (row / 20, row / 20 % 2);
        format!("{},g{group},c{}", 9.0 * class as f64 + r.normal(), class ^ usize::from(group % 5 == 0))
    });
    for test in [0.0, 0.5] {
        let lines = format!("data.features = [\"x\"]\nsplit.test = {test}\nsearch.k = 15\ncv.repeats = 1");
        let (rows, groups) =
            (estimate_only(&csv, &lines), estimate_only(&csv, &format!("{lines}\nsplit.group = \"g\"")));
        assert!(width(&groups) > 2.5 * width(&rows), "{}, {}", width(&rows), width(&groups));
        assert!(groups.estimate.unwrap().groups.is_some_and(|groups| groups <= 30));
    }
}

#[test]
fn a_requirement_is_a_floor_or_a_ceiling_on_the_estimate() {
    let sandbox = Sandbox::with_data(regression_csv(100, 2, 0));
    let ended =
        sandbox.run(&experiment("split.test = 0\nevaluate.require = { mae = 100, r2 = 0.9999 }"), &["--scores-only"]);
    assert_eq!(ended.status, Some(3));
    let results = Results::from_json(&sandbox.read("out/results.json")).unwrap();
    let verdicts: Vec<_> = results.requirements.iter().map(|required| (required.metric, required.met)).collect();
    assert_eq!(verdicts, [(Metric::Mae, true), (Metric::R2, false)]);
    assert!(results.requirements[0].value.unwrap() >= cv_score(&results, results.chosen_candidate));
}

#[test]
fn the_good_range_holds_the_best_k_and_leaves_out_the_extremes() {
    let csv = table("x,y", 300, 0, |_, r| {
        let x = 12.0 * r.uniform();
        format!("{x},{}", x.sin() + 0.5 * r.normal())
    });
    let results = assess(&csv, "split.test = 0\ncv.repeats = 1\nsearch.k = [1, 2, 5, 10, 12, 14, 20, 120, 200]");
    let curve = results.curve.as_ref().unwrap();
    let [from, to] = curve.good_range;
    assert!(
        (2..=10).contains(&from) && (14..=20).contains(&to) && (from..=to).contains(&results.chosen.k),
        "{from}, {to}"
    );
    assert_close(curve.points.iter().map(|point| point.wins).sum(), 1.0);
    assert_eq!((curve.points[0].wins, curve.points[0].training[&Metric::Mae]), (0.0, Some(0.0)));

    let thumbs: Vec<_> = curve.rules_of_thumb.iter().map(|thumb| (thumb.rule, thumb.k)).collect();
    assert_eq!(thumbs, [(Heuristic::Five, 5), (Heuristic::SquareRoot, 17)]);
    let at_17 = assess(&csv, "split.test = 0\ncv.repeats = 1\nsearch.k = 17");
    assert_close(curve.rules_of_thumb[1].score.unwrap(), cv_score(&at_17, 0));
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
fn slow_baselines_are_skipped_by_size_and_say_so() {
    let sandbox = Sandbox::with_data(regression_csv(40_000, 2, 0));
    let results = sandbox.results("data = { path = \"data.csv\", target = \"y\" }\nsearch.k = 3\ncv.repeats = 1", &[]);
    assert!(results["baselines"][2]["skipped"].as_str().unwrap().contains("evaluate.baselines = true"));
}
