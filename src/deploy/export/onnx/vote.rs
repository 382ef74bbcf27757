//! One target's prediction from weighted neighbours, as [`crate::knn::vote`] makes it.

use super::{neighbors::Neighbors, tensor::Tensor, weights::locally_fitted};
use crate::{
    data::sample::{LARGEST_NUMBER, Target},
    knn::{
        neighbors::TIE,
        settings::{
            Adjustment, Average, Calibration, ClassWeights, ProbabilityRule, Settings, TargetScale, VoteTies, Voting,
        },
        vote::{FARTHEST_MULTIPLE, LEAST_SHARE, TRIMMED},
    },
};

/// What goes into one row's prediction of any target.
pub struct Vote<'a, 'g> {
    pub settings: &'a Settings,
    pub target: &'a Target,
    pub is_bounded: bool,
    pub neighbors: &'a Neighbors<'g>,
    pub weights: Tensor<'g>,
    /// For a local fit: the neighbours' offsets, and over how many dimensions.
    pub offsets: Option<(Tensor<'g>, usize)>,
    /// What the additive model predicts for the row, and for each neighbour.
    pub additive: Option<[Tensor<'g>; 2]>,
}

impl<'g> Vote<'_, 'g> {
    /// The value of one target; or the index of its class, and the probabilities.
    pub fn predict(&self, column: usize) -> Vec<Tensor<'g>> {
        let graph = self.weights.graph;
        let rows = 0..self.target.values(column).len() as u32;
        let own = &self.target.columns[column];
        let labeled: Vec<[f64; 2]> = rows.map(|row| [own.of(row), self.target.weight(column, row)]).collect();
        let of_neighbors = |field: usize| graph.vector(labeled.iter().map(|it| it[field])).take(self.neighbors.rows);
        let targets = of_neighbors(0);
        let is_weighted = labeled.iter().any(|it| it[1] != 1.0);
        let weights = if is_weighted { self.weights * of_neighbors(1) } else { self.weights };
        // Where no neighbour has the target, all training rows stand in for them.
        let has_target = weights.sum().above(0.0);
        let weights = has_target.select(weights, self.weights);
        if own.classes() == 0 {
            let [sum, total] = labeled.iter().fold([0.0; 2], |all, it| [all[0] + it[0] * it[1], all[1] + it[1]]);
            let value = self.value(targets, self.finished(weights), &labeled);
            return vec![has_target.select(value, if total > 0.0 { sum / total } else { 0.0 })];
        }
        let mut totals = vec![0.0; own.classes()];
        labeled.iter().for_each(|it| totals[it[0] as usize] += it[1]);
        let totals = graph.vector(totals.into_iter().map(|total| total.max(f64::MIN_POSITIVE)));
        let Voting { class_weights, probabilities, .. } = self.settings.voting;
        let is_balanced = class_weights == ClassWeights::Balanced && probabilities == ProbabilityRule::Weighted;
        let weights = self.finished(if is_balanced { weights / totals.take(targets.integer()) } else { weights });
        // A row for each class, and a column for each neighbour.
        let is_member = graph.vector((0..own.classes()).map(|class| class as f64)).column().equals(targets);
        let votes = has_target.select((is_member.double() * weights).sum(), totals);
        let [probabilities, shares] = self.probabilities(self.adjusted_votes(votes, weights), own.classes());
        vec![self.winner(self.decision(shares, totals, column), is_member), probabilities]
    }

    /// After any local fit, and with a sum of 1.
    fn finished(&self, weights: Tensor<'g>) -> Tensor<'g> {
        let Settings { k, voting, .. } = self.settings;
        let fit =
            |((offsets, dimensions), penalty)| locally_fitted(weights, offsets, penalty / *k as f64, *k < dimensions);
        let weights = self.offsets.zip(voting.adjustment.local_penalty()).map_or(weights, fit);
        weights / weights.sum()
    }

    fn value(&self, mut values: Tensor<'g>, weights: Tensor<'g>, labeled: &[[f64; 2]]) -> Tensor<'g> {
        let voting = &self.settings.voting;
        let is_log = voting.target_scale == TargetScale::Log;
        if let Some(([own, theirs], share)) = self.additive.zip(voting.adjustment.additive_share()) {
            let difference = (own - theirs).sum() * share;
            values = if is_log { values * difference.min(200.0).exp() } else { values + difference };
        }
        let [plain, by_logs] = if voting.average == Average::Median {
            let [low, high] = middle(values, weights);
            [(low + high) / 2.0, low.equals(high).select(low, low.sqrt() * high.sqrt())]
        } else {
            let weights_of =
                |values| if voting.average == Average::Mean { (values, weights) } else { trimmed(values, weights) };
            let (values, weights) = weights_of(values);
            let most = (values.largest() * FARTHEST_MULTIPLE).min(LARGEST_NUMBER);
            [(values * weights).sum(), (values.ln() * weights).sum().exp().min(most)]
        };
        let mut value = if is_log { values.smallest().above(0.0).select(by_logs, plain) } else { plain };
        if voting.adjustment == Adjustment::None || !self.is_bounded {
            return value;
        }
        if voting.adjustment.local_penalty().is_some() {
            let counted = self.neighbors.counted;
            let [low, high] = middle(values, counted / counted.sum());
            let [least, most] = [low, high].map(|other| counted.above(0.0).select(values, other));
            value = value.max(least.smallest() * 2.0 - high).min(most.largest() * 2.0 - low);
        }
        // It keeps the sign that all training rows share.
        if labeled.iter().all(|it| it[0] >= 0.0) {
            value = value.max(0.0);
        }
        if labeled.iter().all(|it| it[0] <= 0.0) { value.min(0.0) } else { value }
    }

