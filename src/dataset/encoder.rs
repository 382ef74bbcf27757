//! Turns new values of one feature into its numbers or codes.

use std::{borrow::Cow, cmp::Ordering, sync::OnceLock};

use foldhash::HashMap;

use super::{
    Case, Categories, Feature, Kind, Spelling, Value,
    context::{Context, Raw},
    feature,
    labels::{self, Finder},
    marks::Marks,
    numbers::Profile,
};
use crate::{
    Error, Result,
    sample::{Column, LARGEST_NUMBER, UNSEEN},
    table::{
        Cell, Decimal, Reading, Texts,
        names::{quoted, tidy},
        number,
    },
};

/// Encodes the values of one feature.
pub struct Encoder<'a> {
    feature: &'a Feature,
    spelling: &'a Spelling,
    /// A category's codes by their folded values, made when a value first fails to match as it is spelled.
    folded: OnceLock<HashMap<Cow<'a, str>, u32>>,
}

impl<'a> Encoder<'a> {
    pub fn new(feature: &'a Feature, spelling: &'a Spelling) -> Self {
        Self { feature, spelling, folded: OnceLock::new() }
    }

    pub fn column(&self, mut raw: Raw, context: &Context) -> Result<Column> {
        raw.cells.clear_numbers(&context.marks.numbers);
        Ok(match &self.feature.kind {
            Kind::Number(style) => {
                if let (Reading::Text, unit) = (raw.reading, number::unit_named(&style.unit)) {
                    raw.reading = Reading::Numbers { decimal: style.decimal, unit };
                }
                let numbers = Profile::of(&raw, context).into_numbers(raw, context, ", and train again");
                Column::Numbers(numbers.map_err(|refusal| refusal.error)?.0)
            }
            Kind::Ordered(levels) => Column::Numbers(feature::ordered(raw, levels, context)?),
            Kind::Category(categories) => {
                raw.cells.spell_numbers();
                let code = |text: &str| self.code(categories, text, &context.marks, context.given_decimal);
                let of_word: Vec<u32> = (0..raw.cells.words().len()).map(|word| code(&raw.word(word))).collect();
                let of_empty = code("");
                Column::Categories(
                    raw.cells
                        .iter()
                        .map(|cell| if let Cell::Word(word) = cell { of_word[word] } else { of_empty })
                        .collect(),
                )
            }
        })
    }

    /// A column of one row.
    pub fn value(&self, value: Value, marks: &Marks) -> Result<Column> {
        let text = || match value {
            Value::Number(value) if value.is_nan() => Cow::Borrowed(""),
            Value::Number(value) => Cow::Owned(number::shortest(value)),
            Value::Text(text) => tidy(text),
        };
        let number = match (&self.feature.kind, value) {
            (Kind::Category(categories), _) => {
                return Ok(Column::Categories(vec![self.code(categories, &text(), marks, None)]));
            }
            (Kind::Ordered(levels), _) => feature::level_of(&text(), &Finder::new(levels, self.spelling.case), marks)
                .ok_or_else(|| feature::no_level(&text(), levels))?,
            (Kind::Number(_), Value::Number(value)) => self.checked(Some(value), marks, &text)?,
            (Kind::Number(_), Value::Text(_)) if marks.hides_number(&text()) => f64::NAN,
            (Kind::Number(style), Value::Text(_)) => {
                let parse = |decimal| number::parse(text().as_bytes(), decimal);
                let number = parse(style.decimal).or_else(|| parse(Some(Decimal::Point)));
                let fits = |number: &number::Number| {
                    number.unit.is_empty() || style.unit.is_empty() || number.unit == style.unit
                };
                self.checked(number.filter(fits).map(|number| number.value), marks, &text)?
            }
        };
        Ok(Column::Numbers(vec![number]))
    }

    fn checked<'t>(&self, value: Option<f64>, marks: &Marks, text: &dyn Fn() -> Cow<'t, str>) -> Result<f64> {
        match value {
            Some(value) if value.is_nan() || marks.numbers.contains(&value) => Ok(f64::NAN),
            Some(value) if value.abs() <= LARGEST_NUMBER => Ok(value + 0.0),
            _ => Err(Error::input(format!(
                "{} takes a finite number, written as in training, but got {}",
                quoted(&self.feature.name),
                quoted(&text())
            ))),
        }
    }

    fn code(&self, categories: &'a Categories, text: &str, marks: &Marks, decimal: Option<Decimal>) -> u32 {
        let values = &categories.values;
        let found = if marks.hides_label(text) {
            categories.has_missing.then_some(values.len() as u32)
        } else if categories.numeric {
            let marks = [decimal.or(self.spelling.decimal), Some(Decimal::Point), Some(Decimal::Comma)];
            let value = marks.into_iter().find_map(|mark| Some(number::parse(text.as_bytes(), mark)?.value));
            value.and_then(|value| search(values, |known| number::value_of(known).unwrap_or(0.0).total_cmp(&value)))
        } else {
            let folded = || self.folded.get_or_init(|| values.iter().map(labels::key).zip(0..).collect());
            let despite_case =
                || (self.spelling.case != Some(Case::Keep)).then(|| folded().get(&*labels::key(text)).copied())?;
            search(values, |known| known.cmp(text)).or_else(despite_case)
        };
        found.unwrap_or(UNSEEN)
    }
}

/// Bisects sorted texts; `compare` says how one stands to the one sought.
fn search(texts: &Texts, compare: impl Fn(&str) -> Ordering) -> Option<u32> {
    let (mut low, mut high) = (0, texts.len());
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
