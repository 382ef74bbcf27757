//! One table saved in each format gives one dataset.

use std::{
    io::{Cursor, Write},
    sync::Arc,
};

use ksweep::{
    dataset::{Kind, Unusable},
    sample::Task,
};
use parquet::{
    basic::Compression,
    data_type::{BoolType, ByteArrayType, DataType, DoubleType, Int32Type, Int64Type},
    file::{
        properties::WriterProperties,
        writer::{SerializedFileWriter, SerializedRowGroupWriter},
    },
    schema::parser::parse_message_type,
};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use super::*;
use crate::common::Steps;

const CSV: &str = "size,cost,town,new,sold,y
1.5,10.25,Köln,True,2024-01-31,a
,7,\"it's, here\",False,2024-02-01,b
-3e-7,0.07,,True,2024-02-02,a
";

pub const ARFF: &str = "% Generated.
@RELATION sales

@attribute size REAL
@attribute 'cost' numeric % in euros
@attribute town string
@attribute new{False,True}
@attribute sold date \"yyyy-MM-dd\"
@attribute y {a, b}
@data
1.5, 10.25, Köln, True, 2024-01-31, a % the first
% a comment
{0 ?, 1 7, 2 'it\\'s, here', 4 2024-02-01, 5 b}
-3e-7,0.07,?,\"True\",'2024-02-02','a'
";

pub const JSON: &str = r#"[{"size": 1.5, "cost": 10.25, "town": "K\u00f6ln", "new": true, "sold": "2024-01-31", "y": "a"},
{"y": "b", "cost": 7, "town": "it's, here", "new": false, "sold": "2024-02-01"},
{"size": -3e-7, "cost": "0.07", "town": null, "new": true, "sold": "2024-02-02", "y": "a"}]
"#;

/// The table on a sheet of each of these names, below a title, after a sheet of notes.
pub fn xlsx(sheets: &[&str]) -> Vec<u8> {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().write(0, 0, "Notes on the data").unwrap();
    for &name in sheets {
        let sheet = workbook.add_worksheet().set_name(name).unwrap();
        sheet.write(0, 1, "Sales").unwrap().write_row(2, 1, ["size", "cost", "town", "new", "sold", "y"]).unwrap();
        sheet.write(3, 1, 1.5).unwrap().write(6, 1, -3e-7).unwrap();
        sheet.write(3, 2, 10.25).unwrap().write(4, 2, "7").unwrap().write(6, 2, 0.07).unwrap();
        sheet.write_column(3, 3, ["Köln ", "it's, here"]).unwrap();
        for (row, new, month, day, y) in [(3, true, 1, 31, "a"), (4, false, 2, 1, "b"), (6, true, 2, 2, "a")] {
            let (date, format) =
                (ExcelDateTime::from_ymd(2024, month, day).unwrap(), Format::new().set_num_format("d/m/yy"));
            sheet
                .write(row, 4, new)
                .unwrap()
                .write_with_format(row, 5, &date, &format)
                .unwrap()
                .write(row, 6, y)
                .unwrap();
        }
    }
    workbook.save_to_buffer().unwrap()
}

