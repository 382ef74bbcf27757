//! Each finding is raised where it should be, its line of TOML ends it, and plain data raises none.

use ksweep::results::{Code, Finding};

use super::{assess, experiment, noise_csv, table};
use crate::common::{Sandbox, classification_csv, regression_csv};

fn finding(csv: &str, lines: &str, code: Code) -> Option<Finding> {
    assess(csv, &format!("cv.repeats = 1\n{lines}")).findings.into_iter().find(|finding| finding.code == code)
}

/// Asserts that the finding is raised with `evidence`, and no longer once its own fix is applied.
#[track_caller]
fn raises(csv: &str, lines: &str, code: Code, evidence: &str) -> String {
    let Finding { message, fix, .. } = finding(csv, lines, code).unwrap_or_else(|| panic!("no {code}"));
    assert!(message.contains(evidence), "{message}");
    let fix = fix.unwrap();
    let set = ["--set", &fix];
    let fixed = Sandbox::with_data(csv).results(&experiment(&format!("cv.repeats = 1\n{lines}")), &set);
    assert!(fixed["findings"].as_array().unwrap().iter().all(|finding| finding["code"] != code.to_string()), "{fix}");
    fix
}

/// The same CSV with one more column in front.
fn with_column(csv: &str, name: &str, mut cell: impl FnMut(usize, &str) -> String) -> String {
    let line = |(i, line): (usize, &str)| match i {
        0 => format!("{name},{line}\n"),
        _ => format!("{},{line}\n", cell(i, line.rsplit(',').next().unwrap())),
    };
    csv.lines().enumerate().map(line).collect()
}

#[test]
fn plain_data_raises_nothing() {
    for csv in [classification_csv(200, 4, 3, 1), classification_csv(120, 30, 2, 2), regression_csv(200, 3, 3)] {
        assert_eq!(assess(&csv, "cv.repeats = 1").findings, []);
    }
}

#[test]
fn a_column_made_from_the_target_is_a_leak() {
    let taxed = with_column(&regression_csv(150, 3, 0), "taxed", |_, y| (1.2 * y.parse::<f64>().unwrap()).to_string());
    assert_eq!(raises(&taxed, "", Code::TargetLeak, "\"taxed\""), "data.exclude = [\"taxed\"]");
    let renamed = with_column(&noise_csv(100, 0), "alias", |_, y| y.to_uppercase());
    let named = "data.features = [\"alias\", \"a\", \"b\"]";
    assert_eq!(raises(&renamed, named, Code::TargetLeak, "\"alias\""), "data.features = [\"a\", \"b\"]");
}

#[test]
fn classes_that_lie_far_apart_are_no_leak() {
    let csv = table("a,b,y", 200, 0, |row, r| {
        let side = (row % 2) as f64;
        format!("{},{},c{side}", 9.0 * side + r.normal(), 3.0 * side + r.normal())
    });
    assert_eq!(finding(&csv, "", Code::TargetLeak), None);
}

#[test]
fn a_file_sorted_by_class_makes_no_leak_of_a_coarse_column() {
    let csv = table("flag,x,y", 200, 0, |row, r| format!("{},{},c{}", r.below(2), r.normal(), row / 100));
    assert_eq!(finding(&csv, "", Code::TargetLeak), None);
}

#[test]
fn a_feature_of_weight_0_is_no_leak() {
    let csv = with_column(&noise_csv(100, 0), "alias", |_, y| y.to_uppercase());
    let weighted =
        |weight: u8| finding(&csv, &format!("search.feature_weights = {{ alias = {weight} }}"), Code::TargetLeak);
    assert!(weighted(0).is_none() && weighted(1).is_some());
}

#[test]
fn a_mistyped_target_is_named_but_a_long_tail_is_not() {
    let prices = |factor: f64| {
        table("x,y", 300, 0, |row, r| {
            let x = r.normal();
            format!("{x},{:.2}", 100.0 * if row == 270 { factor } else { (x + 0.3 * r.normal()).exp() })
        })
    };
    raises(&prices(1000.0), "split.shuffle = false", Code::TargetOutlier, "row 271 (");
    assert!(!finding(&prices(1000.0), "report.rows = false", Code::TargetOutlier).unwrap().message.contains("271"));
    assert_eq!(finding(&prices(1.0), "", Code::TargetOutlier), None);
}

#[test]
fn the_lines_for_imbalance_find_the_small_class_better_than_its_metric_alone() {
    let csv = table("a,b,y", 600, 0, |row, r| {
        let is_rare = row % 12 == 0;
        format!("{},{},{}", r.normal() + 1.5 * f64::from(is_rare), r.normal(), if is_rare { "fraud" } else { "ok" })
    });
    let fix = finding(&csv, "", Code::Imbalance).unwrap().fix.unwrap();
    let [one, both] =
        [fix.lines().next().unwrap(), &fix].map(|lines| assess(&csv, &format!("cv.repeats = 1\n{lines}")));
    assert!(both.estimate.unwrap().value > one.estimate.unwrap().value + 0.05);
    // Without `data.positive`, the curves are the small class's too.
    let diagnostics = both.diagnostics.unwrap();
    assert_eq!((diagnostics.curves[0].class, diagnostics.calibration.unwrap().class), (Some(0), Some(0)));
}

