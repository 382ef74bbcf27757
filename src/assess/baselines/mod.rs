//! Other models on the same folds, so that users learn whether KNN is the right one at all.

#[cfg(feature = "baselines")]
mod fitted;
#[cfg(feature = "baselines")]
mod matrix;
mod trivial;

use rayon::prelude::*;

use super::{
    TuningRun,
    bias_correction::BiasCorrection,
    holdouts::{Holdout, collect, few_folds},
};
use crate::{
    results::{Baseline, BaselineModel, Interval, Scores, Standing},
    sample::{Predictions, Target, gather},
    split::{FoldKind, Folds},
};

/// Why a baseline has no scores.
enum NotScored {
    Skipped(String),
    Failed(String),
}

/// The trivial baseline, the linear model and the forest, each compared with KNN.
pub fn compare(correction: &BiasCorrection) -> Vec<Baseline> {
    let tuning = correction.out_of_fold.tuning;
    let folds = few_folds(tuning, &correction.out_of_fold.folds);
    let trivial = match tuning.target() {
        Target::Classes { .. } => BaselineModel::Majority,
        Target::Values(_) if tuning.metric().prefers_median() => BaselineModel::Median,
        Target::Values(_) => BaselineModel::Mean,
    };
    let compare = |model: BaselineModel| {
        let mut baseline = Baseline {
            model,
            metrics: Scores::new(),
            knn_better_by: None,
            standing: None,
            sampled_to: None,
            skipped: None,
            failed: None,
        };
        match cross_validate(tuning, &folds, &mut baseline) {
            Ok(predictions) => score(correction, &predictions, &mut baseline),
            Err(NotScored::Skipped(reason)) => baseline.skipped = Some(reason),
            Err(NotScored::Failed(reason)) => baseline.failed = Some(reason),
        }
        baseline
    };
    let fitted = [BaselineModel::Linear, BaselineModel::Forest].into_iter();
    std::iter::once(trivial).chain(fitted.filter(|_| tuning.recipe.baselines != Some(false))).map(compare).collect()
}

/// How much better KNN is than a model whose loss is `loss`, from its predictions for the compared rows.
pub fn knn_better_by(correction: &BiasCorrection, repeats: &[Predictions], loss: f64) -> Option<Interval> {
    let (out_of_fold, knn) = (correction.out_of_fold, &correction.losses[0]);
    let losses = correction.out_of_bag_losses(&out_of_fold.scorer(knn.metric, repeats, loss));
    out_of_fold.bootstrap.percentile_difference(loss - knn.loss, &losses, &knn.out_of_bag_losses)
}

/// `predictions` are for every cross-validated row.
fn score(correction: &BiasCorrection, predictions: &Predictions, baseline: &mut Baseline) {
    let (out_of_fold, tuning) = (correction.out_of_fold, correction.out_of_fold.tuning);
    baseline.metrics = tuning.scores(&gather(&tuning.split.train, &out_of_fold.validated), predictions);
    let Some(score) = baseline.metrics[&tuning.metric()] else { return };
    let index = |position: &u32| out_of_fold.validated.partition_point(|other| other < position);
    let compared = collect(out_of_fold.positions.iter().map(|position| (predictions, index(position))));
    baseline.knn_better_by = knn_better_by(correction, &[compared], tuning.metric().loss(score));
    baseline.standing = baseline.knn_better_by.map(|Interval { low, high, .. }| match (low > 0.0, high < 0.0) {
        (true, _) => Standing::Better,
        (_, true) => Standing::Worse,
        _ => Standing::Level,
    });
}

/// A prediction for every cross-validated row, in their order.
fn cross_validate(tuning: &TuningRun, folds: &Folds, baseline: &mut Baseline) -> Result<Predictions, NotScored> {
    let model = baseline.model;
    let predict: Box<dyn Fn(Holdout) -> Result<Predictions, NotScored> + Sync> = match model {
        #[cfg(feature = "baselines")]
        BaselineModel::Linear | BaselineModel::Forest => {
            baseline.sampled_to = fitted::row_limit(tuning, model, folds.validated().len())?;
            let most = baseline.sampled_to.unwrap_or(usize::MAX);
            Box::new(move |Holdout { train, validation }| {
                fitted::predict(tuning, model, &tuning.some_of(&train, most, "baseline rows"), &validation)
            })
        }
        #[cfg(not(feature = "baselines"))]
        BaselineModel::Linear | BaselineModel::Forest => {
            let reason = "ksweep was built without the `baselines` feature".to_owned();
            return Err(if tuning.recipe.baselines.is_some() {
                NotScored::Failed(reason)
            } else {
                NotScored::Skipped(reason)
            });
        }
        // Holding out a fold tips evenly matched classes against that very fold, which would make this too easy to beat.
        BaselineModel::Majority if folds.kind != FoldKind::TimeSeries => {
            return Ok(trivial::predict(tuning, model, &tuning.split.train, tuning.split.train.len()));
        }
        _ => Box::new(|Holdout { train, validation }| Ok(trivial::predict(tuning, model, &train, validation.len()))),
    };
    let parts: Vec<_> =
        folds.validated().into_par_iter().map(|fold| predict(Holdout::of(tuning, folds, fold))).collect();
    let parts = parts.into_iter().collect::<Result<Vec<_>, _>>()?;
    let mut taken = vec![0; parts.len()];
    let scored = folds.repeats[0].iter().filter_map(|fold| fold.checked_sub(folds.validated().start));
    Ok(collect(scored.map(|part| {
        taken[part as usize] += 1;
        (&parts[part as usize], taken[part as usize] - 1)
    })))
}
