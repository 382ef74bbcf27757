//! What a careful statistician would say of a finished search: the estimate, the range of good K, baselines,
//! findings, and every figure that the report shows. Chooses no candidate, and draws nothing.
//!
//! The cost of each part is bounded by sampling, and decided by sizes alone, so that results never depend on the clock.

mod association;
mod baselines;
mod budget;
mod contest;
mod curve;
mod estimate;
mod evidence;
mod findings;
mod holdouts;
mod out_of_fold;
mod stats;
mod summary;

pub use evidence::answer;

use out_of_fold::OutOfFold;

use crate::{
    basics::{Progress, Random, Silent},
    dataset::Dataset,
    knn::Knn,
    metrics::Metric,
    results::{Code, Estimate, Results, Scores, Source, defined},
    sample::{Predictions, Sample, Target, Task},
    settings::{Preset, Rule, Settings},
    split::{Bond, Folds, Split},
    tune::{Tuned, Validation},
};

/// What the user asks of an assessment.
#[derive(Debug, Clone, PartialEq)]
pub struct Options {
    /// Whether to fit the linear model and the forest; `None` leaves that to the size of the data.
    pub baselines: Option<bool>,
    /// Findings not to raise.
    pub mute: Vec<Code>,
    /// A floor for each of some metrics, or a ceiling for a loss.
    pub require: Vec<(Metric, f64)>,
    /// Whether the results may tell of single rows.
    pub rows: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { baselines: None, mute: Vec::new(), require: Vec::new(), rows: true }
    }
}

/// What the results are to say of the experiment.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct About {
    /// Its name.
    pub name: String,
    /// Its text, with the defaults filled in.
    pub experiment: String,
    /// The data file's name or URL.
    pub file: String,
    /// `data.exclude`, or `None` if `data.features` names the features. Findings add to whichever is in use.
    pub excluded: Option<Vec<String>>,
    /// The column of `split.group`.
    pub group: Option<String>,
    /// The column of `split.time`.
    pub time: Option<String>,
    /// The search's preset.
    pub preset: Preset,
    /// The rule that chose.
    pub rule: Rule,
}

/// A finished search, with all that went into it.
pub struct Study<'a> {
    /// The experiment.
    pub about: About,
    /// The data.
    pub dataset: &'a Dataset,
    /// The test rows and the folds.
    pub split: &'a Split,
    /// Each row's group, if the split kept groups together.
    pub groups: Option<&'a [u32]>,
    /// The candidates and the choice. Without folds: one candidate, without scores.
    pub tuned: &'a Tuned,
    /// The metrics that were scored, every required one among them. The first one chose.
    pub metrics: &'a [Metric],
    /// The experiment's seed.
    pub seed: u64,
    /// What is asked for.
    pub options: &'a Options,
    /// Who is told of each step.
    pub progress: &'a dyn Progress,
}

/// The results, and the figures for single rows that do not belong in them.
#[derive(Debug, Clone, PartialEq)]
pub struct Assessment {
    /// All but the answers to `[[predict]]`, which [`answer`] adds.
    pub results: Results,
    /// The test rows or, without any, every row that was cross-validated.
    pub predicted: Option<Predicted>,
    /// Regression: (predicted, actual) for unseen rows, to learn a prediction interval from.
    pub residuals: Vec<(f64, f64)>,
}

/// The chosen candidate's predictions for rows that it had not seen.
#[derive(Debug, Clone, PartialEq)]
pub struct Predicted {
    /// Which rows they are.
    pub source: Source,
    /// The rows, rising.
    pub rows: Vec<u32>,
    /// One for each.
    pub predictions: Predictions,
}

