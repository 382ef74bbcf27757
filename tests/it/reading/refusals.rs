//! Bad input gets its place, its cause and a way out.

use std::{fs::File, io::Write};

use flate2::{Compression, write::GzEncoder};
use ksweep::{dataset::limits, sample::Task};

use super::*;

#[track_caller]
fn refuses(bytes: impl AsRef<[u8]>, words: &[&str]) {
    refused(load_with(bytes, |_| {}), words);
}

#[test]
fn lines_are_counted_as_an_editor_counts_them() {
    for end in ["\n", "\r\n", "\r"] {
        // Three lines a row, over several blocks.
        let rows = table("Title\n\nx,c,y", 20_000, |i| format!("{i}.5,\"two\nlines\",{}\n", class(i)));
        refuses(format!("{rows}5.l,c,a\n").replace('\n', end), &["line 60004, column \"x\"", "5.l"]);
        refuses(format!("{rows}1,2,3,4\n").replace('\n', end), &["line 60004:", "4 cells"]);
    }
}

#[test]
fn a_line_of_units_shifts_no_place() {
    refuses("x,z,y\nkg,m,\n1,2,a\n\n3,inf,b\n", &["line 5"]);
    refuses("x,z,y\nkg,m,\n1,2,a\n3,inf,b\n", &["line 4"]);
}

#[test]
fn a_row_that_does_not_fit_is_never_bent_to() {
    refuses("y,x,z\na,1,2\nb,3\na,4,5\n", &["line 3", "2 cells", "has 3"]);
    refuses("y,x,z\na,1,2\nPage two\nb,4,5\n", &["line 3", "1 cell,"]);
    refuses("x,z,y\n1,2,a\n2,3,b\n4", &["line 4", "1 cell,"]);
    refuses("x,y\n1,5,a\n2,5,b\n", &["line 2", "3 cells"]);
}

#[test]
fn an_open_quote_swallows_no_rows() {
    refuses("x,y\n1,a\n2,\"b\n3,a\n", &["line 3", "quote"]);
    refuses("x,y\n1,\"a\"\n2,\"b\n3,\"a\"\n4,\"b\"\n", &["line 3", "quote"]);
    refuses(format!("x,y\n1,a\n2,\"b\n{}", "3,a\n".repeat(limits::ROW_BYTES / 3)), &["line 3", "quote"]);
}

#[test]
fn ambiguous_numbers_name_the_key_that_decides() {
    for csv in ["x,y\n\"1,234\",a\n\"2,500\",b\n", "x\ty\n1,234\ta\n2,500\tb\n", "x;y\n1.234;a\n2.500;b\n"] {
        refuses(csv, &["line 2", "1234", "1.234", "data.decimal"]);
    }
    let dataset = load_with("x;y\n1,234;a\n2,500;b\n", |options| options.spelling.decimal = ",".parse().ok()).unwrap();
    assert_eq!(shown(&dataset, "x"), ["1.234", "2.5"]);
}

#[test]
fn numbers_that_cannot_be_compared_are_refused() {
    refuses("x,y\n1.5,a\n-inf,b\n", &["line 3", "-inf"]);
    refuses("x,y\n1.5,a\n1.12345678901e200,b\n3,a\n4,b\n5,a\n", &["line 3", "1e100"]);
    refuses("x,y\n$5,a\n6,b\n€7,b\n", &["line 4", "€7", "$"]);
}

