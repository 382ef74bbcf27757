//! Training rows in, scored candidates and a choice out. Never sees a test row.
#![allow(unused)]

use crate::{
    basics::{Progress, Result},
    metrics::Metric,
    sample::{Predictions, Sample},
    settings::{Grid, Rule, Settings},
    split::Folds,
};

/// How candidates are scored.
#[derive(Clone, Copy)]
pub struct Validation<'a> {
    pub sample: Sample<'a>,
    pub folds: &'a Folds,
    /// The first one chooses.
    pub metrics: &'a [Metric],
    pub seed: u64,
    pub progress: &'a dyn Progress,
    /// A folder that keeps finished searches.
    pub work: Option<&'a std::path::Path>,
}

/// One metric's cross-validated value. NaN where it is not defined.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Score {
    pub score: f64,
    pub fold_mean: f64,
    pub se: f64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Candidate {
    pub settings: Settings,
    /// One for each metric.
    pub scores: Vec<Score>,
}

/// One step of a staged search.
#[derive(Debug, Clone, PartialEq)]
pub struct Stage {
    /// What was tried, in a few plain words.
    pub name: String,
    /// The leading candidate once the step was done.
    pub leader: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Tuned {
    /// All that were scored.
    pub candidates: Vec<Candidate>,
    /// The one with the best score.
    pub best: usize,
    /// The one that the rule chose.
    pub chosen: usize,
    /// Empty unless the search was staged; then the first is plain KNN.
    pub stages: Vec<Stage>,
}

impl Validation<'_> {
    /// Scores the grid, by its preset, and chooses.
    pub fn tune(&self, grid: &Grid, rule: Rule) -> Result<Tuned> {
        unimplemented!()
    }
    /// Scores these candidates. Those of one geometry share a search.
    pub fn score(&self, candidates: &[Settings]) -> Result<Vec<Candidate>> {
        unimplemented!()
    }
    /// Does part `index` (from 0) of `count` of the searching, into `work`. Refuses a staged search.
    pub fn shard(&self, grid: &Grid, index: usize, count: usize) -> Result<()> {
        unimplemented!()
    }
    /// Out-of-fold predictions by repeat and then candidate, for the training rows at these positions
    /// (rising, all in validated folds). Costs a search for those rows only.
    pub fn out_of_fold(&self, candidates: &[Settings], positions: &[u32], with_shares: bool) -> Vec<Vec<Predictions>> {
        unimplemented!()
    }
}
