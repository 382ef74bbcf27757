//! Words that start on a cache line. A vector that lies across two lines takes two loads.

use std::ops::{Deref, DerefMut};

const LINE: usize = 64;

#[derive(Debug, Default)]
pub(super) struct Aligned {
    words: Vec<i32>,
    start: usize,
}

impl Aligned {
    pub fn zeros(length: usize) -> Self {
        let mut words = vec![0; length + LINE / size_of::<i32>()];
        let start = words.as_ptr().addr().wrapping_neg() % LINE / size_of::<i32>();
        words.truncate(start + length);
        Self { words, start }
    }
}

impl Deref for Aligned {
    type Target = [i32];

    #[inline(always)]
    fn deref(&self) -> &[i32] {
        &self.words[self.start..]
    }
}

impl DerefMut for Aligned {
    fn deref_mut(&mut self) -> &mut [i32] {
        &mut self.words[self.start..]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_start_on_a_line_and_are_as_many_as_asked() {
        for length in [0, 1, 7, 100, 1 << 20] {
            let words = Aligned::zeros(length);
            assert_eq!((words.as_ptr().addr() % LINE, words.len()), (0, length));
        }
    }
}
