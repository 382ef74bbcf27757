//! What each mistake of a classifier costs.

use serde::{Deserialize, Serialize};

/// The cost of each pair of a true and a predicted class. By default a mistake costs 1.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Costs {
    /// What it costs to get a row of each class wrong; empty if no costs are given.
    pub by_class: Vec<f64>,
    /// The pairs that have a cost of their own, sorted.
    pub pairs: Vec<PairCost>,
}

/// What it costs to predict one class for a row of another.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct PairCost {
    /// The index of the true class.
    pub actual: u32,
    /// The index of the predicted class.
    pub predicted: u32,
    /// The cost.
    pub cost: f64,
}

impl Costs {
    /// The most that anything may cost.
    pub const MOST: f64 = 1e9;

    /// Whether none are given.
    pub fn is_empty(&self) -> bool {
        self.by_class.is_empty()
    }

    /// The cost of one prediction.
    #[inline]
    pub fn of(&self, actual: u32, predicted: u32) -> f64 {
        match self.pairs.binary_search_by_key(&(actual, predicted), PairCost::classes) {
            Ok(at) => self.pairs[at].cost,
            Err(_) => self.without_pairs(actual, predicted),
        }
    }

    /// For each class, how much less predicting it is expected to cost than predicting the costliest one.
    pub(crate) fn savings(&self, probabilities: &[f64]) -> Vec<f64> {
        let mut savings: Vec<f64> = (0..).zip(probabilities).map(|(class, it)| it * self.of_class(class)).collect();
        for &PairCost { actual, predicted, cost } in &self.pairs {
            savings[predicted as usize] -=
                probabilities[actual as usize] * (cost - self.without_pairs(actual, predicted));
        }
        let least = savings.iter().copied().fold(f64::INFINITY, f64::min);
        savings.into_iter().map(|saving| saving - least).collect()
    }

    /// Of two classes: the probability of this one from which on it is the cheaper prediction, if there is one.
    pub(crate) fn threshold(&self, class: u32) -> Option<f64> {
        let [of_miss, of_alarm] =
            [class, 1 - class].map(|actual| self.of(actual, 1 - actual) - self.of(actual, actual));
        (of_miss > 0.0 && of_alarm > 0.0).then(|| of_alarm / (of_alarm + of_miss))
    }

    /// The same among `count` classes, where `index` gives each of the present ones its place. A new class costs 1.
    pub(crate) fn renumbered(&self, index: &[u32], count: usize) -> Self {
        let mut by_class = vec![1.0; if self.is_empty() { 0 } else { count }];
        self.by_class.iter().zip(index).for_each(|(&cost, &class)| by_class[class as usize] = cost);
        let moved = |it: &PairCost| PairCost {
            actual: index[it.actual as usize],
            predicted: index[it.predicted as usize],
            ..*it
        };
        let mut pairs: Vec<_> = self.pairs.iter().map(moved).collect();
        pairs.sort_by_key(PairCost::classes);
        Self { by_class, pairs }
    }

    /// Whether they can be those of so many classes.
    pub(crate) fn suit(&self, classes: usize) -> bool {
        let is_pair = |it: &PairCost| (it.actual.max(it.predicted) as usize) < self.by_class.len();
        [0, classes].contains(&self.by_class.len())
            && self.pairs.iter().all(is_pair)
            && self.pairs.is_sorted_by(|a, b| a.classes() < b.classes())
            && self
                .by_class
                .iter()
                .chain(self.pairs.iter().map(|it| &it.cost))
                .all(|it| (0.0..=Self::MOST).contains(it))
    }

    fn of_class(&self, actual: u32) -> f64 {
        self.by_class.get(actual as usize).copied().unwrap_or(1.0)
    }

    fn without_pairs(&self, actual: u32, predicted: u32) -> f64 {
        if actual == predicted { 0.0 } else { self.of_class(actual) }
    }
}

impl PairCost {
    pub(crate) fn classes(&self) -> (u32, u32) {
        (self.actual, self.predicted)
    }
}
