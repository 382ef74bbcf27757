//! A last row of totals is no training row. A row that could be data is kept.

use crate::data::table::{Cell, Cells, Decimal, Table, fold};

#[rustfmt::skip]
const LABELS: [&str; 16] = [
    "total", "totals", "grand total", "sum", "gesamt", "summe", "gesamtsumme", "somme", "suma", "totale", "totaal",
    "итого", "合计", "总计", "合計", "합계",
];

/// Removes the last row if its numbers are the sums of those above, and says so.
pub fn remove_row(table: &mut Table, decimal: Option<Decimal>) -> Option<String> {
    let last = table.rows.checked_sub(1).filter(|&last| last >= 3)?;
    let columns = table.columns.iter().filter(|cells| cells.len() > 0);
    let (numbers, others): (Vec<_>, Vec<_>) = columns.partition(|cells| cells.number(last, decimal).is_some());
    let is_new = |cells: &Cells| (0..last).all(|row| cells.get(row) != cells.get(last));
    let word = |cells: &&Cells| {
        if let Cell::Word(word) = cells.get(last) { Some(fold(&cells.words()[word]).into_owned()) } else { None }
    };
    let words: Vec<String> = others.iter().filter(|cells| is_new(cells)).filter_map(word).collect();
    let is_label = |text: &str| LABELS.contains(&text.trim_matches(|c: char| !c.is_alphabetic()));
    let is_far_sum = |cells: &&Cells| adds_up(cells, last, decimal, 3.0, 10);
    let is_total = if words.iter().any(|text| is_label(text)) {
        numbers.iter().any(|cells| adds_up(cells, last, decimal, 1.0, 2))
    } else if words.iter().any(|text| text.split(' ').any(is_label)) {
        numbers.iter().any(is_far_sum)
    } else {
        let is_alone = |cells: &&Cells| cells.get(last) == Cell::Empty || is_new(cells);
        numbers.len() >= 2 && numbers.iter().all(is_far_sum) && others.iter().all(is_alone)
    };
    is_total.then(|| {
        table.rows = last;
        table.columns.iter_mut().for_each(|cells| cells.truncate(last));
        format!("{} holds totals, and was not read as a row.", table.places.row(last))
    })
}

/// Whether the last number is the sum of at least `fewest` others than 0, and over `factor` times each of them.
fn adds_up(cells: &Cells, last: usize, decimal: Option<Decimal>, factor: f64, fewest: usize) -> bool {
    let total = cells.number(last, decimal).unwrap_or(0.0);
    let mut terms = (0..last).filter_map(|row| cells.number(row, decimal)).filter(|&term| term != 0.0);
    // A large term ends the walk within a few rows on nearly any other table.
    let add = |(sum, count), term: f64| (factor * term.abs() < total.abs()).then_some((sum + term, count + 1));
    // The terms may have been rounded after they were added.
    terms
        .try_fold((0.0, 0), add)
        .is_some_and(|(sum, count)| count >= fewest && (sum - total).abs() <= 1e-3 * total.abs())
}
