//! A few train and validation splits of the training rows, for work that needs a fitted model of its own.

use std::sync::Arc;

use super::TuningRun;
use crate::{
    data::{
        sample::{Predictions, gather},
        split::{Constraint, FoldKind, Folds},
    },
    knn::{Knn, preprocess::only_scales},
};

/// The folds that are merged into, where there are over twice as many.
pub const USUAL_FOLDS: usize = 10;

/// Rows to learn from, and rows to predict. Both are in ascending order.
pub struct Holdout {
    pub train: Vec<u32>,
    pub validation: Vec<u32>,
}

/// The first repeat of the run's folds, merged into `count` if they are over twice as many.
pub fn few_folds(tuning: &TuningRun, folds: &Folds, count: usize) -> Folds {
    let scored = folds.validated().len();
    if scored <= 2 * count && folds.kind != FoldKind::LeaveOneOut {
        return Folds { repeats: folds.repeats[..1].to_vec(), ..*folds };
    }
    let count = scored.min(count);
    let mut merged: Vec<u32> = (0..scored).map(|fold| (fold * count / scored) as u32).collect();
    let (kind, count) = if folds.kind == FoldKind::TimeSeries {
        merged = std::iter::once(0).chain(merged.into_iter().map(|fold| fold + 1)).collect();
        (FoldKind::TimeSeries, count + 1)
    } else {
        tuning.random("merged folds").shuffle(&mut merged);
        (FoldKind::KFold, count)
    };
    let merge = |&fold: &u32| merged.get(fold as usize).copied().unwrap_or(Folds::UNUSED);
    Folds { kind, count, repeats: vec![folds.repeats[0].iter().map(merge).collect()] }
}

impl Holdout {
    /// One fold of the first repeat.
    pub fn of(tuning: &TuningRun, folds: &Folds, fold: u32) -> Self {
        let rows = |positions: Vec<u32>| gather(&tuning.split.train, &positions);
        Self { train: rows(folds.train(0, fold)), validation: rows(folds.validation(0, fold)) }
    }

    /// The chosen candidate, fitted on what is left of the training rows after so many halvings.
    pub fn model(&self, tuning: &TuningRun, halvings: u32) -> Arc<Knn> {
        if halvings == 0 {
            return tuning.model_of(&self.train);
        }
        let mut train = subsample_order(tuning, &self.train);
        train.truncate((train.len() >> halvings).max(1));
        train.sort_unstable();
        tuning.store.fit(&tuning.chosen_for(&train), &train).into()
    }

    /// As few folds as hold out `rows` rows between them, the latest first, and whether any rows are left unused.
    pub fn enough(tuning: &TuningRun, folds: &Folds, mut rows: usize) -> (Vec<Self>, bool) {
        let folds = few_folds(tuning, folds, USUAL_FOLDS);
        // Whatever a feature space learns beyond its scaling is slow, and is learned again for each holdout.
        let learned = !only_scales(&tuning.chosen().feature_space);
        let spared = if learned { rows / 3 } else { 0 };
        let mut holdouts = Vec::new();
        for fold in folds.validated().rev() {
            if rows <= spared || (learned && holdouts.len() == 5) {
                return (holdouts, true);
            }
            let Self { train, validation } = Self::of(tuning, &folds, fold);
            holdouts.push(Self { train, validation: tuning.some_of(&validation, rows, "holdout") });
            match rows.checked_sub(validation.len()) {
                Some(left) => rows = left,
                None => return (holdouts, true),
            }
        }
        (holdouts, false)
    }
}

/// The rows in an order of which every start is a smaller data set: whole groups at random, or the latest first.
fn subsample_order(tuning: &TuningRun, train: &[u32]) -> Vec<u32> {
    let mut random = tuning.random("learning order");
    let mut rows = train.to_vec();
    match tuning.constraint() {
        Constraint::None => random.shuffle(&mut rows),
        Constraint::Times(times) | Constraint::GroupsInTime(_, times) => {
            rows.sort_by(|&a, &b| times[b as usize].total_cmp(&times[a as usize]))
        }
        Constraint::Groups(groups) => {
            let mut turns: Vec<u32> = (0..=groups.iter().copied().max().unwrap_or(0)).collect();
            random.shuffle(&mut turns);
            rows.sort_by_key(|&row| turns[groups[row as usize] as usize]);
        }
    }
    rows
}

/// The predictions at these (part, index) places, as one list.
pub fn collect<'a>(places: impl IntoIterator<Item = (&'a Predictions, usize)>) -> Predictions {
    let mut all = Predictions::default();
    for (part, i) in places {
        all.push_from(part, i);
    }
    all
}

/// The parts, one after another.
pub fn join<'a>(parts: impl IntoIterator<Item = &'a Predictions>) -> Predictions {
    collect(parts.into_iter().flat_map(|part| (0..part.values.len()).map(move |i| (part, i))))
}
