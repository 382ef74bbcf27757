//! Which values of a column are missing.

use super::Spelling;
use crate::data::table::{Decimal, number, tidy};

/// The NA values that need no mention. The last four are how NumPy, databases and pandas spell others.
/// Their case counts, as `Na` and `Nan` may well be labels.
pub const USUALLY_MISSING: [&str; 11] = ["", "NA", "N/A", "NaN", "null", "#N/A", "?", "n/a", "nan", "NULL", "<NA>"];

/// The usual NA values, and those of `data.missing_values`.
#[derive(Debug, Clone, Default)]
pub struct NaValues {
    pub words: Vec<String>,
    pub numbers: Vec<f64>,
    /// Those of the usual ones that are labels in this column.
    pub labels: Vec<&'static str>,
}

impl NaValues {
    /// `listed` are the user's. Under `literal`, none of the usual ones is missing but the empty cell.
    pub fn new<'a>(listed: impl IntoIterator<Item = &'a String>, literal: bool, decimal: Option<Decimal>) -> Self {
        let words: Vec<String> = listed.into_iter().map(|text| tidy(text).into_owned()).collect();
        let mut numbers = Vec::new();
        for value in words.iter().filter_map(|text| number::value_with(text, decimal)) {
            // A 32-bit float is the number that it prints as.
            let single = Some(value as f32).filter(|single| single.to_string().parse() == Ok(value));
            numbers.extend([value].into_iter().chain(single.map(f64::from).filter(|&single| single != value)));
        }
        Self { words, numbers, labels: if literal { USUALLY_MISSING[1..].into() } else { Vec::new() } }
    }

    /// Those of a column that has these values of its `own`. A `literal` one has none of those that all columns share.
    pub fn of_column(spelling: &Spelling, own: &[String], literal: bool) -> Self {
        Self::new(spelling.missing_values.iter().filter(|_| !literal).chain(own), literal, spelling.decimal)
    }

    /// Whether this tidy text is missing, in a column of labels.
    pub fn among_labels(&self, text: &str) -> bool {
        (USUALLY_MISSING.contains(&text) && !self.labels.contains(&text)) || self.lists(text)
    }

    /// Whether this tidy text is missing, in a column of numbers, where its case cannot matter.
    pub fn among_numbers(&self, text: &str) -> bool {
        let mut values = USUALLY_MISSING.into_iter().chain(self.words.iter().map(String::as_str));
        values.any(|value| value.eq_ignore_ascii_case(text))
    }

    /// Whether the user listed this tidy text.
    pub fn lists(&self, text: &str) -> bool {
        self.words.iter().any(|word| word == text)
            || (!self.numbers.is_empty() && number::value_of(text).is_some_and(|value| self.numbers.contains(&value)))
    }
}

/// Whether most of these labels are codes that `NA` could be one of, such as `EU` or `APAC`.
pub fn are_codes<'a>(labels: impl Iterator<Item = &'a str>) -> bool {
    let is_code = |label: &str| {
        (2..=5).contains(&label.len())
            && label.bytes().all(|byte| byte.is_ascii_uppercase())
            && !["YES", "NO", "TRUE", "FALSE", "MALE"].contains(&label)
    };
    let labels = labels.filter(|label| !USUALLY_MISSING.contains(label));
    labels.map(|label| if is_code(label) { 1 } else { -1 }).sum::<i64>() > 0
}
