//! Reads the `[search]` table.

use super::{
    MAX_CANDIDATES,
    field::{Field, Fields},
    named::Weighing,
};
use crate::{
    basics::{Error, Result, nearest_name},
    settings::Grid,
};

/// All of the grid that names no feature.
pub fn grid(fields: Fields) -> Result<Grid> {
    Ok(Grid {
        preset: fields.optional("search.preset", Field::word)?.unwrap_or_default(),
        k: fields.optional("search.k", ks)?.unwrap_or_default(),
        scaling: fields.choices("search.scaling", Field::word)?,
        distance: fields.choices("search.distance", Field::word)?,
        selection: fields.choices("search.selection", Field::word)?,
        categories: fields.choices("search.categories", Field::word)?,
        projection: fields.choices("search.projection", Field::word)?,
        adjustment: fields.choices("search.adjustment", Field::word)?,
        pca: fields.choices("search.pca", |field| field.unless_none(|field| field.whole(1)))?,
        weights: fields.choices("search.weights", Field::word)?,
        average: fields.choices("search.average", Field::word)?,
        target_scale: fields.choices("search.target_scale", Field::word)?,
        class_weights: fields.choices("search.class_weights", Field::word)?,
        threshold: fields.choices("search.threshold", |field| field.unless_none(Field::number))?,
        ties: fields.optional("search.ties", Field::word)?.unwrap_or_default(),
        vote_ties: fields.optional("search.vote_ties", Field::word)?.unwrap_or_default(),
        ..Grid::default()
    })
}

pub fn feature_sets(field: Field) -> Result<Vec<(String, Vec<String>)>> {
    field.entries(r#"{ size = ["rooms", "area"] }"#, |columns| columns.filled_list(Field::label))
}

pub fn weighing(field: Field) -> Result<Weighing> {
    if field.value.is_str() {
        return field.word().map(Weighing::Method);
    }
    field.entries("{ area = 2, rooms = 0.5 }", Field::number).map(Weighing::Factors)
}

fn ks(field: Field) -> Result<Vec<usize>> {
    if field.value.is_table() {
        return range(field);
    }
    let mut ks = field
        .filled_list(|k| k.whole(1))
        .map_err(|error| error.help("write 9, or [1, 3, 11], or { from = 1, to = 40, step = 1 }"))?;
    let mut seen = std::collections::BTreeSet::new();
    ks.retain(|&k| seen.insert(k));
    Ok(ks)
}

fn range(field: Field) -> Result<Vec<usize>> {
    const PARTS: [&str; 3] = ["from", "to", "step"];
    const FORM: &str = "write a range as { from = 1, to = 40, step = 1 }";
    let entries = field.entries("{ from = 1, to = 40 }", |part| part.whole(1))?;
    if let Some((stray, _)) = entries.iter().find(|entry| !PARTS.contains(&entry.0.as_str())) {
        let help = nearest_name(stray, PARTS).map_or(FORM.to_owned(), |near| format!("did you mean {near}?"));
        return Err(Error::input(format!("unknown key \"{stray}\" in a range")).key(field.key, Some(stray)).help(help));
    }
    let [from, to, step] = PARTS.map(|part| entries.iter().find(|entry| entry.0 == part).map(|entry| entry.1));
    let (from, step) = (from.unwrap_or(1), step.unwrap_or(1));
    let error = match to {
        None => Error::input("this range has no end").help(FORM),
        Some(to) if from > to => Error::input(format!("this range is empty: {from} is above {to}")).help(FORM),
        Some(to) if (to - from) / step >= MAX_CANDIDATES => {
            Error::input(format!("K from {from} to {to} makes more than {MAX_CANDIDATES} candidates"))
                .help("end the range sooner, or give it a step")
        }
        Some(to) => return Ok((from..=to).step_by(step).collect()),
    };
    Err(field.fault(error))
}
