//! Paired comparisons of models, on bootstrap resamples of the rows whose out-of-fold predictions were kept.

use super::{
    TuningRun,
    stats::{Bootstrap, ResampledScorer},
};
use crate::{
    data::{sample::Predictions, split::Constraint},
    tune::{OutOfFold, Scored, metrics::Metric},
};

/// The kept rows, and their resamples.
pub struct Comparison<'a> {
    pub tuning: &'a TuningRun<'a>,
    pub out_of_fold: &'a OutOfFold,
    pub bootstrap: Bootstrap<'a>,
}

/// A candidate whose scores can be had on any resample.
pub struct ResampledCandidate {
    pub candidate: usize,
    /// On the first metric.
    pub primary: ResampledScorer,
    /// On the selection metric, if that is another.
    selection: Option<ResampledScorer>,
}

impl<'a> Comparison<'a> {
    /// `None` if no out-of-fold predictions were kept.
    pub fn new(tuning: &'a TuningRun<'a>) -> Option<Self> {
        let out_of_fold = tuning.store.out_of_fold.as_ref()?;
        let mut random = tuning.random("out-of-fold resamples");
        let bootstrap = Bootstrap::new(tuning.target(), &out_of_fold.rows, tuning.constraint(), &mut random);
        Some(Self { tuning, out_of_fold, bootstrap })
    }

    /// The chosen candidate's predictions in each repeat.
    pub fn chosen(&self) -> &'a [Predictions] {
        self.out_of_fold.of(self.tuning.tuned.chosen)
    }

    /// A model whose loss on all the cross-validated rows is `loss`, from its predictions for those compared.
    pub fn scorer(&self, metric: Metric, repeats: &[Predictions], loss: f64) -> ResampledScorer {
        self.bootstrap.scorer(metric, repeats).rescaled(loss, self.shrink())
    }

    /// The same for a candidate of the search.
    pub fn scorer_of(&self, candidate: usize, metric: Metric) -> ResampledScorer {
        self.scorer(metric, self.out_of_fold.of(candidate), self.tuning.loss_of(candidate, metric))
    }

    /// A candidate, on the metrics that the choice was made by.
    pub fn resampled(&self, candidate: usize) -> ResampledCandidate {
        let selector = &self.tuning.tuned.selector;
        let other_metric = Some(selector.selection_metric).filter(|&metric| metric != selector.metric);
        ResampledCandidate {
            candidate,
            primary: self.scorer_of(candidate, selector.metric),
            selection: other_metric.map(|metric| self.scorer_of(candidate, metric)),
        }
    }

    /// The index of the one that the search would have chosen, had its rows been this resample.
    pub fn choice(&self, candidates: &[ResampledCandidate], counts: &[f64]) -> Option<usize> {
        let scored: Vec<Scored> = candidates.iter().map(|candidate| candidate.in_bag(counts)).collect();
        self.tuning.tuned.selector.choose(&scored)
    }

    /// The number of rows whose sampling error a [`Comparison::scorer`] has.
    pub fn effective_rows(&self) -> usize {
        match self.tuning.constraint() {
            Constraint::None => self.out_of_fold.validated.len(),
            // More rows of the same groups or times need not make a score any more precise.
            _ => self.out_of_fold.rows.len(),
        }
    }

    /// The standard error of a score on those rows, as a fraction of that on the compared ones.
    pub fn shrink(&self) -> f64 {
        (self.out_of_fold.rows.len() as f64 / self.effective_rows() as f64).sqrt()
    }
}

impl ResampledCandidate {
    /// About how many steps its scores on one resample take.
    pub fn cost(&self) -> usize {
        self.primary.cost() + self.selection.as_ref().map_or(0, ResampledScorer::cost)
    }

    fn in_bag(&self, counts: &[f64]) -> Scored {
        let primary = self.primary.score_in_bag(counts);
        let selection = self.selection.as_ref().map_or(primary, |scorer| scorer.score_in_bag(counts));
        Scored { candidate: self.candidate, primary, selection }
    }
}
