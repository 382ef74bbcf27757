//! Decides what a column holds: the first rule that applies to its profile does. The training rows decide, and the
//! test rows must then fit.

use std::{borrow::Cow, cell::OnceCell};

use super::{
    Content, Context, DataOptions, Declared, FixableError, Kind, Profile, Raw, Unusable,
    kinds::{category, date::Dates, ordinal::Levels, series, sparse, text, vector},
    usable,
};
use crate::{
    Error, Result,
    data::{
        sample::Column,
        table::{Categorical, Cell, Dtype, quoted},
    },
};

/// What a column is to be read as.
enum Decision {
    Number,
    Ordinal(Levels),
    Category,
    Date,
    Vector { width: usize },
    Sparse { width: usize },
    Text,
    Series,
    LeftOut(Unusable),
}

/// A column that no rule applies to is a category.
const RULES: [fn(&ColumnFacts) -> Option<Decision>; 7] = [declared, lists, empty, typed, identifier, numbers, strings];

/// A column that may become a feature.
struct ColumnFacts<'a> {
    raw: &'a Raw,
    declared: &'a Declared,
    context: &'a Context,
    /// It looks at every distinct cell, which the first rules do not need.
    profile: OnceCell<Profile>,
}

impl ColumnFacts<'_> {
    fn decide(&self) -> Decision {
        RULES.iter().find_map(|rule| rule(self)).unwrap_or(Decision::Category)
    }

    fn profile(&self) -> &Profile {
        self.profile.get_or_init(|| Profile::of(self.raw, None, self.context))
    }

    /// Whether the user has not named it, so that it may be left out.
    fn is_optional(&self) -> bool {
        *self.declared == Declared::IfUsable
    }

    fn may_be_id(&self) -> bool {
        self.is_optional() && usable::is_named_as_id(self.raw.name())
    }
}

fn declared(column: &ColumnFacts) -> Option<Decision> {
    match column.declared {
        Declared::Category => Some(Decision::Category),
        Declared::Ordered(levels) => Some(Decision::Ordinal(Levels(levels.clone()))),
        Declared::Text => Some(Decision::Text),
        Declared::Series if vector::may_hold_lists(column.raw) => Some(Decision::Series),
        Declared::Series => Some(Decision::Number),
        Declared::Named | Declared::Cyclic | Declared::IfUsable => None,
    }
}

fn lists(column: &ColumnFacts) -> Option<Decision> {
    match column.raw.heading.dtype {
        Dtype::Sparse(width) => return Some(Decision::Sparse { width }),
        Dtype::NestedLists if column.is_optional() => return Some(Decision::LeftOut(Unusable::Nested)),
        Dtype::NestedLists => return Some(Decision::Series),
        _ => {}
    }
    let usual = vector::usual_length(column.raw, column.context)?;
    let is_vector_text = usual.fits_most_values && usual.entries > 1;
    if !column.raw.heading.dtype.is_vectors() && !is_vector_text {
        return None;
    }
    // Lists of many lengths are tags or the like.
    let is_usable = !column.is_optional() || (usual.fits_most_values && usual.fills_most_rows);
    Some(if is_usable { Decision::Vector { width: usual.entries } } else { Decision::LeftOut(Unusable::Nested) })
}

fn empty(column: &ColumnFacts) -> Option<Decision> {
    (column.profile().content == Content::Nothing).then_some(Decision::LeftOut(Unusable::Empty))
}

/// The file's own type. Ordered numbers stay numbers, which keeps their order.
fn typed(column: &ColumnFacts) -> Option<Decision> {
    let heading = &column.raw.heading;
    let are_codes = heading.categorical == Some(Categorical::Unordered) && column.profile().content != Content::Text;
    match heading.dtype {
        Dtype::Days => Some(Decision::Date),
        Dtype::Labels => Some(Decision::Category),
        _ if are_codes && !column.may_be_id() && *column.declared != Declared::Cyclic => Some(Decision::Category),
        _ => None,
    }
}

/// Identifiers that could not be read as numbers. The others are told by their values.
fn identifier(column: &ColumnFacts) -> Option<Decision> {
    let is_unreadable = || match column.profile().content {
        Content::MostlyNumbers => true,
        Content::Numbers => column.raw.cells.words().iter().any(usable::is_long_id),
        Content::Nothing | Content::Text => false,
    };
    (column.may_be_id() && is_unreadable()).then_some(Decision::LeftOut(Unusable::Identifier))
}

