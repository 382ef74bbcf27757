//! Stable sorting. The standard sorts are compiled anew for each closure, and these share one copy each.

use std::cmp::Ordering;

pub trait SortWith<T> {
    /// Like `sort_by`, for short lists.
    fn sort_with(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    /// Like `sort_by_key`, for short lists.
    fn sort_with_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.sort_with(|a, b| key(a).cmp(&key(b)));
    }

    /// For lists of any length, in the order of [`f64::total_cmp`]. Each number is computed once.
    fn sort_with_number(&mut self, number: impl Fn(&T) -> f64)
    where
        T: Copy;
}

impl<T> SortWith<T> for [T] {
    fn sort_with(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let order = argsort(self.len(), &|a, b| compare(&self[a], &self[b]));
        permute(order, &mut |a, b| self.swap(a, b));
    }

    fn sort_with_number(&mut self, number: impl Fn(&T) -> f64)
    where
        T: Copy,
    {
        let (items, order) = (self.to_vec(), argsort_numbers(self.len(), &|i| number(&self[i])));
        for i in 0..items.len() {
            self[i] = items[order[i].1 as usize];
        }
    }
}

#[inline(never)]
fn argsort_numbers(count: usize, number: &dyn Fn(usize) -> f64) -> Vec<(u64, u32)> {
    // With the sign flipped, and all other bits too if it was set, floats are in the order of their bits.
    let key = |bits: u64| bits ^ ((bits as i64 >> 63) as u64 | 1 << 63);
    let mut order: Vec<_> = (0..count).map(|i| (key(number(i).to_bits()), i as u32)).collect();
    order.sort_by_key(|entry| entry.0);
    order
}

#[inline(never)]
fn argsort(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|&a, &b| compare(a, b));
    order
}

/// Brings item `order[i]` to place `i`, one cycle after another.
#[inline(never)]
fn permute(mut order: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..order.len() {
        let mut place = start;
        while order[place] != start {
            let from = std::mem::replace(&mut order[place], place);
            swap(place, from);
            place = from;
        }
        order[place] = place;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::basics::Random;

    #[test]
    fn it_sorts_as_the_standard_stable_sort_does() {
        let mut random = Random::new(0, "sorting");
        for count in 0..60 {
            let mut ours: Vec<(usize, usize)> = (0..count).map(|i| (random.below(9), i)).collect();
            let mut standard = ours.clone();
            ours.sort_with_key(|item| item.0);
            standard.sort_by_key(|item| item.0);
            assert_eq!(ours, standard);

            let numbers = [0.0, -0.0, 1.5, -1.5, -2.0, 5e-324, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
            ours.sort_with_number(|item| numbers[item.0]);
            standard.sort_by(|a, b| numbers[a.0].total_cmp(&numbers[b.0]));
            assert_eq!(ours, standard);
        }
    }
}
