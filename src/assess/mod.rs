//! The assessment of a finished hyperparameter search: the estimate, the range of good K, baselines,
//! findings, and every figure that the report shows. Chooses no candidate, and draws nothing.
//!
//! The cost of each part is bounded by sampling, and decided by sizes alone, so that results never depend on the clock.

pub mod results;
pub mod wording;

mod association;
mod baselines;
mod bias_correction;
mod curve;
mod disclosure;
mod drift;
mod estimate;
mod evaluation;
mod evidence;
mod features;
mod findings;
mod fitted_model;
mod holdouts;
mod leakage;
mod out_of_fold;
mod stats;
mod summary;
mod tuning;

use bias_correction::BiasCorrection;
pub use evidence::Judged;
pub(crate) use evidence::answer;
use fitted_model::FittedModel;
pub use leakage::Leak;
pub(crate) use leakage::{LeakSearch, joined};
use out_of_fold::OutOfFold;
pub use tuning::{ExperimentInfo, TuningRun};

use crate::{
    assess::results::{Results, Source},
    data::sample::{Predictions, Task},
    knn::Knn,
};

/// The memory that the fitted model may hold between its uses: so much, and so much more for each training row.
const CACHE_BYTES: usize = 40 << 20;
const CACHE_BYTES_PER_ROW: usize = 250;

/// The results, and the figures for single rows that do not belong in them.
#[derive(Debug, Clone, PartialEq)]
pub struct Assessment {
    /// All but the answers to `[[predict]]`, and what else takes the final model.
    pub results: Results,
    /// The test rows or, without any, every row that was cross-validated.
    pub predicted: Option<Predicted>,
    /// Every row, as its neighbours see it, the most contradicted first.
    pub suspects: Vec<Judged>,
    /// Regression: (predicted, actual) for unseen rows, to learn a prediction interval from.
    pub residuals: Vec<(f64, f64)>,
}

/// The chosen candidate's predictions for rows that it had not seen.
#[derive(Debug, Clone, PartialEq)]
pub struct Predicted {
    /// Which rows they are.
    pub source: Source,
    /// The rows, ascending.
    pub rows: Vec<u32>,
    /// One for each.
    pub predictions: Predictions,
}

impl TuningRun<'_> {
    /// The candidates, the choice and the scores on the test rows.
    ///
    /// The estimate costs a second search, so without test rows it is made only for a requirement.
    pub fn scores_only(&self) -> Results {
        let mut results = summary::outline(self);
        let test = (!self.split.test.is_empty()).then(|| self.predict_test(&self.fit(&self.split.train)));
        results.test = test.as_ref().map(|test| evidence::held_out(self, test));
        if test.is_some() || !self.recipe.require.is_empty() {
            let out_of_fold = (!self.only_test_rows_count()).then(|| OutOfFold::new(self, false)).flatten();
            let correction = out_of_fold.as_ref().map(BiasCorrection::new);
            estimate::record(self, estimate::estimates(self, correction.as_ref(), test.as_ref()), &mut results);
        }
        results.findings = findings::of_leaks(self, &results);
        if !self.recipe.report_rows {
            disclosure::limit(self.dataset, &mut results);
        }
        results
    }

    /// The scores, the estimate, baselines, findings and evidence.
    pub fn full(&self) -> Assessment {
        self.full_with_cache(CACHE_BYTES + CACHE_BYTES_PER_ROW * self.split.train.len())
    }

    /// The same, where the fitted model is kept between its uses only if its rows take at most so much memory.
    pub fn full_with_cache(&self, cache_bytes: usize) -> Assessment {
        let mut results = summary::outline(self);
        summary::describe(self, &mut results);
        let model = FittedModel::new(self, cache_bytes);

        let out_of_fold = OutOfFold::new(self, self.recipe.inspection);
        let correction = out_of_fold.as_ref().map(BiasCorrection::new);
        if let Some(correction) = &correction {
            self.progress.begin("Comparing the candidates", 0);
            let needs_curve = self.recipe.inspection || self.best_k_is_at_edge();
            results.curve = needs_curve.then(|| curve::curve(correction.out_of_fold, &model.knn()));
            results.slider = self.recipe.inspection.then(|| evidence::slider(correction.out_of_fold));
            results.baselines = baselines::compare(correction);
        }

        let test = (!self.split.test.is_empty()).then(|| self.predict_test(&model.knn()));
        estimate::record(self, estimate::estimates(self, correction.as_ref(), test.as_ref()), &mut results);
        let mut predicted = test;
        if self.recipe.inspection {
            predicted = predicted.or_else(|| out_of_fold.as_ref().map(OutOfFold::of_every_row));
            evidence::gather(self, &model, predicted.as_ref(), &mut results);
        }

        let suspects = evidence::suspects(self, &model, &mut results);
        self.progress.begin("Checking the data", 0);
        results.findings = findings::examine(self, &model, correction.as_ref(), &results);
        if !self.recipe.report_rows {
            disclosure::limit(self.dataset, &mut results);
        }
        let residuals = match &out_of_fold {
            Some(out_of_fold) => self.pairs(&out_of_fold.rows, &out_of_fold.chosen()[0]),
            None => predicted.as_ref().map_or(Vec::new(), |test| self.pairs(&test.rows, &test.predictions)),
        };
        Assessment { results, predicted, suspects, residuals }
    }

    /// Only then does a finding need the curve.
    fn best_k_is_at_edge(&self) -> bool {
        let losses: Vec<f64> = self.family().iter().map(|&i| self.loss_of(i, self.metric())).collect();
        [0, losses.len() - 1].contains(&curve::last_of_the_lowest(&losses))
    }

    fn predict_test(&self, model: &Knn) -> Predicted {
        self.progress.begin_parts("Scoring the test rows", 1);
        let (rows, advance) = (self.split.test.clone(), &|fraction| self.progress.advance_part(fraction));
        let predictions = model.predict_with_progress(&self.dataset.features, &rows, advance);
        Predicted { source: Source::Test, predictions, rows }
    }

    fn pairs(&self, rows: &[u32], predictions: &Predictions) -> Vec<(f64, f64)> {
        match self.target().task() {
            Task::Classification => Vec::new(),
            Task::Regression => {
                predictions.values.iter().zip(rows).map(|(&v, &row)| (v, self.target().of(row))).collect()
            }
        }
    }
}
