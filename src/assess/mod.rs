//! The assessment of a finished hyperparameter search: the estimate, the range of good K, baselines,
//! findings, and every figure that the report shows. Chooses no candidate, and draws nothing.
//!
//! Each is a function of the search's [`Store`](crate::tune::Store) of models and predictions, and returns a value.

pub(crate) mod dependence;
pub mod results;
pub mod wording;

mod association;
mod baselines;
mod bias_correction;
mod comparison;
mod curve;
mod disclosure;
mod estimate;
mod evidence;
mod features;
mod findings;
mod holdouts;
mod monitoring;
mod new_rows;
mod other_estimates;
mod predicted;
mod recipe;
mod stats;
mod summary;
mod tuning;

use bias_correction::BiasCorrection;
use comparison::Comparison;
pub(crate) use disclosure::without_rows;
use evidence::Evidence;
pub(crate) use evidence::answers;
pub use evidence::{NeighborVote, WhenAndWhere};
pub use monitoring::compare;
#[cfg(feature = "cli")]
pub(crate) use new_rows::describe_followed;
pub use predicted::Predicted;
pub use recipe::{Duplicates, Recipe};
#[cfg(feature = "report")]
pub(crate) use stats::round_down;
pub use tuning::{ExperimentInfo, TuningRun};

use crate::{
    assess::results::{Results, Source},
    deploy::conformal::Conformal,
};

/// The results, and the figures for single rows that do not belong in them.
#[derive(Debug, Clone, PartialEq)]
pub struct Assessment {
    /// All but the answers to `[[predict]]`, and what else takes the final model.
    pub results: Results,
    /// The test rows or, without any, every row that was cross-validated.
    pub predicted: Option<Predicted>,
    /// The rows' dates and places.
    pub when_and_where: WhenAndWhere,
    /// Every row, as its neighbours see it, the most contradicted first.
    pub suspects: Vec<NeighborVote>,
    /// What the final model's prediction intervals or sets rest on, if any rows were held out.
    pub(crate) conformal: Option<Vec<Conformal>>,
}

impl TuningRun<'_> {
    /// The candidates, the choice, the scores on the test rows, and the estimate that the store allows.
    pub fn scores_only(&self) -> Results {
        let test = Predicted::test(self);
        let comparison = Comparison::new(self);
        let correction = comparison.as_ref().map(BiasCorrection::new);
        let estimates = estimate::estimates(self, correction.as_ref(), test.as_ref());
        Results {
            test: test.map(|test| evidence::held_out(self, &test)),
            estimate: estimates.of(self.metric()).cloned(),
            requirements: estimates.requirements(&self.recipe.require),
            findings: findings::of_dependence(self),
            ..summary::outline(self)
        }
    }

    /// The validation curve, and the out-of-fold predictions with their scores. It fits nothing that the folds did not.
    pub fn overview(&self) -> (Results, Option<Predicted>) {
        let predicted = self.store.out_of_fold.as_ref().map(|kept| Predicted::every_validated_row(self, kept));
        let single = predicted.as_ref().filter(|_| !self.target().are_several());
        let results = Results {
            curve: Comparison::new(self).as_ref().map(curve::curve),
            out_of_fold: predicted.as_ref().map(|it| evidence::held_out(self, it)),
            diagnostics: single.map(|it| evidence::diagnostics(self, it)),
            ..summary::outline(self)
        };
        (results, predicted)
    }

    /// The scores, the estimate, baselines, findings and evidence.
    pub fn full(&self) -> Assessment {
        let inspects = self.recipe.inspection;
        let test = Predicted::test(self);

        self.progress.begin("Comparing the candidates", 0);
        let comparison = Comparison::new(self);
        let correction = comparison.as_ref().map(BiasCorrection::new);
        let estimates = estimate::estimates(self, correction.as_ref(), test.as_ref());
        let curve = comparison.as_ref().filter(|_| inspects || findings::needs_curve(self)).map(curve::curve);
        let is_single = !self.target().are_several();
        let slider = comparison.as_ref().filter(|_| inspects && is_single).map(evidence::slider);

        let out_of_fold = self.store.out_of_fold.as_ref();
        let kept = out_of_fold.map(|kept| Predicted::kept(self, kept));
        let when_and_where = if inspects { WhenAndWhere::of(self) } else { WhenAndWhere::default() };
        let held_out: Vec<&Predicted> = kept.iter().chain(&test).collect();
        let breakdown = is_single.then(|| evidence::breakdown(self, &when_and_where, &held_out)).flatten();
        let predicted = test.or_else(|| Some(Predicted::every_validated_row(self, out_of_fold.filter(|_| inspects)?)));
        let calibration = Predicted::for_conformal(self, kept, predicted.as_ref());
        let conformal = calibration.as_ref().map(|it| Conformal::learn(self.target(), &it.rows, &it.predictions));
        let sets = calibration
            .zip(conformal.as_ref())
            .map(|(rows, conformal)| evidence::prediction_sets(self.target(), &rows, conformal));
        let inspected = predicted.as_ref().filter(|_| inspects);
        let scores_of = |source| Some(evidence::held_out(self, inspected.filter(|it| it.source == source)?));
        let compares = correction.is_some() && self.recipe.baselines != Some(false);
        let parts = usize::from(compares) * baselines::PARTS + usize::from(inspects) * Evidence::PARTS;
        self.progress.begin_parts(
            if compares { "Fitting baselines and inspecting the model" } else { "Inspecting the model" },
            parts,
        );
        let (baselines, evidence) = self.both(
            || correction.as_ref().map(baselines::compare).unwrap_or_default(),
            || if inspects { Evidence::gather(self, inspected) } else { Evidence::none(self) },
        );
        let suspects = if is_single { evidence::predict_from_neighbors(self) } else { Vec::new() };
        let worst_suspects = evidence::worst_suspects(self, &suspects, &evidence.shown_features);

        let estimate = estimates.of(self.metric()).cloned();
        let results = Results {
            test: scores_of(Source::Test),
            out_of_fold: scores_of(Source::OutOfFold),
            other_estimates: estimate.iter().flat_map(|it| other_estimates::other_estimates(self, it)).collect(),
            estimate,
            requirements: estimates.requirements(&self.recipe.require),
            curve,
            slider,
            baselines,
            holds_rows: evidence.holds_rows || !worst_suspects.is_empty(),
            suspects: worst_suspects,
            suspect_count: is_single.then(|| evidence::count_suspects(self, &suspects)),
            shown_features: evidence.shown_features,
            diagnostics: evidence.diagnostics,
            prediction_sets: sets.unwrap_or_default(),
            breakdown,
            mistakes: evidence.mistakes,
            regions: evidence.regions,
            importance: evidence.importance,
            effects: evidence.effects,
            learning_curve: evidence.learning_curve,
            ..summary::detailed(self)
        };

        self.progress.begin("Checking the data", 0);
        let findings = findings::examine(self, correction.as_ref(), predicted.as_ref(), &results);
        Assessment { results: Results { findings, ..results }, predicted, when_and_where, suspects, conformal }
    }
}
