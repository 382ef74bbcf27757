//! Counts votes for classes. Only the classes among the voters cost anything.

use std::hint::select_unpredictable;

use super::{Outcome, Voter, places::Places};
use crate::{search::TIE, settings::VoteTies};

#[derive(Debug, Default)]
pub(super) struct Count {
    /// For each class, its slot, or `ABSENT`.
    slot_of: Vec<u32>,
    /// Each slot's class and nearest distance, in the order in which the classes appear.
    slots: Vec<(u32, f64)>,
    /// Each voter's slot.
    voted: Vec<u32>,
    /// By slot: the votes of those who count in full, of those who tie, and of both together.
    full: Vec<f64>,
    tied: Vec<f64>,
    votes: Vec<f64>,
}

const ABSENT: u32 = u32::MAX;

/// The two largest votes among the voters counted so far.
#[derive(Debug, Default)]
struct Lead {
    counted: usize,
    slot: u32,
    first: f64,
    second: f64,
    /// The weight of the voters not yet counted.
    left: f64,
}

impl Count {
    pub fn new(classes: usize) -> Self {
        Self { slot_of: vec![ABSENT; classes], ..Self::default() }
    }

    /// Prepares for these voters.
    pub fn register(&mut self, voters: &[Voter]) {
        self.slots.drain(..).for_each(|(class, _)| self.slot_of[class as usize] = ABSENT);
        self.voted.clear();
        self.voted.extend(voters.iter().map(|voter| {
            let slot = &mut self.slot_of[voter.value as i64 as usize];
            if *slot == ABSENT {
                *slot = self.slots.len() as u32;
                self.slots.push((voter.value as u32, voter.distance));
            }
            *slot
        }));
    }

    /// The winner for each of the `places`, where each voter's weight is the same for all of them.
    pub fn walk(
        &mut self,
        weights: &[f64],
        places: &[Places],
        rule: VoteTies,
        outputs: &[usize],
        outcome: &mut Outcome,
    ) {
        let with_probabilities = outcome.has_probabilities();
        if self.slots.len() == 1 && !with_probabilities {
            return outputs.iter().for_each(|&output| outcome.values[output] = f64::from(self.slots[0].0));
        }
        let mut lead = self.start(weights);
        let (mut tie, mut tied_weight) = ((0, 0), 0.0);
        for (i, (place, &output)) in places.iter().zip(outputs).enumerate() {
            let is_shared = place.share < 1.0;
            let in_full = if is_shared { place.start } else { place.end };
            if lead.counted > in_full {
                // Ties do not chain, so a voter who counted in full may tie at a larger K.
                lead = self.start(weights);
            }
            self.count_up_to(in_full, weights, &mut lead);
            if is_shared && tie != (place.start, place.end) {
                tie = (place.start, place.end);
                tied_weight = self.count_tied(*place, weights);
            }
            let (share, margin) =
                (if is_shared { place.share } else { 0.0 }, lead.first * (1.0 - 4.0 * TIE) - lead.second);
            if !with_probabilities && margin > share * tied_weight {
                let winner = f64::from(self.slots[lead.slot as usize].0);
                outcome.values[output] = winner;
                // Nobody who is left can change it. The last one counted may yet lose part of a place.
                if margin > lead.left + tied_weight + weights[in_full - 1] && place.start + 1 >= in_full {
                    return outputs[i..].iter().for_each(|&output| outcome.values[output] = winner);
                }
                continue;
            }
            self.votes.clear();
            self.votes.extend(self.full.iter().zip(&self.tied).map(|(full, tied)| full + share * tied));
            self.declare(rule, output, outcome);
        }
    }

    /// The winner for one K, from the final weight of each voter that counts.
    pub fn once(&mut self, weights: &[f64], rule: VoteTies, output: usize, outcome: &mut Outcome) {
        self.votes.clear();
        self.votes.resize(self.slots.len(), 0.0);
        self.voted.iter().zip(weights).for_each(|(&slot, weight)| self.votes[slot as usize] += weight);
        // A local fit's weights can leave a class below nothing.
        self.votes.iter_mut().for_each(|vote| *vote = vote.max(0.0));
        self.declare(rule, output, outcome);
    }

    /// A class's share of the vote that [`Count::once`] last counted.
    pub fn share_of(&self, class: u32) -> f64 {
        self.votes.get(self.slot_of[class as usize] as usize).map_or(0.0, |vote| vote / self.votes.iter().sum::<f64>())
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
            let (slot, weight) = (self.voted[lead.counted], weights[lead.counted]);
            let vote = self.full[slot as usize] + weight;
            self.full[slot as usize] = vote;
            // Votes are not negative, so their bits are in the same order, and can be picked without a branch.
            let (bits, first) = (vote.to_bits(), lead.first.to_bits());
            let rival = select_unpredictable(slot == lead.slot, 0, bits.min(first));
            lead.second = f64::from_bits(lead.second.to_bits().max(rival));
            lead.slot = select_unpredictable(bits > first, slot, lead.slot);
            lead.first = f64::from_bits(bits.max(first));
            lead.left -= weight;
            lead.counted += 1;
        }
    }

    /// Returns the whole weight of the voters who tie.
    fn count_tied(&mut self, place: Places, weights: &[f64]) -> f64 {
        self.tied.fill(0.0);
        let weights = &weights[place.start..place.end];
        self.voted[place.start..].iter().zip(weights).for_each(|(&slot, weight)| self.tied[slot as usize] += weight);
        weights.iter().sum()
    }

    fn declare(&self, rule: VoteTies, output: usize, outcome: &mut Outcome) {
        let least = self.votes.iter().fold(0.0, |top, &vote| if vote > top { vote } else { top }) * (1.0 - TIE);
        let mut leading = self.slots.iter().zip(&self.votes).filter(|slot| *slot.1 >= least).map(|slot| *slot.0);
        let (first, nearest) = leading.next().unwrap_or(self.slots[0]);
        let reach = if rule == VoteTies::Nearest { nearest * (1.0 + TIE) } else { f64::INFINITY };
        outcome.values[output] =
            f64::from(leading.take_while(|slot| slot.1 <= reach).map(|slot| slot.0).fold(first, u32::min));
        if outcome.has_probabilities() {
            let total: f64 = self.votes.iter().sum();
            let voted = self.slots.iter().zip(&self.votes).filter(|slot| *slot.1 > 0.0);
            outcome.set_shares(output, voted.map(|(slot, vote)| (slot.0, vote / total)));
        }
    }
}
