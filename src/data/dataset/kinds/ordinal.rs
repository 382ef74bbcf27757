//! Ordered levels, each held as its index.

use serde::{Deserialize, Serialize};

use super::{FeatureKind, KindMethods, Matching, Storage};
use crate::{
    Error, Result,
    data::{
        dataset::{Context, Encoder, LabelIndex, Raw, Value},
        sample::Column,
        table::{listed, quoted},
    },
};

/// The levels, from lowest to highest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Levels(pub(crate) Vec<String>);

impl Levels {
    /// Makes each cell the index of its level.
    pub(crate) fn parse(&self, raw: &mut Raw, context: &Context) -> Result<()> {
        raw.cells.spell_numbers();
        let index = LabelIndex::new(self.names(), Matching::Lenient, context.case);
        let level = |(word, count): (usize, u32)| {
            let text = raw.word(word);
            if let Some(level) = index.find(&text, None) {
                return Ok(level.into());
            } else if count == 0 || raw.na.among_labels(&text) {
                return Ok(f64::NAN);
            }
            let error = Error::input(format!("{} is not one of the levels {}", quoted(&text), listed(self.names())));
            let (place, _) = context.first(raw, |other| other == word);
            Err(place.mark(error.help("fix it, or add it to data.ordered or data.missing_values")))
        };
        let counts = raw.cells.word_counts(0..raw.cells.len());
        let of_word: Vec<f64> = counts.into_iter().enumerate().map(level).collect::<Result<_>>()?;
        raw.cells.replace_words(&of_word);
        Ok(())
    }

    fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.iter().map(String::as_str)
    }

    fn name(&self, column: &Column, row: u32) -> &str {
        self.0.get(column.number(row, 0) as usize).map_or("", String::as_str)
    }
}

impl KindMethods for Levels {
    fn feature_kind(&self) -> FeatureKind {
        FeatureKind::Category
    }

    fn storage(&self) -> Storage {
        Storage::Numbers
    }

    fn describe(&self) -> String {
        format!("ordinal category of {}", self.0.len())
    }

    fn labels(&self) -> Option<Vec<&str>> {
        Some(self.names().collect())
    }

    fn read(&self, mut raw: Raw, _: &Encoder, context: &Context) -> Result<Column> {
        self.parse(&mut raw, context)?;
        Ok(Column::Numbers(raw.cells.into_numbers()))
    }

    fn read_value(&self, value: Value, encoder: &Encoder) -> Option<Column> {
        let text = encoder.label_of(value)?;
        let level = self.names().position(|level| level == text && !text.is_empty())?;
        Some(Column::Numbers(vec![level as f64]))
    }

    fn write(&self, column: &Column, row: u32, each: &mut dyn FnMut(Value)) {
        each(Value::Text(self.name(column, row)));
    }

    fn show(&self, column: &Column, row: u32) -> String {
        self.name(column, row).to_owned()
    }
}
