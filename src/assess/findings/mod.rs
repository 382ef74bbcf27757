//! Warnings about data and settings that mislead. Plain data raises none: a false alarm costs trust.

mod classes;
mod columns;
mod dependence;
mod distances;
mod missing_codes;
mod predictions;
mod range_of_k;
mod rows;

pub use range_of_k::needs_curve;

use super::{Predicted, TuningRun, bias_correction::BiasCorrection};
use crate::{
    assess::{
        results::{Code, Finding, Results},
        wording::{Notation, toml_list},
    },
    basics::parallel,
    knn::settings::{Grid, Preset, Projection},
};

/// The names that a message lists before it counts the rest.
const MOST_LISTED: usize = 5;

/// What a check may look at.
struct FindingInputs<'a> {
    tuning: &'a TuningRun<'a>,
    correction: Option<&'a BiasCorrection<'a>>,
    /// The test rows or, without any, the cross-validated ones.
    predicted: Option<&'a Predicted>,
    results: &'a Results,
}

/// A finding without its code.
struct Warning {
    message: String,
    advice: &'static str,
    /// `None` where no setting fixes it, so that all there is to do is to mute it.
    fix: Option<String>,
}

type Check = fn(&FindingInputs) -> Option<Warning>;

const CHECKS: &[(Code, Check)] = &[
    (Code::TargetLeak, columns::target_leak),
    (Code::FewGroups, |inputs| dependence::few_groups(inputs.tuning, inputs.results)),
    (Code::MissingCode, |inputs| missing_codes::missing_code(inputs.tuning.dataset)),
    (Code::TargetOutlier, rows::target_outlier),
    (Code::IdColumn, columns::id_column),
    (Code::NoBetterThanBaseline, predictions::no_better_than_baseline),
    (Code::BiasedMean, predictions::biased_mean),
    (Code::DominantFeature, distances::dominant_feature),
    (Code::HighDimension, distances::high_dimension),
    (Code::Imbalance, classes::imbalance),
    (Code::RareClass, classes::rare_class),
    (Code::KAtEdge, range_of_k::k_at_edge),
    (Code::ManyTies, distances::many_ties),
    (Code::DroppedRows, columns::dropped_rows),
    (Code::DroppedColumns, columns::dropped_columns),
];

/// The findings that are not muted, the most serious first.
pub fn examine(
    tuning: &TuningRun,
    correction: Option<&BiasCorrection>,
    predicted: Option<&Predicted>,
    results: &Results,
) -> Vec<Finding> {
    let inputs = FindingInputs { tuning, correction, predicted, results };
    let run = |&(code, check): &(Code, Check)| finding(tuning, code, || check(&inputs));
    let mut findings = of_dependence(tuning);
    findings.extend(parallel::map_in_tasks(tuning.jobs_per_task(), CHECKS, run).into_iter().flatten());
    findings.sort_by_key(|finding| finding.code as usize);
    findings
}

/// Those of the dependence check, which came before the search.
pub fn of_dependence(tuning: &TuningRun) -> Vec<Finding> {
    let found = tuning.about.dependence.iter();
    let of = |it| Some(dependence::dependent_rows(tuning, it));
    found.filter_map(|it| finding(tuning, dependence::code_of(&it.cause)?, || of(it))).collect()
}

fn finding(tuning: &TuningRun, code: Code, check: impl FnOnce() -> Option<Warning>) -> Option<Finding> {
    let Warning { message, advice, fix } = (!tuning.recipe.mute.contains(&code)).then(check)??;
    Some(Finding { code, message, advice: advice.to_owned(), fix: Some(fix.unwrap_or_else(|| mute(tuning, code))) })
}

/// The line that mutes a finding, for whatever of it no setting can fix.
fn mute(tuning: &TuningRun, code: Code) -> String {
    format!("evaluate.mute = {}", toml_list(tuning.recipe.mute.iter().chain([&code])))
}

impl FindingInputs<'_> {
    fn name_of(&self, feature: usize) -> &str {
        &self.tuning.dataset.schema.features[feature].name
    }

    /// Two scores on the first metric, with the digits that tell them apart.
    fn written(&self, scores: [f64; 2]) -> [String; 2] {
        Notation::of(self.tuning.metric(), self.results).apart(scores)
    }

    /// The line that turns on the wide search, if it is off and would learn a distance here.
    fn wide_search(&self) -> Option<String> {
        let grid = Some(&self.tuning.recipe.grid).filter(|grid| grid.preset != Preset::Wide)?;
        let validation = self.tuning.validation(self.tuning.split.folds.as_ref()?);
        let wide = validation.space(&Grid { preset: Preset::Wide, k: vec![1], ..grid.clone() });
        let learns = wide.candidates.iter().any(|settings| settings.feature_space.projection != Projection::None);
        learns.then(|| "search.preset = \"wide\"".to_owned())
    }
}
