//! A vector of one length, such as an embedding: from lists, an array, or text such as `[0.5, 1]`.

use serde::{Deserialize, Serialize};

use super::{FeatureKind, Kind, KindMethods, Storage, VectorKind, rounded};
use crate::{
    Error, Result,
    basics::counted,
    data::{
        dataset::{Context, Encoder, Raw, Value},
        sample::{Column, Floats, LARGEST_NUMBER, Vectors},
        table::{Cell, Dtype, number::shortest, quoted},
    },
};

/// The rows of a column of text that are parsed to tell whether it holds vectors.
const SAMPLED_ROWS: usize = 1000;
/// The entries that are shown to people.
const SHOWN: usize = 3;
/// What NumPy prints in place of most entries of a long array.
const ELLIPSIS: &str = "...";

/// Vectors of one length.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Vector {
    width: usize,
}

/// The commonest length of the lists in a column's training rows.
pub struct UsualLength {
    pub entries: usize,
    /// Whether nine in ten of the values are such lists.
    pub fits_most_values: bool,
    /// Whether over half of the rows hold one.
    pub fills_most_rows: bool,
}

/// Whether a column is typed as lists, or has text that may be.
pub fn may_hold_lists(raw: &Raw) -> bool {
    let mut values = raw.cells.words().iter().filter(|word| !raw.na.among_numbers(word));
    raw.heading.dtype.is_vectors() || values.next().is_some_and(|word| word.starts_with('['))
}

/// `None` if the training rows hold no list of numbers.
pub fn usual_length(raw: &Raw, context: &Context) -> Option<UsualLength> {
    may_hold_lists(raw).then_some(())?;
    let step = if raw.heading.dtype.is_vectors() { 1 } else { context.training_rows().div_ceil(SAMPLED_ROWS) };
    let rows = raw.missing_labels().take(context.training_rows()).enumerate().step_by(step);
    let length = |row: usize| match (raw.cells.get(row), &raw.cells.lists) {
        (Cell::Word(word), _) => length_of(&raw.cells.words()[word]),
        (_, Some(lists)) => raw.cells.list(row).map_or(0, |list| lists.span(list).len()),
        (_, None) => 0,
    };
    let mut lengths: Vec<usize> = rows.filter(|&(_, is_missing)| !is_missing).map(|(row, _)| length(row)).collect();
    lengths.sort_unstable();
    let most = lengths.chunk_by(|a, b| a == b).filter(|run| run[0] > 0).max_by_key(|run| run.len())?;
    Some(UsualLength {
        entries: most[0],
        fits_most_values: 10 * most.len() >= 9 * lengths.len(),
        fills_most_rows: 2 * most.len() > context.training_rows().div_ceil(step),
    })
}

/// The vectors of a training column.
pub fn fit(raw: Raw, width: usize, context: &Context) -> Result<(Kind, Column)> {
    let vector = Vector { width };
    Ok((Kind::Vector(VectorKind::Embedding(vector)), vector.column(&raw, context)?))
}

impl Vector {
    fn column(self, raw: &Raw, context: &Context) -> Result<Column> {
        let lists = raw.cells.lists.clone().unwrap_or_default();
        let place = |row: usize| context.place(raw, row);
        // Nearly always the lists are the vectors already, and are not copied.
        let rows = raw.cells.len();
        let are_vectors = lists.count() == rows && (0..rows).all(|row| raw.cells.list(row) == Some(row));
        let mut entries = if are_vectors { lists.entries.clone() } else { Floats::default() };
        for row in 0..rows {
            if raw.cells.list(row).is_some_and(|list| lists.inner_lists(list) > 0) {
                let help =
                    "save it with two dimensions, as in array.reshape(len(array), -1); or name it in data.series";
                return Err(place(row).mark(Error::input("expected a vector, found a list of lists").help(help)));
            } else if let Some(list) = raw.cells.list(row).map(|list| lists.entries.range(lists.span(list))) {
                self.check(list.clone()).map_err(|error| place(row).mark(error))?;
                (!are_vectors).then(|| entries.extend(list));
                continue;
            }
            let text = raw.text(raw.cells.get(row));
            let list = if raw.na.among_numbers(&text) { Ok(vec![f64::NAN; self.width]) } else { self.parse(&text) };
            entries.extend(list.map_err(|error| place(row).mark(error))?.iter().copied());
        }
        Ok(Column::Vectors(Vectors::new(self.width, entries)))
    }

