//! Stable sorting for lists whose speed does not matter.
//!
//! The standard sorts are compiled anew for each closure, which was a tenth of the build. These share one copy.

use std::cmp::Ordering;

/// Like `sort_by` and `sort_by_key`.
pub trait SortWith<T> {
    fn sort_with(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn sort_with_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.sort_with(|a, b| key(a).cmp(&key(b)));
    }
}

impl<T> SortWith<T> for [T] {
    fn sort_with(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let order = argsort(self.len(), &|a, b| compare(&self[a], &self[b]));
        permute(order, &mut |a, b| self.swap(a, b));
    }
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
        }
    }
}
