//! Counts votes for classes. Only the classes among the neighbours cost anything.

use std::hint::select_unpredictable;

use super::{targets::LabeledNeighbor, ties::TieRange};
use crate::{
    data::sample::{Costs, Probabilities},
    knn::{
        neighbors::TIE,
        settings::{Average, Calibrator, ClassWeights, VoteTies, Voting},
    },
};

/// Where one query's predictions go. Each candidate has a column.
pub(super) struct PredictionSlots<'a> {
    pub values: &'a mut [f64],
    /// The whole block's, in which the query's begin at `first`.
    pub probabilities: Option<&'a mut Probabilities>,
    pub first: usize,
}

#[derive(Debug, Default)]
pub(super) struct ClassVotes {
    /// For each class, its slot, or `ABSENT`.
    slot_of: Vec<u32>,
    /// Each slot's class and nearest distance, in the order in which the classes appear.
    slots: Vec<(u32, f64)>,
    /// Each neighbour's slot.
    voted: Vec<u32>,
    /// By slot: the votes of those who count in full, of those who tie, and of both together.
    full: Vec<f64>,
    tied: Vec<f64>,
    votes: Vec<f64>,
}

const ABSENT: u32 = u32::MAX;
/// A calibrated share below this part of the largest is 0. Any other then ranks above no vote at all, even once rounded.
pub const LEAST_SHARE: f64 = 1e-6;

/// The two largest votes among the neighbours counted so far.
#[derive(Debug, Default)]
struct Lead {
    counted: usize,
    slot: u32,
    first: f64,
    second: f64,
    /// The weight of the neighbours not yet counted.
    left: f64,
}

impl ClassVotes {
    /// Prepares for these neighbours.
    pub fn register(&mut self, neighbors: &[LabeledNeighbor], classes: usize) {
        self.slots.drain(..).for_each(|(class, _)| self.slot_of[class as usize] = ABSENT);
        self.slot_of.resize(classes, ABSENT);
        self.voted.clear();
        self.voted.extend(neighbors.iter().map(|neighbor| {
            let slot = &mut self.slot_of[neighbor.target as i64 as usize];
            if *slot == ABSENT {
                *slot = self.slots.len() as u32;
                self.slots.push((neighbor.target as u32, neighbor.distance));
            }
            *slot
        }));
    }

    /// The winner for each of the `cuts`, where each neighbour's weight is the same for all of them.
    pub fn cumulative(
        &mut self,
        weights: &[f64],
        cuts: &[TieRange],
        rule: VoteTies,
        columns: &[usize],
        output: &mut PredictionSlots,
    ) {
        let with_probabilities = output.probabilities.is_some();
        if self.slots.len() == 1 && !with_probabilities {
            return columns.iter().for_each(|&column| output.values[column] = f64::from(self.slots[0].0));
        }
        let mut lead = self.start(weights);
        let mut tie = (0, 0);
        let mut tied_weight = 0.0;
        for (i, (cut, &column)) in cuts.iter().zip(columns).enumerate() {
            let is_shared = cut.share < 1.0;
            let in_full = if is_shared { cut.start } else { cut.end };
            if lead.counted > in_full {
                // Ties do not chain, so a neighbour that counted in full may tie at a larger K.
                lead = self.start(weights);
            }
            self.count_up_to(in_full, weights, &mut lead);
            if is_shared && tie != (cut.start, cut.end) {
                tie = (cut.start, cut.end);
                tied_weight = self.count_tied(*cut, weights);
            }
            let share = if is_shared { cut.share } else { 0.0 };
            let margin = lead.first * (1.0 - 4.0 * TIE) - lead.second;
            if !with_probabilities && margin > share * tied_weight {
                let winner = f64::from(self.slots[lead.slot as usize].0);
                output.values[column] = winner;
                // No neighbour that is left can change it. The last one counted may yet lose part of its weight.
                if margin > lead.left + tied_weight + weights[in_full - 1] && cut.start + 1 >= in_full {
                    return columns[i..].iter().for_each(|&column| output.values[column] = winner);
                }
                continue;
            }
            self.votes.clear();
            self.votes.extend(self.full.iter().zip(&self.tied).map(|(full, tied)| full + share * tied));
            output.values[column] = self.winner(rule);
            self.write_probabilities(column, output);
        }
    }

