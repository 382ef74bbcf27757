//! The learning curve: would more rows help, and would K move? It looks at training rows only.

use crate::{
    assess::{
        TuningRun,
        holdouts::{Holdout, join},
        results::{Interval, LearningCurve, LearningPoint, Outlook, defined},
        stats::{Bootstrap, ResampledScorer, evenly_spaced, mean},
    },
    basics::parallel,
    data::sample::Predictions,
    tune::{Scored, Selector, metrics::Metric},
};

/// The training rows are halved up to so many times.
const HALVINGS: u32 = 4;
const FEWEST_TRAIN: usize = 10;
const MOST_KS: usize = 40;

/// `None` without cross-validation, or with too few rows to halve.
pub fn learning_curve(tuning: &TuningRun) -> Option<LearningCurve> {
    let wanted = tuning.store.budget.learning_curve_rows();
    let (holdouts, sampled) = Holdout::enough(tuning, tuning.split.folds.as_ref()?, wanted);
    let fewest = holdouts.iter().map(|holdout| holdout.train.len()).min()?;
    let tried = evenly_spaced(&tuning.tuned.curve(), MOST_KS);
    let enough = FEWEST_TRAIN.max(tuning.tuned.k(tried[0])).max(2 * tuning.target().classes());
    let halvings: Vec<u32> = (0..=HALVINGS).rev().filter(|halvings| fewest >> halvings >= enough).collect();
    if halvings.len() < 2 {
        return None;
    }

    let rows: Vec<u32> = holdouts.iter().flat_map(|holdout| holdout.validation.iter().copied()).collect();
    let bootstrap =
        Bootstrap::new(tuning.target(), &rows, tuning.constraint(), &mut tuning.random("learning resamples"));
    let choose_at = |&halvings: &u32| {
        let fits = |&candidate: &usize| tuning.tuned.k(candidate) <= fewest >> halvings;
        // The search has already chosen for all of a fold's training rows.
        let candidates = if halvings == 0 && fits(&tuning.tuned.chosen) {
            std::slice::from_ref(&tuning.tuned.chosen)
        } else {
            &tried[..tried.partition_point(fits)]
        };
        let predict = |holdout: &Holdout| predict(tuning, holdout, halvings, candidates);
        let parts = parallel::map_in_tasks(tuning.jobs_per_task(), &holdouts, predict);
        tuning.progress.advance_part(0.5f64.powi(halvings as i32 + 1));
        let mut by_k: Vec<_> = (0..candidates.len()).map(|i| join(parts.iter().map(|part| &part[i]))).collect();
        let chosen = choose(tuning, candidates, &rows, &by_k);
        let predictions = by_k.swap_remove(chosen);
        let scorer = bootstrap.scorer(tuning.metric(), std::slice::from_ref(&predictions));
        (tuning.tuned.k(candidates[chosen]), predictions, scorer)
    };
    let (ks, predictions, scorers): (Vec<usize>, Vec<Predictions>, Vec<ResampledScorer>) =
        parallel::map_in_tasks(tuning.jobs_per_task(), &halvings, choose_at).into_iter().collect();
    let losses = bootstrap.losses(&scorers.iter().collect::<Vec<_>>());

    let point = |i: usize| {
        let value = defined(tuning.metric().loss(scorers[i].loss))?;
        let error = bootstrap.sampling_error(tuning.metric(), &losses[i], &predictions[i], 1.0);
        let [low, high] = error.interval(tuning.metric(), value)?;
        let size = mean(holdouts.iter().map(|holdout| (holdout.train.len() >> halvings[i]) as f64)).round() as usize;
        Some(LearningPoint {
            rows: size,
            k: ks[i],
            score: Interval { value, low: defined(low)?, high: defined(high)? },
        })
    };
    let quarter = scorers.len().saturating_sub(3);
    let all = scorers.len() - 1;
    let gain = bootstrap.difference(scorers[quarter].loss - scorers[all].loss, &losses[quarter], &losses[all])?;
    Some(LearningCurve {
        rows: rows.len(),
        sampled,
        points: (0..scorers.len()).map(point).collect::<Option<_>>()?,
        outlook: if gain.low > 0.0 { Outlook::Improving } else { Outlook::Flat },
    })
}

/// Each candidate's predictions for the holdout's validation rows, from some of its training rows.
fn predict(tuning: &TuningRun, holdout: &Holdout, halvings: u32, candidates: &[usize]) -> Vec<Predictions> {
    let model = holdout.model(tuning, halvings);
    let each = tuning.votes_of(candidates);
    let Selector { metric, selection_metric, .. } = tuning.tuned.selector;
    let with_probabilities = metric.needs_probabilities() || selection_metric.needs_probabilities();
    model.predict_each(&tuning.dataset.features, &holdout.validation, &each, with_probabilities)
}

/// The index of the candidate that the search's own rule chooses by these predictions.
fn choose(tuning: &TuningRun, candidates: &[usize], rows: &[u32], predictions: &[Predictions]) -> usize {
    let selector = &tuning.tuned.selector;
    let scored = |(&candidate, predictions)| {
        let score = |metric: Metric| metric.score(tuning.target(), rows, predictions, None);
        Scored { candidate, primary: score(selector.metric), selection: score(selector.selection_metric) }
    };
    selector.choose(&candidates.iter().zip(predictions).map(scored).collect::<Vec<_>>()).unwrap_or_default()
}
