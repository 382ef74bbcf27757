//! The forms in which values are written. A form is read by the TOML reader and described by the JSON Schema.

use super::{Named, field::Field};
use crate::basics::Result;

/// How a `T` is written.
pub struct Form<T> {
    pub shape: Shape,
    pub read: fn(Field) -> Result<T>,
}

/// A form, as far as an editor needs to know it.
#[derive(Clone, Copy)]
pub enum Shape {
    Text,
    /// Text, or a number or boolean that stands for its spelling.
    Label,
    Flag,
    /// A whole number of at least this size.
    Whole(u32),
    Number,
    /// A number from 0 to 1.
    Fraction,
    /// One of these words. In one such as `minkowski:3`, any number may follow the colon.
    Word(&'static [&'static str]),
    Range,
    /// One such value, or a list of them.
    Several(&'static Shape),
    Either(&'static Shape, &'static Shape),
    /// A table of such values, under the user's own names.
    Table(&'static Shape),
    Rows,
}

const NONE: Shape = Shape::Word(&["none"]);

pub const FLAG: Form<bool> = Form { shape: Shape::Flag, read: |field| field.flag() };
pub const TEXT: Form<String> = Form { shape: Shape::Text, read: |field| field.text().map(str::to_owned) };
pub const LABEL: Form<String> = Form { shape: Shape::Label, read: |field| field.label() };
pub const LABELS: Form<Vec<String>> =
    Form { shape: Shape::Several(&Shape::Label), read: |field| field.list(Field::label) };
/// At least one label.
pub const SOME_LABELS: Form<Vec<String>> = Form { read: |field| field.filled_list(Field::label), ..LABELS };

pub const COUNTS_OR_NONE: Form<Vec<Option<usize>>> = Form {
    shape: Shape::Several(&Shape::Either(&Shape::Whole(1), &NONE)),
    read: |field| field.filled_list(|item| item.unless_none(|count| count.whole(1))),
};

pub const FRACTIONS_OR_NONE: Form<Vec<Option<f64>>> = Form {
    shape: Shape::Several(&Shape::Either(&Shape::Fraction, &NONE)),
    read: |field| field.filled_list(|item| item.unless_none(Field::number)),
};

pub const NUMBERS_OR_NONE: Form<Vec<Option<f64>>> =
    Form { shape: Shape::Several(&Shape::Either(&Shape::Number, &NONE)), ..FRACTIONS_OR_NONE };

pub const fn word<T: Named>() -> Form<T> {
    Form { shape: Shape::Word(T::NAMES), read: |field| field.word() }
}

/// At least one word.
pub const fn words<T: Named>() -> Form<Vec<T>> {
    Form { shape: Shape::Several(&Shape::Word(T::NAMES)), read: |field| field.filled_list(Field::word) }
}
