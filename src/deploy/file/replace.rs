//! Writes a file so that a failure spoils no earlier one.

use std::{
    fs::{self, File},
    io,
    path::Path,
};

use crate::{Error, Result};

/// Gives `path` what `write` writes. If that fails, an earlier file stays as it was.
pub fn replace_file(path: &Path, write: &mut dyn FnMut(&mut File) -> Result<()>) -> Result<()> {
    let refused = |error: io::Error| Error::input(format!("cannot be written: {error}")).at(path.display());
    let earlier = fs::metadata(path).ok();
    if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
        // A device or a named pipe is written to, never replaced.
        return write(&mut File::create(path).map_err(refused)?);
    }
    let behind_links = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = behind_links.parent().unwrap_or(path);
    // Created by us, as the crate's own files are for their owner alone, and a service may run as another.
    let mut file = tempfile::Builder::new().make_in(folder, |new| File::create_new(new)).map_err(refused)?;
    if let Some(earlier) = earlier {
        file.as_file().set_permissions(earlier.permissions()).map_err(refused)?;
    }
    write(file.as_file_mut())?;
    file.persist(&behind_links).map(drop).map_err(|failed| Error::writing(path, &failed.error))
}
