//! JSON Lines of new rows, handed on as they arrive. Each line is a record of its own, so a bad one spoils no other.

use std::{
    borrow::Cow,
    fmt,
    io::{self, Read},
    sync::atomic::Ordering::Relaxed,
};

use serde::{
    Deserialize,
    de::{Deserializer, MapAccess, Visitor},
};
use serde_json::Value;

use super::{
    Format, Input,
    input::unreadable,
    limits,
    text::{is_json, is_too_long, standard_json, too_long},
};
use crate::{Error, Result};

/// So much of a file is one block. Of a pipe, a block is what has arrived.
const BLOCK_BYTES: usize = 1 << 20;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// A text that is read a block of whole lines at a time.
pub struct Lines {
    input: Input,
    buffer: Vec<u8>,
    pending: Vec<u8>,
    ended: bool,
    /// Whether the rest of a line that is too long is still to come.
    is_skipping: bool,
}

impl Lines {
    pub(super) fn new(input: Input) -> Self {
        Self { input, buffer: vec![0; BLOCK_BYTES], pending: Vec::new(), ended: false, is_skipping: false }
    }

    /// Whether the text is JSON Lines, by its first line. If it `is_named` so, that line may be any other bad one.
    pub(super) fn are_records(&mut self, is_named: bool) -> Result<bool> {
        let mut searched = 0;
        while self.input.format == Format::Text {
            let text = self.pending.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.pending).trim_ascii_start();
            let end = memchr::memchr(b'\n', &text[searched.min(text.len())..]).map(|end| searched + end);
            if end.is_some() || self.ended {
                let line = text[..end.unwrap_or(text.len())].trim_ascii_end();
                let goes_on = line.starts_with(b"[") || line.last().is_some_and(|last| b"{[,:".contains(last));
                return Ok(!goes_on
                    && !needs_decoding(line)
                    && (is_named || (line.starts_with(b"{") && is_json(line))));
            } else if self.pending.len() > limits::ROW_BYTES {
                return Ok(!needs_decoding(text) && text.starts_with(b"{") && is_json(text));
            }
            searched = text.len();
            self.read()?;
        }
        Ok(false)
    }

    /// The text again, from its start.
    pub(super) fn into_input(self) -> Input {
        Input { stream: Box::new(io::Cursor::new(self.pending).chain(self.input.stream)), ..self.input }
    }

    /// The next whole lines, without the last line end. It waits for no more than one. Of a line that is too long
    /// it gives enough to show that, and passes over the rest.
    pub fn next_block(&mut self) -> Result<Option<Vec<u8>>> {
        self.skip_rest_of_line()?;
        let mut searched = 0;
        loop {
            if let Some(end) = memchr::memrchr(b'\n', &self.pending[searched..]) {
                let rest = self.pending.split_off(searched + end + 1);
                self.pending.pop();
                return Ok(Some(std::mem::replace(&mut self.pending, rest)));
            } else if self.ended || is_too_long(&self.pending) {
                self.is_skipping = !self.ended;
                return Ok(Some(std::mem::take(&mut self.pending)).filter(|last| !last.is_empty()));
            }
            searched = self.pending.len();
            self.read()?;
        }
    }

    fn skip_rest_of_line(&mut self) -> Result<()> {
        while self.is_skipping && !self.ended {
            self.read()?;
            let end = memchr::memchr(b'\n', &self.pending);
            self.pending.drain(..end.map_or(self.pending.len(), |end| end + 1));
            self.is_skipping = end.is_none();
        }
        Ok(())
    }

    /// The fraction of the file that has been read; `None` for a pipe.
    pub fn reached(&self) -> Option<f64> {
        Some(self.input.consumed.load(Relaxed) as f64 / self.input.size?.max(1) as f64)
    }

    fn read(&mut self) -> Result<()> {
        let Self { input, buffer, pending, ended, .. } = self;
        let length = match input.size {
            Some(_) => input.stream.by_ref().take(BLOCK_BYTES as u64).read_to_end(pending),
            None => input.stream.read(buffer).inspect(|&length| pending.extend_from_slice(&buffer[..length])),
        };
        match length {
            Ok(length) => *ended = length == 0,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(unreadable(error)),
        }
        Ok(())
    }
}

/// A zero byte shows UTF-16, and a CR within a line shows that it alone ends lines. Such text is read as a table.
fn needs_decoding(line: &[u8]) -> bool {
    memchr::memchr2(0, b'\r', line).is_some()
}

/// One line's keys and values, in its order.
#[derive(Default)]
pub struct JsonRecord<'a> {
    pub keys: Vec<Cow<'a, str>>,
    pub values: Vec<Value>,
}

impl<'a> JsonRecord<'a> {
    pub fn parse(line: &'a [u8]) -> Result<Self> {
        if is_too_long(line) {
            return Err(too_long());
        }
        match standard_json(line) {
            Cow::Borrowed(line) => Self::parse_standard(line),
            Cow::Owned(line) => JsonRecord::parse_standard(&line).map(JsonRecord::into_owned),
        }
    }

    /// Whether a line is no row.
    pub fn is_blank(line: &[u8]) -> bool {
        !is_too_long(line) && line.trim_ascii().is_empty()
    }

    fn into_owned(self) -> JsonRecord<'static> {
        JsonRecord {
            keys: self.keys.into_iter().map(|key| Cow::Owned(key.into_owned())).collect(),
            values: self.values,
        }
    }

    fn parse_standard(line: &'a [u8]) -> Result<Self> {
        serde_json::from_slice(line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line)).map_err(|error| {
            let cause = error.to_string().replace("at line 1 column", "at column");
            let help = r#"write one record on each line, in UTF-8, such as {"x": 1.5, "y": null}"#;
            Error::input(format!("is not a JSON record: {cause}")).help(help)
        })
    }
}

impl<'de> Deserialize<'de> for JsonRecord<'de> {
    fn deserialize<D: Deserializer<'de>>(parser: D) -> Result<Self, D::Error> {
        parser.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for JsonRecord<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a record")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        /// Borrowed unless it has escapes.
        #[derive(Deserialize)]
        struct Key<'a>(#[serde(borrow)] Cow<'a, str>);
        while let Some((Key(key), value)) = entries.next_entry()? {
            self.keys.push(key);
            self.values.push(value);
        }
        Ok(self)
    }
}
