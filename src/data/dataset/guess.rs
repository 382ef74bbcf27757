//! An error, with the settings that would most likely fix it.

use super::Case;
use crate::{
    Error,
    data::{sample::Task, table::Decimal},
};

/// A setting that was guessed where the data left a doubt. A run never guesses; a survey does, and says so.
#[derive(Debug, Clone, PartialEq)]
pub struct Guess {
    /// The setting.
    pub remedy: Remedy,
    /// The doubt, as a clause.
    pub reason: String,
    /// The column that raised it, if one did.
    pub column: Option<String>,
}

/// A setting of the `[data]` table.
#[derive(Debug, Clone, PartialEq)]
pub enum Remedy {
    /// `task`.
    Task(Task),
    /// `decimal`.
    Decimal(Decimal),
    /// `case`.
    Case(Case),
    /// `sheet`.
    Sheet(String),
    /// `columns`.
    Columns(Vec<String>),
    /// More `missing_values`, for the column of the guess.
    MissingValues(Vec<String>),
    /// One more column in `categorical`.
    Categorical(String),
    /// One more column in `literal`.
    Literal(String),
    /// `location`.
    Location([String; 2]),
    /// One more column in `cyclic`, with its period.
    Cyclic(String, f64),
    /// One more column in `text`.
    Text(String),
    /// One more column of lists in `series`.
    Series(String),
    /// One more column in `exclude`.
    Exclude(String),
}

/// An error, with the guesses under which reading may succeed.
#[derive(Debug)]
pub struct FixableError {
    pub error: Error,
    pub guesses: Vec<Guess>,
}

impl Guess {
    pub(super) fn new(column: &str, remedy: Remedy, reason: String) -> Self {
        Self { remedy, reason, column: Some(column.to_owned()) }
    }
}

impl FixableError {
    pub fn new(error: Error, column: &str, remedy: Remedy, reason: String) -> Self {
        Self { error, guesses: vec![Guess::new(column, remedy, reason)] }
    }
}

impl From<Error> for FixableError {
    fn from(error: Error) -> Self {
        Self { error, guesses: Vec::new() }
    }
}

impl From<FixableError> for Error {
    fn from(refusal: FixableError) -> Self {
        refusal.error
    }
}

/// All the values, or else the first error with the guesses of all, so that one retry fixes every column.
pub fn all<T>(outcomes: Vec<Result<T, FixableError>>) -> Result<Vec<T>, FixableError> {
    let mut values = Vec::with_capacity(outcomes.len());
    let mut first: Option<FixableError> = None;
    for outcome in outcomes {
        match (outcome, &mut first) {
            (Ok(value), _) => values.push(value),
            (Err(refusal), Some(first)) => first.guesses.extend(refusal.guesses),
            (Err(refusal), None) => first = Some(refusal),
        }
    }
    first.map_or(Ok(values), Err)
}
