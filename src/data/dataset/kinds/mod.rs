//! The kinds of feature. Each says in its own file how it is read, stored, written back, shown and compared for
//! drift, by implementing [`KindMethods`]. Other code calls those methods, and does not match on [`Kind`].
//!
//! A new kind is a file here, a variant of [`Kind`], and a rule in `inference`.

pub(super) mod category;
pub(super) mod cyclic;
pub(super) mod date;
pub(crate) mod location;
pub(super) mod number;
pub(super) mod ordinal;
pub(super) mod series;
pub(super) mod sparse;
pub(super) mod text;
pub(super) mod vector;

use std::ops::Deref;

use serde::{Deserialize, Serialize};

pub use self::{
    category::{Categories, Matching},
    number::NumberStyle,
};
use self::{
    cyclic::Cyclic, date::Dates, location::Location, ordinal::Levels, series::TimeSeries, sparse::Sparse,
    text::FreeText, vector::Vector,
};
use super::{Context, Encoder, Feature, Raw, Value};
use crate::{
    Error, Result,
    data::{
        sample::Column,
        table::{Dtype, quoted},
    },
};

/// What a feature holds, with what training learned of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// Numbers.
    Number(NumberStyle),
    /// Ordered levels.
    Ordered(Levels),
    /// Categories.
    Category(Categories),
    /// Dates and times, in UTC.
    Date(Dates<false>),
    /// Dates and times, each by its own clock.
    LocalTime(Dates<true>),
    /// Several coordinates.
    Vector(VectorKind),
    /// Free text.
    Text(FreeText),
    /// A time series.
    Series(TimeSeries),
}

/// The kinds that have several coordinates.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum VectorKind {
    /// A vector as it was given.
    Embedding(Vector),
    /// A row of a sparse matrix.
    Sparse(Sparse),
    /// A point on the globe.
    Location(Location),
    /// A point on a circle.
    Cyclic(Cyclic),
}

impl Deref for Kind {
    type Target = dyn KindMethods;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Number(kind) => kind,
            Self::Ordered(kind) => kind,
            Self::Category(kind) => kind,
            Self::Date(kind) => kind,
            Self::LocalTime(kind) => kind,
            Self::Vector(VectorKind::Embedding(kind)) => kind,
            Self::Vector(VectorKind::Location(kind)) => kind,
            Self::Vector(VectorKind::Cyclic(kind)) => kind,
            Self::Vector(VectorKind::Sparse(kind)) => kind,
            Self::Text(kind) => kind,
            Self::Series(kind) => kind,
        }
    }
}

/// How a feature is compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FeatureKind {
    /// By its size.
    Number,
    /// By whether it matches.
    Category,
    /// By several coordinates: an embedding, a location or a cyclic number.
    Vector,
    /// By its words and their parts.
    Text,
    /// By its values in time.
    Series,
}

/// The variant of [`Column`] that holds a kind, and so decides how distances are measured.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    /// [`Column::Numbers`].
    Numbers,
    /// [`Column::Categories`], with so many codes.
    Codes(usize),
    /// [`Column::Vectors`] of this width.
    Vectors(usize),
    /// [`Column::Sparse`] of this width.
    Sparse(usize),
    /// [`Column::Texts`].
    Texts,
    /// [`Column::Series`] of so many channels.
    Series(usize),
}

/// One value for each row, whose distribution a drift test compares.
#[derive(Debug, Clone, PartialEq)]
pub enum Marginal<'a> {
    /// Numbers; NaN where one is missing.
    Numbers(Vec<f64>),
    /// Codes, and how many there may be.
    Codes(&'a [u32], usize),
}

/// Gives an error the place of a row.
pub type AtRow<'a> = &'a dyn Fn(Error, usize) -> Error;

/// All that differs between the kinds of feature.
pub trait KindMethods {
    /// Its kind in the results.
    fn feature_kind(&self) -> FeatureKind;

    /// How its column is held.
    fn storage(&self) -> Storage;

    /// What it is, as a noun phrase.
    fn describe(&self) -> String;

