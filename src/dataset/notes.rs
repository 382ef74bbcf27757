//! What was left out of a dataset, and why.

use std::fmt;

/// The numbers of rows that were dropped, by reason.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Dropped {
    /// Rows without a target.
    pub no_target: usize,
    /// Rows that lack a feature, under `missing = "drop"`.
    pub incomplete: usize,
}

/// A column that is no feature, though the user neither excluded it nor gave it another role.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LeftOut {
    /// The column's name.
    pub name: String,
    /// Why it is left out.
    pub reason: Unusable,
}

/// Why a column is no feature by default. It displays as a noun phrase, such as "a row counter".
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unusable {
    /// It has no name, like the index that pandas and R write.
    Unnamed,
    /// It rises by exactly 1 from row to row.
    Counter,
    /// It names rows, or things that they belong to.
    Identifier,
    /// It holds free text.
    FreeText,
    /// It holds many different numbers, among too much text to be a column of numbers.
    Mixed,
    /// It holds numbers with several units, such as `12 kg` and `30 lb`.
    Measures,
    /// It holds dates or times.
    Dates,
    /// It has no values.
    Empty,
    /// It holds records, bytes, or lists that are no vectors of one length.
    Nested,
}

impl fmt::Display for Unusable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unnamed => "an unnamed column",
            Self::Counter => "a row counter",
            Self::Identifier => "an identifier",
            Self::FreeText => "free text",
            Self::Mixed => "a mix of numbers and text",
            Self::Measures => "numbers with mixed units",
            Self::Dates => "dates or times",
            Self::Empty => "an empty column",
            Self::Nested => "lists, records or bytes",
        })
    }
}
