//! A column as it was read, and what is needed to make sense of it.

use std::borrow::Cow;

use super::{Case, NaValues, Spelling, Value};
use crate::{
    Error, Result,
    basics::parallel,
    data::{
        sample::group_codes,
        table::{Cell, Cells, Decimal, Delimiter, Dtype, Heading, Places, Reading, Texts, number, retain, tidy},
    },
};

/// A column as it was read.
#[derive(Debug, Clone)]
pub struct Raw {
    pub heading: Heading,
    pub reading: Reading,
    pub cells: Cells,
    pub na: NaValues,
    /// Whether it is listed in `data.literal`.
    pub literal: bool,
}

/// What the columns of one table have in common.
#[derive(Clone)]
pub struct Context {
    pub case: Option<Case>,
    /// The decimal mark that the user set.
    pub given_decimal: Option<Decimal>,
    /// The one that the file shows, for columns that show none.
    pub file_decimal: Option<Decimal>,
    pub delimiter: Option<Delimiter>,
    /// `None` for a single value, whose caller knows where it stands.
    pub places: Option<Places>,
    /// The number, from 1, of each row that is still kept.
    pub row_numbers: Vec<u32>,
    /// The number of rows that the first file had. Any others are test rows.
    pub first_file_rows: usize,
}

/// Where a row or a cell stands, if it is in a table.
pub struct CellPlace(Option<String>);

impl CellPlace {
    /// The error, at this place.
    pub fn mark(&self, error: Error) -> Error {
        self.0.iter().fold(error, Error::at)
    }
}

impl Context {
    pub fn new(spelling: &Spelling, places: Places, rows: usize) -> Self {
        Self {
            places: Some(places),
            row_numbers: (1..=rows as u32).collect(),
            first_file_rows: rows,
            ..Self::of_value(spelling)
        }
    }

    /// That of [`Raw::of_value`].
    pub fn of_value(spelling: &Spelling) -> Self {
        Self {
            case: spelling.case,
            given_decimal: spelling.decimal,
            file_decimal: None,
            delimiter: None,
            places: None,
            row_numbers: vec![1],
            first_file_rows: 1,
        }
    }

    /// How many of the kept rows are from the first file.
    pub fn training_rows(&self) -> usize {
        self.row_numbers.partition_point(|&row| row as usize <= self.first_file_rows)
    }

    /// Drops the rows for which `keep` is false from these columns, and counts them.
    pub fn retain<'a>(&mut self, keep: &[bool], columns: impl IntoIterator<Item = &'a mut Raw>) -> usize {
        let dropped = keep.iter().filter(|&&keep| !keep).count();
        if dropped > 0 {
            parallel::map(columns, |raw| raw.cells.retain(keep));
            retain(&mut self.row_numbers, keep);
        }
        dropped
    }

    /// The place of a kept row.
    pub fn row(&self, row: usize) -> CellPlace {
        CellPlace(self.places.as_ref().map(|places| places.row(self.row_numbers[row] as usize - 1)))
    }

    /// The place of a kept row's cell.
    pub fn place(&self, raw: &Raw, row: usize) -> CellPlace {
        if let Some(file) = raw.cells.lists.as_ref().and_then(|lists| lists.file.as_ref()) {
            return CellPlace(Some(format!("{file}, row {}", self.row_numbers[row])));
        }
        CellPlace(self.places.as_ref().map(|places| places.cell(self.row_numbers[row] as usize - 1, raw.name())))
    }

    /// The error for a row that has no group, time or fold.
    pub fn unplaceable(&self, raw: &Raw, row: usize) -> Error {
        let error = Error::input("the value is missing, and the row cannot be assigned to a split without it")
            .help("fill it in or delete the row; for a group or a time, data.missing = \"drop\" leaves such rows out");
        self.place(raw, row).mark(error)
    }

    /// The place and the text of the first cell whose word passes the test. There must be one.
    pub fn first<'r>(&self, raw: &'r Raw, test: impl Fn(usize) -> bool) -> (CellPlace, Cow<'r, str>) {
        let passes = |(row, cell)| if let Cell::Word(word) = cell { test(word).then_some((row, word)) } else { None };
        let (row, word) = raw.cells.iter().enumerate().find_map(passes).unwrap_or_default();
        (self.place(raw, row), raw.word(word))
    }
}

