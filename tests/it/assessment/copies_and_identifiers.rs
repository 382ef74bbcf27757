//! Copies and repeating identifiers: when their rows are held together, and when the split is left alone.

use std::collections::HashMap;

use ksweep::{
    basics::Random,
    results::{Code, Results},
};

use super::{assess, experiment, noise_csv, table};
use crate::common::Sandbox;

const QUICK: &str = "cv.repeats = 1\nsearch.k = [1, 5, 15]";

fn leak(results: &Results) -> Option<(Code, &str)> {
    let is_leak = |code| matches!(code, Code::DuplicateRows | Code::RepeatedId);
    results.findings.iter().find(|it| is_leak(it.code)).map(|it| (it.code, &*it.message))
}

fn estimate(results: &Results) -> f64 {
    results.estimate.as_ref().unwrap().value
}

/// Three rows for each of some cases, a few of them with the other label. The labels are noise.
fn copies_csv(cases: usize) -> String {
    table("a,b,c,y", 3 * cases, 0, |row, _| {
        let r = &mut Random::new((row % cases) as u64, "case");
        format!("{},{},{},c{}", r.normal(), r.normal(), r.normal(), r.below(2) ^ usize::from(row % 14 == 0))
    })
}

/// Five rows for each of 60 patients. They lie close together, and share a label that is noise, or do neither.
fn patients_csv(are_alike: bool) -> String {
    table("patient_id,a,b,y", 300, 0, |row, noise| {
        let r = &mut Random::new(if are_alike { row % 60 } else { row } as u64, "patient");
        let [a, b] = [0; 2].map(|_| r.normal() + noise.normal() / 100.0);
        format!("{},{a},{b},c{}", 100 + 7 * (row % 60), r.below(2))
    })
}

#[test]
fn copies_stay_on_one_side_even_if_some_labels_differ() {
    let sandbox = Sandbox::with_data(copies_csv(100));
    sandbox.run(&experiment(QUICK), &[]).succeeded();
    let results = Results::from_json(&sandbox.read("out/results.json")).unwrap();
    assert!(matches!(leak(&results), Some((Code::DuplicateRows, message)) if message.contains("200 of 300 rows")));
    assert!(estimate(&results) < 0.62 && results.method.copies_together);
    let (splits, mut sides) = (sandbox.read("out/splits.csv"), HashMap::new());
    for (row, line) in splits.lines().skip(1).enumerate() {
        let side = line.split_once(',').unwrap().1;
        assert_eq!(*sides.entry(row % 100).or_insert(side), side);
    }
}

#[test]
fn scores_only_finds_copies_in_large_data_and_says_so() {
    let results = Sandbox::with_data(copies_csv(3000)).results(&experiment(QUICK), &["--scores-only"]);
    assert!(results["findings"][0]["code"] == "duplicate-rows" && results["estimate"]["value"].as_f64() < Some(0.55));
}

#[test]
fn an_identifier_is_held_together_however_it_is_kept_from_the_features() {
    for role in ["", "data.id = 'patient_id'", "data.exclude = ['patient_id']", "data.features = ['a', 'b']"] {
        let results = assess(&patients_csv(true), &format!("{QUICK}\n{role}"));
        assert!(matches!(leak(&results), Some((Code::RepeatedId, message)) if message.contains("60 values")), "{role}");
        assert!(estimate(&results) < 0.7 && results.method.group.as_deref() == Some("patient_id"));
    }
}

#[test]
#[cfg(unix)]
fn an_identifier_is_found_in_a_pipe_and_with_all_its_digits() {
    let csv = patients_csv(true).trim_end().replace('\n', "\n9000000000000000");
    let sandbox = Sandbox::new();
    for role in ["", "data.exclude = [\"patient_id\"]"] {
        sandbox.write("case.toml", experiment(&format!("{QUICK}\n{role}")));
        let arguments = ["case.toml", "--data", "/dev/stdin", "--scores-only", "--json"];
        let results = Results::from_json(&sandbox.ksweep_with_input(&arguments, csv.as_bytes()).succeeded().stdout);
        assert!(matches!(leak(&results.unwrap()), Some((Code::RepeatedId, message)) if message.contains("60 values")));
    }
}

