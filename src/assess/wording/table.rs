//! A table of text, for the terminal or the page to lay out.

use super::UNDEFINED;

#[derive(Default)]
pub struct TextTable {
    /// The header, then the rows. The first cell of a row names it.
    pub rows: Vec<Vec<String>>,
    /// The row to highlight, counting from the first below the header.
    pub highlighted: Option<usize>,
    /// How many of the last rows summarise the others.
    pub totals: usize,
}

impl TextTable {
    pub fn new<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> Self {
        let rows = [header.map(str::to_owned)].into_iter().chain(rows);
        Self { rows: rows.map(Vec::from).collect(), ..Self::default() }
    }

    /// Adds a column on the right.
    pub fn column(&mut self, name: &str, cells: impl IntoIterator<Item = String>) {
        let cells: Vec<String> = [name.to_owned()].into_iter().chain(cells).collect();
        self.rows.resize(cells.len(), Vec::new());
        self.rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
    }

    /// Whether each column holds text, which is aligned left and may wrap, or numbers with their units.
    pub fn text_columns(&self) -> Vec<bool> {
        let is_text = |cell: &str| {
            let word = cell.split_whitespace().next().unwrap_or_default();
            let letters = word.chars().filter(|letter| letter.is_alphabetic()).count();
            let is_word = letters > 1 || (letters > 0 && !word.contains(|letter: char| letter.is_ascii_digit()));
            cell != UNDEFINED && (is_word || cell.chars().count() > 40)
        };
        (0..self.rows[0].len()).map(|i| i == 0 || self.rows[1..].iter().any(|row| is_text(&row[i]))).collect()
    }
}
