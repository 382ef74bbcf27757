//! Patterns in lists of columns.

use super::*;

fn data() -> Sandbox {
    let random = &mut Random::new(0, "patterns");
    let row = |row: usize| {
        let cells = [(); 6].map(|()| random.below(9).to_string());
        format!("{},r{row},{}", cells.join(","), ["a", "b"][row % 2])
    };
    Sandbox::with_data(table("t1,T2,t10,year,why?,x*,tag,y", 40, row))
}

fn features(lines: &str) -> String {
    let results = data().results(&experiment(&format!("data.id = 'tag'\n{lines}")), &["--scores-only"]);
    let describe =
        |it: &Value| format!("{}{}", it["name"].as_str().unwrap(), if it["kind"] == "category" { "!" } else { "" });
    results["features"].as_array().unwrap().iter().map(describe).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_pattern_stands_for_its_columns_but_not_for_one_with_another_role() {
    assert_eq!(features("data.features = ['t*', 'y*']"), "t1 T2 t10 year");
    assert_eq!(features("data.features = ['t?', 't*']"), "t1 T2 t10");
    assert_eq!(features("data.features = ['t*', 't1']"), "t1 T2 t10");
    assert_eq!(features("data.features = '*'\ndata.exclude = 't1*'"), "T2 year why? x*");
    assert_eq!(features("data.exclude = '*y*'\ndata.categorical = 't?'\ndata.literal = '*0'"), "t1! T2! t10! x*");
}

#[test]
fn a_column_of_that_very_name_comes_first() {
    assert_eq!(features("data.features = ['why?', 'x*']"), "why? x*");
}

#[test]
fn feature_sets_and_weights_take_patterns() {
    let lines = "data.id = 'tag'\nsearch.feature_sets.t = 't*'\nsearch.feature_weights = { 't1*' = 2 }";
    let results = data().results(&experiment(lines), &["--scores-only"]);
    assert_eq!(results["chosen"]["feature_set"]["features"].to_string(), "[0,1,2]");
    assert_eq!(results["chosen"]["feature_weights"]["given"].to_string(), "[2.0,1.0,2.0,1.0,1.0,1.0]");
}

#[test]
fn a_pattern_that_matches_nothing_is_refused_at_its_line() {
    data().run(&experiment("data.exclude = 'q*'"), &[]).refused(&["case.toml", "matches \"q*\""]);
}
