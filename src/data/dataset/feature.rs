//! A column becomes a feature, or is left out.

use std::borrow::Cow;

use super::{
    Content, Context, DataOptions, Declared, Kind, LabelIndex, Matching, NaValues, Profile, Raw, Refusable, Refusal,
    Remedy, Unusable, VectorKind,
    dates::SECONDS_IN_A_DAY,
    embeddings,
    labels::{self, Labels},
    times, usable,
};
use crate::{
    Error,
    data::{
        sample::Column,
        table::{Categorical, Cell, Dtype, limits, listed, quoted},
    },
};

/// The kind of a column. Categories and vectors are encoded once no more rows are dropped.
pub enum Inferred {
    /// Its cells have been made numbers.
    Numbers(Kind),
    Labels,
    /// Lists, which are to have this length.
    Lists(usize),
    LeftOut(Unusable),
}

const OTHER_WAYS_OUT: &str = ", or list the column under data.categorical or data.exclude";

/// The training rows decide a column's kind, and the test rows must then fit it.
pub fn infer(raw: &mut Raw, declared: &Declared, options: &DataOptions, context: &Context) -> Refusable<Inferred> {
    let name = raw.name().to_owned();
    match declared {
        Declared::Category => return Ok(Inferred::Labels),
        Declared::Ordered(levels) => {
            ordered(raw, levels, context)?;
            return Ok(Inferred::Numbers(Kind::Ordered(levels.clone())));
        }
        Declared::Named | Declared::IfUsable => {}
    }
    let is_optional = *declared == Declared::IfUsable;
    if raw.heading.dtype.is_vectors() {
        match embeddings::usual_length(raw, context) {
            // Lists of many lengths are tags or the like.
            Some((_, false)) if is_optional => return Ok(Inferred::LeftOut(Unusable::Nested)),
            Some((width, _)) => return Ok(Inferred::Lists(width)),
            None => {}
        }
    }
    let profile = Profile::of(raw, None, context);
    // No quantity is written 0231.
    let is_code = |word: &str| matches!(word.as_bytes(), [b'0', rest @ ..] if !rest.is_empty() && rest.iter().all(u8::is_ascii_digit));
    let holds_codes = raw.heading.dtype == Dtype::Strings
        && raw.cells.words().iter().zip(&profile.counts).any(|(word, &count)| count > 0 && is_code(word));
    let may_be_id = is_optional && usable::is_named_as_id(&name);
    match profile.content {
        Content::Nothing if is_optional => Ok(Inferred::LeftOut(Unusable::Empty)),
        Content::Nothing => Err(Error::input(format!("column {} has no values", quoted(&name)))
            .help("take it out of the features")
            .key("data.features", Some(&name))
            .into()),
        _ if raw.heading.dtype == Dtype::Days => {
            profile.parse(raw, context, "").map(|_| Inferred::Numbers(Kind::Date(None)))
        }
        _ if raw.heading.dtype == Dtype::Labels => Ok(Inferred::Labels),
        Content::MostlyNumbers if may_be_id => Ok(Inferred::LeftOut(Unusable::Identifier)),
        Content::Numbers if may_be_id && raw.cells.words().iter().any(usable::is_long_id) => {
            Ok(Inferred::LeftOut(Unusable::Identifier))
        }
        Content::Numbers if raw.heading.categorical == Some(Categorical::Unordered) && !may_be_id => {
            Ok(Inferred::Labels)
        }
        Content::Numbers | Content::MostlyNumbers if !holds_codes => {
            let style = profile.parse(raw, context, OTHER_WAYS_OUT)?;
            let (values, rows) = (raw.cells.numbers(), context.training_rows());
            let reason = is_optional.then(|| usable::as_numbers(&name, &values[..rows], &context.row_numbers[..rows]));
            Ok(reason.flatten().map_or(Inferred::Numbers(Kind::Number(style)), Inferred::LeftOut))
        }
        _ => match unusable_text(raw, &profile, context) {
            Some(reason) if is_optional => Ok(Inferred::LeftOut(reason)),
            Some(Unusable::Dates) => {
                Ok(Inferred::Numbers(Kind::Date(times::parse(raw, SECONDS_IN_A_DAY, options.date_order, context)?)))
            }
            _ => Ok(Inferred::Labels),
        },
    }
}

fn unusable_text(raw: &Raw, profile: &Profile, context: &Context) -> Option<Unusable> {
    let used = (0..profile.counts.len()).filter(|&word| profile.counts[word] > 0 && !profile.is_missing(word));
    let mut texts: Vec<Cow<str>> = used.clone().map(|word| raw.word(word)).collect();
    let mut filled = used.map(|word| profile.counts[word] as usize).sum();
    // A typed file's numbers are no words.
    let mut numbers = foldhash::HashSet::default();
    for cell in raw.cells.iter().take(if profile.number_fraction > 0.0 { context.training_rows() } else { 0 }) {
        if let Cell::Number(value) = cell {
            filled += 1;
            texts.extend(numbers.insert(value.to_bits()).then(|| value.to_string().into()));
        }
    }
    let is_mixed = profile.content == Content::Text && profile.number_fraction >= 0.5;
    usable::as_text(raw.name(), &texts, filled, is_mixed)
}

/// The feature's kind and its column, unless it is left out.
pub fn encode(raw: Raw, inferred: Inferred, context: &Context) -> Refusable<Option<(Kind, Column)>> {
    let name = raw.name().to_owned();
    Ok(Some(match inferred {
        Inferred::LeftOut(_) => return Ok(None),
        Inferred::Numbers(kind) => (kind, Column::Numbers(raw.cells.into_numbers())),
        Inferred::Lists(width) => {
            (Kind::Vector(VectorKind::Embedding(width)), Column::Vectors(embeddings::vectors(raw, width, context)?))
        }
        Inferred::Labels => {
            let Labels { categories, codes } = labels::of(raw, context)?;
            if categories.values.len() > limits::CATEGORIES {
                let reason = format!("{} has more than {} values", quoted(&name), limits::CATEGORIES);
                let error = Error::input(format!("column {reason}, which is ksweep's limit for a category"));
                let error = error.help("leave it out").key("data.features", Some(&name));
                return Err(Refusal::new(error, &name, Remedy::Exclude(name.clone()), reason));
            }
            (Kind::Category(categories), Column::Categories(codes))
        }
    }))
}

/// Makes each cell the index of its level.
pub fn ordered(raw: &mut Raw, levels: &[String], context: &Context) -> crate::Result<()> {
    raw.cells.spell_numbers();
    let index = LabelIndex::new(levels.iter().map(String::as_str), Matching::Lenient, context.case);
    let mut of_word = Vec::new();
    for (word, count) in raw.cells.word_counts(0..raw.cells.len()).into_iter().enumerate() {
        let level = level_of(&raw.word(word), &index, &raw.na).or((count == 0).then_some(f64::NAN));
        of_word.push(level.ok_or_else(|| {
            let (place, text) = context.first(raw, |other| other == word);
            no_level(&text, levels).at(place)
        })?);
    }
    raw.cells.replace_words(&of_word);
    Ok(())
}

/// `None` if the text is neither a level nor missing.
pub fn level_of(text: &str, levels: &LabelIndex, na: &NaValues) -> Option<f64> {
    levels.find(text, None).map(f64::from).or(na.among_labels(text).then_some(f64::NAN))
}

pub fn no_level(text: &str, levels: &[String]) -> Error {
    Error::input(format!("{} is not one of the levels {}", quoted(text), listed(levels.iter().map(String::as_str))))
        .help("fix it, or add it to data.ordered or data.missing_values")
}
