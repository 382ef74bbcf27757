//! Turns new values of one feature into its numbers or codes.

use std::{borrow::Cow, cmp::Ordering, sync::OnceLock};

use super::{
    Categories, Context, Feature, Kind, LabelIndex, Matching, NaValues, Profile, Raw, Spelling, Value, Values,
    dates::SECONDS_IN_A_DAY, embeddings, feature, matching, memory, times, units,
};
use crate::{
    Error, Result,
    data::{
        sample::{Column, LARGEST_NUMBER, UNSEEN, Vectors},
        table::{self, Cell, Decimal, Dtype, Reading, Texts, number, quoted, tidy},
    },
};

/// Encodes the values of one feature.
pub struct Encoder<'a> {
    feature: &'a Feature,
    spelling: &'a Spelling,
    na: NaValues,
    /// A category's labels, indexed when a value first fails to match as it is spelled.
    index: OnceLock<LabelIndex<'a>>,
}

impl<'a> Encoder<'a> {
    pub fn new(feature: &'a Feature, spelling: &'a Spelling) -> Self {
        Self { feature, spelling, na: feature.na_values(spelling), index: OnceLock::new() }
    }

    pub fn column(&self, mut raw: Raw, context: &Context) -> Result<Column> {
        raw.set_na(self.na.clone());
        let mismatch = |what: &str, help: &str| {
            Err(Error::input(format!("{} holds {what}", quoted(&self.feature.name)))
                .help(format!("{help}, or train again")))
        };
        match (&self.feature.kind, raw.heading.dtype) {
            (Kind::Vector(kind), _) => return embeddings::vectors(raw, kind.width(), context).map(Column::Vectors),
            (_, Dtype::Lists | Dtype::Array) => return Err(table::nested(raw.name())),
            (Kind::Date(_), Dtype::Days) => _ = Profile::of(&raw, None, context).parse(&mut raw, context, "")?,
            (_, Dtype::Days) => {
                return mismatch("dates, but the model did not learn it as dates", "give it as in training");
            }
            (Kind::Date(order), _) => _ = times::parse(&mut raw, SECONDS_IN_A_DAY, *order, context)?,
            (Kind::Number(style), Dtype::Durations) if style.unit != units::SECONDS => {
                let help = "give it as numbers in the unit of training";
                return mismatch("durations, but the model learned it as other numbers", help);
            }
            (Kind::Number(style), _) => {
                if raw.reading == Reading::Text {
                    raw.reading = Reading::Numbers { decimal: style.decimal, unit: "" };
                }
                Profile::of(&raw, Some(&style.unit), context).parse(&mut raw, context, ", and train again")?;
            }
            (Kind::Ordered(levels), _) => feature::ordered(&mut raw, levels, context)?,
            (Kind::Category(categories), _) => {
                raw.cells.spell_numbers();
                let code = |text: &str| self.code(categories, text, context.given_decimal);
                let of_word: Vec<u32> = (0..raw.cells.words().len()).map(|word| code(&raw.word(word))).collect();
                let of_empty = code("");
                let of_cell = |cell| if let Cell::Word(word) = cell { of_word[word] } else { of_empty };
                return Ok(Column::Categories(raw.cells.iter().map(of_cell).collect()));
            }
        }
        Ok(Column::Numbers(raw.cells.into_numbers()))
    }

    /// A column of one row.
    pub fn value(&self, value: Value) -> Result<Column> {
        let text = || match value {
            Value::Number(value) if value.is_nan() => Cow::Borrowed(""),
            Value::Number(value) => Cow::Owned(number::as_label(value)),
            Value::Text(text) => tidy(text),
            Value::Vector(_) => Cow::Borrowed(""),
        };
        let number = match (&self.feature.kind, value) {
            (Kind::Vector(kind), Value::Vector(entries)) => {
                embeddings::check(entries.iter().copied(), kind.width())?;
                return Ok(Column::Vectors(Vectors::new(kind.width(), entries.to_vec())));
            }
            (_, Value::Vector(_)) => {
                return Err(Error::input(format!("{} takes one value, but got a list", quoted(&self.feature.name)))
                    .help("give each row on its own"));
            }
            (Kind::Vector(_) | Kind::Date(_), _) => {
                let cell = (self.feature.name.clone(), Values::Texts([text()].into_iter().collect()));
                let (mut columns, context) = memory::raw_columns(vec![cell], self.spelling)?;
                return self.column(columns.remove(0), &context);
            }
            (Kind::Category(categories), _) => {
                return Ok(Column::Categories(vec![self.code(categories, &text(), None)]));
            }
            (Kind::Ordered(levels), _) => {
                let cell = text();
                let index =
                    || LabelIndex::new(levels.iter().map(String::as_str), Matching::Lenient, self.spelling.case);
                let exact = levels.iter().position(|level| *level == cell).map(|level| level as f64);
                exact
                    .or_else(|| feature::level_of(&cell, &index(), &self.na))
                    .ok_or_else(|| feature::no_level(&cell, levels))?
            }
            (Kind::Number(_), Value::Number(value)) => self.checked(Some(value), &text)?,
            (Kind::Number(_), Value::Text(_)) if self.na.among_numbers(&text()) => f64::NAN,
            (Kind::Number(style), Value::Text(_)) => {
                let cell = text();
                let parts = number::split_unit(&cell).filter(|parts| units::are_same(parts.1, &style.unit));
                let parse = |decimal| number::parse(parts.map_or(&*cell, |parts| parts.0).as_bytes(), decimal);
                let number = parse(style.decimal).or_else(|| parse(Some(Decimal::Point)));
                let number = number.filter(|it| it.unit.is_empty() || style.unit.is_empty() || it.unit == style.unit);
                self.checked(number.map(|number| number.value), &text)?
            }
        };
        Ok(Column::Numbers(vec![number]))
    }

    fn checked<'t>(&self, value: Option<f64>, text: &dyn Fn() -> Cow<'t, str>) -> Result<f64> {
        match value {
            Some(value) if value.is_nan() || self.na.numbers.contains(&value) => Ok(f64::NAN),
            Some(value) if value.abs() <= LARGEST_NUMBER => Ok(value + 0.0),
            _ => {
                let (name, text) = (quoted(&self.feature.name), quoted(&text()));
                Err(Error::input(format!("{name} takes a finite number, written as in training, but got {text}")))
            }
        }
    }

    fn code(&self, categories: &'a Categories, text: &str, decimal: Option<Decimal>) -> u32 {
        let Categories { values, numeric, has_missing, matching } = categories;
        let value = |label: &str| numeric.then(|| matching::value(label, None)).flatten().unwrap_or(0.0);
        let sought = value(text);
        let found =
            search(values, |known| value(known).total_cmp(&sought).then_with(|| known.cmp(text))).or_else(|| {
                if self.na.among_labels(text) {
                    return has_missing.then_some(values.len() as u32);
                }
                let index = self.index.get_or_init(|| LabelIndex::new(values.iter(), *matching, self.spelling.case));
                index.find(text, decimal.or(self.spelling.decimal))
            });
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
