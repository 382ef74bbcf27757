//! Kinds, roles, missing values, labels and dates.

use ksweep::{
    dataset::{Case, DateOrder, Kind, Missing, Unusable},
    sample::{Column, TargetColumn, Task},
};

use super::*;

#[test]
fn what_is_no_measurement_is_left_out_with_its_reason() {
    let header = ",row,host_id,code name,blurb,seen,visit date,license,ticket,weight,rate,beds,room,y,,";
    let dataset = load(table(header, 60, |i| {
        let (noise, room) = (i * 37 % 101, ["flat", "house", "boat"][i % 3]);
        let ticket = if i % 4 == 0 { format!("PC {noise}") } else { noise.to_string() };
        let blurb = format!("\"A {room},\nnear stop {noise} of the line\"");
        let (seen, serial) = (format!("2024-03-{:02}", i % 28 + 1), 45_000 + noise);
        format!(
            "{noise},{},{},u{noise},{blurb},{seen},{serial},,{ticket},{noise} {},{noise}%,{},{room},{},,",
            i + 1,
            noise % 9,
            ["kg", "lb"][i % 2],
            i % 4,
            class(i)
        )
    }));
    assert_eq!(names(&dataset), ["rate", "beds", "room"]);
    let reasons: Vec<_> = dataset.left_out.iter().map(|column| (&*column.name, column.reason)).collect();
    let expected = [
        ("column 1", Unusable::Unnamed),
        ("row", Unusable::Counter),
        ("host_id", Unusable::Identifier),
        ("code name", Unusable::Identifier),
        ("blurb", Unusable::FreeText),
        ("seen", Unusable::Dates),
        ("visit date", Unusable::Dates),
        ("license", Unusable::Empty),
        ("ticket", Unusable::Mixed),
        ("weight", Unusable::Measures),
    ];
    assert_eq!(reasons, expected);
}

#[test]
fn a_counter_needs_twenty_rows_and_is_used_if_it_is_named() {
    let csv = |rows| table("n,x,y", rows, |i| format!("{i},{},{}", i % 3, class(i)));
    assert_eq!(names(&load(csv(19))), ["n", "x"]);
    assert_eq!(names(&load(csv(20))), ["x"]);
    let dataset = load_with(csv(20), |options| options.features = Some(strings(&["X ", "n"]))).unwrap();
    assert_eq!([0, 1].map(|index| dataset.looks_like_id(index)), [None, Some(Unusable::Counter)]);
}

#[test]
fn nine_numbers_in_ten_make_a_word_a_stray() {
    let csv = |rows| {
        table("x,y", rows, |i| format!("{},{}", if i == 4 { "n.a.".into() } else { (i % 5).to_string() }, class(i)))
    };
    assert!(matches!(load(csv(9)).schema.features[0].kind, Kind::Category(_)));
    refused(load_with(csv(10), |_| {}), &["line 6, column \"x\"", "\"n.a.\"", "data.missing_values"]);
    let dataset = load_with(csv(10), |options| options.spelling.missing_values = strings(&["n.a.", "3.0"])).unwrap();
    assert_eq!(shown(&dataset, "x")[2..6], ["2", "", "", "0"]);
}

#[test]
fn a_row_without_a_target_decides_nothing() {
    let dataset = load("x,c,y\n1,red,a\ngarbled,RED,\n\n2,blue,NA\n3,red,b\n");
    assert_eq!((dataset.rows_read, dataset.dropped.no_target, &dataset.row_numbers[..]), (4, 2, &[1, 4][..]));
    assert_eq!(dataset.features.columns, [Column::Numbers(vec![1.0, 3.0]), Column::Categories(vec![0, 0])]);
}

#[test]
fn incomplete_rows_are_dropped_on_request_and_leave_no_label_behind() {
    let csv = "x,c,y\n1,red,a\n?,teal,c\n2,,a\n3,blue,b\n";
    assert_eq!(load(csv).features.columns[1], Column::Categories(vec![1, 2, 3, 0]));
    let dataset = load_with(csv, |options| options.missing = Missing::Drop).unwrap();
    assert_eq!((dataset.dropped.incomplete, &dataset.schema.classes), (2, &strings(&["a", "b"])));
    assert_eq!(dataset.features.columns[1], Column::Categories(vec![1, 0]));
}

