//! Text laid out in columns and lines of a terminal.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::{basics::printable, wording::names::cut};

/// The columns that a line should stay within.
pub const WIDTH: usize = 100;

/// The most columns that one cell takes.
pub const CELL_WIDTH: usize = 32;

/// Lines of cells in aligned columns. The first `left` columns are aligned left, and the others right.
/// Columns that would make a line too long are left out, and a mark says so.
pub fn aligned(rows: &[Vec<String>], left: usize) -> Vec<String> {
    let rows: Vec<Vec<String>> = rows.iter().map(|row| row.iter().map(|cell| clipped(cell)).collect()).collect();
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let width_of = |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.width()).max();
    let mut widths: Vec<usize> = (0..columns).filter_map(width_of).collect();
    while widths.len() > left + 1 && span(&widths) > WIDTH + 16 {
        widths.pop();
    }
    let line = |row: &Vec<String>| {
        let mut line = String::new();
        for (column, (cell, width)) in row.iter().zip(&widths).enumerate() {
            let padding = " ".repeat(width - cell.width());
            line.extend(if column < left { ["  ", cell, &padding] } else { ["  ", &padding, cell] });
        }
        if row.len() > widths.len() { line + "  …" } else { line.trim_end().to_owned() }
    };
    rows.iter().map(line).collect()
}

/// The columns that a line of cells of these widths takes.
pub fn span(widths: &[usize]) -> usize {
    widths.iter().map(|width| width + 2).sum()
}

/// Safe to print, and short enough for a cell.
pub fn clipped(text: &str) -> String {
    cut(&printable(text), CELL_WIDTH as f64, &|letter| letter.width().unwrap_or(0) as f64)
}

/// Safe to print, and broken into lines that continue after `indent` spaces.
pub fn wrapped(text: &str, indent: usize) -> String {
    let (mut lines, mut used) = (String::new(), indent);
    for (i, word) in printable(text).split(' ').enumerate() {
        if i > 0 && used + 1 + word.width() > WIDTH {
            lines += &format!("\n{:indent$}", "");
            used = indent;
        } else if i > 0 {
            lines.push(' ');
            used += 1;
        }
        lines += word;
        used += word.width();
    }
    lines
}
