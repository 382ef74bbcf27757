//! What goes into tuning, and what comes out.

use std::path::Path;

use super::{Scored, SearchSpace, Selector};
use crate::{
    basics::Progress,
    data::{sample::Sample, split::Folds},
    knn::{
        PreprocessorCache,
        settings::{Rule, Settings},
    },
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

impl Validation<'_> {
    pub(super) fn needs_probabilities(&self) -> bool {
        self.metrics.iter().any(|metric| metric.needs_probabilities())
    }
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
    /// One for each metric; none without cross-validation.
    pub scores: Vec<Score>,
    /// The first metric in each fold of each repeat; none under leave-one-out.
    pub fold_scores: Vec<f64>,
}

impl Candidate {
    /// Its score on one of the `metrics` that it was scored by.
    pub(super) fn score(&self, metrics: &[Metric], metric: Metric) -> Score {
        let found = metrics.iter().zip(&self.scores).find(|pair| *pair.0 == metric);
        found.map_or(Score { score: f64::NAN, fold_mean: f64::NAN, se: f64::NAN }, |pair| *pair.1)
    }
}

/// One stage of a wide search.
#[derive(Debug, Clone, PartialEq)]
pub struct Stage {
    /// What was tried, in a few plain words.
    pub name: String,
    /// The leading candidate among this stage and those before it.
    pub leader: usize,
}

/// The outcome of a search.
#[derive(Debug, Clone, PartialEq)]
pub struct Tuned {
    /// All that were scored.
    pub candidates: Vec<Candidate>,
    /// What they were scored by.
    pub metrics: Vec<Metric>,
    /// The positions of the rows that they were scored on, if those were a sample.
    pub sampled: Option<Vec<u32>>,
    /// What chose among them.
    pub selector: Selector,
    /// The one that it chose.
    pub chosen: usize,
    /// The one that it would choose under the rule `best`.
    pub best: usize,
    /// Each one's rank. The chosen one has rank 1.
    pub ranks: Vec<usize>,
    /// Empty unless the search was wide; then the first is plain KNN.
    pub stages: Vec<Stage>,
}

impl Tuned {
    /// The choice among candidates that were cross-validated on so many rows; `None` if no score is defined.
    pub(super) fn new(space: &SearchSpace, candidates: Vec<Candidate>, rule: Rule, rows: usize) -> Option<Self> {
        let unchosen = Self::unchosen(space, candidates, rule, rows);
        let selector = &unchosen.selector;
        let scored: Vec<Scored> = (0..unchosen.candidates.len()).map(|i| unchosen.scored(i)).collect();
        let mut ranks = vec![0; scored.len()];
        for (rank, candidate) in (1..).zip(selector.ranking(&scored)) {
            ranks[candidate] = rank;
        }
        let stage =
            |(&(name, _), leader): (&(&str, _), Option<usize>)| Some(Stage { name: name.into(), leader: leader? });
        Some(Self {
            chosen: selector.choose(&scored)?,
            best: selector.with_rule(Rule::Best).choose(&scored)?,
            stages: space.stages.iter().zip(selector.leaders(&scored)).map(stage).collect::<Option<_>>()?,
            ranks,
            ..unchosen
        })
    }

    /// A single candidate that was not cross-validated.
    pub fn only(settings: Settings, metrics: &[Metric]) -> Self {
        let space = SearchSpace::new(vec![settings.clone()], metrics, metrics[0]);
        Self::unchosen(&space, vec![Candidate { settings, scores: Vec::new(), fold_scores: Vec::new() }], Rule::Best, 0)
    }

    fn unchosen(space: &SearchSpace, candidates: Vec<Candidate>, rule: Rule, rows: usize) -> Self {
        let selector = Selector::new(space, &candidates, rule, rows);
        Self {
            candidates,
            metrics: space.metrics.clone(),
            sampled: space.scored.clone(),
            selector,
            chosen: 0,
            best: 0,
            ranks: vec![1],
            stages: vec![],
        }
    }

    /// A candidate's cross-validated score; NaN if it has none on this metric.
    pub fn score(&self, candidate: usize, metric: Metric) -> f64 {
        self.candidates[candidate].score(&self.metrics, metric).score
    }

    /// The scores that the choice was made by.
    pub fn scored(&self, candidate: usize) -> Scored {
        Scored {
            candidate,
            primary: self.score(candidate, self.selector.metric),
            selection: self.score(candidate, self.selector.selection_metric),
        }
    }

    /// A candidate's number of neighbours.
    pub fn k(&self, candidate: usize) -> usize {
        self.candidates[candidate].settings.k
    }

    /// The validation curve: the candidates that differ from the chosen one in K alone, in ascending K.
    pub fn curve(&self) -> Vec<usize> {
        let chosen = &self.candidates[self.chosen].settings;
        let mut curve: Vec<usize> = (0..self.candidates.len()).collect();
        curve.retain(|&i| self.candidates[i].settings.same_but_for_k(chosen));
        curve.sort_by_key(|&i| (self.k(i), i != self.chosen));
        curve.dedup_by_key(|i| self.k(*i));
        curve
    }
}
