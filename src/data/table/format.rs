//! Tells a file's format by its first bytes, and names those that are no table.

use crate::{Error, Result};

/// The format of a file, as its first bytes tell.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    /// A workbook, or an archive around one table.
    Zip,
    /// An Excel workbook from before 2007, or one with a password.
    OldExcel,
    Parquet,
    /// A NumPy array.
    Npy,
}

pub fn format_of(start: &[u8]) -> Result<Format> {
    let foreign = match start {
        [b'P', b'K', 3, 4, ..] => return Ok(Format::Zip),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => return Ok(Format::OldExcel),
        // A page header follows, which no header line begins with.
        [b'P', b'A', b'R', b'1', 0x15, ..] => return Ok(Format::Parquet),
        _ if start.starts_with(b"\x93NUMPY") => return Ok(Format::Npy),
        [b'B', b'Z', b'h', _, b'1', b'A', ..] => "packed with bzip2",
        [0xfd, b'7', b'z', b'X', b'Z', ..] => "packed with xz",
        [0x28, 0xb5, 0x2f, 0xfd, ..] => "packed with Zstandard",
        _ if start.starts_with(b"%PDF-") => "a PDF document",
        _ if start.starts_with(b"ARROW1") => "an Arrow (Feather) file",
        _ if start.starts_with(b"SQLite format") => "an SQLite database",
        _ => return Ok(Format::Text),
    };
    Err(not_a_table(foreign))
}

/// The refusal of a file that is `what`.
fn not_a_table(what: &str) -> Error {
    Error::input(format!("is {what}, which ksweep does not read"))
        .help("give it as CSV or other delimited text (plain, gzip or zip), a workbook, Parquet, JSON or ARFF")
}

/// Whether a text is HTML or XML.
pub fn is_web_page(text: &[u8]) -> bool {
    let text = text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text).trim_ascii_start();
    let opens = |tag: &&str| text.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag.as_bytes()));
    ["<!doctype", "<!--", "<html", "<head>", "<body", "<meta ", "<script", "<?xml", "<table"].iter().any(opens)
}

/// Refuses a text that begins as no table does.
pub fn check_text(text: &[u8]) -> Result<()> {
    let start = &text[..text.len().min(1024)];
    let controls = start.iter().filter(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace()).count();
    let mut lines = start.split(|&byte| byte == b'\n');
    if controls * 20 > start.len().max(40) {
        Err(not_a_table("a binary file").help("if it is UTF-16 text, set data.encoding = \"utf-16le\""))
    } else if is_web_page(start) {
        Err(not_a_table("a web page or XML").help("download the table itself, or save it as CSV"))
    } else if lines.clone().any(|line| line.starts_with(b"target = \"")) {
        Err(Error::input("is an experiment file, not a table")
            .help("name the data file, or run this one with `ksweep run`"))
    } else if start.starts_with(b"version https://git-lfs") {
        Err(not_a_table("a Git LFS pointer").help("fetch the file itself with `git lfs pull`"))
    } else if lines.find(|line| !line.starts_with(b"#")).is_some_and(is_libsvm) {
        Err(not_a_table("LIBSVM (SVMlight) text")
            .help("load it with scikit-learn's load_svmlight_file, and save it as CSV"))
    } else {
        Ok(())
    }
}

/// Whether a line is a label and then pairs in rising order, as in `+1 3:0.5 7:1`. Times of day are no such pairs.
fn is_libsvm(line: &[u8]) -> bool {
    let line = String::from_utf8_lossy(line);
    let mut words = line.split_whitespace().filter(|word| !word.starts_with("qid:"));
    let has_label = words.next().is_some_and(|label| label.split(',').all(|label| label.parse::<f64>().is_ok()));
    let index = |word: &str| {
        let (index, value) = word.split_once(':').filter(|pair| pair.0.len() == 1 || !pair.0.starts_with('0'))?;
        value.parse::<f64>().ok().and(index.parse::<u32>().ok())
    };
    let indices: Option<Vec<u32>> = words.take_while(|word| !word.starts_with('#')).take(5).map(index).collect();
    has_label && indices.is_some_and(|indices| !indices.is_empty() && indices.is_sorted())
}