    /// Counts the votes for one K, from the final weight of each neighbour that counts.
    pub fn count(&mut self, weights: &[f64]) {
        self.votes.clear();
        self.votes.resize(self.slots.len(), 0.0);
        self.voted.iter().zip(weights).for_each(|(&slot, weight)| self.votes[slot as usize] += weight);
    }

    /// Adds this much to a class's vote. One that no neighbour has counts as infinitely far.
    pub fn add(&mut self, class: usize, vote: f64) {
        if self.slot_of[class] == ABSENT {
            self.slot_of[class] = self.slots.len() as u32;
            self.slots.push((class as u32, f64::INFINITY));
            self.votes.push(0.0);
        }
        self.votes[self.slot_of[class] as usize] += vote;
    }

    /// Scales the counted votes to this sum. An adjustment can leave a class below 0, which counts as 0.
    pub fn scale_to(&mut self, sum: f64) {
        self.votes.iter_mut().for_each(|vote| *vote = vote.max(0.0));
        let total: f64 = self.votes.iter().sum();
        self.votes.iter_mut().for_each(|vote| *vote *= sum / total);
    }

    /// Writes the probabilities of the counted votes. What follows moves only the decision.
    pub fn write(&mut self, voting: &Voting, column: usize, output: &mut PredictionSlots) {
        self.votes.iter_mut().for_each(|vote| *vote = vote.max(0.0));
        let Some(calibrator) = &voting.calibrator else { return self.write_probabilities(column, output) };
        self.write_calibrated(calibrator, column, output);
        // Balanced weights would make much of the little that smoothing gives a very rare class.
        if voting.threshold.is_some()
            || voting.class_weights == ClassWeights::Costs
            || voting.average == Average::Median
        {
            self.smooth(calibrator);
        }
    }

    pub fn weigh_classes(&mut self, weight: impl Fn(u32) -> f64) {
        let voted = self.votes.iter_mut().zip(&self.slots).filter(|(vote, _)| **vote > 0.0);
        voted.for_each(|(vote, slot)| *vote *= weight(slot.0));
    }

    /// Gives the largest vote to the class of least expected cost, which need not be among the neighbours.
    pub fn weigh_costs(&mut self, costs: &Costs) {
        if costs.pairs.is_empty() {
            return self.weigh_classes(|class| *costs.by_class.get(class as usize).unwrap_or(&1.0));
        }
        let savings = costs.savings(&self.by_class());
        self.votes.fill(0.0);
        savings.into_iter().enumerate().for_each(|(class, saving)| self.add(class, saving));
    }

    /// The predicted class.
    pub fn decide(&mut self, voting: &Voting, positive: Option<u32>) -> f64 {
        if let Some((threshold, positive)) = voting.threshold.zip(positive) {
            let total: f64 = self.votes.iter().sum();
            if let Some(vote) = self.votes.get_mut(self.slot_of[positive as usize] as usize) {
                *vote = if *vote / total >= threshold * (1.0 - TIE) { f64::MAX } else { 0.0 };
            }
        } else if voting.average == Average::Median {
            let middle = median_classes(&self.by_class());
            self.votes
                .iter_mut()
                .zip(&self.slots)
                .for_each(|(vote, slot)| *vote = middle.contains(&(slot.0 as usize)).into());
        }
        self.winner(voting.vote_ties)
    }

    fn by_class(&self) -> Vec<f64> {
        let mut votes = vec![0.0; self.slot_of.len()];
        self.slots.iter().zip(&self.votes).for_each(|(slot, &vote)| votes[slot.0 as usize] = vote);
        votes
    }