impl Study<'_> {
    /// The candidates, the choice and the scores on the test rows.
    ///
    /// Without test rows the estimate costs a second search, so it is made only for a requirement.
    pub fn scores_only(&self) -> Results {
        let mut results = summary::outline(self);
        if !self.split.test.is_empty() {
            let test = self.predict_test(&self.fit(&self.split.train));
            results.test = Some(evidence::held_out(self, &test));
            estimate::record(self, estimate::on_test_rows(self, &test), &mut results);
        } else if !self.options.require.is_empty() {
            estimate::record(self, self.corrected_estimates(), &mut results);
        }
        results
    }

    /// The headline alone, as [`Study::full`] gives it.
    pub fn estimate(&self) -> Option<Estimate> {
        match self.split.test.is_empty() {
            true => self.corrected_estimates(),
            false => estimate::on_test_rows(self, &self.predict_test(&self.fit(&self.split.train))),
        }
        .into_iter()
        .find(|estimate| estimate.metric == self.metric())
    }

    /// Everything.
    pub fn full(&self) -> Assessment {
        let mut results = summary::outline(self);
        summary::describe(self, &mut results);
        let model = self.fit(&self.split.train);

        self.progress.begin("Comparing the candidates", 0);
        let out_of_fold = OutOfFold::new(self);
        let contest = out_of_fold.as_ref().map(contest::Contest::new);
        if let Some(contest) = &contest {
            results.curve = Some(curve::curve(contest.out_of_fold, &model));
            results.slider = Some(evidence::slider(contest.out_of_fold));
            self.progress.begin("Fitting the baselines", 0);
            results.baselines = baselines::compare(contest);
        }

        self.progress.begin("Scoring unseen rows", 0);
        let test = (!self.split.test.is_empty()).then(|| self.predict_test(&model));
        let estimates = match &test {
            Some(test) => estimate::on_test_rows(self, test),
            None => contest.as_ref().map_or(Vec::new(), estimate::corrected),
        };
        estimate::record(self, estimates, &mut results);
        let predicted = test.or_else(|| out_of_fold.as_ref().map(OutOfFold::of_every_row));
        evidence::gather(self, &model, predicted.as_ref(), &mut results);

        self.progress.begin("Checking the data", 0);
        results.findings = findings::examine(self, &model, contest.as_ref(), &results);
        let residuals = match &out_of_fold {
            Some(out_of_fold) => self.pairs(&out_of_fold.rows, &out_of_fold.chosen()[0]),
            None => predicted.as_ref().map_or(Vec::new(), |test| self.pairs(&test.rows, &test.predictions)),
        };
        Assessment { results, predicted, residuals }
    }

    fn corrected_estimates(&self) -> Vec<Estimate> {
        OutOfFold::new(self).map_or(Vec::new(), |out_of_fold| estimate::corrected(&contest::Contest::new(&out_of_fold)))
    }

    fn predict_test(&self, model: &Knn) -> Predicted {
        let rows = self.split.test.clone();
        Predicted { source: Source::Test, predictions: model.predict(&self.dataset.features, &rows), rows }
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

/// What the parts of an assessment ask of their study.
impl Study<'_> {
    fn metric(&self) -> Metric {
        self.metrics[0]
    }

    fn target(&self) -> &Target {
        &self.dataset.target
    }

    fn chosen(&self) -> &Settings {
        &self.tuned.candidates[self.tuned.chosen].settings
    }

    /// The candidates that differ from the chosen one in K alone, in rising K.
    fn family(&self) -> Vec<usize> {
        let all = &self.tuned.candidates;
        let mut family: Vec<usize> =
            (0..all.len()).filter(|&i| all[i].settings.same_but_for_k(self.chosen())).collect();
        family.sort_by_key(|&i| (all[i].settings.k, i != self.tuned.chosen));
        family.dedup_by_key(|i| all[*i].settings.k);
        family
    }

    /// The features of the chosen candidate's set, or all of them.
    fn features_in_use(&self) -> Vec<usize> {
        let set = self.chosen().geometry.feature_set.as_ref();
        set.map_or_else(|| (0..self.dataset.features.columns.len()).collect(), |set| set.features.clone())
    }

    /// A candidate's cross-validated loss.
    fn loss_of(&self, candidate: usize, metric: Metric) -> f64 {
        let scored = self.metrics.iter().zip(&self.tuned.candidates[candidate].scores).find(|pair| *pair.0 == metric);
        scored.map_or(f64::NAN, |(_, score)| metric.loss(score.score))
    }

    fn scores(&self, rows: &[u32], predictions: &Predictions) -> Scores {
        let score = |&metric: &Metric| (metric, defined(metric.score(self.target(), rows, predictions, None)));
        self.metrics.iter().map(score).collect()
    }

    fn needs_shares(&self) -> bool {
        self.metrics.iter().any(|metric| metric.needs_shares())
    }

    fn sample<'r>(&'r self, rows: &'r [u32]) -> Sample<'r> {
        Sample { features: &self.dataset.features, target: self.target(), rows }
    }

    /// The chosen candidate fitted on these rows, with a smaller K if they are too few for its own.
    fn fit(&self, rows: &[u32]) -> Knn {
        let settings = Settings { k: self.chosen().k.min(rows.len()), ..self.chosen().clone() };
        Knn::fit(self.sample(rows), &settings, self.seed)
    }

    fn validation<'r>(&'r self, folds: &'r Folds) -> Validation<'r> {
        let sample = self.sample(&self.split.train);
        Validation { sample, folds, metrics: self.metrics, seed: self.seed, progress: &Silent, work: None }
    }

    fn bond(&self) -> Bond<'_> {
        self.groups.map(Bond::Groups).or(self.dataset.times.as_deref().map(Bond::Times)).unwrap_or(Bond::None)
    }

    fn random(&self, purpose: &str) -> Random {
        Random::new(self.seed, purpose)
    }

    /// At most `most` of the items, drawn at random and left in their order.
    fn some_of<T: Copy>(&self, items: &[T], most: usize, purpose: &str) -> Vec<T> {
        crate::sample::gather(items, &self.random(purpose).subset(items.len(), most))
    }
}
