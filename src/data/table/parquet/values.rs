//! Parquet's stored values become cells.

use jiff::{
    Timestamp,
    tz::{Offset, TimeZone},
};
use parquet::{
    basic::{ConvertedType, LogicalType, TimeUnit, Type},
    column::reader::{ColumnReader, ColumnReaderImpl},
    data_type::DataType,
    schema::types::ColumnDescriptor,
};

use crate::{
    Error, Result,
    data::table::{Cells, body, cells},
};

pub const FORMAT: &str = "Parquet file";
/// In nanoseconds.
const DAY: i128 = 86_400_000_000_000;
const BATCH_ROWS: usize = 4096;
const OUT_OF_RANGE: &str = "a date out of range";

/// What a column's stored values stand for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Meaning {
    Plain,
    String,
    Unsigned,
    /// A whole number, and the digits of it that follow the point.
    Decimal(i32),
    Half,
    Uuid,
    /// The entries of lists of numbers.
    Lists,
    Days,
    /// Since 1970 or since midnight, in units of so many nanoseconds.
    Instant(i128),
    Clock(i128),
    Duration(i128),
    /// A pandas period: its unit, its length, and where period 0 begins, from the start of 1970.
    Period(Resolution, i128, i128),
}

/// The unit of a period.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Resolution {
    Month,
    Day,
    Weekday,
}

pub fn damaged(cause: impl std::fmt::Display) -> Error {
    body::damaged(FORMAT, cause)
}

/// `None` for what is neither a number, text nor a date.
pub fn meaning_of(column: &ColumnDescriptor) -> Option<Meaning> {
    use ConvertedType as Old;
    let nanoseconds = |unit: &TimeUnit| match unit {
        TimeUnit::MILLIS => 1_000_000,
        TimeUnit::MICROS => 1_000,
        TimeUnit::NANOS => 1,
    };
    Some(match (column.logical_type_ref(), column.converted_type(), column.physical_type()) {
        (Some(LogicalType::Timestamp(time)), ..) => Meaning::Instant(nanoseconds(&time.unit)),
        (Some(LogicalType::Time(time)), ..) => Meaning::Clock(nanoseconds(&time.unit)),
        (Some(LogicalType::Float16), ..) => Meaning::Half,
        (Some(LogicalType::Uuid), ..) => Meaning::Uuid,
        (_, Old::DECIMAL, _) => Meaning::Decimal(column.type_scale()),
        (_, Old::DATE, _) => Meaning::Days,
        (_, Old::TIMESTAMP_MILLIS, _) => Meaning::Instant(1_000_000),
        (_, Old::TIMESTAMP_MICROS, _) => Meaning::Instant(1_000),
        (_, Old::TIME_MILLIS, _) => Meaning::Clock(1_000_000),
        (_, Old::TIME_MICROS, _) => Meaning::Clock(1_000),
        (_, Old::UINT_32 | Old::UINT_64, _) => Meaning::Unsigned,
        (_, _, Type::INT96) => Meaning::Instant(1_000),
        (_, Old::UTF8 | Old::ENUM, _) => Meaning::String,
        (_, _, Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY) => return None,
        _ => Meaning::Plain,
    })
}

/// Adds a column chunk to `cells`, which are to have `rows` rows in the end.
pub fn read_values(
    reader: ColumnReader,
    meaning: Meaning,
    zone: Option<&TimeZone>,
    rows: usize,
    cells: &mut Cells,
) -> Result<()> {
    let unsigned = meaning == Meaning::Unsigned;
    let whole32 = |&value: &i32| if unsigned { i128::from(value as u32) } else { value.into() };
    let whole64 = |&value: &i64| if unsigned { i128::from(value as u64) } else { value.into() };
    match reader {
        ColumnReader::BoolColumnReader(r) => each(r, rows, cells, &|cells, values| {
            values.iter().for_each(|&value| cells.push_text(cells::spelled(value)));
        }),
        ColumnReader::FloatColumnReader(r) => each(r, rows, cells, &|cells, values| {
            cells.extend_numbers(values.iter().map(|&value| value.into()));
        }),
        ColumnReader::DoubleColumnReader(r) => {
            each(r, rows, cells, &|cells, values| cells.extend_numbers(values.iter().copied()))
        }
        ColumnReader::Int32ColumnReader(r) => {
            each(r, rows, cells, &|cells, values| push_wholes(cells, values.iter().map(whole32), meaning))
        }
        ColumnReader::Int64ColumnReader(r) => each(r, rows, cells, &|cells, values| match (meaning, zone) {
            (Meaning::Instant(unit), Some(zone)) => {
                values.iter().for_each(|&value| push_zoned(cells, i128::from(value) * unit, zone));
            }
            _ => push_wholes(cells, values.iter().map(whole64), meaning),
        }),
        ColumnReader::Int96ColumnReader(r) => each(r, rows, cells, &|cells, values| {
            values.iter().for_each(|value| push_whole(cells, value.to_micros().into(), meaning));
        }),
        ColumnReader::ByteArrayColumnReader(r) => each(r, rows, cells, &|cells, values| {
            values.iter().for_each(|value| push_bytes(cells, value.data(), meaning));
        }),
        ColumnReader::FixedLenByteArrayColumnReader(r) => each(r, rows, cells, &|cells, values| {
            values.iter().for_each(|value| push_bytes(cells, value.data(), meaning));
        }),
    }
}