    /// Leaves the votes as shares after temperature scaling.
    fn write_calibrated(&mut self, calibrator: &Calibrator, column: usize, output: &mut PredictionSlots) {
        let largest = self.votes.iter().fold(0.0, |top, &vote| if vote > top { vote } else { top });
        for vote in self.votes.iter_mut().filter(|vote| **vote > 0.0) {
            let scaled =
                if *vote == largest { 1.0 } else { libm::exp(libm::log(*vote / largest) / calibrator.temperature) };
            *vote = if scaled < LEAST_SHARE { 0.0 } else { scaled };
        }
        self.scale_to(1.0);
        if let Some(probabilities) = &mut output.probabilities {
            let smoothed = |share| calibrator.smoothed(share, self.slot_of.len());
            let voted = self.slots.iter().zip(&self.votes).filter(|slot| *slot.1 > 0.0);
            probabilities.set(
                output.first + column,
                voted.map(|(slot, &share)| (slot.0, smoothed(share))),
                smoothed(0.0),
            );
        }
    }

    /// Turns those shares into the probabilities of all classes.
    fn smooth(&mut self, calibrator: &Calibrator) {
        let classes = self.slot_of.len();
        (0..classes).for_each(|class| self.add(class, 0.0));
        self.votes.iter_mut().for_each(|vote| *vote = calibrator.smoothed(*vote, classes));
    }

    fn start(&mut self, weights: &[f64]) -> Lead {
        self.full.clear();
        self.full.resize(self.slots.len(), 0.0);
        self.tied.resize(self.slots.len(), 0.0);
        let (fours, rest) = weights.as_chunks::<4>();
        let left = fours.iter().map(|w| (w[0] + w[1]) + (w[2] + w[3])).sum::<f64>() + rest.iter().sum::<f64>();
        Lead { left, ..Lead::default() }
    }

    #[inline]
    fn count_up_to(&mut self, end: usize, weights: &[f64], lead: &mut Lead) {
        while lead.counted < end {
            let slot = self.voted[lead.counted];
            let weight = weights[lead.counted];
            let vote = self.full[slot as usize] + weight;
            self.full[slot as usize] = vote;
            // Votes are not negative, so their bits are in the same order, and can be picked without a branch.
            let bits = vote.to_bits();
            let first = lead.first.to_bits();
            let runner_up = select_unpredictable(slot == lead.slot, 0, bits.min(first));
            lead.second = f64::from_bits(lead.second.to_bits().max(runner_up));
            lead.slot = select_unpredictable(bits > first, slot, lead.slot);
            lead.first = f64::from_bits(bits.max(first));
            lead.left -= weight;
            lead.counted += 1;
        }
    }

    /// Returns the whole weight of the neighbours that tie.
    fn count_tied(&mut self, cut: TieRange, weights: &[f64]) -> f64 {
        self.tied.fill(0.0);
        let weights = &weights[cut.start..cut.end];
        self.voted[cut.start..].iter().zip(weights).for_each(|(&slot, weight)| self.tied[slot as usize] += weight);
        weights.iter().sum()
    }

    fn winner(&self, rule: VoteTies) -> f64 {
        let least = self.votes.iter().fold(0.0, |top, &vote| if vote > top { vote } else { top }) * (1.0 - TIE);
        let mut leading = self.slots.iter().zip(&self.votes).filter(|slot| *slot.1 >= least).map(|slot| *slot.0);
        let (first, nearest) = leading.next().unwrap_or(self.slots[0]);
        let limit = if rule == VoteTies::Nearest { nearest * (1.0 + TIE) } else { f64::INFINITY };
        f64::from(leading.take_while(|slot| slot.1 <= limit).map(|slot| slot.0).fold(first, u32::min))
    }

    fn write_probabilities(&self, column: usize, output: &mut PredictionSlots) {
        if let Some(probabilities) = &mut output.probabilities {
            let total: f64 = self.votes.iter().sum();
            let voted = self.slots.iter().zip(&self.votes).filter(|slot| *slot.1 > 0.0);
            probabilities.set(output.first + column, voted.map(|(slot, vote)| (slot.0, vote / total)), 0.0);
        }
    }
}

/// The first class at which the votes, in class order, reach a half, and the first at which they pass it.
pub fn median_classes(votes: &[f64]) -> [usize; 2] {
    let total: f64 = votes.iter().sum();
    [0.5 - TIE, 0.5 + TIE].map(|share| {
        let mut so_far = 0.0;
        let reaches = |vote: &f64| {
            so_far += vote;
            so_far >= share * total
        };
        votes.iter().position(reaches).unwrap_or(0)
    })
}
