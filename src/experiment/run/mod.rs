//! The whole recipe: load, split, tune, assess, fit the final model. Computes nothing itself.

mod outcome;
mod prepare;

use std::path::Path;

pub use outcome::Outcome;

use crate::{
    assess::{
        self, Assessment, Leak, TuningRun,
        results::{EstimateMethod, Results},
        wording::cv_score,
    },
    basics::{Progress, Result, Silent},
    data::{
        dataset::Dataset,
        sample::{Features, Sample},
        split::{Folds, Split},
    },
    deploy::{Model, Origin},
    experiment::{Experiment, Recipe},
    knn::{Knn, PreprocessorCache, settings::Selection},
    tune::{Candidate, Tuned, Validation, metrics::Metric},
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
pub struct Run<'a> {
    experiment: Option<&'a Experiment>,
    recipe: Recipe,
    dataset: Dataset,
    /// The groups that are held together beyond `split.group`: copies, or the rows of an identifier.
    own_groups: Option<Vec<u32>>,
    leaks: Vec<Leak>,
    split: Split,
    metrics: Vec<Metric>,
    /// The `[[predict]]` rows.
    predict_rows: Vec<Features>,
    preprocessors: PreprocessorCache,
    work: Option<&'a Path>,
    progress: &'a dyn Progress,
}

impl<'a> Run<'a> {
    /// Keeps finished searches in this folder, and uses those that are there already.
    pub fn with_work(self, work: Option<&'a Path>) -> Self {
        Self { work, ..self }
    }

    /// Does everything: the choice, its assessment, the final model and its answers.
    pub fn complete(mut self) -> Result<Outcome> {
        // Leaks change no split but a random one, so the others' can wait until their findings are wanted.
        if !self.is_split_at_random() {
            self.look_for_leaks();
        }
        let tuned = self.tune()?;
        let Assessment { mut results, predicted, suspects, residuals } = self.tuning(&tuned, |tuning| tuning.full());
        let (model, split) = self.fit_and_predict(&mut results, residuals)?;
        Ok(Outcome { results, model, split, predicted, suspects })
    }

    /// Only cross-validates, chooses and scores the test rows.
    pub fn scores_only(self) -> Result<Results> {
        let tuned = self.tune()?;
        let mut results = self.tuning(&tuned, |tuning| tuning.scores_only());
        if !self.predict_rows.is_empty() {
            self.fit_and_predict(&mut results, Vec::new())?;
        }
        Ok(results)
    }

    /// Does part `index` (from 0) of `count` of the searching, into the folder of [`Run::with_work`].
    pub fn shard(&self, index: usize, count: usize) -> Result<()> {
        let Some(folds) = &self.split.folds else { return Ok(()) };
        self.validation(folds).shard(&self.recipe.grid, index, count).map_err(|error| self.locate(error))
    }

    fn tune(&self) -> Result<Tuned> {
        let Recipe { grid, rule, .. } = &self.recipe;
        let Some(folds) = &self.split.folds else {
            let settings = grid.candidates(self.split.train.len()).swap_remove(0);
            let candidates = vec![Candidate { settings, scores: Vec::new() }];
            return Ok(Tuned { candidates, best: 0, chosen: 0, stages: Vec::new() });
        };
        self.validation(folds).tune(grid, *rule).map_err(|error| self.locate(error))
    }

    fn validation<'b>(&'b self, folds: &'b Folds) -> Validation<'b> {
        let Self { metrics, preprocessors, progress, work, .. } = self;
        let sample = self.sample(&self.split.train);
        Validation { sample, folds, metrics, seed: self.recipe.seed, preprocessors, progress: *progress, work: *work }
    }

    fn tuning<T>(&self, tuned: &Tuned, assess: fn(TuningRun) -> T) -> T {
        let Self { recipe, dataset, split, metrics, .. } = self;
        assess(TuningRun {
            about: self.about(),
            recipe,
            dataset,
            split,
            groups: self.groups(),
            tuned,
            metrics,
            preprocessors: &self.preprocessors,
            progress: self.progress,
        })
    }

    /// The final model learns from all rows, now that the test rows have been scored.
    fn fit_and_predict(mut self, results: &mut Results, residuals: Vec<(f64, f64)>) -> Result<(Model, Split)> {
        self.progress.begin("Fitting the final model", 0);
        let knn = Knn::fit(self.sample(&self.dataset.features.all_rows()), &results.chosen, self.recipe.seed);
        let origin = self.origin(results);
        self.dataset.groups = self.dataset.groups.or(self.own_groups);
        let mut model = Model::new(self.dataset, knn).with_interval(residuals);
        model.origin = origin;
        let selects = results.chosen.geometry.selection != Selection::All;
        results.selected_features = selects.then(|| model.preprocessor().features());
        for row in &self.predict_rows {
            assess::answer(results, &model, row, self.recipe.report_rows)?;
        }
        Ok((model, self.split))
    }

    fn origin(&self, results: &Results) -> Origin {
        let estimate = results.estimate.as_ref();
        let score = |&metric: &Metric| match estimate {
            Some(estimate) if estimate.metric == metric => (metric, Some(estimate.value)),
            Some(estimate) if estimate.method == EstimateMethod::Test => {
                (metric, results.test.as_ref().and_then(|test| *test.metrics.get(&metric)?))
            }
            _ => (metric, cv_score(results, results.chosen_candidate, metric)),
        };
        Origin {
            seed: self.recipe.seed,
            in_time: self.dataset.times.is_some(),
            scores: self.metrics.iter().map(score).collect(),
            interval: estimate.and_then(|estimate| Some([estimate.low?, estimate.high?])),
            require: self.recipe.require.clone(),
        }
    }

    fn groups(&self) -> Option<&[u32]> {
        self.own_groups.as_deref().or(self.dataset.groups.as_deref())
    }

    fn sample<'b>(&'b self, rows: &'b [u32]) -> Sample<'b> {
        Sample { features: &self.dataset.features, target: &self.dataset.target, rows }
    }
}
