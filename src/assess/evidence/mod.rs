//! The tables, curves and examples that show how the chosen candidate behaves.

mod breakdown;
mod curves;
mod effects;
mod examples;
mod importance;
mod learning;
mod likeness;
mod regions;
mod residuals;
mod sets;
mod slider;
mod suspects;
mod table;

pub use breakdown::{WhenAndWhere, breakdown};
pub use examples::answers;
pub use residuals::summarised;
pub use sets::prediction_sets;
pub use slider::slider;
pub use suspects::{NeighborVote, count_suspects, predict_from_neighbors, worst_suspects};
pub use table::{Confusion, held_out, per_target};

use super::{Predicted, TuningRun};
use crate::{
    assess::results::{Diagnostics, Effects, LearningCurve, Mistake, PermutationImportance, Regions},
    data::sample::Task,
};

/// The features that a row is shown by.
const MOST_SHOWN: usize = 12;

/// The fields of [`Results`](crate::Results) that only a report needs.
#[derive(Default)]
pub struct Evidence {
    pub importance: Option<PermutationImportance>,
    pub learning_curve: Option<LearningCurve>,
    pub regions: Option<Regions>,
    pub effects: Option<Effects>,
    pub diagnostics: Option<Diagnostics>,
    pub mistakes: Vec<Mistake>,
    pub shown_features: Vec<usize>,
    pub holds_rows: bool,
}

impl Evidence {
    /// The parts of progress that [`Evidence::gather`] makes.
    pub const PARTS: usize = 2;

    /// For a run without a report.
    pub fn none(tuning: &TuningRun) -> Self {
        Self { shown_features: shown_features(tuning.dataset.features.columns.len(), None), ..Self::default() }
    }

    pub fn gather(tuning: &TuningRun, predicted: Option<&Predicted>) -> Self {
        let preprocessor = tuning.preprocessor();
        let predicted = predicted.filter(|_| !tuning.target().are_several());
        let (importance, (learning_curve, regions)) = tuning.both(
            || importance::importance(tuning),
            || (learning::learning_curve(tuning), regions::regions(tuning, &preprocessor.features())),
        );
        let shown_features = shown_features(tuning.dataset.features.columns.len(), importance.as_ref());
        let mistakes = predicted.map_or(Vec::new(), |it| examples::mistakes(tuning, it, &shown_features));
        let has_points = regions.is_some() || (predicted.is_some() && tuning.target().task() == Task::Regression);
        Self {
            holds_rows: has_points || !mistakes.is_empty(),
            effects: effects::effects(tuning, &preprocessor),
            diagnostics: predicted.map(|predicted| diagnostics(tuning, predicted)),
            importance,
            learning_curve,
            regions,
            mistakes,
            shown_features,
        }
    }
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

pub fn diagnostics(tuning: &TuningRun, predicted: &Predicted) -> Diagnostics {
    let target = tuning.target();
    let classified = Some(predicted).filter(|_| target.task() == Task::Classification);
    let (curves, pooled_curves) = classified.map(|it| curves::curves(target, it)).unwrap_or_default();
    Diagnostics {
        source: predicted.source,
        rows: predicted.rows.len(),
        curves,
        pooled_curves,
        calibration: classified.map(|it| curves::calibration(target, it)),
        thresholds: classified.and_then(|it| curves::thresholds(tuning, it)),
        residuals: classified.is_none().then(|| residuals::residuals(tuning, predicted)),
    }
}
