//! A NumPy `.npy` array becomes a table with one column of lists.

use std::io::{self, ErrorKind, Read};

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, TypeStr};

use super::{
    Body, Cells, Head, Heading, Input, Reading, Table,
    input::{Stream, unreadable},
    limits, quoted,
};
use crate::{Error, Result, basics::Progress};

/// Rows that are not stored one after another are held whole. Others are read so many bytes at a time.
const BLOCK_BYTES: usize = 1 << 20;

/// NumPy reads no longer header either, unless it is told to trust the file.
const HEADER_BYTES: u64 = 10_000;

/// The header's parser recurses, and backtracks for a time that doubles with each level of brackets.
const HEADER_DEPTH: usize = 8;

type Decode = fn(&[u8], &mut Vec<f64>);

struct Array {
    stream: Stream,
    rows: usize,
    /// The entries in a row, and its inner lists if the array has three dimensions.
    width: usize,
    inner_lists: usize,
    /// Bytes in one entry.
    size: usize,
    decode: Decode,
    is_big_endian: bool,
    is_by_column: bool,
    label: String,
}

pub(super) fn open(input: Input, label: &str) -> Result<(Head, Box<dyn Body>)> {
    let mut stream = input.stream;
    let header = read_header(&mut stream)?;
    let DType::Plain(dtype) = header.dtype() else { return Err(no_numbers("records")) };
    let (size, decode) = decoder(&dtype).ok_or_else(|| match dtype.type_char() {
        TypeChar::Object => no_numbers("Python objects"),
        _ => no_numbers(&quoted(&dtype.to_string())),
    })?;
    let [rows, inner_lists, length] = dimensions(header.shape())?;
    let width = length.saturating_mul(inner_lists.max(1));
    limits::check_size(rows, 1)?;
    limits::check_vectors(width, rows.saturating_mul(width))?;
    let array = Array {
        stream,
        rows,
        width,
        inner_lists,
        size,
        decode,
        is_big_endian: dtype.endianness() == Endianness::Big,
        is_by_column: header.order() == Order::Fortran,
        label: label.to_owned(),
    };
    Ok((Head { columns: vec![Heading::of_array("vector")], ..Head::default() }, Box::new(array)))
}

fn read_header(stream: &mut Stream) -> Result<NpyHeader> {
    let mut bounded = Shallow { reader: stream, depth: 0 }.take(HEADER_BYTES);
    // npyz multiplies the lengths of the shape unchecked.
    let read = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| NpyHeader::from_reader(&mut bounded)));
    read.unwrap_or_else(|_| Err(ErrorKind::InvalidData.into())).map_err(|error: io::Error| match error.kind() {
        ErrorKind::UnexpectedEof if bounded.limit() > 0 => cut_short(),
        ErrorKind::UnexpectedEof | ErrorKind::InvalidData => {
            Error::input("is a damaged .npy file: its header is invalid").help("save or copy it again")
        }
        _ => unreadable(error),
    })
}

/// Fails on brackets that are nested more deeply than in any array's header.
struct Shallow<R> {
    reader: R,
    depth: usize,
}

impl<R: Read> Read for Shallow<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(buffer)?;
        for byte in &buffer[..length] {
            match byte {
                b'(' | b'[' | b'{' => self.depth += 1,
                b')' | b']' | b'}' => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            if self.depth > HEADER_DEPTH {
                return Err(ErrorKind::InvalidData.into());
            }
        }
        Ok(length)
    }
}

/// The rows, the inner lists of each, and the length of a list. An array of one dimension is one vector.
fn dimensions(shape: &[u64]) -> Result<[usize; 3]> {
    let dimensions = match *shape {
        [width] if width > 0 => [1, 0, width],
        [rows, width] if width > 0 => [rows, 0, width],
        [rows, channels, steps] if channels > 0 && steps > 0 => [rows, channels, steps],
        _ => {
            let shape = shape.iter().map(u64::to_string).collect::<Vec<_>>().join(", ");
            return Err(Error::input(format!("is an array of shape ({shape}), which gives no vector for each row"))
                .help("save it with two dimensions, as in array.reshape(len(array), -1)"));
        }
    };
    Ok(dimensions.map(|length| usize::try_from(length).unwrap_or(usize::MAX)))
}

