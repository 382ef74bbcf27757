//! Seeded randomness that is the same on every machine and in every release.

use rand_pcg::{Pcg64, rand_core::Rng};
use xxhash_rust::xxh3::xxh3_128_with_seed;

/// A stream of random numbers. The ways of drawing are ours, as `rand`'s change between versions.
#[derive(Debug, Clone)]
pub struct Random(Pcg64);

impl Random {
    /// Each `purpose` has its own stream, so that one use of the seed never shifts another.
    pub fn new(seed: u64, purpose: &str) -> Self {
        Self(Pcg64::new(xxh3_128_with_seed(purpose.as_bytes(), seed), 0))
    }

    /// A whole number from 0 to `end - 1`.
    pub fn below(&mut self, end: usize) -> usize {
        ((u128::from(self.0.next_u64()) * end as u128) >> 64) as usize
    }

    /// A number from 0 up to, but not including, 1.
    pub fn uniform(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// A draw from the standard normal distribution.
    pub fn normal(&mut self) -> f64 {
        let radius = (-2.0 * libm::log(1.0 - self.uniform())).sqrt();
        radius * libm::cos(std::f64::consts::TAU * self.uniform())
    }

    /// Puts the items in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for i in (1..items.len()).rev() {
            items.swap(i, self.below(i + 1));
        }
    }

    /// At most `count` different numbers below `end`, in rising order.
    pub fn subset(&mut self, end: usize, count: usize) -> Vec<u32> {
        if count >= end {
            return (0..end as u32).collect();
        }
        // Floyd's method: the cost is that of `count`, however large `end` is.
        let mut taken = foldhash::HashSet::with_capacity_and_hasher(count, Default::default());
        for last in end - count..end {
            if !taken.insert(self.below(last + 1) as u32) {
                taken.insert(last as u32);
            }
        }
        let mut taken: Vec<u32> = taken.into_iter().collect();
        taken.sort_unstable();
        taken
    }
}
