//! Bytes become UTF-8: by their byte-order mark, by the encoding named, or by `chardetng`'s guess.

use std::io::{self, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{
    Error, Result,
    data::table::{
        Hints, Layout,
        input::{Stream, unreadable},
    },
};

/// The detector is slow, so it sees only so many cells, and none that is all ASCII.
const CELLS_TO_GUESS_FROM: usize = 500;

/// €, the no-break space, £ and ¥.
const WINDOWS_1252_MONEY: [u8; 4] = [0x80, 0xa0, 0xa3, 0xa5];

/// A stream of UTF-8. A file may be ASCII for a long way, so the guess waits for the first other byte.
pub struct Decoded {
    stream: Stream,
    settled: bool,
    likely: Option<&'static Encoding>,
}

impl Decoded {
    pub fn new(stream: Stream, layout: &Layout, hints: &Hints) -> Result<Self> {
        let named = layout.encoding.as_deref().map(encoding_named).transpose()?;
        let likely = hints.like.and_then(|like| encoding_named(like.encoding.as_deref()?).ok());
        Ok(Self { stream: transcoded(stream, named), settled: named.is_some(), likely })
    }

    /// Adds about `wanted` bytes to `text`, and says whether the stream has ended.
    pub fn read(&mut self, text: &mut Vec<u8>, wanted: usize) -> Result<bool> {
        let start = text.len();
        let mut ended = self.read_as_is(text, wanted)?;
        if self.settled || text[start..].is_ascii() {
            return Ok(ended);
        }
        self.settled = true;
        ended = ended || self.read_as_is(text, 4096)?;
        match str::from_utf8(&text[start..]) {
            Err(error) if ended || error.error_len().is_some() => {
                let unread = text.split_off(start);
                let encoding = self.likely.filter(|e| e.is_ascii_compatible()).unwrap_or_else(|| guess(&unread));
                let rest = std::mem::replace(&mut self.stream, Box::new(io::empty()));
                self.stream = transcoded(Box::new(io::Cursor::new(unread).chain(rest)), Some(encoding));
                self.read_as_is(text, wanted)
            }
            _ => Ok(ended),
        }
    }

    fn read_as_is(&mut self, text: &mut Vec<u8>, wanted: usize) -> Result<bool> {
        text.reserve(wanted);
        Ok(self.stream.by_ref().take(wanted as u64).read_to_end(text).map_err(unreadable)? < wanted)
    }
}

/// UTF-8 passes as it is: it is checked cell by cell, where a fault can be given its line.
fn transcoded(stream: Stream, encoding: Option<&'static Encoding>) -> Stream {
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.encoding(encoding.filter(|&encoding| encoding != UTF_8)).bom_override(true).strip_bom(true);
    Box::new(builder.utf8_passthru(encoding.is_none_or(|encoding| encoding == UTF_8)).build(stream))
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // The detector knows letters, and takes the £ of a price for Ł. Given nothing, it says windows-1252.
    let is_telling = |byte: &u8| !byte.is_ascii() && !WINDOWS_1252_MONEY.contains(byte);
    let cells = bytes.split_inclusive(|byte| b",;\t\r\n".contains(byte));
    for cell in cells.filter(|cell| cell.iter().any(is_telling)).take(CELLS_TO_GUESS_FROM) {
        detector.feed(cell, false);
    }
    detector.guess(None, Utf8Detection::Deny)
}

fn encoding_named(label: &str) -> Result<&'static Encoding> {
    // Python's spellings differ from the standard's by their hyphens: latin-1, utf-16-le, euc_kr.
    let spellings = [label.to_owned(), label.replace('_', "-"), label.replace("latin-", "latin").replace("16-", "16")];
    spellings.iter().find_map(|label| Encoding::for_label_no_replacement(label.as_bytes())).ok_or_else(|| {
        Error::input(format!("{label:?} is not an encoding that ksweep knows"))
            .help(r#"write one such as "utf-8", "utf-16le", "windows-1252", "shift_jis" or "gbk""#)
            .key("data.encoding", None)
    })
}

/// The error for a cell that is not UTF-8, in a file that is.
pub fn not_utf8() -> Error {
    Error::input("this line is not UTF-8, as the file was taken to be")
        .help(r#"fix the line, or name the file's encoding, as in data.encoding = "windows-1252""#)
}
