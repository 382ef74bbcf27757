//! A folder of part files, as Spark, Dask and pandas write it. A subfolder named `key=value` adds a column.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use crate::{
    Error, Result,
    basics::Progress,
    data::table::{Body, Cells, Dtype, Format, Head, Heading, Input, Reading, Table, header, limits, names, width},
};

/// How deep subfolders may lie. It also ends a walk through links that form a loop.
const DEPTH: usize = 16;

/// A part's columns, its rows, and its values of the last columns, which only its folders name.
type PartFile = (Vec<Heading>, Box<dyn Body>, Vec<String>);

struct PartFiles {
    folder: PathBuf,
    paths: Vec<PathBuf>,
}

pub(in crate::data::table) fn open(folder: &Path) -> Result<(Head, Box<dyn Body>)> {
    if ["_delta_log", ".hoodie", "metadata"].iter().any(|log| folder.join(log).is_dir()) {
        let cause = "is a Delta, Hudi or Iceberg table, whose files may hold rows that were deleted";
        return Err(Error::input(cause).help("export it as plain Parquet"));
    }
    let mut parts = PartFiles { folder: folder.to_owned(), paths: Vec::new() };
    list(folder, DEPTH, &mut parts.paths)?;
    // As pyarrow and so pandas list them, which is the order of an array that was computed from the table.
    parts.paths.sort_by_cached_key(|path| path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"));
    let first =
        parts.paths.first().ok_or_else(|| Error::input("is a folder without Parquet files").help("name a file"))?;
    let mut columns = parts.open(first)?.0;
    for path in &parts.paths[1..] {
        let others = parts.open(path)?.0;
        if !others.iter().map(|other| &other.name).eq(columns.iter().map(|column| &column.name)) {
            let [ours, theirs] = [&columns, &others].map(|all| names::listed(all.iter().map(|it| it.name.as_str())));
            let cause = format!("has the columns {theirs}, but {} has {ours}", first.display());
            return Err(Error::input(cause).at(path.display()).help("keep the parts of one table in the folder"));
        }
        // A part in which a column is all null may give it no type.
        for (column, other) in columns.iter_mut().zip(others).filter(|pair| pair.0.dtype == Dtype::Any) {
            *column = other;
        }
    }
    Ok((Head { columns, ..Head::default() }, Box::new(parts)))
}

/// Adds the files. Names that begin with `_` or `.` are the writer's own records.
fn list(folder: &Path, depth: usize, paths: &mut Vec<PathBuf>) -> Result<()> {
    let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
    let mut names: Vec<std::ffi::OsString> = entries.map_err(|error| Error::reading(folder, &error))?;
    names.retain(|name| !matches!(name.as_encoded_bytes(), [b'_' | b'.', ..]));
    names.sort();
    for path in names.iter().map(|name| folder.join(name)) {
        if depth > 0 && path.is_dir() {
            list(&path, depth - 1, paths)?
        } else {
            paths.push(path)
        }
        // A folder of other things is refused before all of it is walked.
        paths.last().map_or(Ok(()), |last| open_part(last).map(drop))?;
    }
    Ok(())
}

fn open_part(path: &Path) -> Result<Input> {
    let other =
        || Error::input("is not a Parquet file").help("name one table, or a folder that holds Parquet files alone");
    let input = Input::open(path).and_then(|it| if it.format == Format::Parquet { Ok(it) } else { Err(other()) });
    input.map_err(|error| error.at(path.display()))
}

impl PartFiles {
    fn open(&self, path: &Path) -> Result<PartFile> {
        let (head, body) =
            super::open(open_part(path)?, &path.display().to_string()).map_err(|e| e.at(path.display()))?;
        let folders = path.strip_prefix(&self.folder).ok().and_then(Path::parent).into_iter().flatten();
        let mut columns = head.columns;
        let mut values = Vec::new();
        for (key, value) in folders.filter_map(|name| name.to_str()?.split_once('=')) {
            let [key, value] = [key, value].map(|text| percent_decode_str(text).decode_utf8_lossy());
            if columns.iter().all(|column| column.name != key) {
                columns.push(Heading { dtype: Dtype::Strings, ..header::headings([&*key]).remove(0) });
                values.push(value.replace("__HIVE_DEFAULT_PARTITION__", ""));
            }
        }
        Ok((columns, body, values))
    }
}

impl Body for PartFiles {
    fn read(self: Box<Self>, plan: &[Reading], progress: &dyn Progress) -> Result<Table> {
        let mut table = Table::new(plan.len(), String::new());
        for path in &self.paths {
            let (columns, body, values) = self.open(path)?;
            if columns.len() != plan.len() {
                return Err(Error::input("changed while it was being read"));
            }
            let stored = plan.len() - values.len();
            let mut part = body.read(&plan[..stored], progress).map_err(|error| error.at(path.display()))?;
            for (value, reading) in values.iter().zip(&plan[stored..]) {
                part.columns
                    .push(Cells::of_texts((0..part.rows).filter(|_| *reading != Reading::Skip).map(|_| &**value)));
            }
            limits::check_size(table.rows + part.rows, width(plan))?;
            for (cells, more) in table.columns.iter_mut().zip(&part.columns) {
                cells.append(more)?;
            }
            table.places.append(table.rows, part.places);
            table.rows += part.rows;
        }
        Ok(table)
    }
}
