//! The tables, curves and examples that show how the chosen candidate behaves.

mod curves;
mod effects;
mod examples;
mod importance;
mod learning;
mod regions;
mod residuals;
mod slider;
mod suspects;
mod table;

pub use examples::answer;
pub use residuals::summarised;
pub use slider::slider;
pub use suspects::Judged;
pub use table::{held_out, row_shares};

use super::{FittedModel, Predicted, TuningRun};
use crate::{
    assess::results::{Diagnostics, PermutationImportance, Results, Source},
    basics::parallel,
    data::sample::Task,
};

/// The features that a row is shown by.
const MOST_SHOWN: usize = 12;

/// Adds all the evidence but the slider.
pub fn gather(tuning: &TuningRun, model: &FittedModel, predicted: Option<&Predicted>, results: &mut Results) {
    tuning.progress.begin_parts("Measuring permutation importance and the learning curve", 2);
    let importance = || importance::importance(tuning, model);
    let others = || (learning::learning_curve(tuning), regions::regions(tuning, &model.preprocessor.features()));
    (results.importance, (results.learning_curve, results.regions)) =
        if model.is_cached() { parallel::join(importance, others) } else { (importance(), others()) };
    results.effects = effects::effects(tuning, &model.preprocessor);
    results.shown_features = shown_features(results.features.len(), results.importance.as_ref());
    if let Some(predicted) = predicted {
        match predicted.source {
            Source::Test => results.test = Some(held_out(tuning, predicted)),
            Source::OutOfFold => results.out_of_fold = Some(held_out(tuning, predicted)),
        }
        results.diagnostics = Some(diagnostics(tuning, predicted));
        if tuning.recipe.report_rows {
            results.mistakes = examples::mistakes(tuning, model, predicted, &results.shown_features);
        }
    }
    let has_points = results.regions.is_some() || (predicted.is_some() && results.task == Task::Regression);
    results.holds_rows = tuning.recipe.report_rows && (has_points || !results.mistakes.is_empty());
}

/// Judges every row by its neighbours, and adds the worst to the results.
pub fn suspects(tuning: &TuningRun, model: &FittedModel, results: &mut Results) -> Vec<Judged> {
    let judged = suspects::judge(tuning, model);
    if tuning.recipe.report_rows {
        results.suspects = suspects::worst(tuning, &judged, &results.shown_features);
        results.holds_rows |= !results.suspects.is_empty();
    }
    judged
}

/// All of a few features, or the most important of many, in their own order.
pub fn shown_features(count: usize, importance: Option<&PermutationImportance>) -> Vec<usize> {
    let mut shown: Vec<usize> = importance.iter().flat_map(|all| &all.features).map(|one| one.feature).collect();
    let others: Vec<usize> = (0..count).filter(|feature| !shown.contains(feature)).take(MOST_SHOWN).collect();
    shown.extend(others);
    shown.truncate(MOST_SHOWN);
    shown.sort_unstable();
    shown
}

fn diagnostics(tuning: &TuningRun, predicted: &Predicted) -> Diagnostics {
    let (source, rows) = (predicted.source, predicted.rows.len());
    let mut all = Diagnostics {
        source,
        rows,
        curves: vec![],
        pooled_curves: None,
        calibration: None,
        thresholds: None,
        residuals: None,
    };
    match tuning.target().task() {
        Task::Regression => all.residuals = Some(residuals::residuals(tuning, predicted)),
        Task::Classification => {
            (all.curves, all.pooled_curves) = curves::curves(tuning.target(), predicted);
            all.thresholds = curves::thresholds(tuning, predicted);
            all.calibration = Some(curves::calibration(tuning.target(), predicted));
        }
    }
    all
}
