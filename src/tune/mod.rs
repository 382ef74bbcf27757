//! Training rows in, scored candidates and a choice out. Never sees a test row.

pub mod metrics;

mod bins;
mod candidate;
mod checkpoint;
mod choice;
mod cross_validate;
mod forecast;
mod wide;

pub use candidate::{Candidate, Score, Stage, Tuned, Validation};
pub use choice::choose;
use cross_validate::CrossValidation;
use wide::WideSearch;
pub use wide::selection_metric;

use crate::{
    basics::{Error, Result},
    knn::settings::{Grid, Preset, Rule, Settings},
};

impl Validation<'_> {
    /// Scores the grid, by its preset, and chooses. No K may exceed [`Folds::fewest_train_rows`](crate::data::split::Folds).
    pub fn tune(&self, grid: &Grid, rule: Rule) -> Result<Tuned> {
        let metric = self.metrics[0];
        let undefined = || {
            Error::input(format!("{metric} is not defined on the training rows, so it cannot choose"))
                .help("it needs more than one value of the target in them; put another metric first")
                .key("evaluate.metrics", Some(&metric.to_string()))
        };
        if grid.preset == Preset::Plain {
            let candidates = self.score(&grid.candidates(self.folds.fewest_train_rows()))?;
            let (best, chosen) =
                choose(&candidates, metric, Rule::Best).zip(choose(&candidates, metric, rule)).ok_or_else(undefined)?;
            return Ok(Tuned { candidates, best, chosen, stages: Vec::new() });
        }
        let search = WideSearch::new(self, grid);
        let candidates = Validation { metrics: &search.metrics, ..*self }.score(&search.candidates)?;
        let stages = |rule| search.stages(&candidates, rule, self.sample.rows.len()).ok_or_else(undefined);
        let (best, stages) = (stages(Rule::Best)?.pop().map_or(0, |stage| stage.leader), stages(rule)?);
        Ok(Tuned { candidates, best, chosen: stages[stages.len() - 1].leader, stages })
    }

    /// Scores these candidates. Those of one geometry share a search.
    pub fn score(&self, candidates: &[Settings]) -> Result<Vec<Candidate>> {
        CrossValidation::new(self, candidates)?.score()
    }

    /// Does part `index` (from 0) of `count` of the searching, into `work`.
    pub fn shard(&self, grid: &Grid, index: usize, count: usize) -> Result<()> {
        let (candidates, metrics) = match grid.preset {
            Preset::Plain => (grid.candidates(self.folds.fewest_train_rows()), self.metrics.to_vec()),
            Preset::Wide => {
                let search = WideSearch::new(self, grid);
                (search.candidates, search.metrics)
            }
        };
        CrossValidation::new(&Validation { metrics: &metrics, ..*self }, &candidates)?.shard(index, count)
    }
}
