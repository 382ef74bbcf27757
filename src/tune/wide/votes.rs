//! The votes that the wide search tries. They come as candidates of the default geometry.

use super::{Search, listed_or};
use crate::{
    sample::Target,
    settings::{Adjustment, Average, ClassWeights, Grid, Settings, TargetScale, Voting, Weights},
};

/// Values of K far enough apart to tell one setting from another. A local fit wants more neighbours, and costs more.
const PLAIN_KS: [usize; 9] = [1, 3, 5, 8, 12, 18, 27, 45, 70];
const ADJUSTED_KS: [usize; 2] = [24, 70];
const THRESHOLDS: [f64; 9] = [0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.6, 0.7];

impl Search<'_> {
    /// Few kernels, with everything else that changes a vote.
    pub(super) fn first_votes(&self) -> Vec<Settings> {
        let mut votes = self.votes(&[Weights::Triangular, Weights::InverseSquare], &[Adjustment::None]);
        votes.extend(self.votes(&[Weights::Gaussian], &[Adjustment::Linear, Adjustment::Damped]));
        votes
    }

    /// What judges a geometry: the best vote so far without an adjustment, and the best with one.
    pub(super) fn leading_votes(&self) -> Vec<Settings> {
        let leader =
            |adjusts| self.leader_where(&|settings| (settings.voting.adjustment != Adjustment::None) == adjusts);
        let at_each_k = |Settings { voting, .. }| {
            self.ks_for(voting.adjustment).into_iter().map(move |k| Settings { voting, ..Settings::new(k) })
        };
        [false, true].into_iter().filter_map(leader).flat_map(at_each_k).collect()
    }

    /// The kernels again, as a better geometry often wants another.
    pub(super) fn last_votes(&self) -> Vec<Settings> {
        let kernels = [Weights::Distance, Weights::InverseSquare, Weights::Triangular];
        let mut votes = self.votes(&kernels, &[Adjustment::None]);
        votes.extend(
            self.votes(&[Weights::InverseSquare, Weights::Gaussian], &[Adjustment::Linear, Adjustment::Damped]),
        );
        votes
    }

    fn ks_for(&self, adjustment: Adjustment) -> Vec<usize> {
        let ours: &[usize] = if adjustment == Adjustment::None { &PLAIN_KS } else { &ADJUSTED_KS };
        let allowed = self.grid.ks(self.rows());
        let nearest_allowed = |&k: &usize| allowed.iter().copied().min_by_key(|other| other.abs_diff(k));
        let mut ks: Vec<usize> = ours.iter().filter_map(nearest_allowed).collect();
        ks.dedup();
        ks
    }

    fn votes(&self, weights: &[Weights], adjustments: &[Adjustment]) -> Vec<Settings> {
        let grid = self.grid;
        let with_adjustment = |adjustment| Grid {
            k: self.ks_for(adjustment),
            weights: listed_or(&grid.weights, weights),
            adjustment: vec![adjustment],
            average: listed_or(&grid.average, self.averages()),
            target_scale: listed_or(&grid.target_scale, self.target_scales()),
            class_weights: listed_or(&grid.class_weights, self.class_weights()),
            threshold: listed_or(&grid.threshold, &self.thresholds()),
            ties: grid.ties,
            vote_ties: grid.vote_ties,
            ..Grid::default()
        };
        let grids = listed_or(&grid.adjustment, adjustments).into_iter().map(with_adjustment);
        let mut votes: Vec<Settings> = grids.flat_map(|grid| grid.candidates(self.rows())).collect();
        votes.retain(|settings| !self.is_redundant(&settings.voting));
        votes
    }

    /// The median of logarithms is the logarithm of the median, and a threshold does what class weights do.
    fn is_redundant(&self, voting: &Voting) -> bool {
        let grid = self.grid;
        let (median, log) = (voting.average == Average::Median, voting.target_scale == TargetScale::Log);
        let (balanced, threshold) = (voting.class_weights == ClassWeights::Balanced, voting.threshold.is_some());
        (median && log && grid.target_scale.is_empty())
            || (balanced && threshold && grid.class_weights.is_empty() && grid.threshold.is_empty())
    }

    fn averages(&self) -> &[Average] {
        if self.validation.metrics[0].prefers_median() { &[Average::Mean, Average::Median] } else { &[Average::Mean] }
    }

    fn target_scales(&self) -> &[TargetScale] {
        let sample = self.validation.sample;
        match sample.target {
            Target::Values(values) if sample.rows.iter().all(|&row| values[row as usize] > 0.0) => {
                &[TargetScale::Plain, TargetScale::Log]
            }
            _ => &[TargetScale::Plain],
        }
    }

    /// Whether the metric can gain from favouring a class. Where every hit counts alike, the majority is best.
    fn weighs_classes(&self) -> bool {
        let metric = self.validation.metrics[0];
        self.validation.sample.target.classes() > 0 && !metric.counts_hits() && !metric.needs_probabilities()
    }

    fn class_weights(&self) -> &[ClassWeights] {
        if self.weighs_classes() { &[ClassWeights::Equal, ClassWeights::Balanced] } else { &[ClassWeights::Equal] }
    }

    fn thresholds(&self) -> Vec<Option<f64>> {
        let target = self.validation.sample.target;
        // Precision or recall alone would be won by the most extreme threshold, and by a useless model.
        let is_one_sided = self.validation.metrics[0].is_one_sided();
        let helps = self.weighs_classes() && !is_one_sided && target.classes() == 2 && target.positive().is_some();
        std::iter::once(None).chain(THRESHOLDS.into_iter().filter(|_| helps).map(Some)).collect()
    }
}
