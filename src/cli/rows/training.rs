//! A model's training rows, as cells of records.

use ksweep::{
    dataset::{Feature, Kind},
    model::Training,
    sample::Column,
};

use super::records::{Cell, Record};

/// Adds a training row's features, unscaled. Numbers are written without their units, so that programs can read them.
pub fn push_features(record: &mut Record, training: &Training, index: u32) {
    for (feature, column) in training.schema.features.iter().zip(&training.features.columns) {
        if let Kind::Date(_) | Kind::Vector(_) = feature.kind {
            let shown = feature.show(column, index);
            let text = if shown.is_empty() { Cell::Missing } else { Cell::Text(&shown) };
            record.push(shown.parse().map_or(text, Cell::Number));
        } else {
            record.push(original(feature, column, index as usize));
        }
    }
}

fn original<'a>(feature: &'a Feature, column: &Column, row: usize) -> Cell<'a> {
    let text = match (&feature.kind, column) {
        (Kind::Ordered(levels), Column::Numbers(values)) if !values[row].is_nan() => {
            levels.get(values[row] as usize).map(String::as_str)
        }
        (Kind::Category(categories), Column::Categories(codes)) => categories.values.get(codes[row] as usize),
        (_, Column::Numbers(values)) => return Cell::Number(values[row]),
        _ => None,
    };
    text.map_or(Cell::Missing, Cell::Text)
}
