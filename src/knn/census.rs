//! How many rows of each class a model, or each fold's model, learns from.

use std::sync::OnceLock;

use crate::{search::View, split::Folds, vote::Electorate};

/// Counts when it is first asked, as few votings ever do.
#[derive(Debug, Default)]
pub(super) struct Census(OnceLock<Counts>);

#[derive(Debug)]
struct Counts {
    totals: Vec<usize>,
    /// For each repeat and class, the folds of its rows, rising.
    folds: Vec<Vec<Vec<u32>>>,
}

impl Census {
    /// The rows of a class in the electorate, less those in the view's fold if there are `folds`.
    pub fn class_size(&self, electorate: &Electorate, folds: Option<&Folds>, view: View, class: u32) -> usize {
        let counts = self.0.get_or_init(|| Counts::new(electorate, folds));
        let held_out = counts.folds.get(view.repeat as usize).map_or(0, |by_class| {
            let folds = &by_class[class as usize];
            folds.partition_point(|&fold| fold <= view.fold) - folds.partition_point(|&fold| fold < view.fold)
        });
        counts.totals[class as usize] - held_out
    }
}

impl Counts {
    fn new(electorate: &Electorate, folds: Option<&Folds>) -> Self {
        let labels = || electorate.values.iter().map(|&class| class as usize);
        let mut totals = vec![0; electorate.classes];
        labels().for_each(|class| totals[class] += 1);
        let by_class = |fold_of: &Vec<u32>| {
            let mut by_class = vec![Vec::new(); electorate.classes];
            labels().zip(fold_of).for_each(|(class, &fold)| by_class[class].push(fold));
            by_class.iter_mut().for_each(|folds| folds.sort_unstable());
            by_class
        };
        Self { totals, folds: folds.iter().flat_map(|folds| &folds.repeats).map(by_class).collect() }
    }
}
