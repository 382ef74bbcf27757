//! The rows that are scored where all would be more than a choice needs. Every fold still learns from all of its own.

use super::Validation;
use crate::{basics::Random, data::sample::gather};

/// A wide search scores so many rows, or as many as hold so many outside the largest class, and so many of each class
/// that the first metric needs.
const SCORED_ROWS: usize = 20_000;
const MINORITY_ROWS: usize = 1000;
const NEEDED_CLASS_ROWS: usize = 100;

impl Validation<'_> {
    /// Every position that is in a validated fold.
    pub(super) fn validated(&self) -> Vec<u32> {
        let is_validated = |&position: &u32| self.folds.validated().contains(&self.folds.repeats[0][position as usize]);
        (0..self.sample.rows.len() as u32).filter(is_validated).collect()
    }

    /// At most so many of those, drawn at random.
    pub(super) fn some_validated(&self, most: usize, purpose: &str) -> Vec<u32> {
        let validated = self.validated();
        gather(&validated, &Random::new(self.seed, purpose).subset(validated.len(), most))
    }

    /// The positions that a wide search scores; `None` for all.
    pub(super) fn enough_to_choose(&self) -> Option<Vec<u32>> {
        let target = self.sample.target;
        let is_needed =
            |&(class, rows): &(u32, usize)| rows > 0 && self.metrics[0].needs_class(class, target.positive());
        let smallest = (0..).zip(self.class_sizes()).filter(is_needed).map(|(_, rows)| rows).min();
        let for_smallest = smallest.map_or(0, |rows| NEEDED_CLASS_ROWS * self.sample.rows.len() / rows);
        let wanted = SCORED_ROWS.max(self.rows_to_hold(MINORITY_ROWS)).max(for_smallest);
        (wanted < self.validated().len()).then(|| self.some_validated(wanted, "scored rows"))
    }

    /// How many random rows hold so many that are not of the largest class; as many, in a regression.
    pub(super) fn rows_to_hold(&self, minority: usize) -> usize {
        let rows = self.sample.rows.len();
        minority * rows / (rows - self.class_sizes().into_iter().max().unwrap_or(0)).max(1)
    }

    /// The training rows of each class; empty for regression.
    pub(super) fn class_sizes(&self) -> Vec<usize> {
        let target = self.sample.target;
        let mut sizes = vec![0; target.classes()];
        self.sample.rows.iter().filter(|_| target.classes() > 0).for_each(|&row| sizes[target.of(row) as usize] += 1);
        sizes
    }
}
