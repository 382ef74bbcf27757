//! No command writes to a file that it reads, whatever name or redirection leads to it.

use std::{io, path::Path};

use ksweep::{Error, Result, dataset::Source};
use same_file::Handle;

/// Refuses `out`, or a redirected standard output, if it is the model or one of the tables.
pub fn protect_inputs(out: Option<&Path>, model: &Path, tables: &[Source]) -> Result<()> {
    let Some(written) = out.map_or_else(|| regular(Handle::stdout()), file_at) else { return Ok(()) };
    let is_written = |path: &Path| file_at(path).as_ref() == Some(&written);
    let is_in_folder = |folder: &Path| {
        let out = out.and_then(|out| out.canonicalize().ok());
        out.zip(folder.canonicalize().ok()).is_some_and(|(out, folder)| out.starts_with(folder))
    };
    let is_table = |table: &Source| match table {
        Source::File(path) => is_written(path) || is_in_folder(path),
        Source::Stdin => regular(Handle::stdin()).as_ref() == Some(&written),
        Source::Url(_) => false,
    };
    if !(is_written(model) || is_written(&model.join("model.ksweep")) || tables.iter().any(is_table)) {
        return Ok(());
    }
    let error = Error::input("is read by this command, and would be overwritten");
    Err(match out {
        Some(out) => error.at(out.display()).help("name another file with --out"),
        None => error.at("standard output").help("redirect it to another file"),
    })
}

/// The handle of a regular file. A terminal or a pipe has none, as it may be both read and written.
fn regular(handle: io::Result<Handle>) -> Option<Handle> {
    handle.ok().filter(|handle| handle.as_file().metadata().is_ok_and(|metadata| metadata.is_file()))
}

/// Opening a named pipe would wait for its writer.
fn file_at(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path))?.ok()
}
