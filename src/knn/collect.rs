//! A sink that keeps every prediction, and puts them back in order.

use super::Sink;
use crate::{
    sample::{Predictions, Probabilities},
    search::View,
    vote::Outcome,
};

/// One thread's outcomes, as they came.
#[derive(Debug, Default)]
pub(crate) struct Collector {
    /// The repeat and position of each row, and which outcome is its.
    rows: Vec<(u32, u32, u32)>,
    outcomes: u32,
    values: Vec<f64>,
    probabilities: Probabilities,
    nearest: Vec<f64>,
}

impl Sink for Collector {
    fn take(&mut self, view: View, positions: &[u32], _: Option<f64>, outcome: &Outcome) {
        self.rows.extend(positions.iter().map(|&position| (view.repeat, position, self.outcomes)));
        self.outcomes += 1;
        self.values.extend(&outcome.values);
        self.nearest.push(outcome.nearest);
        if outcome.has_probabilities() {
            (0..outcome.values.len())
                .for_each(|output| self.probabilities.push(outcome.probabilities(output).iter().copied()));
        }
    }
}

/// For each of some rows in one repeat: the collector that holds its outcome, and which outcome it is.
pub(crate) struct Whereabouts(pub Vec<(u32, u32)>);

impl Whereabouts {
    /// `index_of` gives a position's place among the `count` rows that are wanted, if it is one of them.
    pub fn find(collectors: &[Collector], repeat: u32, count: usize, index_of: &dyn Fn(u32) -> Option<usize>) -> Self {
        let mut found = vec![(0, 0); count];
        for (collector, rows) in (0..).zip(collectors.iter().map(|collector| &collector.rows)) {
            for &(_, position, outcome) in rows.iter().filter(|row| row.0 == repeat) {
                index_of(position).into_iter().for_each(|index| found[index] = (collector, outcome));
            }
        }
        Self(found)
    }

    /// Each row's distance to the nearest training row.
    pub fn nearest(&self, collectors: &[Collector]) -> Vec<f64> {
        self.0.iter().map(|&(collector, outcome)| collectors[collector as usize].nearest[outcome as usize]).collect()
    }

    /// The rows' predictions for each of the `outputs` that every outcome has.
    pub fn predictions(&self, collectors: &[Collector], outputs: usize) -> Vec<Predictions> {
        let empty =
            |_| Predictions { values: Vec::with_capacity(self.0.len()), probabilities: Probabilities::default() };
        let mut all: Vec<Predictions> = (0..outputs).map(empty).collect();
        for &(collector, outcome) in &self.0 {
            let collector = &collectors[collector as usize];
            for (at, predictions) in (outcome as usize * outputs..).zip(&mut all) {
                predictions.values.push(collector.values[at]);
                if !collector.probabilities.is_empty() {
                    predictions.probabilities.push(collector.probabilities.of(at).iter().copied());
                }
            }
        }
        all
    }
}
