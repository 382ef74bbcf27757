//! New rows are encoded as the training rows were.

use ksweep::{
    dataset::{Batch, Value, Values},
    sample::{Column, Features, UNSEEN},
};

use super::*;

const TRAINING: &str = "id;cost;town;zone;size;y
a1;1.200,5 €;Köln;1;S;a
a2;-200;Bonn;2,0;L;b
a3;7 €;;10;M;a
";

fn trained() -> Dataset {
    let dataset = load_with(TRAINING, |options| {
        options.id = Some("id".into());
        options.categorical = strings(&["zone"]);
        options.ordered = vec![("size".into(), strings(&["S", "M", "L"]))];
        options.spelling.missing_values = strings(&["-200"]);
    });
    let mut dataset = dataset.unwrap();
    dataset.schema = serde_json::from_str(&serde_json::to_string(&dataset.schema).unwrap()).unwrap();
    dataset
}

fn read(schema: &Schema, bytes: impl AsRef<[u8]>) -> Result<Vec<Batch>> {
    let sandbox = Sandbox::with_data(bytes);
    let mut batches = Vec::new();
    schema.read_rows(&Source::File(sandbox.path("data.csv")), &Layout::default(), &mut |batch| {
        batches.push(batch);
        Ok(())
    })?;
    Ok(batches)
}

/// NaN is not equal to itself, but prints alike.
#[track_caller]
fn assert_same(found: &Features, expected: &Features) {
    assert_eq!(format!("{found:?}"), format!("{expected:?}"));
}

#[test]
fn the_training_rows_come_out_as_they_did_by_every_way_in() {
    let Dataset { schema, features, ids, .. } = trained();
    let respelled = "SIZE,extra,Zone,Town,Cost,ID\ns,x,1.0,KÖLN,1200.5,a1\nL,,2,Bonn,-200.0,a2\nM,,10,NA,7,a3\n";
    for file in [TRAINING, respelled] {
        let batches = read(&schema, file).unwrap();
        assert_same(&batches[0].features, &features);
        assert_eq!(batches[0].ids, ids);
    }
    let lines: Vec<Vec<&str>> = TRAINING.lines().map(|line| line.split(';').collect()).collect();
    for row in 0..3 {
        let values: Vec<_> = (0..5).map(|column| (lines[0][column], Value::Text(lines[row + 1][column]))).collect();
        assert_same(&schema.encode_row(&values).unwrap(), &features.take(&[row as u32]));
    }
    let column = |i: usize| (lines[0][i].to_owned(), Values::Texts(lines[1..].iter().map(|line| line[i]).collect()));
    assert_same(&schema.encode_columns((0..6).rev().map(column).collect()).unwrap(), &features);
}

#[test]
fn an_ambiguous_number_is_read_as_in_training_and_a_new_category_matches_nothing() {
    let batches = read(&trained().schema, "cost,town,zone,size\n1.200,Ulm,,S\n").unwrap();
    let unseen = || Column::Categories(vec![UNSEEN]);
    assert_eq!(
        batches[0].features.columns,
        [Column::Numbers(vec![1200.0]), unseen(), unseen(), Column::Numbers(vec![0.0])]
    );
}

#[test]
fn what_cannot_be_encoded_is_named() {
    let schema = trained().schema;
    refused(read(&schema, "cost,size\n1,S\n"), &["data.csv", "\"town\", \"zone\""]);
    refused(read(&schema, "cost,town,zone,size\n1,Ulm,1,S\nlots,Ulm,1,S\n"), &["line 3", "\"lots\""]);
    refused(read(&schema, "cost,town,zone,size\n$5,Ulm,1,S\n"), &["line 2", "$5", "€"]);
    let row = |cost, size| [cost, ("town", Value::Text("")), ("zone", Value::Number(2.0)), ("size", Value::Text(size))];
    assert!(schema.encode_row(&row(("cost", Value::Number(1.0)), "S")).is_ok());
    refused(schema.encode_row(&row(("cots", Value::Number(1.0)), "S")), &["did you mean \"cost\""]);
    refused(schema.encode_row(&row(("cost", Value::Number(f64::INFINITY)), "S")), &["finite"]);
    refused(schema.encode_row(&row(("cost", Value::Number(1.0)), "XL")), &["\"XL\"", "\"S\", \"M\", \"L\""]);
    refused(schema.encode_row(&[("cost", Value::Number(1.0))]), &["\"town\", \"zone\", \"size\""]);
}

#[test]
fn a_model_from_a_file_without_a_header_takes_rows_with_one_or_without() {
    let named = |options: &mut DataOptions| options.layout.columns = Some(strings(&["y", "x", "z"]));
    let Dataset { schema, features, .. } = load_with("a,1,2\nb,3,4\n", named).unwrap();
    for file in ["a,1,2\nb,3,4\n", "1,2\n3,4\n", "z,x\n2,1\n4,3\n"] {
        assert_same(&read(&schema, file).unwrap()[0].features, &features);
    }
}

