//! Walks over the cells of delimited text, and counts its lines as an editor does.
//!
//! `csv` decodes the quoted cells. Where they end is found here, since a quote may follow padding, and
//! one that is left open must be an error and not swallow the rows below.

use memchr::{memchr, memchr2_iter};

use crate::{
    Error,
    data::table::{Delimiter, number},
};

/// An error in a block, whose line is counted from the block's first.
#[derive(Debug)]
pub struct LineError {
    pub line: u64,
    pub error: Error,
}

impl LineError {
    pub fn placed(self, label: &str, first_line: u64) -> Error {
        self.error.at(format!("{label}, line {}", first_line + self.line))
    }
}

pub struct Cursor<'a> {
    text: &'a [u8],
    /// The offset of the next byte.
    pub at: usize,
    /// The number of line ends passed.
    pub line: u64,
    delimiter: Delimiter,
    unquoter: Option<Box<csv_core::Reader>>,
    unquoted: Vec<u8>,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8], delimiter: Delimiter) -> Self {
        Self { text, at: 0, line: 0, delimiter, unquoter: None, unquoted: Vec::new() }
    }

    /// The text that is still to come.
    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    /// Takes the rest of the line, whatever it holds.
    pub fn take_line(&mut self) -> &'a [u8] {
        let rest = self.rest();
        let length = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        self.at += length;
        self.end_line();
        &rest[..length]
    }

    /// The fast path: takes cells for as long as they are plain numbers with these marks, and there is
    /// room in `numbers`. Gives their count, and whether the row goes on.
    #[inline]
    pub fn plain_numbers(&mut self, marks: &[Option<u8>], numbers: &mut [f64]) -> (usize, bool) {
        let tight = if let Delimiter::Byte(byte) = self.delimiter { Some(byte) } else { None };
        let text = self.text;
        let mut at = self.at;
        let mut count = 0;
        for (&mark, slot) in marks.iter().zip(numbers) {
            let rest = &text[at..];
            let Some((value, length)) = number::plain_prefix(rest, mark).or_else(|| quoted_number(rest, mark)) else {
                break;
            };
            let after = text.get(at + length).copied();
            if after == tight && after.is_some() {
                *slot = value;
                count += 1;
                at += length + 1;
            } else if after.is_none_or(|byte| ends_cell(self.delimiter, byte)) {
                *slot = value;
                count += 1;
                self.at = at + length;
                if !self.next_cell() {
                    return (count, false);
                }
                at = self.at;
            } else {
                break;
            }
        }
        self.at = at;
        (count, true)
    }

    /// Takes a cell, without its padding and quotes.
    #[inline]
    pub fn cell(&mut self) -> Result<&[u8], LineError> {
        self.skip_padding();
        if self.rest().first() == Some(&b'"') {
            return self.quoted_cell();
        }
        let rest = self.rest();
        let length = cell_length(rest, self.delimiter);
        self.at += length;
        Ok(rest[..length].trim_ascii_end())
    }

    /// Passes what ends a cell, and says whether the row goes on.
    #[inline]
    pub fn next_cell(&mut self) -> bool {
        let before = self.at;
        if self.delimiter == Delimiter::Spaces {
            self.skip_padding();
        }
        if matches!(self.rest().first(), None | Some(b'\n' | b'\r')) {
            self.end_line();
            return false;
        }
        self.at = self.at.max(before + 1);
        true
    }

    #[inline]
    pub fn skip_padding(&mut self) {
        self.at += self.rest().iter().take_while(|&&byte| is_padding(self.delimiter, byte)).count();
    }

    #[inline]
    fn end_line(&mut self) {
        self.at += if self.rest().starts_with(b"\r\n") { 2 } else { self.rest().len().min(1) };
        self.line += 1;
    }

    fn quoted_cell(&mut self) -> Result<&[u8], LineError> {
        let rest = self.rest();
        let never_closed = || {
            let help = r#"close it; inside quotes, a quote is written twice, as """#;
            LineError { line: self.line, error: Error::input("a quote is opened here and never closed").help(help) }
        };
        let closed = quoted_length(rest).ok_or_else(never_closed)?;
        let length = closed + cell_length(&rest[closed..], self.delimiter);
        let lines = line_ends(&rest[..closed]);
        // What seemed to close it was the opening quote of a cell further down.
        if lines > 0 && !rest[closed..length].trim_ascii().is_empty() {
            return Err(never_closed());
        }
        self.at += length;
        self.line += lines;
        if self.unquoted.len() < length {
            self.unquoted.resize(length, 0);
        }
        // The cell holds no delimiter outside its quotes, so the reader's own must not occur either.
        let unquoter =
            self.unquoter.get_or_insert_with(|| Box::new(csv_core::ReaderBuilder::new().delimiter(b'\n').build()));
        unquoter.reset();
        let (_, _, written) = unquoter.read_field(&rest[..length], &mut self.unquoted);
        Ok(self.unquoted[..written].trim_ascii())
    }
}