    fn adjusted_votes(&self, mut votes: Tensor<'g>, weights: Tensor<'g>) -> Tensor<'g> {
        let voting = &self.settings.voting;
        if let Some(([own, theirs], share)) = self.additive.zip(voting.adjustment.additive_share()) {
            votes = votes + (own - (theirs.transposed() * weights).sum()) * share;
        }
        votes = votes.max(0.0);
        match self.additive.zip(voting.calibrator.filter(|_| voting.calibration == Calibration::Additive)) {
            Some(([own, _], it)) => votes / votes.sum() * (1.0 - it.additive_weight) + own * it.additive_weight,
            None => votes,
        }
    }

    /// The probabilities, and the shares that the decision starts from.
    fn probabilities(&self, votes: Tensor<'g>, classes: usize) -> [Tensor<'g>; 2] {
        let Voting { calibrator, threshold, class_weights, average, .. } = self.settings.voting;
        let Some(calibrator) = calibrator else { return [votes / votes.sum(); 2] };
        let scaled = (votes / votes.largest()).pow(1.0 / calibrator.temperature);
        let scaled = scaled.below(LEAST_SHARE).select(0.0, scaled);
        let shares = scaled / scaled.sum();
        let smoothed = shares * (1.0 - calibrator.smoothing) + calibrator.smoothing / classes as f64;
        let decides_smoothed =
            threshold.is_some() || class_weights == ClassWeights::Costs || average == Average::Median;
        [smoothed, if decides_smoothed { smoothed } else { shares }]
    }

    /// Votes whose largest is the prediction.
    fn decision(&self, shares: Tensor<'g>, class_totals: Tensor<'g>, column: usize) -> Tensor<'g> {
        let graph = shares.graph;
        let voting = &self.settings.voting;
        let own = &self.target.columns[column];
        let (classes, costs) = (own.classes(), own.costs());
        let votes = match (voting.class_weights, voting.probabilities) {
            (ClassWeights::Balanced, ProbabilityRule::Unweighted) => shares / class_totals,
            (ClassWeights::Costs, _) if costs.pairs.is_empty() => {
                shares * graph.vector((0..classes).map(|class| *costs.by_class.get(class).unwrap_or(&1.0)))
            }
            (ClassWeights::Costs, _) => {
                let costs =
                    graph.matrix(classes, classes, |predicted, actual| costs.of(actual as u32, predicted as u32));
                let expected = (costs * shares).sum();
                expected.largest() - expected
            }
            (ClassWeights::Equal | ClassWeights::Balanced, _) => shares,
        };
        let places = graph.vector((0..classes).map(|class| class as f64));
        if let Some((threshold, positive)) = voting.threshold.zip(own.positive()) {
            let is_reached = (votes.at(positive as usize) / votes.sum()).at_least(threshold * (1.0 - TIE));
            return places.equals(f64::from(positive)).select(is_reached.select(f64::MAX, 0.0), votes);
        }
        if voting.average != Average::Median {
            return votes;
        }
        let reaches = |share: f64| places.equals(votes.cumulative_sum().below(votes.sum() * share).count());
        (reaches(0.5 - TIE) | reaches(0.5 + TIE)).double()
    }

    fn winner(&self, votes: Tensor<'g>, is_member: Tensor<'g>) -> Tensor<'g> {
        let mut leads = votes.at_least(votes.largest() * (1.0 - TIE));
        if self.settings.voting.vote_ties == VoteTies::Nearest {
            let nearest = is_member.select(self.neighbors.distances, 1e300).smallest();
            leads = leads & nearest.at_most(leads.select(nearest, 1e300).smallest() * (1.0 + TIE));
        }
        leads.true_indices().at(0).double()
    }
}

/// The values in rising order, their weights, and the weight up to and including each.
fn in_order<'g>(values: Tensor<'g>, weights: Tensor<'g>) -> [Tensor<'g>; 3] {
    let (sorted, order) = values.first_sorted(values.size());
    let weights = weights.take(order);
    [sorted, weights, weights.cumulative_sum()]
}

/// The values, and the weights that are left of them in a trimmed mean.
fn trimmed<'g>(values: Tensor<'g>, weights: Tensor<'g>) -> (Tensor<'g>, Tensor<'g>) {
    let [sorted, weights, so_far] = in_order(values, weights);
    let [before, after] = [so_far - weights, so_far].map(|it| it.clamp(TRIMMED, 1.0 - TRIMMED));
    (sorted, (after - before) / (1.0 - 2.0 * TRIMMED))
}

/// The first value at which the weight so far reaches a half, and the first at which it passes a half.
fn middle<'g>(values: Tensor<'g>, weights: Tensor<'g>) -> [Tensor<'g>; 2] {
    let [sorted, _, so_far] = in_order(values, weights);
    // Equal values count together: with negative weights their order would matter.
    let next = values.graph.concat(&[sorted, values.graph.vector([f64::NAN])], 0).slice(1..i64::MAX as usize);
    let is_last = !sorted.equals(next);
    [so_far.at_least(0.5 - TIE), so_far.above(0.5 + TIE)].map(|it| (it & is_last).select(sorted, f64::MAX).smallest())
}
