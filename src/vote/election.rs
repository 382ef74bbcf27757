//! One query's predictions, for any number of K and votings.

use super::{
    Context, Detail, Voter,
    classes::Count,
    kernels::Kernel,
    places::Places,
    weighing::{Desk, Panel, Scales, Weighing, can_walk, detail_for},
    weights::{counted, full_weights},
};
use crate::{
    search::{Depth, TIE},
    settings::{Ties, Voting},
};

/// Counts one query's voters at a time. It keeps its working memory, so each thread has its own.
#[derive(Debug)]
pub struct Election {
    /// The votings that one walk serves, and the others.
    ballots: Vec<Ballot>,
    panel: Panel,
    /// The first prediction asked for, which is the one explained.
    first: Option<Weighing>,
    scales: Scales,
    /// `None` for regression.
    count: Option<Count>,
    voters: Vec<Voter>,
    places: Vec<Places>,
    weights: Vec<f64>,
    /// For regression: the weight, and the weighted sum, of the voters before each.
    running: Vec<[f64; 2]>,
    outcome: Outcome,
    explained: Vec<(Voter, f64)>,
}

/// The values of K that are asked of one voting.
#[derive(Debug)]
struct Ballot {
    voting: Voting,
    detail: Detail,
    /// Rising.
    ks: Vec<usize>,
    /// Where each K's prediction goes in the outcome.
    outputs: Vec<usize>,
    /// Whether the ballot before it has the same voters and places.
    repeats_places: bool,
}

/// One query's prediction for each K and voting, in the order in which they were asked for.
#[derive(Debug, Default)]
pub struct Outcome {
    /// The predicted value, or the predicted class's index.
    pub values: Vec<f64>,
    /// The distance to the nearest training row.
    pub nearest: f64,
    /// Each prediction's part of `probabilities`; empty unless shares were asked for.
    spans: Vec<(u32, u32)>,
    probabilities: Vec<(u32, f64)>,
}

impl Outcome {
    /// Whether vote shares were asked for.
    pub fn has_probabilities(&self) -> bool {
        !self.spans.is_empty()
    }

    /// The (class, share) pairs of one prediction, without the classes that got no vote.
    pub fn probabilities(&self, output: usize) -> &[(u32, f64)] {
        &self.probabilities[self.spans[output].0 as usize..self.spans[output].1 as usize]
    }

    pub(super) fn set_shares(&mut self, output: usize, probabilities: impl Iterator<Item = (u32, f64)>) {
        let start = self.probabilities.len() as u32;
        self.probabilities.extend(probabilities);
        self.spans[output] = (start, self.probabilities.len() as u32);
    }
}

impl Election {
    /// For each K and voting in `each`. `classes` is 0 for regression; the points have so many `dimensions`.
    pub(crate) fn new(each: &[(usize, Voting)], classes: usize, with_probabilities: bool, dimensions: usize) -> Self {
        let mut by_k: Vec<usize> = (0..each.len()).collect();
        by_k.sort_by_key(|&output| each[output].0);
        let largest_k = Self::depth(each).k;
        let (mut ballots, mut panel) = (Vec::<Ballot>::new(), Panel::default());
        for output in by_k {
            let (k, voting) = each[output];
            if !can_walk(&voting) {
                panel.add(Weighing::new(k, voting, dimensions), detail_for(&voting, largest_k, classes), output);
                continue;
            }
            let at = ballots.iter().position(|ballot| ballot.voting == voting).unwrap_or_else(|| {
                let detail = if voting.ties == Ties::RowOrder { Detail::Rows(largest_k) } else { Detail::Totals };
                ballots.push(Ballot { voting, detail, ks: Vec::new(), outputs: Vec::new(), repeats_places: false });
                ballots.len() - 1
            });
            ballots[at].ks.push(k);
            ballots[at].outputs.push(output);
        }
        for i in 1..ballots.len() {
            ballots[i].repeats_places =
                ballots[i].detail == ballots[i - 1].detail && ballots[i].ks == ballots[i - 1].ks;
        }
        let spans = vec![(0, 0); if with_probabilities && classes > 0 { each.len() } else { 0 }];
        Self {
            ballots,
            panel,
            first: each.first().map(|&(k, voting)| Weighing::new(k, voting, dimensions)),
            scales: Scales::default(),
            count: (classes > 0).then(|| Count::new(classes)),
            voters: Vec::new(),
            places: Vec::new(),
            weights: Vec::new(),
            running: Vec::new(),
            outcome: Outcome { values: vec![0.0; each.len()], nearest: 0.0, spans, probabilities: Vec::new() },
            explained: Vec::new(),
        }
    }

