//! Predicts a block of queries, for any number of K and votings.

use super::{
    additive::{AdditiveAdjustment, AdditivePredictions},
    classes::{ClassVotes, PredictionSlots},
    kernels::{FixedKernel, Kernel},
    targets::{Detail, LabeledNeighbor, TrainingTargets},
    ties::{TieRange, tied_with_first},
    values::Averager,
    weights::{Neighborhood, Weighting, detail_for},
};
use crate::{
    basics::parallel::Pool,
    data::sample::{Predictions, Probabilities},
    knn::{
        neighbors::{Neighbors, Query, Request},
        settings::{Adjustment, Calibration, ClassWeights, ProbabilityRule, Ties, Voting},
    },
};

/// A training row that counts in a prediction.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct WeightedNeighbor {
    /// Which training row it is.
    pub row: u32,
    /// Its distance from the query.
    pub distance: f64,
    /// Its share of the vote, which may be 0, or below 0 after a local fit. The weights of one prediction sum to 1.
    pub weight: f64,
    /// Its class, or its value after any additive adjustment.
    pub adjusted: f64,
}

/// Makes the predictions of some *candidates*, each a K and a voting, from one list of neighbours.
#[derive(Debug)]
pub struct Aggregator {
    candidates: usize,
    with_probabilities: bool,
    request: Request,
    groups: Vec<CandidateGroup>,
    /// The first candidate's, which is the one explained.
    first: Weighting,
    scratch: Pool<VoteBuffers>,
}

/// Candidates that share the labelled neighbours. Its lists have an entry for each weighting, by rising K.
#[derive(Debug)]
struct CandidateGroup {
    detail: Detail,
    /// If the candidates differ in K alone, and running sums serve them all: their kernel.
    cumulative: Option<FixedKernel>,
    ks: Vec<usize>,
    weightings: Vec<Weighting>,
    /// The candidates of each weighting. A cumulative group has one each, as in `columns`.
    members: Vec<Vec<(usize, Voting)>>,
    columns: Vec<usize>,
}

#[derive(Debug, Default)]
struct VoteBuffers {
    neighborhood: Neighborhood,
    cuts: Vec<TieRange>,
    votes: ClassVotes,
    averages: Averager,
}

impl Aggregator {
    /// There is at least one candidate. `classes` is 0 for regression, and distances are over so many `dimensions`.
    pub fn new(candidates: &[(usize, Voting)], classes: usize, dimensions: usize, with_probabilities: bool) -> Self {
        let request = Self::request_for(candidates);
        let mut by_k: Vec<(usize, (usize, Voting))> = candidates.iter().copied().enumerate().collect();
        by_k.sort_by_key(|(_, (k, _))| *k);
        let are_adjusted = candidates.iter().any(|(_, voting)| voting.adjustment.additive_share().is_some());
        let mut groups: Vec<CandidateGroup> = Vec::new();
        for (column, (k, voting)) in by_k {
            let weighting = Weighting::new(k, voting, dimensions);
            let Voting { weights, temperature, ties, vote_ties, .. } = voting;
            let cumulative = match weighting.kernel {
                Kernel::Fixed(kernel)
                    if voting == Voting { weights, temperature, ties, vote_ties, ..Voting::default() } =>
                {
                    Some(kernel)
                }
                _ => None,
            };
            // The mean of equal rows' targets gives neither their median nor their logarithms, and their
            // adjustments may differ.
            let detail = detail_for(&voting, request.k, (classes == 0 && cumulative.is_none()) || are_adjusted);
            let fits = |group: &CandidateGroup| match cumulative {
                Some(_) => group.weightings[0].voting == voting,
                None => group.cumulative.is_none() && group.detail == detail,
            };
            let at = groups.iter().position(fits).unwrap_or_else(|| {
                groups.push(CandidateGroup {
                    detail,
                    cumulative,
                    ks: Vec::new(),
                    weightings: Vec::new(),
                    members: Vec::new(),
                    columns: Vec::new(),
                });
                groups.len() - 1
            });
            groups[at].add(column, weighting);
        }
        Self {
            candidates: candidates.len(),
            with_probabilities: with_probabilities && classes > 0,
            request,
            groups,
            first: Weighting::new(candidates[0].0, candidates[0].1, dimensions),
            scratch: Pool::default(),
        }
    }

    /// What these candidates need of a search.
    pub fn request_for(candidates: &[(usize, Voting)]) -> Request {
        let votings = || candidates.iter().map(|(_, voting)| voting);
        let mut of_each_weighting: Vec<&Voting> = votings().collect();
        of_each_weighting.dedup_by_key(|voting| voting.weights);
        let kernels: Vec<Kernel> = of_each_weighting.into_iter().map(|voting| Kernel::new(voting, 1, 1)).collect();
        Request {
            k: candidates.iter().map(|(k, _)| *k).max().unwrap_or(1),
            and_next: kernels.iter().any(Kernel::reads_next),
            with_offsets: votings().any(|voting| voting.adjustment.local_penalty().is_some())
                || kernels.iter().any(|kernel| matches!(kernel, Kernel::Kriging(_))),
        }
    }

