//! What training learned about the columns: enough to read new rows in the same way.

use serde::{Deserialize, Serialize};

use super::{DateOrder, NaValues, Spelling, VectorKind, dates};
use crate::data::{
    sample::{Column, Features, Task},
    table::{Decimal, Layout, NameIndex, Texts, number::shortest},
};

/// The names and kinds of the features and the target.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    /// The features, in the order of [`Features::columns`].
    pub features: Vec<Feature>,
    /// The target's name.
    pub target: String,
    /// The classes, in class order; empty for regression.
    pub classes: Vec<String>,
    /// Whether the classes were given as strings in memory, so that one that looks like a number is still text.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub string_classes: bool,
    /// How a regression target is written.
    pub target_style: NumberStyle,
    /// The values that are missing in the target alone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub target_missing_values: Vec<String>,
    /// Whether training left out the rows that lack a feature.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub drops_incomplete: bool,
    /// The column of `split.group`, as a category.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<Feature>,
    /// The column that names rows.
    pub id: Option<String>,
    /// How the training file was laid out, as far as the user said so.
    pub layout: Layout,
    /// How its cells were spelled.
    pub spelling: Spelling,
}

/// One feature.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Feature {
    /// The column's name, without padding.
    pub name: String,
    /// What it holds.
    pub kind: Kind,
    /// The values that are missing in this column alone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing_values: Vec<String>,
}

/// What a feature holds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// Numbers: a [`Column::Numbers`].
    Number(NumberStyle),
    /// Ordered levels: a [`Column::Numbers`] that holds each level's index.
    Ordered(Vec<String>),
    /// Categories: a [`Column::Categories`].
    Category(Categories),
    /// Dates: a [`Column::Numbers`] of days since 1970. With the order of their parts, if training settled it.
    Date(Option<DateOrder>),
    /// Several coordinates: a [`Column::Vectors`].
    Vector(VectorKind),
}

/// The values of a category, in the order of their codes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Categories {
    /// The values, sorted: as numbers if `numeric`, else by code point.
    pub values: Texts,
    /// Whether every value is a number.
    pub numeric: bool,
    /// Whether some row lacks a value. Such rows have the code `values.len()`.
    pub has_missing: bool,
    /// Which other spellings match a value.
    #[serde(default)]
    pub matching: Matching,
}

/// Which other spellings match a label of training.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Matching {
    /// As in model files of format 1: by value if all labels are numbers, or else despite case.
    #[default]
    Format1,
    /// By value, despite case, and `True` as `T` or `1`.
    Lenient,
    /// None, under `data.literal`.
    Literal,
}

/// How a column's numbers were written.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct NumberStyle {
    /// The decimal mark, if the file showed one.
    pub decimal: Option<Decimal>,
    /// A currency sign, `%`, or a word such as `kg`; empty for plain numbers.
    pub unit: String,
}

impl Schema {
    /// The task.
    pub fn task(&self) -> Task {
        if self.classes.is_empty() { Task::Regression } else { Task::Classification }
    }

    /// The index of the feature of this name, or that is read from this column, despite case and padding.
    pub fn feature_index(&self, name: &str) -> Option<usize> {
        self.features.iter().position(|feature| feature.name == name).or_else(|| {
            let mut owners = self.features.iter().enumerate().flat_map(|(i, it)| it.sources().iter().map(move |_| i));
            owners.nth(self.source_names().find(name)?)
        })
    }

    /// The columns that new rows must have.
    pub fn sources(&self) -> impl Iterator<Item = &Feature> + Clone {
        self.features.iter().flat_map(Feature::sources)
    }

    pub(super) fn source_names(&self) -> NameIndex<'_> {
        NameIndex::new(self.sources().map(|feature| feature.name.as_str()))
    }

    /// A row's features as text, in the order of `features`. A missing value is empty.
    pub fn show_row(&self, features: &Features, row: u32) -> Vec<String> {
        self.features.iter().zip(&features.columns).map(|(feature, column)| feature.show(column, row)).collect()
    }
}

impl Feature {
    /// One row's value as text. A missing or unseen value is empty.
    pub fn show(&self, column: &Column, row: u32) -> String {
        match (&self.kind, column) {
            _ if self.is_missing(column, row) => String::new(),
            (Kind::Number(style), _) => style.show(column.number(row, 0)),
            (Kind::Date(_), _) => dates::show(column.number(row, 0)),
            (Kind::Vector(kind), Column::Vectors(vectors)) => kind.show(vectors, row),
            _ => self.label(column, row).unwrap_or_default().to_owned(),
        }
    }

    /// One row's category or level, unless it is missing or unseen.
    pub fn label(&self, column: &Column, row: u32) -> Option<&str> {
        match (&self.kind, column) {
            (Kind::Category(categories), Column::Categories(codes)) => {
                categories.values.get(codes[row as usize] as usize)
            }
            (Kind::Ordered(levels), _) if !self.is_missing(column, row) => {
                Some(levels.get(column.number(row, 0) as usize)?)
            }
            _ => None,
        }
    }

    /// The number of rows that lack a value.
    pub fn missing(&self, column: &Column) -> usize {
        match column {
            Column::Numbers(values) => values.iter().filter(|value| value.is_nan()).count(),
            _ => (0..column.rows() as u32).filter(|&row| self.is_missing(column, row)).count(),
        }
    }

    #[inline]
    pub(super) fn is_missing(&self, column: &Column, row: u32) -> bool {
        match (&self.kind, column) {
            (Kind::Category(categories), Column::Categories(codes)) => {
                codes[row as usize] as usize == categories.values.len()
            }
            _ => column.number(row, 0).is_nan(),
        }
    }

    /// Which other spellings match its labels.
    pub(crate) fn matching(&self) -> Matching {
        if let Kind::Category(categories) = &self.kind { categories.matching } else { Matching::Lenient }
    }

    pub(crate) fn na_values(&self, spelling: &Spelling) -> NaValues {
        NaValues::of_column(spelling, &self.missing_values, self.matching() == Matching::Literal)
    }
}

impl Categories {
    /// The number of codes, that for "missing" included.
    pub fn codes(&self) -> usize {
        self.values.len() + usize::from(self.has_missing)
    }
}

impl NumberStyle {
    /// The number with its unit, such as `$160` or `92%`.
    pub fn show(&self, value: f64) -> String {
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
