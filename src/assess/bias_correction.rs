//! Bootstrap bias correction: the selection bias of the chosen candidate's cross-validated score.
//!
//! The choice is made again on each resample of the out-of-fold predictions, and that resample's winner is scored
//! on its out-of-bag rows (Tsamardinos, Greasidou and Borboudakis 2018).

use super::{
    Comparison,
    stats::{ResampledScorer, mean, of_each},
};
use crate::{
    assess::results::Interval,
    basics::parallel,
    tune::{best_of, metrics::Metric},
};

/// The scoring steps that one resample of all the candidates may take, and the fewest candidates to resample.
const MOST_STEPS: usize = 3_000_000;
const FEWEST_CANDIDATES: usize = 40;

/// The choice, made again on many resamples.
pub struct BiasCorrection<'a> {
    pub comparison: &'a Comparison<'a>,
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

impl<'a> BiasCorrection<'a> {
    pub fn new(comparison: &'a Comparison<'a>) -> Self {
        let tuning = comparison.tuning;
        let cost = comparison.resampled(tuning.tuned.chosen).cost();
        let affordable = (MOST_STEPS / cost).max(FEWEST_CANDIDATES);
        let drawn = tuning.some_of(&comparison.out_of_fold.candidates, affordable, "resampled candidates");
        let candidates = parallel::map(drawn, |candidate| comparison.resampled(candidate));
        let resamples = comparison.bootstrap.resamples(candidates.len() * cost);
        let winner = |counts: &Vec<f64>| comparison.choice(&candidates, counts).unwrap_or_default();
        let winners = parallel::map_in_tasks(16, resamples, winner);

        let corrected = |metric: Metric| {
            let scorer = |i: usize| match winners.contains(&i) {
                true if metric == tuning.metric() => Some(candidates[i].primary.clone()),
                true => Some(comparison.scorer_of(candidates[i].candidate, metric)),
                false => None,
            };
            let scorers = parallel::map(0..candidates.len(), scorer);
            let out_of_bag = |(&winner, counts): (&usize, &Vec<f64>)| {
                scorers[winner].as_ref().expect("each winner has a scorer").loss_out_of_bag(counts)
            };
            let out_of_bag_losses = parallel::map_in_tasks(16, winners.iter().zip(resamples), out_of_bag);
            let chosen = comparison.scorer_of(tuning.tuned.chosen, metric);
            let optimism = optimism(&out_of_bag_losses, &chosen.out_of_bag_losses(resamples));
            CorrectedLoss { metric, loss: chosen.loss + optimism, optimism, out_of_bag_losses }
        };
        Self { comparison, losses: tuning.estimated_metrics().into_iter().map(corrected).collect(), resamples }
    }

    /// How much better KNN is than another model, in whichever of these variants is best. That choice is corrected
    /// for as KNN's own is.
    pub fn knn_better_by(&self, variants: &[ResampledScorer]) -> Option<Interval> {
        let knn = &self.losses[0];
        let other = &variants[best_variant(variants, |variant| variant.loss)];
        let winner = |counts: &[f64]| &variants[best_variant(variants, |variant| variant.loss_in_bag(counts))];
        let losses = of_each(self.resamples, &|counts| winner(counts).loss_out_of_bag(counts));
        let value = other.loss + optimism(&losses, &other.out_of_bag_losses(self.resamples)) - knn.loss;
        let Interval { low, high, .. } =
            self.comparison.bootstrap.percentile_difference(value, &losses, &knn.out_of_bag_losses)?;
        // Neither rounding nor the corrections may name a winner whose own score is no better.
        let lead = other.loss - (knn.loss - knn.optimism);
        let rounding = 1e-9 * other.loss.abs() + 1e-15;
        Some(Interval {
            value,
            low: if lead.min(low) > rounding { low } else { low.min(0.0) },
            high: if lead.max(high) < -rounding { high } else { high.max(0.0) },
        })
    }
}

/// The index of the best of a baseline's variants, which have no K.
pub fn best_variant(variants: &[ResampledScorer], loss: impl Fn(&ResampledScorer) -> f64) -> usize {
    best_of(&variants.iter().map(|variant| (0, loss(variant))).collect::<Vec<_>>()).unwrap_or_default()
}

/// The mean of what the winners lose out of bag beyond the model that won on all rows.
fn optimism(of_winners: &[f64], of_chosen: &[f64]) -> f64 {
    let differences = of_winners.iter().zip(of_chosen).map(|(winner, chosen)| winner - chosen);
    mean(differences.filter(|difference| difference.is_finite())).max(0.0)
}
