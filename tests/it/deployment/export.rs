//! `ksweep export`. That its programs compile and agree with ksweep is for `tests/export/compare.py` to show.

use super::commands::{FLATS, MODEL, fitted, flats};
use crate::common::{Ended, Sandbox, regression_csv};

fn export(sandbox: &Sandbox, to: &str) -> Ended {
    sandbox.ksweep(&["export", MODEL, "--to", to])
}

#[test]
fn every_setting_that_a_library_lacks_is_named_with_a_fix_that_works() {
    let csv = regression_csv(40, 2, 0);
    let sandbox =
        fitted(&csv, "target = 'y'", "k = 3, distance = 'chebyshev', weights = 'gaussian', average = 'median'");
    let lacking = ["distance = \"chebyshev\"", "weights = \"gaussian\"", "average = \"median\""];
    assert!(!export(&sandbox, "scikit-learn").refused(&lacking[2..]).stderr.contains("gaussian"));
    let ended = export(&sandbox, "smartcore").refused(&lacking);
    assert_eq!(ended.stdout, "");
    assert!(ended.stderr.contains("ksweep.load("), "{}", ended.stderr);

    let overrides = ended.stderr.split_whitespace().filter(|word| *word == "--set" || word.starts_with("search."));
    sandbox.ksweep(&["case.toml", "--out", "out"].into_iter().chain(overrides).collect::<Vec<_>>()).succeeded();
    assert!(export(&sandbox, "smartcore").succeeded().stdout.contains("const K: usize = 3;"));
}

#[test]
fn a_replay_finds_no_difference_without_ties_and_many_with_them() {
    let smooth = fitted(&regression_csv(200, 3, 0), "target = 'y'", "k = 5, weights = 'distance'");
    let tied: String = (0..200).map(|row| format!("{},{}.5\n", row % 4, row * row % 89)).collect();
    let tied = fitted(&format!("x,y\n{tied}"), "target = 'y'", "k = 5");
    for library in ["scikit-learn", "smartcore", "linfa-nn"] {
        let differing = |sandbox: &Sandbox| -> usize {
            let notes = export(sandbox, library).succeeded().stderr;
            notes.split_once("replay: ").unwrap().1.split_once(" of 40 ").unwrap().0.parse().unwrap()
        };
        assert_eq!(differing(&smooth), 0);
        assert!(differing(&tied) > 30);
    }
}

#[test]
fn the_training_rows_come_out_as_plain_values() {
    let rows = export(&flats("k = 2"), "csv").succeeded().stdout;
    assert_eq!(
        rows,
        "rooms,weight,area,price\n1,0.1,north,1000\n2,0.2,north,200\n3,,south,300\n9,0.4,,900\n20,0.5,south,100\n"
    );
}

#[test]
fn names_stay_inside_their_literals() {
    let csv = FLATS.replace("north", "\"\"\"); \u{1b}[2J «k»\"");
    let sandbox = fitted(&csv, "target = 'price', task = 'regression', features = ['area']", "k = 2");
    for (library, literal) in [
        ("scikit-learn", r#""\"); \U0000001b[2J \U000000abk\U000000bb""#),
        ("linfa-nn", r#""\"); \u{1b}[2J \u{ab}k\u{bb}""#),
    ] {
        let code = export(&sandbox, library).succeeded().stdout;
        assert!(code.contains(literal) && !code.contains(['\u{1b}', '«']), "{code}");
    }
}
