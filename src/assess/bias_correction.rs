//! Bootstrap bias correction: the selection bias of the chosen candidate's cross-validated score.
//!
//! The choice is made again on each resample of the out-of-fold predictions, and that resample's winner is scored
//! on its out-of-bag rows (Tsamardinos, Greasidou and Borboudakis 2018).

use super::{
    OutOfFold, TuningRun,
    curve::last_of_the_lowest,
    stats::{ResampledScorer, mean, of_each},
};
use crate::{
    assess::results::Interval,
    basics::parallel,
    data::sample::Predictions,
    knn::settings::Settings,
    tune::{Candidate, Score, choose, metrics::Metric},
};

/// The scoring steps that one resample of all the candidates may take.
const MOST_STEPS: usize = 3_000_000;

/// The choice, made again on many resamples.
pub struct BiasCorrection<'a> {
    pub out_of_fold: &'a OutOfFold<'a>,
    /// The first metric, then the other required ones.
    pub losses: Vec<CorrectedLoss>,
    /// How often each resample drew each unit.
    pub resamples: &'a [Vec<f64>],
}

/// How the winners did on one metric.
pub struct CorrectedLoss {
    pub metric: Metric,
    /// The chosen candidate's cross-validated loss, with `optimism` added.
    pub loss: f64,
    /// How much more the winners lose out of bag than the chosen candidate, which was picked on those rows too.
    pub optimism: f64,
    /// Each winner's out-of-bag loss.
    pub out_of_bag_losses: Vec<f64>,
}

/// A candidate, with a resampled scorer for each metric.
type ScoredCandidate = (usize, Vec<ResampledScorer>);

impl<'a> BiasCorrection<'a> {
    pub fn new(out_of_fold: &'a OutOfFold<'a>) -> Self {
        let tuning = out_of_fold.tuning;
        let metrics = tuning.estimated_metrics();
        let score_candidate = |candidate: usize, repeats: &[Predictions]| -> ScoredCandidate {
            let scorer = |&metric: &Metric| out_of_fold.scorer(metric, repeats, tuning.loss_of(candidate, metric));
            (candidate, metrics.iter().map(scorer).collect())
        };
        let chosen = score_candidate(tuning.tuned.chosen, out_of_fold.chosen()).1;
        let cost: usize = chosen.iter().map(ResampledScorer::cost).sum();
        let subset = subset(out_of_fold, (MOST_STEPS / cost).max(40), &score_candidate);
        let resamples = out_of_fold.bootstrap.resamples(subset.len() * chosen[0].cost());
        let winners = parallel::map_in_tasks(16, resamples, |counts| winner(tuning, &subset, counts));

        let corrected = |(m, &metric): (usize, &Metric)| {
            let out_of_bag = |(winner, counts): (&&ScoredCandidate, &Vec<f64>)| {
                let loss = winner.1[m].loss_out_of_bag(counts);
                (loss, loss - chosen[m].loss_out_of_bag(counts))
            };
            let (out_of_bag_losses, differences): (Vec<f64>, Vec<f64>) =
                parallel::map_in_tasks(16, winners.iter().zip(resamples), out_of_bag).into_iter().unzip();
            let optimism = optimism(differences);
            CorrectedLoss { metric, loss: chosen[m].loss + optimism, optimism, out_of_bag_losses }
        };
        Self { out_of_fold, losses: metrics.iter().enumerate().map(corrected).collect(), resamples }
    }

    /// How much better KNN is than another model, in whichever of these variants is best. That choice is corrected
    /// for as KNN's own is.
    pub fn knn_better_by(&self, variants: &[ResampledScorer]) -> Option<Interval> {
        let best = |loss: &dyn Fn(&ResampledScorer) -> f64| {
            &variants[last_of_the_lowest(&variants.iter().map(loss).collect::<Vec<_>>())]
        };
        let (knn, other) = (&self.losses[0], best(&|variant| variant.loss));
        let of_winner = |counts: &[f64]| best(&|variant| variant.loss_in_bag(counts)).loss_out_of_bag(counts);
        let losses = of_each(self.resamples, &of_winner);
        let differences = losses.iter().zip(other.out_of_bag_losses(self.resamples)).map(|(winner, own)| winner - own);
        let value = other.loss + optimism(differences) - knn.loss;
        let Interval { low, high, .. } =
            self.out_of_fold.bootstrap.percentile_difference(value, &losses, &knn.out_of_bag_losses)?;
        // Neither rounding nor the corrections may name a winner whose own score is no better.
        let (lead, rounding) = (other.loss - (knn.loss - knn.optimism), 1e-9 * other.loss.abs() + 1e-15);
        Some(Interval {
            value,
            low: if lead.min(low) > rounding { low } else { low.min(0.0) },
            high: if lead.max(high) < -rounding { high } else { high.max(0.0) },
        })
    }
}

/// The mean of what the winners lose out of bag beyond the model that won on all rows.
fn optimism(differences: impl IntoIterator<Item = f64>) -> f64 {
    mean(differences.into_iter().filter(|difference| difference.is_finite())).max(0.0)
}

/// At most `most` candidates, in the order tried. They are drawn at random: keeping the best would keep their bias.
fn subset(
    out_of_fold: &OutOfFold,
    most: usize,
    score_candidate: &(dyn Fn(usize, &[Predictions]) -> ScoredCandidate + Sync),
) -> Vec<ScoredCandidate> {
    let tuning = out_of_fold.tuning;
    let candidates = &tuning.tuned.candidates;
    let mut subset = Vec::new();
    let mut by_geometry: Vec<Vec<usize>> = Vec::new();
    for i in tuning.random("entrants").subset(candidates.len(), most).into_iter().map(|i| i as usize) {
        let alike = |group: &&mut Vec<usize>| candidates[group[0]].settings.geometry == candidates[i].settings.geometry;
        if let Some((_, repeats)) = out_of_fold.family.iter().find(|member| member.0 == i) {
            subset.push(score_candidate(i, repeats));
        } else if let Some(group) = by_geometry.iter_mut().rev().find(alike) {
            group.push(i);
        } else {
            by_geometry.push(vec![i]);
        }
    }
    for batch in by_geometry.concat().chunks(out_of_fold.batch_size()) {
        let settings: Vec<_> = batch.iter().map(|&i| candidates[i].settings.clone()).collect();
        let predictions = out_of_fold.predict(&settings);
        subset.extend(parallel::map(batch.iter().zip(&predictions), |(&i, repeats)| score_candidate(i, repeats)));
    }
    subset.sort_by_key(|scored| scored.0);
    subset
}

/// The candidate that the experiment's rule picks on one resample.
fn winner<'e>(tuning: &TuningRun, subset: &'e [ScoredCandidate], counts: &[f64]) -> &'e ScoredCandidate {
    let rescored = |(candidate, scorers): &ScoredCandidate| {
        let Candidate { settings, scores } = &tuning.tuned.candidates[*candidate];
        let score = Score { score: tuning.metric().loss(scorers[0].loss_in_bag(counts)), ..scores[0] };
        Candidate { settings: Settings::new(settings.k), scores: vec![score] }
    };
    &subset[choose(&subset.iter().map(rescored).collect::<Vec<_>>(), tuning.metric(), tuning.recipe.rule)
        .unwrap_or_default()]
}
