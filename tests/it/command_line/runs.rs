//! What a run prints, writes and ends with.

use std::{fs, process::Stdio};

use serde_json::{Value, json};

use super::{experiment, three_classes};
use crate::common::{Sandbox, classification_csv, regression_csv};

fn files(sandbox: &Sandbox, folder: &str) -> Vec<(String, Vec<u8>)> {
    let entries = fs::read_dir(sandbox.path(folder)).unwrap().map(Result::unwrap);
    let mut files: Vec<_> =
        entries.map(|it| (it.file_name().into_string().unwrap(), fs::read(it.path()).unwrap())).collect();
    files.sort();
    files
}

#[test]
fn a_run_writes_its_folder_under_reports_and_finds_data_beside_its_file() {
    let sandbox = Sandbox::new();
    sandbox.write("study/data.csv", classification_csv(90, 3, 3, 1));
    sandbox.write("study/flowers.toml", experiment("search.k = [1, 5, 9]"));
    let ended = sandbox.ksweep(&["study/flowers.toml"]).succeeded();

    let names: Vec<String> = files(&sandbox, "reports/flowers").into_iter().map(|file| file.0).collect();
    let wanted = "results.json candidates.csv predictions.csv splits.csv model.ksweep report.html k-vs-error.png";
    assert!(wanted.split(' ').all(|name| names.iter().any(|written| written == name)), "{names:?}");
    let results = sandbox.json("reports/flowers/results.json");
    assert_eq!(results["rows"], json!({ "read": 90, "dropped": 0, "train": 72, "test": 18 }));
    assert!(ended.stdout.contains(&format!("K = {}", results["chosen"]["k"])), "{}", ended.stdout);
    assert!(ended.stderr.contains("report.html") && !(ended.stdout + &ended.stderr).contains('\u{1b}'));
}

#[test]
fn scores_only_gives_the_same_scores_and_leaves_nothing_stale() {
    let sandbox = three_classes();
    let full = sandbox.results(&experiment("search.k = [1, 5, 9]"), &[]);
    let scores = sandbox.results(&experiment("search.k = [1, 5, 9]"), &["--scores-only"]);
    for key in ["candidates", "chosen", "estimate"] {
        assert_eq!(scores[key], full[key], "{key}");
    }
    assert_eq!(scores["test"]["metrics"], full["test"]["metrics"]);
    assert_eq!(files(&sandbox, "out").len(), 1);
}

#[test]
fn json_and_quiet_decide_what_is_printed() {
    let sandbox = three_classes();
    let ended = sandbox.run(&experiment(""), &["--scores-only", "--json"]).succeeded();
    assert_eq!(ended.stdout, sandbox.read("out/results.json"));
    let ended = sandbox.run(&experiment(""), &["--scores-only", "--quiet"]).succeeded();
    assert_eq!(ended.stdout + &ended.stderr, "");
}

#[test]
fn the_output_is_the_same_on_any_threads_and_from_any_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("study/data.csv", regression_csv(300, 4, 2));
    sandbox.write("study/case.toml", experiment("search.weights = ['uniform', 'distance']"));
    sandbox.ksweep(&["study/case.toml", "--out", "one", "--threads", "1"]).succeeded();
    let mut elsewhere = sandbox.command(&["run", "case.toml", "--out", "../five", "--threads", "5"]);
    assert!(elsewhere.current_dir(sandbox.path("study")).output().unwrap().status.success());
    assert!(files(&sandbox, "one") == files(&sandbox, "five"));
}

#[test]
fn data_and_keys_are_swapped_from_the_command_line() {
    let sandbox = Sandbox::new();
    sandbox.write("other.csv", classification_csv(50, 2, 2, 3));
    sandbox.write("study/case.toml", experiment("search.k = [1, 3]"));
    let flags = ["--data", "other.csv", "--set", "search.k=7", "--set=search.distance=manhattan", "--scores-only"];
    sandbox.ksweep(&[&["study/case.toml"], &flags[..]].concat()).succeeded();
    let results = sandbox.json("reports/case/results.json");
    assert_eq!([&results["rows"]["read"], &results["chosen"]["k"]], [50, 7]);
    assert_eq!(results["chosen"]["distance"], "manhattan");
}

