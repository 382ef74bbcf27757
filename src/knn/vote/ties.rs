//! Which neighbours count for one K: those that are closer than the K-th row, and those that tie with it.

use super::targets::LabeledNeighbor;
use crate::knn::{neighbors::TIE, settings::Ties};

/// Neighbours before `start` count in full, and those from `start` to `end` tie for the places that are left.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct TieRange {
    pub start: usize,
    pub end: usize,
    /// The places that are left, over the rows that tie.
    pub share: f64,
}

impl TieRange {
    /// The cut for each of the rising `ks`, among neighbours that hold enough rows.
    pub fn for_each_k(neighbors: &[LabeledNeighbor], ks: &[usize], to: &mut Vec<TieRange>) {
        to.clear();
        let is_apart = |[a, b]: [&LabeledNeighbor; 2]| (b.distance - a.distance > TIE * b.distance) & (a.rows == 1);
        let ends_alone = neighbors.last().is_some_and(|last| last.rows == 1);
        if neighbors.windows(2).fold(ends_alone, |all, pair| all & is_apart([&pair[0], &pair[1]])) {
            return to.extend(ks.iter().map(|&k| TieRange { start: k - 1, end: k, share: 1.0 }));
        }
        // Each cursor is a neighbour's index and the rows before it. All three only move on as K rises.
        let mut start = (0, 0);
        let mut kth = (0, 0);
        let mut end = (0, 0);
        let step = |at: &mut (usize, usize)| *at = (at.0 + 1, at.1 + neighbors[at.0].rows as usize);
        to.extend(ks.iter().map(|&k| {
            if kth.1 < k {
                while kth.1 < k {
                    step(&mut kth);
                }
                let distance = neighbors[kth.0 - 1].distance;
                while distance - neighbors[start.0].distance > TIE * distance {
                    step(&mut start);
                }
                end = if kth.0 > end.0 { kth } else { end };
                while neighbors.get(end.0).is_some_and(|next| next.distance - distance <= TIE * distance) {
                    step(&mut end);
                }
            }
            let share = if k == end.1 { 1.0 } else { (k - start.1) as i64 as f64 / (end.1 - start.1) as i64 as f64 };
            TieRange { start: start.0, end: end.0, share }
        }));
    }

    /// Writes the part of each neighbour up to `end` that counts, from 0 to 1.
    pub fn counted(self, neighbors: &[LabeledNeighbor], rule: Ties, to: &mut Vec<f64>) {
        to.clear();
        to.resize(self.start, 1.0);
        if rule == Ties::Share || self.share == 1.0 {
            return to.resize(self.end, self.share);
        }
        let tied = &neighbors[self.start..self.end];
        let mut positions: Vec<u32> = tied.iter().map(|neighbor| neighbor.position).collect();
        let left = (self.share * tied.len() as f64).round() as usize;
        let last = *positions.select_nth_unstable(left - 1).1;
        to.extend(tied.iter().map(|neighbor| f64::from(u8::from(neighbor.position <= last))));
    }
}

/// How many of the first neighbours tie with the very first.
pub(super) fn tied_with_first(distances: impl IntoIterator<Item = f64>) -> usize {
    let mut distances = distances.into_iter();
    distances.next().map_or(0, |first| 1 + distances.take_while(|distance| distance - first <= TIE * first).count())
}
