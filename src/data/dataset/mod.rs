//! Columns of cells become features and a target: kinds, missing values, categories and roles.
//! Knows no file format, and nothing of splits or KNN.
//!
//! `roles` matches the options to the columns, `gather` reads them, and `inference` decides what each holds, and
//! `build` turns them into a [`Dataset`]. `new_rows`, `batches` and `records` then read new rows by its [`Schema`].
//! All that differs between the kinds of feature is in `kinds`.

mod arrays;
mod batches;
mod build;
mod context;
mod coordinates;
mod costs;
mod date_columns;
mod dates;
mod encoder;
mod feature;
mod gather;
mod guess;
mod hash;
mod inference;
mod kinds;
mod label_columns;
mod labelled;
mod labels;
pub(crate) mod matching;
mod memory;
mod missing;
pub(crate) mod missing_codes;
mod new_rows;
mod notation;
mod numbers;
mod options;
mod patterns;
mod records;
mod roles;
mod schema;
mod shapes;
mod survey;
mod target;
mod times;
mod totals;
mod units;
mod unseen;
mod unused;
mod usable;
mod weights;

pub use batches::Batch;
#[doc(hidden)]
pub use coordinates::Coordinates;
#[doc(hidden)]
pub use date_columns::DateColumn;
pub(crate) use dates::{SECONDS_IN_A_DAY, show as show_date};
pub use feature::Feature;
#[doc(hidden)]
pub use guess::{Guess, Remedy};
#[doc(hidden)]
pub use kinds::{Categories, FeatureKind, Kind, Matching, NumberStyle, VectorKind};
pub(crate) use kinds::{Marginal, Storage, location};
pub(crate) use label_columns::{LabelColumn, NamedCategories};
pub use labelled::{LabelledRows, Unlabelled};
pub use memory::{Coded, Values};
pub(crate) use missing::USUALLY_MISSING;
pub use new_rows::Value;
pub use options::{Case, DataOptions, DateOrder, Missing, SeriesSource, Spelling};
pub(crate) use patterns::matching as matching_names;
pub use records::BadLine;
pub(crate) use roles::EVERY_COLUMN;
pub use schema::Schema;
pub(crate) use schema::{kind_of_classes, kind_of_levels};
#[doc(hidden)]
pub use survey::Survey;
pub(crate) use target::check_classes;
#[doc(hidden)]
pub(crate) use unseen::UnseenValues;
pub use unused::UnusedColumn;
pub use usable::{LeftOut, Unusable};

use self::{
    context::{Context, Raw},
    encoder::Encoder,
    gather::Gathered,
    guess::FixableError,
    matching::LabelIndex,
    missing::NaValues,
    missing_codes::MissingCode,
    notation::{DecimalEvidence, Sampled},
    numbers::{Content, Profile},
    roles::{Declared, Roles, TargetRole},
};
pub use crate::data::table::{Decimal, Delimiter, Layout, Source, Texts, limits};
use crate::{
    Result,
    basics::Progress,
    data::{
        sample::{Column, Features, Sample, Target},
        table::Local,
    },
};

/// The rows that were kept, as numbers, with all that is known about them.
#[derive(Debug, Clone, PartialEq)]
pub struct Dataset {
    /// The names and kinds of the columns.
    pub schema: Schema,
    /// The features.
    pub features: Features,
    /// The targets, and the sample weights.
    pub target: Target,
    /// Each row's number in the files, from 1.
    pub row_numbers: Vec<u32>,
    /// The number of rows read, dropped ones included.
    pub rows_read: usize,
    /// How many of the kept rows came from the first file. The rest are from `split.path`.
    pub first_file_rows: usize,
    /// Each row's `data.id`.
    pub ids: Option<Texts>,
    /// The columns without a role that the dependence check looks at.
    #[doc(hidden)]
    pub unused: Vec<UnusedColumn>,
    /// Each row's `split.group`, as a code from 0 in the sorted order of the groups.
    pub groups: Option<Vec<u32>>,
    /// Each row's `split.time`: the number itself, or a date's seconds since 1970. Never NaN.
    pub times: Option<Vec<f64>>,
    /// The name of that column, and whether it holds dates.
    #[doc(hidden)]
    pub time_column: Option<(String, bool)>,
    /// `split.coordinates`.
    #[doc(hidden)]
    pub split_coordinates: Option<Coordinates>,
    /// Each first-file row's `cv.column`, as a code from 0 in the sorted order of the folds.
    pub folds: Option<Vec<u32>>,
    /// The rows that were dropped.
    pub dropped: Dropped,
    /// The columns that were left out by default.
    pub left_out: Vec<LeftOut>,
    /// Sentences on what was passed over: a line of totals, say, or the check that a download is current.
    pub skipped_lines: Vec<String>,
    /// The rows whose location was 0,0, and was taken for missing.
    #[doc(hidden)]
    pub places_at_zero: usize,
    /// What seems to stand for a missing value in the cyclic features, which wrapping them has hidden.
    #[doc(hidden)]
    pub codes_in_cycles: Vec<MissingCode>,
    /// `data.missing_values`, if it was given by column.
    #[doc(hidden)]
    pub missing_values_by_column: Vec<(String, Vec<String>)>,
}

