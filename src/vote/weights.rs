//! How much say each voter has.

use super::{Voter, places::Places};
use crate::settings::{Ties, Weights};

/// Each voter's say if it counts in full. It is the same for every K, so one walk serves them all.
pub(super) fn full_weights(voters: &[Voter], weights: Weights, to: &mut Vec<f64>) {
    to.clear();
    let nearest = voters[0].distance;
    match weights {
        Weights::Uniform => to.extend(voters.iter().map(|voter| f64::from(voter.rows))),
        _ if nearest == 0.0 => {
            to.extend(voters.iter().map(|v| if v.distance == 0.0 { f64::from(v.rows) } else { 0.0 }))
        }
        // Relative to the nearest, so that no weight overflows.
        Weights::InverseSquare => to.extend(voters.iter().map(|voter| {
            let part = nearest / voter.distance;
            f64::from(voter.rows) * part * part
        })),
        _ => to.extend(voters.iter().map(|voter| f64::from(voter.rows) * (nearest / voter.distance))),
    }
}

/// For one K: the part of each voter up to `places.end` that counts, from 0 to 1.
pub(super) fn counted(voters: &[Voter], places: Places, ties: Ties, to: &mut Vec<f64>) {
    to.clear();
    to.resize(places.start, 1.0);
    let tied = &voters[places.start..places.end];
    if ties == Ties::Share || places.share == 1.0 {
        return to.resize(places.end, places.share);
    }
    let mut positions: Vec<u32> = tied.iter().map(|voter| voter.position).collect();
    let left = (places.share * tied.len() as f64).round() as usize;
    let last = *positions.select_nth_unstable(left - 1).1;
    to.extend(tied.iter().map(|voter| f64::from(u8::from(voter.position <= last))));
}
