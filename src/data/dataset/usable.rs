//! Which columns are no features unless they are named: counters, identifiers, free text and dates.

use std::{borrow::Cow, fmt};

use super::dates;
use crate::data::{
    sample::{Texts, terms},
    table::number,
};

/// A column that is no feature, though the user neither excluded it nor gave it another role.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct LeftOut {
    /// The column's name.
    pub name: String,
    /// Why it is left out.
    pub reason: Unusable,
}

/// Why a column is no feature by default. It displays as a noun phrase, such as "a row counter".
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unusable {
    /// It has no name, like the index that pandas and R write.
    Unnamed,
    /// It rises by exactly 1 from row to row.
    Counter,
    /// It names rows, or things that they belong to.
    Identifier,
    /// It holds free text.
    FreeText,
    /// It holds many different numbers, among too much text to be a column of numbers.
    Mixed,
    /// It holds numbers with several units, such as `12 kg` and `30 lb`.
    Measures,
    /// It holds dates or times.
    Dates,
    /// It has no values.
    Empty,
    /// It holds records, bytes, or lists that are no vectors of one length.
    Nested,
}

impl fmt::Display for Unusable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unnamed => "an unnamed column",
            Self::Counter => "a row counter",
            Self::Identifier => "an identifier",
            Self::FreeText => "free text",
            Self::Mixed => "a mix of numbers and text",
            Self::Measures => "numbers with mixed units",
            Self::Dates => "dates or times",
            Self::Empty => "an empty column",
            Self::Nested => "lists, records or bytes",
        })
    }
}

/// The fewest rows in which a counter is told from a coincidence.
const COUNTER_ROWS: usize = 20;
/// The fewest in which a shuffled one is.
const SHUFFLED_COUNTER_ROWS: usize = 100;
/// So many values make a category, however few the rows.
pub const FEW_VALUES: usize = 20;
/// How many of a column's texts are looked at closely.
const SAMPLE: usize = 200;

/// How a name may end if its column numbers the rows.
const ROW_NUMBER_WORDS: [&str; 8] = ["no", "nr", "number", "key", "index", "serial", "code", "row"];

/// What a column of sentences may be named.
const PROSE_WORDS: [&str; 7] = ["comment", "comments", "note", "notes", "remarks", "description", "summary"];

