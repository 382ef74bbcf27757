//! A quantity, perhaps with a unit.

use serde::{Deserialize, Serialize};

use super::{FeatureKind, KindMethods, Storage};
use crate::{
    Error, Result,
    data::{
        dataset::{Context, DecimalEvidence, Encoder, Profile, Raw, Value, units},
        sample::{Column, LARGEST_NUMBER},
        table::{
            Decimal, Dtype, Reading,
            number::{self, shortest},
            quoted,
        },
    },
};

/// How a column's numbers were written.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct NumberStyle {
    /// The decimal mark, if the file showed one.
    pub decimal: Option<Decimal>,
    /// A currency sign, `%`, or a word such as `kg`; empty for plain numbers.
    pub unit: String,
}

impl NumberStyle {
    /// The number with its unit, such as `$160` or `92%`.
    pub fn with_unit(&self, value: f64) -> String {
        let sign = if value < 0.0 { "-" } else { "" };
        match self.unit.as_str() {
            "" => shortest(value),
            // Through text, as 0.07 * 100 is 7.000000000000001.
            "%" => format!("{}%", shortest(format!("{value}e2").parse().unwrap_or(value * 100.0))),
            unit if unit.starts_with(char::is_alphabetic) && !unit.ends_with('$') || unit.starts_with('°') => {
                format!("{} {unit}", shortest(value))
            }
            unit => format!("{sign}{unit}{}", shortest(value.abs())),
        }
    }
}

impl KindMethods for NumberStyle {
    fn feature_kind(&self) -> FeatureKind {
        FeatureKind::Number
    }

    fn storage(&self) -> Storage {
        Storage::Numbers
    }

    fn describe(&self) -> String {
        if self.unit.is_empty() { "number".to_owned() } else { format!("number ({})", self.unit) }
    }

    fn number_style(&self) -> Option<&NumberStyle> {
        Some(self)
    }

    fn read(&self, mut raw: Raw, _: &Encoder, context: &Context) -> Result<Column> {
        if raw.heading.dtype == Dtype::Durations && self.unit != units::SECONDS {
            let name = quoted(raw.name());
            return Err(Error::input(format!("{name} holds durations, but the model learned it as other numbers"))
                .help("give it as numbers in the unit of training, or train again"));
        }
        if raw.reading == Reading::Text {
            // As in a file, the cells may show another decimal mark than training had.
            let shown = DecimalEvidence::of_words(&raw.cells, &raw.na).decimal();
            raw.reading = Reading::Numbers { decimal: shown.or(self.decimal), unit: "" };
        }
        Profile::of(&raw, Some(&self.unit), context).parse(&mut raw, context, ", and train again")?;
        Ok(Column::Numbers(raw.cells.into_numbers()))
    }

    fn read_value(&self, value: Value, encoder: &Encoder) -> Option<Column> {
        let number = match value {
            Value::Number(number) => number,
            Value::Text("") => f64::NAN,
            Value::Text(text) if self.decimal != Some(Decimal::Comma) && !text.contains(',') => {
                number::parse(text.as_bytes(), Some(Decimal::Point)).filter(|number| number.unit.is_empty())?.value
            }
            Value::Text(_) | Value::Vector(_) => return None,
        };
        let number = if number.is_nan() || encoder.na.numbers.contains(&number) { f64::NAN } else { number + 0.0 };
        (number.is_nan() || number.abs() <= LARGEST_NUMBER).then(|| Column::Numbers(vec![number]))
    }

    fn write(&self, column: &Column, row: u32, each: &mut dyn FnMut(Value)) {
        each(Value::Number(column.number(row, 0)));
    }

    fn show(&self, column: &Column, row: u32) -> String {
        self.with_unit(column.number(row, 0))
    }
}
