//! Numbers with a unit beside them.

use ksweep::dataset::{Kind, Value};

use super::*;

#[test]
fn one_unit_down_a_column_makes_it_a_number() {
    let dataset = load(column(&["1248 CC", "998", "\"1,497.5 cc\"", "2000CC", "NA", "800 CC"]));
    assert_eq!(shown(&dataset, "x"), ["1248 CC", "998 CC", "1497.5 CC", "2000 CC", "", "800 CC"]);
    assert_eq!(encoded(&dataset.schema, column(&["900 CC", "950"])).unwrap(), ["900 CC", "950 CC"]);
    let row = dataset.schema.encode_row(&[("x", Value::Text("1248 CC"))]).unwrap();
    assert_eq!(row, dataset.features.take(&[0]));
    assert_eq!(shown(&load("x;y\n2,5 years;a\n1 year;b\n3 years;a\n"), "x"), ["2.5 years", "1 years", "3 years"]);
}

#[test]
fn another_unit_is_never_taken_for_the_column_s() {
    let watts = column(&["5 mW"; 12]);
    refused(load_with(format!("{watts}2 MW,a\n"), |_| {}), &["line 14", "\"2 MW\""]);
    refused(load_both(&watts, column(&["2 kW", "3 kW"]), |_| {}), &["test.csv, line 2", "\"2 kW\""]);
    let schema = load(&watts).schema;
    refused(encoded(&schema, column(&["2 kW"])), &["line 2", "\"2 kW\""]);
    refused(encoded(&schema, column(&["$2"])), &["line 2", "\"$2\""]);
    refused(schema.encode_row(&[("x", Value::Text("2 kW"))]), &["\"2 kW\""]);
    for cells in [["2 kg", "3 lb", "4 kg"], ["10 k", "900", "12 k"], ["2WD", "4WD", "4WD"], ["1st", "2nd", "3rd"]] {
        assert!(matches!(load(column(&cells)).schema.features[0].kind, Kind::Category(_)), "{cells:?}");
    }
}
