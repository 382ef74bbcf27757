//! An experiment file's bytes become TOML, or an error that shows the spot.

use std::{fs::File, io::Read, ops::Range, path::Path};

use toml::Table;
use unicode_width::UnicodeWidthStr;

use crate::basics::{Error, Result, printable};

const LARGEST_FILE: u64 = 16 << 20;

/// The characters shown on each side of a marked spot.
const CONTEXT: usize = 60;

/// The text of a file in UTF-8, or in UTF-16 with a byte order mark.
pub fn text_of(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes));
    if read.map_err(|error| Error::reading(path, &error))? as u64 > LARGEST_FILE {
        return Err(not_an_experiment(path, "is over 16 MB, too large for an experiment"));
    }
    let (text, _, damaged) = encoding_rs::UTF_8.decode(&bytes);
    match text.find(char::REPLACEMENT_CHARACTER).filter(|_| damaged) {
        None => Ok(text.into_owned()),
        Some(_) if !is_named_toml(path) => Err(not_an_experiment(path, "is not an experiment in TOML")),
        Some(at) => {
            let error = Error::input("this is not UTF-8, which TOML must be").help("save the file with UTF-8 encoding");
            Err(mark(error, path, &text, at..at + 3))
        }
    }
}

pub fn parse(path: &Path, text: &str) -> Result<Table> {
    text.parse().map_err(|fault: toml::de::Error| {
        if !is_named_toml(path) && !text.contains("target") {
            return not_an_experiment(path, "is not an experiment in TOML");
        }
        let span = fault.span().unwrap_or(0..0);
        let error = Error::input(format!("this is not valid TOML: {}", fault.message()));
        let error = match common_mistake(&text[line_around(text, span.start)], fault.message()) {
            Some(help) => error.help(help),
            None => error,
        };
        mark(error, path, text, span)
    })
}

fn is_named_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

fn not_an_experiment(path: &Path, cause: &str) -> Error {
    let help = format!("if it is data, make an experiment for it: ksweep init {} --target COLUMN", path.display());
    Error::input(cause).at(path.display()).help(help)
}

/// The way out of a mistake that editors, word processors and other formats lead people into.
fn common_mistake(line: &str, message: &str) -> Option<&'static str> {
    let value = line.split_once('=').map(|(_, value)| value.split('#').next().unwrap_or(value).trim());
    let is_number_with = |mark: char| {
        value.is_some_and(|value| value.contains(mark) && value.replace(mark, "").trim().parse::<f64>().is_ok())
    };
    Some(match value {
        _ if line.contains('\r') => "save the file with LF or CRLF line ends; a CR alone ends no line in TOML",
        _ if line.contains(['“', '”', '„', '‘', '’', '«', '»']) => {
            "use straight quotes (\") in place of curly ones"
        }
        _ if line.contains(|c: char| !c.is_ascii() && (c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}'))) => {
            "this line has a no-break or invisible space; type it again with plain spaces"
        }
        _ if line.contains('\\') => r"a backslash is special in double quotes: write 'data\iris.csv' or data/iris.csv",
        _ if message.contains("duplicate") => "each key and each [table] may stand only once; merge the two",
        _ if line.starts_with("```") => "remove the Markdown fence that was copied with the text",
        _ if line.trim_start().starts_with([';', '/']) => "a comment starts with #",
        _ if is_number_with(',') => "write a decimal point, as in 0.2, and a list in brackets, as in [1, 3]",
        _ if is_number_with('%') => "write a fraction, such as 0.2 for 20%",
        Some(value) if value.starts_with('.') => "write a 0 before the point, as in 0.2",
        Some(value) if value.contains("..") => "write a range as { from = 1, to = 40 }",
        Some("True" | "False" | "TRUE" | "FALSE" | "yes" | "no") if message.contains("boolean") => {
            "write true or false, in lower case"
        }
        None if line.contains(':') => "write key = value, with an equals sign",
        _ => return None,
    })
}

fn line_around(text: &str, at: usize) -> Range<usize> {
    let start = text.as_bytes()[..at.min(text.len())].iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
    start..start + text[start..].lines().next().unwrap_or("").len()
}

/// Gives the error the line where `span` starts, with the span marked under it.
pub fn mark(error: Error, path: &Path, text: &str, span: Range<usize>) -> Error {
    let line = line_around(text, span.start.min(text.trim_end().len()));
    let number = (text[..line.start].matches('\n').count() + 1).to_string();
    let boundary = |at: usize| (line.start..=at.min(line.end)).rfind(|&at| text.is_char_boundary(at));
    let [start, end] = [span.start, span.end].map(|at| boundary(at).unwrap_or(line.start));

    let shown = |part: &str| printable(&part.replace('\t', " ")).into_owned();
    let before = &text[line.start..start];
    let before = match before.char_indices().nth_back(CONTEXT) {
        Some((cut, _)) => format!("...{}", shown(&before[cut..])),
        None => shown(before),
    };
    let [spot, after] = [&text[start..end], &text[end..line.end]].map(|part| match part.char_indices().nth(CONTEXT) {
        Some((cut, _)) => format!("{}...", shown(&part[..cut])),
        None => shown(part),
    });
    let gutter = " ".repeat(number.len());
    let indent = " ".repeat(before.width());
    let marker = "^".repeat(spot.width().max(1));
    error
        .at(format!("{}, line {number}", path.display()))
        .excerpt(format!("  {number} | {before}{spot}{after}\n  {gutter} | {indent}{marker}"))
}
