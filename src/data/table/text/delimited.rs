//! The rows of delimited text.

use super::{Chunk, ColumnLanes, Cursor, LineError, Syntax, cursor};
use crate::{
    Error,
    data::table::{Delimiter, Reading, number},
};

pub struct Delimited {
    pub delimiter: Delimiter,
    /// The fewest cells that a row may have.
    pub fewest: usize,
    /// Whether the columns were named by the user, and not by a header.
    pub given_names: bool,
}

/// What a line turned out to hold.
struct LineWidth {
    cells: usize,
    /// The number of cells up to the last that holds something.
    filled_width: usize,
}

impl Syntax for Delimited {
    fn whole_rows(&self, text: &[u8]) -> usize {
        cursor::whole_rows(text, self.delimiter)
    }

    fn grid_delimiter(&self) -> Option<u8> {
        if let Delimiter::Byte(byte) = self.delimiter { Some(byte) } else { None }
    }

    fn parse(&self, block: &[u8], plan: &[Reading], chunk: &mut Chunk) -> Result<u64, LineError> {
        let lanes = ColumnLanes::new(plan, self.delimiter);
        let mut cursor = Cursor::new(block, self.delimiter);
        while !cursor.rest().is_empty() {
            let line = cursor.line;
            let text = cursor.rest();
            if matches!(text[0], b'\n' | b'\r') {
                cursor.next_cell();
                continue;
            }
            let LineWidth { cells, filled_width } = take_row(&mut cursor, plan, &lanes, chunk)?;
            let fits = cells >= self.fewest && filled_width <= plan.len();
            let is_note = || cells == 1 && plan.len() > 1 && is_prose(&text[..text.len() - cursor.rest().len()]);
            if filled_width == 0 || (text.starts_with(b"# ") && !fits) || (text[0] == b'#' && is_note()) {
                continue;
            }
            if is_note() {
                chunk.footer.get_or_insert_with(|| self.misfit(line, cells, plan.len()));
            } else if fits {
                chunk.row()[cells.min(plan.len())..].fill(f64::NAN);
                chunk.finish_row(line)?;
            } else {
                return Err(chunk.footer.take().unwrap_or_else(|| self.misfit(line, cells, plan.len())));
            }
        }
        Ok(cursor.line)
    }
}

/// A lone number is a row that was cut short, and no footer.
fn is_prose(line: &[u8]) -> bool {
    !number::is_number(&String::from_utf8_lossy(line.trim_ascii()))
}

#[inline]
fn take_row(
    cursor: &mut Cursor,
    plan: &[Reading],
    lanes: &ColumnLanes,
    chunk: &mut Chunk,
) -> Result<LineWidth, LineError> {
    let mut extent = LineWidth { cells: 0, filled_width: 0 };
    loop {
        let marks = lanes.from(extent.cells);
        if !marks.is_empty() {
            cursor.skip_padding();
            let (count, goes_on) = cursor.plain_numbers(marks, &mut chunk.row()[extent.cells..]);
            if count > 0 {
                extent = LineWidth { cells: extent.cells + count, filled_width: extent.cells + count };
                if goes_on {
                    continue;
                }
                return Ok(extent);
            }
        }
        let text = cursor.cell()?;
        if let Some(&reading) = plan.get(extent.cells) {
            chunk.set(extent.cells, text, reading);
        }
        extent.cells += 1;
        // DOS ends a file with Ctrl-Z, and some exports pad theirs with NULs.
        if text.iter().any(|byte| !matches!(byte, 0 | 0x1a)) {
            extent.filled_width = extent.cells;
        }
        if !cursor.next_cell() {
            return Ok(extent);
        }
    }
}

impl Delimited {
    fn misfit(&self, line: u64, cells: usize, width: usize) -> LineError {
        let names = if self.given_names { "data.columns" } else { "the header" };
        let noun = if cells == 1 { "cell" } else { "cells" };
        let error = Error::input(format!("this row has {cells} {noun}, but {names} has {width}"));
        let fix = match self.delimiter {
            Delimiter::Spaces if cells < width => "write ? for a value that is missing".to_owned(),
            Delimiter::Spaces => "put quotes around a value that holds a space".to_owned(),
            _ if cells < width => "add the cells that it lacks, which may be empty".to_owned(),
            delimiter => format!("put quotes around a value that holds the delimiter ({delimiter})"),
        };
        let help = format!("{fix}, or delete the line; if the delimiter is wrong, set data.delimiter");
        LineError { line, error: error.help(help) }
    }
}
