//! Arrays and text as little-endian bytes. An array is a byte that gives the width of its entries,
//! then the entries, in the narrowest width that changes no bit of any.

use crate::{
    dataset::Texts,
    sample::{Floats, Vectors},
};

/// Vectors are written so many entries at a time.
const PIECE: usize = 1 << 16;

/// One array of all the entries, in the width that they are held in.
pub fn vector_pieces(vectors: &Vectors) -> impl Iterator<Item = Vec<u8>> + Clone {
    let (width, singles, doubles): (u8, &[f32], &[f64]) = match vectors.entries() {
        Floats::Single(entries) => (4, entries, &[]),
        Floats::Double(entries) => (8, &[], entries),
    };
    let singles = singles.chunks(PIECE).map(|piece| piece.iter().flat_map(|x| x.to_le_bytes()).collect());
    let doubles = doubles.chunks(PIECE).map(|piece| piece.iter().flat_map(|x| x.to_le_bytes()).collect());
    std::iter::once(vec![width]).chain(singles).chain(doubles)
}

pub fn put_numbers(out: &mut Vec<u8>, values: &[f64]) {
    let survives = |narrow: fn(f64) -> f64| values.iter().all(|&value| narrow(value).to_bits() == value.to_bits());
    if survives(|value| f64::from(value as u8)) {
        put(out, values.iter().map(|&value| [value as u8]));
    } else if survives(|value| f64::from(value as f32)) {
        put(out, values.iter().map(|&value| (value as f32).to_le_bytes()));
    } else {
        put(out, values.iter().map(|value| value.to_le_bytes()));
    }
}

pub fn put_codes(out: &mut Vec<u8>, codes: &[u32]) {
    if codes.iter().all(|&code| code <= u8::MAX.into()) {
        put(out, codes.iter().map(|&code| [code as u8]));
    } else {
        put(out, codes.iter().map(|code| code.to_le_bytes()));
    }
}

pub fn put_text(out: &mut Vec<u8>, text: &str) {
    out.extend((text.len() as u64).to_le_bytes());
    out.extend(text.as_bytes());
}

pub fn put_texts(out: &mut Vec<u8>, texts: &Texts) {
    put_codes(out, &texts.iter().map(|text| text.len() as u32).collect::<Vec<_>>());
    put_text(out, &texts.iter().collect::<String>());
}

fn put<const WIDTH: usize>(out: &mut Vec<u8>, entries: impl Iterator<Item = [u8; WIDTH]>) {
    out.push(WIDTH as u8);
    out.extend(entries.flatten());
}

/// The bytes that are left to read. Each method gives `None` if they do not hold what it is asked for,
/// and allocates only once they are known to.
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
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
        let (lengths, mut rest) = (self.codes(count)?, self.text()?);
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
            put_numbers(&mut bytes, &values);
            assert_eq!(bytes.len(), 1 + 2 * width);
            let read = Reader(&bytes).numbers(2).unwrap();
            assert_eq!([read[0].to_bits(), read[1].to_bits()], values.map(f64::to_bits));
        }
    }
}
