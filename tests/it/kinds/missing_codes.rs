//! Values that stand for none: codes such as -200, and the place 0,0.

use super::*;

fn finding(results: &Value) -> Option<&Value> {
    results["findings"].as_array().unwrap().iter().find(|finding| finding["code"] == "missing-code")
}

/// `y` is -200 in 20 rows, `age` is 999 in 10 and `-` in 5, and `change` has -200 among its real values.
fn coded() -> Sandbox {
    Sandbox::with_data(table("age,change,y", 100, |i| {
        let age = match i % 20 {
            1 | 2 => "999".to_owned(),
            3 => "-".to_owned(),
            _ => (20 + i * 7 % 50).to_string(),
        };
        let y = if i % 5 == 0 { -200.0 } else { 1.5 + (i % 13) as f64 };
        format!("{age},{},{y}", (i % 21) as i64 * 20 - 300)
    }))
}

#[test]
fn following_the_finding_declares_its_codes_and_keeps_the_other_missing_values() {
    let sandbox = coded();
    for declared in ["['-']", "{ AGE = ['-'] }"] {
        let lines = experiment(&format!("data.missing_values = {declared}\nsearch.k = 3"));
        let before = sandbox.results(&lines, &[]);
        let found = finding(&before).unwrap();
        let message = found["message"].as_str().unwrap();
        assert!(message.contains("\"y\" is -200 in 20 rows") && message.contains("\"age\" is 999 in 10"), "{message}");

        let after = sandbox.results(&lines, &["--set", found["fix"].as_str().unwrap()]);
        assert_eq!(finding(&after), None);
        assert_eq!(after["rows"]["dropped"], 20);
        assert_eq!([0, 1].map(|feature| after["features"][feature]["missing"].as_u64().unwrap()), [15, 0]);
    }
}

#[test]
fn a_code_in_a_cyclic_feature_is_found_and_can_be_declared() {
    let hour = |i: usize| if i % 25 == 24 { 99 } else { i % 25 };
    let sandbox = Sandbox::with_data(table("hour,y", 100, |i| format!("{},{i}.5", hour(i))));
    let lines = experiment("data.cyclic = { hour = 24 }\nsearch.k = 3");
    let before = sandbox.results(&lines, &[]);
    let found = finding(&before).unwrap();
    assert!(found["message"].as_str().unwrap().starts_with("\"hour\" is 99 in 4 rows,"), "{found}");

    let after = sandbox.results(&lines, &["--set", found["fix"].as_str().unwrap()]);
    assert_eq!((finding(&after), &after["features"][0]["missing"]), (None, &4.into()));
}

#[test]
fn init_declares_a_code_in_the_target_alone() {
    let sandbox = coded();
    sandbox.ksweep(&["init", "data.csv", "--target", "y"]).succeeded();
    let text = sandbox.read("data.toml");
    assert!(text.contains(r#"missing_values = { "age" = ["-"], "y" = ["-200"] }"#), "{text}");
}

#[test]
fn a_target_that_is_mostly_0_has_no_code() {
    let line = |i: usize| format!("{},{}", i % 17, if i.is_multiple_of(4) { 5000 + i } else { 0 });
    let results = Sandbox::with_data(table("x,y", 120, line)).results(&experiment("search.k = 3"), &[]);
    assert_eq!(finding(&results), None);
}

#[test]
fn the_place_0_0_is_missing_among_places_far_from_it() {
    let grid = |from: i64, zero: &str| {
        table("lat,lon,y", 103, |i| match i as i64 {
            100.. => format!("{zero},{i}.5"),
            i => format!("{},{},{i}.5", from + i / 10, from + i % 10),
        })
    };
    let lines = experiment("data.location = ['lat', 'lon']\nsearch.k = 3");
    let [coded, empty] = ["0,0", ","].map(|zero| Sandbox::with_data(grid(40, zero)));
    let [of_coded, of_empty] = [&coded, &empty].map(|sandbox| sandbox.results(&lines, &[]));
    assert!(finding(&of_coded).unwrap()["message"].as_str().unwrap().contains("0,0 in 3 rows"));
    assert_eq!(finding(&of_empty), None);
    assert_eq!(of_coded["candidates"], of_empty["candidates"]);
    assert_eq!(ask(&empty, "predict", "lat,lon\n0,0\n"), ask(&empty, "predict", "lat,lon\nNA,NA\n"));

    assert_eq!(coded.results(&lines, &["--set", "data.missing=drop"])["rows"]["dropped"], 3);
    let refit = coded.ksweep(&["refit", "out", "data.csv", "--out", "next"]).succeeded();
    assert!(refit.stdout.contains("on 200 rows"), "{}", refit.stdout);

    let around_it = Sandbox::with_data(grid(-5, "0,0")).results(&lines, &[]);
    assert_eq!((finding(&around_it), &around_it["features"][0]["missing"]), (None, &0.into()));
}
