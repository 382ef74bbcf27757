//! The columns that are no features and have no other role. They may still show which rows belong together.

use super::{
    Content, Context, DateOrder, Profile, Raw, coordinates,
    date_columns::{self, DateColumn},
    dates::is_date,
    times, usable,
};
use crate::data::sample::first_rows;
use crate::data::table::{Dtype, Head, Texts, number};

/// Of a table's unused columns, so many are read.
const MOST_COLUMNS: usize = 64;
/// Longer texts are prose, and costly to keep.
const LONGEST_LABEL: usize = 100;

/// A column that no model sees.
#[derive(Debug, Clone, PartialEq)]
pub enum UnusedColumn {
    /// Its name, a code for each row, and each code's text if they repeat. A row without a text has a code of its own.
    Labels(String, Vec<u32>, Vec<String>),
    /// Its name and its numbers; NaN where one is missing.
    Numbers(String, Vec<f64>),
    /// Dates.
    Dates(DateColumn),
}

/// Those of the `columns` that may hold labels, dates or coordinates, going by the table's first rows.
pub fn worth_reading(columns: &[usize], head: &Head) -> Vec<usize> {
    let is_worth = |&column: &usize| {
        let Some(heading) = head.columns.get(column) else { return false };
        let cells = || head.sample.iter().filter_map(|row: &Texts| row.get(column));
        let is_prose = cells().map(str::len).sum::<usize>() > LONGEST_LABEL * head.sample.len();
        let has_fractions = cells().filter_map(number::value_of).any(|value| value.fract() != 0.0);
        let is_measurement = has_fractions && !says_when_or_where(&heading.name);
        heading.named && !heading.dtype.is_vectors() && heading.dtype != Dtype::Nested && !is_prose && !is_measurement
    };
    let mut worth: Vec<usize> = columns.iter().copied().filter(is_worth).collect();
    let name = |column: usize| &head.columns[column].name;
    worth.sort_by_key(|&column| !(usable::is_named_as_id(name(column)) || says_when_or_where(name(column))));
    worth.truncate(MOST_COLUMNS);
    worth.sort_unstable();
    worth
}

fn says_when_or_where(name: &str) -> bool {
    date_columns::is_named_as_date(name) || coordinates::is_named_as_coordinate(name)
}

impl UnusedColumn {
    /// `None` for a column without values. Whatever cannot be read as numbers or dates is labels.
    pub(super) fn of(raw: &Raw, order: Option<DateOrder>, context: &Context) -> Option<Self> {
        let name = raw.name().to_owned();
        let profile = Profile::of(raw, None, context);
        let numbers = |profile: Profile| {
            let mut raw = raw.clone();
            profile.parse(&mut raw, context, "").ok()?;
            Some(Self::Numbers(name.clone(), raw.cells.into_numbers()))
        };
        let dates = || {
            raw.cells.words().iter().take(10).any(is_date).then_some(())?;
            let (values, order) = times::in_likeliest_order(raw, order, context)?;
            Some(Self::Dates(DateColumn { columns: vec![name.clone()], values, is_calendar: true, order }))
        };
        let read = match profile.content {
            Content::Nothing => return None,
            Content::Numbers if !raw.cells.words().iter().any(usable::is_long_id) => numbers(profile),
            Content::Text => dates(),
            _ => None,
        };
        let labels = || {
            let codes = raw.group_codes();
            let firsts = Some(first_rows(&codes)).filter(|firsts| 2 * firsts.len() <= codes.len()).unwrap_or_default();
            let texts = firsts.into_iter().map(|row| raw.text(raw.cells.get(row as usize)).into_owned()).collect();
            Self::Labels(name.clone(), codes, texts)
        };
        Some(read.unwrap_or_else(labels))
    }

    /// A program may have replaced the dataset's rows.
    pub(super) fn rows(&self) -> usize {
        match self {
            Self::Labels(_, codes, _) => codes.len(),
            Self::Numbers(_, values) | Self::Dates(DateColumn { values, .. }) => values.len(),
        }
    }
}