/// The lower-case words of a name: `hostID`, `host_id` and `Host Id` all give `host` and `id`.
pub fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut before = ' ';
    for c in name.chars() {
        if c.is_uppercase() && before.is_lowercase() {
            spaced.push(' ');
        }
        spaced.extend(if c.is_alphanumeric() { c } else { ' ' }.to_lowercase());
        before = c;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

pub fn name_has(name: &str, words: &[&str]) -> bool {
    words_of(name).iter().any(|word| words.contains(&word.as_str()))
}

pub fn is_named_as_id(name: &str) -> bool {
    name_has(name, &["id", "uuid", "guid", "uid", "userid", "rowid", "identifier"])
        || (name.ends_with('#') && name != "#")
}

/// Whether it has so many digits that as a number it would lose the last.
pub fn is_long_id(text: &str) -> bool {
    text.len() > 15 && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn is_named_as_postcode(name: &str) -> bool {
    let words = words_of(name);
    let last = words.iter().rfind(|word| !["code", "codes"].contains(&word.as_str())).map_or("", String::as_str);
    ["zip", "zipcode", "postcode", "postal", "postalcode", "pincode", "plz", "cep"].contains(&last)
        || (["post", "pin"].contains(&last) && name_has(name, &["code"]))
}

pub fn is_named_as_code(name: &str) -> bool {
    is_named_as_postcode(name) || name_has(name, &["code"])
}

/// Judges a column of numbers. Each value has its row's number.
pub fn as_numbers(name: &str, values: &[f64], row_numbers: &[u32]) -> Option<Unusable> {
    as_id(name, values, row_numbers).or_else(|| date_notation(name, values).map(|_| Unusable::Dates))
}

/// Every test here ends within a few rows on a column of measurements.
pub fn as_id(name: &str, values: &[f64], row_numbers: &[u32]) -> Option<Unusable> {
    let is_whole = || values.iter().all(|value| value.is_nan() || value.fract() == 0.0);
    // It may skip a number where a row was dropped.
    let rises = |(pair, rows): (&[f64], &[u32])| [1.0, f64::from(rows[1] - rows[0])].contains(&(pair[1] - pair[0]));
    let counts = values.len() >= COUNTER_ROWS && values.windows(2).zip(row_numbers.windows(2)).all(rises);
    if counts && values[0].fract() == 0.0 {
        return Some(Unusable::Counter);
    }
    let is_flag = || values.iter().all(|&value| value.is_nan() || value == 0.0 || value == 1.0);
    let may_number_rows = || words_of(name).last().is_some_and(|word| ROW_NUMBER_WORDS.contains(&word.as_str()));
    let is_id = if is_named_as_id(name) {
        is_whole() && !is_flag()
    } else {
        (may_number_rows() && values.len() >= COUNTER_ROWS && is_whole() && all_differ(values))
            || is_shuffled_counter(values)
    };
    is_id.then_some(Unusable::Identifier)
}

fn all_differ(values: &[f64]) -> bool {
    let mut seen = foldhash::HashSet::default();
    values.iter().all(|value| seen.insert(value.to_bits()))
}

/// Whether the values are 0 or 1 up to the number of rows, in some order.
fn is_shuffled_counter(values: &[f64]) -> bool {
    let is_row = |&value: &f64| (0.0..=values.len() as f64).contains(&value) && value.fract() == 0.0;
    let mut seen = foldhash::HashSet::default();
    values.len() >= SHUFFLED_COUNTER_ROWS && values.iter().all(|value| is_row(value) && seen.insert(*value as u32))
}

/// How numbers stand for dates.
#[derive(Debug, Clone, Copy)]
pub enum DateNotation {
    /// A spreadsheet's.
    SerialDays,
    /// As in 20240131.
    Digits,
    /// Since 1970.
    Seconds,
    Milliseconds,
}

/// The notation of numbers that are dates, going by their name and their range.
pub fn date_notation(name: &str, values: &[f64]) -> Option<DateNotation> {
    let within = |low: f64, high: f64| values.iter().all(|value| value.is_nan() || (low..high).contains(value));
    let is_date = name_has(name, &["date", "datum", "datetime", "timestamp"]);
    let is_time = is_date || name_has(name, &["time", "at", "epoch"]);
    match () {
        () if is_date && within(10_000.0, 80_000.0) => Some(DateNotation::SerialDays),
        () if is_date && within(1.8e7, 2.2e7) => Some(DateNotation::Digits),
        () if is_time && within(6e8, 4e9) => Some(DateNotation::Seconds),
        () if is_time && within(6e11, 4e12) => Some(DateNotation::Milliseconds),
        () => None,
    }
}

/// Whether a column with so many different texts among so many cells names its rows.
pub fn names_rows(distinct: usize, filled: usize) -> bool {
    (distinct > FEW_VALUES && distinct * 2 > filled) || (distinct == filled && filled >= 10)
}

/// Judges a column of text by its distinct texts, the cells that they fill, and whether half of those are numbers.
pub fn as_text(name: &str, texts: &[Cow<str>], filled: usize, is_mixed: bool) -> Option<Unusable> {
    let sample: Vec<&str> = texts.iter().step_by(texts.len() / SAMPLE + 1).map(|text| &**text).collect();
    let nearly_all =
        |test: &dyn Fn(&str) -> bool| sample.iter().filter(|text| test(text)).count() * 10 >= sample.len() * 9;
    let mean =
        |measure: &dyn Fn(&str) -> usize| sample.iter().map(|text| measure(text)).sum::<usize>() / sample.len().max(1);
    let length = mean(&|text| text.chars().count());
    let words = mean(&word_count);
    let is_many = texts.len() > FEW_VALUES;
    let is_unique = names_rows(texts.len(), filled);
    let is_named_as_prose = name_has(name, &PROSE_WORDS);
    let is_named_as_name = name_has(name, &["name", "url", "email"]) && texts.len() * 10 > filled;

    if nearly_all(&dates::is_date) {
        Some(Unusable::Dates)
    } else if is_many && is_named_as_id(name) {
        Some(Unusable::Identifier)
    } else if is_many && nearly_all(&is_measure) {
        Some(Unusable::Measures)
    } else if is_many && is_mixed {
        Some(Unusable::Mixed)
    } else if words >= 15
        || (is_named_as_prose && words >= 3)
        || (is_many && length > 60 && words >= 2)
        || (is_unique && words >= 3)
    {
        Some(Unusable::FreeText)
    } else {
        (is_unique || (is_many && (is_named_as_name || length > 60))).then_some(Unusable::Identifier)
    }
}

/// Chinese and Japanese words have about two characters, and Thai ones about five. None has spaces around it.
fn word_count(text: &str) -> usize {
    let count = |test: fn(char) -> bool| text.chars().filter(|&c| test(c)).count();
    let unspaced = count(terms::is_wide) / 2 + count(|c| ('\u{e00}'..='\u{109f}').contains(&c)) / 5;
    text.split_whitespace().count().max(unspaced)
}

/// Whether texts of several words name people or places: their column's name says so, or they are short and capitalised.
pub fn holds_names(name: &str, texts: &Texts) -> bool {
    let sample: Vec<&str> = texts.iter().step_by(texts.len() / SAMPLE + 1).collect();
    let words = || sample.iter().flat_map(|text| text.split_whitespace());
    let is_short = sample.iter().map(|text| word_count(text)).sum::<usize>() < 6 * sample.len();
    let has_capitals = 4 * words().filter(|word| word.starts_with(char::is_lowercase)).count() < words().count()
        && 2 * words().filter(|word| word.starts_with(char::is_uppercase)).count() > words().count();
    let is_named_as_text = name_has(name, &PROSE_WORDS) || name_has(name, &["text", "title", "subject", "message"]);
    name_has(name, &["address", "street"]) || (is_short && has_capitals && !is_named_as_text)
}

/// Whether the text is a number and then a short word, as `12.5 kg`.
pub fn is_measure(text: &str) -> bool {
    number::split_unit(text).is_some_and(|parts| number::is_number(parts.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_split_into_words() {
        assert!(["id", "hostID", "PassengerId", "Individual ID", "user_id"].into_iter().all(is_named_as_id));
        assert!(!["paid", "width", "ACID", "fixed acidity", "idle"].into_iter().any(is_named_as_id));
    }
}
