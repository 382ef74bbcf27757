//! The whole recipe: load, split, tune, assess, fit the final model. Computes nothing itself.

mod kept;
mod outcome;
mod prepare;
mod splitting;

use std::{path::Path, sync::Arc};

#[doc(hidden)]
pub use kept::KeptSearch;
pub use outcome::Outcome;

use crate::{
    assess::{
        self, Assessment, TuningRun,
        dependence::Dependence,
        results::{EstimateMethod, Results},
        wording::cv_score,
    },
    basics::{Progress, Result, Silent},
    data::{
        dataset::Dataset,
        sample::{Features, Sample},
        split::{Constraint, Folds, Split},
    },
    deploy::{Model, Provenance, conformal::Conformal},
    experiment::{Experiment, Recipe},
    knn::{Knn, PreprocessorCache, settings::Selection},
    tune::{OutOfFold, Store, Tuned, Validation, calibrated, metrics::Metric},
};

/// Runs an experiment file. Nothing is written until [`Outcome::write`].
pub fn run_experiment(path: impl AsRef<Path>) -> Result<Outcome> {
    Run::prepare(&Experiment::load(path)?, &Silent)?.complete()
}

/// Tunes, assesses and fits a model on data in memory.
pub fn tune_dataset(dataset: Dataset, recipe: Recipe) -> Result<Outcome> {
    Run::prepare_dataset(dataset, recipe, &Silent)?.complete()
}

/// Data that is read and split, with a recipe that is known to fit it. Only the slow work is left.
#[derive(Clone)]
pub struct Run<'a> {
    experiment: Option<&'a Experiment>,
    recipe: Recipe,
    dataset: Dataset,
    /// The groups that the split keeps together: those of `split.group`, and any others.
    groups: Option<Vec<u32>>,
    dependence: Vec<Dependence>,
    split: Split,
    metrics: Vec<Metric>,
    /// The `[[predict]]` rows.
    predict_rows: Vec<Features>,
    preprocessors: Arc<PreprocessorCache>,
    work: Option<&'a Path>,
    progress: &'a dyn Progress,
}

impl<'a> Run<'a> {
    /// Keeps finished searches in this folder, and uses those that are there already.
    pub fn with_work(self, work: Option<&'a Path>) -> Self {
        Self { work, ..self }
    }

    /// Does everything: the choice, its assessment, the final model and its answers.
    pub fn complete(self) -> Result<Outcome> {
        let (tuned, Store { out_of_fold, .. }) = self.tune(true)?;
        self.assess(&tuned, out_of_fold)
    }

    fn assess(self, tuned: &Tuned, out_of_fold: Option<OutOfFold>) -> Result<Outcome> {
        let store = self.store(tuned, out_of_fold);
        self.progress.begin("Fitting the chosen model", 0);
        store.learn_ahead(&tuned.candidates[tuned.chosen].settings, &self.dataset.features.all_rows());
        let Assessment { results, predicted, when_and_where, suspects, conformal } = self.tuning(tuned, &store).full();
        let knn = self.final_knn(store, &results);
        let split = self.split.clone();
        let (model, results) = self.finish(knn, conformal, results)?;
        Ok(Outcome { results, model, split, predicted, when_and_where, suspects })
    }

    /// Only cross-validates, chooses and scores the test rows.
    pub fn scores_only(self) -> Result<Results> {
        // The estimate takes time and memory, so without test rows it is made only for a requirement.
        let estimates = !self.split.test.is_empty() || !self.recipe.require.is_empty();
        let (tuned, store) = self.tune(estimates && !self.recipe.only_test_rows_count(&self.dataset, &self.split))?;
        let results = self.tuning(&tuned, &store).scores_only();
        if self.predict_rows.is_empty() {
            return Ok(self.disclosed(results));
        }
        let knn = self.final_knn(store, &results);
        Ok(self.finish(knn, None, results)?.1)
    }

    /// Does part `index` (from 0) of `count` of the searching, into the folder of [`Run::with_work`].
    pub fn shard(&self, index: usize, count: usize) -> Result<()> {
        let Some(folds) = &self.split.folds else { return Ok(()) };
        self.validation(folds).shard(&self.recipe.grid, index, count).map_err(|error| self.locate(error))
    }

