//! Units that are written as words: beside each number, as in `1248 CC`, or in a row of their own below the header.

use super::NaValues;
use crate::data::table::{Cell, Cells, Decimal, Table, fold, number};

/// The unit of a column that its file types as durations.
pub const SECONDS: &str = "s";

const COMMON: [&str; 31] = [
    "-", "g", "kg", "mg", "t", "lb", "m", "km", "cm", "mm", "in", "ft", "s", "ms", "min", "h", "days", "years", "l",
    "ml", "cc", "hz", "v", "w", "kw", "kwh", "k", "pa", "hpa", "bar", "ppm",
];

/// Beside `10k`, a bare 900 is not 900 of the same unit.
const MULTIPLIERS: [&str; 14] =
    ["k", "m", "b", "mn", "bn", "mio", "thousand", "million", "billion", "lakh", "lac", "cr", "crore", "万"];

/// Whether two units are one, as `CC` and `cc` or `year` and `years` are. `mW` and `MW` are not, nor `Gb` and `GB`.
pub fn are_same(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|unit| unit.strip_suffix('s').filter(|stem| stem.len() > 1).unwrap_or(unit));
    a == b || (a.eq_ignore_ascii_case(b) && (a.len() > 3 || !(a.starts_with(['m', 'M']) || a.contains(['b', 'B']))))
}

/// The unit of a column with these counted texts and so many `bare` numbers: the commonest, if most numbers have it.
pub fn of_column<'a>(texts: impl Iterator<Item = (&'a str, u32)>, bare: usize) -> Option<&'a str> {
    let mut counts = foldhash::HashMap::<&str, (usize, usize, bool)>::default();
    for (text, count) in texts {
        let Some((digits, unit)) = number::split_unit(text).filter(|parts| number::is_number(parts.0)) else {
            continue;
        };
        let (cells, distinct, is_apart) = counts.entry(unit).or_default();
        *cells += count as usize;
        *distinct += 1;
        *is_apart |= digits.len() + unit.len() < text.len();
    }
    let (unit, (cells, distinct, is_apart)) = counts.into_iter().max_by_key(|&(unit, counts)| (counts, unit))?;
    // A few values such as 2WD and 4WD are labels.
    let is_unit = is_apart || distinct > 20 || COMMON.contains(&unit);
    let multiplies = MULTIPLIERS.contains(&&*fold(unit)) && !(unit == "m" && is_apart);
    (is_unit && cells > bare && (bare == 0 || !multiplies)).then_some(unit)
}

/// Removes the first row if it holds nothing but units, two or more of them above numbers, and says so.
pub fn remove_row(table: &mut Table, decimal: Option<Decimal>, na: &NaValues) -> Option<String> {
    let has_numbers = |cells: &Cells| (1..table.rows.min(10)).any(|row| cells.number(row, decimal).is_some());
    let mut above_numbers = 0;
    for cells in table.columns.iter().filter(|cells| cells.len() > 0) {
        match cells.get(0) {
            Cell::Empty => {}
            Cell::Word(word) if is_unit(&cells.words()[word]) => {
                above_numbers += usize::from(has_numbers(cells) && !na.among_numbers(&cells.words()[word]));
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
    let has_sign =
        text.starts_with(['[', '(', '°', 'µ', '%']) || (text.contains('/') && !text.eq_ignore_ascii_case("n/a"));
    let is_short = text.len() <= 16 && text.matches(char::is_numeric).count() <= 1 && !number::is_number(text);
    (has_sign && is_short && text != "#N/A") || COMMON.contains(&&*fold(text)) || !number::unit_named(text).is_empty()
}
