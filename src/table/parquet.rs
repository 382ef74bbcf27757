//! Parquet files. Each column is read on its own, all cores at once.

use bytes::Bytes;
use jiff::{Timestamp, tz::Offset};
use parquet::{
    basic::{ConvertedType, LogicalType, TimeUnit, Type},
    column::reader::{ColumnReader, ColumnReaderImpl},
    data_type::DataType,
    file::reader::{FileReader, SerializedFileReader},
    schema::types::ColumnDescriptor,
};
use rayon::prelude::*;

use super::{
    Cells, Head, Holds, Places, Reading, Table, cells, header, limits,
    names::quoted,
    reader::{Body, guarded},
};
use crate::{Error, Result, basics::Progress};

const FORM: &str = "Parquet file";
const BATCH_ROWS: usize = 8192;

/// What a column's stored values stand for.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Meaning {
    Plain,
    Unsigned,
    /// A whole number, and the digits of it that follow the point.
    Decimal(i32),
    Half,
    Uuid,
    Days,
    /// Since 1970 or since midnight, in units of so many nanoseconds.
    Instant(i128),
    Clock(i128),
}

struct ParquetBody {
    file: SerializedFileReader<Bytes>,
    /// For each column its name, and its leaf in the file unless it is nested.
    columns: Vec<(String, Option<(usize, Meaning)>)>,
    label: String,
}

pub(super) fn open(bytes: Vec<u8>, label: &str) -> Result<(Head, Box<dyn Body>)> {
    let size = bytes.len() as u64;
    let file = guarded(FORM, || SerializedFileReader::new(Bytes::from(bytes)).map_err(damaged))?;
    let chunks = file.metadata().row_groups().iter().flat_map(|group| group.columns());
    let unpacked = chunks.fold(0u64, |sum, chunk| sum.saturating_add(chunk.uncompressed_size() as u64));
    limits::check_unpacked(size, unpacked, limits::TEXT_BYTES)?;

    let schema = file.metadata().file_metadata().schema_descr();
    let fields = schema.root_schema().get_fields();
    let mut leaves = vec![None; fields.len()];
    for (leaf, column) in schema.columns().iter().enumerate() {
        if column.path().parts().len() == 1 && column.max_rep_level() == 0 {
            leaves[schema.get_column_root_idx(leaf)] = meaning_of(column).map(|meaning| (leaf, meaning));
        }
    }
    let mut headings = header::headings(fields.iter().map(|field| field.name()));
    for (heading, leaf) in headings.iter_mut().zip(&leaves) {
        heading.holds = match leaf {
            None => Holds::Nested,
            Some((_, Meaning::Days | Meaning::Instant(_) | Meaning::Clock(_))) => Holds::Dates,
            Some(_) => Holds::Anything,
        };
    }
    let columns = headings.iter().map(|heading| heading.name.clone()).zip(leaves).collect();
    let head = Head { columns: headings, sample: Vec::new(), delimiter: None };
    Ok((head, Box::new(ParquetBody { file, columns, label: label.to_owned() })))
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::input(format!("is a damaged or cut-short {FORM}: {cause}"))
}

/// `None` for what is neither a number, text nor a date.
fn meaning_of(column: &ColumnDescriptor) -> Option<Meaning> {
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
        (_, Old::UTF8 | Old::ENUM, _) => Meaning::Plain,
        (_, _, Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY) => return None,
        _ => Meaning::Plain,
    })
}

impl Body for ParquetBody {
    fn read(self: Box<Self>, plan: &[Reading], progress: &dyn Progress) -> Result<Table> {
        let groups = self.file.metadata().row_groups().iter();
        let rows = groups.fold(0usize, |sum, group| sum.saturating_add(group.num_rows() as usize));
        let wanted = plan.iter().filter(|&&reading| reading != Reading::Skip).count();
        limits::check_size(rows, wanted)?;
        progress.begin("Reading", wanted as u64);
        let read = |(column, reading): (usize, &Reading)| match reading {
            Reading::Skip => Ok(Cells::default()),
            _ => guarded(FORM, || self.column(column, rows)).inspect(|_| progress.advance(1)),
        };
        let columns: Vec<Result<Cells>> = plan.par_iter().enumerate().with_max_len(1).map(read).collect();
        Ok(Table {
            columns: columns.into_iter().collect::<Result<_>>()?,
            rows,
            places: Places::new(format!("{}, row", self.label)),
        })
    }
}

impl ParquetBody {
    fn column(&self, column: usize, rows: usize) -> Result<Cells> {
        let (name, leaf) = &self.columns[column];
        let Some((leaf, meaning)) = *leaf else {
            return Err(Error::input(format!("column {} holds lists, records or bytes", quoted(name)))
                .help("ksweep reads columns of numbers, text and dates; spread this one over such columns"));
        };
        let mut cells = Cells::default();
        cells.reserve(rows)?;
        for group in 0..self.file.num_row_groups() {
            let reader = self.file.get_row_group(group).and_then(|group| group.get_column_reader(leaf));
            read_values(reader.map_err(damaged)?, meaning, rows, &mut cells)?;
        }
        if cells.len() == rows { Ok(cells) } else { Err(damaged("its columns differ in length")) }
    }
}