#[test]
fn the_target_s_values_decide_the_task() {
    let task = |values: &[&str]| {
        let csv = table("x,y", values.len(), |i| format!("0.5,{}", values[i]));
        load_with(csv, |_| {}).map(|dataset| dataset.target.task())
    };
    let whole: Vec<String> = (0..21).map(|i| i.to_string()).collect();
    let whole: Vec<&str> = whole.iter().map(String::as_str).collect();
    assert_eq!(task(&["0.5", "1.5", "0.5"]), Ok(Task::Classification));
    assert_eq!(task(&["0.5", "1", "2"]), Ok(Task::Regression));
    assert_eq!(task(&whole), Ok(Task::Regression));
    refused(task(&whole[..20]), &["data.task", "classification", "regression"]);
    refused(task(&[&whole[..], &["lots"]].concat()), &["line 23", "lots"]);
}

#[test]
fn classes_sort_as_numbers_only_if_all_are() {
    let classes =
        |csv: &str| load_with(csv, |options| options.task = Some(Task::Classification)).unwrap().schema.classes;
    assert_eq!(classes("x,y\n0,10\n0,1.0\n0,2\n0,1\n0,-0\n0,0\n"), ["0", "1", "2", "10"]);
    assert_eq!(classes("x,y\n0,10\n0,07\n0,7\n0,oak\n0,Na\n"), ["07", "10", "7", "Na", "oak"]);
    assert_eq!(classes("x,y\n0,9007199254740993\n0,9007199254740992\n").len(), 2);
    assert_eq!(classes("x,y\n0,caf\u{e9}\n0,cafe\u{301}\n0,\u{a0}tea\n"), ["café", "tea"]);
    let dataset = load_with("x,y\n0,1.0\n0,0.0\n", |options| options.positive = Some("1.00".into())).unwrap();
    assert_eq!(dataset.target, TargetColumn::of_labels(vec![1, 0], 2, Some(1)).into());
}

#[test]
fn labels_keep_their_spelling_when_the_first_rows_look_like_numbers() {
    let label = |i: usize| if i < 300 { ["07", "7", "1.10", "1.1"][i % 4] } else { "oak" };
    let dataset = load(table("c,y", 400, |i| format!("{},{}", label(i), class(i))));
    assert_eq!(shown(&dataset, "c"), (0..400).map(label).collect::<Vec<_>>());
}

#[test]
fn case_is_the_user_s_to_decide() {
    let csv = "x,y\n1,Yes\n2,no\n3,yes\n4,Yes\n";
    let classes = |case| load_with(csv, |options| options.spelling.case = case).map(|dataset| dataset.schema.classes);
    refused(classes(None), &["line 4", "\"yes\" and \"Yes\"", "data.case"]);
    assert_eq!(classes(Some(Case::Ignore)).unwrap(), ["Yes", "no"]);
    assert_eq!(classes(Some(Case::Keep)).unwrap(), ["Yes", "no", "yes"]);
    refused(load_with("x,y\n1,>50K\n2,>50K.\n3,<50K\n", |_| {}), &["line 3", "full stop", "data.case"]);
}

#[test]
fn ordered_levels_become_their_ranks() {
    let ordered = |options: &mut DataOptions| options.ordered = vec![("size".into(), strings(&["S", "M", "L"]))];
    let dataset = load_with("size,y\nL,a\ns,b\nM,a\n", ordered).unwrap();
    assert_eq!(dataset.features.columns, [Column::Numbers(vec![2.0, 0.0, 1.0])]);
    refused(load_with("size,y\nL,a\nXL,b\n", ordered), &["line 3", "\"XL\""]);
}

#[test]
fn roles_are_no_features() {
    let dataset = load_with("id,who,fold,x,y\n007,bo,10,1,a\n8,al,9,2,b\n9,bo,10,3,b\n", |options| {
        (options.id, options.group, options.fold) = (Some("id".into()), Some("who".into()), Some("fold".into()));
    });
    let dataset = dataset.unwrap();
    assert_eq!(names(&dataset), ["x"]);
    assert_eq!(dataset.ids, Some(["007", "8", "9"].into_iter().collect()));
    assert_eq!((dataset.groups, dataset.folds), (Some(vec![1, 0, 1]), Some(vec![1, 0, 1])));
}

