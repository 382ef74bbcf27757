//! The score to expect on new rows, and the verdict on each requirement.

use super::{
    Predicted, TuningRun,
    bias_correction::{BiasCorrection, CorrectedLoss},
    stats::{Bootstrap, clopper_pearson},
};
use crate::{
    metrics::Metric,
    results::{Estimate, EstimateMethod, Requirement, Results, defined},
    split::Constraint,
};

/// The scores on the test rows, where they are defined.
pub fn on_test_rows(tuning: &TuningRun, test: &Predicted) -> Vec<Estimate> {
    let Predicted { rows, predictions, .. } = test;
    let estimate = |metric: Metric| {
        let value = defined(metric.score(tuning.target(), rows, predictions, None))?;
        let (ends, groups) = if metric.counts_hits() && matches!(tuning.constraint(), Constraint::None) {
            (Some(clopper_pearson(value, rows.len() as f64)), None)
        } else {
            let bootstrap =
                Bootstrap::new(tuning.target(), rows, tuning.constraint(), &mut tuning.random("test resamples"));
            let losses = bootstrap.losses(&[&bootstrap.scorer(metric, std::slice::from_ref(predictions))]);
            (
                bootstrap.sampling_error(metric, &losses[0]).interval(metric, value),
                tuning.groups.map(|_| bootstrap.independent()),
            )
        };
        let [low, high] = defined_ends(ends);
        let (method, rows) = (EstimateMethod::Test, rows.len());
        Some(Estimate { metric, value, low, high, method, rows, groups, optimism: None })
    };
    tuning.estimated_metrics().into_iter().filter_map(estimate).collect()
}

/// The cross-validated scores, corrected for selection bias, where they are defined.
pub fn corrected(correction: &BiasCorrection) -> Vec<Estimate> {
    let (out_of_fold, tuning) = (correction.out_of_fold, correction.out_of_fold.tuning);
    let picked = tuning.tuned.candidates.len() > 1;
    let estimate = |&CorrectedLoss { metric, loss, optimism, ref out_of_bag_losses }: &CorrectedLoss| {
        let value = defined(metric.loss(loss))?;
        let [low, high] =
            defined_ends(out_of_fold.bootstrap.sampling_error(metric, out_of_bag_losses).interval(metric, value));
        Some(Estimate {
            metric,
            value,
            low,
            high,
            method: if picked { EstimateMethod::CorrectedCrossValidation } else { EstimateMethod::CrossValidation },
            rows: out_of_fold.effective_rows(),
            groups: tuning.groups.map(|_| out_of_fold.bootstrap.independent()),
            optimism: picked.then_some(optimism),
        })
    };
    correction.losses.iter().filter_map(estimate).collect()
}

/// Writes the estimate and the verdict on each requirement.
pub fn record(tuning: &TuningRun, estimates: Vec<Estimate>, results: &mut Results) {
    let of = |metric: Metric| estimates.iter().find(|estimate| estimate.metric == metric);
    let judge = |&(metric, limit): &(Metric, f64)| {
        let value = of(metric).map(|estimate| estimate.value);
        // A score that equals its limit meets it, however the two were rounded.
        let slack = 1e-12 * limit.abs();
        let meets = |value: f64| if metric.lower_is_better() { value <= limit + slack } else { value >= limit - slack };
        Requirement { metric, limit, value, met: value.is_some_and(meets) }
    };
    results.requirements = tuning.recipe.require.iter().map(judge).collect();
    results.estimate = of(tuning.metric()).cloned();
}

fn defined_ends(ends: Option<[f64; 2]>) -> [Option<f64>; 2] {
    ends.filter(|ends| ends.iter().all(|end| end.is_finite())).map_or([None; 2], |ends| ends.map(Some))
}
