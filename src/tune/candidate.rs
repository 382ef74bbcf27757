//! What goes into tuning, and what comes out.

use std::path::Path;

use crate::{
    basics::Progress,
    data::{sample::Sample, split::Folds},
    knn::{PreprocessorCache, settings::Settings},
    tune::metrics::Metric,
};

/// How candidates are scored.
#[derive(Clone, Copy)]
pub struct Validation<'a> {
    /// The training rows.
    pub sample: Sample<'a>,
    /// Their folds.
    pub folds: &'a Folds,
    /// At least one. The first one chooses.
    pub metrics: &'a [Metric],
    /// For whatever is learned or resampled at random.
    pub seed: u64,
    /// Keeps what the folds fitted.
    pub preprocessors: &'a PreprocessorCache,
    /// Is told how far the searches are.
    pub progress: &'a dyn Progress,
    /// A folder that keeps finished searches.
    pub work: Option<&'a Path>,
}

/// One metric's cross-validated value. NaN where it is not defined.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Score {
    /// Over all out-of-fold predictions of a repeat, averaged over repeats.
    pub score: f64,
    /// The mean of the folds' own values.
    pub fold_mean: f64,
    /// The standard error of one repeat's score.
    pub se: f64,
}

/// Settings, and how they did.
#[derive(Debug, Clone, PartialEq)]
pub struct Candidate {
    /// What was tried.
    pub settings: Settings,
    /// One for each metric.
    pub scores: Vec<Score>,
}

/// One group of a wide search's candidates.
#[derive(Debug, Clone, PartialEq)]
pub struct Stage {
    /// What was tried, in a few plain words.
    pub name: String,
    /// The leading candidate among this group and those before it.
    pub leader: usize,
}

/// The outcome of a search.
#[derive(Debug, Clone, PartialEq)]
pub struct Tuned {
    /// All that were scored.
    pub candidates: Vec<Candidate>,
    /// The one that the rule `best` would choose.
    pub best: usize,
    /// The one that the rule chose.
    pub chosen: usize,
    /// Empty unless the search was wide; then the first is plain KNN.
    pub stages: Vec<Stage>,
}