    fn parse(self, text: &str) -> Result<Vec<f64>> {
        let Some(entries) = parse_list(text) else {
            return Err(if length_of(text) > 0 {
                Error::input(format!("the vector was saved with \"{ELLIPSIS}\" in place of most of its entries"))
                    .help("NumPy prints long arrays so; save the table as Parquet, or each vector as array.tolist()")
            } else {
                Error::input(format!("expected a list of {} numbers, found {}", self.width, quoted(text)))
                    .help("give vectors as a list column of Parquet or JSON, or as text such as [0.5, -1.2]")
            });
        };
        self.check(entries.iter().copied()).map(|()| entries)
    }

    fn check(self, entries: impl Iterator<Item = f64> + Clone) -> Result<()> {
        let width = self.width;
        let is_usable = |entry: f64| entry.abs() <= LARGEST_NUMBER;
        let (length, all_usable) = entries.clone().fold((0, true), |(n, all), entry| (n + 1, all & is_usable(entry)));
        let cause = if length == 0 {
            format!("the vector is empty, and should have {width} entries")
        } else if length != width {
            format!("the vector has {}, and should have {width}", counted(length, "value"))
        } else if all_usable {
            return Ok(());
        } else {
            let (value, place) = entries.zip(1..).find(|&(entry, _)| !is_usable(entry)).unwrap_or_default();
            format!("entry {place} of the vector is {value:e}, but must be finite and within ±1e100")
        };
        Err(Error::input(cause).help("compute the vector again, or leave the row out"))
    }
}

/// The numbers in a text that is a list of them.
pub(super) fn parse_list(text: &str) -> Option<Vec<f64>> {
    items(text)?.into_iter().map(entry).collect()
}

/// The items of `[0.5, 1]` or, as NumPy prints it, `[0.5 1. ]`.
fn items(text: &str) -> Option<Vec<&str>> {
    let inner = text.strip_prefix('[')?.strip_suffix(']')?;
    Some(if inner.contains(',') {
        inner.split(',').map(str::trim).collect()
    } else {
        inner.split_whitespace().collect()
    })
}

/// A list of NumPy's scalars prints them as `np.float32(0.5)`.
fn entry(item: &str) -> Option<f64> {
    let scalar = || item.strip_prefix("np.")?.split_once('(')?.1.strip_suffix(')');
    if item == "null" { Some(f64::NAN) } else { fast_float2::parse(scalar().unwrap_or(item)).ok() }
}

/// The number of items in a text that is a list of numbers; 0 for any other.
fn length_of(text: &str) -> usize {
    let is_entry = |item: &&str| *item == ELLIPSIS || entry(item).is_some();
    items(text).filter(|items| items.iter().all(is_entry)).map_or(0, |items| items.len())
}

impl KindMethods for Vector {
    fn feature_kind(&self) -> FeatureKind {
        FeatureKind::Vector
    }

    fn storage(&self) -> Storage {
        Storage::Vectors(self.width)
    }

    fn describe(&self) -> String {
        format!("vector of {}", self.width)
    }

    fn takes(&self, dtype: Dtype) -> bool {
        !matches!(dtype, Dtype::NestedLists | Dtype::Sparse(_))
    }

    fn read(&self, raw: Raw, _: &Encoder, context: &Context) -> Result<Column> {
        self.column(&raw, context)
    }

    fn read_value(&self, value: Value, _: &Encoder) -> Option<Column> {
        let Value::Vector(entries) = value else { return None };
        self.check(entries.iter().copied()).ok()?;
        Some(Column::Vectors(Vectors::new(self.width, entries.to_vec())))
    }

    fn write(&self, column: &Column, row: u32, each: &mut dyn FnMut(Value)) {
        each(Value::Vector(&Vec::from_iter((0..self.width).map(|index| column.number(row, index)))));
    }

    fn show(&self, column: &Column, row: u32) -> String {
        show_list((0..self.width).map(|index| show_entry(column.number(row, index))))
    }
}

/// The first few items, for people to read.
pub(super) fn show_list(mut items: impl Iterator<Item = String>) -> String {
    let first = items.by_ref().take(SHOWN).collect::<Vec<_>>().join(", ");
    format!("[{first}{}]", if items.next().is_some() { ", …" } else { "" })
}

pub(super) fn show_entry(entry: f64) -> String {
    shortest(rounded(entry, 3))
}