#[test]
fn the_filled_in_experiment_gives_the_same_results() {
    let cases = [
        "",
        "cv.folds = 'loo'\nsearch.k = { to = 60 }\n[[predict]]\nx1 = 1\nx2 = 2\nx3 = ''",
        "split.time = 'x3'\nsearch.feature_sets = { 'a b' = ['x1'], c = ['x1', 'x2'] }",
        "cv.folds = 0\nsearch = { k = 3, feature_weights = { x1 = 2 } }\nevaluate.require.kappa = 0",
    ];
    for rest in cases {
        let sandbox = three_classes();
        let first = sandbox.results(&experiment(rest), &["--scores-only", "--set", "seed=4"]);
        let filled = first["experiment"].as_str().unwrap();
        assert!(filled.contains("task = \"classification\"") && filled.contains("seed = 4"), "{filled}");
        assert_eq!(sandbox.results(filled, &["--scores-only"]), first, "{filled}");
    }
}

#[test]
fn a_regression_answer_comes_with_its_interval() {
    let text = experiment("search.k = 5\npredict = [{ x1 = 0, x2 = 0 }]");
    let answer = &Sandbox::with_data(regression_csv(120, 2, 1)).results(&text, &[])["predictions"][0];
    assert!(!answer["interval"].is_null(), "{answer}");
}

#[test]
fn a_missed_requirement_ends_with_status_3_after_the_report() {
    let sandbox = Sandbox::with_data(regression_csv(120, 2, 1));
    let ended = sandbox.run(&experiment("evaluate.require = { r2 = 0.5, mse = 0.01 }"), &["--quiet"]);
    assert_eq!(ended.status, Some(3));
    assert!(ended.stderr.contains("mse is required to be at most 0.01") && !ended.stderr.contains("r2"));
    assert!(sandbox.path("out/report.html").exists());

    let without_test_rows = |floor| experiment(&format!("split.test = 0\nevaluate.require.r2 = {floor}"));
    assert_eq!(sandbox.run(&without_test_rows(0.5), &["--scores-only"]).status, Some(0));
    assert_eq!(sandbox.run(&without_test_rows(0.9999), &["--scores-only"]).status, Some(3));
}

#[test]
fn several_experiments_get_a_folder_each_and_an_index() {
    let sandbox = three_classes();
    sandbox.write("a.toml", experiment("search.k = 1"));
    sandbox.write("b.toml", experiment("search.k = 9"));
    let ended = sandbox.ksweep(&["a.toml", "b.toml", "--out", "all", "--json"]).succeeded();
    let printed: Value = serde_json::from_str(&ended.stdout).unwrap();
    assert_eq!(printed, json!([sandbox.json("all/a/results.json"), sandbox.json("all/b/results.json")]));
    assert!(sandbox.read("all/index.html").contains("b/report.html"));

    sandbox.write("c.toml", experiment("search.k = 900"));
    sandbox.ksweep(&["a.toml", "c.toml"]).refused(&["c.toml", "900"]);
    sandbox.ksweep(&["a.toml", "a.toml"]).refused(&["another experiment"]);
    assert!(!sandbox.path("reports").exists());
}

#[test]
fn shards_and_a_finishing_run_give_the_bytes_of_a_single_run() {
    let sandbox = Sandbox::with_data(classification_csv(400, 3, 3, 1));
    let text = experiment("search.distance = ['euclidean', 'manhattan']\nevaluate.baselines = false");
    for shard in ["1/3", "3/3"] {
        sandbox.run(&text, &["--work", "parts", "--shard", shard]).succeeded();
    }
    assert!(!sandbox.path("out").exists() && fs::read_dir(sandbox.path("parts")).unwrap().count() > 0);
    sandbox.run(&text, &["--work", "parts"]).succeeded();
    sandbox.ksweep(&["case.toml", "--out", "single"]).succeeded();
    assert!(files(&sandbox, "out") == files(&sandbox, "single"));
}

