//! A format that has types is taken at its word: workbooks, Parquet, ARFF and JSON.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use ksweep::{
    dataset::Unusable,
    sample::{Column, TargetColumn},
};
use parquet::{
    data_type::{ByteArray, ByteArrayType, DataType, FloatType, Int64Type},
    file::{metadata::KeyValue, properties::WriterProperties, writer::SerializedFileWriter},
    schema::parser::parse_message_type,
};
use polars_arrow_format::ipc::{self, TimeUnit};
use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet};

use super::{
    formats::{ods_of, zipped},
    *,
};

/// A column `x` of this type, which Arrow may describe further, and the labels `y`.
fn parquet<T: DataType>(kind: &str, x: &[T::T], y: &[&str], arrow: Option<ipc::Field>) -> Vec<u8> {
    let metadata = arrow.map(|field| {
        let schema = ipc::Schema { fields: Some(vec![field]), ..Default::default() };
        let message = ipc::Message { header: Some(ipc::MessageHeader::Schema(schema.into())), ..Default::default() };
        let bytes = ipc::planus::Builder::new().finish(&message, None).to_vec();
        let framed = [&[0xff; 4], &(bytes.len() as u32).to_le_bytes(), &bytes[..]].concat();
        vec![KeyValue::new("ARROW:schema".into(), BASE64_STANDARD.encode(framed))]
    });
    parquet_with::<T>(kind, x, y, metadata)
}