#[test]
fn coarse_features_make_ties_rather_than_duplicates() {
    let csv = table("rooms,floor,y", 400, 0, |_, r| {
        let (rooms, floor) = (r.below(3), r.below(2));
        format!("{rooms},{floor},{}.5", 10 * rooms + floor + r.below(6))
    });
    assert_eq!(finding(&csv, "", Code::DuplicateRows), None);
    raises(&csv, "", Code::ManyTies, "share that weight");
    let fix = raises(&csv, "search.ties = \"row-order\"", Code::ManyTies, "The order of the rows");
    assert_eq!(fix.lines().next(), Some("search.ties = \"share\""));
}

#[test]
fn a_row_counter_is_no_feature() {
    let csv = with_column(&classification_csv(60, 2, 2, 0), "n", |row, _| row.to_string());
    raises(&csv, "data.features = [\"n\", \"x1\", \"x2\"]", Code::IdColumn, "a row counter");
    assert_eq!(raises(&csv, "", Code::DroppedColumns, "\"n\" (a row counter)"), "data.exclude = [\"n\"]");
}

#[test]
fn noise_beats_no_baseline_on_any_metric() {
    for metric in ["accuracy", "f1-macro", "roc-auc"] {
        let lines = format!("evaluate.metrics = [\"{metric}\"]");
        assert!(finding(&noise_csv(200, 1), &lines, Code::NoBetterThanBaseline).is_some(), "{metric}");
    }
}

#[test]
fn an_unscaled_column_dominates() {
    let csv = with_column(&classification_csv(80, 2, 2, 0), "grams", |row, _| (row * 7919 % 5000).to_string());
    raises(&csv, "search.scaling = \"none\"", Code::DominantFeature, "\"grams\"");
}

#[test]
fn many_irrelevant_features_make_distances_uninformative() {
    let header = (0..200).map(|j| format!("x{j},")).collect::<String>() + "y";
    let csv = table(&header, 60, 0, |row, r| {
        (0..200).map(|_| format!("{:.3},", r.normal())).collect::<String>() + ["p", "q"][row % 2]
    });
    assert!(finding(&csv, "search.k = 3", Code::HighDimension).unwrap().message.contains("200 features"));
}

#[test]
fn small_classes_are_pointed_out() {
    let with_positives = |every: usize| {
        table("a,b,y", 240, 0, |row, r| {
            let positive = row % every == 0;
            format!("{},{},{}", r.normal() + 2.0 * f64::from(positive), r.normal(), if positive { "yes" } else { "no" })
        })
    };
    assert!(raises(&with_positives(12), "", Code::Imbalance, "91.7%").contains("[\"balanced-accuracy\""));
    assert_eq!(finding(&with_positives(12), "", Code::RareClass), None);
    assert_eq!(finding(&with_positives(3), "", Code::Imbalance), None);
    assert!(finding(&with_positives(48), "", Code::RareClass).unwrap().message.contains("\"yes\" (4 rows)"));
}

#[test]
fn a_smaller_class_is_pointed_out_only_if_it_is_missed() {
    let shifted_by = |shift: f64| {
        table("a,b,y", 350, 0, |row, r| {
            let class = [0, 0, 0, 0, 0, 1, 2][row % 7];
            let centre = [0.0, shift, 9.0][class];
            format!("{},{},c{class}", r.normal() + centre, r.normal())
        })
    };
    raises(&shifted_by(0.0), "", Code::Imbalance, "cross-validated recall");
    assert_eq!(finding(&shifted_by(-4.0), "", Code::Imbalance), None);
}

#[test]
fn a_best_k_at_either_end_is_pointed_out() {
    let csv = regression_csv(200, 1, 0);
    raises(&csv, "search.k = [1, 2]", Code::KAtEdge, "largest");
    raises(&csv, "search.k = [60, 80]", Code::KAtEdge, "smallest");
}

#[test]
fn dropped_rows_are_counted_by_reason() {
    let csv = classification_csv(60, 2, 2, 0) + "0.5,0.5,\n,0.5,c0\n0.1,,c1\n";
    let fix =
        raises(&csv, "data.missing = \"drop\"", Code::DroppedRows, "1 without the target and 2 without a feature");
    assert_eq!(fix.lines().next(), Some("data.missing = \"impute\""));
    assert_eq!(raises(&csv, "", Code::DroppedRows, "1 of 63 rows"), "evaluate.mute = [\"dropped-rows\"]");
}
