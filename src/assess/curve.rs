//! The chosen settings at each K: which K cannot be told from the best, and how often each one wins.

use super::{
    OutOfFold, TuningRun,
    stats::{Moments, mean, median, quantile, sorted},
    summary::selection_metric,
};
use crate::{
    assess::results::{Curve, CurvePoint, Interval, Paired, RuleOfThumb, Scores, defined},
    basics::parallel,
    data::{sample::Predictions, split::Folds},
    knn::Knn,
};

/// The curve, where `model` is the chosen candidate fitted on the training rows.
pub fn curve(out_of_fold: &OutOfFold, model: &Knn) -> Curve {
    let OutOfFold { tuning, family, heuristics, bootstrap, .. } = out_of_fold;
    let metric = tuning.metric();
    let ks: Vec<usize> = family.iter().map(|member| tuning.tuned.candidates[member.0].settings.k).collect();
    let mut losses: Vec<f64> = family.iter().map(|member| tuning.loss_of(member.0, metric)).collect();
    let best = last_of_the_lowest(&losses);

    // A K that was not tried has a loss on the compared rows only, so it is placed by its difference from the best there.
    let loss = |predicted: &Predictions| metric.loss(metric.score(tuning.target(), &out_of_fold.rows, predicted, None));
    let own_loss = |repeats: &[Predictions]| mean(repeats.iter().map(loss));
    let offset = losses[best] - own_loss(&family[best].1);
    for (_, k, repeats) in heuristics {
        losses.push(ks.binary_search(k).map_or_else(|_| own_loss(repeats) + offset, |tried| losses[tried]));
    }
    let predictions: Vec<_> =
        family.iter().map(|member| &member.1).chain(heuristics.iter().map(|heuristic| &heuristic.2)).collect();
    let scorer = |(repeats, &loss): (&&Vec<Predictions>, &f64)| out_of_fold.scorer(metric, repeats, loss);
    let scorers = parallel::map(predictions.iter().zip(&losses), scorer);
    let resampled = bootstrap.losses(&scorers.iter().collect::<Vec<_>>());
    let widening = widening(&resampled[..ks.len()], best);
    let worse_by = |i: usize, k: usize| {
        let Interval { value, high, .. } =
            bootstrap.difference(losses[i] - losses[best], &resampled[i], &resampled[best])?;
        let half_width = (high - value) * widening / if ks.contains(&k) { 1.0 } else { out_of_fold.shrink() };
        Some(Interval { value, low: value - half_width, high: value + half_width })
    };
    // One margin serves every K, so that none is called as good as the best while a better one is not.
    let close = (0..ks.len()).filter_map(|i| worse_by(i, ks[i])).filter(|by| by.low <= 0.0 && by.high > 0.0);
    let margin = median(&mut close.map(|by| by.high - by.value).collect::<Vec<_>>()).max(1e-9 * losses[best].abs());
    let against_best =
        |i: usize, k: usize| Paired { worse_by: worse_by(i, k), as_good: losses[i] - losses[best] <= margin };

    let (training_rows, training) = training_scores(tuning, model, &ks);
    let wins = win_rates(selection_losses(out_of_fold).as_deref().unwrap_or(&resampled[..ks.len()]));
    let point = |(i, training): (usize, Scores)| CurvePoint {
        k: ks[i],
        candidate: family[i].0,
        training,
        against_best: against_best(i, ks[i]),
        wins: wins[i],
    };
    let points: Vec<CurvePoint> = training.into_iter().enumerate().map(point).collect();
    let as_good = |point: &&CurvePoint| point.against_best.as_good;
    let ends = [points.iter().find(as_good), points.iter().rfind(as_good)];
    let rules_of_thumb = (ks.len()..).zip(heuristics).map(|(i, &(rule, k, _))| RuleOfThumb {
        rule,
        k,
        score: defined(metric.loss(losses[i])),
        against_best: against_best(i, k),
    });
    Curve {
        good_range: ends.map(|end| end.map_or(ks[best], |point| point.k)),
        rules_of_thumb: rules_of_thumb.collect(),
        points,
        compared_rows: out_of_fold.rows.len(),
        sampled: out_of_fold.positions.len() < out_of_fold.validated.len(),
        training_rows,
    }
}

