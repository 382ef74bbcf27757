//! The chosen candidate's predictions for rows that it had not seen.

use super::{TuningRun, holdouts::join, results::Source};
use crate::{
    data::{
        sample::{Predictions, Task, gather},
        split::Folds,
    },
    tune::OutOfFold,
};

/// On so many rows, the coverage of 90% prediction sets has a standard error of one point.
const ENOUGH_FOR_SETS: usize = 1000;

/// One prediction for each of some held-out rows.
#[derive(Debug, Clone, PartialEq)]
pub struct Predicted {
    /// Which rows they are.
    pub source: Source,
    /// The rows.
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
        Self::in_first_repeat(tuning, out_of_fold, &out_of_fold.validated)
    }

    /// The rows to learn prediction intervals or sets from, given those that were `kept` and that are `reported`.
    pub(super) fn for_conformal(tuning: &TuningRun, kept: Option<Self>, reported: Option<&Self>) -> Option<Self> {
        let Some((kept, out_of_fold)) = kept.zip(tuning.store.out_of_fold.as_ref()) else { return reported.cloned() };
        let mut all = if tuning.target().task() == Task::Regression || out_of_fold.has_probabilities {
            kept
        } else if let Some(enough) =
            reported.filter(|it| it.source == Source::OutOfFold || it.rows.len() >= ENOUGH_FOR_SETS)
        {
            return Some(enough.clone());
        } else {
            // Only with few test rows are probabilities worth another search.
            Self::in_first_repeat(
                tuning,
                out_of_fold,
                &tuning.some_of(&out_of_fold.positions, 2 * ENOUGH_FOR_SETS, "prediction sets"),
            )
        };
        // The model of the test rows is the one most like the final model.
        if let Some(test) = reported.filter(|it| it.source == Source::Test) {
            all.rows.extend(&test.rows);
            all.predictions = join([&all.predictions, &test.predictions]);
        }
        Some(all)
    }

    /// With probabilities.
    fn in_first_repeat(tuning: &TuningRun, out_of_fold: &OutOfFold, positions: &[u32]) -> Self {
        let folds = Folds { repeats: out_of_fold.folds.repeats[..1].to_vec(), ..out_of_fold.folds };
        let mut by_repeat =
            tuning.validation(&folds).out_of_fold(std::slice::from_ref(tuning.chosen()), positions, true);
        Self {
            source: Source::OutOfFold,
            rows: gather(&tuning.split.train, positions),
            predictions: by_repeat.remove(0).remove(0),
        }
    }
}
