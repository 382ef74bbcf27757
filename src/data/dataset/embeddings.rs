//! A column of lists becomes vectors of one length.

use super::{Context, DataOptions, Raw};
use crate::{
    Error, Result,
    basics::{Progress, counted},
    data::{
        sample::{Floats, LARGEST_NUMBER, Vectors},
        table::{Cell, Cells, Dtype, Heading, Hints, Layout, Local, NameIndex, Reader, Reading, Source, quoted},
    },
};

/// Adds a heading for each array of `data.vectors`, and gives its column. It replaces a column of its name, which is
/// often the text that it was made from.
pub fn add_headings(headings: &mut Vec<Heading>, options: &DataOptions) -> Vec<usize> {
    let add = |(name, _): &(String, Source)| {
        let column = NameIndex::of(&*headings).find(name).unwrap_or(headings.len());
        let heading = Heading::of_array(name);
        headings.splice(column..headings.len().min(column + 1), [heading]);
        column
    };
    options.vectors.iter().map(add).collect()
}

/// An array of `data.vectors`, for a table of so many rows.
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

/// The commonest length of the training rows' lists, and whether such lists are nine in ten of their values and
/// in most of the rows.
pub fn usual_length(raw: &Raw, context: &Context) -> Option<(usize, bool)> {
    let (lists, rows) = (raw.cells.lists.as_ref()?, context.training_rows());
    let mut lengths: Vec<usize> = (0..rows).filter_map(|row| Some(lists.span(raw.cells.list(row)?).len())).collect();
    lengths.sort_unstable();
    let most = lengths.chunk_by(|a, b| a == b).filter(|run| run[0] > 0).max_by_key(|run| run.len())?;
    let values = raw.missing_labels().take(rows).filter(|lacks| !lacks).count();
    Some((most[0], 10 * most.len() >= 9 * values && 2 * most.len() > rows))
}

/// Each row's vector. Text such as `[0.5, 1]` is one too.
pub fn vectors(raw: Raw, width: usize, context: &Context) -> Result<Vectors> {
    let lists = raw.cells.lists.clone().unwrap_or_default();
    let place = |row: usize| match &lists.file {
        Some(file) => format!("{file}, row {}", context.row_numbers[row]),
        None => context.place(&raw, row),
    };
    // Nearly always the lists are the vectors already, and are not copied.
    let rows = raw.cells.len();
    let are_vectors = lists.count() == rows && (0..rows).all(|row| raw.cells.list(row) == Some(row));
    let mut entries = if are_vectors { lists.entries.clone() } else { Floats::default() };
    for row in 0..rows {
        if let Some(list) = raw.cells.list(row).map(|list| lists.entries.range(lists.span(list))) {
            check(list.clone(), width).map_err(|error| error.at(place(row)))?;
            (!are_vectors).then(|| entries.extend(list));
            continue;
        }
        let text = match raw.cells.get(row) {
            Cell::Empty => "".into(),
            Cell::Number(value) => value.to_string().into(),
            Cell::Word(word) => raw.word(word),
        };
        let list = if raw.na.among_numbers(&text) { Ok(vec![f64::NAN; width]) } else { parse(&text, width) };
        entries.extend(list.map_err(|error| error.at(place(row)))?.iter().copied());
    }
    Ok(Vectors::new(width, entries))
}

fn parse(text: &str, width: usize) -> Result<Vec<f64>> {
    let entries: Vec<f64> = serde_json::from_str(text).map_err(|_| {
        Error::input(format!("expected a list of {width} numbers, found {}", quoted(text)))
            .help("give vectors as a list column of Parquet or JSON, or as text such as [0.5, -1.2]")
    })?;
    check(entries.iter().copied(), width).map(|()| entries)
}

pub fn check(entries: impl Iterator<Item = f64> + Clone, width: usize) -> Result<()> {
    let (length, is_usable) = entries.clone().fold((0, true), |(n, all), x| (n + 1, all & (x.abs() <= LARGEST_NUMBER)));
    let cause = match entries.zip(1..).find(|entry| is_usable || entry.0.is_nan() || entry.0.abs() > LARGEST_NUMBER) {
        None => format!("the vector is empty, and should have {width} entries"),
        _ if length != width => format!("the vector has {}, and should have {width}", counted(length, "value")),
        _ if is_usable => return Ok(()),
        Some((value, place)) => {
            format!("entry {place} of the vector is {value:e}, but must be finite and within ±1e100")
        }
    };
    Err(Error::input(cause).help("compute the vector again, or leave the row out"))
}
