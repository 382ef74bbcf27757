//! How vectors are read from `.npy`, Parquet and JSON, and what is refused.

use std::sync::Arc;

use ksweep::{
    Result,
    basics::Silent,
    dataset::{DataOptions, Dataset, Missing, Source, Unusable},
    sample::{Column, Floats},
};
use parquet::{
    data_type::{FloatType, Int32Type},
    file::writer::SerializedFileWriter,
    schema::parser::parse_message_type,
};

use super::*;

fn load(table: impl AsRef<[u8]>, array: Option<Vec<u8>>, set: impl FnOnce(&mut DataOptions)) -> Result<Dataset> {
    let sandbox = Sandbox::with_data(table);
    let mut options = DataOptions::new(Source::File(sandbox.path("data.csv")), "y");
    options.vectors.extend(array.map(|bytes| ("e".to_owned(), Source::File(sandbox.write("e.npy", bytes)))));
    set(&mut options);
    Dataset::load(&options, &Silent)
}

/// The entries of the only feature, as text so that NaN equals NaN.
#[track_caller]
fn entries(dataset: Result<Dataset>) -> String {
    match &dataset.unwrap().features.columns[..] {
        [Column::Vectors(vectors)] => match vectors.entries() {
            Floats::Single(entries) => format!("32 bits: {entries:?}"),
            Floats::Double(entries) => format!("64 bits: {entries:?}"),
        },
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn refused(outcome: Result<Dataset>, words: &[&str]) {
    let error = outcome.unwrap_err();
    assert!(error.is_bad_input() && words.iter().all(|word| error.to_string().contains(word)), "{error}");
}

/// Two classes in turn, beside an optional list of optional floats.
fn parquet(lists: &[Option<Vec<Option<f32>>>]) -> Vec<u8> {
    let schema =
        "message m { optional group e (LIST) { repeated group list { optional float element; } } required int32 y; }";
    let (mut values, mut defined, mut repeated) = (Vec::new(), Vec::new(), Vec::new());
    for list in lists {
        let entries = list.as_deref().unwrap_or_default();
        values.extend(entries.iter().flatten());
        defined.extend(entries.iter().map(|entry| 2 + i16::from(entry.is_some())));
        defined.extend(entries.is_empty().then_some(i16::from(list.is_some())));
        repeated.extend((0..entries.len().max(1)).map(|place| i16::from(place > 0)));
    }
    let mut file =
        SerializedFileWriter::new(Vec::new(), Arc::new(parse_message_type(schema).unwrap()), Arc::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<FloatType>().write_batch(&values, Some(&defined), Some(&repeated)).unwrap();
    column.close().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    let classes: Vec<i32> = (0..lists.len() as i32).map(|row| row % 2).collect();
    column.typed::<Int32Type>().write_batch(&classes, None, None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    file.into_inner().unwrap()
}

#[test]
fn every_type_and_order_of_an_array_gives_the_same_vectors() {
    let values = [1.0f32, -2.0, 0.0, 4.0, 5.0, 96.0];
    let halves = [0x3c00u16, 0xc000, 0x8000, 0x4400, 0x4500, 0x5600];
    let arrays = [
        npy("<f4", false, "2, 3", values.into_iter().flat_map(f32::to_le_bytes)),
        npy(">f8", false, "2, 3", values.into_iter().flat_map(|x| f64::from(x).to_be_bytes())),
        npy("<f2", false, "2, 3", halves.into_iter().flat_map(u16::to_le_bytes)),
        npy("|i1", false, "2, 3", values.map(|x| x as i8 as u8)),
        npy("<i8", true, "2, 3", [0, 3, 1, 4, 2, 5].into_iter().flat_map(|i| (values[i] as i64).to_le_bytes())),
    ];
    for array in arrays {
        assert_eq!(entries(load(labels(2), Some(array), |_| {})), format!("32 bits: {values:?}"));
    }
    let doubles = npy("<f8", false, "2, 1", [0.5, 0.1].into_iter().flat_map(f64::to_le_bytes));
    assert_eq!(entries(load(labels(2), Some(doubles), |_| {})), "64 bits: [0.5, 0.1]");
}

#[test]
fn an_array_replaces_its_column_and_loses_the_rows_without_a_target() {
    let vectors = [vec![1.0, 2.0], vec![f32::NAN, 0.0], vec![5.0, 6.0]];
    let dataset = load("e,y\nsome text,a\nmore,\nyet more,b\n", Some(array(&vectors)), |_| {});
    assert_eq!(entries(dataset), "32 bits: [1.0, 2.0, 5.0, 6.0]");
}

#[test]
fn a_bad_array_gets_its_place_and_cause() {
    let with = |bytes| load(labels(3), Some(bytes), |_| {});
    refused(with(array(&[vec![1.0], vec![2.0]])), &["e.npy", "has 2 rows", "table has 3"]);
    refused(
        with(array(&[vec![1.0, 1.0], vec![2.0, f32::INFINITY], vec![0.0; 2]])),
        &["e.npy, row 2", "entry 2", "inf"],
    );
    refused(with(npy("|O", false, "3,", [0x80, 4])), &["Python objects", "np.stack"]);
    refused(with(npy("<U5", false, "3, 1", [])), &["\"<U5\""]);
    refused(with(npy("<f4", false, "3, 2, 2", [0; 48])), &["row 1", "reshape", "data.series"]);
    refused(with(npy("<f4", false, "3, 0", [])), &["(3, 0)"]);
    refused(with(npy("<f4", true, "40000, 100000", [])), &["cut-short"]);
    refused(with(npy("<f4", false, "3, 100001", [])), &["100000 entries"]);
    refused(with(npy("<f4", false, "3, 18446744073709551615", [])), &["e.npy"]);
    refused(with(npy("<f4", false, "3, x", [])), &["header is invalid"]);
    refused(with(labels(3).into_bytes()), &["not a .npy file"]);
    refused(load(array(&[vec![1.0]]), None, |_| {}), &["data.vectors"]);
    let whole = array(&embeddings(3, 2, 1.0));
    (0..whole.len()).for_each(|length| refused(with(whole[..length].to_vec()), &["e.npy"]));
}

#[test]
fn a_list_column_has_vectors_and_missing_values() {
    let pair = |x| Some(vec![Some(x), Some(0.5)]);
    let json = "{\"e\": [1, 0.5], \"y\": 0}\n{\"y\": 1}\n{\"e\": [3, 0.5], \"y\": 0}\n{\"e\": [4, 0.5], \"y\": 1}";
    for bytes in [parquet(&[pair(1.0), None, pair(3.0), pair(4.0)]), json.into()] {
        assert_eq!(entries(load(&bytes, None, |_| {})), "32 bits: [1.0, 0.5, NaN, NaN, 3.0, 0.5, 4.0, 0.5]");
        let complete = load(&bytes, None, |options| options.missing = Missing::Drop);
        assert_eq!(entries(complete), "32 bits: [1.0, 0.5, 3.0, 0.5, 4.0, 0.5]");
        let (second, rows) = (Sandbox::with_data(parquet(&[None, pair(7.0)])), "4.0, 0.5, NaN, NaN, 7.0, 0.5]");
        let both = load(&bytes, None, |options| options.test_path = Some(Source::File(second.path("data.csv"))));
        assert!(entries(both).ends_with(rows));
    }
}

#[test]
fn a_bad_list_gets_its_row_and_cause() {
    let with = |odd: Vec<Option<f32>>| {
        let mut lists = vec![Some(vec![Some(1.0); 2]); 300];
        lists[279] = Some(odd);
        load(parquet(&lists), None, |_| {})
    };
    refused(with(vec![Some(1.0); 3]), &["row 280", "\"e\"", "3 values", "should have 2"]);
    refused(with(vec![]), &["row 280", "empty"]);
    refused(with(vec![Some(1.0), None]), &["row 280", "entry 2", "NaN"]);
    let entry = json_lines(&embeddings(20, 3, 1.0)) + "{\"e\": [1, \"n/a\", 2], \"y\": \"c0\"}";
    refused(load(entry, None, |_| {}), &["record 21", "entry 2"]);
    let stray = json_lines(&embeddings(20, 2, 1.0)) + "{\"e\": \"failed\", \"y\": \"c0\"}";
    refused(load(stray, None, |_| {}), &["record 21", "\"failed\""]);
}

#[test]
fn lists_of_many_lengths_are_left_out_and_lists_are_no_labels() {
    let line = |row: usize| format!("{{\"x\": {}, \"tags\": {:?}, \"y\": {}}}\n", row % 7, vec![1; row % 4], row % 2);
    let json: String = (0..40).map(line).collect();
    assert_eq!(load(&json, None, |_| {}).unwrap().left_out[0].reason, Unusable::Nested);
    refused(load(&json, None, |options| options.group = Some("tags".to_owned())), &["\"tags\"", "lists"]);
}

#[test]
fn lists_that_were_saved_as_text_are_vectors() {
    let csv = |cells: [&str; 3]| table("e,y", 3, |row| format!("\"{}\",c{}", cells[row], row % 2));
    for cells in [
        ["[0.5, -1.0]", "", "[2e0, 4]"],
        ["[ 0.5 -1. ]", "nan", "[2.e+00\n 4.e+00]"],
        ["[np.float32(0.5), np.float32(-1.0)]", "NA", "[np.int64(2), np.int64(4)]"],
    ] {
        assert_eq!(entries(load(csv(cells), None, |_| {})), "32 bits: [0.5, -1.0, NaN, NaN, 2.0, 4.0]");
    }
    refused(load(csv(["[0.1 0.2 ... 0.8 0.9]"; 3]), None, |_| {}), &["line 2", "\"...\"", "tolist"]);
    for labels in [["[1]", "[2]", "[1]"], ["[a, b]", "[c, d]", "[a, b]"], ["[0, 5]", "(5, 9]", "[0, 5]"]] {
        assert!(matches!(load(csv(labels), None, |_| {}).unwrap().features.columns[..], [Column::Categories(_)]));
    }
}

#[test]
fn a_header_of_nested_brackets_is_refused() {
    let nested = "{".repeat(25) + "1" + &"}".repeat(25);
    let sandbox = Sandbox::new();
    sandbox.write("e.npy", npy("<f4", false, &nested, []));
    sandbox.ksweep(&["init", "e.npy", "--target", "y"]).refused(&["e.npy", "header is invalid"]);
}