#[test]
fn a_second_file_follows_on_in_any_dialect_and_order() {
    let with_test = |test: &str| load_both("x,c,note,y\n1.5,red,,a\n2.5,blue,,b\n", test, |_| {});
    let dataset = with_test("Y;C;X\n;red;1\nb;green;3,5\n").unwrap();
    assert_eq!((dataset.first_file_rows, &dataset.row_numbers[..]), (2, &[1, 2, 4][..]));
    assert_eq!([shown(&dataset, "x"), shown(&dataset, "c")], [["1.5", "2.5", "3.5"], ["red", "blue", "green"]]);
    refused(with_test("x,y\n1,a\n"), &["test.csv", "\"c\""]);
    refused(load_both("x,y\n1,$5.5\n2,$7\n3,$8\n", "x,y\n1,€5.5\n2,€6\n3,€1\n", |_| {}), &["test.csv", "€"]);
    refused(with_test("x,c\n1,red\n"), &["test.csv", "ksweep predict"]);
    refused(
        with_test(&table("x,c,y", 20, |i| format!("{},red,a", if i == 9 { "x" } else { "1" }))),
        &["test.csv, line 11"],
    );
}

#[test]
fn test_rows_do_not_decide_a_column_s_kind() {
    refused(load_both(column(&["1", "2"]), column(&["low", "high"]), |_| {}), &["test.csv, line 2", "\"low\""]);
    let dataset = load_both(column(&["low", "7"]), column(&["7"; 40]), |_| {}).unwrap();
    assert!(matches!(dataset.schema.features[0].kind, Kind::Category(_)));
    let many = table("x,y", 90, |i| format!("town{i},{}", class(i)));
    assert_eq!(names(&load_both(column(&["Ulm", "Bonn"]), many, |_| {}).unwrap()), ["x"]);
    let dataset = load_both("x,y\n1,0\n2,1\n", "x,y\n1,1\n2,2.5\n", |_| {}).unwrap();
    assert_eq!(dataset.schema.classes, ["0", "1", "2.5"]);
}

#[test]
fn a_value_may_be_missing_in_one_column_alone() {
    let by_column = |name: &'static str| {
        move |options: &mut DataOptions| options.missing_values_by_column = vec![(name.into(), strings(&["0", "?!"]))]
    };
    let dataset = load_both("x,z,y\n0.0,0,0\n?!,1,1\n5,0,1\n", "x,z,y\n0,0,0\n", by_column("X")).unwrap();
    assert_eq!([shown(&dataset, "x"), shown(&dataset, "z")], [["", "", "5", ""], ["0", "1", "0", "0"]]);
    assert_eq!(encoded(&dataset.schema, "x,z\n0,0\n?!,0\n3,0\n").unwrap(), ["", "", "3"]);
    refused(encoded(&dataset.schema, "x,z\n1,?!\n"), &["column \"z\""]);
    refused(load_with(column(&["1", "2"]), by_column("w")), &["no column \"w\""]);
}

#[test]
fn day_and_month_are_never_guessed() {
    let days = |dates: [&str; 2], order| {
        let csv = format!("when,x,y\n{},1,a\n{},2,b\n", dates[0], dates[1]);
        let dataset = load_with(csv, |options| (options.time, options.date_order) = (Some("when".into()), order));
        dataset.map(|dataset| dataset.times.unwrap()).map(|times| (times[1] - times[0]) / 86_400.0)
    };
    assert_eq!(days(["01/02/2024", "13/02/2024"], None), Ok(12.0));
    assert_eq!(days(["01/02/2024", "01/13/2024"], None), Ok(11.0));
    assert_eq!(days(["2024-02-01T12:00:00+12:00", "2 Feb 2024"], None), Ok(1.0));
    refused(days(["01/02/2024", "01/03/2024"], None), &["line 2", "data.date_order", "day-first", "month-first"]);
    refused(days(["24-01-31", "24-02-01"], None), &["year-first"]);
    assert_eq!(days(["01/02/2024", "01/03/2024"], Some(DateOrder::Day)), Ok(29.0));
    assert_eq!(days(["01/02/2024", "01/03/2024"], Some(DateOrder::Month)), Ok(1.0));
    refused(days(["13/02/2024", "02/13/2024"], None), &["line 3", "another order"]);
    assert_eq!(days(["20240228T000000", "20240301T120000Z"], None), Ok(2.5));
    refused(days(["2024-01-31", "soon"], None), &["line 3", "\"soon\" is not a date"]);
    refused(days(["2024-01-31", ""], None), &["line 3", "missing"]);
}
