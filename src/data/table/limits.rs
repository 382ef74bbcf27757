//! The most that ksweep reads. Input past a limit is refused as soon as that is known.

use crate::Error;
pub use crate::data::sample::{SERIES_STEPS, SPARSE_COLUMNS};

/// Bytes in a text file, packed or unpacked.
pub const TEXT_BYTES: u64 = 64 << 30;
/// Bytes in a workbook, zip or JSON file, which is held in memory; and in a workbook once unpacked.
pub const BINARY_BYTES: u64 = 8 << 30;
/// Bytes in a download.
pub const DOWNLOAD_BYTES: u64 = 8 << 30;
/// Bytes in one row of a text file.
pub const ROW_BYTES: usize = 32 << 20;
/// Rows.
pub const ROWS: usize = 250_000_000;
/// Columns, and the entries of one vector.
pub const COLUMNS: usize = 100_000;
/// Rows times the columns that are read, and the entries of a column of vectors.
pub const CELLS: u64 = 4_000_000_000;
/// Cells, empty ones included, of an OpenDocument workbook. calamine has the same limit for `.xls` and `.xlsb`.
pub const SHEET_CELLS: u64 = 100_000_000;
/// Classes of the target.
pub const CLASSES: usize = 5_000;
/// The most targets.
pub const TARGETS: usize = 1000;
/// Values of one category.
pub const CATEGORIES: usize = 2_000_000;

/// How many times its packed size a file may unpack to, once it is past [`FREE_TO_UNPACK`].
pub const PACKING_RATIO: u64 = 250;
/// Bytes that any file may unpack to.
pub const FREE_TO_UNPACK: u64 = 64 << 20;

/// The refusal of more `things` than `limit`.
pub(crate) fn exceeded(things: &str, limit: impl std::fmt::Display) -> Error {
    Error::input(format!("has more than {limit} {things}, which is ksweep's limit"))
}

/// The refusal of more bytes than `limit`.
pub(crate) fn too_large(limit: u64) -> Error {
    let size = if limit >> 30 > 0 { format!("{} GiB", limit >> 30) } else { format!("{limit} bytes") };
    Error::input(format!("is larger than {size}, which is ksweep's limit")).help("use a sample of its rows")
}

/// Refuses a table of this size if it is past a limit.
pub(crate) fn check_size(rows: usize, columns: usize) -> crate::Result<()> {
    if columns > COLUMNS {
        Err(exceeded("columns", COLUMNS))
    } else if rows > ROWS {
        Err(exceeded("rows", ROWS).help("use a sample of them"))
    } else if rows as u64 * columns as u64 > CELLS {
        Err(exceeded("cells", CELLS).help("use a sample of the rows, or name fewer data.features"))
    } else {
        Ok(())
    }
}

/// Refuses vectors of this length, or with so many entries in all, if they are past a limit.
pub(crate) fn check_vectors(length: usize, entries: usize) -> crate::Result<()> {
    if length > COLUMNS {
        Err(exceeded("entries in a vector", COLUMNS))
    } else if entries as u64 > CELLS {
        Err(exceeded("entries in its vectors", CELLS).help("use a sample of the rows"))
    } else {
        Ok(())
    }
}

/// Refuses a file that has unpacked to more than `limit`, or to far more than tables do.
pub(crate) fn check_unpacked(packed: u64, unpacked: u64, limit: u64) -> crate::Result<()> {
    if unpacked > limit {
        Err(too_large(limit))
    } else if unpacked > FREE_TO_UNPACK.max(packed.saturating_mul(PACKING_RATIO)) {
        Err(Error::input(format!("unpacks to more than {PACKING_RATIO} times its size, which is ksweep's limit"))
            .help("if it really is a table, unpack it or save it as CSV first"))
    } else {
        Ok(())
    }
}

/// The refusal of a table that the memory cannot hold.
pub(crate) fn out_of_memory() -> Error {
    Error::input("does not fit in memory").help("use a sample of the rows, or name fewer data.features")
}