pub fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        zip.start_file(*name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored)).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn ods() -> Vec<u8> {
    let cell = |text: &str| match text {
        "" => "<table:table-cell/>".to_owned(),
        "True" | "False" => {
            format!(r#"<table:table-cell office:value-type="boolean" office:boolean-value="{}"/>"#, text == "True")
        }
        _ if text.starts_with("2024") => {
            format!(r#"<table:table-cell office:value-type="date" office:date-value="{text}"/>"#)
        }
        _ if text.parse::<f64>().is_ok() => {
            format!(r#"<table:table-cell office:value-type="float" office:value="{text}"/>"#)
        }
        _ => format!(r#"<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>"#),
    };
    let records = csv::ReaderBuilder::new().has_headers(false).from_reader(CSV.as_bytes()).into_records();
    let row = |record: csv::StringRecord| {
        format!("<table:table-row>{}</table:table-row>", record.iter().map(cell).collect::<String>())
    };
    ods_of(&records.map(Result::unwrap).map(row).collect::<String>())
}

pub fn ods_of(rows: &str) -> Vec<u8> {
    let content = format!(
        "<office:document-content><office:body><office:spreadsheet><table:table table:name=\"Sales\">{rows}\
         </table:table></office:spreadsheet></office:body></office:document-content>"
    );
    let kind = "application/vnd.oasis.opendocument.spreadsheet";
    zipped(&[("mimetype", kind), ("META-INF/manifest.xml", "<manifest:manifest/>"), ("content.xml", &content)])
}

pub fn parquet(codec: Compression) -> Vec<u8> {
    fn column<T: DataType>(group: &mut SerializedRowGroupWriter<Vec<u8>>, values: &[T::T], levels: Option<&[i16]>) {
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<T>().write_batch(values, levels, None).unwrap();
        column.close().unwrap();
    }
    let schema = "message sales {
        optional double size; required int64 cost (DECIMAL(12,2)); optional binary town (STRING); required boolean new;
        required int32 sold (DATE); required binary y (STRING); required group place { required int32 floor; }
    }";
    let properties = Arc::new(WriterProperties::builder().set_compression(codec).build());
    let mut file =
        SerializedFileWriter::new(Vec::new(), Arc::new(parse_message_type(schema).unwrap()), properties).unwrap();
    let mut group = file.next_row_group().unwrap();
    column::<DoubleType>(&mut group, &[1.5, -3e-7], Some(&[1, 0, 1]));
    column::<Int64Type>(&mut group, &[1025, 700, 7], None);
    column::<ByteArrayType>(&mut group, &["Köln".into(), "it's, here".into()], Some(&[1, 1, 0]));
    column::<BoolType>(&mut group, &[true, false, true], None);
    column::<Int32Type>(&mut group, &[19_753, 19_754, 19_755], None);
    column::<ByteArrayType>(&mut group, &["a".into(), "b".into(), "a".into()], None);
    column::<Int32Type>(&mut group, &[1, 2, 3], None);
    group.close().unwrap();
    file.into_inner().unwrap()
}

#[test]
fn every_format_gives_the_same_dataset() {
    let codecs = [
        Compression::UNCOMPRESSED,
        Compression::SNAPPY,
        Compression::GZIP(Default::default()),
        Compression::BROTLI(Default::default()),
        Compression::LZ4_RAW,
        Compression::ZSTD(Default::default()),
    ];
    let archive = zipped(&[("sales.csv", CSV), ("__MACOSX/._sales.csv", ""), ("old/.DS_Store", "x")]);
    let formats = [
        ARFF.into(),
        JSON.into(),
        JSON.replace(",\n", "\r\n").replace(['[', ']'], "").into(),
        xlsx(&["Sales"]),
        ods(),
        archive,
    ]
    .into_iter()
    .chain(codecs.map(parquet));
    let in_time = |bytes: &[u8]| load_with(bytes, |options| options.time = Some("sold".into())).unwrap();
    let expected = in_time(CSV.as_bytes());
    assert_eq!(expected.times.as_ref().unwrap()[0], 1_706_659_200.0);
    for (index, bytes) in formats.enumerate() {
        let dataset = in_time(&bytes);
        let rows = |dataset: &Dataset| [0, 1, 2].map(|row| dataset.schema.show_row(&dataset.features, row));
        assert_eq!(rows(&dataset), rows(&expected), "format {index}");
        assert_eq!(dataset.hash(), expected.hash(), "format {index}");
        assert!(
            load(&bytes).left_out.iter().any(|it| it.name == "sold" && it.reason == Unusable::Dates),
            "format {index}"
        );
    }
}

#[test]
fn reading_a_workbook_tells_how_far_it_is() {
    let (sandbox, steps) = (Sandbox::new(), Steps::default());
    let source = Source::File(sandbox.write("data.xlsx", xlsx(&["data"])));
    Dataset::load(&DataOptions::new(source, "y"), &steps).unwrap();
    assert!(steps.finished().contains(&"Reading".to_owned()));
}

#[test]
fn a_sheet_is_chosen_by_its_columns_or_by_the_user() {
    let book = xlsx(&["2023", "2024"]);
    let sheet = |name: &str| load_with(&book, |options| options.layout.sheet = Some(name.into()));
    refused(load_with(&book, |_| {}), &["\"2023\", \"2024\"", "data.sheet"]);
    assert_eq!([sheet("2024"), sheet("2")].map(|dataset| dataset.unwrap().rows_read), [3, 3]);
    refused(sheet("Sales"), &["no sheet \"Sales\"", "\"2023\""]);
    let as_amount = |options: &mut DataOptions| options.task = Some(Task::Regression);
    refused(load_with(xlsx(&["Sales"]), as_amount), &["sheet \"Sales\", row 4, column \"y\""]);
}

#[test]
fn what_a_format_declares_is_honoured() {
    let dataset = load("@relation r\n@attribute c {1,2}\n@attribute y {3,4,5}\n@data\n1,3\n2,4\n1,5\n");
    assert!(matches!(dataset.schema.features[0].kind, Kind::Category(_)));
    assert_eq!(dataset.schema.classes, ["3", "4", "5"]);
    refused(load_with(format!("{ARFF}1,2\n"), |_| {}), &["line 15", "2 values"]);
    refused(load_with(format!("{ARFF}1,2,t,True,?,a,{{5}}\n"), |_| {}), &["line 15", "weight"]);

    let nested = parquet(Compression::SNAPPY);
    assert_eq!(load(&nested).left_out.last().unwrap().reason, Unusable::Nested);
    refused(load_with(&nested, |options| options.features = Some(strings(&["place"]))), &["\"place\"", "records"]);
    refused(load_with(zipped(&[("a.csv", CSV), ("b.csv", CSV)]), |_| {}), &["\"a.csv\", \"b.csv\""]);
}

#[test]
fn the_repeats_of_an_ods_workbook_are_held_to_the_limits() {
    let row = |down: u32, blank: u32, across: u32| {
        format!(
            r#"<table:table-row table:number-rows-repeated="{down}"><table:table-cell table:number-columns-repeated="{blank}"/>
            <table:table-cell table:number-columns-repeated="{across}" office:value="1"/></table:table-row>"#
        )
    };
    refused(load_with(ods_of(&row(1_000_000, 1, 96)), |_| {}), &["limit"]);
    refused(load_with(ods_of(&row(100_000, 1, 96)), |_| {}), &["250 times"]);
    refused(load_with(ods_of(&row(10_000, 16_000, 1)), |_| {}), &["100000000 cells", "stray cell"]);
}

#[test]
fn sparse_rows_of_a_wide_table_keep_their_order() {
    let attributes: String = (0..3000).map(|i| format!("@attribute x{i} real\r\n")).collect();
    let rows: String = (0..1500).map(|i| format!("{{7 {i}.5, 3000 {}}}\r\n", class(i))).collect();
    let text = format!("@relation r\r\n{attributes}@attribute y {{a,b}}\r\n@data\r\n{rows}");
    let only = |options: &mut DataOptions| options.features = Some(strings(&["x7"]));
    assert_eq!(shown(&load_with(&text, only).unwrap(), "x7"), (0..1500).map(|i| format!("{i}.5")).collect::<Vec<_>>());
    refused(load_with(text + "{3001 1}", only), &["line 4504", "up to 3000"]);
}
