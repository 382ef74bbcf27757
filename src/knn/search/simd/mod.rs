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
mod blocks;
mod lanes;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;

pub(super) use blocks::{Blocks, FourRows, Join};
pub(super) use lanes::{Lanes, SimdTask, WIDEST};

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

/// A set of vector instructions that this processor has.
#[derive(Debug, Clone, Copy)]
pub struct InstructionSet(Instructions);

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

impl InstructionSet {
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

    pub(super) fn run<K: SimdTask>(self, task: K) -> K::Output {
        match self.0 {
            Instructions::Portable => task.run(portable::Portable),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2(lanes) => lanes.enter(task),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512(lanes) => lanes.enter(task),
            #[cfg(target_arch = "aarch64")]
            Instructions::Neon(lanes) => task.run(lanes),
        }
    }

    pub(super) fn width(self) -> usize {
        struct Width;
        impl SimdTask for Width {
            type Output = usize;
            fn run<L: Lanes>(self, _: L) -> usize {
                L::WIDTH
            }
        }
        self.run(Width)
    }
}
