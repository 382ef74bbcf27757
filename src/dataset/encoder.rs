//! Turns new values of one feature into its numbers or codes.

use std::{borrow::Cow, cmp::Ordering, sync::OnceLock};

use super::{
    Categories, Feature, Kind, Matching, Spelling, Value, Values,
    context::{Context, Raw},
    embeddings, feature,
    matching::{self, LabelIndex},
    memory,
    missing::NaValues,
    numbers::Profile,
    times, units,
};
use crate::{
    Error, Result,
    sample::{Column, LARGEST_NUMBER, UNSEEN, Vectors},
    table::{
        self, Cell, Decimal, Holds, Reading, Texts,
        names::{quoted, tidy},
        number,
    },
};

/// Encodes the values of one feature.
pub struct Encoder<'a> {
    feature: &'a Feature,
    spelling: &'a Spelling,
    pub na: NaValues,
    /// A category's labels, indexed when a value first fails to match as it is spelled.
    index: OnceLock<LabelIndex<'a>>,
}

impl<'a> Encoder<'a> {
    pub fn new(feature: &'a Feature, spelling: &'a Spelling) -> Self {
        let literal = matches!(&feature.kind, Kind::Category(categories) if categories.matching == Matching::Literal);
        let listed = spelling.missing_values.iter().filter(|_| !literal).chain(&feature.missing_values);
        Self { feature, spelling, na: NaValues::new(listed, literal, spelling.decimal), index: OnceLock::new() }
    }

    pub fn column(&self, mut raw: Raw, context: &Context) -> Result<Column> {
        raw.set_na(self.na.clone());
        Ok(match &self.feature.kind {
            Kind::Vector(kind) => Column::Vectors(embeddings::vectors(raw, kind.width(), context)?),
            _ if raw.heading.holds.is_vectors() => return Err(table::nested(raw.name())),
            Kind::Date(_) if raw.heading.holds == Holds::Days => {
                let days = Profile::of(&raw, None, context).into_numbers(raw, context, "");
                Column::Numbers(days.map_err(|it| it.error)?.0)
            }
            _ if raw.heading.holds == Holds::Days => {
                let cause = format!("{} holds dates, but the model did not learn it as dates", quoted(raw.name()));
                return Err(Error::input(cause).help("give it as in training, or train again"));
            }
            Kind::Date(order) => Column::Numbers(times::days(raw, *order, context)?.0),
            Kind::Number(style) if raw.heading.holds == Holds::Durations && style.unit != units::SECONDS => {
                let cause =
                    format!("{} holds durations, but the model learned it as other numbers", quoted(raw.name()));
                return Err(Error::input(cause).help("give it as numbers in the unit of training, or train again"));
            }
            Kind::Number(style) => {
                if raw.reading == Reading::Text {
                    raw.reading = Reading::Numbers { decimal: style.decimal, unit: "" };
                }
                let profile = Profile::of(&raw, Some(&style.unit), context);
                Column::Numbers(profile.into_numbers(raw, context, ", and train again").map_err(|it| it.error)?.0)
            }
            Kind::Ordered(levels) => Column::Numbers(feature::ordered(raw, levels, context)?),
            Kind::Category(categories) => {
                raw.cells.spell_numbers();
                let code = |text: &str| self.code(categories, text, context.given_decimal);
                let of_word: Vec<u32> = (0..raw.cells.words().len()).map(|word| code(&raw.word(word))).collect();
                let of_empty = code("");
                let of_cell = |cell| if let Cell::Word(word) = cell { of_word[word] } else { of_empty };
                Column::Categories(raw.cells.iter().map(of_cell).collect())
            }
        })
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
                let (raw, places) = (memory::raw_columns(vec![cell])?.0.remove(0), memory::places());
                return self.column(raw, &Context::new(self.spelling, &places, 1));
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
            _ => Err(Error::input(format!(
                "{} takes a finite number, written as in training, but got {}",
                quoted(&self.feature.name),
                quoted(&text())
            ))),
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
