//! The `[[predict]]` rows.

use crate::{
    basics::Result,
    dataset::{Schema, Value},
    sample::Features,
    settings::field::Field,
};

/// Each row's columns and values. A value is a float or a string.
pub fn rows(field: Field) -> Result<Vec<Vec<(String, toml::Value)>>> {
    field.list(|row| {
        row.entries("{ rooms = 3 }", |cell| match *cell.value {
            toml::Value::Integer(whole) => Ok((whole as f64).into()),
            toml::Value::Float(number) => Ok(number.into()),
            toml::Value::Array(_) => Err(cell.expected("one value").help("write one [[predict]] for each row")),
            _ => cell.label().map(toml::Value::from),
        })
    })
}

/// The rows, encoded by this schema.
pub fn encoded_rows(field: Field, schema: &Schema) -> Result<Vec<Features>> {
    fn value_of(cell: &toml::Value) -> Value<'_> {
        cell.as_float().map_or(Value::Text(cell.as_str().unwrap_or_default()), Value::Number)
    }
    let encode = |(index, row): (usize, &Vec<(String, toml::Value)>)| {
        let values: Vec<_> = row.iter().map(|(name, cell)| (name.as_str(), value_of(cell))).collect();
        schema.encode_row(&values).map_err(|error| {
            let item = error.key_at_fault().and_then(|(_, item)| item).map(str::to_owned);
            error.key(&format!("predict.{index}"), item.as_deref())
        })
    };
    rows(field)?.iter().enumerate().map(encode).collect()
}
