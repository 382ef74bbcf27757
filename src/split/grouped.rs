//! Random splits that keep groups whole, and are as even as the groups allow.
//!
//! Groups are placed one at a time, large ones first. Each goes to the part with room for it where it
//! adds least to the chi-square distance from an even split, in rows and in each class.

use std::cmp::Reverse;

use super::shuffled::{Strata, tally};
use crate::basics::Random;

/// The same groups, numbered from 0 in order of first appearance, and how many there are.
pub(super) fn renumber(groups: impl IntoIterator<Item = u32>) -> (Vec<u32>, usize) {
    let mut numbers = foldhash::HashMap::default();
    let number = |group| {
        let next = numbers.len() as u32;
        *numbers.entry(group).or_insert(next)
    };
    let renumbered = groups.into_iter().map(number).collect();
    (renumbered, numbers.len())
}

/// Groups of rows, and the classes in each.
pub(super) struct Groups<'a> {
    of_row: &'a [u32],
    sizes: Vec<usize>,
    /// The stratum of every row, group by group, in rising order within each.
    strata: Vec<u32>,
    starts: Vec<usize>,
    stratum_sizes: &'a [usize],
}

impl<'a> Groups<'a> {
    /// `of_row` numbers the groups from 0, leaving none out.
    pub fn new(of_row: &'a [u32], strata: &'a Strata) -> Self {
        let sizes = tally(of_row);
        let mut starts: Vec<usize> =
            sizes.iter().scan(0, |end, size| Some(*end + size).inspect(|e| *end = *e)).collect();
        let mut sorted = vec![0; of_row.len()];
        for (row, &group) in of_row.iter().enumerate() {
            starts[group as usize] -= 1;
            sorted[starts[group as usize]] = strata.of(row) as u32;
        }
        for (&start, &size) in starts.iter().zip(&sizes) {
            sorted[start..start + size].sort_unstable();
        }
        Self { of_row, sizes, strata: sorted, starts, stratum_sizes: &strata.sizes }
    }

    /// A part for each row, where part `p` should get about `wanted[p]` rows. There must be a group
    /// for every part; none is left empty.
    pub fn place(&self, wanted: &[f64], random: &mut Random) -> Vec<u32> {
        let mut order: Vec<u32> = (0..self.sizes.len() as u32).collect();
        random.shuffle(&mut order);
        // Groups of like size stay in random order, so that every seed gives another split.
        order.sort_by_key(|&group| Reverse(self.sizes[group as usize].ilog2()));

        let mut parts = Parts::new(wanted, self.stratum_sizes);
        let mut part_of = vec![0; order.len()];
        for (placed, &group) in order.iter().enumerate() {
            let group = group as usize;
            let strata = &self.strata[self.starts[group]..][..self.sizes[group]];
            part_of[group] = parts.add(strata, order.len() - placed) as u32;
        }
        self.of_row.iter().map(|&group| part_of[group as usize]).collect()
    }
}

/// What the parts hold so far.
struct Parts<'a> {
    wanted: &'a [f64],
    stratum_sizes: &'a [usize],
    all_rows: f64,
    rows: Vec<f64>,
    /// By stratum, then part.
    stratum_rows: Vec<f64>,
    empty: usize,
    costs: Vec<f64>,
}

impl<'a> Parts<'a> {
    fn new(wanted: &'a [f64], stratum_sizes: &'a [usize]) -> Self {
        let parts = wanted.len();
        Self {
            wanted,
            stratum_sizes,
            all_rows: wanted.iter().sum(),
            rows: vec![0.0; parts],
            stratum_rows: vec![0.0; parts * stratum_sizes.len()],
            empty: parts,
            costs: vec![0.0; parts],
        }
    }

    /// Puts a group, one of `unplaced` that are left, in its best part.
    fn add(&mut self, strata: &[u32], unplaced: usize) -> usize {
        let (parts, size) = (self.wanted.len(), strata.len() as f64);
        let runs = || strata.chunk_by(|a, b| a == b).map(|run| (run[0] as usize, run.len() as f64));
        for (cost, rows) in self.costs.iter_mut().zip(&self.rows) {
            *cost = (2.0 * rows + size) * size / self.all_rows;
        }
        for (stratum, count) in runs() {
            let weight = count / self.stratum_sizes[stratum] as f64;
            for (cost, rows) in self.costs.iter_mut().zip(&self.stratum_rows[stratum * parts..]) {
                *cost += (2.0 * rows + count) * weight;
            }
        }

        let (mut best, mut least) = (0, (f64::INFINITY, f64::INFINITY));
        for part in (0..parts).filter(|&part| unplaced > self.empty || self.rows[part] == 0.0) {
            let overflow = (self.rows[part] + size / 2.0 - self.wanted[part]).max(0.0);
            let harm = (overflow, self.costs[part] / self.wanted[part]);
            if harm < least {
                (best, least) = (part, harm);
            }
        }

        self.empty -= usize::from(self.rows[best] == 0.0);
        self.rows[best] += size;
        runs().for_each(|(stratum, count)| self.stratum_rows[stratum * parts + best] += count);
        best
    }
}