fn numbers(column: &ColumnFacts) -> Option<Decision> {
    // No quantity is written 0231.
    let is_code = |word: &str| word.len() > 1 && word.starts_with('0') && word.bytes().all(|it| it.is_ascii_digit());
    let mut words = column.raw.cells.words().iter().zip(&column.profile().counts);
    let holds_codes = column.raw.heading.dtype == Dtype::Strings && words.any(|(word, &n)| n > 0 && is_code(word));
    (column.profile().content != Content::Text && !holds_codes).then_some(Decision::Number)
}

/// Dates, free text, names and the like.
fn strings(column: &ColumnFacts) -> Option<Decision> {
    let ColumnFacts { raw, context, .. } = column;
    let profile = column.profile();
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
    match usable::as_text(raw.name(), &texts, filled, is_mixed)? {
        reason if column.is_optional() => Some(Decision::LeftOut(reason)),
        Unusable::Dates => Some(Decision::Date),
        _ => None,
    }
}

/// Whether a column that a run would leave out as free text holds sentences, and no names or addresses.
pub fn is_prose(raw: &Raw, context: &Context) -> bool {
    let column = ColumnFacts { raw, declared: &Declared::IfUsable, context, profile: OnceCell::new() };
    // Most columns hold numbers, which need no second profile.
    raw.cells.words().len() > 1
        && matches!(column.decide(), Decision::LeftOut(Unusable::FreeText))
        && !usable::holds_names(raw.name(), raw.cells.words())
}

/// The kind of a column. All but numbers are encoded once no more rows are dropped.
pub enum Inferred {
    /// Its cells have been made numbers.
    Numbers(Kind),
    Category,
    Vector {
        width: usize,
    },
    Sparse {
        width: usize,
    },
    Text,
    Series,
    LeftOut(Unusable),
}

/// Decides the column's kind, and parses it if that is held as numbers.
pub fn infer(
    raw: &mut Raw,
    declared: &Declared,
    options: &DataOptions,
    context: &Context,
) -> Result<Inferred, FixableError> {
    let column = ColumnFacts { raw, declared, context, profile: OnceCell::new() };
    let decision = column.decide();
    let is_optional = column.is_optional();
    let profile = column.profile.into_inner();
    Ok(match decision {
        Decision::Number => {
            let profile = profile.unwrap_or_else(|| Profile::of(raw, None, context));
            let style = profile.parse(raw, context, ", or list the column under data.categorical or data.exclude")?;
            let rows = context.training_rows();
            let unusable =
                || usable::as_numbers(raw.name(), &raw.cells.numbers()[..rows], &context.row_numbers[..rows]);
            is_optional.then(unusable).flatten().map_or(Inferred::Numbers(Kind::Number(style)), Inferred::LeftOut)
        }
        Decision::Ordinal(levels) => {
            levels.parse(raw, context)?;
            Inferred::Numbers(Kind::Ordered(levels))
        }
        Decision::Date if *declared == Declared::Cyclic => {
            Inferred::Numbers(Kind::LocalTime(Dates { order: options.date_order }.parse(raw, context)?))
        }
        Decision::Date => Inferred::Numbers(Kind::Date(Dates { order: options.date_order }.parse(raw, context)?)),
        Decision::Category => Inferred::Category,
        Decision::Vector { width } => Inferred::Vector { width },
        Decision::Sparse { width } => Inferred::Sparse { width },
        Decision::Text => Inferred::Text,
        Decision::Series => Inferred::Series,
        Decision::LeftOut(reason) if is_optional => Inferred::LeftOut(reason),
        // Nothing else leaves out a column that was named.
        Decision::LeftOut(_) => {
            let error = Error::input(format!("column {} has no values", quoted(raw.name())));
            return Err(error.help("take it out of the features").key("data.features", Some(raw.name())).into());
        }
    })
}

impl Inferred {
    /// Why the column is no feature, if it is none.
    pub fn left_out(&self) -> Option<Unusable> {
        if let Self::LeftOut(reason) = self { Some(*reason) } else { None }
    }

    /// The feature's kind and its column, unless it is left out.
    pub fn encode(self, raw: Raw, context: &Context) -> Result<Option<(Kind, Column)>, FixableError> {
        Ok(match self {
            Self::LeftOut(_) => None,
            Self::Numbers(kind) => Some((kind, Column::Numbers(raw.cells.into_numbers()))),
            Self::Category => Some(category::fit(raw, context)?),
            Self::Vector { width } => Some(vector::fit(raw, width, context)?),
            Self::Sparse { width } => Some(sparse::fit(&raw, width, context)?),
            Self::Text => Some(text::fit(&raw)),
            Self::Series => Some(series::fit(&raw, context)?),
        })
    }
}