    /// How its numbers are written, if it is a plain quantity.
    fn number_style(&self) -> Option<&NumberStyle> {
        None
    }

    /// Its categories or levels, in the order of their codes.
    fn labels(&self) -> Option<Vec<&str>> {
        None
    }

    /// Its values, if they have no order and new rows may add to them.
    fn categories(&self) -> Option<&Categories> {
        None
    }

    /// Whether it is a plain quantity or has labels, which every program and reader knows without a description.
    fn is_basic(&self) -> bool {
        self.number_style().is_some() || self.labels().is_some()
    }

    /// The columns that it is [combined](Self::combine) from, if it is not [read](Self::read) from one of its own.
    fn sources(&self) -> Option<&[Feature]> {
        None
    }

    /// Whether it can be read from a column of this type.
    fn takes(&self, dtype: Dtype) -> bool {
        !dtype.is_vectors() && dtype != Dtype::Days
    }

    /// Encodes the cells of new rows.
    fn read(&self, raw: Raw, _: &Encoder, _: &Context) -> Result<Column> {
        Err(Error::input(format!("{} cannot be read from one column", quoted(raw.name()))))
    }

    /// A fast path for one value. Where it gives a column, that is what [`Self::read`] gives for that cell alone.
    fn read_value(&self, _: Value, _: &Encoder) -> Option<Column> {
        None
    }

    /// The feature's column, from those of its sources.
    fn combine(&self, _: &Feature, mut sources: Vec<Column>, _: AtRow) -> Result<Column> {
        Ok(sources.remove(0))
    }

    /// Hands on a value for each source, from which this row would be read again. The row is not missing.
    fn write(&self, column: &Column, row: u32, each: &mut dyn FnMut(Value));

    /// A row that is not missing, for people to read.
    fn show(&self, column: &Column, row: u32) -> String;

    /// What a drift test compares: by default the codes, each coordinate, or each number of a summary.
    fn marginals<'a>(&self, column: &'a Column) -> Box<dyn Iterator<Item = Marginal<'a>> + 'a> {
        if let (Storage::Codes(count), Column::Categories(codes)) = (self.storage(), column) {
            return Box::new(std::iter::once(Marginal::Codes(codes, count)));
        }
        if column.has_variable_length() {
            let rows: Vec<u32> = (0..column.rows() as u32).collect();
            return Box::new(column.summary(&rows).into_iter().map(Marginal::Numbers));
        }
        let coordinate = |index| (0..column.rows() as u32).map(|row| column.number(row, index)).collect();
        Box::new((0..column.coordinates()).map(coordinate).map(Marginal::Numbers))
    }

    /// What one of its [marginals](Self::marginals) measures, if it has several and that has a name.
    fn marginal_name(&self, _index: usize) -> Option<String> {
        None
    }

    /// Whether its highest values lie next to its lowest, so that it has no median and no tails.
    fn wraps_around(&self) -> bool {
        false
    }

    /// Whether training could have made it, which a model file does not promise.
    fn is_valid(&self) -> bool {
        self.sources().into_iter().flatten().all(|source| source.kind.storage() == Storage::Numbers)
    }
}

/// The numbers of a column that `key` names as a source.
fn source_numbers<'a>(source: &Feature, column: &'a Column, key: &str) -> Result<&'a [f64]> {
    let Column::Numbers(values) = column else {
        return Err(Error::input(format!("{} does not hold numbers", quoted(&source.name)))
            .help("write it as numbers; names such as those of weekdays need their order in data.ordered")
            .key(key, Some(&source.name)));
    };
    Ok(values)
}

/// The sine and cosine of a value's angle, on a circle of this period.
fn sin_cos(value: f64, period: f64) -> (f64, f64) {
    libm::sincos(value.rem_euclid(period) / period * std::f64::consts::TAU)
}

/// A point's angle, as a fraction of a full turn.
fn turns(y: f64, x: f64) -> f64 {
    libm::atan2(y, x) / std::f64::consts::TAU
}

fn rounded(value: f64, places: usize) -> f64 {
    format!("{value:.places$}").parse().unwrap_or(value) + 0.0
}
