//! Plain, versioned data: every number that any output shows. Computes nothing, and draws nothing.
//!
//! A class or a feature is referred to by its index in [`Results::classes`] or [`Results::features`]. A `row` is
//! a row's number in the file, from 1. A value that is not defined is `None`, and `null` in JSON. No list grows
//! with the number of rows, but for the neighbours of an [`Answer`], which are all the rows that count.

mod breakdown;
mod choice;
mod data;
mod effects;
mod evaluation;
mod examples;
mod held_out;
mod verdict;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use self::{breakdown::*, choice::*, data::*, effects::*, evaluation::*, examples::*, held_out::*, verdict::*};
use crate::{
    basics::{Error, Result},
    data::sample::{Costs, PairCost, Task},
    knn::settings::Settings,
    tune::metrics::Metric,
};

/// The version of this layout. Adding a field does not change it.
pub const FORMAT: u32 = 1;

/// A value for each of some metrics. [`Results::metrics`] gives their order.
pub type Scores = BTreeMap<Metric, Option<f64>>;

/// The value, unless it is NaN or infinite, which JSON cannot hold.
pub fn defined(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}

/// All that a run found. `--scores-only` leaves out `out_of_fold` and everything from `curve` on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Results {
    /// [`FORMAT`].
    pub format: u32,
    /// What made them, such as "ksweep 0.1.0".
    pub generator: String,
    /// The experiment's name.
    pub name: String,
    /// The seed of every random draw.
    pub seed: u64,
    /// The kind of thing that is predicted.
    pub task: Task,
    /// The name of the target column, or of the first of several.
    pub target: String,
    /// The names of several targets; empty for one. With several, what tells of a single target is empty or `None`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<String>,
    /// The sample weights, if the rows have any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weights: Option<SampleWeights>,
    /// How a regression target is written: a currency sign, `%` for hundredths, or nothing.
    pub target_unit: String,
    /// The classes in class order; none for regression.
    pub classes: Vec<String>,
    /// Whether that order runs from low to high.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ordinal: bool,
    /// The class that precision, recall and F1 refer to.
    pub positive: Option<usize>,
    /// The misclassification cost of each class; none without `evaluate.costs`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub costs: Vec<f64>,
    /// The pairs of a true and a predicted class that have a cost of their own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pair_costs: Vec<PairCost>,
    /// What became of the rows.
    pub rows: RowCounts,
    /// The columns that distances are measured on.
    pub features: Vec<Feature>,
    /// The data file, its target, and what was left out of it.
    pub data: DataSummary,
    /// The experiment as TOML, with its defaults filled in.
    pub experiment: String,
    /// How rows were split and the choice was made.
    pub method: Method,
    /// The metrics in the experiment's order. The first one chooses.
    pub metrics: Vec<Metric>,
    /// Every candidate, in the order tried.
    pub candidates: Vec<Candidate>,
    /// The settings to use.
    pub chosen: Settings,
    /// Their place in `candidates`.
    pub chosen_candidate: usize,
    /// The place of the candidate that the rule `best` picks. It is the chosen one unless the rule is `one-se`.
    pub best_candidate: usize,
    /// The features that the final model kept, if one was fitted and it selects among them.
    #[serde(default)]
    pub selected_features: Option<Vec<usize>>,
    /// The groups of a wide search's candidates, of which the first is plain KNN.
    pub stages: Vec<Stage>,
    /// The chosen candidate on the test rows, if there are any.
    pub test: Option<HeldOut>,
    /// Without test rows: the chosen candidate's out-of-fold predictions in the first repeat.
    pub out_of_fold: Option<HeldOut>,
    /// The score to expect on new rows. `None` if no rows were held out, or the metric is not defined on them.
    pub estimate: Option<Estimate>,
    /// The same for each other kind of new rows on which the score is clearly different. Empty under `--scores-only`.
    #[serde(default)]
    pub other_estimates: Vec<Estimate>,
    /// The verdict on each entry of `evaluate.require`.
    pub requirements: Vec<Requirement>,
    /// Warnings about the data and the search, the most serious first.
    pub findings: Vec<Finding>,
    /// The final model's prediction for each `[[predict]]`.
    pub predictions: Vec<Answer>,
    /// The features whose original values an [`Answer`], a [`Mistake`] or a [`Neighbor`] lists.
    pub shown_features: Vec<usize>,
    /// Whether anything here tells of a single row of the data.
    pub holds_rows: bool,
    /// The chosen hyperparameters at each K tried; `None` without cross-validation.
    pub curve: Option<Curve>,
    /// The out-of-fold errors at each of some K.
    pub slider: Option<Slider>,
    /// Other models on the same folds, the trivial one first.
    pub baselines: Vec<Baseline>,
    /// Curves and residuals of the rows of [`Results::held_out`].
    pub diagnostics: Option<Diagnostics>,
    /// Classification: what the prediction sets hold, at each of some levels.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub prediction_sets: Vec<PredictionSets>,
    /// The errors by period and by place, if the rows have dates or coordinates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub breakdown: Option<ErrorBreakdown>,
    /// The worst errors among the rows of [`Results::held_out`], the worst first.
    pub mistakes: Vec<Mistake>,
    /// The rows whose target their neighbours most contradict, the worst first.
    #[serde(default)]
    pub suspects: Vec<Suspect>,
    /// How many rows are suspect in all: those whose neighbours give another class at least 70% of their vote, or whose
    /// value is over 10 times the median difference from their neighbours'.
    #[serde(default)]
    pub suspect_count: Option<usize>,
    /// Classification: which class wins where.
    pub regions: Option<Regions>,
    /// The permutation importance of each feature.
    pub importance: Option<PermutationImportance>,
    /// What each feature does to the target, if the chosen candidate has an additive model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub effects: Option<Effects>,
    /// How the score and the best K move with the number of rows.
    pub learning_curve: Option<LearningCurve>,
}

