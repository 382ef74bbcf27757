//! The validation curve: which K cannot be told from the best, how often each one wins, and the rules of thumb.

use super::{
    Comparison, TuningRun,
    comparison::ResampledCandidate,
    stats::{Moments, ResampledScorer, mean, median, quantile, sorted},
};
use crate::{
    assess::results::{Curve, CurvePoint, Heuristic, Interval, Paired, RuleOfThumb, Scores, defined},
    basics::parallel,
    data::sample::Predictions,
    knn::settings::{Settings, Voting, Weights},
    tune::best_of,
};

/// The chosen settings at each K that was tried.
pub fn curve(comparison: &Comparison) -> Curve {
    let Comparison { tuning, out_of_fold, .. } = comparison;
    let tried = Tried::new(comparison);
    let (training_rows, training) = training_scores(tuning);
    let wins = win_rates(comparison, &tried.candidates);
    let point = |(i, training): (usize, Scores)| CurvePoint {
        k: tried.ks[i],
        candidate: tried.candidates[i].candidate,
        training,
        against_best: tried.against_best(i),
        wins: wins[i],
    };
    let points: Vec<CurvePoint> = training.into_iter().enumerate().map(point).collect();
    let good_ks = || points.iter().filter(|point| point.against_best.as_good).map(|point| point.k);
    Curve {
        good_range: [good_ks().min(), good_ks().max()].map(|end| end.unwrap_or(tuning.chosen().k)),
        rules_of_thumb: if tuning.recipe.inspection { tried.rules_of_thumb() } else { Vec::new() },
        points,
        compared_rows: out_of_fold.rows.len(),
        sampled: out_of_fold.is_sampled(),
        training_rows,
    }
}

/// The K that were tried, compared on the first metric.
struct Tried<'a> {
    comparison: &'a Comparison<'a>,
    ks: Vec<usize>,
    candidates: Vec<ResampledCandidate>,
    /// Each one's loss in each resample.
    resampled: Vec<Vec<f64>>,
    /// The index of the lowest loss.
    best: usize,
    /// How much wider the intervals are, so that all of them hold at once.
    widening: f64,
    /// The loss beyond the best one's that is still as good.
    margin: f64,
}

impl<'a> Tried<'a> {
    fn new(comparison: &'a Comparison<'a>) -> Self {
        let tuning = comparison.tuning;
        let candidates = parallel::map(tuning.tuned.curve(), |candidate| comparison.resampled(candidate));
        let ks: Vec<usize> = candidates.iter().map(|it| tuning.tuned.k(it.candidate)).collect();
        let scorers: Vec<&ResampledScorer> = candidates.iter().map(|it| &it.primary).collect();
        let losses: Vec<(usize, f64)> = ks.iter().zip(&scorers).map(|(&k, scorer)| (k, scorer.loss)).collect();
        let best = best_of(&losses).unwrap_or_default();
        let resampled = comparison.bootstrap.losses(&scorers);
        let widening = widening(&resampled, best);
        let tried = Self { comparison, ks, candidates, resampled, best, widening, margin: 0.0 };
        Self { margin: tried.find_margin(), ..tried }
    }

    /// One margin serves every K, so that none is called as good as the best while a better one is not.
    fn find_margin(&self) -> f64 {
        let intervals = (0..self.ks.len()).filter_map(|i| self.against_best(i).worse_by);
        let close = intervals.filter(|by| by.low <= 0.0 && by.high > 0.0);
        let typical_half_width = median(&mut close.map(|by| by.high - by.value).collect::<Vec<_>>());
        // The selector gives up no more than a standard error, so what it gave up is within sampling error too.
        let tuning = self.comparison.tuning;
        let given_up = tuning.loss_of(tuning.tuned.chosen, tuning.metric()) - self.best_loss();
        typical_half_width.max(given_up).max(0.0) + 1e-9 * self.best_loss().abs()
    }

    fn best_loss(&self) -> f64 {
        self.candidates[self.best].primary.loss
    }

    fn against_best(&self, i: usize) -> Paired {
        self.paired(self.candidates[i].primary.loss, &self.resampled[i], self.widening)
    }

