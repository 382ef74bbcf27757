use std::{collections::BTreeMap, fs, path::Path};

use ksweep::report::{Folder, OutputFile};

use super::{EXPERIMENT, three_classes};
use crate::common::Sandbox;

fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap())).collect()
}

fn file(name: &'static str, text: &str) -> OutputFile {
    OutputFile { name, bytes: text.into() }
}

const RESULTS: &str = "{\n  \"format\": 1,\n  \"generator\": \"ksweep 0.1.0\"\n}";

#[test]
fn a_run_removes_its_stale_files_and_no_others() {
    let sandbox = three_classes();
    sandbox.run(EXPERIMENT, &[]).succeeded();
    let written = contents(&sandbox.path("out"));
    for name in ["report.html", "k-vs-error.png", "confusion-matrix.png", "roc.png", "splits.csv", "model.ksweep"] {
        assert!(written.contains_key(name), "{name}");
    }
    sandbox.write("out/notes.png", "mine");
    sandbox.run(EXPERIMENT, &["--scores-only"]).succeeded();
    assert_eq!(contents(&sandbox.path("out")).into_keys().collect::<Vec<_>>(), ["notes.png", "results.json"]);
}

#[test]
fn a_file_of_someone_elses_is_never_overwritten() {
    for name in ["results.json", "report.html", "predictions.csv", "roc.png"] {
        let sandbox = three_classes();
        sandbox.write(&format!("out/{name}"), "{\"format\": 1}");
        // Even results alone would claim the folder, and so doom the file in the next run.
        sandbox.run(EXPERIMENT, &["--scores-only"]).refused(&[name, "--out"]);
        assert_eq!(contents(&sandbox.path("out")), [(name.to_owned(), b"{\"format\": 1}".to_vec())].into());
    }
}

#[test]
fn a_picture_with_a_common_name_is_not_ours_for_lying_in_our_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("out/results.json", RESULTS);
    sandbox.write("out/residuals.png", "mine");
    assert!(Folder::check(&sandbox.path("out")).unwrap_err().to_string().contains("residuals.png"));
}

#[test]
fn results_that_were_reformatted_are_still_ours() {
    let sandbox = Sandbox::new();
    sandbox.write("out/results.json", format!("{{\"a\":\"{}\",\"generator\":\"ksweep 0.1.0\"}}", "x".repeat(999)));
    Folder::check(&sandbox.path("out")).unwrap().write(&[file("results.json", RESULTS)]).unwrap();
    assert_eq!(sandbox.read("out/results.json"), RESULTS);
}

#[test]
fn a_write_that_fails_leaves_the_earlier_files_whole() {
    let sandbox = Sandbox::new();
    let folder = Folder::check(&sandbox.path("out")).unwrap();
    folder.write(&[file("results.json", RESULTS), file("report.html", "earlier")]).unwrap();
    sandbox.write("out/.ksweep-partial", "a file, where the new ones were to wait");
    let before = contents(folder.path());
    assert!(folder.write(&[file("results.json", "new"), file("splits.csv", "new")]).is_err());
    assert_eq!(contents(folder.path()), before);
}

#[test]
fn what_a_killed_run_left_is_cleared_away() {
    let sandbox = Sandbox::new();
    sandbox.write("out/.ksweep-partial/report.html", "half");
    Folder::check(&sandbox.path("out")).unwrap().write(&[file("results.json", RESULTS)]).unwrap();
    assert_eq!(contents(&sandbox.path("out")).into_keys().collect::<Vec<_>>(), ["results.json"]);
}

#[test]
fn the_check_creates_nothing_and_refuses_a_file_as_a_folder() {
    let sandbox = three_classes();
    Folder::check(&sandbox.path("new/deeper")).unwrap();
    for path in ["data.csv", "data.csv/out"] {
        assert!(Folder::check(&sandbox.path(path)).unwrap_err().is_bad_input(), "{path}");
    }
    assert_eq!(contents(&sandbox.path("")).into_keys().collect::<Vec<_>>(), ["data.csv"]);
}

#[test]
fn an_index_replaces_only_an_index_of_ours() {
    let sandbox = three_classes();
    for name in ["a.toml", "b.toml"] {
        sandbox.write(name, format!("{EXPERIMENT}search.k = 3"));
    }
    for _ in 0..2 {
        sandbox.ksweep(&["a.toml", "b.toml"]).succeeded();
    }
    assert!(sandbox.read("reports/index.html").contains("href=\"b/report.html\""));
    sandbox.write("site/index.html", "mine");
    sandbox.ksweep(&["a.toml", "b.toml", "--out", "site"]).refused(&["index.html"]);
    assert_eq!(contents(&sandbox.path("site")), [("index.html".to_owned(), b"mine".to_vec())].into());
}