    /// How many it has.
    pub fn candidates(&self) -> usize {
        self.candidates
    }

    /// What it needs of a search.
    pub fn request(&self) -> Request {
        self.request
    }

    /// Whether a candidate uses an additive model.
    pub fn uses_additive_model(&self) -> bool {
        self.groups.iter().flat_map(|group| group.members.iter().flatten()).any(|(_, it)| it.uses_additive_model())
    }

    /// Hands the block to `each`, with each candidate's prediction for one query after another. Rows that are one
    /// query are told apart if the `additive` models predict otherwise for them.
    pub fn predict(
        &self,
        neighbors: &Neighbors,
        targets: &[TrainingTargets],
        additive: &[AdditivePredictions],
        each: &dyn Fn(&Neighbors, Predictions),
    ) {
        let predict = |neighbors: &Neighbors| {
            each(
                neighbors,
                Predictions::of_targets(targets.iter().map(|it| self.predict_block(neighbors, it, additive))),
            )
        };
        let width = targets[0].classes().max(1);
        let are_alike = |&a: &u32, &b: &u32| additive.iter().all(|it| it.of_query(a, width) == it.of_query(b, width));
        if additive.is_empty() || neighbors.queries().all(|query| query.positions.is_sorted_by(are_alike)) {
            return predict(neighbors);
        }
        let mut apart = Neighbors::default();
        for query in neighbors.queries() {
            query
                .positions
                .chunk_by(are_alike)
                .for_each(|positions| apart.push(Query { positions, ..query }, &predict));
        }
        apart.flush(&predict);
    }

    fn predict_block(
        &self,
        neighbors: &Neighbors,
        targets: &TrainingTargets,
        additive: &[AdditivePredictions],
    ) -> Predictions {
        let count = neighbors.count() * self.candidates;
        let mut values = vec![0.0; count];
        let mut probabilities = self.with_probabilities.then(|| Probabilities::with_rows(count));
        let scratch = &mut *self.scratch.take(VoteBuffers::default);
        for (i, (query, values)) in neighbors.queries().zip(values.chunks_mut(self.candidates)).enumerate() {
            let output =
                &mut PredictionSlots { values, probabilities: probabilities.as_mut(), first: i * self.candidates };
            let mut previous: Option<&CandidateGroup> = None;
            for group in &self.groups {
                let shared = previous.replace(group).filter(|previous| previous.detail == group.detail);
                if shared.is_none() {
                    scratch.label(&query, targets, group.detail);
                }
                if shared.is_none_or(|previous| previous.ks != group.ks) {
                    TieRange::for_each_k(&scratch.neighborhood.neighbors, &group.ks, &mut scratch.cuts);
                }
                scratch.predict(group, &query, targets, additive, output);
            }
        }
        Predictions { values, probabilities: probabilities.unwrap_or_default(), others: Vec::new() }
    }

    /// Writes the rows that count for the first candidate, by position: nearest first, and tied rows in row order.
    pub fn explain(
        &self,
        query: &Query,
        targets: &TrainingTargets,
        additive: &[AdditivePredictions],
        to: &mut Vec<WeightedNeighbor>,
    ) {
        let VoteBuffers { neighborhood, cuts, .. } = &mut *self.scratch.take(VoteBuffers::default);
        neighborhood.label(query, targets, detail_for(&self.first.voting, self.first.k, true));
        TieRange::for_each_k(&neighborhood.neighbors, &[self.first.k], cuts);
        neighborhood.weigh(&self.first, cuts[0], query, targets);
        let all = neighborhood.neighbors.iter().zip(&neighborhood.weights).zip(&neighborhood.counted);
        let adjustment = AdditiveAdjustment::of(&self.first.voting, additive).filter(|_| targets.classes() == 0);
        to.clear();
        to.extend(all.filter(|(_, part)| **part > 0.0).map(|((it, &weight), _)| WeightedNeighbor {
            row: it.position,
            distance: it.distance,
            weight,
            adjusted: adjustment.map_or(it.target, |by| by.apply(it.target, it.position, query.positions[0])),
        }));
        let mut rest = &mut to[..];
        while !rest.is_empty() {
            let tied = tied_with_first(rest.iter().map(|neighbor| neighbor.distance));
            rest.split_off_mut(..tied).unwrap_or_default().sort_unstable_by_key(|neighbor| neighbor.row);
        }
    }
}

impl CandidateGroup {
    /// Adds a candidate, whose K is no smaller than any before it.
    fn add(&mut self, column: usize, weighting: Weighting) {
        let Weighting { k, voting, .. } = weighting;
        match self.weightings.iter().rposition(|other| self.cumulative.is_none() && other.serves(k, &voting)) {
            Some(at) => self.members[at].push((column, voting)),
            None => {
                self.ks.push(k);
                self.weightings.push(weighting);
                self.members.push(vec![(column, voting)]);
                self.columns.push(column);
            }
        }
    }
}

