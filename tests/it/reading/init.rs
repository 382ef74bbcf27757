//! `ksweep init` writes an experiment that runs as written.

use super::*;

/// The experiment that `init` writes for `data.csv`, once `check` has passed it.
#[track_caller]
fn initialised(bytes: impl AsRef<[u8]>, target: &str) -> String {
    let sandbox = Sandbox::with_data(bytes);
    sandbox.ksweep(&["init", "data.csv", "--target", target]).succeeded();
    sandbox.ksweep(&["check", "data.toml"]).succeeded();
    sandbox.read("data.toml").split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in:\n{text}"));
}

#[test]
fn each_doubt_gets_its_way_out_and_each_column_its_line() {
    let csv = table("id,rooms,area,zipcode,sex,listed,fee,stars", 50, |i| {
        let rooms = if i == 7 { "n.a.".into() } else { (i % 4).to_string() };
        let area = if i % 3 == 0 { "-".into() } else { format!("{}.5", i * 7 % 31) };
        let zipcode = if i == 9 { "20007-3413" } else { ["20001", "20002"][i % 2] };
        format!(
            "{i},{rooms},{area},{zipcode},{},2024-01-{:02},${},{}",
            ["F", "M", "f"][i % 3],
            i % 28 + 1,
            i % 9,
            i % 5 + 1
        )
    });
    let expected = [
        "task = \"regression\"",
        "5 whole numbers from 1 to 5",
        "id = \"id\"",
        r#"missing_values = { "area" = ["-"], "rooms" = ["n.a."] }"#,
        "categorical = [\"zipcode\"]",
        "case = \"ignore\"",
        "# id left out: a row counter",
        "# area number, 17 missing",
        "# sex category of 2, none missing",
        "# listed left out: dates or times",
        "# fee number ($), none missing",
        "preset = \"wide\"",
    ];
    assert_has(&initialised(csv, "Stars"), &expected);
}

#[test]
fn a_bound_among_many_numbers_is_warned_of() {
    let csv = table("age,y", 200, |i| {
        format!("{},{}", if i % 50 == 9 { "90+".into() } else { (i % 61).to_string() }, class(i))
    });
    assert_has(&initialised(csv, "y"), &["\"90+\" is a bound and would get the median", "# age number, 4 missing"]);
}

#[test]
fn a_few_odd_cells_cost_neither_their_column_nor_another() {
    let csv = table("x,kids,area,Post Code,zip_share,y", 200, |i| {
        let area = if i % 25 == 0 { format!("{i} - {}", i + 90) } else { (500 + i * 7 % 190).to_string() };
        let (x, kids) = (if i == 3 { "none" } else { "1.5" }, if i % 20 == 0 { "3+" } else { ["0", "1", "2"][i % 3] });
        format!("{x},{kids},{area},{},0.{i},{}", 98_001 + i % 4, ["none", "some"][i % 2])
    });
    let expected = [
        "200 rows, 5 features",
        "# x number, 1 missing",
        "# kids category of 4, none missing",
        "# area number, 8 missing",
        "\"Post Code\" is named like a postcode",
        "# Post Code category of 4",
        "# zip_share number",
    ];
    assert_has(&initialised(csv, "y"), &expected);
    let beds = |odd: &[&str]| initialised(column(&[&["1", "2", "3"].repeat(20), odd].concat()), "y");
    assert_has(&beds(&["sofa"]), &["# x number, 1 missing"]);
    assert_has(&beds(&["studio"; 3]), &["# x category of 4"]);
}

#[test]
fn a_doubtful_target_gets_its_likelier_reading() {
    let of = |labels: &[&str]| initialised(table("x,y", 60, |i| format!("{i}.5,{}", labels[i % labels.len()])), "y");
    assert_has(&of(&["1", "2", "3", "5", "6", "7"]), &["task = \"classification\""]);
    assert_has(&of(&["3", "4", "5", "6"]), &["task = \"regression\""]);
    assert_has(&of(&["EU", "NA", "SA"]), &["literal = [\"y\"]", "60 rows"]);
    assert_has(&of(&["a", "b", "#REF!"]), &[r##"{ "y" = ["#REF!"] }"##, "40 rows"]);
}

#[test]
fn the_columns_of_a_file_without_a_header_can_be_named() {
    let sandbox = Sandbox::with_data("1.5,2,a\n2.5,3,b\n3.5,1,a\n");
    sandbox.ksweep(&["init", "data.csv", "--target", "y", "--columns", "u,v,y"]).succeeded();
    assert_has(&sandbox.ksweep(&["check", "data.toml"]).succeeded().stdout, &["3 read", "u and v"]);
}

#[test]
fn odd_files_get_experiments_that_run() {
    assert_has(&initialised("1.5,2,a\n2.5,3,b\n3.5,1,a\n", "c3"), &["columns = [\"c1\", \"c2\", \"c3\"]", "\"loo\""]);
    assert_has(&initialised(formats::xlsx(&["2023", "2024"]), "y"), &["sheet = \"2023\"", "several sheets"]);
    assert_has(&initialised("x;y\n1,234;a\n2,345;b\n3,456;a\n", "y"), &["decimal = \",\"", "1234 or 1.234"]);
    let hostile = "\"x\n[cv]\u{1b}\",\"y\\\"\"\u{7f}\"\n1,a\n2,b\n3,a\n";
    assert_has(&initialised(hostile, "y\\\"\u{7f}"), &["# x\\n[cv]\\u{1b} number"]);
    let wide = crate::common::classification_csv(40, 200, 2, 0);
    assert_has(&initialised(wide, "y"), &["# x1 ... x200 (200 columns) number", "preset = \"wide\""]);
}

#[test]
fn the_experiment_finds_its_data_from_anywhere_and_replaces_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("in/flats.2024.csv", crate::common::regression_csv(20, 2, 0));
    sandbox.ksweep(&["init", "in/flats.2024.csv", "--target", "y", "--out", "a/b/flats.toml"]).succeeded();
    assert_has(&sandbox.read("a/b/flats.toml"), &["path = \"../../in/flats.2024.csv\""]);
    sandbox.ksweep(&["a/b/flats.toml", "--scores-only"]).succeeded();

    sandbox.write("flats.2024.toml", "mine");
    sandbox.ksweep(&["init", "in/flats.2024.csv", "--target", "y"]).refused(&["flats.2024.toml", "--out"]);
    assert_eq!(sandbox.read("flats.2024.toml"), "mine");
    sandbox.ksweep(&["init", "in/flats.2024.csv", "--target", "x11", "--out", "new.toml"]).refused(&["\"x1\""]);
    assert!(!sandbox.path("new.toml").exists());
}
