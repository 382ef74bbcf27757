//! The arrays of `data.vectors` and `data.series` become columns of the table.

use super::DataOptions;
use crate::{
    Error, Result,
    basics::{Progress, counted},
    data::table::{Cells, Dtype, Heading, Hints, Layout, Local, NameIndex, Reader, Reading, Source},
};

/// Adds a heading for each array, and gives its column. It replaces a column of its name, which is
/// often the text that it was made from.
pub fn add_headings(headings: &mut Vec<Heading>, options: &DataOptions) -> Vec<usize> {
    let add = |(name, _): (&String, &Source)| {
        let column = NameIndex::of(&*headings).find(name).unwrap_or(headings.len());
        let heading = Heading::of_array(name);
        headings.splice(column..headings.len().min(column + 1), [heading]);
        column
    };
    options.arrays().map(add).collect()
}

/// An array, for a table of so many rows.
pub fn read_array(source: &Source, rows: usize, progress: &dyn Progress) -> Result<Cells> {
    let local = Local::fetch(source, progress)?;
    let reader = Reader::open(&local, &Layout::default(), &Hints::default())?;
    if !matches!(reader.head.columns[..], [Heading { dtype: Dtype::Array, .. }]) {
        let help = "save the vectors with numpy.save, or put them in a list column of a Parquet or JSON table";
        return Err(Error::input("is not a .npy file").at(&local.label).help(help));
    }
    let mut array = reader.read(&[Reading::Text], progress)?;
    if array.rows != rows {
        return Err(Error::input(format!("has {}, but the table has {rows}", counted(array.rows, "row")))
            .at(&local.label)
            .help("give a vector for each row, in order: those without a target too, and then those of split.path"));
    }
    Ok(array.columns.remove(0))
}
