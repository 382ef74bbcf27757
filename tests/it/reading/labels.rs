//! Which spellings are one label: in a column, in a test file and in new rows.

use ksweep::{
    dataset::{Kind, Missing, Value},
    sample::{Column, TargetColumn, Task, UNSEEN},
};

use super::*;

fn target(labels: &[&str]) -> String {
    table("x,y", labels.len(), |i| format!("0.5,{}", labels[i]))
}

fn as_classes(options: &mut DataOptions) {
    options.task = Some(Task::Classification);
}

fn category(labels: &[&str]) -> Schema {
    load_with(column(labels), |options| options.categorical = strings(&["x"])).unwrap().schema
}

/// Each row's class, by name.
fn classes_of(dataset: Result<Dataset>) -> Vec<String> {
    let Dataset { schema, target, .. } = dataset.unwrap();
    let TargetColumn::Classes { labels, .. } = target.first() else { panic!("no classes") };
    labels.iter().map(|&label| schema.classes[label as usize].clone()).collect()
}

#[test]
fn two_spellings_of_one_number_are_two_labels_but_for_a_zero_fraction() {
    for labels in [["0231", "231", "0450"], ["3.1", "3.10", "3.2"]] {
        assert_eq!(load(target(&labels)).schema.classes, labels);
        assert_eq!(encoded(&category(&labels), column(&labels)).unwrap(), labels);
    }
    assert_eq!(load(target(&["1", "1.0", "2.00", "2.000e+00"])).schema.classes, ["1", "2"]);
    assert_eq!(load(target(&["1", "1.0", "2.0", "beta"])).schema.classes, ["1", "2.0", "beta"]);
    let new = column(&["231.0", "00231", "450"]);
    assert_eq!(encoded(&category(&["0231", "231", "0450"]), new).unwrap(), ["231", "", "0450"]);
    let both = load_both(target(&["231", "7"]), target(&["231", "0231", "07"]), as_classes);
    assert_eq!(classes_of(both), ["231", "7", "231", "0231", "7"]);
}

#[test]
fn na_among_codes_is_a_code_and_as_a_target_is_asked_about() {
    let regions = ["EU", "NA", "APAC", "EU"];
    let dataset = load_with(column(&regions), |options| options.missing = Missing::Drop).unwrap();
    assert_eq!(shown(&dataset, "x"), regions);
    assert_eq!(encoded(&dataset.schema, column(&["NA", "N/A"])).unwrap(), ["NA", ""]);

    refused(load_with(target(&regions), |_| {}), &["line 3", "\"NA\"", "data.literal", "data.missing_values"]);
    assert_eq!(classes_of(load_with(target(&regions), |options| options.literal = strings(&["y"]))), regions);
    let as_missing =
        |options: &mut DataOptions| options.missing_values_by_column = vec![("y".into(), strings(&["NA"]))];
    assert_eq!(classes_of(load_with(target(&regions), as_missing)), ["EU", "APAC", "EU"]);
    let amounts: Vec<String> = (0..30).map(|i| format!("{i}.5")).chain(["NA".into(), "TBD".into()]).collect();
    refused(load_with(table("x,y", 32, |i| format!("1,{}", amounts[i])), |_| {}), &["expected a number", "TBD"]);
    for labels in [["female", "NA", "male"], ["F", "NA", "M"], ["NO", "NA", "YES"], ["FEMALE", "NA", "MALE"]] {
        assert_eq!(load(target(&labels)).schema.classes, [labels[0], labels[2]]);
    }
}

#[test]
fn a_literal_column_is_read_and_matched_as_written() {
    let labels = ["1", "1.0", "null", "a", "A", "-9", ""];
    let dataset = load_with(column(&labels), |options| {
        (options.literal, options.spelling.missing_values) = (strings(&["x"]), strings(&["-9"]));
    });
    let dataset = dataset.unwrap();
    assert_eq!(shown(&dataset, "x"), labels);
    let code = |text| dataset.schema.encode_row(&[("x", Value::Text(text))]).unwrap().columns.remove(0);
    let expected = [0, 5, 6, UNSEEN, UNSEEN].map(|code| Column::Categories(vec![code]));
    assert_eq!(["-9", "null", "", "N/A", "1.00"].map(code), expected);
}

#[test]
fn true_is_t_and_1_between_files_where_a_column_holds_nothing_else() {
    let new = column(&["1", "F", "TRUE", "0.0", "2"]);
    assert_eq!(encoded(&category(&["True", "False"]), &new).unwrap(), ["True", "False", "True", "False", ""]);
    assert_eq!(encoded(&category(&["F", "M"]), &new).unwrap(), ["", "F", "", "", ""]);
    assert_eq!(encoded(&category(&["0", "2", "3+"]), column(&["2.0", "F"])).unwrap(), ["2", ""]);
    for (training, test) in [(["False", "True"], ["0", "1"]), (["0", "1"], ["F", "T"]), (["no", "yes"], ["No.", "YES"])]
    {
        assert_eq!(classes_of(load_both(target(&training), target(&test), |_| {})), training.repeat(2));
        assert_eq!(
            load_both(column(&training), column(&test), |it| it.categorical = strings(&["x"]))
                .map(|it| shown(&it, "x")),
            Ok(strings(&training.repeat(2)))
        );
    }
}

#[test]
fn a_test_file_needs_a_class_of_training() {
    let with_test = |labels: &[&str]| load_both(target(&["no", "yes"]), target(labels), |_| {});
    refused(with_test(&["0", "1"]), &["\"0\", \"1\"", "\"no\", \"yes\""]);
    assert_eq!(classes_of(with_test(&["yes", "maybe"])), ["no", "yes", "yes", "maybe"]);
}

#[test]
fn a_category_of_format_1_matches_as_it_did() {
    let of = |values: &[&str], numeric: bool| {
        let mut schema = category(values);
        let saved = serde_json::json!({ "values": values, "numeric": numeric, "has_missing": false });
        schema.features[0].kind = Kind::Category(serde_json::from_value(saved).unwrap());
        encoded(&schema, column(&["0231", "3.10", "1", "true", "2.0"])).unwrap()
    };
    assert_eq!(of(&["3.1", "231"], true), ["231", "3.1", "", "", ""]);
    assert_eq!(of(&["False", "True"], false), ["", "", "", "True", ""]);
    assert_eq!(of(&["2", "3+"], false), [""; 5]);
}
