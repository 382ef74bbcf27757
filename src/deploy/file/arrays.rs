//! Arrays and text as little-endian bytes. An array is a byte that gives the width of its entries,
//! then the entries, in the narrowest width that changes no bit of any.

use crate::data::{
    dataset::Texts,
    sample::{Floats, Series, SparseVectors, Vectors},
};

/// Entries are handed on so many at a time.
const PIECE: usize = 1 << 16;

/// Takes the bytes of a file, piece by piece.
pub struct ArrayWriter<'a>(pub &'a mut dyn FnMut(&[u8]));

impl ArrayWriter<'_> {
    pub fn numbers(&mut self, values: &[f64]) {
        let survives = |narrow: fn(f64) -> f64| values.iter().all(|&value| narrow(value).to_bits() == value.to_bits());
        if survives(|value| f64::from(value as u8)) {
            self.entries(values, |value| [value as u8]);
        } else if survives(|value| f64::from(value as f32)) {
            self.entries(values, |value| (value as f32).to_le_bytes());
        } else {
            self.entries(values, f64::to_le_bytes);
        }
    }

    /// One array of all the entries, in the width that they are held in.
    pub fn vectors(&mut self, vectors: &Vectors) {
        match vectors.entries() {
            Floats::Single(entries) => self.entries(entries, f32::to_le_bytes),
            Floats::Double(entries) => self.entries(entries, f64::to_le_bytes),
        }
    }

    /// The number of entries in each row, then all their indices, then all their values.
    pub fn sparse(&mut self, vectors: &SparseVectors) {
        let entries = vectors.entries();
        self.codes(&Vec::from_iter(entries.iter().map(|row| row.len() as u32)));
        self.codes(&Vec::from_iter(entries.items().iter().map(|entry| entry.0)));
        self.numbers(&Vec::from_iter(entries.items().iter().map(|entry| entry.1)));
    }

    /// The number of values in each row, then one step's channels after another.
    pub fn series(&mut self, series: &Series) {
        self.codes(&Vec::from_iter(series.values().iter().map(|row| row.len() as u32)));
        self.numbers(series.values().items());
    }

    pub fn codes(&mut self, codes: &[u32]) {
        match codes.iter().max() {
            Some(256..) => self.entries(codes, u32::to_le_bytes),
            _ => self.entries(codes, |code| [code as u8]),
        }
    }

    pub fn text(&mut self, text: &str) {
        self.0(&(text.len() as u64).to_le_bytes());
        self.0(text.as_bytes());
    }

    pub fn texts(&mut self, texts: &Texts) {
        self.codes(&texts.iter().map(|text| text.len() as u32).collect::<Vec<_>>());
        self.text(&texts.iter().collect::<String>());
    }

    fn entries<const WIDTH: usize, T: Copy>(&mut self, entries: &[T], encode: impl Fn(T) -> [u8; WIDTH]) {
        self.0(&[WIDTH as u8]);
        for piece in entries.chunks(PIECE) {
            self.0(piece.iter().map(|&entry| encode(entry)).collect::<Vec<_>>().as_flattened());
        }
    }
}

/// The bytes that are left to read. Each method gives `None` if they do not hold what it is asked for,
/// and allocates only once they are known to.
pub struct ArrayReader<'a>(pub &'a [u8]);

impl<'a> ArrayReader<'a> {
    pub fn numbers(&mut self, count: usize) -> Option<Vec<f64>> {
        match self.0.split_off_first()? {
            1 => self.entries(count, |[byte]| f64::from(byte)),
            4 => self.entries(count, |bytes| f64::from(f32::from_le_bytes(bytes))),
            8 => self.entries(count, f64::from_le_bytes),
            _ => None,
        }
    }

    pub fn vectors(&mut self, rows: usize, width: usize) -> Option<Vectors> {
        let count = rows.checked_mul(width).filter(|_| width > 0)?;
        match self.0.split_off_first()? {
            4 => Some(Vectors::new(width, self.entries(count, f32::from_le_bytes)?)),
            8 => Some(Vectors::new(width, self.entries(count, f64::from_le_bytes)?)),
            _ => None,
        }
    }

    pub fn sparse(&mut self, rows: usize, width: usize) -> Option<SparseVectors> {
        let (lengths, count) = self.lengths(rows)?;
        let mut entries = self.codes(count)?.into_iter().zip(self.numbers(count)?);
        let mut vectors = SparseVectors::new(width).ok()?;
        lengths.into_iter().try_for_each(|length| vectors.push(entries.by_ref().take(length))).ok()?;
        Some(vectors)
    }

    pub fn series(&mut self, rows: usize, channels: usize) -> Option<Series> {
        let (lengths, count) = self.lengths(rows)?;
        let mut rest = &self.numbers(count)?[..];
        let mut series = (channels > 0).then(|| Series::new(channels))?;
        for length in lengths {
            let values = rest.split_off(..length).filter(|_| length.is_multiple_of(channels))?;
            let channel = |first: usize| values[first..].iter().step_by(channels).copied().collect::<Vec<_>>();
            series.push(&Vec::from_iter((0..channels.min(length)).map(channel))).ok()?;
        }
        Some(series)
    }

    /// The lengths of so many rows, and their sum.
    fn lengths(&mut self, rows: usize) -> Option<(Vec<usize>, usize)> {
        let lengths: Vec<usize> = self.codes(rows)?.into_iter().map(|length| length as usize).collect();
        let count = lengths.iter().try_fold(0, |sum: usize, &length| sum.checked_add(length))?;
        Some((lengths, count))
    }

    pub fn codes(&mut self, count: usize) -> Option<Vec<u32>> {
        match self.0.split_off_first()? {
            1 => self.entries(count, |[byte]| u32::from(byte)),
            4 => self.entries(count, u32::from_le_bytes),
            _ => None,
        }
    }

    pub fn text(&mut self) -> Option<&'a str> {
        let length = u64::from_le_bytes(self.0.split_off(..8)?.try_into().ok()?);
        str::from_utf8(self.0.split_off(..usize::try_from(length).ok()?)?).ok()
    }

    pub fn texts(&mut self, count: usize) -> Option<Texts> {
        let lengths = self.codes(count)?;
        let mut rest = self.text()?;
        let mut texts = Texts::default();
        for length in lengths {
            let (text, after) = rest.split_at_checked(length as usize)?;
            texts.push(text);
            rest = after;
        }
        rest.is_empty().then_some(texts)
    }

    fn entries<const WIDTH: usize, T>(&mut self, count: usize, decode: impl Fn([u8; WIDTH]) -> T) -> Option<Vec<T>> {
        let bytes = self.0.split_off(..count.checked_mul(WIDTH)?)?;
        Some(bytes.as_chunks().0.iter().map(|&entry| decode(entry)).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_take_the_narrowest_width_that_keeps_every_bit() {
        for (values, width) in
            [([0.0, 255.0], 1), ([-0.0, 1.0], 4), ([256.0, f64::NAN], 4), ([1.0, 0.1], 8), ([1.0, 1e60], 8)]
        {
            let mut bytes = Vec::new();
            ArrayWriter(&mut |piece| bytes.extend_from_slice(piece)).numbers(&values);
            assert_eq!(bytes.len(), 1 + 2 * width);
            let read = ArrayReader(&bytes).numbers(2).unwrap();
            assert_eq!([read[0].to_bits(), read[1].to_bits()], values.map(f64::to_bits));
        }
    }
}