impl Results {
    /// Reads the text of a `results.json`.
    pub fn from_json(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let unreadable = |error| Error::input(format!("these are not ksweep's results: {error}"));
        let Versioned { format } = serde_json::from_str(text).map_err(unreadable)?;
        if format != FORMAT {
            return Err(Error::input(format!("these results are of format {format}, and this ksweep reads {FORMAT}"))
                .help("run the experiment again, or use the ksweep that wrote them"));
        }
        serde_json::from_str(text).map(Self::with_ranks).map(Self::with_new_rows).map_err(unreadable)
    }

    /// Results that were stored without the kind of their new rows get it from their split.
    fn with_new_rows(mut self) -> Self {
        let Method { group, copies_together, time, .. } = &self.method;
        if let Some(estimate) = self.estimate.as_mut().filter(|estimate| estimate.new_rows.is_empty()) {
            estimate.applies_to = match () {
                () if time.is_some() || self.method.scheme == FoldScheme::Forward => AppliesTo::Later,
                () if group.is_some() || *copies_together || estimate.groups.is_some() => AppliesTo::NewGroups,
                () => AppliesTo::Random,
            };
        }
        self
    }

    /// Results that were stored without ranks get them from their scores.
    fn with_ranks(mut self) -> Self {
        if self.candidates.iter().all(|candidate| candidate.rank > 0) {
            return self;
        }
        let metric = self.method.selection_metric.or(self.metrics.first().copied());
        let loss = |candidate: &Candidate| Some(metric?.loss(candidate.cv.get(&metric?)?.score?));
        let losses: Vec<f64> = self.candidates.iter().map(|it| loss(it).unwrap_or(f64::INFINITY)).collect();
        let mut order: Vec<usize> = (0..losses.len()).collect();
        order.sort_by(|&a, &b| losses[a].total_cmp(&losses[b]));
        order.sort_by_key(|&i| i != self.chosen_candidate);
        for (rank, i) in (1..).zip(order) {
            self.candidates[i].rank = rank;
        }
        self
    }

    /// The first metric, which the estimate is of.
    pub fn metric(&self) -> Metric {
        self.metrics[0]
    }

    /// The metric that candidates were compared by: the first, unless a wide search used a less noisy one.
    pub fn selection_metric(&self) -> Metric {
        self.method.selection_metric.unwrap_or(self.metric())
    }

    /// What each mistake costs.
    pub fn all_costs(&self) -> Costs {
        Costs { by_class: self.costs.clone(), pairs: self.pair_costs.clone() }
    }

    /// The scores on the test rows or, without any, on the out-of-fold predictions.
    pub fn held_out(&self) -> Option<&HeldOut> {
        self.test.as_ref().or(self.out_of_fold.as_ref())
    }
}
