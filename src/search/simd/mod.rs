//! The few vector operations that the search needs, for each kind of processor, chosen at run time.
//!
//! This is the search's only unsafe code. A value of a [`Lanes`] type exists only once the processor
//! is known to have its instructions, and every load and store checks its slice.

/// Defines always-inlined methods whose bodies are intrinsics.
macro_rules! operations {
    ($(fn $name:ident($($argument:ident: $kind:ty),*) $(-> $output:ty)? $body:block)*) => {$(
        #[inline(always)]
        #[allow(unused_unsafe)]
        fn $name(self, $($argument: $kind),*) $(-> $output)? {
            // SAFETY: `self` proves the instructions, and pointers come from slices cut to length.
            unsafe { $body }
        }
    )*};
}

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;

/// No vector has more lanes.
pub(super) const WIDEST: usize = 16;

/// Vectors of 32-bit floats (`F`) and integers (`I`), which only shortlist.
pub(super) trait Lanes: Copy {
    const WIDTH: usize;
    type F: Copy;
    type I: Copy;
    type Quads: Quads;

    fn quads(self) -> Self::Quads;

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
    fn add_byte_gaps(self, sum: Self::I, a: Self::I, b: Self::I) -> Self::I;
    /// Merges two sums of [`Lanes::add_byte_gaps`] into even and odd lanes.
    fn interleave(self, even: Self::I, odd: Self::I) -> Self::I;
}

/// Four 64-bit floats, for exact distances. Every implementation gives the same bits.
pub(super) trait Quads: Copy {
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

/// Hints that this memory will soon be read. Any address will do, as nothing is read from it.
#[inline(always)]
pub(super) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    let _ = address;
}

/// Work that is compiled once for each kind of processor. `run` must be `#[inline(always)]`, as must
/// all it calls with the lanes; closures would be compiled without the processor's instructions.
pub(super) trait Kernel {
    type Output;
    fn run<L: Lanes>(self, lanes: L) -> Self::Output;
}

/// A set of vector instructions that this processor has.
#[derive(Debug, Clone, Copy)]
pub struct Level(Instructions);

#[derive(Debug, Clone, Copy)]
enum Instructions {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(neon::Neon),
}

impl Level {
    /// All that this processor has, the fastest first.
    pub fn available() -> Vec<Self> {
        let found = [
            #[cfg(target_arch = "x86_64")]
            avx512::Avx512::detect().map(Instructions::Avx512),
            #[cfg(target_arch = "x86_64")]
            avx2::Avx2::detect().map(Instructions::Avx2),
            #[cfg(target_arch = "aarch64")]
            neon::Neon::detect().map(Instructions::Neon),
            Some(Instructions::Portable),
        ];
        found.into_iter().flatten().map(Self).collect()
    }

    /// `portable`, `avx2`, `avx512` or `neon`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Instructions::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512(_) => "avx512",
            #[cfg(target_arch = "aarch64")]
            Instructions::Neon(_) => "neon",
        }
    }

    pub(super) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            Instructions::Portable => kernel.run(portable::Portable),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2(lanes) => lanes.enter(kernel),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512(lanes) => lanes.enter(kernel),
            #[cfg(target_arch = "aarch64")]
            Instructions::Neon(lanes) => kernel.run(lanes),
        }
    }

    pub(super) fn width(self) -> usize {
        struct Width;
        impl Kernel for Width {
            type Output = usize;
            fn run<L: Lanes>(self, _: L) -> usize {
                L::WIDTH
            }
        }
        self.run(Width)
    }
}