    /// How far the list of neighbours must go.
    pub fn depth(each: &[(usize, Voting)]) -> Depth {
        let k = each.iter().map(|entry| entry.0).max().unwrap_or(1);
        Depth { k, and_next: each.iter().any(|entry| Kernel::reads_next(entry.1.weights)) }
    }

    /// Makes every prediction. `gather` appends the voters, nearest first, to [`Election::depth`] or beyond.
    pub(crate) fn hold(&mut self, gather: &dyn Fn(Detail, &mut Vec<Voter>), context: &Context) -> &Outcome {
        let Self { ballots, panel, scales, count, voters, places, weights, running, outcome, .. } = self;
        outcome.probabilities.clear();
        if !panel.is_empty() {
            panel.hold(gather, context, Desk { count: count.as_mut(), voters, places, scales, outcome });
        }
        let mut gathered = None;
        for ballot in ballots.iter() {
            if gathered.replace(ballot.detail) != Some(ballot.detail) {
                voters.clear();
                gather(ballot.detail, voters);
                count.iter_mut().for_each(|count| count.register(voters));
            }
            if !ballot.repeats_places {
                Places::for_each_k(voters, &ballot.ks, places);
            }
            let voting = &ballot.voting;
            full_weights(voters, voting.weights, weights);
            match count {
                Some(count) => count.walk(weights, places, voting.vote_ties, &ballot.outputs, outcome),
                None => walk_means(voters, weights, places, running, &ballot.outputs, outcome),
            }
            if voting.ties == Ties::Share {
                continue;
            }
            // The walk shares a tie, so where the rule is another it is counted again.
            for (i, &place) in places.iter().enumerate().filter(|entry| entry.1.share < 1.0) {
                scales.weigh(&Weighing::new(ballot.ks[i], *voting, 1), (voters, ballot.detail), place, context);
                let (weights, output) = (&scales.weights, ballot.outputs[i]);
                match count {
                    Some(count) => count.once(weights, voting.vote_ties, output, outcome),
                    None => outcome.values[output] = voters.iter().zip(weights).map(|(v, w)| v.value * w).sum(),
                }
            }
        }
        outcome.nearest = voters.first().map_or(0.0, |voter| voter.distance);
        outcome
    }

    /// The rows in the K places of the first prediction, and their weights: nearest first, ties in row order.
    pub(crate) fn explain(&mut self, gather: &dyn Fn(Detail, &mut Vec<Voter>), context: &Context) -> &[(Voter, f64)] {
        let Self { first: Some(first), voters, places, scales, weights: parts, explained: rows, .. } = self else {
            return &[];
        };
        let detail = detail_for(&first.voting, first.k, 0);
        voters.clear();
        gather(detail, voters);
        Places::for_each_k(voters, &[first.k], places);
        counted(voters, places[0], first.voting.ties, parts);
        scales.clear();
        scales.weigh(first, (voters, detail), places[0], context);
        let all = voters.iter().copied().zip(scales.weights.iter().copied()).zip(&*parts);
        rows.clear();
        rows.extend(all.filter(|row| *row.1 > 0.0).map(|row| row.0));
        let mut start = 0;
        while let Some(nearest) = rows.get(start).map(|row| row.0.distance) {
            let tied = 1 + rows[start + 1..].iter().take_while(|row| row.0.distance - nearest <= TIE * nearest).count();
            rows[start..start + tied].sort_unstable_by_key(|row| row.0.position);
            start += tied;
        }
        rows
    }
}

/// The weighted mean for each of the `places`, where each voter's weight is the same for all of them.
fn walk_means(
    voters: &[Voter],
    weights: &[f64],
    places: &[Places],
    running: &mut Vec<[f64; 2]>,
    outputs: &[usize],
    outcome: &mut Outcome,
) {
    let mut sums = [0.0; 2];
    running.clear();
    running.push(sums);
    running.extend(voters.iter().zip(weights).map(|(voter, weight)| {
        sums = [sums[0] + weight, sums[1] + weight * voter.value];
        sums
    }));
    for (place, &output) in places.iter().zip(outputs) {
        let (before, after) = (running[place.start], running[place.end]);
        let blend = |i: usize| before[i] * (1.0 - place.share) + after[i] * place.share;
        outcome.values[output] = blend(1) / blend(0);
    }
}
