//! One decision tree on binned columns, for the forest and for boosting.
//!
//! No tree is stored: the queries go down it with the training rows as it grows.

use std::{collections::BinaryHeap, iter::successors, ops::Range};

use super::problem::Problem;
use crate::{
    assess::stats::sorted,
    basics::{Random, algebra::dot},
};

const BINS: usize = 256;
const LAST: usize = BINS - 1;

/// A training row. It adds `value` to the sum of one output; a leaf predicts each sum over the total weight.
#[derive(Debug, Clone, Copy)]
pub struct Example {
    pub row: u32,
    pub output: u32,
    pub value: f64,
    pub weight: f64,
}

pub struct Limits {
    pub most_leaves: usize,
    pub smallest_leaf: usize,
    /// The columns that each split tries, of those that vary.
    pub columns: usize,
    /// What is added to a leaf's weight.
    pub penalty: f64,
}

pub struct Grower {
    bins: Vec<Vec<u8>>,
    outputs: usize,
    limits: Limits,
    pub random: Random,
    order: Vec<usize>,
    /// For each bin its rows, its weight and the sums of the first two outputs. All 0 between uses.
    histogram: Vec<[f64; 4]>,
    /// With more outputs, a bin's examples are a linked list instead: its last, and the one before each.
    lasts: Vec<Option<u32>>,
    earlier: Vec<Option<u32>>,
    /// The rows, the weight and each output's sum for a whole node, and for the left side of a split.
    total: Vec<f64>,
    left: Vec<f64>,
}

/// A gain in the order of its bits, a column, and the last bin that goes left.
type Split = (u64, usize, u8);

impl Grower {
    pub fn new(problem: &Problem, outputs: usize, limits: Limits) -> Self {
        let bins: Vec<_> = problem.columns.iter().map(|column| binned(column, problem.targets.len())).collect();
        let (order, random) = ((0..bins.len()).collect(), Random::new(problem.seed, "trees"));
        let (histogram, lasts, earlier) = (vec![[0.0; 4]; BINS], vec![None; BINS], vec![None; problem.targets.len()]);
        let (total, left) = (vec![0.0; outputs + 2], vec![0.0; outputs + 2]);
        Self { bins, outputs, limits, random, order, histogram, lasts, earlier, total, left }
    }

    /// Grows a tree, the best split first, and calls `leaf` with each leaf's examples, queries and prediction.
    pub fn grow(
        &mut self,
        examples: &mut [Example],
        queries: &mut [u32],
        mut leaf: impl FnMut(&[Example], &[u32], &[f64]),
    ) {
        let mut nodes: Vec<(Range<usize>, Range<usize>)> = vec![(0..examples.len(), 0..queries.len())];
        let (mut open, mut leaves) = (BinaryHeap::from([(self.best_split(examples), 0)]), 1);
        while let Some((split, node)) = open.pop() {
            let (own, asked) = nodes[node].clone();
            let Some((_, column, last)) = split.filter(|_| leaves < self.limits.most_leaves) else {
                self.add_up(&examples[own.clone()]);
                let weight = self.total[1] + self.limits.penalty;
                self.total.iter_mut().for_each(|sum| *sum /= weight);
                leaf(&examples[own], &queries[asked], &self.total[2..]);
                continue;
            };
            let goes_left = |row: u32| self.bins[column][row as usize] <= last;
            let cut = own.start + partition(&mut examples[own.clone()], |example| goes_left(example.row));
            let asked_cut = asked.start + partition(&mut queries[asked.clone()], goes_left);
            leaves += 1;
            for child in [(own.start..cut, asked.start..asked_cut), (cut..own.end, asked_cut..asked.end)] {
                open.push((self.best_split(&examples[child.0.clone()]), nodes.len()));
                nodes.push(child);
            }
        }
    }

    fn add_up(&mut self, examples: &[Example]) {
        if self.outputs > 2 {
            self.total.fill(0.0);
            return examples.iter().for_each(|example| add(&mut self.total, example));
        }
        let total = examples.iter().fold([0.0; 4], |total, example| plus(total, example, 2));
        self.total.copy_from_slice(&total[..self.outputs + 2]);
    }