impl VoteBuffers {
    fn label(&mut self, query: &Query, targets: &TrainingTargets, detail: Detail) {
        self.neighborhood.label(query, targets, detail);
        match targets.classes() {
            0 => self.averages.clear(),
            classes => self.votes.register(&self.neighborhood.neighbors, classes),
        }
    }

    fn predict(
        &mut self,
        group: &CandidateGroup,
        query: &Query,
        targets: &TrainingTargets,
        additive: &[AdditivePredictions],
        output: &mut PredictionSlots,
    ) {
        let Self { neighborhood, cuts, votes, averages } = self;
        // The nearest neighbours that all lack the target.
        let mut lacking = 0;
        if let Some(kernel) = group.cumulative {
            let Neighborhood { neighbors, weights, .. } = &mut *neighborhood;
            let voting = &group.weightings[0].voting;
            kernel.weigh(neighbors, weights);
            if targets.is_weighted() {
                weights.iter_mut().zip(&*neighbors).for_each(|(weight, neighbor)| *weight *= neighbor.weight);
                lacking = weights.iter().take_while(|&&weight| weight == 0.0).count();
            }
            match targets.classes() {
                0 => averages.cumulative(neighbors, weights, cuts, &group.columns, output.values),
                _ => votes.cumulative(weights, cuts, voting.vote_ties, &group.columns, output),
            }
            if voting.ties == Ties::Share && lacking == 0 {
                return;
            }
        }
        for ((weighting, members), &cut) in group.weightings.iter().zip(&group.members).zip(&*cuts) {
            // Running sums share a tie, so under another rule the cuts that have one are done again.
            let is_done = cut.end > lacking && (cut.share == 1.0 || weighting.voting.ties == Ties::Share);
            if group.cumulative.is_some() && is_done {
                continue;
            }
            // Where no neighbour has the target, all training rows stand in for them.
            let weighed = neighborhood.weigh(weighting, cut, query, targets).then_some(&*neighborhood);
            for &(column, ref voting) in members {
                match targets.classes() {
                    0 => output.values[column] = value(averages, weighed, voting, additive, query, targets),
                    _ => class(votes, weighed, voting, additive, query, targets, (column, output)),
                }
            }
        }
    }
}

fn value(
    averages: &mut Averager,
    weighed: Option<&Neighborhood>,
    voting: &Voting,
    additive: &[AdditivePredictions],
    query: &Query,
    targets: &TrainingTargets,
) -> f64 {
    let Some(weighed) = weighed else { return targets.mean(query.fold) };
    let values = averages.values(&weighed.neighbors, AdditiveAdjustment::of(voting, additive), query.positions[0]);
    let mut value = values.average(&weighed.weights, voting);
    if voting.adjustment == Adjustment::None || !targets.is_bounded {
        return value;
    }
    if voting.adjustment.local_penalty().is_some() {
        let [low, high] = values.bounds(&weighed.counted);
        value = value.max(low).min(high);
    }
    targets.with_common_sign(query.fold, value)
}

fn class(
    votes: &mut ClassVotes,
    weighed: Option<&Neighborhood>,
    voting: &Voting,
    additive: &[AdditivePredictions],
    query: &Query,
    targets: &TrainingTargets,
    (column, output): (usize, &mut PredictionSlots),
) {
    let classes = targets.classes();
    votes.count(weighed.map_or(&[], |weighed| &weighed.weights));
    if weighed.is_none() {
        (0..classes).for_each(|class| votes.add(class, targets.class_weight(query.fold, class).max(f64::MIN_POSITIVE)));
    }
    if let Some((AdditiveAdjustment { predictions, share }, weighed)) =
        AdditiveAdjustment::of(voting, additive).zip(weighed)
    {
        for (class, of_query) in predictions.of_query(query.positions[0], classes).iter().enumerate() {
            let of_neighbor = |it: &LabeledNeighbor| predictions.train[it.position as usize * classes + class];
            let terms = weighed.neighbors.iter().zip(&weighed.weights).map(|(it, weight)| weight * of_neighbor(it));
            votes.add(class, share * (of_query - terms.sum::<f64>()));
        }
    }
    if let Some(calibrator) = voting.calibrator.filter(|_| voting.calibration == Calibration::Additive) {
        votes.scale_to(1.0 - calibrator.additive_weight);
        let probabilities = additive[0].of_query(query.positions[0], classes).iter().enumerate();
        probabilities.for_each(|(class, probability)| votes.add(class, calibrator.additive_weight * probability));
    }
    votes.write(voting, column, output);
    match (voting.class_weights, voting.probabilities) {
        (ClassWeights::Balanced, ProbabilityRule::Unweighted) => {
            votes.weigh_classes(|class| 1.0 / targets.class_weight(query.fold, class as usize));
        }
        (ClassWeights::Costs, _) => votes.weigh_costs(&targets.costs),
        (ClassWeights::Equal | ClassWeights::Balanced, _) => {}
    }
    output.values[column] = votes.decide(voting, targets.positive);
}
