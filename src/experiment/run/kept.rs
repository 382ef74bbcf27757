//! A search that outlives its run, so that a report can follow later without another one.

use super::{Outcome, Run};
use crate::{
    assess::{Predicted, results::Results},
    basics::{Progress, Result, Silent},
    experiment::Recipe,
    tune::{OutOfFold, Store, Tuned},
};

/// The split, the scores, what the folds learned and what they predicted.
pub struct KeptSearch {
    run: Run<'static>,
    tuned: Tuned,
    out_of_fold: Option<OutOfFold>,
}

impl Run<'_> {
    /// Chooses, estimates and fits, and leaves for later all that only a report shows.
    pub(crate) fn complete_briefly(self) -> Result<(Outcome, KeptSearch)> {
        let (tuned, Store { out_of_fold, .. }) = self.tune(true)?;
        let run = self.clone().with_progress(&Silent);
        let recipe = Recipe { baselines: Some(false), inspection: false, ..self.recipe };
        let outcome = Self { recipe, ..self }.assess(&tuned, out_of_fold.clone())?;
        Ok((outcome, KeptSearch { run, tuned, out_of_fold }))
    }

    /// For data in memory, which has no experiment and no checkpoints.
    fn with_progress<'b>(self, progress: &'b dyn Progress) -> Run<'b> {
        let Self { recipe, dataset, groups, dependence, split, metrics, predict_rows, preprocessors, .. } = self;
        let (experiment, work) = (None, None);
        Run {
            experiment,
            recipe,
            dataset,
            groups,
            dependence,
            split,
            metrics,
            predict_rows,
            preprocessors,
            work,
            progress,
        }
    }
}

impl KeptSearch {
    /// What [`Run::complete`] would have given.
    pub fn complete(&self, progress: &dyn Progress) -> Result<Outcome> {
        self.run.clone().with_progress(progress).assess(&self.tuned, self.out_of_fold.clone())
    }

    /// The validation curve, and the out-of-fold predictions with their scores.
    pub fn overview(&self, progress: &dyn Progress) -> (Results, Option<Predicted>) {
        let run = self.run.clone().with_progress(progress);
        run.tuning(&self.tuned, &run.store(&self.tuned, self.out_of_fold.clone())).overview()
    }

    /// By candidate: the first metric in each fold of each repeat.
    pub fn fold_scores(&self) -> impl Iterator<Item = &[f64]> {
        self.tuned.candidates.iter().map(|it| &it.fold_scores[..])
    }
}
