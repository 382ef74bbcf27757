//! Warnings about data and settings that mislead. Plain data raises none: a false alarm costs trust.

mod choice;
mod classes;
mod columns;
mod distances;
mod duplicates;

use rayon::prelude::*;

use super::{FittedModel, TuningRun, bias_correction::BiasCorrection};
use crate::{
    results::{Code, Finding, Results},
    settings::Preset,
    wording::{Notation, toml_list},
};

/// The names that a message lists before it counts the rest.
const MOST_LISTED: usize = 5;

/// What a check may look at.
struct Inputs<'a> {
    tuning: &'a TuningRun<'a>,
    model: &'a FittedModel<'a>,
    correction: Option<&'a BiasCorrection<'a>>,
    results: &'a Results,
}

/// A finding, but for its code.
struct Warning {
    message: String,
    advice: &'static str,
    /// `None` where no setting fixes it, so that all there is to do is to mute it.
    fix: Option<String>,
}

type Check = fn(&Inputs) -> Option<Warning>;

const CHECKS: [(Code, Check); 12] = [
    (Code::TargetLeak, columns::target_leak),
    (Code::DuplicateRows, duplicates::duplicate_rows),
    (Code::IdColumn, columns::id_column),
    (Code::NoBetterThanBaseline, choice::no_better_than_baseline),
    (Code::DominantFeature, distances::dominant_feature),
    (Code::HighDimension, distances::high_dimension),
    (Code::Imbalance, classes::imbalance),
    (Code::RareClass, classes::rare_class),
    (Code::KAtEdge, choice::k_at_edge),
    (Code::ManyTies, distances::many_ties),
    (Code::DroppedRows, columns::dropped_rows),
    (Code::DroppedColumns, columns::dropped_columns),
];

/// The findings that are not muted, the most serious first.
pub fn examine(
    tuning: &TuningRun,
    model: &FittedModel,
    correction: Option<&BiasCorrection>,
    results: &Results,
) -> Vec<Finding> {
    let inputs = Inputs { tuning, model, correction, results };
    let muted = &tuning.recipe.mute;
    let run = |&(code, check): &(Code, Check)| {
        let Warning { message, advice, fix } = check(&inputs)?;
        let mute = || format!("evaluate.mute = {}", toml_list(muted.iter().chain([&code])));
        Some(Finding { code, message, advice: advice.to_owned(), fix: Some(fix.unwrap_or_else(mute)) })
    };
    CHECKS
        .par_iter()
        .with_min_len(tuning.jobs_per_task())
        .filter(|check| !muted.contains(&check.0))
        .filter_map(run)
        .collect()
}

impl Inputs<'_> {
    fn name_of(&self, feature: usize) -> &str {
        &self.tuning.dataset.schema.features[feature].name
    }

    /// Two scores on the first metric, with the digits that tell them apart.
    fn written(&self, scores: [f64; 2]) -> [String; 2] {
        Notation::of(self.tuning.metric(), self.results).apart(scores)
    }

    /// The line that turns on the wide search, unless it is on.
    fn wide_search(&self) -> Option<String> {
        (self.tuning.recipe.grid.preset != Preset::Wide).then(|| "search.preset = \"wide\"".to_owned())
    }
}
