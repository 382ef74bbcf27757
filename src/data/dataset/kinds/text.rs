//! Free text.

use serde::{Deserialize, Serialize};

use super::{FeatureKind, Kind, KindMethods, Storage};
use crate::{
    Result,
    data::{
        dataset::{Context, Encoder, Raw, Value},
        sample::{Column, Documents},
    },
};

/// The characters that are shown to people.
const SHOWN: usize = 200;

/// Free text. Its terms are weighed by each model, so training learns nothing of it here.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct FreeText;

/// The texts of a training column.
pub fn fit(raw: &Raw) -> (Kind, Column) {
    (Kind::Text(FreeText), column(raw))
}

fn column(raw: &Raw) -> Column {
    let cells = raw.cells.iter().zip(raw.missing_labels());
    Column::Texts(Documents::new(
        cells.map(|(cell, is_missing)| if is_missing { "".into() } else { raw.text(cell) }).collect(),
    ))
}

fn text_of(column: &Column, row: u32) -> &str {
    if let Column::Texts(documents) = column { &documents.texts()[row as usize] } else { "" }
}

impl KindMethods for FreeText {
    fn feature_kind(&self) -> FeatureKind {
        FeatureKind::Text
    }

    fn storage(&self) -> Storage {
        Storage::Texts
    }

    fn describe(&self) -> String {
        "text".to_owned()
    }

    fn read(&self, raw: Raw, _: &Encoder, _: &Context) -> Result<Column> {
        Ok(column(&raw))
    }

    fn write(&self, column: &Column, row: u32, each: &mut dyn FnMut(Value)) {
        each(Value::Text(text_of(column, row)));
    }

    fn show(&self, column: &Column, row: u32) -> String {
        let one_line = text_of(column, row).split_whitespace().collect::<Vec<_>>().join(" ");
        one_line.char_indices().nth(SHOWN).map_or(one_line.clone(), |(end, _)| format!("{}…", &one_line[..end]))
    }

    fn marginal_name(&self, index: usize) -> Option<String> {
        (index == 0).then(|| "number of words".to_owned())
    }
}