    fn paired(&self, loss: f64, resampled: &[f64], widening: f64) -> Paired {
        let difference = loss - self.best_loss();
        let widened = |Interval { value, high, .. }| {
            let half_width = (high - value) * widening;
            Interval { value, low: value - half_width, high: value + half_width }
        };
        let worse_by = self.comparison.bootstrap.difference(difference, resampled, &self.resampled[self.best]);
        Paired { worse_by: worse_by.map(widened), as_good: difference <= self.margin }
    }

    /// K = 5, and the square root of the rows, where the folds have rows enough.
    fn rules_of_thumb(&self) -> Vec<RuleOfThumb> {
        let Comparison { tuning, out_of_fold, .. } = self.comparison;
        let root = (tuning.split.train.len() as f64).sqrt().round() as usize;
        let mut rules = vec![(Heuristic::Five, 5), (Heuristic::SquareRoot, root)];
        // Kriging costs K cubed, so it is not taken beyond the K that were tried.
        let largest_tried = self.ks.last().filter(|_| tuning.chosen().voting.weights == Weights::Kriging);
        rules.retain(|&(_, k)| k <= largest_tried.copied().unwrap_or(tuning.split.fewest_train_rows()));
        let untried = rules.iter().filter(|(_, k)| !self.ks.contains(k));
        let voting = Voting { calibrator: None, ..tuning.chosen().voting };
        let untried: Vec<Settings> = untried.map(|&(_, k)| Settings { k, voting, ..tuning.chosen().clone() }).collect();
        let mut predicted = out_of_fold.predict(&tuning.validation(&out_of_fold.folds), &untried).into_iter();
        let rule_of_thumb = |(rule, k)| {
            let (loss, against_best) = match self.ks.binary_search(&k) {
                Ok(i) => (self.candidates[i].primary.loss, self.against_best(i)),
                Err(_) => self.untried(&predicted.next().expect("each K that was not tried is predicted")),
            };
            RuleOfThumb { rule, k, score: defined(tuning.metric().loss(loss)), against_best }
        };
        rules.into_iter().map(rule_of_thumb).collect()
    }

    /// A K that was not tried has a loss on the compared rows only, so it is placed by its difference from the best there.
    fn untried(&self, repeats: &[Predictions]) -> (f64, Paired) {
        let Comparison { tuning, out_of_fold, bootstrap } = self.comparison;
        let loss_on_compared =
            |repeats: &[Predictions]| mean(repeats.iter().map(|it| tuning.loss(&out_of_fold.rows, it)));
        let of_best = out_of_fold.of(self.candidates[self.best].candidate);
        let loss = loss_on_compared(repeats) - loss_on_compared(of_best) + self.best_loss();
        let resampled = bootstrap.losses(&[&self.comparison.scorer(tuning.metric(), repeats, loss)]);
        (loss, self.paired(loss, &resampled[0], self.widening / self.comparison.shrink()))
    }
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

/// The fraction of the resamples in which the selector chooses each of these candidates.
fn win_rates(comparison: &Comparison, candidates: &[ResampledCandidate]) -> Vec<f64> {
    let resamples = comparison.bootstrap.resamples(candidates.iter().map(ResampledCandidate::cost).sum());
    let winners = parallel::map_in_tasks(16, resamples, |counts| comparison.choice(candidates, counts));
    let mut wins = vec![0.0; candidates.len()];
    winners.into_iter().flatten().for_each(|winner| wins[winner] += 1.0);
    let total = wins.iter().sum::<f64>().max(1.0);
    wins.into_iter().map(|wins| wins / total).collect()
}

/// How many rows of the model's own were scored, and their scores at each K.
fn training_scores(tuning: &TuningRun) -> (usize, Vec<Scores>) {
    let each = tuning.votes_of(&tuning.tuned.curve());
    let most = tuning.store.budget.training_score_rows(each.len());
    let rows = tuning.some_of(&tuning.split.train, most, "training scores");
    // These include the metric that chose.
    let metrics = &tuning.tuned.metrics;
    let with_probabilities = metrics.iter().any(|metric| metric.needs_probabilities());
    let predictions = tuning.model().predict_each(&tuning.dataset.features, &rows, &each, with_probabilities);
    (rows.len(), parallel::map(&predictions, |predicted| tuning.scores_by(metrics, &rows, predicted)))
}