#[test]
fn what_is_no_table_is_named() {
    refuses("", &["data.csv", "empty"]);
    refuses("\n \r\n,,\n", &["empty"]);
    refuses("x,y\n", &["no rows"]);
    refuses("<!DOCTYPE html>\n<html>", &["web page"]);
    refuses("{\"x\": {\"0\": 1}, \"y\": {\"0\": 2}}", &["JSON", "orient=\"records\""]);
    refuses("// exported\n[{\"x\": 1, \"y\": 2}]", &["JSON", "line 1"]);
    refuses("[[1, 2], [3, 4]]", &["JSON", "expected a record"]);
    refuses("+1 1:0.5 7:1\n-1 2:0.25\n", &["LIBSVM"]);
    refuses(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01", &["binary"]);
    refuses(b"PK\x03\x04 and no more", &["damaged"]);
    refuses(b"\xd0\xcf\x11\xe0 and no more", &["password"]);
    refuses(b"PAR1\x15 and no more", &["Parquet"]);
    let mixed = [table("x,y", 30_000, |_| "1.5,é".into()).as_bytes(), b"2.5,\xe9\n"].concat();
    refuses(mixed, &["line 30002", "data.encoding"]);
}

#[test]
fn wrong_names_get_the_right_one() {
    let with = |set: fn(&mut DataOptions)| load_with("width,height,height,y\n1,2,3,a\n4,5,6,b\n", set);
    refused(with(|o| o.exclude = strings(&["widht"])), &["widht", "did you mean \"width\""]);
    refused(with(|o| o.features = Some(strings(&["height"]))), &["several", "\"height #2\""]);
    refused(with(|o| o.features = Some(strings(&["y"]))), &["is the target"]);
    refused(with(|o| o.positive = Some("c".into())), &["\"a\", \"b\""]);
    assert_eq!(with(|o| o.group = Some("who".into())).unwrap_err().key_at_fault(), Some(("split.group", Some("who"))));
    refuses("1.5,2,a\n2.5,3,b\n", &["no column \"y\"", "data.columns"]);
    // A value is not taken for the header that the file lacks.
    refuses("x,answer\nred,y\nblue,n\nred,y\n", &["no column \"y\""]);
}

#[test]
fn input_past_a_limit_is_refused() {
    refuses(format!("{}y\n{}a\n", "x,".repeat(limits::COLUMNS), "1,".repeat(limits::COLUMNS)), &["100000 columns"]);
    let many_classes = table("x,y", limits::CLASSES + 1, |i| format!("0.5,{i}"));
    refused(load_with(many_classes, |options| options.task = Some(Task::Classification)), &["5001 classes", "limit"]);

    let attributes: String = (0..20_000).map(|i| format!("@attribute x{i} real\n")).collect();
    refuses(
        format!("@relation r\n{attributes}@attribute y real\n@data\n{}", "{}\n".repeat(1_000_000)),
        &["cells", "limit"],
    );

    let long_row =
        |length: usize| format!("{}1,b,{}\n2,a,\n", table("x,y,z", 30, |_| "1,a,".into()), "z".repeat(length - 4));
    let only_x = |options: &mut DataOptions| options.features = Some(strings(&["x"]));
    assert_eq!(load_with(long_row(limits::ROW_BYTES), only_x).unwrap().rows_read, 32);
    refused(load_with(long_row(limits::ROW_BYTES + 2), only_x), &["32 MiB"]);

    let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
    gzip.write_all(format!("{}\n", "#".repeat(1 << 20)).as_bytes()).unwrap();
    let (member, mut bomb) = (gzip.finish().unwrap(), GzEncoder::new(Vec::new(), Compression::default()));
    bomb.write_all(table("x,y", 200, |i| format!("1.5,{}", class(i))).as_bytes()).unwrap();
    refuses([bomb.finish().unwrap(), member.repeat(1000)].concat(), &["250 times its size"]);

    let sandbox = Sandbox::new();
    File::create(sandbox.path("sparse.csv")).unwrap().set_len(limits::TEXT_BYTES + 1).unwrap();
    refused(load_with("", |options| options.path = Source::File(sandbox.path("sparse.csv"))), &["64 GiB"]);
}

#[test]
fn a_gzip_file_that_is_cut_short_gives_no_rows() {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(table("x,y", 500, |i| format!("{i}.5,{}", class(i))).as_bytes()).unwrap();
    let bytes = gzip.finish().unwrap();
    assert_eq!(load(&bytes).rows_read, 500);
    refuses(&bytes[..bytes.len() - 20], &["cut-short gzip"]);
}

#[test]
fn an_experiment_is_not_taken_for_a_table() {
    refuses("[data]\npath = \"a.csv\"\ntarget = \"y\"\n", &["is an experiment"]);
}
