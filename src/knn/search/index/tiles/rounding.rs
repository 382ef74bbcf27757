//! What both kinds of integer share.

/// The most that all categories together may add to a key.
pub(super) const CATEGORY_BUDGET: f64 = 1e9;

/// Adding this to a small number rounds it, and leaves the result in the sum's lowest bits. Unlike
/// `round` and `as`, that needs no more than the oldest vector instructions.
const ROUNDER: f64 = (3u64 << 51) as f64;

#[inline]
pub(super) fn rounded(x: f64) -> f64 {
    x + ROUNDER - ROUNDER
}

/// The nearest whole number.
#[inline]
pub(super) fn low_bits(x: f64) -> i32 {
    (x + ROUNDER).to_bits() as i32
}
