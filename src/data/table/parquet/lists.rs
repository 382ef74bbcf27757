//! Parquet's lists of numbers. A repetition level of 0 begins a row, and the definition level tells how much of it is there.

use parquet::{
    basic::{ConvertedType, Type},
    column::reader::{ColumnReader, ColumnReaderImpl},
    data_type::{DataType, FixedLenByteArray},
    schema::types::{ColumnDescriptor, Type as Field},
};

use super::values::{Meaning, damaged};
use crate::{Result, data::table::Cells};

const BATCH_ROWS: usize = 256;

/// Whether this leaf, whose values have this meaning, makes its top-level field a list of numbers, or of such lists.
pub fn holds_numbers(leaf: &ColumnDescriptor, field: &Field, meaning: Option<Meaning>) -> bool {
    let depth = leaf.path().parts().len();
    let is_declared = field.get_basic_info().converted_type() == ConvertedType::LIST;
    let is_list = depth == 1 || (is_declared && depth <= 1 + 2 * leaf.max_rep_level() as usize);
    let is_number = matches!(meaning, Some(Meaning::Plain | Meaning::Half)) && leaf.physical_type() != Type::BOOLEAN;
    (1..=2).contains(&leaf.max_rep_level()) && is_list && is_number
}

/// Adds a column chunk to `cells`, which are to have `rows` rows in the end.
pub fn read(reader: ColumnReader, leaf: &ColumnDescriptor, rows: usize, cells: &mut Cells) -> Result<()> {
    let half = |bytes: &FixedLenByteArray| {
        bytes.data().try_into().map_or(f64::NAN, |bytes| half::f16::from_le_bytes(bytes).into())
    };
    match reader {
        ColumnReader::FloatColumnReader(reader) => each(reader, leaf, rows, cells, |&x| x.into()),
        ColumnReader::DoubleColumnReader(reader) => each(reader, leaf, rows, cells, |&x| x),
        ColumnReader::Int32ColumnReader(reader) => each(reader, leaf, rows, cells, |&x| x.into()),
        ColumnReader::Int64ColumnReader(reader) => each(reader, leaf, rows, cells, |&x| x as f64),
        ColumnReader::FixedLenByteArrayColumnReader(reader) => each(reader, leaf, rows, cells, half),
        _ => Err(damaged("a list of numbers holds something else")),
    }
}

fn each<T: DataType>(
    mut reader: ColumnReaderImpl<T>,
    leaf: &ColumnDescriptor,
    rows: usize,
    cells: &mut Cells,
    widen: impl Fn(&T::T) -> f64,
) -> Result<()> {
    let has_entry = leaf.repeated_ancestor_def_level();
    let has_value = leaf.max_def_level();
    let mut entries = Vec::new();
    while cells.len() <= rows {
        let mut values = Vec::new();
        let mut defined = Vec::new();
        let mut repeated = Vec::new();
        let read = reader.read_records(BATCH_ROWS, Some(&mut defined), Some(&mut repeated), &mut values);
        if read.map_err(damaged)?.0 == 0 {
            break;
        }
        let mut values = values.iter().map(&widen);
        let mut defined = &defined[..];
        for row in repeated.chunk_by(|_, &next| next > 0) {
            let mut levels = defined.split_off(..row.len()).ok_or_else(|| damaged("a list is cut short"))?;
            let mut read = |levels: &[i16], to: &mut Vec<f64>| {
                let entry = |&level: &i16| (level == has_value).then(|| values.next()).flatten().unwrap_or(f64::NAN);
                to.clear();
                to.extend(levels.iter().filter(|&&level| level >= has_entry).map(entry));
            };
            if row.len() == 1 && levels[0] < has_entry - 1 {
                cells.pad(cells.len() + 1)?;
            } else if leaf.max_rep_level() == 1 {
                read(levels, &mut entries);
                cells.push_list(entries.iter().copied())?;
            } else {
                let mut inner = Vec::new();
                for list in row.chunk_by(|_, &next| next > 1) {
                    read(levels.split_off(..list.len()).unwrap_or_default(), &mut entries);
                    inner.push(entries.clone());
                }
                cells.push_padded(&inner)?;
            }
        }
    }
    Ok(())
}
