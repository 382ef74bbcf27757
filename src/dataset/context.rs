//! A column as it was read, and what is needed to make sense of it.

use std::borrow::Cow;

use super::{Case, Spelling, marks::Marks};
use crate::table::{Cell, Cells, Decimal, Delimiter, Heading, Places, Reading, names::tidy};

/// A column as it was read.
#[derive(Debug, Clone)]
pub struct Raw {
    pub heading: Heading,
    pub reading: Reading,
    pub cells: Cells,
}

/// What the columns of one table have in common.
pub struct Context<'a> {
    pub marks: Marks,
    pub case: Option<Case>,
    /// The decimal mark that the user set.
    pub given_decimal: Option<Decimal>,
    /// The one that the file shows, for columns that show none.
    pub file_decimal: Option<Decimal>,
    pub delimiter: Option<Delimiter>,
    pub places: &'a Places,
    /// The number, from 1, of each row that is still kept.
    pub row_numbers: Vec<u32>,
}

impl<'a> Context<'a> {
    pub fn new(spelling: &Spelling, places: &'a Places, rows: usize) -> Self {
        Self {
            marks: Marks::new(&spelling.missing_values, spelling.decimal),
            case: spelling.case,
            given_decimal: spelling.decimal,
            file_decimal: None,
            delimiter: None,
            places,
            row_numbers: (1..=rows as u32).collect(),
        }
    }

    /// The place of a kept row's cell.
    pub fn place(&self, raw: &Raw, row: usize) -> String {
        self.places.cell(self.row_numbers[row] as usize - 1, raw.name())
    }

    /// The place and the text of the first cell whose word passes the test. There must be one.
    pub fn first<'r>(&self, raw: &'r Raw, test: impl Fn(usize) -> bool) -> (String, Cow<'r, str>) {
        let passes = |(row, cell)| if let Cell::Word(word) = cell { test(word).then_some((row, word)) } else { None };
        let (row, word) = raw.cells.iter().enumerate().find_map(passes).unwrap_or_default();
        (self.place(raw, row), raw.word(word))
    }
}

impl Raw {
    pub fn name(&self) -> &str {
        &self.heading.name
    }

    /// A word, tidied.
    pub fn word(&self, word: usize) -> Cow<'_, str> {
        tidy(&self.cells.words()[word])
    }

    /// For each row, whether it lacks a value. `is_missing` is asked once about each word.
    pub fn gaps(&self, is_missing: impl Fn(usize) -> bool) -> impl Iterator<Item = bool> {
        let missing: Vec<bool> = (0..self.cells.words().len()).map(is_missing).collect();
        self.cells.iter().map(move |cell| match cell {
            Cell::Empty => true,
            Cell::Number(_) => false,
            Cell::Word(word) => missing[word],
        })
    }

    /// For each row, whether it lacks a label.
    pub fn label_gaps(&self, marks: &Marks) -> impl Iterator<Item = bool> {
        self.gaps(|word| marks.hides_label(&self.word(word)))
    }
}