    /// The split that lowers the squared error most, which for class indicators is the Gini impurity.
    fn best_split(&mut self, examples: &[Example]) -> Option<Split> {
        let mean = |example: &Example| (example.output, example.value / example.weight);
        if examples.len() < 2 * self.limits.smallest_leaf || examples.iter().all(|it| mean(it) == mean(&examples[0])) {
            return None;
        }
        self.add_up(examples);
        // A known number of outputs lets the compiler unroll the loops over them.
        match self.outputs {
            1 => self.scan(examples, 1),
            2 => self.scan(examples, 2),
            outputs => self.scan(examples, outputs),
        }
    }

    #[inline(always)]
    fn scan(&mut self, examples: &[Example], outputs: usize) -> Option<Split> {
        let Self { bins, limits, random, order, histogram, lasts, earlier, total, left, .. } = self;
        let (stride, least, penalty) = (outputs + 2, limits.smallest_leaf as f64, limits.penalty);
        let (histogram, total, left) = (&mut histogram[..BINS], &total[..stride], &mut left[..stride]);
        let all_squares = dot(&total[2..], &total[2..]);
        let (mut best, mut best_score, mut tried) = (None, -1.0, 0);
        for place in 0..order.len() {
            let drawn = place + random.below(order.len() - place);
            order.swap(place, drawn);
            let (column, mut filled) = (&bins[order[place]][..], [0u64; BINS / 64]);
            let (is_small, mut has_last) = (examples.len() < BINS, false);
            for (i, example) in examples.iter().enumerate() {
                let bin = usize::from(column[example.row as usize]);
                // No split needs the last bin's sums, and most rows of an indicator are there.
                if bin == LAST {
                    has_last = true;
                    continue;
                }
                if is_small {
                    filled[bin / 64] |= 1 << (bin % 64);
                }
                match outputs {
                    1 | 2 => histogram[bin] = plus(histogram[bin], example, outputs),
                    _ => earlier[i] = lasts[bin].replace(i as u32),
                }
            }
            for bin in 0..if is_small { 0 } else { LAST } {
                filled[bin / 64] |= u64::from(histogram[bin][0] > 0.0 || lasts[bin].is_some()) << (bin % 64);
            }
            filled[LAST / 64] |= u64::from(has_last) << (LAST % 64);
            // Only the bins that hold rows are visited, which keeps small nodes cheap.
            left.fill(0.0);
            let (mut before, mut on_left, mut on_right) = (0, 0.0, all_squares);
            for (word, mut bits) in filled.into_iter().enumerate() {
                while bits != 0 {
                    let bin = 64 * word + bits.trailing_zeros() as usize;
                    bits &= bits - 1;
                    if left[0] >= least && total[0] - left[0] >= least {
                        let score = on_left / (left[1] + penalty) + on_right / (total[1] - left[1] + penalty);
                        if score > best_score {
                            (best, best_score) = (Some((order[place], ((before + bin - 1) / 2) as u8)), score);
                        }
                    }
                    if outputs <= 2 {
                        left.iter_mut().zip(std::mem::take(&mut histogram[bin])).for_each(|(sum, it)| *sum += it);
                        let squares = |(a, b): (f64, f64), (l, t): (&f64, &f64)| (a + l * l, b + (t - l) * (t - l));
                        (on_left, on_right) = left[2..].iter().zip(&total[2..]).fold((0.0, 0.0), squares);
                    } else {
                        // Each example changes one term of each sum of squares, however many classes there are.
                        for i in successors(lasts[bin].take(), |&i| earlier[i as usize]) {
                            let example @ &Example { output, value, .. } = &examples[i as usize];
                            let (l, t) = (left[2 + output as usize], total[2 + output as usize]);
                            on_left += value * (value + 2.0 * l);
                            on_right += value * (value - 2.0 * (t - l));
                            add(left, example);
                        }
                    }
                    before = bin;
                }
            }
            tried += usize::from(filled.iter().map(|bits| bits.count_ones()).sum::<u32>() > 1);
            if tried == limits.columns {
                break;
            }
        }
        let gain = best_score - all_squares / (total[1] + penalty);
        best.map(|(column, last)| (gain.max(0.0).to_bits(), column, last))
    }
}

