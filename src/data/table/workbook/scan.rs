//! Walks over a sheet's cells, as numbers and text. Knows nothing of headers.

use std::{borrow::Cow, io::Cursor, ops::ControlFlow};

use bytes::Bytes;
use calamine::{Data, DataRef, Dimensions, ExcelDateTime, Reader as _, Sheets};

use crate::{
    Error, Result,
    data::table::{Cells, Reading, body, cells::spelled, number},
};

pub const FORMAT: &str = "workbook";

pub type Workbook = Sheets<Cursor<Bytes>>;

/// The columns of a sheet, in Excel and LibreOffice alike.
pub const WIDEST: usize = 16_384;

/// A cell that holds something.
pub enum CellValue<'a> {
    Number(f64),
    /// In seconds.
    Duration(f64),
    /// Empty for an error such as `#DIV/0!`, which is a missing value.
    Text(Cow<'a, str>),
    /// A formula that was never calculated.
    Unsaved,
}

impl CellValue<'_> {
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Number(value) => number::shortest(*value).into(),
            Self::Duration(seconds) => clock(*seconds).into(),
            Self::Text(text) => Cow::Borrowed(text),
            Self::Unsaved => "".into(),
        }
    }

    pub fn into_owned(self) -> CellValue<'static> {
        match self {
            Self::Number(value) => CellValue::Number(value),
            Self::Duration(seconds) => CellValue::Duration(seconds),
            other => CellValue::Text(other.text().into_owned().into()),
        }
    }

    pub fn push_to(&self, cells: &mut Cells, reading: Reading) {
        match (self, reading) {
            (Self::Number(value), _) | (Self::Duration(value), Reading::Numbers { .. }) => cells.push_number(*value),
            _ => cells.push_text(&self.text()),
        }
    }
}

type Visit<'a> = dyn FnMut(u32, usize, CellValue) -> Result<ControlFlow<()>> + 'a;

/// Visits the cells that hold something, row by row. An .xlsx sheet is never held whole.
pub fn scan(workbook: &mut Workbook, sheet: &str, visit: &mut Visit) -> Result<()> {
    let mut last = None;
    let mut visit = |position: (u32, u32), value: Option<CellValue>| {
        let Some(value) = value else { return Ok(ControlFlow::Continue(())) };
        if last.replace(position) >= Some(position) || position.1 as usize >= WIDEST {
            return Err(damaged("its cells are out of order"));
        }
        visit(position.0, position.1 as usize, value)
    };
    if let Sheets::Xlsx(workbook) = workbook {
        let mut reader = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
        while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(damaged)? {
            let is_unsaved = cell.value == DataRef::Empty && cell.formula.is_some();
            if visit(cell.pos, if is_unsaved { Some(CellValue::Unsaved) } else { value_of(&cell.value) })?.is_break() {
                break;
            }
        }
        return Ok(());
    }
    let range = workbook.worksheet_range(sheet).map_err(damaged)?;
    let (top, left) = range.start().unwrap_or_default();
    // OpenDocument has one type for times of day and durations. A column that reaches 24 hours holds the latter.
    let seconds = |cell: &Data| match cell {
        Data::DurationIso(text) => text.parse().ok().map(|time: jiff::SignedDuration| time.as_secs_f64()),
        _ => None,
    };
    let long = range.used_cells().filter(|cell| seconds(cell.2).is_some_and(|time| !(0.0..86_400.0).contains(&time)));
    let durations: foldhash::HashSet<usize> = long.map(|cell| cell.1).collect();
    for (row, column, cell) in range.used_cells() {
        let data = borrowed(cell);
        let value = match seconds(cell) {
            Some(seconds) if durations.contains(&column) => Some(CellValue::Duration(seconds)),
            Some(seconds) => Some(CellValue::Text(clock(seconds).into())),
            None => value_of(&data),
        };
        if visit((top + row as u32, left + column as u32), value)?.is_break() {
            break;
        }
    }
    Ok(())
}

/// The number of rows that an .xlsx sheet claims to have, or else 0.
pub fn declared_rows(workbook: &mut Workbook, sheet: &str) -> u32 {
    let Sheets::Xlsx(workbook) = workbook else { return 0 };
    workbook.worksheet_cells_reader(sheet).map_or(0, |reader| reader.dimensions().end.0.saturating_add(1))
}

/// The merged ranges of an Excel sheet. calamine has none for OpenDocument.
pub fn merged_ranges(workbook: &mut Workbook, sheet: &str) -> Result<Vec<Dimensions>> {
    match workbook {
        Sheets::Xlsx(workbook) => workbook.merge_cells_by_sheet_name(sheet).map_err(damaged),
        Sheets::Xlsb(workbook) => workbook.merge_cells_by_sheet_name(sheet).map_err(damaged),
        Sheets::Xls(workbook) => workbook.merge_cells_by_sheet_name(sheet).map_err(damaged),
        Sheets::Ods(_) => Ok(Vec::new()),
    }
}

pub fn damaged(cause: impl std::fmt::Display) -> Error {
    body::damaged(FORMAT, cause)
}

fn borrowed(cell: &Data) -> DataRef<'_> {
    match cell {
        Data::Int(value) => DataRef::Int(*value),
        Data::Float(value) => DataRef::Float(*value),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => DataRef::SharedString(text),
        Data::Bool(value) => DataRef::Bool(*value),
        Data::DateTime(value) => DataRef::DateTime(*value),
        Data::Error(error) => DataRef::Error(error.clone()),
        Data::Empty => DataRef::Empty,
    }
}

fn value_of<'a>(cell: &'a DataRef) -> Option<CellValue<'a>> {
    let text: Cow<str> = match cell {
        DataRef::Int(value) => return Some(CellValue::Number(*value as f64)),
        DataRef::Float(value) => return Some(CellValue::Number(*value)),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.trim().into(),
        DataRef::SharedString(text) => text.trim().into(),
        DataRef::Bool(value) => spelled(*value).into(),
        DataRef::DateTime(value) if value.is_duration() => {
            return Some(CellValue::Duration((value.as_f64() * 864e5).round() / 1e3));
        }
        DataRef::DateTime(value) => date_text(value).into(),
        DataRef::Error(_) => return Some(CellValue::Text("".into())),
        DataRef::Empty => return None,
    };
    (!text.is_empty()).then_some(CellValue::Text(text))
}

fn clock(seconds: f64) -> String {
    let seconds = seconds.round() as i64;
    format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// A date as a CSV file would have it.
fn date_text(value: &ExcelDateTime) -> String {
    if value.as_f64() < 1.0 {
        return clock(value.as_f64() * 86_400.0);
    }
    let (year, month, day, hour, minute, second, milli) = value.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    match (hour, minute, second, milli) {
        (0, 0, 0, 0) => date,
        (.., 0) => format!("{date} {hour:02}:{minute:02}:{second:02}"),
        _ => format!("{date} {hour:02}:{minute:02}:{second:02}.{milli:03}"),
    }
}