impl Raw {
    /// The columns of a table that was read by this plan.
    pub fn all(headings: Vec<Heading>, plan: Vec<Reading>, columns: Vec<Cells>) -> Vec<Self> {
        let raw =
            |((heading, reading), cells)| Self { heading, reading, cells, na: NaValues::default(), literal: false };
        headings.into_iter().zip(plan).zip(columns).map(raw).collect()
    }

    /// A column of one row.
    pub fn of_value(name: &str, value: Value) -> Result<Self> {
        let mut heading = Heading { dtype: Dtype::Any, ..Heading::of_array(name) };
        let mut cells = Cells::default();
        match value {
            Value::Number(number) => cells.push_number(number),
            Value::Text(text) => cells.push_text(text),
            Value::Vector(entries) => {
                heading.dtype = Dtype::Lists;
                cells.push_list(entries.iter().copied())?;
            }
        }
        Ok(Self { heading, reading: Reading::Text, cells, na: NaValues::default(), literal: false })
    }

    /// Moves the cells out, and leaves the rest.
    pub fn take(&mut self) -> Self {
        let cells = std::mem::take(&mut self.cells);
        Self { cells, ..self.clone() }
    }

    pub fn name(&self) -> &str {
        &self.heading.name
    }

    /// A word, tidied.
    pub fn word(&self, word: usize) -> Cow<'_, str> {
        tidy(&self.cells.words()[word])
    }

    /// How many training rows, and how many test rows, hold each word.
    pub fn word_counts(&self, context: &Context) -> (Vec<u32>, Vec<u32>) {
        let training = context.training_rows();
        (self.cells.word_counts(0..training), self.cells.word_counts(training..self.cells.len()))
    }

    /// Sets the values that are missing, and empties the cells that hold such a number.
    pub fn set_na(&mut self, na: NaValues) {
        self.cells.clear_numbers(&na.numbers);
        self.na = na;
    }

    /// A cell as text.
    pub fn text(&self, cell: Cell) -> Cow<'_, str> {
        match cell {
            Cell::Empty => "".into(),
            Cell::Number(value) => number::shortest(value).into(),
            Cell::Word(word) => self.word(word),
        }
    }

    /// The entries of a cell that holds a list.
    pub fn list(&self, row: usize) -> Option<Vec<f64>> {
        let lists = self.cells.lists.as_ref()?;
        Some(lists.entries.range(lists.span(self.cells.list(row)?)).collect())
    }

    /// Each cell as text.
    pub fn texts(&self) -> Texts {
        self.cells.iter().map(|cell| self.text(cell)).collect()
    }

    /// For each row, whether it lacks a value. `is_missing` is asked once about each word.
    pub fn missing(&self, is_missing: impl Fn(usize) -> bool) -> impl Iterator<Item = bool> {
        let missing: Vec<bool> = (0..self.cells.words().len()).map(is_missing).collect();
        self.cells.iter().enumerate().map(move |(row, cell)| match cell {
            Cell::Empty => self.cells.list(row).is_none(),
            Cell::Number(_) => false,
            Cell::Word(word) => missing[word],
        })
    }

    /// For each row, whether it lacks a label.
    pub fn missing_labels(&self) -> impl Iterator<Item = bool> {
        self.missing(|word| self.na.among_labels(&self.word(word)))
    }

    /// A code for each distinct value. A row without one has a code of its own.
    pub fn group_codes(&self) -> Vec<u32> {
        let values = self.cells.iter().zip(self.missing_labels());
        group_codes(values.map(|(cell, is_missing)| (!is_missing).then(|| cell.pack().to_bits())))
    }
}
