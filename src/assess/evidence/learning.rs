//! The learning curve: would more rows help, and would K move? It looks at training rows only.

use crate::{
    assess::{
        TuningRun,
        curve::last_of_the_lowest,
        holdouts::{Holdout, join},
        results::{Interval, LearningCurve, LearningPoint, Outlook, defined},
        stats::{Bootstrap, ResampledScorer, evenly_spaced, mean},
    },
    basics::parallel,
    data::{sample::Predictions, split::Constraint},
};

/// The training rows are halved up to so many times.
const HALVINGS: u32 = 4;
const FEWEST_TRAIN: usize = 10;
const MOST_KS: usize = 40;

/// `None` without cross-validation, or with too few rows to halve.
pub fn learning_curve(tuning: &TuningRun) -> Option<LearningCurve> {
    let wanted = tuning.affordable_rows(1).clamp(200, 2000);
    let (holdouts, sampled) = Holdout::enough(tuning, tuning.split.folds.as_ref()?, wanted);
    let fewest = holdouts.iter().map(|holdout| holdout.train.len()).min()?;
    let tried: Vec<usize> = tuning.family().iter().map(|&i| tuning.tuned.candidates[i].settings.k).collect();
    let tried = evenly_spaced(&tried, MOST_KS);
    let enough = FEWEST_TRAIN.max(tried[0]).max(2 * tuning.target().classes());
    let halvings: Vec<u32> = (0..=HALVINGS).rev().filter(|halvings| fewest >> halvings >= enough).collect();
    if halvings.len() < 2 {
        return None;
    }

    let rows: Vec<u32> = holdouts.iter().flat_map(|holdout| holdout.validation.iter().copied()).collect();
    let bootstrap =
        Bootstrap::new(tuning.target(), &rows, tuning.constraint(), &mut tuning.random("learning resamples"));
    let ordered: Vec<Vec<u32>> = holdouts.iter().map(|holdout| subsample_order(tuning, &holdout.train)).collect();
    let best_at = |&halvings: &u32| {
        let ks = &tried[..tried.partition_point(|&k| k <= fewest >> halvings)];
        let predict =
            |(holdout, train): (&Holdout, &Vec<u32>)| predict(tuning, &train[..train.len() >> halvings], holdout, ks);
        let parts = parallel::map_in_tasks(tuning.jobs_per_task(), holdouts.iter().zip(&ordered), predict);
        tuning.progress.advance_part(0.5f64.powi(halvings as i32 + 1));
        let at_k = |i: usize| join(parts.iter().map(|part| &part[i]));
        let mut scorers: Vec<_> = (0..ks.len()).map(|i| bootstrap.scorer(tuning.metric(), &[at_k(i)])).collect();
        let best = last_of_the_lowest(&smoothed(&scorers.iter().map(|scorer| scorer.loss).collect::<Vec<_>>()));
        (ks[best], at_k(best), scorers.swap_remove(best))
    };
    let (ks, predictions, scorers): (Vec<usize>, Vec<Predictions>, Vec<ResampledScorer>) =
        halvings.iter().map(best_at).collect();
    let losses = bootstrap.losses(&scorers.iter().collect::<Vec<_>>());

    let point = |i: usize| {
        let value = defined(tuning.metric().loss(scorers[i].loss))?;
        let error = bootstrap.sampling_error(tuning.metric(), &losses[i], &predictions[i], 1.0);
        let [low, high] = error.interval(tuning.metric(), value)?;
        let size = mean(ordered.iter().map(|train| (train.len() >> halvings[i]) as f64)).round() as usize;
        Some(LearningPoint {
            rows: size,
            k: ks[i],
            score: Interval { value, low: defined(low)?, high: defined(high)? },
        })
    };
    let (quarter, all) = (scorers.len().saturating_sub(3), scorers.len() - 1);
    let gain = bootstrap.difference(scorers[quarter].loss - scorers[all].loss, &losses[quarter], &losses[all])?;
    Some(LearningCurve {
        rows: rows.len(),
        sampled,
        points: (0..scorers.len()).map(point).collect::<Option<_>>()?,
        outlook: if gain.low > 0.0 { Outlook::Improving } else { Outlook::Flat },
    })
}

/// The rows in an order of which every start is a smaller data set: whole groups at random, or the latest first.
fn subsample_order(tuning: &TuningRun, train: &[u32]) -> Vec<u32> {
    let mut random = tuning.random("learning order");
    let mut rows = train.to_vec();
    match tuning.constraint() {
        Constraint::None => random.shuffle(&mut rows),
        Constraint::Times(times) | Constraint::GroupsInTime(_, times) => {
            rows.sort_by(|&a, &b| times[b as usize].total_cmp(&times[a as usize]))
        }
        Constraint::Groups(groups) => {
            let mut turns: Vec<u32> = (0..=groups.iter().copied().max().unwrap_or(0)).collect();
            random.shuffle(&mut turns);
            rows.sort_by_key(|&row| turns[groups[row as usize] as usize]);
        }
    }
    rows
}

fn predict(tuning: &TuningRun, train: &[u32], holdout: &Holdout, ks: &[usize]) -> Vec<Predictions> {
    let mut train = train.to_vec();
    train.sort_unstable();
    let each: Vec<_> = ks.iter().map(|&k| (k, tuning.chosen().voting)).collect();
    tuning.fit(&train).predict_each(
        &tuning.dataset.features,
        &holdout.validation,
        &each,
        tuning.metric().needs_probabilities(),
    )
}

/// Each loss averaged with those beside it, so that the best K is a trend rather than noise.
fn smoothed(losses: &[f64]) -> Vec<f64> {
    let at = |i: usize| losses[i.min(losses.len() - 1)];
    (0..losses.len()).map(|i| (at(i.saturating_sub(1)) + 2.0 * at(i) + at(i + 1)) / 4.0).collect()
}