#[test]
fn check_shows_the_work_and_does_none() {
    let sandbox = three_classes();
    sandbox.write("case.toml", experiment("search = { k = [1, 3, 5], scaling = ['none', 'robust'] }"));
    let shown = sandbox.ksweep(&["check", "case.toml"]).succeeded().stdout;
    for words in ["72 to train on", "3 classes", "x1, x2 and x3", "6 candidates", "2 searches"] {
        assert!(shown.contains(words), "no {words:?} in {shown}");
    }
    sandbox.ksweep(&["check", "case.toml", "--set", "search.k=80"]).refused(&["80"]);
    assert!(!sandbox.path("reports").exists());
}

#[test]
fn what_init_showed_to_be_left_out_is_no_finding() {
    let csv = classification_csv(60, 2, 2, 1);
    let line = |(i, line)| match i {
        0 => format!(",sold,{line}\n"),
        _ => format!("{i},2024-01-{:02},{line}\n", i % 28 + 1),
    };
    let sandbox = Sandbox::with_data(csv.lines().enumerate().map(line).collect::<String>());
    sandbox.ksweep(&["init", "data.csv", "--target", "y"]).succeeded();
    let written = sandbox.read("data.toml");
    assert!(written.contains("# time = \"sold\""), "{written}");
    for experiment in [written.clone(), written.replace("# time", "time")] {
        let results = sandbox.results(&experiment, &["--set", "search.preset=plain"]);
        assert!(!results["findings"].to_string().contains("dropped-columns"));
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = three_classes();
    sandbox.write("case.toml", experiment("search.k = 3"));
    for args in [&["case.toml", "--json", "--quiet"][..], &["check", "case.toml"], &["schema"], &["completions", "zsh"]]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ended = sandbox.command(args).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((ended.status.code(), &ended.stderr[..]), (Some(0), &b""[..]), "{args:?}");
    }
}

#[test]
fn no_color_turns_colour_off() {
    let sandbox = Sandbox::new();
    let is_coloured = |no_color: &str| {
        let mut command = sandbox.command(&["absent.toml"]);
        command.env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color).output().unwrap().stderr.contains(&0x1b)
    };
    assert_eq!([is_coloured(""), is_coloured("1")], [true, false]);
}

#[test]
fn every_command_has_an_example_and_a_completion() {
    let sandbox = Sandbox::new();
    let completions = sandbox.ksweep(&["completions", "fish"]).succeeded().stdout;
    for command in ["run", "init", "check", "predict", "neighbors", "export", "schema", "completions"] {
        assert!(sandbox.ksweep(&[command, "--help"]).succeeded().stdout.contains("Example"), "{command}");
        assert!(completions.contains(&format!("-a \"{command}\"")), "{command}");
    }
}

#[test]
fn the_library_gives_what_the_command_line_gives() {
    let sandbox = three_classes();
    sandbox.results(&experiment("search.k = [1, 5, 9]"), &[]);
    let outcome = ksweep::run_experiment(sandbox.path("case.toml")).unwrap();
    outcome.write(sandbox.path("library")).unwrap();
    assert!(files(&sandbox, "out") == files(&sandbox, "library"));

    let experiment = ksweep::Experiment::load(sandbox.path("case.toml")).unwrap();
    let dataset = ksweep::Dataset::load(experiment.data(), &ksweep::basics::Silent).unwrap();
    let mut recipe = ksweep::Recipe::default();
    recipe.grid.k = vec![1, 5, 9];
    assert_eq!(
        ksweep::tune_dataset(dataset.clone(), recipe.clone()).unwrap().results.candidates,
        outcome.results.candidates
    );
    recipe.grid.k = vec![0];
    assert!(ksweep::tune_dataset(dataset, recipe).is_err_and(|error| error.is_bad_input()));
}
