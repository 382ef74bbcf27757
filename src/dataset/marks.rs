//! What marks a missing value.

use crate::table::{Decimal, names::tidy, number};

/// The marks that need no mention. The last four are how NumPy, databases and pandas spell others.
/// Their case counts, as `Na` and `Nan` may well be labels.
pub const USUALLY_MISSING: [&str; 11] = ["", "NA", "N/A", "NaN", "null", "#N/A", "?", "n/a", "nan", "NULL", "<NA>"];

/// The usual marks, and those of `data.missing_values`.
#[derive(Debug, Default)]
pub struct Marks {
    words: Vec<String>,
    pub numbers: Vec<f64>,
}

impl Marks {
    pub fn new(missing_values: &[String], decimal: Option<Decimal>) -> Self {
        let marks = [decimal.unwrap_or(Decimal::Point), Decimal::Point, Decimal::Comma];
        let value = |text: &String| marks.iter().find_map(|&mark| number::parse(text.as_bytes(), Some(mark)));
        Self {
            words: missing_values.iter().map(|text| tidy(text).into_owned()).collect(),
            numbers: missing_values.iter().filter_map(value).map(|number| number.value).collect(),
        }
    }

    /// Whether this tidy text is missing, in a column of labels.
    pub fn hides_label(&self, text: &str) -> bool {
        USUALLY_MISSING.contains(&text)
            || self.words.iter().any(|word| word == text)
            || (!self.numbers.is_empty() && number::value_of(text).is_some_and(|value| self.numbers.contains(&value)))
    }

    /// Whether this tidy text is missing, in a column of numbers, where its case cannot matter.
    pub fn hides_number(&self, text: &str) -> bool {
        let mut marks = USUALLY_MISSING.into_iter().chain(self.words.iter().map(String::as_str));
        marks.any(|mark| mark.eq_ignore_ascii_case(text))
    }
}