#[inline]
fn add(sums: &mut [f64], example: &Example) {
    sums[2 + example.output as usize] += example.value;
    sums[1] += example.weight;
    sums[0] += 1.0;
}

/// The same for one or two outputs, without an index, so that the sums can stay in vectors.
#[inline(always)]
fn plus([rows, weight, first, second]: [f64; 4], example: &Example, outputs: usize) -> [f64; 4] {
    let of_second = if outputs == 1 { 0.0 } else { example.value * f64::from(example.output) };
    [rows + 1.0, weight + example.weight, first + (example.value - of_second), second + of_second]
}

/// Moves the items that go left to the front, and counts them.
fn partition<T: Copy>(items: &mut [T], goes_left: impl Fn(T) -> bool) -> usize {
    let mut count = 0;
    for i in 0..items.len() {
        let is_left = goes_left(items[i]);
        items.swap(count, i);
        count += usize::from(is_left);
    }
    count
}

/// Each value's bin, falling: one for each distinct value among the first `train`, or else for each of their quantiles.
fn binned(column: &[f64], train: usize) -> Vec<u8> {
    let mut ascending = sorted(column[..train].iter().copied());
    if ascending.chunk_by(|a, b| a == b).count() <= BINS {
        ascending.dedup();
    }
    let edge = |bin: usize| {
        Some(bin * ascending.len() / BINS).filter(|&i| i > 0).map(|i| ascending[i - 1].midpoint(ascending[i]))
    };
    let mut edges: Vec<f64> = (1..BINS).filter_map(edge).collect();
    edges.dedup();
    column.iter().map(|&value| (LAST - edges.partition_point(|&edge| edge < value)) as u8).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stump_loses_no_more_than_any_other_cut() {
        let squared_error = |side: &[&Example]| {
            let of_output = |output: u32| {
                let value = |example: &&Example| if example.output == output { example.value } else { 0.0 };
                let mean = side.iter().map(value).sum::<f64>() / side.len() as f64;
                side.iter().map(|example| (value(example) - mean).powi(2)).sum::<f64>()
            };
            (0..3).map(of_output).sum::<f64>()
        };
        for seed in 0..30 {
            let mut random = Random::new(seed, "stump");
            let rows = if seed % 2 == 0 { 150 } else { 300 };
            let columns = [2, 7, 200].map(|values| (0..rows).map(|_| random.below(values) as f64).collect()).to_vec();
            let problem = Problem {
                columns,
                rows,
                targets: vec![0.0; rows],
                classes: 3,
                loss: super::super::problem::Loss::CrossEntropy,
                seed,
            };
            let example = |row| Example { row, output: random.below(3) as u32, value: random.normal(), weight: 1.0 };
            let examples: Vec<_> = (0..rows as u32).map(example).collect();
            let of_cut = |column: &[f64], cut: f64| {
                let (left, right): (Vec<_>, Vec<_>) = examples.iter().partition(|it| column[it.row as usize] <= cut);
                if left.len().min(right.len()) < 5 {
                    f64::INFINITY
                } else {
                    squared_error(&left) + squared_error(&right)
                }
            };
            let cuts = problem.columns.iter().flat_map(|column| column.iter().map(|&cut| of_cut(column, cut)));

            let (limits, mut found) = (Limits { most_leaves: 2, smallest_leaf: 5, columns: 3, penalty: 0.0 }, 0.0);
            Grower::new(&problem, 3, limits).grow(&mut examples.clone(), &mut [], |leaf, _, _| {
                found += squared_error(&leaf.iter().collect::<Vec<_>>());
            });
            assert!((found - cuts.fold(f64::INFINITY, f64::min)).abs() < 1e-9, "seed {seed}");
        }
    }
}
