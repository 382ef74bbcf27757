//! No command writes to a file that it reads, whatever name or redirection leads to it.

use std::path::Path;

use ksweep::{Error, Result, dataset::Source};

/// Refuses `out`, or a redirected standard output, if it is the model or one of the tables.
pub fn protect_inputs(out: Option<&Path>, model: &Path, tables: &[Source]) -> Result<()> {
    let Some(written) = out.map_or_else(FileId::of_stdout, FileId::of_path) else { return Ok(()) };
    let is_written = |path: &Path| FileId::of_path(path).as_ref() == Some(&written);
    let is_in_folder = |folder: &Path| {
        let out = out.and_then(|out| out.canonicalize().ok());
        out.zip(folder.canonicalize().ok()).is_some_and(|(out, folder)| out.starts_with(folder))
    };
    let is_table = |table: &Source| match table {
        Source::File(path) => is_written(path) || is_in_folder(path),
        Source::Stdin => FileId::of_stdin().as_ref() == Some(&written),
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

/// What tells one regular file from all others. A terminal or a pipe has none, as it may be both read and written.
#[cfg(unix)]
#[derive(PartialEq)]
struct FileId {
    device: u64,
    inode: u64,
}

#[cfg(unix)]
impl FileId {
    fn of_path(path: &Path) -> Option<Self> {
        Self::of(&path.metadata().ok()?)
    }

    fn of_stdin() -> Option<Self> {
        Self::of_stream(std::io::stdin())
    }

    fn of_stdout() -> Option<Self> {
        Self::of_stream(std::io::stdout())
    }

    fn of_stream(stream: impl std::os::fd::AsFd) -> Option<Self> {
        let file = std::fs::File::from(stream.as_fd().try_clone_to_owned().ok()?);
        Self::of(&file.metadata().ok()?)
    }

    fn of(metadata: &std::fs::Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        metadata.is_file().then(|| Self { device: metadata.dev(), inode: metadata.ino() })
    }
}

/// Elsewhere the standard library identifies no open file, so only paths are compared.
#[cfg(not(unix))]
#[derive(PartialEq)]
struct FileId(std::path::PathBuf);

#[cfg(not(unix))]
impl FileId {
    fn of_path(path: &Path) -> Option<Self> {
        path.canonicalize().ok().filter(|path| path.is_file()).map(Self)
    }

    fn of_stdin() -> Option<Self> {
        None
    }

    fn of_stdout() -> Option<Self> {
        None
    }
}
