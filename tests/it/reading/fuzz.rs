//! Damaged files end in a dataset or a refusal, and never in a panic.
//!
//! `KSWEEP_FUZZ_ROUNDS` sets the number of rounds for each format, for a longer run.

use ksweep::{
    basics::Random,
    dataset::{Missing, Survey},
};
use parquet::basic::Compression;

use super::{formats, *};

const PIECES: [&[u8]; 40] = [
    b",",
    b";",
    b"\t",
    b"|",
    b" ",
    b"\n",
    b"\r",
    b"\r\n",
    b"\"",
    b"\"\"",
    b"'",
    b"\\",
    b".",
    b"-",
    b":",
    b"/",
    b"%",
    b"$",
    b"#",
    b"# ",
    b"{",
    b"}",
    b"?",
    b"0",
    b"99999",
    b"1e999",
    b"y",
    b"Y",
    b"Total",
    b"sep=",
    b"@data\n",
    b"@attribute ",
    b"\0",
    b"\xff",
    b"\xef\xbb\xbf",
    b"\xe2\x82\xac",
    b"\xe2\x80\x8b",
    b"T",
    b"(",
    b"Q",
];

fn damaged(bytes: &[u8], is_text: bool, random: &mut Random) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..=random.below(5) {
        let at = random.below(bytes.len() + 1);
        let end = bytes.len().min(at + random.below(4) * random.below(10));
        match random.below(if is_text { 20 } else { 1 }) {
            0 => bytes.iter_mut().skip(at).take(1).for_each(|byte| *byte = random.below(256) as u8),
            1 => bytes.truncate(at),
            2..=4 => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
            _ => drop(bytes.splice(at..end, PIECES[random.below(PIECES.len())].iter().copied())),
        }
    }
    bytes
}

fn fuzz(name: &str, sound: &[u8], is_text: bool) {
    let rounds = std::env::var("KSWEEP_FUZZ_ROUNDS").map_or(400, |rounds| rounds.parse().unwrap());
    let random = &mut Random::new(0, name);
    let schema = load(sound).schema;
    let sandbox = Sandbox::new();
    let (mut read, mut refusals) = (0, 0);
    for _ in 0..rounds {
        let source = Source::File(sandbox.write("damaged", damaged(sound, is_text, random)));
        let mut options = DataOptions::new(source.clone(), "y");
        let outcome = match random.below(6) {
            0 => schema.read_rows(&source, &Layout::default(), &mut |_| Ok(())).map(drop),
            1 => Survey::take(options, &Silent).map(drop),
            way => {
                options.time = (way == 2).then(|| "sold".to_owned());
                options.layout.columns = (way == 3).then(|| strings(&["size", "cost", "town", "new", "sold", "y"]));
                options.missing = if way == 4 { Missing::Drop } else { Missing::Impute };
                Dataset::load(&options, &Silent).map(|dataset| assert_is_whole(&dataset))
            }
        };
        assert!(outcome.as_ref().err().is_none_or(|error| error.is_bad_input()), "{outcome:?}");
        *(if outcome.is_ok() { &mut read } else { &mut refusals }) += 1;
    }
    assert!(read > 0 && refusals > 0, "{read} read, {refusals} refused");
}

fn assert_is_whole(dataset: &Dataset) {
    assert!(dataset.features.columns.iter().all(|column| column.rows() == dataset.row_numbers.len()));
    for row in dataset.features.all_rows() {
        assert!(dataset.target.of(row).is_finite());
        assert!(dataset.times.as_ref().is_none_or(|times| times[row as usize].is_finite()));
    }
}

#[test]
fn delimited_text() {
    let row = |i: usize| {
        let sold = ["2024-01-31T10:00:00+01:00", "\"31 Jan 2024, 6:30 PM\"", "31/01/24"][i % 3];
        format!("{i}.25,\"$1,{i:03}.50\",\"a \"\"b\"\"\nc\",{}%,{sold},{}", i % 4, class(i))
    };
    fuzz("commas", table("size,cost,town,new,sold,y", 12, row).as_bytes(), true);
    fuzz(
        "semicolons",
        "Titel\r\n\r\nx;sold;y\r\n1.200,5 €;1.2.2024;1,5\r\n(7,25);13.2.2024;2\r\n3;1.3.2024;4\r\n".as_bytes(),
        true,
    );
    fuzz("spaces", b"# x sold y\n 1.5  3 \"a b\"\n2.5\t4 c\n", true);
}

#[test]
fn arff() {
    fuzz("arff", formats::ARFF.as_bytes(), true);
}

#[test]
fn json() {
    fuzz("json", formats::JSON.as_bytes(), true);
}

#[test]
fn binary_formats() {
    fuzz("xlsx", &formats::xlsx(&["Sales"]), false);
    fuzz("ods", &formats::ods(), false);
    fuzz("parquet", &formats::parquet(Compression::UNCOMPRESSED), false);
}
