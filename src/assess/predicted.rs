//! The chosen candidate's predictions for rows that it had not seen.

use super::{TuningRun, results::Source};
use crate::{
    data::{
        sample::{Predictions, Task, gather},
        split::Folds,
    },
    tune::OutOfFold,
};

/// One prediction for each of some held-out rows.
#[derive(Debug, Clone, PartialEq)]
pub struct Predicted {
    /// Which rows they are.
    pub source: Source,
    /// The rows, ascending.
    pub rows: Vec<u32>,
    /// One for each.
    pub predictions: Predictions,
}

impl Predicted {
    /// For the test rows, if there are any.
    pub(super) fn test(tuning: &TuningRun) -> Option<Self> {
        let rows = Some(tuning.split.test.clone()).filter(|rows| !rows.is_empty())?;
        let model = tuning.model();
        tuning.progress.begin_parts("Scoring the test rows", 1);
        let advance = &|fraction| tuning.progress.advance_part(fraction);
        let predictions = model.predict_with_progress(&tuning.dataset.features, &rows, advance);
        Some(Self { source: Source::Test, rows, predictions })
    }

    /// For the rows whose out-of-fold predictions were kept, in the first repeat.
    pub(super) fn kept(tuning: &TuningRun, out_of_fold: &OutOfFold) -> Self {
        let predictions = out_of_fold.of(tuning.tuned.chosen)[0].clone();
        Self { source: Source::OutOfFold, rows: out_of_fold.rows.clone(), predictions }
    }

    /// For every cross-validated row, in the first repeat and with probabilities.
    pub(super) fn every_validated_row(tuning: &TuningRun, out_of_fold: &OutOfFold) -> Self {
        let lacks_probabilities = tuning.target().task() == Task::Classification && !out_of_fold.has_probabilities;
        if !out_of_fold.is_sampled() && !lacks_probabilities {
            return Self::kept(tuning, out_of_fold);
        }
        let folds = Folds { repeats: out_of_fold.folds.repeats[..1].to_vec(), ..out_of_fold.folds };
        let chosen = std::slice::from_ref(tuning.chosen());
        let mut by_repeat = tuning.validation(&folds).out_of_fold(chosen, &out_of_fold.validated, true);
        let rows = gather(&tuning.split.train, &out_of_fold.validated);
        Self { source: Source::OutOfFold, rows, predictions: by_repeat.remove(0).remove(0) }
    }

    /// Regression: (predicted, actual) for each row.
    pub(super) fn pairs(&self, tuning: &TuningRun) -> Vec<(f64, f64)> {
        let target = tuning.target();
        match target.task() {
            Task::Classification => Vec::new(),
            Task::Regression => {
                self.predictions.values.iter().zip(&self.rows).map(|(&value, &row)| (value, target.of(row))).collect()
            }
        }
    }
}