#[test]
fn a_long_text_comes_in_batches_that_follow_on() {
    let schema = load("x,y\n1.5,a\n2.5,b\n").schema;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let batches = pool.install(|| read(&schema, table("x", 150_000, |i| format!("{},5", i + 1)))).unwrap();
    assert!(batches.len() > 1);
    let mut next = 1;
    for Batch { first_row, features, .. } in batches {
        assert_eq!(first_row, next);
        next += features.rows() as u64;
        assert_eq!(features.columns, [Column::Numbers((first_row..next).map(|row| row as f64 + 0.5).collect())]);
    }
    assert_eq!(next, 150_001);
}

#[test]
fn the_blocks_of_a_wide_file_are_joined_in_order() {
    let padding = "x".repeat(400);
    let rows: String = (0..9000).map(|i| format!("r{i};{i};Bonn;1;S;{padding}\n")).collect();
    let batches = read(&trained().schema, format!("id;cost;town;zone;size;note\n{rows}")).unwrap();
    assert!(batches[0].features.rows() >= 4096);
    let mut next = 0;
    for Batch { first_row, features, ids, .. } in batches {
        let (expected, ids) = (next..next + features.rows(), ids.unwrap());
        assert_eq!(first_row, next as u64 + 1);
        assert_eq!(features.columns[0], Column::Numbers(expected.clone().map(|i| i as f64).collect()));
        assert!(ids.iter().eq(expected.clone().map(|i| format!("r{i}"))));
        next = expected.end;
    }
    assert_eq!(next, 9000);
}

#[test]
fn every_row_is_read_but_for_units_and_a_note_however_long_the_table() {
    let dash = |options: &mut DataOptions| options.spelling.missing_values = strings(&["-"]);
    let schema = load_with("x,z,y\n1.5,2,a\n2.5,3,b\n", dash).unwrap().schema;
    let read = |text: String| {
        let (sandbox, mut rows) = (Sandbox::with_data(text), 0);
        let mut count = |batch: Batch| {
            rows += batch.features.rows();
            Ok(())
        };
        let remarks = schema.read_rows(&Source::File(sandbox.path("data.csv")), &Layout::default(), &mut count);
        (rows, remarks.unwrap().len())
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    for rows in [12, 200_000] {
        let (body, total) = ("1.5,2\n".repeat(rows), 2 * rows);
        let text = format!("x,z\nkg,cm\n{body}{},{total}\nSource: generated\n", rows * 3 / 2);
        assert_eq!(pool.install(|| read(text)), (rows + 1, 2));
    }
    assert_eq!(read("x,z\n-,-\n1,2\n".to_owned()), (2, 0));
}

#[test]
fn a_workbook_may_show_another_decimal_mark_in_its_text() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook.add_worksheet().write_column(0, 0, ["x", "1,250", "2,5"]).unwrap();
    let batches = read(&load("x,y\n1.5,a\n2.5,b\n").schema, workbook.save_to_buffer().unwrap()).unwrap();
    assert_eq!(batches[0].features.columns, [Column::Numbers(vec![1.25, 2.5])]);
}

#[test]
fn a_cell_is_read_alike_by_every_way_in() {
    let cells = ["1,234", "1.234", "1,5", "1.5", "1,234.5", "$1,234", "2 €", "12 kg", "5%", "(5)", "NA", "1e200", "x"];
    for training in [["1", "2"], ["1.5", "2"], ["\"1,5\"", "2"], ["$1", "$2"], ["1 kg", "2.5 kg"]] {
        let schema = load(column(&training)).schema;
        let show = |features: Features| schema.show_row(&features, 0);
        for cell in cells {
            let in_table = encoded(&schema, format!("x,other\n\"{cell}\",a\n")).ok();
            let in_memory = schema.encode_columns(vec![("x".to_owned(), Values::Texts([cell].into_iter().collect()))]);
            let others = [
                encoded(&schema, format!("{{\"x\": \"{cell}\"}}\n")).ok(),
                encoded(&schema, format!("[{{\"x\": \"{cell}\"}}]")).ok(),
                in_memory.map(show).ok(),
                schema.encode_row(&[("x", Value::Text(cell))]).map(show).ok(),
            ];
            assert!(
                others.iter().all(|other| *other == in_table),
                "{cell} after {training:?}: {in_table:?}, {others:?}"
            );
        }
    }
    let whole = load(column(&["1", "2"])).schema;
    refused(encoded(&whole, "{\"x\": \"1,234\"}\n"), &["line 1, column \"x\"", "1234 or 1.234"]);
}
