//! Walks over a sheet's cells, as numbers and text. Knows nothing of headers.

use std::{borrow::Cow, io::Cursor, ops::ControlFlow};

use bytes::Bytes;
use calamine::{Data, DataRef, ExcelDateTime, Reader as _, Sheets};

use super::FORM;
use crate::{Error, Result, table::cells::spelled};

pub type Workbook = Sheets<Cursor<Bytes>>;

/// The columns of a sheet, in Excel and LibreOffice alike.
pub const WIDEST: usize = 16_384;

/// A cell that holds something.
pub enum Value<'a> {
    Number(f64),
    Text(Cow<'a, str>),
}

type Visit<'a> = dyn FnMut(u32, usize, Value) -> Result<ControlFlow<()>> + 'a;

/// Visits the cells that hold something, row by row. An .xlsx sheet is never held whole.
pub fn scan(workbook: &mut Workbook, sheet: &str, visit: &mut Visit) -> Result<()> {
    let mut last = None;
    let mut visit = |position: (u32, u32), cell: &DataRef| {
        let Some(value) = value_of(cell) else { return Ok(ControlFlow::Continue(())) };
        if last.replace(position) >= Some(position) || position.1 as usize >= WIDEST {
            return Err(damaged("its cells are out of order"));
        }
        visit(position.0, position.1 as usize, value)
    };
    if let Sheets::Xlsx(workbook) = workbook {
        let mut reader = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
        while let Some(cell) = reader.next_cell().map_err(damaged)? {
            if visit(cell.get_position(), cell.get_value())?.is_break() {
                break;
            }
        }
        return Ok(());
    }
    let range = workbook.worksheet_range(sheet).map_err(damaged)?;
    let (top, left) = range.start().unwrap_or_default();
    for (row, column, cell) in range.used_cells() {
        if visit((top + row as u32, left + column as u32), &borrowed(cell))?.is_break() {
            break;
        }
    }
    Ok(())
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::input(format!("is a damaged {FORM}: {cause}"))
}

fn borrowed(cell: &Data) -> DataRef<'_> {
    match cell {
        Data::Int(value) => DataRef::Int(*value),
        Data::Float(value) => DataRef::Float(*value),
        Data::String(text) | Data::DateTimeIso(text) => DataRef::SharedString(text),
        Data::DurationIso(text) => DataRef::DurationIso(text.clone()),
        Data::Bool(value) => DataRef::Bool(*value),
        Data::DateTime(value) => DataRef::DateTime(*value),
        Data::Error(error) => DataRef::Error(error.clone()),
        Data::Empty => DataRef::Empty,
    }
}

fn value_of<'a>(cell: &'a DataRef) -> Option<Value<'a>> {
    let text: Cow<str> = match cell {
        DataRef::Int(value) => return Some(Value::Number(*value as f64)),
        DataRef::Float(value) => return Some(Value::Number(*value)),
        DataRef::String(text) | DataRef::DateTimeIso(text) => text.trim().into(),
        DataRef::SharedString(text) => text.trim().into(),
        // OpenDocument's time of day, PT18H30M00S.
        DataRef::DurationIso(text) => {
            text.trim_start_matches("PT").trim_end_matches('S').replace(['H', 'M'], ":").into()
        }
        DataRef::Bool(value) => spelled(*value).into(),
        DataRef::DateTime(value) => date_text(value).into(),
        DataRef::Error(error) => error.to_string().into(),
        DataRef::Empty => return None,
    };
    (!text.is_empty()).then_some(Value::Text(text))
}

/// A date as a CSV file would have it.
fn date_text(value: &ExcelDateTime) -> String {
    if value.is_duration() || value.as_f64() < 1.0 {
        let seconds = (value.as_f64() * 86_400.0).round() as i64;
        return format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    let (year, month, day, hour, minute, second, milli) = value.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    match (hour, minute, second, milli) {
        (0, 0, 0, 0) => date,
        (.., 0) => format!("{date} {hour:02}:{minute:02}:{second:02}"),
        _ => format!("{date} {hour:02}:{minute:02}:{second:02}.{milli:03}"),
    }
}