fn parquet_with<T: DataType>(kind: &str, x: &[T::T], y: &[&str], metadata: Option<Vec<KeyValue>>) -> Vec<u8> {
    let schema = parse_message_type(&format!("message m {{ required {kind}; required binary y (STRING); }}")).unwrap();
    let properties = Arc::new(WriterProperties::builder().set_key_value_metadata(metadata).build());
    let mut file = SerializedFileWriter::new(Vec::new(), Arc::new(schema), properties).unwrap();
    let mut group = file.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<T>().write_batch(x, None, None).unwrap();
    column.close().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<ByteArrayType>().write_batch(&bytes(y), None, None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    file.into_inner().unwrap()
}

fn bytes(texts: &[&str]) -> Vec<ByteArray> {
    texts.iter().map(|&text| text.into()).collect()
}

fn field_x() -> ipc::Field {
    ipc::Field { name: Some("x".into()), ..Default::default() }
}

fn durations(values: [i64; 2], unit: TimeUnit) -> Vec<u8> {
    let field = ipc::Field { type_: Some(ipc::Type::Duration(ipc::Duration { unit }.into())), ..field_x() };
    parquet::<Int64Type>("int64 x", &values, &["a", "b"], Some(field))
}

fn in_time(options: &mut DataOptions) {
    (options.time, options.features) = (Some("x".into()), Some(strings(&["x"])));
}

#[test]
fn strings_are_labels_as_written() {
    for labels in [["?", "NA", "null"], ["1", "1.0", "NA"], ["0231", "231", "0450"]] {
        let json: String = labels.iter().map(|label| format!("{{\"x\": 0.5, \"y\": \"{label}\"}}\n")).collect();
        assert_eq!(load(json).schema.classes, labels);
        assert_eq!(load(parquet::<Int64Type>("int64 x", &[1, 2, 3], &labels, None)).schema.classes, labels);
    }
    let of = |x: &[&str]| parquet::<ByteArrayType>("binary x (STRING)", &bytes(x), &["a", "b", "a"], None);
    assert_eq!(shown(&load(of(&["0231", "231", "NA"])), "x"), ["0231", "231", "NA"]);
    assert_eq!(shown(&load(of(&["1.50", "NA", "2"])), "x"), ["1.5", "", "2"]);
    let mixed = load_both(of(&["north", "south", "null"]), column(&["null", "NA"]), |_| {}).unwrap();
    assert_eq!(shown(&mixed, "x")[3..], ["null", ""]);
}

#[test]
fn a_duration_is_the_same_seconds_in_every_unit() {
    let (nanoseconds, microseconds) = (
        durations([1_500_000_000, 3_600_000_000_000], TimeUnit::Nanosecond),
        durations([1_500_000, 3_600_000_000], TimeUnit::Microsecond),
    );
    let dataset = load_both(&nanoseconds, &microseconds, |_| {}).unwrap();
    assert_eq!(shown(&dataset, "x"), ["1.5 s", "3600 s"].repeat(2));
    assert_eq!(encoded(&dataset.schema, durations([2, 60], TimeUnit::Second)).unwrap(), ["2 s", "60 s"]);
    refused(encoded(&load(column(&["1", "2"])).schema, &microseconds), &["\"x\" holds durations"]);
    refused(load_both(column(&["1", "2"]), &microseconds, |_| {}), &["test.csv", "\"x\" in s"]);
}

#[test]
fn a_period_is_the_date_on_which_it_begins() {
    let cases = [
        ("Y-DEC", 54, "2024-01-01"),
        ("Q-MAR", 216, "2023-04-01"),
        ("M", -1, "1969-12-01"),
        ("W-SUN", 2823, "2024-01-29"),
        ("B", 14_112, "2024-02-05"),
        ("D", 19_753, "2024-01-31"),
        ("h", 474_073, "2024-01-31T01:00:00"),
    ];
    for (frequency, ordinal, start) in cases {
        let entry = |key: &str, value: String| ipc::KeyValue {
            key: Some(format!("ARROW:extension:{key}")),
            value: Some(value),
        };
        let metadata =
            vec![entry("name", "pandas.period".into()), entry("metadata", format!("{{\"freq\": \"{frequency}\"}}"))];
        let field = ipc::Field { custom_metadata: Some(metadata), ..field_x() };
        let file = parquet::<Int64Type>("int64 x", &[ordinal; 2], &["a", "b"], Some(field));
        assert_eq!(shown(&load_with(&file, in_time).unwrap(), "x")[0], start, "{frequency}");
        refused(load_with(file, |_| {}), &["dates or times"]);
    }
}

#[test]
fn a_32_bit_float_matches_what_it_prints_as() {
    let file = parquet::<FloatType>("float x", &[0.1, -999.9, 0.7], &["a", "b", "a"], None);
    let dataset = load_with(&file, |options| options.spelling.missing_values = strings(&["-999.9"])).unwrap();
    assert_eq!(shown(&dataset, "x")[1], "");
    let as_labels = |options: &mut DataOptions| options.categorical = strings(&["x"]);
    assert_eq!(shown(&load_with(&file, as_labels).unwrap(), "x"), ["0.1", "-999.9", "0.7"]);
    assert_eq!(
        encoded(&load_with(column(&["0.1", "0.70"]), as_labels).unwrap().schema, file).unwrap(),
        ["0.1", "", "0.70"]
    );
}

#[test]
fn a_folder_of_part_files_is_one_table() {
    let sandbox = Sandbox::new();
    let part = |name: &str, kind, x| sandbox.write(name, parquet::<Int64Type>(kind, &[x, x + 1], &["a", "b"], None));
    part("t/town=New%20York/part.10.parquet", "int64 x", 30);
    part("t/town=New%20York/part.2.parquet", "int64 x", 20);
    part("t/town=__HIVE_DEFAULT_PARTITION__/part.0.parquet", "int64 x", 40);
    sandbox.write("t/_SUCCESS", "");
    sandbox.write("t/.part.0.parquet.crc", "");
    let read = || load_with("", |options| options.path = Source::File(sandbox.path("t")));
    assert_eq!(shown(&read().unwrap(), "x"), ["30", "31", "20", "21", "40", "41"]);
    assert_eq!(shown(&read().unwrap(), "town")[3..5], ["New York", ""]);
    part("t/town=Ulm/part.0.parquet", "int64 z", 1);
    refused(read(), &["town=Ulm", "\"z\"", "\"x\""]);
    sandbox.write("t/notes.txt", "x,y\n");
    refused(read(), &["notes.txt", "not a Parquet file"]);
    sandbox.write("t/_delta_log/0.json", "");
    refused(read(), &["Delta"]);
}

/// A workbook with the columns `x`, `z` and `y`, whose four rows have a `z`.
fn workbook(fill: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet.write_row(0, 0, ["x", "z", "y"]).unwrap().write_column(1, 1, [5, 6, 7, 8]).unwrap();
    fill(sheet.write_column(1, 2, ["a", "b", "a", "b"]).unwrap());
    workbook.save_to_buffer().unwrap()
}

#[test]
fn a_merged_range_holds_its_value_in_every_cell_unless_it_is_a_note() {
    let file = workbook(|sheet| {
        sheet.merge_range(1, 0, 3, 0, "north", &Format::new()).unwrap();
        sheet.merge_range(3, 2, 4, 2, "c", &Format::new()).unwrap();
        sheet.merge_range(6, 0, 6, 2, "Source: generated", &Format::new()).unwrap();
    });
    let dataset = load(&file);
    assert_eq!(shown(&dataset, "x"), ["north", "north", "north", ""]);
    assert_eq!(dataset.target, TargetColumn::of_labels(vec![0, 1, 2, 2], 3, None).into());
    assert_eq!(encoded(&dataset.schema, &file).unwrap()[..3], ["north"; 3]);

    let cell = |text: &str, spans: &str| {
        format!(r#"<table:table-cell office:value-type="string" {spans}><text:p>{text}</text:p></table:table-cell>"#)
    };
    let rows = [
        cell("x", "") + &cell("y", ""),
        cell("north", r#"table:number-rows-spanned="2" table:number-columns-spanned="1""#) + &cell("a", ""),
        "<table:covered-table-cell/>".to_owned() + &cell("b", ""),
    ];
    let ods = ods_of(&rows.map(|row| format!("<table:table-row>{row}</table:table-row>")).concat());
    assert_eq!(shown(&load(ods), "x"), ["north"; 2]);
}

#[test]
fn an_error_cell_is_missing_and_a_formula_needs_its_saved_value() {
    let dataset = load(workbook(|sheet| {
        sheet.write_column(1, 0, ["p", "q", "p"]).unwrap();
        sheet.write_formula(4, 0, Formula::new("1/0").set_result("#DIV/0!")).unwrap();
        sheet.write_formula(1, 2, Formula::new("A2+1").set_result("#VALUE!")).unwrap();
    }));
    assert_eq!((shown(&dataset, "x"), dataset.dropped.no_target), (strings(&["q", "p", ""]), 1));

    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(workbook(|sheet| {
        sheet.write_formula(2, 0, Formula::new("B3*2").set_result("12345")).unwrap();
    })))
    .unwrap();
    let count = archive.len();
    let unsaved = |index| {
        let entry = archive.by_index(index).unwrap();
        let name = String::from_utf8(entry.name_raw().to_vec()).unwrap();
        (name, std::io::read_to_string(entry).unwrap().replace("<v>12345</v>", "<v></v>"))
    };
    let files: Vec<_> = (0..count).map(unsaved).collect();
    let file = zipped(&files.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>());
    refused(load_with(&file, |_| {}), &["row 3, column \"x\"", "formula has no saved value"]);
    assert_eq!(names(&load_with(&file, |options| options.exclude = strings(&["x"])).unwrap()), ["z"]);
}

#[test]
fn elapsed_hours_in_a_workbook_are_seconds() {
    let file = workbook(|sheet| {
        for (row, days) in (1..).zip([0.25, 1.5, 2.0, 0.0]) {
            sheet.write_with_format(row, 0, days, &Format::new().set_num_format("[h]:mm")).unwrap();
        }
    });
    assert_eq!(shown(&load(file), "x"), ["21600 s", "129600 s", "172800 s", "0 s"]);
}

#[test]
fn arff_is_read_as_weka_reads_it() {
    let arff = |x: &str, y: &str, rows: &str| format!("@relation r\n@attribute x {x}\n@attribute y {y}\n@data\n{rows}");
    let expected = load("x,y\n1,p\n2,q\n").hash();
    for rows in ["1,p% checked, twice\n2,q %\n", "1 p\n 2\t'q'\n", "1 ,, p,\n{0 2 1 q} % sparse\n"] {
        assert_eq!(load(arff("real", "{p q} % classes", rows)).hash(), expected, "{rows}");
    }
    let dataset = load(arff("real", "{1.1,1.10,NA,na,'?'}", "1,1.1\n1,1.10\n1,NA\n1,na\n1,'?'\n1,?\n"));
    assert_eq!((dataset.schema.classes, dataset.dropped.no_target), (strings(&["1.1", "1.10", "?", "NA", "na"]), 1));

    let read = |text: String| load_with(text, |_| {});
    refused(read(arff("real", "{p,q}", "1,p\n2,qq\n")), &["line 6", "\"qq\" is not a declared label"]);
    refused(read(arff("real", "{p,q}", "1,p\n{1 r}\n")), &["line 6", "\"r\""]);
    refused(read(arff("real\nfrom the lab", "{p,q}", "1,p\n")), &["line 3", "from the lab"]);
    refused(read(format!("Sales data\n{}", arff("real", "{p,q}", "1,p\n"))), &["line 1", "Sales data"]);
    refused(read(arff("real", "{p,\nq}", "1,p\n")), &["line 3", "not closed"]);

    let times = |format: &str, rows: &str| {
        let text = arff(&format!("date {format}\n@attribute z real"), "{p,q}", rows);
        assert_eq!(load(&text).left_out[0].reason, Unusable::Dates);
        load_with(text, |options| options.time = Some("x".into())).map(|dataset| dataset.times.unwrap())
    };
    assert_eq!(times("dd/MM/yyyy", "02/01/1970,1,p\n01/02/1970,2,q\n"), Ok(vec![86_400.0, 31.0 * 86_400.0]));
    assert_eq!(
        times("\"yyyyMMdd'T'HHmm Z\"", "'19700101T0101 +0100',1,p\n'19700101T0002 +0000',2,q\n"),
        Ok(vec![60.0, 120.0])
    );
    refused(times("dd/MM/yyyy", "01/13/1970,1,p\n01/02/1970,2,q\n"), &["line 6", "declared format"]);
}

#[test]
fn json_records_may_differ_in_their_keys() {
    let lines = "{\"y\": \"a\", \"id\": 9007199254740993}\n\n{\"y\": \"b\", \"x\": 2, \"tags\": [1]}\n";
    let dataset = load_with(lines, |options| options.id = Some("id".into())).unwrap();
    assert_eq!((shown(&dataset, "x"), dataset.left_out[0].reason), (strings(&["", "2"]), Unusable::Nested));
    assert_eq!(&dataset.ids.unwrap()[0], "9007199254740993");
    let words = lines.replace("[1]", "[\"new\"]");
    refused(load_with(words, |options| options.features = Some(strings(&["tags"]))), &["\"tags\"", "lists"]);
    refused(load_with(format!("{lines}{{\"x\": 1, \"x\": 2}}"), |_| {}), &["record 3", "\"x\" twice"]);
    refused(load_with(format!("{lines}{{\"x\": nil}}"), |_| {}), &["line 4", "null"]);
}

#[test]
fn json_may_hold_nan_as_python_writes_it() {
    let lines = r#"{"x": NaN, "y": "a \" NaN"}
{"x": 2.5, "y": "Infinity\\"}
"#;
    let dataset = load(lines);
    assert_eq!(shown(&dataset, "x"), ["", "2.5"]);
    assert_eq!(dataset.schema.classes, ["Infinity\\", "a \" NaN"]);
    assert_eq!(encoded(&dataset.schema, lines).unwrap(), ["", "2.5"]);
    let infinite = lines.replacen("NaN", "-Infinity", 1);
    refused(load_with(&infinite, |_| {}), &["record 1", "\"-Infinity\"", "finite"]);
    refused(encoded(&dataset.schema, &infinite), &["line 1", "\"-Infinity\"", "finite"]);
}

#[test]
fn parts_come_in_the_order_of_their_whole_paths_as_in_pandas() {
    let sandbox = Sandbox::new();
    for (x, folder) in (0..).zip(["k=1", "k=10", "k=2", "k=New%20York", "k=New"]) {
        sandbox.write(&format!("t/{folder}/0.parquet"), parquet::<Int64Type>("int64 x", &[x; 2], &["a", "b"], None));
    }
    let dataset = load_with("", |options| options.path = Source::File(sandbox.path("t"))).unwrap();
    assert_eq!(shown(&dataset, "x"), ["0", "0", "1", "1", "2", "2", "3", "3", "4", "4"]);
}

#[test]
fn numbers_that_are_declared_categorical_are_classes_or_categories() {
    let x: Vec<i64> = (0..90).map(|row| row * 7 % 30 - 1).collect();
    let y: Vec<&str> = (0..90).map(class).collect();
    let as_target = |file: &[u8]| load_with(file, |options| options.target = "x".into()).unwrap();
    let dictionary = |is_ordered| {
        let encoding = ipc::DictionaryEncoding { is_ordered, ..Default::default() };
        parquet::<Int64Type>("int64 x", &x, &y, Some(ipc::Field { dictionary: Some(encoding.into()), ..field_x() }))
    };
    let annotated = |key: &str, json: &str| {
        parquet_with::<Int64Type>("int64 x", &x, &y, Some(vec![KeyValue::new(key.into(), json.to_owned())]))
    };
    let pandas = annotated("pandas", r#"{"columns": [{"name": "x", "pandas_type": "categorical"}]}"#);
    let class_label = annotated("huggingface", r#"{"info": {"features": {"x": {"_type": "ClassLabel"}}}}"#);

    assert_eq!(as_target(&parquet::<Int64Type>("int64 x", &x, &y, None)).schema.classes.len(), 0);
    for file in [&dictionary(false), &dictionary(true), &pandas] {
        assert_eq!(as_target(file).schema.classes.len(), 30);
    }
    let labelled = as_target(&class_label);
    assert_eq!((labelled.schema.classes.len(), labelled.dropped.no_target), (29, 3));
    assert!(matches!(load(dictionary(false)).features.columns[0], Column::Categories(_)));
    assert!(matches!(load(dictionary(true)).features.columns[0], Column::Numbers(_)));
}

#[test]
fn a_timestamp_with_a_zone_is_cyclic_by_that_zone_s_clock() {
    let at_six_and_noon_utc = |zone: &str| {
        let timestamp = ipc::Timestamp { unit: TimeUnit::Millisecond, timezone: Some(zone.into()) };
        let field = ipc::Field { type_: Some(ipc::Type::Timestamp(timestamp.into())), ..field_x() };
        parquet::<Int64Type>("int64 x (TIMESTAMP(MILLIS, true))", &[21_600_000, 43_200_000], &["a", "b"], Some(field))
    };
    let cyclic = |options: &mut DataOptions| options.cyclic = vec![("x".into(), 1.0)];
    assert_eq!(shown(&load_with(at_six_and_noon_utc("+05:30"), cyclic).unwrap(), "x"), ["11:30:00", "17:30:00"]);
    assert_eq!(shown(&load_with(at_six_and_noon_utc("Europe/Berlin"), cyclic).unwrap(), "x"), ["07:00:00", "13:00:00"]);
    assert_eq!(shown(&load_with(at_six_and_noon_utc("UTC"), cyclic).unwrap(), "x"), ["06:00:00", "12:00:00"]);
    refused(load_with(at_six_and_noon_utc("Nowhere/Town"), cyclic), &["\"x\"", "time zone"]);
    for zone in ["+05:30", "Nowhere/Town"] {
        assert_eq!(load_with(at_six_and_noon_utc(zone), in_time).unwrap().times, Some(vec![21_600.0, 43_200.0]));
    }
}
