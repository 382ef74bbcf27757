//! The estimate, the requirements, and the range of good K.

use ksweep::{
    results::{EstimateMethod, Heuristic, Results},
    tune::metrics::Metric,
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
        let [rows, groups] = ["split.duplicates = 'independent'", "split.group = 'g'"]
            .map(|split| estimate_only(&csv, &format!("{lines}\n{split}")));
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
fn no_k_is_as_good_while_a_better_one_is_not() {
    for seed in 0..4 {
        let results = assess(&classification_csv(120, 3, 3, seed), "cv.repeats = 2");
        let curve = results.curve.as_ref().unwrap();
        let scores = |as_good| {
            let points = curve.points.iter().filter(move |point| point.against_best.as_good == as_good);
            points.map(|point| cv_score(&results, point.candidate))
        };
        assert!(scores(true).fold(1.0, f64::min) > scores(false).fold(0.0, f64::max), "seed {seed}");
        let good: Vec<_> =
            curve.points.iter().filter(|point| point.against_best.as_good).map(|point| point.k).collect();
        assert_eq!(curve.good_range, [good[0], good[good.len() - 1]]);
    }
}

#[test]
fn a_random_test_share_is_pooled_with_cross_validation() {
    let (csv, lines) = (regression_csv(150, 3, 0), "cv.repeats = 2");
    let results = assess(&csv, lines);
    let estimate = results.estimate.clone().unwrap();
    assert_eq!((estimate.method, estimate.rows), (EstimateMethod::TestAndCrossValidation, 150));
    let corrected = cv_score(&results, results.chosen_candidate) + estimate.optimism.unwrap();
    assert_close(estimate.value, 0.8 * corrected + 0.2 * results.test.as_ref().unwrap().metrics[&Metric::Mae].unwrap());

    let sandbox = Sandbox::with_data(&csv);
    sandbox.run(&experiment(lines), &["--scores-only"]).succeeded();
    assert_eq!(Results::from_json(&sandbox.read("out/results.json")).unwrap().estimate, Some(estimate));
    let last_rows = assess(&csv, "cv.repeats = 2\nsplit.shuffle = false");
    assert!(width(&last_rows) > 1.5 * width(&results));
    assert_eq!(last_rows.estimate.unwrap().value, last_rows.test.unwrap().metrics[&Metric::Mae].unwrap());
}

#[test]
fn eight_positives_that_are_all_found_prove_little() {
    // One negative lies among the positives, so that the score is not perfect.
    let csv = table("x,y", 400, 0, |row, r| {
        format!("{},{}", r.normal() + 50.0 * f64::from(row < 9), if row < 8 { "yes" } else { "no" })
    });
    let estimate = estimate_only(&csv, "search.k = 5\nevaluate.metrics = [\"balanced-accuracy\"]").estimate.unwrap();
    // By Clopper and Pearson, 8 of 8 allow a recall of 63%, and so a balanced accuracy of 82%.
    assert!(estimate.value > 0.99 && (0.77..0.84).contains(&estimate.low.unwrap()), "{estimate:?}");
}
