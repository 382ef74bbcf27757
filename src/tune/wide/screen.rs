//! On much data the stages run on fewer repeats and rows. Their leaders are then scored on all.

use super::Validation;
use crate::{
    basics::Random,
    sample::{Sample, gather},
    settings::Grid,
    split::Folds,
};

/// The predictions that a candidate is screened by, over all repeats.
const ENOUGH: usize = 10_000;

/// A part of a validation.
pub(super) struct Screen {
    rows: Vec<u32>,
    folds: Folds,
}

impl Screen {
    /// `None` if the whole validation is cheap enough, or if a part of it could not serve the grid.
    pub fn of(validation: &Validation, grid: &Grid) -> Option<Self> {
        let (rows, folds) = (validation.sample.rows, validation.folds);
        if rows.len() * folds.repeats.len() <= ENOUGH {
            return None;
        }
        let positions = Random::new(validation.seed, "screen").subset(rows.len(), ENOUGH);
        let repeats = folds.repeats.iter().take(ENOUGH / positions.len());
        let mut repeats: Vec<Vec<u32>> = repeats.map(|fold_of| gather(fold_of, &positions)).collect();
        // Folds that lost all their rows are dropped. Within one repeat the others keep their order.
        let mut counts = repeats.iter_mut().map(|fold_of| renumber(fold_of)).collect::<Vec<usize>>();
        counts.dedup();
        let folds = Folds { kind: folds.kind, count: counts[0], repeats };
        let largest_k = grid.k.iter().copied().max().unwrap_or(1);
        let is_sound = counts.len() == 1 && folds.count > 1 && folds.fewest_train_rows() >= largest_k;
        is_sound.then(|| Self { rows: gather(rows, &positions), folds })
    }

    pub fn validation<'a>(&'a self, whole: &Validation<'a>) -> Validation<'a> {
        let sample = Sample { rows: &self.rows, ..whole.sample };
        Validation { sample, folds: &self.folds, metrics: &whole.metrics[..1], ..*whole }
    }
}

/// Numbers the folds that occur from 0 up, and returns how many they are.
fn renumber(fold_of: &mut [u32]) -> usize {
    let mut present = fold_of.to_vec();
    present.sort_unstable();
    present.dedup();
    fold_of.iter_mut().for_each(|fold| *fold = present.partition_point(|other| other < fold) as u32);
    present.len()
}
