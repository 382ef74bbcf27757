//! Labels without an order. "Missing" is one more value.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::{FeatureKind, Kind, KindMethods, Storage};
use crate::{
    Error, Result,
    data::{
        dataset::{Context, Encoder, FixableError, LabelIndex, Raw, Remedy, Value, labels, matching},
        sample::{Column, UNSEEN},
        table::{Cell, Decimal, Texts, limits, quoted},
    },
};

/// The values of a category, in the order of their codes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Categories {
    /// The values, sorted: as numbers if `numeric`, else by code point.
    pub values: Texts,
    /// Whether every value is a number.
    pub numeric: bool,
    /// Whether some row lacks a value. Such rows have the code `values.len()`.
    pub has_missing: bool,
    /// Which other spellings match a value.
    #[serde(default)]
    pub matching: Matching,
}

/// Which other spellings match a label of training.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Matching {
    /// As in model files of format 1: by value if all labels are numbers, or else despite case.
    #[default]
    Format1,
    /// By value, despite case, and `True` as `T` or `1`.
    Lenient,
    /// None, under `data.literal`.
    Literal,
}

/// The categories of a training column, and each row's code.
pub fn fit(raw: Raw, context: &Context) -> Result<(Kind, Column), FixableError> {
    let name = raw.name().to_owned();
    let labels::Labels { categories, codes } = labels::of(raw, context)?;
    if categories.values.len() > limits::CATEGORIES {
        let reason = format!("{} has more than {} values", quoted(&name), limits::CATEGORIES);
        let error = Error::input(format!("column {reason}, which is ksweep's limit for a category"));
        let error = error.help("leave it out").key("data.features", Some(&name));
        return Err(FixableError::new(error, &name, Remedy::Exclude(name.clone()), reason));
    }
    Ok((Kind::Category(categories), Column::Categories(codes)))
}

impl Categories {
    /// The number of codes, that for "missing" included.
    pub fn codes(&self) -> usize {
        self.values.len() + usize::from(self.has_missing)
    }

    /// The code of a row without a value, if there are such rows.
    pub(crate) fn missing_code(&self) -> u32 {
        self.values.len() as u32
    }

    /// These values and those of `new`, sorted.
    pub(crate) fn union(&self, new: &Self) -> Self {
        let numeric = self.numeric && (new.numeric || new.values.is_empty());
        let both = self.values.iter().chain(new.values.iter());
        let mut values: Vec<(f64, &str)> = both.map(|label| (sort_key(label, numeric), label)).collect();
        values.sort_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(b.1)));
        values.dedup();
        Self {
            values: values.iter().map(|&(_, label)| label).collect(),
            numeric,
            has_missing: self.has_missing || new.has_missing,
            matching: self.matching,
        }
    }

    /// For each of its codes, that of the same value among other categories, or [`UNSEEN`].
    pub(crate) fn codes_in(&self, other: &Self) -> Vec<u32> {
        let codes: foldhash::HashMap<&str, u32> = other.values.iter().zip(0..).collect();
        let missing = self.has_missing.then_some(if other.has_missing { other.missing_code() } else { UNSEEN });
        self.values.iter().map(|value| codes.get(value).copied().unwrap_or(UNSEEN)).chain(missing).collect()
    }

    /// The code of a tidy text.
    fn code(&self, text: &str, decimal: Option<Decimal>, encoder: &Encoder) -> u32 {
        let key = sort_key(text, self.numeric);
        let compare = |known: &str| sort_key(known, self.numeric).total_cmp(&key).then_with(|| known.cmp(text));
        let respelled = || {
            if encoder.na.among_labels(text) {
                return self.has_missing.then_some(self.missing_code());
            }
            let index = || LabelIndex::new(self.values.iter(), self.matching, encoder.spelling.case);
            encoder.labels.get_or_init(index).find(text, decimal.or(encoder.spelling.decimal))
        };
        bisect(&self.values, compare).or_else(respelled).unwrap_or(UNSEEN)
    }

    /// Empty for a value that is missing or unseen.
    fn label(&self, column: &Column, row: u32) -> &str {
        let Column::Categories(codes) = column else { return "" };
        self.values.get(codes[row as usize] as usize).unwrap_or_default()
    }
}

impl KindMethods for Categories {
    fn feature_kind(&self) -> FeatureKind {
        FeatureKind::Category
    }

    fn storage(&self) -> Storage {
        Storage::Codes(self.codes())
    }

    fn describe(&self) -> String {
        format!("category of {}", self.values.len())
    }

    fn labels(&self) -> Option<Vec<&str>> {
        Some(self.values.iter().collect())
    }

    fn categories(&self) -> Option<&Categories> {
        Some(self)
    }

    fn read(&self, mut raw: Raw, encoder: &Encoder, context: &Context) -> Result<Column> {
        raw.cells.spell_numbers();
        let code = |text: &str| self.code(text, context.given_decimal, encoder);
        let of_word: Vec<u32> = (0..raw.cells.words().len()).map(|word| code(&raw.word(word))).collect();
        let of_empty = code("");
        let of_cell = |cell| if let Cell::Word(word) = cell { of_word[word] } else { of_empty };
        Ok(Column::Categories(raw.cells.iter().map(of_cell).collect()))
    }

    fn read_value(&self, value: Value, encoder: &Encoder) -> Option<Column> {
        Some(Column::Categories(vec![self.code(&encoder.label_of(value)?, None, encoder)]))
    }

    fn write(&self, column: &Column, row: u32, each: &mut dyn FnMut(Value)) {
        each(Value::Text(self.label(column, row)));
    }

    fn show(&self, column: &Column, row: u32) -> String {
        self.label(column, row).to_owned()
    }
}

/// Labels sort by this, and then by code point.
fn sort_key(label: &str, numeric: bool) -> f64 {
    numeric.then(|| matching::value(label, None)).flatten().unwrap_or(0.0)
}

/// Bisects sorted texts; `compare` says how one stands to the one sought.
fn bisect(texts: &Texts, compare: impl Fn(&str) -> Ordering) -> Option<u32> {
    let mut low = 0;
    let mut high = texts.len();
    while low < high {
        let middle = low.midpoint(high);
        match compare(&texts[middle]) {
            Ordering::Less => low = middle + 1,
            Ordering::Greater => high = middle,
            Ordering::Equal => return Some(middle as u32),
        }
    }
    None
}