/// The index of the lowest loss, and of the last among equals: the largest K, as in the choice.
pub fn last_of_the_lowest(losses: &[f64]) -> usize {
    lowest(losses).last().unwrap_or(0)
}

fn lowest(losses: &[f64]) -> impl Iterator<Item = usize> + Clone {
    let least = losses.iter().copied().fold(f64::INFINITY, f64::min);
    (0..losses.len()).filter(move |&i| losses[i] <= least + 1e-12 * least.abs())
}

/// How much wider intervals must be for all the comparisons with the best K to hold at once.
fn widening(resampled: &[Vec<f64>], best: usize) -> f64 {
    let mut largest = vec![0.0_f64; resampled[best].len()];
    for losses in resampled {
        let differences: Vec<f64> = losses.iter().zip(&resampled[best]).map(|(own, best)| own - best).collect();
        let Moments { mean, sd, .. } = Moments::of(&differences);
        largest.iter_mut().zip(differences).for_each(|(most, it)| *most = most.max((mean - it) / sd));
    }
    (quantile(&sorted(largest), 0.95) / 1.96).max(1.0)
}

/// Each K's loss in each resample on the metric that chose; `None` if that is the first metric, or no report shows it.
fn selection_losses(out_of_fold: &OutOfFold) -> Option<Vec<Vec<f64>>> {
    let OutOfFold { tuning, family, folds, positions, bootstrap, .. } = out_of_fold;
    let metric = Some(selection_metric(tuning)).filter(|&it| it != tuning.metric() && tuning.recipe.inspection)?;
    // Probabilities take more memory, so large data gets fewer repeats.
    let repeats = folds.repeats.iter().take((20_000 / positions.len()).max(1)).cloned().collect();
    let settings: Vec<_> = family.iter().map(|member| tuning.tuned.candidates[member.0].settings.clone()).collect();
    let by_repeat = tuning.validation(&Folds { repeats, ..*folds }).out_of_fold(&settings, positions, true);
    let scorer = |i: usize| bootstrap.scorer(metric, &by_repeat.iter().map(|all| all[i].clone()).collect::<Vec<_>>());
    let scorers = parallel::map(0..settings.len(), scorer);
    Some(bootstrap.losses(&scorers.iter().collect::<Vec<_>>()))
}

/// The fraction of the resamples that each K wins. Equal scores share a win.
fn win_rates(resampled: &[Vec<f64>]) -> Vec<f64> {
    let mut wins = vec![0.0; resampled.len()];
    for resample in 0..resampled[0].len() {
        let losses: Vec<f64> = resampled.iter().map(|losses| losses[resample]).collect();
        let part = 1.0 / lowest(&losses).count() as f64;
        lowest(&losses).for_each(|i| wins[i] += part);
    }
    let total = wins.iter().sum::<f64>().max(1.0);
    wins.into_iter().map(|wins| wins / total).collect()
}

/// The scores at each K on rows that the model holds, and how many such rows were used.
fn training_scores(tuning: &TuningRun, model: &Knn, ks: &[usize]) -> (usize, Vec<Scores>) {
    let most = tuning.affordable_rows(1).min(400_000 / ks.len()).clamp(200, 2000);
    let rows = tuning.some_of(&tuning.split.train, most, "training scores");
    let each: Vec<_> = ks.iter().map(|&k| (k, tuning.chosen().voting)).collect();
    let predictions = model.predict_each(&tuning.dataset.features, &rows, &each, tuning.needs_probabilities());
    (rows.len(), parallel::map(&predictions, |predicted| tuning.scores(&rows, predicted)))
}
