//! Columns of cells become features and a target: kinds, missing values, categories and roles.
//! Knows no file format, and nothing of splits or KNN.
//!
//! `roles` matches the options to the columns, `gather` reads them, and `build` turns them into a
//! [`Dataset`] with the help of the rest. `new_rows` and `batches` then read new rows by its [`Schema`].

mod batches;
mod build;
mod context;
mod dates;
mod embeddings;
mod encoder;
mod feature;
mod gather;
mod hash;
mod labelled;
mod labels;
mod matching;
mod memory;
mod missing;
mod new_rows;
mod notation;
mod notes;
mod numbers;
mod options;
mod records;
mod refusal;
mod roles;
mod schema;
mod shapes;
mod survey;
mod target;
mod times;
mod totals;
mod units;
mod usable;
mod vector;

pub use batches::Batch;
pub use labelled::{LabelledRows, Unlabelled};
pub use memory::{Coded, Values};
pub(crate) use missing::USUALLY_MISSING;
pub use new_rows::Value;
pub use notes::{Dropped, LeftOut, Unusable};
pub use options::{Case, DataOptions, DateOrder, Missing, Spelling};
pub use records::BadLine;
pub use refusal::{Guess, Remedy};
pub use schema::{Categories, Feature, Kind, Matching, NumberStyle, Schema};
pub use survey::Survey;
pub use vector::VectorKind;

pub use crate::table::{Decimal, Delimiter, Layout, Source, Texts, limits};
use crate::{
    Result,
    basics::Progress,
    sample::{Column, Features, Target, Task},
    table::Local,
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
    /// Sentences on what was passed over: a line of totals, say, or the check that a download is current.
    pub skipped_lines: Vec<String>,
}

impl Dataset {
    /// Reads the data.
    pub fn load(options: &DataOptions, progress: &dyn Progress) -> Result<Self> {
        let first = Local::fetch(&options.path, progress)?;
        let second = options.test_path.as_ref().map(|source| Local::fetch(source, progress)).transpose()?;
        let gathered = gather::files(&first, second.as_ref(), options, progress);
        gathered.and_then(|gathered| build::dataset(gathered, options)).map_err(|refusal| refusal.error)
    }

    /// Makes a dataset of columns in memory. Every column is a feature.
    pub fn from_columns(features: Vec<(String, Values)>, target: (String, Values), task: Option<Task>) -> Result<Self> {
        memory::dataset(features, target, task)
    }

    /// Sets what it costs to get a row of each named class wrong; 1 for the others.
    pub(crate) fn set_costs(&mut self, named: &[(String, f64)]) -> Result<()> {
        target::set_costs(&mut self.target, named, &self.schema)
    }

    /// A hash of the names, values and roles of the kept rows, as 32 hex digits. It is the same for one
    /// table in any format. It reads all the data, so call it once.
    pub fn hash(&self) -> String {
        hash::of(self)
    }

    /// Why the `index`-th feature would have been left out as a counter or identifier, had it not been named.
    pub fn looks_like_id(&self, index: usize) -> Option<Unusable> {
        let Feature { name, kind, .. } = &self.schema.features[index];
        match (kind, &self.features.columns[index]) {
            (Kind::Number(_), Column::Numbers(values)) => {
                usable::as_id(name, &values[..self.first_file_rows], &self.row_numbers[..self.first_file_rows])
            }
            (Kind::Category(categories), column) => {
                let filled = column.rows() - self.schema.features[index].missing(column);
                usable::names_rows(categories.values.len(), filled).then_some(Unusable::Identifier)
            }
            _ => None,
        }
    }
}
