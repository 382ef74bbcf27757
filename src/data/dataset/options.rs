//! What the user asks of the data.

use serde::{Deserialize, Serialize};

use crate::{
    basics::named,
    data::{
        sample::Task,
        table::{Decimal, Layout, Source},
    },
};

/// The `[data]` table of an experiment, and what its other tables need from the data.
///
/// Column names match despite case and padding, where that is unambiguous. In a list of columns, a pattern such as
/// `t*` stands for those that it matches.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct DataOptions {
    /// The table.
    pub path: Source,
    /// The column to predict.
    pub target: String,
    /// Further columns to predict, from the same neighbours.
    pub other_targets: Vec<String>,
    /// The column of sample weights.
    pub weight: Option<String>,
    /// The features; `None` for every usable column that has no other role.
    pub features: Option<Vec<String>>,
    /// Columns that are not features.
    pub exclude: Vec<String>,
    /// Number-like columns to treat as categories.
    pub categorical: Vec<String>,
    /// Columns whose labels are read exactly as written: only an empty cell is missing.
    pub literal: Vec<String>,
    /// `missing_values` given by column: each column, and the values that are missing in it alone.
    pub missing_values_by_column: Vec<(String, Vec<String>)>,
    /// Ordinal features or targets, each with its levels from lowest to highest.
    pub ordered: Vec<(String, Vec<String>)>,
    /// Columns of numbers that wrap around, each with its period.
    pub cyclic: Vec<(String, f64)>,
    /// The columns of a latitude and a longitude in degrees, which are one feature.
    pub location: Option<[String; 2]>,
    /// Vector features by name, each from a `.npy` array with a row for each row of the table.
    pub vectors: Vec<(String, Source)>,
    /// Columns of free text.
    pub text: Vec<String>,
    /// Time series by name.
    pub series: Vec<(String, SeriesSource)>,
    /// The column that names rows in outputs.
    pub id: Option<String>,
    /// The task, where the user set it.
    pub task: Option<Task>,
    /// The class that precision, recall and F1 refer to.
    pub positive: Option<String>,
    /// Whether missing values are imputed, or their rows dropped.
    pub missing: Missing,
    /// `columns`, `delimiter`, `encoding` and `sheet`.
    pub layout: Layout,
    /// `missing_values`, `decimal` and `case`.
    pub spelling: Spelling,
    /// `split.path`: a second table, whose rows follow the first's.
    pub test_path: Option<Source>,
    /// `split.group`.
    pub group: Option<String>,
    /// `split.time`.
    pub time: Option<String>,
    /// `split.coordinates`.
    pub coordinates: Option<[String; 2]>,
    /// How dates are written, where they leave that open.
    pub date_order: Option<DateOrder>,
    /// `cv.column`.
    pub fold: Option<String>,
    /// The task of the metrics named, which decides where `task` does not.
    #[doc(hidden)]
    pub task_hint: Option<Task>,
    /// Further features, such as those of named sets, each with the key that names it.
    #[doc(hidden)]
    pub also_features: Vec<(String, String)>,
}

impl DataOptions {
    /// The defaults, for this table and target.
    pub fn new(path: Source, target: impl Into<String>) -> Self {
        Self { path, target: target.into(), ..Self::default() }
    }

    /// The columns to predict, or the patterns that stand for them.
    pub fn targets(&self) -> impl Iterator<Item = &String> + Clone {
        std::iter::once(&self.target).chain(&self.other_targets)
    }

    /// The columns that say something else of a row than its features and targets.
    pub(super) fn other_roles(&self) -> impl Iterator<Item = &String> {
        [&self.id, &self.weight, &self.group, &self.time, &self.fold].into_iter().flatten()
    }

    /// The `.npy` arrays that are features, each with its name.
    pub fn arrays(&self) -> impl Iterator<Item = (&String, &Source)> {
        let series = self.series.iter().filter_map(|(name, source)| match source {
            SeriesSource::Array(array) => Some((name, array)),
            SeriesSource::Columns(_) => None,
        });
        self.vectors.iter().map(|(name, array)| (name, array)).chain(series)
    }
}

/// Where a series is read from.
#[derive(Debug, Clone, PartialEq)]
pub enum SeriesSource {
    /// One channel after another. Each is a column of lists, or a pattern that matches a column for each step.
    Columns(Vec<String>),
    /// A `.npy` array of rows by steps, or of rows by channels by steps.
    Array(Source),
}

impl SeriesSource {
    /// Whether an experiment means an array by this, and no column.
    pub(crate) fn names_array(source: &str) -> bool {
        source.split('?').next().is_some_and(|path| path.to_lowercase().ends_with(".npy"))
    }
}

/// How cells are spelled.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Spelling {
    /// Values that are missing in every column, besides the usual ones. A number matches by value.
    pub missing_values: Vec<String>,
    /// The decimal mark; `None` to detect it.
    pub decimal: Option<Decimal>,
    /// Whether labels that differ by case alone are one; `None` refuses such labels.
    pub case: Option<Case>,
}

named! {
    /// Whether missing values are imputed, or their rows dropped.
    Missing, "way to treat missing values" {
        /// They are kept, and their missing values are filled later.
        Impute = "impute",
        /// They are left out.
        Drop = "drop",
    }
}

named! {
    /// Whether `Yes` and `yes` are one label.
    Case, "way to treat case" {
        /// They are one.
        Ignore = "ignore",
        /// They are two.
        Keep = "keep",
    }
}

named! {
    /// The order of the parts of a date such as `01/02/03`.
    DateOrder, "date order" {
        /// 1 February 2003.
        Day = "day-first",
        /// 2 January 2003.
        Month = "month-first",
        /// 3 February 2001.
        Year = "year-first",
    }
}
