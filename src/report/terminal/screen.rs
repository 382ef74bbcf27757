//! Text laid out in the lines and columns of a terminal. All of users' text is made printable here.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::{
    assess::wording::{Fact, TextTable, truncated, wrap},
    basics::printable,
};

pub const BOLD: &str = "1";
const FAINT: &str = "2";
pub const GREEN: &str = "1;32";
pub const YELLOW: &str = "1;33";

/// The columns that a line should stay within.
pub const WIDTH: usize = 100;
/// A longer cell is wrapped.
const CELL_WIDTH: usize = 40;

pub struct Screen {
    pub text: String,
    colour: bool,
}

impl Screen {
    /// `colour` allows ANSI styles.
    pub fn new(colour: bool) -> Self {
        Self { text: String::new(), colour }
    }

    fn styled(&self, style: &str, text: &str) -> String {
        if self.colour && !style.is_empty() { format!("\x1b[{style}m{text}\x1b[0m") } else { text.to_owned() }
    }

    /// One line, which is never wrapped, so that it can be copied.
    pub fn line(&mut self, style: &str, text: &str) {
        self.text += &(self.styled(style, &printable(text)) + "\n");
    }

    pub fn paragraph(&mut self, style: &str, indent: usize, text: &str) {
        wrapped(text, WIDTH - indent).iter().for_each(|line| self.line(style, &format!("{:indent$}{line}", "")));
    }

    pub fn heading(&mut self, style: &str, text: &str) {
        self.text.push('\n');
        self.paragraph(style, 0, text);
    }

    pub fn note(&mut self, text: &str) {
        self.paragraph(FAINT, 2, text);
    }

    pub fn fact(&mut self, fact: &Fact) {
        let label = self.styled(if fact.is_warning { YELLOW } else { BOLD }, &format!("{:10}", fact.label));
        self.text += &format!("  {label} {}\n", wrapped(&fact.text, WIDTH - 13).join(&format!("\n{:13}", "")));
    }

    /// Columns that would make a line too long are left out, and a mark says so.
    pub fn table(&mut self, table: &TextTable) {
        let is_text = table.text_columns();
        let mut widths = column_widths(table);
        while widths.len() > 3 && widths.iter().sum::<usize>() > WIDTH + 16 {
            widths.pop();
        }
        for (i, row) in table.rows.iter().enumerate() {
            let cells: Vec<_> = row.iter().take(widths.len()).map(|cell| cell_lines(cell)).collect();
            for depth in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
                let mut line = String::new();
                for (column, cell) in cells.iter().map(|lines| lines.get(depth).map_or("", String::as_str)).enumerate()
                {
                    let padding = " ".repeat(widths[column] - 2 - cell.width());
                    line.extend(if is_text[column] { ["  ", cell, &padding] } else { ["  ", &padding, cell] });
                }
                line += if depth == 0 && row.len() > widths.len() { "  …" } else { "" };
                self.line(if i == 0 { FAINT } else { "" }, line.trim_end());
            }
        }
    }
}

/// Each column's width, with the space before it.
pub fn column_widths(table: &TextTable) -> Vec<usize> {
    let widest = |column: usize| table.rows.iter().flat_map(|row| cell_lines(&row[column])).map(|it| it.width()).max();
    (0..table.rows[0].len()).map(|column| 2 + widest(column).unwrap_or(0)).collect()
}

fn cell_lines(cell: &str) -> Vec<String> {
    wrapped(&truncated(cell), CELL_WIDTH)
}

fn wrapped(text: &str, width: usize) -> Vec<String> {
    wrap(&printable(text), width as f64, &|letter| letter.width().unwrap_or(0) as f64)
}
