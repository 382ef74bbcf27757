//! Random splits that keep groups whole, and are as even as the groups allow.
//!
//! Groups are placed one at a time, large ones first. Each goes to the part with room for it where it
//! adds least to the chi-square distance from an even split, in rows and in each class.

use super::shuffled::{Strata, counts_of};
use crate::{
    basics::Random,
    data::sample::{first_rows, gather},
};

/// The same groups, numbered from 0 in order of first appearance, and how many there are.
pub(super) fn renumber(mut groups: Vec<u32>) -> (Vec<u32>, usize) {
    let mut numbers = vec![u32::MAX; groups.iter().max().map_or(0, |&last| last as usize + 1)];
    let mut count = 0;
    for group in &mut groups {
        let number = &mut numbers[*group as usize];
        if *number == u32::MAX {
            *number = count;
            count += 1;
        }
        *group = *number;
    }
    (groups, count as usize)
}

/// The smallest groups that hold both rows of each pair, numbered from 0 in order of first appearance.
pub fn connected(rows: usize, pairs: impl IntoIterator<Item = [u32; 2]>) -> Vec<u32> {
    fn root(parents: &mut [u32], mut row: u32) -> u32 {
        while parents[row as usize] != row {
            parents[row as usize] = parents[parents[row as usize] as usize];
            row = parents[row as usize];
        }
        row
    }
    let mut parents: Vec<u32> = (0..rows as u32).collect();
    for pair in pairs {
        let [first, second] = pair.map(|row| root(&mut parents, row));
        parents[second as usize] = first;
    }
    renumber((0..rows as u32).map(|row| root(&mut parents, row)).collect()).0
}

/// The smallest groups that divide no group of either kind.
pub fn joined(groups: &[u32], others: Option<&[u32]>) -> Vec<u32> {
    let pairs = |groups: &[u32]| {
        let firsts = first_rows(groups);
        (0..).zip(groups).map(|(row, &group)| [firsts[group as usize], row]).collect::<Vec<_>>()
    };
    connected(groups.len(), [Some(groups), others].into_iter().flatten().flat_map(pairs))
}

/// Groups of rows, and the classes in each.
pub(super) struct Groups<'a> {
    of_row: &'a [u32],
    groups: Vec<Group>,
    /// The stratum of every row, group by group, in rising order within each.
    strata: Vec<u32>,
    stratum_sizes: &'a [usize],
}

#[derive(Clone, Copy)]
struct Group {
    number: u32,
    size: u32,
    /// Where its rows start in [`Groups::strata`].
    start: u32,
    /// Its first row's stratum: for a group of one, all that there is to look up.
    first: u32,
}

impl<'a> Groups<'a> {
    /// `of_row` numbers the groups from 0, leaving none out.
    pub fn new(of_row: &'a [u32], strata: &'a Strata) -> Self {
        let mut end = 0;
        let group = |(number, size): (u32, usize)| {
            end += size as u32;
            Group { number, size: size as u32, start: end, first: 0 }
        };
        let mut groups: Vec<Group> = (0..).zip(counts_of(of_row)).map(group).collect();
        let mut sorted = vec![0; of_row.len()];
        for (row, &number) in of_row.iter().enumerate() {
            let group = &mut groups[number as usize];
            group.start -= 1;
            group.first = strata.of(row) as u32;
            sorted[group.start as usize] = group.first;
        }
        groups.iter().for_each(|group| sorted[group.start as usize..][..group.size as usize].sort_unstable());
        Self { of_row, groups, strata: sorted, stratum_sizes: &strata.sizes }
    }

    /// A part for each row, where part `p` should get about `wanted[p]` rows. There must be a group
    /// for every part; none is left empty.
    pub fn assign(&self, wanted: &[f64], random: &mut Random) -> Vec<u32> {
        let mut order = self.groups.clone();
        random.shuffle(&mut order);
        // Groups of like size stay in random order, so that every seed gives another split.
        order.sort_by_key(|group| std::cmp::Reverse(group.size.ilog2()));

        let mut parts = Parts::new(wanted, self.stratum_sizes);
        let mut part_of = vec![0; order.len()];
        for (placed, group) in order.iter().enumerate() {
            let strata = match group.size {
                1 => std::slice::from_ref(&group.first),
                size => &self.strata[group.start as usize..][..size as usize],
            };
            part_of[group.number as usize] = parts.add(strata, order.len() - placed) as u32;
        }
        gather(&part_of, self.of_row)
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
        let parts = self.wanted.len();
        let size = strata.len() as f64;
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

        let mut best = 0;
        let mut least = (f64::INFINITY, f64::INFINITY);
        for part in (0..parts).filter(|&part| unplaced > self.empty || self.rows[part] == 0.0) {
            let overflow = (self.rows[part] + size / 2.0 - self.wanted[part]).max(0.0);
            let cost = (overflow, self.costs[part] / self.wanted[part]);
            if cost < least {
                best = part;
                least = cost;
            }
        }

        self.empty -= usize::from(self.rows[best] == 0.0);
        self.rows[best] += size;
        runs().for_each(|(stratum, count)| self.stratum_rows[stratum * parts + best] += count);
        best
    }
}