fn no_numbers(held: &str) -> Error {
    Error::input(format!("is an array of {held}, and ksweep reads arrays of numbers"))
        .help("save vectors of one length as numbers: np.save(path, np.stack(vectors).astype(\"float32\"))")
}

fn cut_short() -> Error {
    Error::input("is a cut-short .npy file").help("save or copy it again")
}

/// The size of a type, and how its little-endian bytes become numbers. A row at a time is much faster than npyz's
/// reader, which takes one entry at a time.
fn decoder(dtype: &TypeStr) -> Option<(usize, Decode)> {
    macro_rules! of {
        ($stored:ty, $widen:expr) => {
            (size_of::<$stored>(), |bytes, to| {
                to.extend(bytes.as_chunks().0.iter().map(|&entry| <$stored>::from_le_bytes(entry)).map($widen))
            })
        };
    }
    Some(match (dtype.type_char(), dtype.size_field()) {
        (TypeChar::Float, 2) => of!(half::f16, f64::from),
        (TypeChar::Float, 4) => of!(f32, f64::from),
        (TypeChar::Float, 8) => of!(f64, f64::from),
        (TypeChar::Int, 1) => of!(i8, f64::from),
        (TypeChar::Int, 2) => of!(i16, f64::from),
        (TypeChar::Int, 4) => of!(i32, f64::from),
        (TypeChar::Int, 8) => of!(i64, |x| x as f64),
        (TypeChar::Uint | TypeChar::Bool, 1) => of!(u8, f64::from),
        (TypeChar::Uint, 2) => of!(u16, f64::from),
        (TypeChar::Uint, 4) => of!(u32, f64::from),
        (TypeChar::Uint, 8) => of!(u64, |x| x as f64),
        _ => return None,
    })
}

/// Memory is taken as the bytes come, since a header may promise any number of them.
fn take(stream: &mut Stream, length: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length.min(BLOCK_BYTES));
    match stream.take(length as u64).read_to_end(&mut bytes) {
        Err(error) if error.kind() != ErrorKind::UnexpectedEof => Err(unreadable(error)),
        _ if bytes.len() == length => Ok(bytes),
        _ => Err(cut_short()),
    }
}

impl Body for Array {
    fn read(mut self: Box<Self>, _: &[Reading], progress: &dyn Progress) -> Result<Table> {
        let Self { rows, width, inner_lists, size, .. } = *self;
        progress.begin("Reading", rows as u64);
        let at_once = if self.is_by_column { rows } else { BLOCK_BYTES / (width * size) }.max(1);
        let mut cells = Cells::default();
        let mut gathered = Vec::new();
        let mut entries = Vec::new();
        while cells.len() < rows {
            let count = at_once.min(rows - cells.len());
            let mut block = take(&mut self.stream, count * width * size)?;
            block.chunks_exact_mut(size).take_while(|_| self.is_big_endian).for_each(<[u8]>::reverse);
            for row in 0..count {
                entries.clear();
                if self.is_by_column {
                    gathered.clear();
                    // The earlier an axis, the faster its index changes.
                    let lists = inner_lists.max(1);
                    for list in 0..lists {
                        let rests = block[(list * rows + row) * size..].chunks(lists * rows * size);
                        rests.for_each(|rest| gathered.extend(&rest[..size]));
                    }
                    (self.decode)(&gathered, &mut entries);
                } else {
                    (self.decode)(&block[row * width * size..][..width * size], &mut entries);
                }
                cells.push_nested(inner_lists, entries.iter().copied())?;
            }
            progress.advance(count as u64);
        }
        cells.lists.iter_mut().for_each(|lists| lists.file = Some(self.label.clone()));
        Ok(Table { columns: vec![cells], rows, ..Table::new(0, format!("{}, row", self.label)) })
    }
}
