//! What surrounds a model's contents: a signature, the format, a length and a checksum. Knows nothing of the contents.

use std::{
    fs::File,
    io::{self, Read, Write},
};

use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::arrays::ArrayWriter;
use crate::{Error, Result};

/// The high byte and the line end show when a file was handled as text.
const SIGNATURE: &[u8; 8] = b"\x89ksweep\n";
/// It rises whenever an older ksweep would read a file wrongly. Files of every earlier format open.
const FORMAT: u32 = 3;
/// The signature, the format and the length of the whole file.
const OPENING: usize = 8 + 4 + 8;
const CHECKSUM: usize = 8;

/// Writes a whole file around the contents. They are made twice, to be measured and to be written, and never held whole.
pub fn seal(contents: &dyn Fn(ArrayWriter), out: &mut dyn Write) -> io::Result<()> {
    let mut length = OPENING + CHECKSUM;
    contents(ArrayWriter(&mut |piece| length += piece.len()));
    let mut hasher = Xxh3::new();
    let mut written = Ok(());
    let mut write = |piece: &[u8]| {
        hasher.update(piece);
        if written.is_ok() {
            written = out.write_all(piece);
        }
    };
    write(&[&SIGNATURE[..], &FORMAT.to_le_bytes(), &(length as u64).to_le_bytes()].concat());
    contents(ArrayWriter(&mut write));
    written.and_then(|()| out.write_all(&hasher.digest().to_le_bytes()))
}

/// The file's bytes. Only the first few if it is no model, as it may then be of any size.
pub fn read(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    (&mut file).take(SIGNATURE.len() as u64).read_to_end(&mut bytes)?;
    if bytes == SIGNATURE {
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// The contents of a file that is whole, and of a format that we know.
pub fn open(bytes: &[u8]) -> Result<&[u8]> {
    if !bytes.starts_with(SIGNATURE) && !SIGNATURE.starts_with(bytes) {
        return Err(Error::input("this is not a ksweep model, or its first bytes are damaged")
            .help("a run writes the model to its output folder, as in reports/NAME/model.ksweep"));
    }
    let cut_short = |of: &str| broken(format!("cut short: it has {}{of} bytes", bytes.len()));
    let (format, rest) =
        bytes.get(SIGNATURE.len()..).and_then(<[u8]>::split_first_chunk).ok_or_else(|| cut_short(""))?;
    let format = u32::from_le_bytes(*format);
    if format > FORMAT {
        let version = env!("CARGO_PKG_VERSION");
        let cause = format!("the model is of format {format}, which is newer than format {FORMAT}");
        let help =
            format!("ksweep {version} cannot read it: upgrade ksweep, or run the experiment again with this one");
        return Err(Error::input(cause).help(help));
    }
    let (length, rest) = rest.split_first_chunk().ok_or_else(|| cut_short(""))?;
    let length = u64::from_le_bytes(*length);
    let Some((contents, checksum)) = rest.split_last_chunk().filter(|_| bytes.len() as u64 >= length) else {
        return Err(cut_short(&format!(" of its {length}")));
    };
    if format == 0 || xxh3_64(&bytes[..bytes.len() - CHECKSUM]) != u64::from_le_bytes(*checksum) {
        return Err(broken("damaged: its checksum does not match".into()));
    }
    Ok(contents)
}

fn broken(how: String) -> Error {
    Error::input(format!("the model file is {how}"))
        .help("copy it again, or run the experiment again to make a new one")
}
