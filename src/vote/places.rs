//! Who fills the K places: the voters that are closer than the K-th row, and those that tie with it.

use super::Voter;
use crate::search::TIE;

/// Voters before `start` count in full, and each of those from `start` to `end` counts `share`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Places {
    pub start: usize,
    pub end: usize,
    pub share: f64,
}

impl Places {
    /// The places for each of the rising `ks`, among voters sorted by distance that hold enough rows.
    pub fn for_each_k(voters: &[Voter], ks: &[usize], to: &mut Vec<Places>) {
        to.clear();
        let is_apart =
            |pair: &[Voter]| (pair[1].distance - pair[0].distance > TIE * pair[1].distance) & (pair[0].rows == 1);
        if voters.windows(2).fold(voters.last().is_some_and(|last| last.rows == 1), |all, pair| all & is_apart(pair)) {
            return to.extend(ks.iter().map(|&k| Places { start: k - 1, end: k, share: 1.0 }));
        }
        // Each mark is a voter's index and the rows before it. All three only move on as K rises.
        let (mut start, mut kth, mut end) = ((0, 0), (0, 0), (0, 0));
        let step = |mark: &mut (usize, usize)| *mark = (mark.0 + 1, mark.1 + voters[mark.0].rows as usize);
        to.extend(ks.iter().map(|&k| {
            if kth.1 < k {
                while kth.1 < k {
                    step(&mut kth);
                }
                let distance = voters[kth.0 - 1].distance;
                while distance - voters[start.0].distance > TIE * distance {
                    step(&mut start);
                }
                end = if kth.0 > end.0 { kth } else { end };
                while voters.get(end.0).is_some_and(|voter| voter.distance - distance <= TIE * distance) {
                    step(&mut end);
                }
            }
            let share = if k == end.1 { 1.0 } else { (k - start.1) as i64 as f64 / (end.1 - start.1) as i64 as f64 };
            Places { start: start.0, end: end.0, share }
        }));
    }
}
