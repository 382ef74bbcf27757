//! The vector operations that each kind of processor implements.

use super::blocks::Blocks;

/// No vector has more lanes.
pub const WIDEST: usize = 16;

/// Vectors of 32-bit floats (`F`) and integers (`I`), which only shortlist.
pub trait Lanes: Copy {
    const WIDTH: usize;
    type F: Copy;
    type I: Copy;

    fn blocks(self) -> impl Blocks;

    fn splat(self, value: f32) -> Self::F;
    fn load(self, from: &[f32]) -> Self::F;
    fn add(self, a: Self::F, b: Self::F) -> Self::F;
    fn sub(self, a: Self::F, b: Self::F) -> Self::F;
    fn mul(self, a: Self::F, b: Self::F) -> Self::F;
    /// `sum + a * b`, fused or not.
    fn add_product(self, sum: Self::F, a: Self::F, b: Self::F) -> Self::F;
    fn min(self, a: Self::F, b: Self::F) -> Self::F;
    fn max(self, a: Self::F, b: Self::F) -> Self::F;
    fn abs(self, a: Self::F) -> Self::F;
    fn sqrt(self, a: Self::F) -> Self::F;
    /// One bit for each lane in which `a < b`.
    fn below(self, a: Self::F, b: Self::F) -> u32;
    /// Writes the lanes of `mask` to the front of `keys` and `ids`. A whole vector may be overwritten.
    fn pack(self, mask: u32, key: Self::F, id: Self::I, keys: &mut [f32], ids: &mut [i32]);
    /// As [`Lanes::pack`], for ids that count up from `first`.
    fn pack_counting(self, mask: u32, key: Self::F, first: i32, keys: &mut [f32], ids: &mut [i32]);

    fn splat_int(self, value: i32) -> Self::I;
    /// The two words, over and over.
    fn splat_pair(self, pair: &[i32]) -> Self::I;
    fn load_int(self, from: &[i32]) -> Self::I;
    fn store_int(self, a: Self::I, to: &mut [i32]);
    fn add_int(self, a: Self::I, b: Self::I) -> Self::I;
    fn sub_int(self, a: Self::I, b: Self::I) -> Self::I;
    fn max_int(self, a: Self::I, b: Self::I) -> Self::I;
    fn below_int(self, a: Self::I, b: Self::I) -> u32;
    /// [`Lanes::below_int`] of four vectors, one after another.
    #[inline(always)]
    fn four_below_int(self, a: [Self::I; 4], b: [Self::I; 4]) -> u64 {
        let mut bits = 0;
        for v in 0..4 {
            bits |= u64::from(self.below_int(a[v], b[v])) << (v * Self::WIDTH);
        }
        bits
    }
    /// `count`, plus 1 in each lane in which `a < b`.
    fn count_below(self, count: Self::I, a: Self::I, b: Self::I) -> Self::I;
    fn total(self, a: Self::I) -> i32;
    /// `sum`, plus `cost` in each lane in which `a` and `b` differ.
    fn add_mismatch(self, sum: Self::I, a: Self::I, b: Self::I, cost: Self::I) -> Self::I;
    /// `sum`, plus the dot product of each lane's two 16-bit halves.
    fn add_dots(self, sum: Self::I, a: Self::I, b: Self::I) -> Self::I;
    /// `sum`, plus the Manhattan distance of each two lanes' eight bytes, in the first of the two.
    fn add_byte_differences(self, sum: Self::I, a: Self::I, b: Self::I) -> Self::I;
    /// Merges two sums of [`Lanes::add_byte_differences`] into even and odd lanes.
    fn interleave(self, even: Self::I, odd: Self::I) -> Self::I;
}

/// One point's part of [`Blocks`].
pub trait Quads: Copy {
    type Q: Copy;

    fn load(self, from: &[f64; 4]) -> Self::Q;
    fn load_singles(self, from: &[f32; 4]) -> Self::Q;
    fn load_bytes(self, from: &[u8; 4]) -> Self::Q;
    fn values(self, a: Self::Q) -> [f64; 4];
    fn add(self, a: Self::Q, b: Self::Q) -> Self::Q;
    fn sub(self, a: Self::Q, b: Self::Q) -> Self::Q;
    fn mul(self, a: Self::Q, b: Self::Q) -> Self::Q;
    fn max(self, a: Self::Q, b: Self::Q) -> Self::Q;
    fn abs(self, a: Self::Q) -> Self::Q;
    fn sqrt(self, a: Self::Q) -> Self::Q;
    /// `a`, with `fill` where it is NaN.
    fn filled(self, a: Self::Q, fill: Self::Q) -> Self::Q;
    fn transpose(self, rows: [Self::Q; 4]) -> [Self::Q; 4];
}

/// Work that is compiled once for each kind of processor. `run` must be `#[inline(always)]`, as must
/// all it calls with the lanes; closures would be compiled without the processor's instructions. The innermost loops
/// also avoid `zip`, which a build without LTO does not inline.
pub trait SimdTask {
    type Output;
    fn run<L: Lanes>(self, lanes: L) -> Self::Output;
}
