//! Cuts a stream of text into blocks of whole rows.

use super::{Syntax, cursor::whole_lines, decode::Decoded};
use crate::{Error, Result, data::table::limits};

/// Small enough that a block and its numbers stay in a core's cache.
const BLOCK_BYTES: usize = 128 << 10;

/// Sparse or short rows hold many more cells than bytes.
const BLOCK_CELLS: usize = 1 << 20;

pub struct BlockReader {
    stream: Decoded,
    pending: Vec<u8>,
    ended: bool,
    /// The most lines that a block should have.
    max_lines: usize,
}

impl BlockReader {
    pub fn new(stream: Decoded) -> Result<Self> {
        let mut blocks = Self { stream, pending: Vec::new(), ended: false, max_lines: usize::MAX };
        blocks.grow()?;
        Ok(blocks)
    }

    /// The text that has been read, and not yet handed out.
    pub fn pending(&self) -> &[u8] {
        &self.pending
    }

    /// Whether the pending text is all that is left.
    pub fn ended(&self) -> bool {
        self.ended
    }

    /// Reads as much again as is pending. False if the text has ended, or no row may be so long.
    pub fn grow(&mut self) -> Result<bool> {
        if self.ended || self.pending.len() > limits::ROW_BYTES {
            return Ok(false);
        }
        // The longest row, and a CRLF.
        let wanted = self.pending.len().max(BLOCK_BYTES).min(limits::ROW_BYTES + 2 - self.pending.len());
        self.ended = self.stream.read(&mut self.pending, wanted)?;
        // DOS ends a file with Ctrl-Z.
        self.pending.pop_if(|last| self.ended && *last == 0x1a);
        Ok(true)
    }

    /// All the text of a JSON file of this size. Unless it is one array, each of its lines is held to the limit on a row.
    pub fn into_json(mut self, size: Option<u64>, label: &str) -> Result<Vec<u8>> {
        let has_rows_on_lines = !self.pending.trim_ascii_start().starts_with(b"[");
        let mut line_start = 0;
        let mut searched = 0;
        while !self.ended {
            if size.unwrap_or(0).max(self.pending.len() as u64) > limits::BINARY_BYTES {
                return Err(limits::too_large(limits::BINARY_BYTES));
            }
            self.pending.try_reserve(BLOCK_BYTES).map_err(|_| limits::out_of_memory())?;
            self.ended = self.stream.read(&mut self.pending, BLOCK_BYTES)?;
            let added = &self.pending[searched..];
            let line_end = searched + memchr::memchr(b'\n', added).unwrap_or(added.len());
            if has_rows_on_lines && is_too_long(&self.pending[line_start..line_end]) {
                let line = 1 + memchr::memchr_iter(b'\n', &self.pending[..line_start]).count();
                return Err(too_long().at(format_args!("{label}, line {line}")));
            }
            line_start = memchr::memrchr(b'\n', added).map_or(line_start, |end| searched + end + 1);
            searched = self.pending.len();
        }
        Ok(self.pending)
    }

    /// Passes the bytes above the first row, of a table with so many columns.
    pub fn begin_rows(&mut self, offset: usize, width: usize) {
        self.pending.drain(..offset);
        self.max_lines = 4 + BLOCK_CELLS / width;
    }

    /// Puts the next `count` blocks into `blocks`, whose buffers are used again. Fewer at the end.
    pub fn cut(&mut self, syntax: &dyn Syntax, count: usize, blocks: &mut Vec<Vec<u8>>) -> Result<()> {
        blocks.resize_with(count, Vec::new);
        for block in blocks.iter_mut() {
            let length = self.next_length(syntax)?;
            std::mem::swap(block, &mut self.pending);
            self.pending.clear();
            self.pending.extend_from_slice(&block[length..]);
            block.truncate(length);
        }
        blocks.retain(|block| !block.is_empty());
        Ok(())
    }

    fn next_length(&mut self, syntax: &dyn Syntax) -> Result<usize> {
        if self.pending.len() < BLOCK_BYTES / 2 {
            self.grow()?;
        }
        if self.max_lines < self.pending.len() / 4
            && let Some(end) = memchr::memchr2_iter(b'\n', b'\r', &self.pending).nth(self.max_lines)
            && let length @ 1.. = syntax.whole_rows(&self.pending[..=end])
        {
            return Ok(length);
        }
        while !self.ended {
            match syntax.whole_rows(&self.pending) {
                0 if self.grow()? => {}
                // A line end that ends no row lies in an open quote. Parsing stops there, and knows the line.
                0 => return Some(whole_lines(&self.pending)).filter(|&length| length > 0).ok_or_else(too_long),
                length => return Ok(length),
            }
        }
        Ok(self.pending.len())
    }
}

/// Whether a line, without its line feed, is longer than a row may be.
pub fn is_too_long(line: &[u8]) -> bool {
    line.strip_suffix(b"\r").unwrap_or(line).len() > limits::ROW_BYTES
}

/// The refusal of a row, or a header, that is longer than any may be.
pub fn too_long() -> Error {
    Error::input(format!("has a row of more than {} MiB, which is ksweep's limit", limits::ROW_BYTES >> 20))
}