/// The numbers of rows that were dropped, by reason.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dropped {
    /// Rows without a target.
    pub no_target: usize,
    /// Rows that lack a feature, under `missing = "drop"`.
    pub incomplete: usize,
    /// Rows whose sample weight is 0.
    pub zero_weight: usize,
}

impl Dataset {
    /// Reads the data.
    pub fn load(options: &DataOptions, progress: &dyn Progress) -> Result<Self> {
        // Unused columns are read for the dependence check. If that fails, the files are read again without them.
        let omits_columns = options.features.is_some() || !options.exclude.is_empty();
        let fetch = |source| match Local::fetch(source, progress)? {
            local if omits_columns => local.buffered(),
            local => Ok(local),
        };
        let first = fetch(&options.path)?;
        let second = options.test_path.as_ref().map(fetch).transpose()?;
        let read = |with_unused| gather::files(&first, second.as_ref(), options, with_unused, progress);
        let gathered = read(true).or_else(|refusal| {
            let mut gathered = if omits_columns { read(false)? } else { return Err(refusal) };
            gathered.notes.push("The unused columns cannot be read, so they were not checked for leakage.".into());
            Ok(gathered)
        });
        Ok(build::dataset(gathered?, options)?)
    }

    /// Why the `index`-th feature would have been left out as a counter or identifier, had it not been named.
    #[doc(hidden)]
    pub fn looks_like_id(&self, index: usize) -> Option<Unusable> {
        let feature = &self.schema.features[index];
        let column = &self.features.columns[index];
        if let Some(values) = feature.quantity(column) {
            let rows = self.first_file_rows;
            return usable::as_id(&feature.name, &values[..rows], &self.row_numbers[..rows]);
        }
        let distinct = feature.kind.categories()?.values.len();
        usable::names_rows(distinct, column.rows() - feature.missing(column)).then_some(Unusable::Identifier)
    }

    /// Whether some rows came from `split.path`.
    pub(crate) fn has_test_file(&self) -> bool {
        self.first_file_rows < self.features.rows()
    }

    /// These rows, with all that is known of each for learning from it.
    pub(crate) fn sample<'a>(&'a self, rows: &'a [u32]) -> Sample<'a> {
        Sample { features: &self.features, target: &self.target, rows }
    }

    /// Each feature with its column.
    pub(crate) fn columns(&self) -> impl Iterator<Item = (&Feature, &Column)> {
        self.schema.features.iter().zip(&self.features.columns)
    }

    /// The features that are plain quantities, with their values.
    pub(crate) fn quantities(&self) -> impl Iterator<Item = (&Feature, &[f64])> {
        self.columns().filter_map(|(feature, column)| Some((feature, feature.quantity(column)?)))
    }

    /// The same, and the unused columns of numbers, by name.
    fn numbers(&self) -> impl Iterator<Item = (&str, &[f64])> {
        let unused = self.unused_columns().filter_map(|column| match column {
            UnusedColumn::Numbers(name, values) => Some((name.as_str(), &values[..])),
            _ => None,
        });
        self.quantities().map(|(feature, values)| (feature.name.as_str(), values)).chain(unused)
    }

    fn unused_columns(&self) -> impl Iterator<Item = &UnusedColumn> {
        self.unused.iter().filter(|column| column.rows() == self.features.rows())
    }
}
