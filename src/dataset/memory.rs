//! Columns in memory take the same way as those of a file.

use super::{DataOptions, Dataset, Dropped, Schema, Source, build, context::Raw, gather::Gathered, roles::Roles};
use crate::{
    Error, Result,
    sample::{Features, Target, Task, Vectors},
    table::{self, Cells, Holds, Places, Reading, Texts, names::quoted},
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
}

/// A column of labels, each stored once.
#[derive(Debug, Clone, PartialEq)]
pub struct Coded {
    /// The labels.
    pub labels: Texts,
    /// Each row's index among them. Any larger number is a missing value.
    pub codes: Vec<u32>,
}

pub fn dataset(features: Vec<(String, Values)>, target: (String, Values), task: Option<Task>) -> Result<Dataset> {
    with_options(features, target, DataOptions { task, ..DataOptions::new(Source::Stdin, "") })
}

fn with_options(
    mut features: Vec<(String, Values)>,
    target: (String, Values),
    mut options: DataOptions,
) -> Result<Dataset> {
    (options.features, options.target) = (Some(features.iter().map(|it| it.0.clone()).collect()), target.0.clone());
    features.push(target);
    for (name, values) in &features {
        match values {
            Values::Strings(_) => options.literal.push(name.clone()),
            Values::Ordered(Coded { labels, .. }) if labels.len() > 1 => {
                options.ordered.push((name.clone(), labels.iter().map(str::to_owned).collect()));
            }
            _ => {}
        }
    }
    let (columns, rows) = raw_columns(features)?;
    let headings: Vec<_> = columns.iter().map(|raw| raw.heading.clone()).collect();
    let mut gathered = Gathered {
        roles: Roles::new(&options, &headings, LABEL)?,
        columns,
        rows,
        first_file_rows: rows,
        places: places(),
        label: LABEL.to_owned(),
        decimal: None,
        delimiter: None,
        absent: Vec::new(),
        remarks: Vec::new(),
    };
    gathered.set_na(&options, &[]);
    build::dataset(gathered, &options).map_err(|refusal| refusal.error)
}

impl Dataset {
    /// Like [`Dataset::from_columns`] for a regression, with `data.cyclic` and `data.location`.
    #[doc(hidden)]
    pub fn from_columns_with(
        features: Vec<(String, Values)>,
        target: (String, Values),
        cyclic: Vec<(String, f64)>,
        location: Option<[String; 2]>,
    ) -> Result<Self> {
        let task = Some(Task::Regression);
        with_options(features, target, DataOptions { task, cyclic, location, ..DataOptions::new(Source::Stdin, "") })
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
            groups: None,
            times: None,
            folds: None,
            dropped: Dropped::default(),
            left_out: Vec::new(),
            skipped_lines: Vec::new(),
        }
    }
}

impl Schema {
    /// The place of each of [`Schema::sources`] among these column names.
    #[doc(hidden)]
    pub fn find_columns(&self, names: &[String]) -> Result<Vec<usize>> {
        self.find_features(table::headings(names.iter().map(String::as_str)).iter()).map_err(|error| error.at(LABEL))
    }
}

pub fn places() -> Places {
    Places::new("row".to_owned())
}

/// The columns, and the number of rows that each must have.
pub fn raw_columns(columns: Vec<(String, Values)>) -> Result<(Vec<Raw>, usize)> {
    let mut headings = table::headings(columns.iter().map(|(name, _)| name.as_str()));
    for (heading, (_, values)) in headings.iter_mut().zip(&columns) {
        heading.holds = match values {
            Values::Numbers(_) | Values::Texts(_) => Holds::Anything,
            Values::Days(_) => Holds::Days,
            Values::Vectors(_) => Holds::Lists,
            Values::Seconds(_) => Holds::Durations,
            Values::Strings(_) | Values::Categories(_) | Values::Ordered(_) => Holds::Labels,
        };
    }
    let cells: Vec<Cells> = columns.into_iter().map(|(_, values)| cells_of(values)).collect::<Result<_>>()?;
    let columns = Raw::all(headings, vec![Reading::Text; cells.len()], cells);
    let rows = columns.first().map_or(0, |raw| raw.cells.len());
    if let Some(odd) = columns.iter().find(|raw| raw.cells.len() != rows) {
        let (odd, length, first) = (quoted(odd.name()), odd.cells.len(), quoted(columns[0].name()));
        return Err(Error::input(format!("column {odd} has {length} rows, but {first} has {rows}")));
    }
    table::limits::check_size(rows, columns.len()).map_err(|error| error.at(LABEL))?;
    Ok((columns, rows))
}

fn cells_of(values: Values) -> Result<Cells> {
    Ok(match values {
        Values::Numbers(values) | Values::Days(values) | Values::Seconds(values) => Cells::of_numbers(values),
        Values::Vectors(vectors) => {
            let mut cells = Cells::default();
            for entries in (0..vectors.rows() as u32).map(|row| vectors.row(row)) {
                if entries.clone().all(f64::is_nan) { cells.push_text("") } else { cells.push_list(entries)? }
            }
            cells
        }
        Values::Strings(coded) | Values::Categories(coded) | Values::Ordered(coded) => {
            let mut cells = Cells::default();
            coded.codes.iter().for_each(|&code| cells.push_text(coded.labels.get(code as usize).unwrap_or("")));
            cells
        }
        Values::Texts(texts) => {
            let mut cells = Cells::default();
            texts.iter().for_each(|text| cells.push_text(text));
            cells
        }
    })
}
