//! The out-of-fold predictions that cross-validation keeps: all of them, or a random sample of rows and candidates.

use super::{Budget, SearchSpace, Validation};
use crate::{
    basics::Random,
    data::{
        sample::{Predictions, gather},
        split::Folds,
    },
    knn::settings::Settings,
};

/// Some cross-validated rows, and what some candidates predicted for them.
#[derive(Debug, Clone, PartialEq)]
pub struct OutOfFold {
    /// The folds of the repeats that are kept.
    pub folds: Folds,
    /// Every position that was scored.
    pub validated: Vec<u32>,
    /// Those that are kept.
    pub positions: Vec<u32>,
    /// Their rows.
    pub rows: Vec<u32>,
    /// The candidates that are kept, in the order tried. They are drawn at random: keeping the best would keep their
    /// selection bias. The chosen candidate is kept besides, at every K.
    pub candidates: Vec<usize>,
    /// Whether the predictions have probabilities.
    pub has_probabilities: bool,
    /// By candidate and then repeat; empty for a candidate that is not kept.
    pub(super) predictions: Vec<Vec<Predictions>>,
}

impl OutOfFold {
    /// Draws the rows and candidates to keep. It holds no prediction yet.
    pub(super) fn new(validation: &Validation, space: &SearchSpace, budget: &Budget) -> Self {
        let Validation { sample, folds, seed, .. } = *validation;
        let candidates = &space.candidates;
        let validated = space.scored.clone().unwrap_or_else(|| validation.validated());
        let has_probabilities = validation.needs_probabilities();
        let room = budget.room(candidates, validated.len(), folds.repeats.len(), has_probabilities);
        let positions = gather(&validated, &Random::new(seed, "compared rows").subset(validated.len(), room.rows));
        let kept = Random::new(seed, "compared candidates").subset(candidates.len(), room.candidates);
        Self {
            folds: Folds { repeats: folds.repeats[..room.repeats].to_vec(), ..*folds },
            validated,
            rows: gather(sample.rows, &positions),
            positions,
            candidates: kept.into_iter().map(|candidate| candidate as usize).collect(),
            has_probabilities,
            predictions: vec![Vec::new(); candidates.len()],
        }
    }

    /// A kept candidate's predictions in each repeat.
    pub fn of(&self, candidate: usize) -> &[Predictions] {
        assert!(!self.predictions[candidate].is_empty(), "the candidate was not kept");
        &self.predictions[candidate]
    }

    /// Whether some cross-validated rows are not kept.
    pub fn is_sampled(&self) -> bool {
        self.positions.len() < self.validated.len()
    }

    /// The predictions of other settings for the same rows, by candidate and then repeat. This takes a search.
    pub fn predict(&self, validation: &Validation, candidates: &[Settings]) -> Vec<Vec<Predictions>> {
        if candidates.is_empty() {
            return Vec::new();
        }
        let validation = Validation { folds: &self.folds, ..*validation };
        let candidates = &mut candidates.to_vec();
        validation.calibrate(candidates);
        by_candidate(validation.out_of_fold(candidates, &self.positions, self.has_probabilities))
    }

    /// Searches for what is still missing: the candidates of `curve` that were not drawn, and any whose scores came
    /// from checkpoints.
    pub(super) fn complete(&mut self, validation: &Validation, candidates: &[Settings], curve: &[usize]) {
        let mut missing = [&self.candidates, curve].concat();
        missing.retain(|&candidate| self.predictions[candidate].is_empty());
        missing.sort_unstable();
        missing.dedup();
        let settings: Vec<Settings> = missing.iter().map(|&candidate| candidates[candidate].clone()).collect();
        for (candidate, repeats) in missing.into_iter().zip(self.predict(validation, &settings)) {
            self.predictions[candidate] = repeats;
        }
    }
}

/// Turns predictions by repeat and then candidate into those by candidate and then repeat.
pub(super) fn by_candidate(by_repeat: Vec<Vec<Predictions>>) -> Vec<Vec<Predictions>> {
    let mut all = vec![Vec::new(); by_repeat[0].len()];
    for repeat in by_repeat {
        all.iter_mut().zip(repeat).for_each(|(repeats, predictions)| repeats.push(predictions));
    }
    all
}