#[test]
#[cfg(unix)]
fn an_excluded_identifier_that_cannot_be_read_stops_no_run() {
    // The encoding is settled long before the last row.
    let csv = table("x,y,user_id", 6000, 0, |row, r| format!("{},c{},é{row:040}", r.normal(), row % 2));
    let bytes = [csv.as_bytes(), b"0.5,c1,\xff\n"].concat();
    let sandbox = Sandbox::with_data(&bytes);
    sandbox.run(&experiment("data.id = 'user_id'"), &[]).refused(&["not UTF-8"]);
    sandbox.write("case.toml", experiment("data.exclude = ['user_id']\ncv.folds = 0\nsearch.k = 1"));
    for data in ["data.csv", "/dev/stdin"] {
        let ended = sandbox.ksweep_with_input(&["case.toml", "--data", data, "--scores-only", "--json"], &bytes);
        assert_eq!(Results::from_json(&ended.succeeded().stdout).unwrap().rows.read, 6001);
    }
    let results = sandbox.results(&experiment("data.exclude = ['user_id']\ncv.folds = 0\nsearch.k = 1"), &[]);
    assert!(results["findings"].to_string().contains("not checked for leakage"));
}

#[test]
fn a_split_that_is_not_random_is_left_alone_but_warned_of() {
    for (csv, code) in [(copies_csv(100), Code::DuplicateRows), (patients_csv(true), Code::RepeatedId)] {
        let lines = format!("{QUICK}\nsplit.shuffle = false");
        let [warned, silent] =
            ["", "split.duplicates = \"independent\""].map(|it| assess(&csv, &format!("{lines}\n{it}")));
        assert_eq!((leak(&warned).unwrap().0, leak(&silent)), (code, None));
        assert!(warned.candidates == silent.candidates && estimate(&warned) > 0.8);
        let fix = warned.findings.iter().find(|it| it.code == code).unwrap().fix.as_ref().unwrap();
        let fixed = Sandbox::with_data(&csv).results(&experiment(&lines), &["--set", fix]);
        assert!(warned.method.separates_related_rows && fixed["method"]["separates_related_rows"].is_null());
        assert!(fixed["estimate"]["value"].as_f64() < Some(0.7) && warned.other_estimates[0].value < 0.7, "{fix}");
    }
}

#[test]
fn independent_turns_off_the_regrouping() {
    for csv in [copies_csv(100), patients_csv(true)] {
        let results = assess(&csv, &format!("{QUICK}\nsplit.duplicates = \"independent\""));
        assert!(leak(&results).is_none() && estimate(&results) > 0.8);
    }
}

#[test]
fn rows_that_are_equal_by_chance_and_harmless_identifiers_stay_independent() {
    // Equal rows agree here, and near ones never do.
    let parity = table("a,b,c,d,e,y", 300, 0, |_, r| {
        let flags = [0; 5].map(|_| r.below(2));
        format!("{},c{}", flags.map(|flag| flag.to_string()).join(","), flags.iter().sum::<usize>() % 2)
    });
    // Shuffled on their own, these columns would seldom give equal rows.
    let tariff = table("zone,fare,tax,y", 400, 0, |_, r| {
        let zone = r.below(150);
        format!("{zone},{},{},c{}", 3 * zone, zone * zone, u8::from(r.below(150) < zone))
    });
    for csv in [parity, tariff, patients_csv(false), noise_csv(100, 0)] {
        let results = assess(&csv, QUICK);
        assert_eq!((leak(&results), results.estimate.as_ref().unwrap().groups), (None, None));
    }
}

#[test]
fn near_copies_are_copies() {
    let csv = table("a,b,c,y", 600, 0, |row, noise| {
        let r = &mut Random::new((row % 200) as u64, "case");
        let [a, b, c] = [0; 3].map(|_| r.normal() + noise.normal() * 1e-5);
        format!("{a},{b},{c},c{}", r.below(2))
    });
    let results = assess(&csv, "search.k = 1");
    assert!(matches!(leak(&results), Some((Code::DuplicateRows, message)) if message.contains("400 of 600 rows")));
    assert!(estimate(&results) < 0.62 && results.other_estimates[0].value > 0.9);
}

#[test]
fn a_model_reads_the_identifier_that_its_run_found() {
    let csv = patients_csv(true);
    let [found, named] = ["", "split.group = 'patient_id'"].map(|line| {
        let sandbox = Sandbox::with_data(&csv);
        sandbox.run(&experiment(&format!("{QUICK}\n{line}")), &[]).succeeded();
        ksweep::Model::load(sandbox.path("out")).unwrap().training().clone()
    });
    assert!(found.groups.is_some() && found.groups == named.groups);
    assert_eq!(found.schema.group.unwrap().kind.labels(), named.schema.group.unwrap().kind.labels());
}
