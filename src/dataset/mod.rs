//! Columns of cells become features and a target: kinds, missing values, categories and roles.
//! Knows no file format, and nothing of splits or KNN.

mod notes;
mod options;
mod schema;

pub use notes::{Dropped, LeftOut, Unusable};
pub use options::{Case, DataOptions, DateOrder, Missing, Spelling};
pub use schema::{Categories, Feature, Kind, NumberStyle, Schema};

pub use crate::table::{Decimal, Delimiter, Layout, Source, Texts};
use crate::{
    Error, Result,
    basics::Progress,
    sample::{Features, Target, Task},
};

/// The rows that were kept, as numbers, with all that is known about them.
#[derive(Debug, Clone, PartialEq)]
pub struct Dataset {
    /// The names and kinds of the columns.
    pub schema: Schema,
    /// The features.
    pub features: Features,
    /// The target.
    pub target: Target,
    /// Each row's number in the files, from 1.
    pub row_numbers: Vec<u32>,
    /// The number of rows read, dropped ones included.
    pub rows_read: usize,
    /// How many of the kept rows came from the first file. The rest are from `split.path`.
    pub first_file_rows: usize,
    /// Each row's `data.id`.
    pub ids: Option<Texts>,
    /// Each row's `split.group`, as a code from 0 in the sorted order of the groups.
    pub groups: Option<Vec<u32>>,
    /// Each row's `split.time`: the number itself, or a date's seconds since 1970. Never NaN.
    pub times: Option<Vec<f64>>,
    /// Each first-file row's `cv.column`, as a code from 0 in the sorted order of the folds.
    pub folds: Option<Vec<u32>>,
    /// The rows that were dropped.
    pub dropped: Dropped,
    /// The columns that were left out by default.
    pub left_out: Vec<LeftOut>,
    /// Sentences on lines that were not read as rows, such as a line of totals.
    pub skipped_lines: Vec<String>,
}

/// A column in memory.
#[derive(Debug, Clone, PartialEq)]
pub enum Values {
    /// Numbers; NaN where one is missing.
    Numbers(Vec<f64>),
    /// Text, which is read as a file's cells would be.
    Texts(Texts),
}

/// One value of a new row.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Value<'a> {
    /// A number; NaN if it is missing.
    Number(f64),
    /// Text, which is read as a file's cell would be. Empty if it is missing.
    Text(&'a str),
}

/// Some new rows, encoded as the training rows were.
#[derive(Debug, Clone, PartialEq)]
pub struct Batch {
    /// The number of the first row, from 1. The others follow on; none is dropped.
    pub first_row: u64,
    /// The features.
    pub features: Features,
    /// The rows' ids, if the schema has an id column and so has the table.
    pub ids: Option<Texts>,
}

impl Dataset {
    /// Reads the data.
    pub fn load(_options: &DataOptions, _progress: &dyn Progress) -> Result<Self> {
        Err(Error::failure("reading is not built yet"))
    }

    /// Makes a dataset of columns in memory. Every column is a feature.
    pub fn from_columns(_features: Vec<(String, Values)>, _target: (String, Values), _task: Option<Task>) -> Result<Self> {
        Err(Error::failure("reading is not built yet"))
    }

    /// A hash of the schema and the kept rows, as 32 hex digits. It reads all the data, so call it once.
    pub fn hash(&self) -> String {
        String::new()
    }

    /// Why the `index`-th feature would have been left out as a counter or identifier, had it not been named.
    pub fn looks_like_id(&self, _index: usize) -> Option<Unusable> {
        None
    }
}

impl Schema {
    /// The index of the feature of this name, despite case and padding.
    pub fn feature_index(&self, name: &str) -> Option<usize> {
        self.features.iter().position(|feature| feature.name == name)
    }

    /// Encodes one row of named values. An unknown name or a lacking feature is an error with the key `predict`.
    pub fn encode_row(&self, _values: &[(&str, Value)]) -> Result<Features> {
        Err(Error::failure("reading is not built yet"))
    }

    /// Encodes columns in memory, in any order. Extra ones are ignored.
    pub fn encode_columns(&self, _columns: Vec<(String, Values)>) -> Result<Features> {
        Err(Error::failure("reading is not built yet"))
    }

    /// Reads a table of new rows, and hands them to `each` in order. Text is read in bounded memory.
    ///
    /// `layout` is what the user says of this table; the rest is detected, or as in training.
    pub fn read_rows(&self, _source: &Source, _layout: &Layout, _each: &mut dyn FnMut(Batch) -> Result<()>) -> Result<()> {
        Err(Error::failure("reading is not built yet"))
    }
}