    fn tune(&self, keeps_predictions: bool) -> Result<(Tuned, Store<'_>)> {
        let Recipe { grid, rule, seed, .. } = &self.recipe;
        let tuned = match &self.split.folds {
            Some(folds) if keeps_predictions => {
                let validation = self.validation(folds);
                return validation.tune_and_keep(&validation.space(grid), *rule).map_err(|error| self.locate(error));
            }
            Some(folds) => self.validation(folds).tune(grid, *rule).map_err(|error| self.locate(error))?,
            None => {
                let only = &grid.for_features(&self.dataset.features).candidates(self.split.train.len())[0];
                let constraint = Constraint::new(self.groups.as_deref(), self.dataset.times.as_deref());
                Tuned::only(calibrated(only, self.sample(&self.split.train), constraint, *seed), &self.metrics)
            }
        };
        let store = self.store(&tuned, None);
        Ok((tuned, store))
    }

    /// One that holds these predictions, and no model yet.
    fn store(&self, tuned: &Tuned, out_of_fold: Option<OutOfFold>) -> Store<'_> {
        // Only a store that keeps predictions has to leave room for those of every candidate.
        let candidates =
            if out_of_fold.is_some() { &tuned.candidates[..] } else { &tuned.candidates[tuned.chosen..][..1] };
        let settings: Vec<_> = candidates.iter().map(|it| it.settings.clone()).collect();
        let mut store = Store::new(self.sample(&self.split.train), &settings, self.recipe.seed, &self.preprocessors);
        store.out_of_fold = out_of_fold;
        store
    }

    fn validation<'b>(&'b self, folds: &'b Folds) -> Validation<'b> {
        let Self { metrics, preprocessors, progress, work, .. } = self;
        let sample = self.sample(&self.split.train);
        Validation { sample, folds, metrics, seed: self.recipe.seed, preprocessors, progress: *progress, work: *work }
    }

    fn tuning<'b>(&'b self, tuned: &'b Tuned, store: &'b Store) -> TuningRun<'b> {
        let Self { recipe, dataset, split, metrics, progress, .. } = self;
        let groups = self.groups.as_deref();
        TuningRun { about: self.about(), recipe, dataset, split, groups, tuned, metrics, store, progress: *progress }
    }

    /// The final model learns from all rows, now that the test rows have been scored.
    fn final_knn(&self, store: Store, results: &Results) -> Knn {
        self.progress.begin("Fitting the final model", 0);
        store.into_model(&results.chosen, &self.dataset.features.all_rows())
    }

    /// The final model with its names and interval, and the results with its answers.
    fn finish(self, knn: Knn, conformal: Option<Vec<Conformal>>, results: Results) -> Result<(Model, Results)> {
        let results = self.disclosed(results);
        let origin = self.origin(&results);
        let mut dataset = self.dataset;
        if let Some(column) = results.method.group.as_ref().filter(|_| dataset.groups.is_none()) {
            dataset.set_group_column(column);
        }
        dataset.groups = dataset.groups.or(self.groups);
        let mut model = Model::new(dataset, knn);
        model.conformal = conformal.unwrap_or(model.conformal);
        model.origin = origin;

        let selects = results.chosen.feature_space.selection != Selection::All;
        let predictions =
            assess::answers(&model, &self.predict_rows, &results.shown_features, self.recipe.report_rows)?;
        let results = Results {
            selected_features: selects.then(|| model.preprocessor().features()),
            holds_rows: results.holds_rows || predictions.iter().any(|answer| !answer.neighbors.is_empty()),
            predictions,
            ..results
        };
        Ok((model, results))
    }

    /// What the recipe allows the results to show.
    fn disclosed(&self, results: Results) -> Results {
        if self.recipe.report_rows { results } else { assess::without_rows(&self.dataset, results) }
    }

    fn origin(&self, results: &Results) -> Provenance {
        let estimate = results.estimate.as_ref();
        let score = |&metric: &Metric| match estimate {
            Some(estimate) if estimate.metric == metric => (metric, Some(estimate.value)),
            Some(estimate) if estimate.method == EstimateMethod::Test => {
                (metric, results.test.as_ref().and_then(|test| *test.metrics.get(&metric)?))
            }
            _ => (metric, cv_score(results, results.chosen_candidate, metric)),
        };
        Provenance {
            seed: self.recipe.seed,
            in_time: self.dataset.times.is_some(),
            scores: self.metrics.iter().map(score).collect(),
            interval: estimate.and_then(|estimate| Some([estimate.low?, estimate.high?])),
            rows: estimate.map(|estimate| estimate.rows),
            require: self.recipe.require.clone(),
        }
    }

    fn sample<'b>(&'b self, rows: &'b [u32]) -> Sample<'b> {
        self.dataset.sample(rows)
    }
}
