//! Training rows in, scored candidates and a choice out. Never sees a test row.

mod bins;
mod candidate;
mod checkpoint;
mod choice;
mod cross_validate;
mod wide;

pub use candidate::{Candidate, Score, Stage, Tuned, Validation};
pub use choice::choose;
use cross_validate::CrossValidation;

use crate::{
    basics::{Error, Result},
    settings::{Grid, Preset, Rule, Settings},
};

impl Validation<'_> {
    /// Scores the grid, by its preset, and chooses. No K may exceed [`Folds::fewest_train_rows`].
    pub fn tune(&self, grid: &Grid, rule: Rule) -> Result<Tuned> {
        let (candidates, stages) = match grid.preset {
            Preset::Plain => (self.score(&grid.candidates(self.folds.fewest_train_rows()))?, Vec::new()),
            Preset::Wide => wide::search(self, grid)?,
        };
        let metric = self.metrics[0];
        let [Some(best), Some(chosen)] = [Rule::Best, rule].map(|rule| choose(&candidates, metric, rule)) else {
            return Err(Error::input(format!("{metric} is not defined on the training rows, so it cannot choose"))
                .help("it needs more than one value of the target in them; put another metric first")
                .key("evaluate.metrics", Some(&metric.to_string())));
        };
        Ok(Tuned { candidates, best, chosen, stages })
    }

    /// Scores these candidates. Those of one geometry share a search.
    pub fn score(&self, candidates: &[Settings]) -> Result<Vec<Candidate>> {
        CrossValidation::new(self, candidates)?.score()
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
        CrossValidation::new(self, &grid.candidates(self.folds.fewest_train_rows()))?.shard(index, count)
    }
}
