//! Turns new values of one feature into its numbers or codes. A single value is read as a column of one row.

use std::{borrow::Cow, sync::OnceLock};

use super::{Context, Feature, LabelIndex, NaValues, Raw, Spelling, Value};
use crate::{
    Error, Result,
    data::{
        sample::Column,
        table::{self, number, quoted, tidy},
    },
};

/// Encodes the values of one feature.
pub struct Encoder<'a> {
    pub(super) feature: &'a Feature,
    pub(super) spelling: &'a Spelling,
    pub(super) na: NaValues,
    /// A category's labels, indexed when a value first fails to match as it is spelled.
    pub(super) labels: OnceLock<LabelIndex>,
}

impl<'a> Encoder<'a> {
    pub fn new(feature: &'a Feature, spelling: &'a Spelling) -> Self {
        Self { feature, spelling, na: feature.na_values(spelling), labels: OnceLock::new() }
    }

    pub fn column(&self, mut raw: Raw, context: &Context) -> Result<Column> {
        if self.feature.kind.takes(raw.heading.dtype) {
            raw.set_na(self.na.clone());
            self.feature.kind.read(raw, self, context)
        } else if raw.heading.dtype.is_vectors() {
            Err(table::nested(raw.name()))
        } else {
            let name = quoted(&self.feature.name);
            Err(Error::input(format!("{name} holds dates, but the model did not learn it as dates"))
                .help("give it as in training, or train again"))
        }
    }

    /// A column of one row. An error has no place.
    pub fn value(&self, value: Value) -> Result<Column> {
        self.feature.kind.read_value(value, self).map_or_else(|| self.value_as_column(value), Ok)
    }

    fn value_as_column(&self, value: Value) -> Result<Column> {
        let raw = Raw::of_value(&self.feature.name, value)?;
        if !self.feature.kind.takes(raw.heading.dtype) {
            return Err(Error::input(format!("{} takes one value, but got a list", quoted(&self.feature.name)))
                .help("give each row on its own"));
        }
        self.column(raw, &Context::of_value(self.spelling))
    }

    /// The word that a value is in a column of labels, unless it is a vector.
    pub(super) fn label_of<'v>(&self, value: Value<'v>) -> Option<Cow<'v, str>> {
        match value {
            Value::Number(number) if number.is_nan() || self.na.numbers.contains(&number) => Some("".into()),
            Value::Number(number) => Some(number::as_label(number).into()),
            Value::Text(text) => Some(tidy(text)),
            Value::Vector(_) => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::dataset::{DataOptions, Dataset, Values};

    #[test]
    fn the_fast_path_of_each_kind_agrees_with_a_column_of_one_row() {
        let column = |name: &str, cells: [&str; 3]| (name.to_owned(), Values::Texts(cells.into_iter().collect()));
        let columns = vec![
            column("y", ["a", "b", "a"]),
            column("whole", ["1", "2", "3"]),
            column("point", ["1.5", "2", ""]),
            column("comma", ["1,5", "2", "3"]),
            column("cost", ["$1.50", "$2", "$3"]),
            column("town", ["Ulm", "2", ""]),
            column("zone", ["1", "2", "-200"]),
            column("size", ["S", "2", "L"]),
            column("e", ["[1, 2]", "[3, 4]", "[5, 6]"]),
        ];
        let mut options =
            DataOptions { target: "y".into(), categorical: vec!["zone".into()], ..DataOptions::default() };
        options.ordered = vec![("size".into(), ["S", "2", "-200", "L"].map(String::from).into())];
        options.spelling.missing_values = vec!["-200".into(), "none".into()];
        options.features = Some(columns[1..].iter().map(|column| column.0.clone()).collect());
        let schema = Dataset::from_table(columns, options).unwrap().schema;

        let texts =
            "| |2|2.0| 2 |-0|1.5|1,5|1.234|1,234|1 234|$2|2 €|5%|1e400|inf|-200|-200.0|NA|None|ulm|Ulm|s|L|[1 2]";
        let numbers = [2.0, -0.0, 1.5, -200.0, 1e101, f64::NAN, f64::INFINITY].map(Value::Number);
        let vectors = [&[1.0, 2.0][..], &[1.0], &[], &[f64::NAN; 2]].map(Value::Vector);
        let mut taken = 0;
        for value in texts.split('|').map(Value::Text).chain(numbers).chain(vectors) {
            for encoder in schema.encoders() {
                let Some(fast) = encoder.feature.kind.read_value(value, &encoder) else { continue };
                let slow = encoder.value_as_column(value).map(|column| Vec::from_iter(column.words(0)));
                assert_eq!(Ok(Vec::from_iter(fast.words(0))), slow, "{value:?} in {}", encoder.feature.name);
                taken += 1;
            }
        }
        assert!(taken > 100, "{taken}");
    }
}