type Push<'a, T> = dyn Fn(&mut Cells, &[T]) + 'a;

/// Pushes each run of a column chunk's values, and an empty cell for each null.
fn each<T: DataType>(mut reader: ColumnReaderImpl<T>, rows: usize, cells: &mut Cells, push: &Push<T::T>) -> Result<()> {
    let mut values = Vec::new();
    let mut levels = Vec::new();
    while cells.len() <= rows {
        values.clear();
        levels.clear();
        let (records, ..) = reader.read_records(BATCH_ROWS, Some(&mut levels), None, &mut values).map_err(damaged)?;
        if records == 0 {
            break;
        } else if values.len() == records {
            push(cells, &values);
            continue;
        }
        let mut rest = &values[..];
        for run in levels.chunk_by(|a, b| a == b) {
            match (run[0] > 0).then(|| rest.split_off(..run.len())).flatten() {
                Some(values) => push(cells, values),
                None => cells.pad(cells.len() + run.len())?,
            }
        }
    }
    Ok(())
}

fn push_wholes(cells: &mut Cells, values: impl Iterator<Item = i128> + Clone, meaning: Meaning) {
    if values.clone().all(|value| is_number(value, meaning)) {
        cells.extend_numbers(values.map(|value| value as i64 as f64));
    } else {
        values.for_each(|value| push_whole(cells, value, meaning));
    }
}

/// A longer one may be an identifier, which keeps all its digits as a word.
fn is_number(value: i128, meaning: Meaning) -> bool {
    matches!(meaning, Meaning::Plain | Meaning::Unsigned | Meaning::Decimal(0)) && value.unsigned_abs() < 10u128.pow(15)
}

fn push_whole(cells: &mut Cells, value: i128, meaning: Meaning) {
    let date = |nanoseconds| Timestamp::from_nanosecond(nanoseconds).map(|time| Offset::UTC.to_datetime(time));
    let day = |days: i128| date(days * DAY).map(|time| time.date().to_string());
    // Through text, so that it is rounded once, and one duration is one number in every unit.
    let shifted = |whole: i128, places: i32| format!("{whole}e-{places}").parse().unwrap_or(f64::NAN);
    let text = match meaning {
        _ if is_number(value, meaning) => return cells.push_number(value as i64 as f64),
        Meaning::Decimal(scale @ 1..) => return cells.push_number(shifted(value, scale)),
        Meaning::Duration(unit) => return cells.push_number(shifted(value * unit, 9)),
        Meaning::Period(Resolution::Month, length, start) => {
            let month = value * length + start;
            Ok(format!("{:04}-{:02}-01", 1970 + month.div_euclid(12), 1 + month.rem_euclid(12)))
        }
        Meaning::Period(Resolution::Day, length, start) => day(value * length + start),
        // 1970 began on a Thursday.
        Meaning::Period(Resolution::Weekday, ..) => day(value + (value + 3).div_euclid(5) * 2),
        Meaning::Days => day(value),
        Meaning::Instant(unit) => date(value * unit).map(|time| time.to_string()),
        Meaning::Clock(unit) => date(value * unit).map(|time| time.time().to_string()),
        _ => Ok(value.to_string()),
    };
    cells.push_text(text.as_deref().unwrap_or(OUT_OF_RANGE));
}

/// A timestamp as its zone's clock shows it, with the offset from UTC.
fn push_zoned(cells: &mut Cells, nanoseconds: i128, zone: &TimeZone) {
    let text = Timestamp::from_nanosecond(nanoseconds).map(|time| {
        // An offset is written in whole minutes, which those before standard time were not.
        let offset = zone.to_offset(time).round(jiff::Unit::Minute).unwrap_or(Offset::UTC);
        time.display_with_offset(offset).to_string()
    });
    cells.push_text(text.as_deref().unwrap_or(OUT_OF_RANGE));
}

fn push_bytes(cells: &mut Cells, bytes: &[u8], meaning: Meaning) {
    match (meaning, bytes) {
        (Meaning::Decimal(_), [first, rest @ ..]) => {
            let append = |sum: i128, &byte: &u8| Some(sum.checked_mul(256)? + i128::from(byte));
            match rest.iter().try_fold(i128::from(*first as i8), append) {
                Some(whole) => push_whole(cells, whole, meaning),
                None => cells.push_text("a decimal of over 38 digits"),
            }
        }
        (Meaning::Half, &[low, high]) => cells.push_number(half::f16::from_le_bytes([low, high]).into()),
        (Meaning::Uuid, _) => {
            let hyphen = |i| if matches!(i, 4 | 6 | 8 | 10) { "-" } else { "" };
            let digits = bytes.iter().enumerate().map(|(i, byte)| format!("{}{byte:02x}", hyphen(i)));
            cells.push_text(&digits.collect::<String>());
        }
        _ => cells.push_bytes(bytes),
    }
}
