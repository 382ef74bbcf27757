//! Columns in memory take the same way as those of a file.

use super::{Context, DataOptions, Dataset, Dropped, Gathered, Raw, Roles, Schema, Spelling, build};
use crate::{
    Error, Result,
    data::{
        sample::{Features, Series, SparseVectors, Target, Task, Vectors},
        table::{self, Cells, Dtype, NameIndex, Places, Reading, Texts, quoted},
    },
};

const LABEL: &str = "the data";

/// A column in memory.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Values {
    /// Numbers; NaN where one is missing.
    Numbers(Vec<f64>),
    /// Text, which is read as a file's cells would be.
    Texts(Texts),
    /// Dates as days since 1970; NaN where one is missing.
    Days(Vec<f64>),
    /// A vector for each row; all NaN where one is missing.
    Vectors(Vectors),
    /// Durations in seconds; NaN where one is missing.
    Seconds(Vec<f64>),
    /// Labels that match only as they are written, as under `data.literal`.
    Strings(Coded),
    /// Labels that are numbers or truth values, and so match other spellings of these.
    Categories(Coded),
    /// Ordered categories, whose labels run from low to high.
    Ordered(Coded),
    /// Free text, as under `data.text`.
    FreeText(Texts),
    /// The rows of a sparse matrix.
    Sparse(SparseVectors),
    /// A time series for each row.
    Series(Series),
}

/// A column of labels, each stored once.
#[derive(Debug, Clone, PartialEq)]
pub struct Coded {
    /// The labels.
    pub labels: Texts,
    /// Each row's index among them. Any larger number is a missing value.
    pub codes: Vec<u32>,
}

impl Dataset {
    /// Makes a dataset of columns in memory. Every column is a feature.
    pub fn from_columns(
        mut features: Vec<(String, Values)>,
        target: (String, Values),
        task: Option<Task>,
    ) -> Result<Self> {
        let names = features.iter().map(|it| it.0.clone()).collect();
        let options = DataOptions { target: target.0.clone(), features: Some(names), task, ..DataOptions::default() };
        features.push(target);
        Self::from_table(features, options)
    }

    /// Makes a dataset of columns in memory, to which the options give their roles: several targets or a weight, say.
    pub fn from_table(columns: Vec<(String, Values)>, mut options: DataOptions) -> Result<Self> {
        for (name, values) in &columns {
            match values {
                Values::Strings(_) => options.literal.push(name.clone()),
                Values::FreeText(_) => options.text.push(name.clone()),
                Values::Ordered(Coded { labels, .. }) if labels.len() > 1 => {
                    options.ordered.push((name.clone(), labels.iter().map(str::to_owned).collect()));
                }
                _ => {}
            }
        }
        let (columns, context) = raw_columns(columns, &options.spelling)?;
        let roles = Roles::new(&options, &Vec::from_iter(columns.iter().map(|raw| raw.heading.clone())), LABEL)?;
        let mut gathered = Gathered { columns, roles, context, label: LABEL.into(), absent: vec![], notes: vec![] };
        gathered.set_na(&options, &[]);
        Ok(build::dataset(gathered, &options)?)
    }

    /// Rows that are encoded already, such as a model's. None was dropped, and none is a test row.
    pub(crate) fn of_encoded(schema: Schema, features: Features, target: Target) -> Self {
        let rows = features.rows();
        Self {
            schema,
            features,
            target,
            row_numbers: (1..=rows as u32).collect(),
            rows_read: rows,
            first_file_rows: rows,
            ids: None,
            unused: Vec::new(),
            groups: None,
            times: None,
            time_column: None,
            split_coordinates: None,
            folds: None,
            dropped: Dropped::default(),
            left_out: Vec::new(),
            skipped_lines: Vec::new(),
            places_at_zero: 0,
            codes_in_cycles: Vec::new(),
            missing_values_by_column: Vec::new(),
        }
    }
}

impl Schema {
    /// The place of each of [`Schema::sources`] among these column names.
    #[doc(hidden)]
    pub fn find_columns(&self, names: &[String]) -> Result<Vec<usize>> {
        let headings = table::headings(names.iter().map(String::as_str));
        self.find_features(&NameIndex::of(&headings)).map_err(|error| error.at(LABEL))
    }
}

/// The columns, which must be of one length.
pub fn raw_columns(columns: Vec<(String, Values)>, spelling: &Spelling) -> Result<(Vec<Raw>, Context)> {
    let mut headings = table::headings(columns.iter().map(|(name, _)| name.as_str()));
    let mut cells = Vec::new();
    for (heading, (_, values)) in headings.iter_mut().zip(columns) {
        let (dtype, column) = cells_of(values)?;
        heading.dtype = dtype;
        cells.push(column);
    }
    let columns = Raw::all(headings, vec![Reading::Text; cells.len()], cells);
    let rows = columns.first().map_or(0, |raw| raw.cells.len());
    if let Some(odd) = columns.iter().find(|raw| raw.cells.len() != rows) {
        let [name, first] = [odd, &columns[0]].map(|raw| quoted(raw.name()));
        return Err(Error::input(format!("column {name} has {} rows, but {first} has {rows}", odd.cells.len())));
    }
    table::limits::check_size(rows, columns.len()).map_err(|error| error.at(LABEL))?;
    Ok((columns, Context::new(spelling, Places::new("row".to_owned()), rows)))
}

fn cells_of(values: Values) -> Result<(Dtype, Cells)> {
    Ok(match values {
        Values::Numbers(values) => (Dtype::Any, Cells::of_numbers(values)),
        Values::Days(values) => (Dtype::Days, Cells::of_numbers(values)),
        Values::Seconds(values) => (Dtype::Durations, Cells::of_numbers(values)),
        Values::Texts(texts) | Values::FreeText(texts) => (Dtype::Any, Cells::of_texts(texts.iter())),
        Values::Strings(coded) | Values::Categories(coded) | Values::Ordered(coded) => {
            let labels = coded.codes.iter().map(|&code| coded.labels.get(code as usize).unwrap_or(""));
            (Dtype::Labels, Cells::of_texts(labels))
        }
        Values::Vectors(vectors) => {
            let mut cells = Cells::default();
            for entries in (0..vectors.rows() as u32).map(|row| vectors.row(row)) {
                if entries.clone().all(f64::is_nan) { cells.push_text("") } else { cells.push_list(entries)? }
            }
            (Dtype::Lists, cells)
        }
        Values::Sparse(vectors) => {
            let mut cells = Cells::default();
            for entries in vectors.entries().iter() {
                cells.push_list(entries.iter().flat_map(|&(index, value)| [index.into(), value]))?;
            }
            (Dtype::Sparse(vectors.width()), cells)
        }
        Values::Series(series) => {
            let mut cells = Cells::default();
            for row in 0..series.rows() as u32 {
                let channels: Vec<_> = (0..series.channels()).map(|channel| series.channel(row, channel)).collect();
                if series.steps(row) == 0 { cells.push_text("") } else { cells.push_padded(&channels)? }
            }
            (Dtype::NestedLists, cells)
        }
    })
}
