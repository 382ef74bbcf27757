//! Columns in memory take the same way as those of a file.

use super::{DataOptions, Dataset, Source, build, context::Raw, gather::Gathered, roles::Roles};
use crate::{
    Error, Result,
    sample::Task,
    table::{self, Cells, Places, Reading, Texts, names::quoted},
};

const LABEL: &str = "the data";

/// A column in memory.
#[derive(Debug, Clone, PartialEq)]
pub enum Values {
    /// Numbers; NaN where one is missing.
    Numbers(Vec<f64>),
    /// Text, which is read as a file's cells would be.
    Texts(Texts),
}

pub fn dataset(mut features: Vec<(String, Values)>, target: (String, Values), task: Option<Task>) -> Result<Dataset> {
    let names = features.iter().map(|(name, _)| name.clone()).collect();
    let options = DataOptions { features: Some(names), task, ..DataOptions::new(Source::Stdin, &target.0) };
    features.push(target);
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

pub fn places() -> Places {
    Places::new("row".to_owned())
}

/// The columns, and the number of rows that each must have.
pub fn raw_columns(columns: Vec<(String, Values)>) -> Result<(Vec<Raw>, usize)> {
    let headings = table::headings(columns.iter().map(|(name, _)| name.as_str()));
    let cells: Vec<Cells> = columns.into_iter().map(|(_, values)| cells_of(values)).collect();
    let columns = Raw::all(headings, vec![Reading::Text; cells.len()], cells);
    let rows = columns.first().map_or(0, |raw| raw.cells.len());
    if let Some(odd) = columns.iter().find(|raw| raw.cells.len() != rows) {
        let (odd, length, first) = (quoted(odd.name()), odd.cells.len(), quoted(columns[0].name()));
        return Err(Error::input(format!("column {odd} has {length} rows, but {first} has {rows}")));
    }
    table::limits::check_size(rows, columns.len()).map_err(|error| error.at(LABEL))?;
    Ok((columns, rows))
}

fn cells_of(values: Values) -> Cells {
    match values {
        Values::Numbers(values) => Cells::of_numbers(values),
        Values::Texts(texts) => {
            let mut cells = Cells::default();
            texts.iter().for_each(|text| cells.push_text(text));
            cells
        }
    }
}
