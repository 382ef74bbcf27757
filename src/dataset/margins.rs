//! A first line of units and a last line of totals are no rows.

use crate::table::{Cell, Cells, Decimal, Table, names::fold, number};

const LABELS: [&str; 12] =
    ["total", "grand total", "sum", "gesamt", "summe", "somme", "suma", "totaal", "итого", "合计", "合計", "합계"];

/// Without a label, so many rows must add up before that is taken for no accident.
const FEWEST_UNLABELLED: usize = 10;

const UNITS: [&str; 30] = [
    "-", "g", "kg", "mg", "t", "lb", "m", "km", "cm", "mm", "in", "ft", "s", "ms", "min", "h", "days", "years", "l",
    "ml", "hz", "v", "w", "kw", "kwh", "k", "pa", "hpa", "bar", "ppm",
];

/// Removes such lines from the table, and gives a sentence on each and on any footer.
pub fn remove(table: &mut Table, decimal: Option<Decimal>) -> Vec<String> {
    let footer =
        table.footer.take().map(|place| format!("{place} is a note below the table, and was not read as a row."));
    [remove_units(table, decimal), remove_totals(table, decimal), footer].into_iter().flatten().collect()
}

/// Removes the first row if it holds nothing but units, two or more of them above numbers.
fn remove_units(table: &mut Table, decimal: Option<Decimal>) -> Option<String> {
    let below = 1..table.rows.min(10);
    let mut above_numbers = 0;
    for cells in table.columns.iter().filter(|cells| cells.len() > 0) {
        match cells.get(0) {
            Cell::Empty => {}
            Cell::Word(word) if is_unit(&cells.words()[word]) => {
                above_numbers += usize::from(below.clone().any(|row| value(cells, row, decimal).is_some()));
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

fn is_unit(text: &str) -> bool {
    let is_marked =
        text.starts_with(['[', '(', '°', 'µ', '%']) || (text.contains('/') && !text.eq_ignore_ascii_case("n/a"));
    let is_short = text.len() <= 16 && text.matches(char::is_numeric).count() <= 1 && !number::is_number(text);
    (is_marked && is_short && text != "#N/A") || UNITS.contains(&&*fold(text)) || !number::unit_named(text).is_empty()
}

/// Removes the last row if its numbers are the sums of those above.
fn remove_totals(table: &mut Table, decimal: Option<Decimal>) -> Option<String> {
    let last = table.rows.checked_sub(1).filter(|&last| last >= 3)?;
    let read = || table.columns.iter().filter(|cells| cells.len() > 0);
    let mut numeric = read().filter(|cells| value(cells, last, decimal).is_some());
    let is_total = if read().any(|cells| has_label(cells, last)) {
        numeric.any(|cells| adds_up(cells, last, decimal))
    } else {
        last >= FEWEST_UNLABELLED && numeric.clone().count() >= 2 && numeric.all(|cells| adds_up(cells, last, decimal))
    };
    is_total.then(|| {
        table.rows = last;
        table.columns.iter_mut().for_each(|cells| cells.truncate(last));
        format!("{} holds totals, and was not read as a row.", table.places.row(last))
    })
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

fn adds_up(cells: &Cells, last: usize, decimal: Option<Decimal>) -> bool {
    let total = value(cells, last, decimal).unwrap_or(0.0);
    let (mut sum, mut size) = (0.0, 0.0);
    for term in (0..last).filter_map(|row| value(cells, row, decimal)) {
        // This also ends the walk within a few rows, on nearly any other table.
        if term.abs() >= total.abs() {
            return false;
        }
        (sum, size) = (sum + term, size + term.abs());
    }
    // The terms may have been rounded after they were added.
    size > 0.0 && (sum - total).abs() <= 1e-3 * total.abs()
}
