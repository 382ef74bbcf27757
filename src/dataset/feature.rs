//! A column becomes a feature, or is left out.

use std::borrow::Cow;

use super::{
    Feature, Kind, Unusable,
    context::{Context, Raw},
    labels::{self, Finder},
    marks::Marks,
    numbers::{Content, Profile},
    refusal::{Refusable, Refusal, Remedy},
    roles::Demand,
    usable,
};
use crate::{
    Error,
    sample::Column,
    table::{
        Cell, Holds, limits,
        names::{listed, quoted},
    },
};

/// A column whose kind is known. Categories wait for their codes until no more rows are dropped.
pub enum Judged {
    Numbers(Feature, Vec<f64>),
    Labels(Box<Raw>),
    LeftOut(Unusable),
}

const OTHER_WAYS_OUT: &str = ", or list the column under data.categorical or data.exclude";

pub fn judge(raw: Raw, demand: &Demand, context: &Context, first_file_rows: usize) -> Refusable<Judged> {
    let name = raw.name().to_owned();
    match demand {
        Demand::Category => return Ok(Judged::Labels(Box::new(raw))),
        Demand::Ordered(levels) => {
            let values = ordered(raw, levels, context)?;
            return Ok(Judged::Numbers(Feature { name, kind: Kind::Ordered(levels.clone()) }, values));
        }
        Demand::Named | Demand::IfUsable => {}
    }
    let profile = Profile::of(&raw, context);
    let is_optional = *demand == Demand::IfUsable;
    match profile.content {
        Content::Nothing if is_optional => Ok(Judged::LeftOut(Unusable::Empty)),
        Content::Nothing => Err(Error::input(format!("column {} has no values", quoted(&name)))
            .help("take it out of the features")
            .key("data.features", Some(&name))
            .into()),
        _ if raw.heading.holds == Holds::Labels => Ok(Judged::Labels(Box::new(raw))),
        Content::Strays if is_optional && usable::is_named_as_id(&name) => Ok(Judged::LeftOut(Unusable::Identifier)),
        Content::Numbers | Content::Strays => {
            let (values, style) = profile.into_numbers(raw, context, OTHER_WAYS_OUT)?;
            let row_numbers = &context.row_numbers[..first_file_rows];
            Ok(match is_optional.then(|| usable::as_numbers(&name, &values, row_numbers)).flatten() {
                Some(reason) => Judged::LeftOut(reason),
                None => Judged::Numbers(Feature { name, kind: Kind::Number(style) }, values),
            })
        }
        Content::Text => Ok(match is_optional.then(|| unusable_text(&raw, &profile)).flatten() {
            Some(reason) => Judged::LeftOut(reason),
            None => Judged::Labels(Box::new(raw)),
        }),
    }
}

fn unusable_text(raw: &Raw, profile: &Profile) -> Option<Unusable> {
    let is_used = |&word: &usize| !profile.is_missing(word);
    let mut texts: Vec<Cow<str>> = (0..profile.counts.len()).filter(is_used).map(|word| raw.word(word)).collect();
    let mut filled = (0..profile.counts.len()).filter(is_used).map(|word| profile.counts[word] as usize).sum();
    // A typed file's numbers are no words.
    let mut numbers = foldhash::HashSet::default();
    for cell in raw.cells.iter().take_while(|_| profile.number_share > 0.0) {
        if let Cell::Number(value) = cell {
            filled += 1;
            texts.extend(numbers.insert(value.to_bits()).then(|| value.to_string().into()));
        }
    }
    usable::as_text(raw.name(), &texts, filled, profile.number_share)
}

pub fn category(raw: Raw, context: &Context) -> Refusable<(Feature, Column)> {
    let name = raw.name().to_owned();
    let labels = labels::of(raw, context)?;
    if labels.categories.values.len() > limits::CATEGORIES {
        let error = Error::input(format!(
            "column {} has more than {} values, which is ksweep's limit for a category",
            quoted(&name),
            limits::CATEGORIES
        ));
        let reason = format!("{} has too many values", quoted(&name));
        return Err(Refusal::new(
            error.help("leave it out").key("data.features", Some(&name)),
            &name,
            Remedy::Exclude(name.clone()),
            reason,
        ));
    }
    Ok((Feature { name, kind: Kind::Category(labels.categories) }, Column::Categories(labels.codes)))
}

/// Each row's level, counted from 0; NaN where it is missing.
pub fn ordered(mut raw: Raw, levels: &[String], context: &Context) -> crate::Result<Vec<f64>> {
    raw.cells.spell_numbers();
    let finder = Finder::new(levels, context.case);
    let mut of_word = Vec::new();
    for (word, count) in raw.cells.word_counts().into_iter().enumerate() {
        let level = level_of(&raw.word(word), &finder, &context.marks).or((count == 0).then_some(f64::NAN));
        of_word.push(level.ok_or_else(|| {
            let (place, text) = context.first(&raw, |other| other == word);
            no_level(&text, levels).at(place)
        })?);
    }
    Ok(raw.cells.into_numbers(&of_word))
}

/// `None` if the text is neither a level nor missing.
pub fn level_of(text: &str, finder: &Finder, marks: &Marks) -> Option<f64> {
    finder.find(text).map(|level| level as f64).or(marks.hides_label(text).then_some(f64::NAN))
}

pub fn no_level(text: &str, levels: &[String]) -> Error {
    Error::input(format!("{} is none of the levels {}", quoted(text), listed(levels.iter().map(String::as_str))))
        .help("mend it, or add it to data.ordered or data.missing_values")
}
