//! The general vote: each voter is weighed for one K, and predictions are made from those weights.

use super::{
    Context, Detail, Outcome, Voter,
    classes::Count,
    kernels::Kernel,
    local_fit::LocalFit,
    places::Places,
    values::Values,
    weights::{counted, full_weights},
};
use crate::{
    search::TIE,
    settings::{Adjustment, ClassWeights, Ties, Voting, Weights},
};

/// Weighs one query's voters. It keeps its working memory.
#[derive(Debug, Default)]
pub(super) struct Scales {
    pub weights: Vec<f64>,
    full: Vec<f64>,
    fit: LocalFit,
}

/// One way to weigh voters, and the predictions that share it.
#[derive(Debug)]
pub(super) struct Weighing {
    pub k: usize,
    pub voting: Voting,
    kernel: Option<Kernel>,
    /// Each prediction's voting, and where it goes in the outcome.
    outputs: Vec<(Voting, usize)>,
}

impl Weighing {
    pub fn new(k: usize, voting: Voting, dimensions: usize) -> Self {
        Self { k, voting, kernel: Kernel::new(voting.weights, k, dimensions), outputs: Vec::new() }
    }

    fn serves(&self, k: usize, voting: &Voting) -> bool {
        let key = |v: &Voting| (v.weights, v.ties, v.class_weights, v.adjustment);
        self.k == k && key(&self.voting) == key(voting)
    }
}

impl Scales {
    /// Prepares for other voters.
    pub fn clear(&mut self) {
        self.fit.clear();
    }

    /// Sets the say of each voter up to `places.end`. They sum to 1.
    pub fn weigh(&mut self, how: &Weighing, (voters, detail): (&[Voter], Detail), places: Places, context: &Context) {
        let Self { weights, full, fit } = self;
        let (voting, placed) = (&how.voting, &voters[..places.end]);
        counted(voters, places, voting.ties, weights);
        full_weights(placed, if how.kernel.is_some() { Weights::Uniform } else { voting.weights }, full);
        weights.iter_mut().zip(&*full).for_each(|(part, full)| *part *= full);
        if let Some(kernel) = &how.kernel {
            full.clone_from(weights);
            kernel.apply(voters, places, weights);
            if weights.iter().all(|&weight| weight == 0.0) {
                std::mem::swap(weights, full);
            }
        }
        if voting.class_weights == ClassWeights::Balanced {
            weights
                .iter_mut()
                .zip(placed)
                .for_each(|(weight, voter)| *weight /= (context.class_size)(voter.value as u32));
        }
        if voting.adjustment != Adjustment::None {
            if fit.offsets.rows == 0 {
                (context.offsets)(detail, voters, &mut fit.offsets);
            }
            fit.adjust(voting.adjustment, how.k, weights);
        }
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
    }
}

/// Makes the predictions that no single walk can serve.
#[derive(Debug, Default)]
pub(super) struct Panel {
    /// Those of one detail are together, by rising K.
    sittings: Vec<Sitting>,
    values: Values,
}

#[derive(Debug)]
struct Sitting {
    detail: Detail,
    ks: Vec<usize>,
    weighings: Vec<Weighing>,
}

/// The working memory that a panel borrows from its election.
pub(super) struct Desk<'a> {
    pub count: Option<&'a mut Count>,
    pub voters: &'a mut Vec<Voter>,
    pub places: &'a mut Vec<Places>,
    pub scales: &'a mut Scales,
    pub outcome: &'a mut Outcome,
}

impl Panel {
    /// Adds a prediction, whose K is no smaller than any before it.
    pub fn add(&mut self, weighing: Weighing, detail: Detail, output: usize) {
        let (k, voting) = (weighing.k, weighing.voting);
        let at = self.sittings.iter().position(|sitting| sitting.detail == detail).unwrap_or_else(|| {
            self.sittings.push(Sitting { detail, ks: Vec::new(), weighings: Vec::new() });
            self.sittings.len() - 1
        });
        let Sitting { ks, weighings, .. } = &mut self.sittings[at];
        let at = weighings.iter().rposition(|other| other.serves(k, &voting)).unwrap_or_else(|| {
            ks.push(k);
            weighings.push(weighing);
            weighings.len() - 1
        });
        weighings[at].outputs.push((voting, output));
    }

    pub fn is_empty(&self) -> bool {
        self.sittings.is_empty()
    }

    pub fn hold(&mut self, gather: &dyn Fn(Detail, &mut Vec<Voter>), context: &Context, desk: Desk) {
        let Desk { mut count, voters, places, scales, outcome } = desk;
        for Sitting { detail, ks, weighings } in &self.sittings {
            voters.clear();
            gather(*detail, voters);
            count.iter_mut().for_each(|count| count.register(voters));
            scales.clear();
            self.values.clear();
            Places::for_each_k(voters, ks, places);
            for (weighing, &place) in weighings.iter().zip(&*places) {
                scales.weigh(weighing, (voters, *detail), place, context);
                for &(ref voting, output) in &weighing.outputs {
                    let Some(count) = &mut count else {
                        outcome.values[output] = self.values.combine(voters, &scales.weights, voting);
                        continue;
                    };
                    count.once(&scales.weights, voting.vote_ties, output, outcome);
                    if let Some((threshold, positive)) = voting.threshold.zip(context.positive) {
                        let wins = count.share_of(positive) >= threshold * (1.0 - TIE);
                        outcome.values[output] = f64::from(if wins { positive } else { 1 - positive });
                    }
                }
            }
        }
    }
}

/// Whether one walk over the neighbours serves every K of this voting.
pub(super) fn can_walk(voting: &Voting) -> bool {
    let Voting { weights, ties, vote_ties, .. } = *voting;
    matches!(weights, Weights::Uniform | Weights::Distance | Weights::InverseSquare)
        && *voting == Voting { weights, ties, vote_ties, ..Voting::default() }
}

/// How finely a panel must tell voters apart, when no K is above `largest_k`.
pub(super) fn detail_for(voting: &Voting, largest_k: usize, classes: usize) -> Detail {
    match voting.ties {
        // One more shows whether the (K+1)-th row ties with the K-th.
        Ties::RowOrder => Detail::Rows(largest_k + 1),
        // The mean of equal rows' targets gives neither their median nor their logarithms.
        Ties::Share if classes == 0 => Detail::Rows(usize::MAX),
        Ties::Share => Detail::Totals,
    }
}
