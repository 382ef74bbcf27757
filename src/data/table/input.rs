//! A source becomes bytes of a known format: fetched, unpacked and held to the limits on size.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use flate2::read::MultiGzDecoder;

use super::{Format, Source, format::format_of, limits};
use crate::{Error, Result, basics::Progress};

/// Bytes from somewhere.
pub type Stream = Box<dyn Read + Send>;

/// A source that is on this machine.
#[derive(Debug, Clone)]
pub struct Local {
    /// `None` for standard input.
    pub(super) path: Option<PathBuf>,
    /// The source's name in messages.
    pub label: String,
    /// What the user should know about how it was got.
    pub note: Option<String>,
    /// All that a pipe gave, if it is to be read twice.
    buffer: Option<Arc<[u8]>>,
}

/// An open file, with any gzip taken off.
pub struct Input {
    pub format: Format,
    pub stream: Stream,
    /// The file's size, if it has one.
    pub size: Option<u64>,
    /// The file itself, if it is not packed.
    #[cfg_attr(not(feature = "formats"), allow(dead_code))]
    pub file: Option<File>,
    /// How much of the file has been read.
    pub consumed: Arc<AtomicU64>,
}

impl Local {
    /// Downloads the source if it is a URL.
    #[cfg_attr(not(feature = "download"), expect(unused_variables))]
    pub fn fetch(source: &Source, progress: &dyn Progress) -> Result<Self> {
        let label = source.to_string();
        let (path, note) = match source {
            Source::File(path) => (Some(path.clone()), None),
            Source::Stdin => (None, None),
            #[cfg(feature = "download")]
            Source::Url(url) => {
                let (path, unchecked) = super::download::fetch(url, progress).map_err(|error| error.at(&label))?;
                (Some(path), unchecked.map(|why| format!("{label} {why}, so an earlier download is used.")))
            }
            #[cfg(not(feature = "download"))]
            Source::Url(_) => return Err(Error::input("a URL needs ksweep's `download` feature").at(label)),
        };
        Ok(Self { path, label, note, buffer: None })
    }

    /// Whether it can be opened twice, as a pipe cannot.
    pub fn can_be_read_again(&self) -> bool {
        self.buffer.is_some() || self.path.as_ref().is_some_and(|path| path.is_file())
    }

    /// Reads a pipe into memory, so that it can be opened twice.
    pub fn buffered(self) -> Result<Self> {
        if self.path.as_ref().is_some_and(|path| path.is_file() || path.is_dir()) {
            return Ok(self);
        }
        let mut bytes = Vec::new();
        let read = |input: Input| input.stream.take(limits::TEXT_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable);
        self.open().and_then(read).map_err(|error| error.at(&self.label))?;
        Ok(Self { buffer: Some(bytes.into()), ..self })
    }

    pub(super) fn open(&self) -> Result<Input> {
        match (&self.buffer, &self.path) {
            (Some(bytes), _) => Input::new(Box::new(io::Cursor::new(bytes.clone())), Some(bytes.len() as u64), None),
            (None, Some(path)) => Input::open(path),
            (None, None) => Input::new(Box::new(io::stdin()), None, None),
        }
    }
}

impl Input {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(unreadable)?;
        let size = file.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| metadata.len());
        let twin = file.try_clone().ok();
        Self::new(Box::new(file), size, twin)
    }

    pub fn new(stream: Stream, size: Option<u64>, mut file: Option<File>) -> Result<Self> {
        if size > Some(limits::TEXT_BYTES) {
            return Err(limits::too_large(limits::TEXT_BYTES));
        }
        let consumed = Arc::new(AtomicU64::new(0));
        let (mut start, mut stream) = peek(Box::new(Counted { stream, consumed: consumed.clone() }))?;
        if start.starts_with(b"\x1f\x8b") {
            file = None;
            (start, stream) =
                peek(Box::new(Unpacked { gzip: MultiGzDecoder::new(stream), packed: consumed.clone(), unpacked: 0 }))?;
        }
        Ok(Self { format: format_of(&start)?, stream, size, file, consumed })
    }

    /// All the bytes, for the formats that cannot be read from front to back.
    #[cfg(feature = "formats")]
    pub fn into_bytes(self) -> Result<Vec<u8>> {
        let too_large = || limits::too_large(limits::BINARY_BYTES);
        let size = self.size.unwrap_or(0);
        if size > limits::BINARY_BYTES {
            return Err(too_large());
        }
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(size as usize).map_err(|_| limits::out_of_memory())?;
        self.stream.take(limits::BINARY_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
        if bytes.len() as u64 > limits::BINARY_BYTES { Err(too_large()) } else { Ok(bytes) }
    }
}

/// The error for a failure to read. The streams here wrap their own refusals in I/O errors.
pub fn unreadable(error: io::Error) -> Error {
    if error.kind() == io::ErrorKind::OutOfMemory {
        return limits::out_of_memory();
    }
    error.downcast::<Error>().unwrap_or_else(|error| Error::input(format!("cannot be read: {error}")))
}

/// The first bytes, and a stream that still gives them.
fn peek(mut stream: Stream) -> Result<(Vec<u8>, Stream)> {
    let mut start = Vec::new();
    // Whoever wrote a short line of JSON may be waiting for its answer.
    while start.len() < 16 && !start.ends_with(b"}\n") && !start.ends_with(b"}\r\n") {
        if stream.by_ref().take(1).read_to_end(&mut start).map_err(unreadable)? == 0 {
            break;
        }
    }
    Ok((start.clone(), Box::new(io::Cursor::new(start).chain(stream))))
}

struct Counted {
    stream: Stream,
    consumed: Arc<AtomicU64>,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.stream.read(buffer)?;
        self.consumed.fetch_add(length as u64, Relaxed);
        Ok(length)
    }
}

struct Unpacked {
    gzip: MultiGzDecoder<Stream>,
    packed: Arc<AtomicU64>,
    unpacked: u64,
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let damaged = |error| io::Error::other(Error::input(format!("is a damaged or cut-short gzip file: {error}")));
        let length = self.gzip.read(buffer).map_err(damaged)?;
        self.unpacked += length as u64;
        limits::check_unpacked(self.packed.load(Relaxed), self.unpacked, limits::TEXT_BYTES)
            .map_err(io::Error::other)?;
        Ok(length)
    }
}