fn quoted_number(text: &[u8], mark: Option<u8>) -> Option<(f64, usize)> {
    let inside = text.strip_prefix(b"\"")?;
    let (value, length) = number::plain_prefix(inside, mark)?;
    (inside.get(length) == Some(&b'"')).then_some((value, length + 2))
}

/// The offset of the first quote. It is mostly near, where a call to `memchr` costs more than it saves.
#[inline]
fn find_quote(text: &[u8]) -> Option<usize> {
    const EACH: u128 = u128::MAX / 255;
    let Some(&near) = text.first_chunk() else { return memchr(b'"', text) };
    let zeroed = u128::from_le_bytes(near) ^ (EACH * u128::from(b'"'));
    match zeroed.wrapping_sub(EACH) & !zeroed & (EACH << 7) {
        0 => memchr(b'"', text),
        quotes => Some(quotes.trailing_zeros() as usize / 8),
    }
}

#[inline]
fn is_padding(delimiter: Delimiter, byte: u8) -> bool {
    byte == b' ' || (byte == b'\t' && delimiter != Delimiter::Byte(b'\t'))
}

#[inline]
fn ends_cell(delimiter: Delimiter, byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
        || match delimiter {
            Delimiter::Byte(delimiter) => byte == delimiter,
            Delimiter::Spaces => matches!(byte, b' ' | b'\t'),
        }
}

#[inline]
fn cell_length(text: &[u8], delimiter: Delimiter) -> usize {
    text.iter().position(|&byte| ends_cell(delimiter, byte)).unwrap_or(text.len())
}

/// The length of the quoted text that `text` begins with, both quotes included.
#[inline]
fn quoted_length(text: &[u8]) -> Option<usize> {
    let mut length = 0;
    while text.get(length) == Some(&b'"') {
        length += find_quote(&text[length + 1..])? + 2;
    }
    Some(length)
}

fn line_ends(text: &[u8]) -> u64 {
    memchr2_iter(b'\n', b'\r', text).filter(|&at| !text[at..].starts_with(b"\r\n")).count() as u64
}

/// The length of the whole rows that `text` begins with: up to its last line end outside quotes.
pub fn whole_rows(text: &[u8], delimiter: Delimiter) -> usize {
    let opens_cell = |at: usize| {
        let before = text[..at].iter().rfind(|&&byte| ends_cell(delimiter, byte) || !is_padding(delimiter, byte));
        before.is_none_or(|&byte| ends_cell(delimiter, byte))
    };
    let mut quoted = Vec::new();
    let mut at = 0;
    while let Some(start) = find_quote(&text[at..]).map(|offset| at + offset) {
        at = start + 1;
        if opens_cell(start) {
            at = quoted_length(&text[start..]).map_or(text.len(), |length| start + length);
            quoted.push(start..at);
        }
    }
    let mut length = whole_lines(text);
    for span in quoted.iter().rev() {
        if length > 0 && span.contains(&(length - 1)) {
            length = whole_lines(&text[..=span.start]);
        }
    }
    length
}

/// The length of the text up to its last line end. A CR at the very end may be half of a CRLF.
pub fn whole_lines(text: &[u8]) -> usize {
    memchr::memrchr2(b'\n', b'\r', text.strip_suffix(b"\r").unwrap_or(text)).map_or(0, |end| end + 1)
}
