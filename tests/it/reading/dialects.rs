//! One table gives one dataset, however it is written as text.

use ksweep::{
    basics::Random,
    dataset::{Dataset, Values},
    sample::Task,
};

use super::*;

fn pick<T: Copy>(random: &mut Random, items: &[T]) -> T {
    items[random.below(items.len())]
}

/// A way to write a table.
#[derive(Debug)]
struct Dialect {
    delimiter: &'static str,
    line_end: &'static str,
    decimal_comma: bool,
    thousands: bool,
    quote_all: bool,
    padding: &'static str,
    na: &'static str,
    title: bool,
    blank_rows: bool,
    trailing_column: bool,
    encoding: &'static str,
}

impl Dialect {
    fn random(random: &mut Random) -> Self {
        let delimiter = pick(random, &[",", ";", "\t", "|", "   "]);
        let is_spaced = delimiter == "   ";
        Self {
            delimiter,
            line_end: pick(random, &["\n", "\r\n", "\r"]),
            decimal_comma: random.below(3) == 0,
            thousands: random.below(3) == 0,
            quote_all: random.below(4) == 0,
            padding: pick(random, &["", "", " "]),
            na: pick(random, if is_spaced { &["?", "NA"] } else { &["", "", "NaN", "#N/A"] }),
            title: random.below(3) == 0,
            blank_rows: random.below(3) == 0,
            trailing_column: !is_spaced && random.below(4) == 0,
            encoding: pick(random, &["utf-8", "utf-8", "bom", "utf-16le", "utf-16be", "windows-1252"]),
        }
    }

    fn number(&self, value: f64) -> String {
        let mut text = value.to_string();
        let point = text.find('.').unwrap_or(text.len());
        if self.thousands && value.abs() >= 1000.0 {
            text.insert(point - 3, ',');
        }
        let swap = |c| {
            if c == '.' {
                ','
            } else if c == ',' {
                '.'
            } else {
                c
            }
        };
        if self.decimal_comma { text.chars().map(swap).collect() } else { text }
    }

    fn line(&self, cells: impl Iterator<Item = String>) -> String {
        let cell = |text: String| {
            let must_quote = text.contains(['"', '\n', '\r']) || text.contains(&self.delimiter[..1]);
            let must_quote = must_quote || (self.delimiter == "   " && text.contains('\t'));
            let text = if must_quote || self.quote_all { format!("\"{}\"", text.replace('"', "\"\"")) } else { text };
            format!("{0}{text}{0}", self.padding)
        };
        let end = if self.trailing_column { self.delimiter } else { "" };
        cells.map(cell).collect::<Vec<_>>().join(self.delimiter) + end + self.line_end
    }

    fn write(&self, columns: &[(String, Values)], rows: usize, random: &mut Random) -> Vec<u8> {
        let mut text = if self.title { format!("Messwerte für März{0}{0}", self.line_end) } else { String::new() };
        text += &self.line(columns.iter().map(|(name, _)| name.clone()));
        for row in 0..rows {
            text += &self.line(columns.iter().map(|(_, values)| match values {
                Values::Numbers(values) if values[row].is_nan() => self.na.to_owned(),
                Values::Numbers(values) => self.number(values[row]),
                Values::Texts(texts) => texts[row].to_owned(),
                _ => unreachable!("only numbers and texts are drawn"),
            }));
            if self.blank_rows && random.below(10) == 0 {
                text += &(self.delimiter.repeat(random.below(columns.len())) + self.line_end);
            }
        }
        let units = || format!("\u{feff}{text}").encode_utf16().collect::<Vec<_>>();
        match self.encoding {
            "bom" => format!("\u{feff}{text}").into(),
            "utf-16le" => units().into_iter().flat_map(u16::to_le_bytes).collect(),
            "utf-16be" => units().into_iter().flat_map(u16::to_be_bytes).collect(),
            "windows-1252" => encoding_rs::WINDOWS_1252.encode(&text).0.into(),
            _ => text.into(),
        }
    }
}

const WORDS: [&str; 10] = [
    "plain",
    "Größe",
    "a,b",
    "a;b",
    "a|b",
    "a\tb",
    "two words",
    "say \"hi\"",
    "line\nbreak",
    "more\r\n\r\nbreaks,\"\n;",
];

