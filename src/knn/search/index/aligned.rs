//! Numbers that start on a cache line. A vector that lies across two lines takes two loads.

use std::ops::{Deref, DerefMut};

const LINE: usize = 64;

#[derive(Debug, Default)]
pub(super) struct Aligned<T> {
    numbers: Vec<T>,
    start: usize,
}

impl<T: Copy + Default> Aligned<T> {
    pub fn zeros(length: usize) -> Self {
        let mut numbers = vec![T::default(); length + LINE / size_of::<T>()];
        let start = numbers.as_ptr().addr().wrapping_neg() % LINE / size_of::<T>();
        numbers.truncate(start + length);
        Self { numbers, start }
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.numbers[self.start..]
    }
}

impl<T> DerefMut for Aligned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.numbers[self.start..]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_start_on_a_line_and_are_as_many_as_asked() {
        for length in [0, 1, 7, 100, 1 << 20] {
            let words = Aligned::<i32>::zeros(length);
            assert_eq!((words.as_ptr().addr() % LINE, words.len()), (0, length));
        }
    }
}
