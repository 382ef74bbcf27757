//! Training rows in; scored candidates, a choice, and the models and predictions behind them out. Never sees a test row.

pub mod metrics;

mod bins;
mod budget;
mod calibration;
mod candidate;
mod checkpoint;
mod cross_validate;
mod forecast;
mod out_of_fold;
mod sampling;
mod selector;
mod space;
mod store;
mod wide;

pub use budget::Budget;
pub use calibration::calibrated;
pub use candidate::{Candidate, Score, Stage, Tuned, Validation};
use cross_validate::CrossValidation;
pub use out_of_fold::OutOfFold;
pub(crate) use selector::EQUAL;
pub use selector::{Scored, Selector, best_of};
pub use space::SearchSpace;
pub use store::Store;
pub(crate) use wide::MOST_FITS;

use crate::{
    basics::{Error, Result},
    knn::settings::{Grid, Rule, Settings},
};

impl<'a> Validation<'a> {
    /// Scores the grid, by its preset, and chooses. No K may exceed [`Folds::fewest_train_rows`](crate::split::Folds).
    pub fn tune(&self, grid: &Grid, rule: Rule) -> Result<Tuned> {
        let space = &self.calibrated(&self.space(grid));
        let validation = Validation { metrics: &space.metrics, ..*self };
        validation.choose(space, CrossValidation::new(&validation, space)?.score()?, rule)
    }

    /// Scores the candidates and chooses, and keeps the out-of-fold predictions that the budget has room for.
    pub fn tune_and_keep(&self, space: &SearchSpace, rule: Rule) -> Result<(Tuned, Store<'a>)> {
        let space = &self.calibrated(space);
        let validation = Validation { metrics: &space.metrics, ..*self };
        let mut store = Store::new(self.sample, &space.candidates, self.seed, self.preprocessors);
        let mut out_of_fold = OutOfFold::new(&validation, space, &store.budget);
        let scored = CrossValidation::new(&validation, space)?.score_and_keep(&mut out_of_fold)?;
        let tuned = validation.choose(space, scored, rule)?;
        out_of_fold.complete(&validation, &space.candidates, &tuned.curve());
        store.out_of_fold = Some(out_of_fold);
        Ok((tuned, store))
    }

    /// Scores these candidates. Those of one feature space share a search.
    pub fn score(&self, candidates: &[Settings]) -> Result<Vec<Candidate>> {
        let space = SearchSpace::new(candidates.to_vec(), self.metrics, self.metrics[0]);
        CrossValidation::new(self, &self.calibrated(&space))?.score()
    }

    /// Does part `index` (from 0) of `count` of the searching, into `work`.
    pub fn shard(&self, grid: &Grid, index: usize, count: usize) -> Result<()> {
        let space = &self.calibrated(&self.space(grid));
        let validation = Validation { metrics: &space.metrics, ..*self };
        CrossValidation::new(&validation, space)?.shard(index, count)
    }

    fn calibrated(&self, space: &SearchSpace) -> SearchSpace {
        let mut space = space.clone();
        self.calibrate(&mut space.candidates);
        space
    }

    fn choose(&self, space: &SearchSpace, candidates: Vec<Candidate>, rule: Rule) -> Result<Tuned> {
        let metric = self.metrics[0];
        Tuned::new(space, candidates, rule, space.scored.as_ref().map_or(self.sample.rows.len(), Vec::len)).ok_or_else(
            || {
                Error::input(format!("{metric} is not defined on the training rows, so it cannot choose"))
                    .help("it needs more than one value of the target in them; put another metric first")
                    .key("evaluate.metrics", Some(&metric.to_string()))
            },
        )
    }
}