/// Features, and then the target `y`.
fn random_table(random: &mut Random, rows: usize) -> Vec<(String, Values)> {
    let column = |random: &mut Random, kind: usize| match kind {
        0 => Values::Texts((0..rows).map(|row| WORDS[if row < 2 { 1 } else { random.below(WORDS.len()) }]).collect()),
        _ => {
            let scale = [1.0, 100.0, 1e3, 1e13][kind - 1];
            let mut value = |row| match row {
                // It shows the decimal mark, without which thousands are ambiguous.
                0 => 0.5,
                _ if random.below(12) == 0 => f64::NAN,
                _ => (random.normal() * 2000.0 * scale).round() / scale,
            };
            Values::Numbers((0..rows).map(&mut value).collect())
        }
    };
    let kinds: Vec<usize> = (0..1 + random.below(5)).map(|_| random.below(5)).collect();
    let mut columns: Vec<_> =
        kinds.iter().enumerate().map(|(i, &kind)| (format!("x {i}"), column(random, kind))).collect();
    columns.push(("y".to_owned(), Values::Texts((0..rows).map(class).collect())));
    columns
}

fn assert_reads_back(seed: u64, rows: usize) {
    let random = &mut Random::new(seed, "dialects");
    let mut columns = random_table(random, rows);
    let dialect = Dialect::random(random);
    let bytes = dialect.write(&columns, rows, random);
    let target = columns.pop().unwrap();
    let features = columns.iter().map(|(name, _)| name.clone()).collect();
    let expected = Dataset::from_columns(columns, target, Some(Task::Classification)).unwrap();
    let read = load_with(&bytes, |options| options.features = Some(features));
    let read = read.unwrap_or_else(|error| panic!("seed {seed}, {dialect:?}: {error}"));
    assert_eq!(read.hash(), expected.hash(), "seed {seed}, {dialect:?}");
}

#[test]
fn random_tables_in_random_dialects_read_back() {
    (0..600).for_each(|seed| assert_reads_back(seed, 2 + seed as usize % 40));
}

#[test]
fn so_do_tables_of_many_blocks() {
    (1000..1006).for_each(|seed| assert_reads_back(seed, 25_000));
}

#[test]
fn cells_are_those_that_the_csv_crate_finds() {
    let random = &mut Random::new(0, "cells");
    let pieces = ["p", "q r", "\"\"", ",", "\n", "\r\n", "'", "é", ";"];
    let mut text = "id,x,y\r\n".to_owned();
    for row in 0..20_000 {
        let inside: String = (0..random.below(6)).map(|_| pick(random, &pieces)).collect();
        let id = pick(random, &[&*format!("\"{inside}\""), "5\" disk", "\"big\" Joe", "", "\"\"", "08123"]).to_owned();
        text += &format!("{id},{row}.5,{}{}", class(row), pick(random, &["\n", "\r\n"]));
    }
    let records = csv::Reader::from_reader(text.as_bytes()).into_records();
    let expected: Vec<String> = records.map(|record| record.unwrap()[0].trim().to_owned()).collect();
    let dataset = load_with(&text, |options| options.id = Some("id".into())).unwrap();
    assert_eq!(dataset.ids.unwrap().iter().collect::<Vec<_>>(), expected);
}

#[test]
fn what_surrounds_a_table_is_passed_over() {
    let rows = "1.5,7,a\n2.5,3,b\n4,1,a\n8,2,b\n";
    let spaced = rows.replace(',', " ");
    let comments = "# it's a \"comment\n".repeat(150);
    let files = [
        format!("sep=,\nx,z,y\n{rows}"),
        format!("Target,y\nRows,4\n\nx,z,y\n{rows}"),
        format!("Sizes,,Kind\nx,z,y\n{rows}"),
        format!("{comments}x,z,y\n# a remark\n{rows}"),
        format!("```csv\nx,z,y\n{rows}```\n"),
        format!("x,z,y\n{rows}\nSource: generated\n\x1a"),
        format!("x,z,y\n{}\x1a", rows.trim_end()),
        format!("x,z,y\n{rows}16,13,Total\n"),
        format!("x,z,y\nkg,[m/s],\n{rows}"),
        format!("# x,z,y\n{rows}"),
        format!("# x z y\n{spaced}"),
        "\"x\" \"z\" \"y\"\n\"1\" 1.5 7 a\n\"2\" 2.5 3 b\n\"4\" 4 1 a\n\"5\" 8 2 b\n".to_owned(),
    ];
    let expected = load(format!("x,z,y\n{rows}")).hash();
    for file in files {
        assert_eq!(load(&file).hash(), expected, "{file}");
    }
}

