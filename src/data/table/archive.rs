//! Zip files: a workbook is one, and a download is often one around a single text table.

use std::io::{Cursor, Read};

use bytes::Bytes;
use zip::ZipArchive;

use super::{Format, Input, body, input, limits, names};
use crate::{Error, Result};

const UNPACK: &str = "unpack it, and name the table";

/// Refuses an archive that unpacks to too much. Gives the one table in it, or `None` if it is a workbook.
pub fn lone_table(bytes: &Bytes) -> Result<Option<Input>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes.clone())).map_err(damaged)?;
    let mut files = Vec::new();
    let mut unpacked = 0u64;
    for index in 0..archive.len() {
        let file = archive.by_index_raw(index).map_err(damaged)?;
        unpacked = unpacked.saturating_add(file.size());
        files.push((index, String::from_utf8_lossy(file.name_raw()).into_owned(), file.size()));
    }
    limits::check_unpacked(bytes.len() as u64, unpacked, limits::BINARY_BYTES)?;
    if files.iter().any(|(_, name, _)| name == "[Content_Types].xml" || name == "mimetype") {
        return Ok(None);
    }
    // Folders, and what macOS and Windows leave in them.
    let is_table = |name: &str| !(name.starts_with('.') || ["", "Thumbs.db", "desktop.ini"].contains(&name));
    files
        .retain(|(_, path, _)| !path.starts_with("__MACOSX/") && path.rsplit(['/', '\\']).next().is_some_and(is_table));
    let [(index, _, size)] = files[..] else {
        let names = names::listed(files.iter().map(|(_, name, _)| name.as_str()));
        return Err(Error::input(format!("is a zip archive of {} files: {names}", files.len())).help(UNPACK));
    };
    let mut table = Vec::new();
    let file = archive.by_index(index).map_err(damaged)?;
    // One byte more than it declares, so that the checksum is reached.
    file.take(size + 1).read_to_end(&mut table).map_err(input::unreadable)?;
    if table.len() as u64 != size {
        return Err(damaged("a file in it is not of the size that it declares"));
    }
    let input = Input::new(Box::new(Cursor::new(table)), Some(size), None)?;
    if input.format != Format::Text {
        return Err(Error::input("is a zip archive around a file that is not text").help(UNPACK));
    }
    Ok(Some(input))
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    body::damaged("workbook or zip file", cause)
}
