//! Other models on the same folds, so that users learn whether KNN is the right one at all.

#[cfg(feature = "baselines")]
mod fitted;
#[cfg(feature = "baselines")]
mod matrix;
mod trivial;

use rayon::prelude::*;

use super::{
    Study,
    contest::Contest,
    holdouts::{Holdout, collect, few_folds},
};
use crate::{
    metrics::Metric,
    results::{Baseline, BaselineModel, Interval, Scores, Standing},
    sample::{Predictions, Target, gather},
    split::{FoldKind, Folds},
};

/// Why a baseline has no scores.
enum Absence {
    Skipped(String),
    Failed(String),
}

/// The trivial baseline, the linear model and the forest, each held against KNN.
pub fn compare(contest: &Contest) -> Vec<Baseline> {
    let study = contest.out_of_fold.study;
    let folds = few_folds(study, &contest.out_of_fold.folds);
    let trivial = match (study.target(), study.metric()) {
        (Target::Classes { .. }, _) => BaselineModel::Majority,
        (_, Metric::Mae | Metric::MedianAe | Metric::Mape) => BaselineModel::Median,
        _ => BaselineModel::Mean,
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
        match cross_validate(study, &folds, &mut baseline) {
            Ok(predictions) => score(contest, &predictions, &mut baseline),
            Err(Absence::Skipped(reason)) => baseline.skipped = Some(reason),
            Err(Absence::Failed(reason)) => baseline.failed = Some(reason),
        }
        baseline
    };
    let fitted = [BaselineModel::Linear, BaselineModel::Forest].into_iter();
    std::iter::once(trivial).chain(fitted.filter(|_| study.recipe.baselines != Some(false))).map(compare).collect()
}

/// How much better KNN is than a model whose loss is `loss`, from its predictions for the compared rows.
pub fn knn_better_by(contest: &Contest, repeats: &[Predictions], loss: f64) -> Option<Interval> {
    let (out_of_fold, knn) = (contest.out_of_fold, &contest.outcomes[0]);
    let losses = contest.unseen_losses(&out_of_fold.rival(knn.metric, repeats, loss));
    out_of_fold.bootstrap.lopsided_difference(loss - knn.loss, &losses, &knn.unseen_losses)
}

/// `predictions` are for every cross-validated row.
fn score(contest: &Contest, predictions: &Predictions, baseline: &mut Baseline) {
    let (out_of_fold, study) = (contest.out_of_fold, contest.out_of_fold.study);
    baseline.metrics = study.scores(&gather(&study.split.train, &out_of_fold.validated), predictions);
    let Some(score) = baseline.metrics[&study.metric()] else { return };
    let index = |position: &u32| out_of_fold.validated.partition_point(|other| other < position);
    let compared = collect(out_of_fold.positions.iter().map(|position| (predictions, index(position))));
    baseline.knn_better_by = knn_better_by(contest, &[compared], study.metric().loss(score));
    baseline.standing = baseline.knn_better_by.map(|Interval { low, high, .. }| match (low > 0.0, high < 0.0) {
        (true, _) => Standing::Better,
        (_, true) => Standing::Worse,
        _ => Standing::Level,
    });
}

/// A prediction for every cross-validated row, in their order.
fn cross_validate(study: &Study, folds: &Folds, baseline: &mut Baseline) -> Result<Predictions, Absence> {
    let model = baseline.model;
    let predict: Box<dyn Fn(Holdout) -> Result<Predictions, Absence> + Sync> = match model {
        #[cfg(feature = "baselines")]
        BaselineModel::Linear | BaselineModel::Forest => {
            baseline.sampled_to = fitted::admit(study, model, folds.validated().len())?;
            let most = baseline.sampled_to.unwrap_or(usize::MAX);
            Box::new(move |Holdout { known, held }| {
                fitted::predict(study, model, &study.some_of(&known, most, "baseline rows"), &held)
            })
        }
        #[cfg(not(feature = "baselines"))]
        BaselineModel::Linear | BaselineModel::Forest => {
            let reason = "ksweep was built without the `baselines` feature".to_owned();
            return Err(if study.recipe.baselines.is_some() {
                Absence::Failed(reason)
            } else {
                Absence::Skipped(reason)
            });
        }
        // Holding out a fold tips evenly matched classes against that very fold, which would make this too easy to beat.
        BaselineModel::Majority if folds.kind != FoldKind::TimeSeries => {
            return Ok(trivial::predict(study, model, &study.split.train, study.split.train.len()));
        }
        _ => Box::new(|Holdout { known, held }| Ok(trivial::predict(study, model, &known, held.len()))),
    };
    let parts: Vec<_> =
        folds.validated().into_par_iter().map(|fold| predict(Holdout::of(study, folds, fold))).collect();
    let parts = parts.into_iter().collect::<Result<Vec<_>, _>>()?;
    let mut taken = vec![0; parts.len()];
    let scored = folds.repeats[0].iter().filter_map(|fold| fold.checked_sub(folds.validated().start));
    Ok(collect(scored.map(|part| {
        taken[part as usize] += 1;
        (&parts[part as usize], taken[part as usize] - 1)
    })))
}
