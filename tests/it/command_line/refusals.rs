//! Experiments as people save them, and those that cannot be run.

use super::{experiment, three_classes};
use crate::common::{Sandbox, classification_csv};

#[test]
fn an_experiment_is_read_however_it_was_saved() {
    let sandbox = Sandbox::new();
    sandbox.write("my data/größe.csv", classification_csv(60, 2, 2, 1));
    let plain = "# Größe\n[data]\npath = 'my data/größe.csv'\ntarget = \"y\"\n";
    let wanted = sandbox.results(plain, &["--scores-only"]);
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = format!("\u{feff}{}", plain.replace('\n', "\r\n").replace('/', "\\"));
    for saved in [windows.clone().into_bytes(), utf16(&windows), plain.trim_end().into()] {
        sandbox.write("case.toml", saved);
        sandbox.ksweep(&["case.toml", "--scores-only"]).succeeded();
        assert_eq!(sandbox.json("reports/case/results.json")["candidates"], wanted["candidates"]);
    }
    sandbox.write("case.toml", plain.chars().map(|c| c as u8).collect::<Vec<_>>());
    sandbox.ksweep(&["case.toml"]).refused(&["line 1", "UTF-8"]);
}

#[test]
fn what_does_not_fit_the_data_is_refused_at_its_line() {
    let cases: [(&str, &[&str]); 15] = [
        ("data.features = ['x1', 'x22']", &["x22", "x2"]),
        ("data.positive = 'c9'", &["c9", "c0"]),
        ("search.k = [5, 65]", &["65", "64"]),
        ("search.k = { to = 60 }\ncv.folds = 2", &["60", "36"]),
        ("cv.folds = 73", &["73 folds", "72"]),
        ("cv.folds = 0", &["one value"]),
        ("cv.repeats = 1001", &["1000"]),
        ("evaluate.metrics = ['accuracy', 'rmse']", &["rmse", "regression"]),
        ("evaluate.require.accuracy = 90", &["0.9"]),
        ("search.threshold = 0.3", &["positive class"]),
        ("search.average = 'median'", &["data.ordered"]),
        ("search.pca = 4", &["4 components"]),
        ("search.feature_weights = { x11 = 2 }", &["x11", "x1"]),
        ("search.feature_sets = { a = ['x1', 'x33'] }", &["x33", "x3"]),
        ("predict = [{ x1 = 1, x2 = 2 }]", &["x3"]),
    ];
    let sandbox = three_classes();
    for (rest, words) in cases {
        sandbox.run(&experiment(rest), &[]).refused(words).refused(&["case.toml, line 3", "^"]);
    }
    assert!(!sandbox.path("out").exists());
}

#[test]
fn a_target_of_zero_rules_out_mape_and_logarithms() {
    let sandbox = Sandbox::with_data("x,y\n1,1.5\n4,\n2,0\n8,2.5\n3,4\n");
    sandbox.run(&experiment("evaluate.metrics = 'mape'"), &[]).refused(&["mape", "row 3"]);
    sandbox.run(&experiment("search.target_scale = 'log'"), &[]).refused(&["log", "above 0"]);
}

#[test]
fn too_many_candidates_are_refused() {
    let list = |item: fn(usize) -> String| (1..=50).map(item).collect::<Vec<_>>().join(",");
    let (powers, factors) = (list(|p| format!("'minkowski:{p}'")), list(|factor| format!("{{ x1 = {factor} }}")));
    let text =
        experiment(&format!("[search]\nk = {{ to = 50 }}\ndistance = [{powers}]\nfeature_weights = [{factors}]"));
    three_classes().run(&text, &[]).refused(&["125000", "100000"]);
}

#[test]
fn the_output_folder_is_checked_before_the_data_is_read() {
    let sandbox = Sandbox::new();
    sandbox.write("out/report.html", "mine");
    sandbox.run(&experiment(""), &[]).refused(&["report.html", "--out"]);
    assert_eq!(sandbox.read("out/report.html"), "mine");
}

#[test]
fn a_refused_run_spoils_no_earlier_output() {
    let sandbox = three_classes();
    let before = sandbox.results(&experiment("search.k = 3"), &[]);
    sandbox.run(&experiment("search.k = 300"), &["--scores-only"]).refused(&["300"]);
    assert!(sandbox.json("out/results.json") == before && sandbox.path("out/model.ksweep").exists());
}

#[test]
fn mistakes_on_the_command_line_get_their_way_out() {
    let sandbox = three_classes();
    sandbox.write("case.toml", experiment(""));
    sandbox.write("below/case.toml", experiment(""));
    sandbox.ksweep(&["below/case.toml"]).refused(&["line 1", "relative to the experiment"]);
    sandbox.ksweep(&[]).refused(&["Usage"]);
    sandbox.ksweep(&["data.csv"]).refused(&["ksweep init data.csv"]);
    sandbox.ksweep(&["chek", "case.toml"]).refused(&["ksweep check"]);
    sandbox.ksweep(&["check", "case"]).refused(&["did you mean case.toml?"]);
    sandbox.ksweep(&["data.csv", "--target", "y"]).refused(&["ksweep init DATA --target"]);
    sandbox.ksweep(&["run", "case.toml", "--k", "5"]).refused(&["--set search.k="]);
    sandbox.ksweep(&["case.toml", "--threads", "0"]).refused(&["--threads"]);
    sandbox.ksweep(&["case.toml", "--shard", "1/2"]).refused(&["--work"]);
    sandbox.ksweep(&["case.toml", "--work", "w", "--shard", "0/2"]).refused(&["from 1 to N"]);
}

#[test]
fn a_run_does_not_overwrite_its_own_data() {
    let sandbox = three_classes();
    sandbox.run(&experiment("evaluate.baselines = false"), &[]).succeeded();
    let before = sandbox.read("out/predictions.csv");
    let flags = ["--data", "./out/predictions.csv", "--set", "data.target=actual", "--scores-only"];
    sandbox.run(&experiment(""), &flags).refused(&["predictions.csv", "overwrite", "--out"]);
    assert_eq!(sandbox.read("out/predictions.csv"), before);
}