fn read_values(reader: ColumnReader, meaning: Meaning, rows: usize, cells: &mut Cells) -> Result<()> {
    let unsigned = meaning == Meaning::Unsigned;
    match reader {
        ColumnReader::BoolColumnReader(r) => {
            each(r, rows, cells, |cells, &value| cells.push_text(cells::spelled(value)))
        }
        ColumnReader::FloatColumnReader(r) => each(r, rows, cells, |cells, &value| cells.push_number(value.into())),
        ColumnReader::DoubleColumnReader(r) => each(r, rows, cells, |cells, &value| cells.push_number(value)),
        ColumnReader::Int32ColumnReader(r) => each(r, rows, cells, |cells, &value| {
            push_whole(cells, if unsigned { (value as u32).into() } else { value.into() }, meaning);
        }),
        ColumnReader::Int64ColumnReader(r) => each(r, rows, cells, |cells, &value| {
            push_whole(cells, if unsigned { (value as u64).into() } else { value.into() }, meaning);
        }),
        ColumnReader::Int96ColumnReader(r) => {
            each(r, rows, cells, |cells, value| push_whole(cells, value.to_micros().into(), meaning))
        }
        ColumnReader::ByteArrayColumnReader(r) => {
            each(r, rows, cells, |cells, value| push_bytes(cells, value.data(), meaning))
        }
        ColumnReader::FixedLenByteArrayColumnReader(r) => {
            each(r, rows, cells, |cells, value| push_bytes(cells, value.data(), meaning))
        }
    }
}

/// Pushes each value of a column chunk, and an empty cell for each null.
fn each<T: DataType>(
    mut reader: ColumnReaderImpl<T>,
    rows: usize,
    cells: &mut Cells,
    push: impl Fn(&mut Cells, &T::T),
) -> Result<()> {
    let (mut values, mut levels) = (Vec::new(), Vec::new());
    while cells.len() <= rows {
        values.clear();
        levels.clear();
        let (records, ..) = reader.read_records(BATCH_ROWS, Some(&mut levels), None, &mut values).map_err(damaged)?;
        if records == 0 {
            break;
        } else if values.len() == records {
            values.iter().for_each(|value| push(cells, value));
        } else {
            let mut values = values.iter();
            for &level in &levels {
                match if level > 0 { values.next() } else { None } {
                    Some(value) => push(cells, value),
                    None => cells.push_empty(),
                }
            }
        }
    }
    Ok(())
}

#[inline]
fn push_whole(cells: &mut Cells, value: i128, meaning: Meaning) {
    const DAY: i128 = 86_400_000_000_000;
    let date = |nanoseconds| Timestamp::from_nanosecond(nanoseconds).map(|time| Offset::UTC.to_datetime(time));
    let text = match meaning {
        Meaning::Plain | Meaning::Unsigned | Meaning::Decimal(0) if value.unsigned_abs() < 10u128.pow(15) => {
            return cells.push_number(value as i64 as f64);
        }
        Meaning::Decimal(scale @ 1..) => {
            return cells.push_number(format!("{value}e-{scale}").parse().unwrap_or(f64::NAN));
        }
        Meaning::Days => date(value * DAY).map(|time| time.date().to_string()),
        Meaning::Instant(unit) => date(value * unit).map(|time| time.to_string()),
        Meaning::Clock(unit) => date(value * unit).map(|time| time.time().to_string()),
        // An identifier keeps all its digits as a word.
        _ => Ok(value.to_string()),
    };
    cells.push_text(&text.unwrap_or_else(|_| "a date out of range".to_owned()));
}

fn push_bytes(cells: &mut Cells, bytes: &[u8], meaning: Meaning) {
    match (meaning, bytes) {
        (Meaning::Decimal(_), [first, rest @ ..]) => {
            let whole = rest
                .iter()
                .try_fold(i128::from(*first as i8), |sum, &byte| Some(sum.checked_mul(256)? + i128::from(byte)));
            match whole {
                Some(whole) => push_whole(cells, whole, meaning),
                None => cells.push_text("a decimal of over 38 digits"),
            }
        }
        (Meaning::Half, &[low, high]) => cells.push_number(half(u16::from_le_bytes([low, high]))),
        (Meaning::Uuid, _) => {
            let hyphen = |i| if matches!(i, 4 | 6 | 8 | 10) { "-" } else { "" };
            cells.push_text(
                &bytes.iter().enumerate().map(|(i, byte)| format!("{}{byte:02x}", hyphen(i))).collect::<String>(),
            );
        }
        _ => cells.push_text(&String::from_utf8_lossy(bytes)),
    }
}

/// The value of an IEEE 754 16-bit float.
fn half(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 31), f64::from(bits & 1023));
    let size = match exponent {
        0 => libm::ldexp(fraction, -24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => libm::ldexp(1024.0 + fraction, exponent - 25),
    };
    if bits >> 15 == 1 { -size } else { size }
}
