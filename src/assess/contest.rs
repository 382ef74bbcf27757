//! What picking the winner flattered its score by.
//!
//! The choice is made again on each resample of the out-of-fold predictions, and that resample's winner is scored
//! on the rows that it left out (Tsamardinos, Greasidou and Borboudakis 2018).

use rayon::prelude::*;

use super::{
    OutOfFold, Study,
    stats::{Rival, mean},
};
use crate::{
    metrics::Metric,
    sample::Predictions,
    settings::Settings,
    tune::{Candidate, Score, choose},
};

/// The scoring steps that one resample of all the entrants may take.
const MOST_STEPS: usize = 3_000_000;

/// A staged search builds each stage on a winner that all the rows picked, which no resample can replay. On noise the
/// resamples then see about two thirds of the luck; `examples/coverage.rs` measures what is left with this factor.
const STAGED_LUCK: f64 = 1.4;

/// The choice, made again on many resamples.
pub struct Contest<'a> {
    pub out_of_fold: &'a OutOfFold<'a>,
    /// The first metric, then the other required ones.
    pub outcomes: Vec<Outcome>,
    /// The resamples.
    pub draws: &'a [Vec<f64>],
}

/// How the winners did on one metric.
pub struct Outcome {
    pub metric: Metric,
    /// The chosen candidate's cross-validated loss, with `optimism` added.
    pub loss: f64,
    /// How much more the winners lose on the rows left out than the chosen candidate, which was picked on those too.
    pub optimism: f64,
    /// Each winner's loss on the rows left out.
    pub unseen_losses: Vec<f64>,
}

/// A candidate, with a rival for each metric.
type Entrant = (usize, Vec<Rival>);

impl<'a> Contest<'a> {
    pub fn new(out_of_fold: &'a OutOfFold<'a>) -> Self {
        let study = out_of_fold.study;
        let metrics = study.estimated_metrics();
        let enter = |candidate: usize, repeats: &[Predictions]| -> Entrant {
            let rival = |&metric: &Metric| out_of_fold.rival(metric, repeats, study.loss_of(candidate, metric));
            (candidate, metrics.iter().map(rival).collect())
        };
        let chosen = enter(study.tuned.chosen, out_of_fold.chosen()).1;
        let cost: usize = chosen.iter().map(Rival::cost).sum();
        let entrants = entrants(out_of_fold, (MOST_STEPS / cost).max(40), &enter);
        let draws = out_of_fold.bootstrap.draws(entrants.len() * chosen[0].cost());
        let winners: Vec<&Entrant> = draws.par_iter().map(|counts| winner(study, &entrants, counts)).collect();

        let unseen_luck = if study.tuned.stages.is_empty() { 1.0 } else { STAGED_LUCK };
        let outcome = |(m, &metric): (usize, &Metric)| {
            let unseen = |(winner, counts): (&&Entrant, &Vec<f64>)| {
                let loss = winner.1[m].loss_outside(counts);
                (loss, loss - chosen[m].loss_outside(counts))
            };
            let (unseen_losses, gaps): (Vec<f64>, Vec<f64>) = winners.par_iter().zip(draws).map(unseen).unzip();
            let optimism = mean(gaps.into_iter().filter(|gap| gap.is_finite())).max(0.0) * unseen_luck;
            Outcome { metric, loss: chosen[m].loss + optimism, optimism, unseen_losses }
        };
        Self { out_of_fold, outcomes: metrics.iter().enumerate().map(outcome).collect(), draws }
    }

    /// Another model's loss on the rows that each resample left out.
    pub fn unseen_losses(&self, rival: &Rival) -> Vec<f64> {
        self.draws.par_iter().map(|counts| rival.loss_outside(counts)).collect()
    }
}

/// At most `most` candidates, in the order tried. They are drawn blind: keeping the best would keep their luck.
fn entrants(
    out_of_fold: &OutOfFold,
    most: usize,
    enter: &(dyn Fn(usize, &[Predictions]) -> Entrant + Sync),
) -> Vec<Entrant> {
    let study = out_of_fold.study;
    let candidates = &study.tuned.candidates;
    let mut entrants = Vec::new();
    let mut by_geometry: Vec<Vec<usize>> = Vec::new();
    for i in study.random("entrants").subset(candidates.len(), most).into_iter().map(|i| i as usize) {
        let alike = |group: &&mut Vec<usize>| candidates[group[0]].settings.geometry == candidates[i].settings.geometry;
        if let Some((_, repeats)) = out_of_fold.family.iter().find(|member| member.0 == i) {
            entrants.push(enter(i, repeats));
        } else if let Some(group) = by_geometry.iter_mut().rev().find(alike) {
            group.push(i);
        } else {
            by_geometry.push(vec![i]);
        }
    }
    for batch in by_geometry.concat().chunks(out_of_fold.batch_size()) {
        let settings: Vec<_> = batch.iter().map(|&i| candidates[i].settings.clone()).collect();
        let predictions = out_of_fold.predict(&settings);
        entrants.par_extend(batch.par_iter().zip(&predictions).map(|(&i, repeats)| enter(i, repeats)));
    }
    entrants.sort_by_key(|entrant| entrant.0);
    entrants
}

/// The entrant that the study's rule picks on one resample.
fn winner<'e>(study: &Study, entrants: &'e [Entrant], counts: &[f64]) -> &'e Entrant {
    let rescored = |(candidate, rivals): &Entrant| {
        let Candidate { settings, scores } = &study.tuned.candidates[*candidate];
        let score = Score { score: study.metric().loss(rivals[0].loss_in(counts)), ..scores[0] };
        Candidate { settings: Settings::new(settings.k), scores: vec![score] }
    };
    &entrants[choose(&entrants.iter().map(rescored).collect::<Vec<_>>(), study.metric(), study.recipe.rule)]
}
