//! A first line of units and a last line of totals are no rows.

use super::marks::Marks;
use crate::table::{Cell, Cells, Decimal, Table, names::fold, number};

const LABELS: [&str; 12] =
    ["total", "grand total", "sum", "gesamt", "summe", "somme", "suma", "totaal", "итого", "合计", "合計", "합계"];

/// Without a label, so many rows must add up before that is taken for no accident.
const FEWEST_UNLABELLED: usize = 10;

const UNITS: [&str; 30] = [
    "-", "g", "kg", "mg", "t", "lb", "m", "km", "cm", "mm", "in", "ft", "s", "ms", "min", "h", "days", "years", "l",
    "ml", "hz", "v", "w", "kw", "kwh", "k", "pa", "hpa", "bar", "ppm",
];

/// Removes such lines from a table, which may come in parts.
pub struct Margins<'a> {
    decimal: Option<Decimal>,
    marks: &'a Marks,
    /// The rows of the parts so far, and for each column the sum of their numbers.
    rows_above: usize,
    sums_above: Vec<Sum>,
}

#[derive(Clone, Copy, Default)]
struct Sum {
    value: f64,
    /// The size of its largest term.
    largest: f64,
}

impl Sum {
    fn plus(self, term: f64) -> Self {
        Self { value: self.value + term, largest: self.largest.max(term.abs()) }
    }
}

impl<'a> Margins<'a> {
    pub fn new(decimal: Option<Decimal>, marks: &'a Marks) -> Self {
        Self { decimal, marks, rows_above: 0, sums_above: Vec::new() }
    }

    /// Takes the next part, and gives a sentence on each line that it loses and on any footer.
    pub fn remove(&mut self, part: &mut Table, is_last: bool) -> Vec<String> {
        self.sums_above.resize(part.columns.len(), Sum::default());
        let units = (self.rows_above == 0).then(|| self.remove_units(part)).flatten();
        if !is_last {
            for (sum, cells) in self.sums_above.iter_mut().zip(&part.columns) {
                *sum = (0..cells.len()).filter_map(|row| value(cells, row, self.decimal)).fold(*sum, Sum::plus);
            }
            self.rows_above += part.rows;
            return Vec::from_iter(units);
        }
        let footer =
            part.footer.take().map(|place| format!("{place} is a note below the table, and was not read as a row."));
        [units, self.remove_totals(part), footer].into_iter().flatten().collect()
    }

    /// Removes the first row if it holds nothing but units, two or more of them above numbers.
    fn remove_units(&self, table: &mut Table) -> Option<String> {
        let below = 1..table.rows.min(10);
        let mut above_numbers = 0;
        for cells in table.columns.iter().filter(|cells| cells.len() > 0) {
            match cells.get(0) {
                Cell::Empty => {}
                Cell::Word(word) if is_unit(&cells.words()[word]) => {
                    let has_numbers = below.clone().any(|row| value(cells, row, self.decimal).is_some());
                    above_numbers += usize::from(has_numbers && !self.marks.hides_number(&cells.words()[word]));
                }
                _ => return None,
            }
        }
        (above_numbers >= 2).then(|| {
            let sentence = format!("{} holds units, and was not read as a row.", table.places.row(0));
            let keep: Vec<bool> = (0..table.rows).map(|row| row > 0).collect();
            table.columns.iter_mut().for_each(|cells| cells.retain(&keep));
            table.places.remove_first_row();
            table.rows -= 1;
            sentence
        })
    }

    /// Removes the last row if its numbers are the sums of those above.
    fn remove_totals(&self, table: &mut Table) -> Option<String> {
        let last = table.rows.checked_sub(1).filter(|&last| self.rows_above + last >= 3)?;
        let read = || table.columns.iter().zip(&self.sums_above).filter(|(cells, _)| cells.len() > 0);
        let mut numeric = read().filter(|(cells, _)| value(cells, last, self.decimal).is_some());
        let adds_up = |(cells, &above): (&Cells, &Sum)| self.adds_up(cells, above, last);
        let is_total = if read().any(|(cells, _)| has_label(cells, last)) {
            numeric.any(adds_up)
        } else {
            self.rows_above + last >= FEWEST_UNLABELLED && numeric.clone().count() >= 2 && numeric.all(adds_up)
        };
        is_total.then(|| {
            table.rows = last;
            table.columns.iter_mut().for_each(|cells| cells.truncate(last));
            format!("{} holds totals, and was not read as a row.", table.places.row(last))
        })
    }

    fn adds_up(&self, cells: &Cells, above: Sum, last: usize) -> bool {
        let total = value(cells, last, self.decimal).unwrap_or(0.0);
        // A term as large as the total rules it out, which ends the walk within a few rows on nearly any other table.
        let possible = |sum: Sum| (sum.largest < total.abs()).then_some(sum);
        let mut terms = (0..last).filter_map(|row| value(cells, row, self.decimal));
        let sum = possible(above).and_then(|above| terms.try_fold(above, |sum, term| possible(sum.plus(term))));
        // The terms may have been rounded after they were added.
        sum.is_some_and(|sum| (sum.value - total).abs() <= 1e-3 * total.abs())
    }
}

fn is_unit(text: &str) -> bool {
    let is_marked =
        text.starts_with(['[', '(', '°', 'µ', '%']) || (text.contains('/') && !text.eq_ignore_ascii_case("n/a"));
    let is_short = text.len() <= 16 && text.matches(char::is_numeric).count() <= 1 && !number::is_number(text);
    (is_marked && is_short && text != "#N/A") || UNITS.contains(&&*fold(text)) || !number::unit_named(text).is_empty()
}

fn value(cells: &Cells, row: usize, decimal: Option<Decimal>) -> Option<f64> {
    match cells.get(row) {
        Cell::Empty => None,
        Cell::Number(value) => Some(value),
        Cell::Word(word) => {
            Some(number::parse(cells.words()[word].as_bytes(), decimal.or(Some(Decimal::Point)))?.value)
        }
    }
}

fn has_label(cells: &Cells, last: usize) -> bool {
    let Cell::Word(word) = cells.get(last) else { return false };
    let text = fold(&cells.words()[word]);
    // A few letters may follow, as in "Totals:" or "Gesamtsumme".
    LABELS.iter().any(|label| text.strip_prefix(label).is_some_and(|rest| rest.len() <= 8))
        && (0..last).all(|row| cells.get(row) != Cell::Word(word))
}
