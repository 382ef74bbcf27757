//! Long arrays of numbers in JSON, as the Base64 of their little-endian bytes. For `#[serde(with = "packed")]`.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Deserializer, Serializer, de::Error};

/// A number of so many bytes.
pub trait Packed<const WIDTH: usize>: Copy {
    const TO_BYTES: fn(Self) -> [u8; WIDTH];
    const FROM_BYTES: fn([u8; WIDTH]) -> Self;
}

macro_rules! packed {
    ($($number:ty),*) => {$(
        impl Packed<{ size_of::<$number>() }> for $number {
            const TO_BYTES: fn(Self) -> [u8; size_of::<$number>()] = Self::to_le_bytes;
            const FROM_BYTES: fn([u8; size_of::<$number>()]) -> Self = Self::from_le_bytes;
        }
    )*};
}
packed!(u64, f32, f64);

pub fn serialize<const WIDTH: usize, T: Packed<WIDTH>, S: Serializer>(numbers: &[T], to: S) -> Result<S::Ok, S::Error> {
    let bytes: Vec<u8> = numbers.iter().copied().flat_map(T::TO_BYTES).collect();
    to.serialize_str(&BASE64_STANDARD.encode(bytes))
}

pub fn deserialize<'de, const WIDTH: usize, T: Packed<WIDTH>, D: Deserializer<'de>>(
    from: D,
) -> Result<Vec<T>, D::Error> {
    let bytes = BASE64_STANDARD.decode(String::deserialize(from)?).map_err(D::Error::custom)?;
    match bytes.as_chunks() {
        (numbers, []) => Ok(numbers.iter().copied().map(T::FROM_BYTES).collect()),
        _ => Err(D::Error::custom("an array is cut short")),
    }
}
