//! Training rows in, scored candidates and a choice out. Never sees a test row.

mod bins;
mod choice;
mod scores;
mod searches;
mod tally;
mod wide;
mod work;

use std::path::Path;

pub use choice::choose;
use searches::Searches;

use crate::{
    basics::{Error, Progress, Result},
    metrics::Metric,
    sample::Sample,
    settings::{Grid, Preset, Rule, Settings},
    split::Folds,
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
    /// Hears how far the searches are.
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

/// One step of a staged search.
#[derive(Debug, Clone, PartialEq)]
pub struct Stage {
    /// What was tried, in a few plain words.
    pub name: String,
    /// The leading candidate once the step was done.
    pub leader: usize,
}

/// The outcome of a search.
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
    /// Scores the grid, by its preset, and chooses. No K may exceed [`Folds::fewest_train_rows`].
    pub fn tune(&self, grid: &Grid, rule: Rule) -> Result<Tuned> {
        let (candidates, stages) = match grid.preset {
            Preset::Plain => (self.score(&grid.candidates(self.folds.fewest_train_rows()))?, Vec::new()),
            Preset::Wide => wide::search(self, grid)?,
        };
        let [best, chosen] = [Rule::Best, rule].map(|rule| choose(&candidates, self.metrics[0], rule));
        Ok(Tuned { candidates, best, chosen, stages })
    }

    /// Scores these candidates. Those of one geometry share a search.
    pub fn score(&self, candidates: &[Settings]) -> Result<Vec<Candidate>> {
        Searches::new(self, candidates)?.score(None)
    }

    /// Does part `index` (from 0) of `count` of the searching, into `work`.
    pub fn shard(&self, grid: &Grid, index: usize, count: usize) -> Result<()> {
        if grid.preset == Preset::Wide {
            return Err(Error::input(
                "a wide search cannot be split into shards, as each stage depends on the one before",
            )
            .help("run it whole (--work alone still lets it resume), or list the settings to try under [search]")
            .key("search.preset", None));
        }
        Searches::new(self, &grid.candidates(self.folds.fewest_train_rows()))?.shard(index, count)
    }
}