#[test]
fn totals_and_notes_below_the_table_are_no_rows_and_are_reported() {
    let rows = table("x,y", 12, |i| format!("{}.5,{}.25", i * i, i % 5));
    let dataset = load(format!("{rows}512,24\n"));
    assert_eq!(dataset.rows_read, 12);
    assert!(dataset.skipped_lines[0].contains("line 14 holds totals"));
    assert_eq!(load(format!("{rows}512,25\n")).rows_read, 13);
    // Each of these last rows is the sum of those above, and could be data.
    let doubling = table("x,y", 14, |i| format!("{0},{0}.001", 1 << i));
    let of_a_class = table("x,z,y", 12, |i| format!("1.5,2,{}", class(i))) + "18,24,a\n";
    let seasons = "c,x,y\nAutumn,1,a\nWinter,1,b\nSpring,1,a\nSummer,3,b\n".to_owned();
    let film = seasons.replace("Summer", "Total Recall");
    assert_eq!([doubling, of_a_class, seasons, film].map(|csv| load(csv).rows_read), [14, 13, 4, 4]);
    assert_eq!(load(table("c,x,y", 12, |i| format!("c{},2,{i}.5", i % 3)) + "Total of 2024,24,6\n").rows_read, 12);
    assert!(load(format!("{rows}\nSource: generated\n")).skipped_lines[0].contains("line 15 is a note"));
}

#[test]
fn a_file_without_a_header_takes_the_names_given() {
    let named = |options: &mut DataOptions| options.layout.columns = Some(strings(&["x", "z", "y"]));
    for file in ["1,5;2;a\n2,5;3;b\n", "1.5   2\t\"a\"\n 2.5   3\t\"b\"\n", "X, Z, Y\n1.5, 2, a\n2.5, 3, b\n"] {
        assert_eq!(shown(&load_with(file, named).unwrap(), "x"), ["1.5", "2.5"], "{file}");
    }
}

#[test]
fn a_first_row_with_one_value_is_no_title() {
    let named = |options: &mut DataOptions| options.layout.columns = Some(strings(&["y", "x"]));
    let rows = |first: &str| load_with(format!("{first},\na,1\nb,2\n"), named).unwrap().rows_read;
    assert_eq!([rows("a"), rows("Sales")], [3, 2]);
}

#[test]
fn rows_may_leave_off_their_empty_cells_where_that_is_the_habit() {
    let dataset = load(table("y,x,z", 8, |i| format!("{},{i}{}", class(i), if i < 4 { ",7" } else { "" })));
    assert_eq!(shown(&dataset, "z"), ["7", "7", "7", "7", "", "", "", ""]);
}

#[test]
fn an_encoding_may_show_only_far_into_a_file() {
    let text = table("x,y", 30_000, |i| format!("{i}.5,{}", if i < 29_990 { "sour" } else { "Würzig süß" }));
    assert_eq!(load(encoding_rs::WINDOWS_1252.encode(&text).0).schema.classes, ["Würzig süß", "sour"]);
    assert_eq!(shown(&load(b"x,y\n\xa35,a\n\xa37,b\n"), "x"), ["£5", "£7"]);
    let russian = encoding_rs::KOI8_R.encode("x,y\n1,да\n2,нет\n").0;
    let dataset = load_with(russian, |options| options.layout.encoding = Some("koi8-r".into())).unwrap();
    assert_eq!(dataset.schema.classes, ["да", "нет"]);
}

#[test]
fn the_decimal_mark_is_taken_from_the_column_or_else_the_file() {
    assert_eq!(shown(&load("x;z;y\n1.200;0,5;a\n900;1;b\n"), "x"), ["1200", "900"]);
    assert_eq!(shown(&load("x;z;y\n1.200;0.5;a\n900;1;b\n"), "x"), ["1.2", "900"]);
    assert_eq!(shown(&load("x,y\n\"1,200\",a\n900,b\n"), "x"), ["1200", "900"]);
    assert_eq!(shown(&load("x\ty\n$1,200\ta\n$2,300\tb\n"), "x"), ["$1200", "$2300"]);
    let late = table("x;y", 300, |i| format!("{};{}", ["7", "1,234", "2,5"][i.saturating_sub(297)], class(i)));
    assert_eq!(shown(&load(late), "x")[297..], ["7", "1.234", "2.5"]);
}
