//! Measures an OpenDocument workbook before it is opened, and finds its merged ranges, which calamine does not.
//!
//! A few bytes may say that a cell or a row is repeated a million times. calamine writes every repeat of every
//! sheet out in memory, and ends the process if there is too little.

use std::io::{BufRead, BufReader, Cursor};

use bytes::Bytes;
use calamine::Dimensions;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::scan::WIDEST;
use crate::{Result, data::table::limits};

/// The rows of a sheet, beyond which calamine drops repeats.
const TALLEST: u64 = 1 << 20;

/// What calamine holds for each cell at its peak: a value and a formula, and a second copy of each.
const BYTES_PER_CELL: u64 = 112;

/// The size of a workbook once its repeats are written out.
#[derive(Debug, Default, PartialEq)]
struct Size {
    /// Those of all sheets, up to the last row and column that hold something.
    cells: u64,
    /// The length of its XML, had no value been repeated.
    bytes: u64,
    merged: Merged,
}

/// Each merged range, after the index of its sheet.
pub type Merged = Vec<(usize, Dimensions)>;

/// Refuses a workbook that is past a limit, or too large for the memory. Any other file passes.
pub fn inspect(file: &Bytes) -> Result<Merged> {
    let Ok(mut archive) = ZipArchive::new(Cursor::new(file.clone())) else { return Ok(Vec::new()) };
    let Ok(content) = archive.by_name("content.xml") else { return Ok(Vec::new()) };
    let written = content.size();
    let Size { cells, bytes, merged } = measure(BufReader::new(content));
    limits::check_unpacked(file.len() as u64, bytes, limits::BINARY_BYTES)?;
    if cells > limits::SHEET_CELLS {
        return Err(limits::exceeded("cells", limits::SHEET_CELLS)
            .help("delete any stray cell far from the table, or save the table as CSV"));
    }
    let needed = usize::try_from(cells * BYTES_PER_CELL + bytes.saturating_sub(written)).unwrap_or(usize::MAX);
    let too_large = |_| limits::out_of_memory().help("save the table as CSV, which takes far less");
    Vec::<u8>::new().try_reserve_exact(needed).map(|()| merged).map_err(too_large)
}

/// How far along one direction the cells have come, and how far those reach that hold something.
#[derive(Default)]
struct Extent {
    passed: u64,
    filled: u64,
}

impl Extent {
    /// Passes so many rows or columns, and gives how many of them there was room for.
    fn pass(&mut self, repeats: u64, most: u64, is_filled: bool) -> u64 {
        let repeats = repeats.min(most - self.passed);
        self.passed += repeats;
        self.filled = if is_filled { self.passed } else { self.filled };
        repeats
    }
}

/// Measures up to the first fault in the XML, which is left for calamine to name.
fn measure(xml: impl BufRead) -> Size {
    let mut reader = quick_xml::Reader::from_reader(xml);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().check_end_names = false;
    let mut size = Size::default();
    let mut buffer = Vec::new();
    let mut rows = Extent::default();
    let mut columns = Extent::default();
    let mut width = 0;
    let mut sheet = 0;
    let mut row_repeats = 1;
    let mut row_bytes = 0u64;
    // Where the open cell began, its repeats, and whether it holds something.
    let mut cell = (0, 1, false);
    let is_cell = |name: &str| matches!(name, "table:table-cell" | "table:covered-table-cell");
    loop {
        let offset = reader.buffer_position();
        buffer.clear();
        match reader.read_event_into(&mut buffer) {
            Ok(Event::Start(tag)) if is_cell(tag.name().0) => {
                let is_filled = ["value", "formula"].iter().any(|word| tag.attributes_raw().contains(word));
                cell = (offset, count(&tag, "table:number-columns-repeated"), is_filled);
                if is_filled && tag.attributes_raw().contains("spanned") {
                    let last =
                        |first: u64, name| first.saturating_add(count(&tag, name).max(1) - 1).min(TALLEST) as u32;
                    let bottom = last(rows.passed, "table:number-rows-spanned");
                    let end = (bottom, last(columns.passed, "table:number-columns-spanned"));
                    size.merged.push((sheet, Dimensions { start: (rows.passed as u32, columns.passed as u32), end }));
                }
            }
            Ok(Event::End(tag)) if is_cell(tag.name().0) => {
                let copies = columns.pass(cell.1, WIDEST as u64, cell.2) * u64::from(cell.2);
                row_bytes = row_bytes.saturating_add(copies * (reader.buffer_position() - cell.0));
            }
            Ok(Event::Start(tag)) if tag.name().0 == "table:table-row" => {
                row_repeats = count(&tag, "table:number-rows-repeated");
            }
            Ok(Event::End(tag)) if tag.name().0 == "table:table-row" => {
                let copies = rows.pass(row_repeats, TALLEST, columns.filled > 0).max(1);
                size.bytes = size.bytes.saturating_add(std::mem::take(&mut row_bytes).saturating_mul(copies));
                width = width.max(std::mem::take(&mut columns).filled);
            }
            Ok(Event::End(tag)) if tag.name().0 == "table:table" => {
                sheet += 1;
                size.cells += std::mem::take(&mut rows).filled * std::mem::take(&mut width);
            }
            Ok(Event::Eof) | Err(_) => return Size { cells: size.cells + rows.filled * width, ..size },
            Ok(_) => {}
        }
    }
}

fn count(tag: &BytesStart, name: &str) -> u64 {
    let attribute = tag.attributes_raw().contains("number-").then(|| tag.try_get_attribute(name).ok()).flatten();
    attribute.flatten().and_then(|attribute| attribute.value.parse().ok()).unwrap_or(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_count_up_to_the_last_cell_that_holds_something() {
        let filled = r#"<table:table-cell table:number-columns-repeated="3" office:value="1"/>"#;
        let blank = r#"<table:table-cell table:number-columns-repeated="2"/>"#;
        let row = |repeats: u32, cells: &[&str]| {
            format!(r#"<table:table-row table:number-rows-repeated="{repeats}">{}</table:table-row>"#, cells.concat())
        };
        let rows = [row(4, &[blank]), row(6, &[blank, filled, blank]), row(1_000_000, &[blank])].concat();
        let sheets = format!("<table:table>{rows}</table:table>").repeat(2);
        assert_eq!(
            measure(sheets.as_bytes()),
            Size { cells: 2 * 10 * 5, bytes: 2 * 18 * filled.len() as u64, merged: Vec::new() }
        );
    }
}
