//! Values that stand for none: a code such as -200, and the place 0,0.

use super::{MOST_LISTED, Warning};
use crate::{
    assess::wording::{counted, listed_up_to, toml_list, toml_string},
    data::dataset::{
        Dataset, EVERY_COLUMN,
        missing_codes::{self, MissingCode},
    },
};

pub fn missing_code(dataset: &Dataset) -> Option<Warning> {
    let codes = [missing_codes::in_target(dataset), missing_codes::in_features(dataset)].concat();
    let places = (dataset.places_at_zero > 0).then(|| {
        let rows = counted(dataset.places_at_zero, "row");
        format!("The location is 0,0 in {rows}, far from all other places, and counts as missing there.")
    });
    if codes.is_empty() {
        return Some(Warning {
            message: places?,
            advice: "Fill in those places. If they are unknown, mute this.",
            fix: None,
        });
    }
    let clause = |code: &MissingCode| format!("\"{}\" is {} in {}", code.column, code.value, counted(code.rows, "row"));
    let about_codes = format!(
        "{}, far from the column's other values. Such a value is usually a code for a missing one, but it is \
         being used as a measurement.",
        listed_up_to(MOST_LISTED, codes.iter().map(clause)),
    );
    Some(Warning {
        message: [about_codes].into_iter().chain(places).collect::<Vec<_>>().join(" "),
        advice: "If it means that the value is unknown, declare it missing. If it is real, or has a meaning such as no \
                 signal, mute this.",
        fix: Some(declaring(dataset, &codes)),
    })
}

/// The line that adds these codes to the missing values that the experiment has.
fn declaring(dataset: &Dataset, codes: &[MissingCode]) -> String {
    let mut by_column = dataset.missing_values_by_column.clone();
    let in_all = &dataset.schema.spelling.missing_values;
    by_column.extend((!in_all.is_empty()).then(|| (EVERY_COLUMN.to_owned(), in_all.clone())));
    for MissingCode { column, value, .. } in codes {
        match by_column.iter_mut().find(|(name, _)| name == column) {
            Some((_, values)) => values.push(value.clone()),
            None => by_column.push((column.clone(), vec![value.clone()])),
        }
    }
    let entries = by_column.iter().map(|(name, values)| format!("{} = {}", toml_string(name), toml_list(values)));
    format!("data.missing_values = {{ {} }}", entries.collect::<Vec<_>>().join(", "))
}
