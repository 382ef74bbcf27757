//! Which decimal mark a file uses, and from that how each column is to be read.

use super::NaValues;
use crate::data::table::{Cells, Decimal, Head, Reading, Texts, number};

/// What some cells of one column show.
#[derive(Debug, Default)]
pub struct DecimalEvidence {
    /// Cells that are numbers only with a point, only with a comma, with either, and with neither.
    point: usize,
    comma: usize,
    either: usize,
    neither: usize,
    unit: &'static str,
}

impl DecimalEvidence {
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>, na: &NaValues) -> Self {
        let mut evidence = Self::default();
        for cell in cells {
            let point = number::parse(cell.as_bytes(), Some(Decimal::Point));
            // Where these signs are used, thousands are set off by commas.
            let has_separator = cell.contains(['.', ',']);
            let comma = match point {
                _ if !has_separator => point,
                Some(number) if matches!(number.unit, "$" | "£" | "¥") && !cell.contains('.') => None,
                _ => number::parse(cell.as_bytes(), Some(Decimal::Comma)),
            };
            *match (point, comma) {
                (Some(_), Some(_)) => &mut evidence.either,
                (Some(_), None) => &mut evidence.point,
                (None, Some(_)) => &mut evidence.comma,
                (None, None) if na.among_numbers(cell) => continue,
                (None, None) => &mut evidence.neither,
            } += 1;
            if evidence.unit.is_empty() {
                evidence.unit = point.or(comma).map_or("", |number| number.unit);
            }
        }
        evidence
    }

    /// What the first cells show that were not read as numbers.
    pub fn of_words(cells: &Cells, na: &NaValues) -> Self {
        Self::of(cells.words().iter().take(1000), na)
    }

    /// The mark that the cells show, if they are numbers. Addresses and versions say nothing of it.
    pub fn decimal(&self) -> Option<Decimal> {
        let most = self.point.max(self.comma);
        let mark = if self.point >= self.comma { Decimal::Point } else { Decimal::Comma };
        (most > 0 && most + self.either >= self.neither).then_some(mark)
    }

    fn is_mostly_numbers(&self) -> bool {
        self.point.max(self.comma) + self.either >= self.neither
    }

    /// Whether hardly any cell is text, so that the column may speak for others.
    fn is_representative(&self) -> bool {
        self.point.max(self.comma) + self.either > 4 * self.neither
    }
}

/// The mark that the columns agree on, if any shows one.
fn agreed(columns: &[DecimalEvidence]) -> Option<Decimal> {
    let mut shown = columns.iter().filter(|column| column.is_representative()).filter_map(DecimalEvidence::decimal);
    let first = shown.next()?;
    shown.all(|other| other == first).then_some(first)
}

/// What the first rows of a table show.
pub struct Sampled {
    columns: Vec<DecimalEvidence>,
    given: Option<Decimal>,
    /// The mark that the file shows.
    pub decimal: Option<Decimal>,
}

impl Sampled {
    pub fn new(head: &Head, na: &NaValues, given: Option<Decimal>) -> Self {
        let evidence = |column| DecimalEvidence::of(cells_of(&head.sample, column), na);
        let columns: Vec<DecimalEvidence> = (0..head.columns.len()).map(evidence).collect();
        Self { decimal: agreed(&columns), columns, given }
    }

    /// What the first cells show that were not read as numbers.
    pub fn of_words(columns: &[Cells], na: &NaValues) -> Self {
        let columns: Vec<_> = columns.iter().map(|cells| DecimalEvidence::of_words(cells, na)).collect();
        Self { decimal: agreed(&columns), columns, given: None }
    }

    /// How to read a column that may hold anything.
    pub fn reading(&self, column: usize) -> Reading {
        if self.columns[column].is_mostly_numbers() { self.numbers(column, None, "") } else { Reading::Text }
    }

    /// How to read a column of numbers. `decimal` serves if the file shows none, and a `unit` overrules its own.
    pub fn numbers(&self, column: usize, decimal: Option<Decimal>, unit: &str) -> Reading {
        let evidence = &self.columns[column];
        Reading::Numbers {
            decimal: self.given.or(evidence.decimal()).or(self.decimal).or(decimal),
            unit: if unit.is_empty() { evidence.unit } else { number::unit_named(unit) },
        }
    }
}

fn cells_of(rows: &[Texts], column: usize) -> impl Iterator<Item = &str> {
    rows.iter().filter_map(move |row| row.get(column))
}
