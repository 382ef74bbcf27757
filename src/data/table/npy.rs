//! NumPy's `.npy`: a Python dictionary that gives the type, order and shape, and then the bare numbers.
//! It becomes a table with one column of lists.

use std::io::{ErrorKind, Read};

use super::{
    Body, Cells, Dtype, Head, Heading, Input, Reading, Table,
    input::{Stream, unreadable},
    limits, quoted,
};
use crate::{Error, Result, basics::Progress};

/// Rows that are not stored one after another are held whole. Others are read so many bytes at a time.
const BLOCK_BYTES: usize = 1 << 20;

type Decode = fn(&[u8], &mut Vec<f64>);

struct Array {
    stream: Stream,
    rows: usize,
    width: usize,
    /// Bytes in one entry.
    size: usize,
    decode: Decode,
    is_big_endian: bool,
    is_by_column: bool,
    label: String,
}

pub(super) fn open(input: Input, label: &str) -> Result<(Head, Box<dyn Body>)> {
    let mut stream = input.stream;
    let major_version = take(&mut stream, 8)?[6];
    let length = take(&mut stream, if major_version == 1 { 2 } else { 4 })?;
    let length = length.iter().rfold(0, |sum, &byte| sum << 8 | usize::from(byte));
    let header = String::from_utf8_lossy(&take(&mut stream, length.min(BLOCK_BYTES))?).replace('"', "'");
    let unclear = || Error::input("is a damaged .npy file: its header is invalid");
    let after = |key| header.split_once(&format!("'{key}':")).map(|parts| parts.1.trim_start()).ok_or_else(unclear);

    let dtype = after("descr")?.strip_prefix('\'').and_then(|rest| rest.split('\'').next()).unwrap_or("records");
    let (size, decode) = decoder(dtype.trim_start_matches(['<', '>', '|', '='])).ok_or_else(|| {
        let held = if dtype.ends_with('O') { "Python objects".to_owned() } else { quoted(dtype) };
        Error::input(format!("is an array of {held}, and ksweep reads arrays of numbers"))
            .help("save vectors of one length as numbers: np.save(path, np.stack(vectors).astype(\"float32\"))")
    })?;
    let shape = after("shape")?.strip_prefix('(').and_then(|rest| rest.split_once(')')).ok_or_else(unclear)?.0;
    let lengths = shape.split([',', ' ', 'L']).filter(|part| !part.is_empty()).map(str::parse);
    let (rows, width): (usize, usize) = match lengths.collect::<Result<Vec<_>, _>>().map_err(|_| unclear())?[..] {
        [width] if width > 0 => (1, width),
        [rows, width] if width > 0 => (rows, width),
        _ => {
            return Err(Error::input(format!("is an array of shape ({shape}), which gives no vector for each row"))
                .help("save it with two dimensions, as in array.reshape(len(array), -1)"));
        }
    };
    limits::check_size(rows, 1).and(limits::check_vectors(width, rows.saturating_mul(width)))?;
    let (is_big_endian, is_by_column) = (dtype.starts_with('>'), after("fortran_order")?.starts_with("True"));
    let column = Heading { name: "vector".to_owned(), named: true, dtype: Dtype::Array };
    let array = Array { stream, rows, width, size, decode, is_big_endian, is_by_column, label: label.to_owned() };
    Ok((Head { columns: vec![column], ..Head::default() }, Box::new(array)))
}

/// The size of a type, and how its little-endian bytes become numbers.
fn decoder(dtype: &str) -> Option<(usize, Decode)> {
    macro_rules! of {
        ($stored:ty, $widen:expr) => {
            (size_of::<$stored>(), |bytes, to| {
                to.extend(bytes.as_chunks().0.iter().map(|&entry| <$stored>::from_le_bytes(entry)).map($widen))
            })
        };
    }
    Some(match dtype {
        "f2" => of!(half::f16, f64::from),
        "f4" => of!(f32, f64::from),
        "f8" => of!(f64, f64::from),
        "i1" => of!(i8, f64::from),
        "i2" => of!(i16, f64::from),
        "i4" => of!(i32, f64::from),
        "i8" => of!(i64, |x| x as f64),
        "u1" | "b1" => of!(u8, f64::from),
        "u2" => of!(u16, f64::from),
        "u4" => of!(u32, f64::from),
        "u8" => of!(u64, |x| x as f64),
        _ => return None,
    })
}

/// Memory is taken as the bytes come, since a header may promise any number of them.
fn take(stream: &mut Stream, length: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length.min(BLOCK_BYTES));
    match stream.take(length as u64).read_to_end(&mut bytes) {
        Err(error) if error.kind() != ErrorKind::UnexpectedEof => Err(unreadable(error)),
        _ if bytes.len() == length => Ok(bytes),
        _ => Err(Error::input("is a cut-short .npy file").help("save or copy it again")),
    }
}

impl Body for Array {
    fn read(mut self: Box<Self>, _: &[Reading], progress: &dyn Progress) -> Result<Table> {
        let Self { rows, width, size, .. } = *self;
        progress.begin("Reading", rows as u64);
        let at_once = if self.is_by_column { rows } else { BLOCK_BYTES / (width * size) }.max(1);
        let (mut cells, mut gathered, mut entries) = (Cells::default(), Vec::new(), Vec::new());
        while cells.len() < rows {
            let count = at_once.min(rows - cells.len());
            let mut block = take(&mut self.stream, count * width * size)?;
            block.chunks_exact_mut(size).take_while(|_| self.is_big_endian).for_each(<[u8]>::reverse);
            for row in 0..count {
                entries.clear();
                if self.is_by_column {
                    gathered.clear();
                    block[row * size..].chunks(rows * size).for_each(|rest| gathered.extend(&rest[..size]));
                    (self.decode)(&gathered, &mut entries);
                } else {
                    (self.decode)(&block[row * width * size..][..width * size], &mut entries);
                }
                cells.push_list(entries.iter().copied())?;
            }
            progress.advance(count as u64);
        }
        cells.lists.iter_mut().for_each(|lists| lists.file = Some(self.label.clone()));
        Ok(Table { columns: vec![cells], rows, ..Table::new(0, format!("{}, row", self.label)) })
    }
}
