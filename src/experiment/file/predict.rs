//! The `[[predict]]` rows.

use crate::{
    basics::Result,
    data::{
        dataset::{Schema, Value},
        sample::Features,
    },
    knn::settings::field::Field,
};

/// A value of a row, which owns what a [`Value`] borrows.
pub enum OwnedValue {
    Number(f64),
    Text(String),
    Vector(Vec<f64>),
}

/// Each row's columns and values.
pub fn rows(field: Field) -> Result<Vec<Vec<(String, OwnedValue)>>> {
    field.list(|row| {
        row.entries("{ rooms = 3 }", |cell| match *cell.value {
            toml::Value::Integer(whole) => Ok(OwnedValue::Number(whole as f64)),
            toml::Value::Float(number) => Ok(OwnedValue::Number(number)),
            // The channels of a series, as a cell of a table holds them.
            toml::Value::Array(ref items) if items.first().is_some_and(toml::Value::is_array) => {
                Ok(OwnedValue::Text(cell.value.to_string()))
            }
            toml::Value::Array(_) => cell
                .list(Field::number)
                .map(OwnedValue::Vector)
                .map_err(|_| cell.expected("one value or a vector").help("write one [[predict]] for each row")),
            _ => cell.label().map(OwnedValue::Text),
        })
    })
}

/// The rows, encoded by this schema.
pub fn encoded_rows(field: Field, schema: &Schema) -> Result<Vec<Features>> {
    fn value_of(cell: &OwnedValue) -> Value<'_> {
        match cell {
            OwnedValue::Number(number) => Value::Number(*number),
            OwnedValue::Text(text) => Value::Text(text),
            OwnedValue::Vector(entries) => Value::Vector(entries),
        }
    }
    let encode = |(index, row): (usize, &Vec<(String, OwnedValue)>)| {
        let values: Vec<_> = row.iter().map(|(name, cell)| (name.as_str(), value_of(cell))).collect();
        schema.encode_row_unplaced(&values).map_err(|error| {
            let item = error.key_at_fault().and_then(|(_, item)| item).map(str::to_owned);
            error.key(&format!("predict.{index}"), item.as_deref())
        })
    };
    rows(field)?.iter().enumerate().map(encode).collect()
}
