//! Holds together the rows that leak across a random split. Any other split is the user's own, and stays.

use super::{Run, prepare::split};
use crate::{
    assess::{Leak, LeakSearch, joined},
    experiment::Duplicates,
};

impl Run<'_> {
    /// The leaks that the split was drawn again for.
    pub fn leaks(&self) -> &[Leak] {
        &self.leaks
    }

    pub(super) fn is_split_at_random(&self) -> bool {
        let data = &self.dataset;
        let is_given = data.groups.is_some() || data.times.is_some() || data.folds.is_some();
        self.recipe.plan.shuffle && !is_given && data.first_file_rows == data.features.rows()
    }

    /// Finds the leaks and, if the split is random, draws it again with their rows held together.
    pub(super) fn look_for_leaks(&mut self) {
        if self.recipe.duplicates == Duplicates::Independent
            || (self.split.folds.is_none() && self.split.test.is_empty())
        {
            return;
        }
        self.hold_together(self.leak_search().identifier(self.dataset.identifiers()));
        if self.recipe.duplicates == Duplicates::Auto {
            self.hold_together(self.leak_search().copies());
        }
    }

    fn leak_search(&self) -> LeakSearch<'_> {
        LeakSearch { dataset: &self.dataset, groups: self.groups(), metric: self.metrics[0], seed: self.recipe.seed }
    }

    fn hold_together(&mut self, found: Option<(Leak, Vec<u32>)>) {
        let Some((mut leak, groups)) = found.filter(|found| self.parts(&found.1)) else { return };
        if self.is_split_at_random() {
            let groups = joined(&groups, self.groups());
            // Groups can be too few for the folds, or leave too few rows for a K. The finding then says what was not done.
            if let Ok(split) = split(&self.dataset, &self.recipe, Some(&groups), None) {
                (self.split, self.own_groups, leak.held_together) = (split, Some(groups), true);
            }
        }
        self.leaks.push(leak);
    }

    /// Whether the test split or the first repeat's folds part any of these groups.
    fn parts(&self, groups: &[u32]) -> bool {
        let mut sides = vec![u32::MAX; groups.len()];
        for (position, &row) in self.split.train.iter().enumerate() {
            sides[row as usize] = self.split.folds.as_ref().map_or(0, |folds| folds.repeats[0][position]);
        }
        let mut firsts = vec![None; groups.len()];
        groups.iter().zip(sides).any(|(&group, side)| *firsts[group as usize].get_or_insert(side) != side)
    }
}
