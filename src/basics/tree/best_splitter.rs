//! Finds a column's best cut from a histogram of its bins.

use std::iter::successors;

use super::{Example, NOT_ALLOWED, Node, ROWS, SUMS, Splitter, add, plus};
use crate::basics::Random;

const BINS: usize = 256;
const LAST: usize = BINS - 1;

/// A bit for each bin.
type BinSet = [u64; BINS / 64];

pub struct BestSplitter {
    /// By column and then row.
    bins: Vec<Vec<u8>>,
    /// With one or two outputs, each bin's totals. All 0 between uses.
    histogram: Box<[[f64; 4]; BINS]>,
    /// With more, a bin's examples are a linked list instead: its last, and the one before each.
    lasts: Box<[Option<u32>; BINS]>,
    earlier: Vec<Option<u32>>,
    /// The totals on the left of a cut.
    left: Vec<f64>,
}

impl BestSplitter {
    /// The first `train` rows of the columns are the training rows, and the rest are queries. None is NaN.
    pub fn new(columns: &[Vec<f64>], train: usize) -> Self {
        Self {
            bins: columns.iter().map(|column| binned(column, train)).collect(),
            histogram: Box::new([[0.0; 4]; BINS]),
            lasts: Box::new([None; BINS]),
            earlier: vec![None; train],
            left: Vec::new(),
        }
    }

    /// Puts the examples in their bins, and returns those that hold any.
    #[inline(always)]
    fn fill(&mut self, column: usize, examples: &[Example], outputs: usize) -> BinSet {
        let Self { bins, histogram, lasts, earlier, .. } = self;
        let bins = &bins[column][..];
        let is_small = examples.len() < BINS;
        let mut filled = BinSet::default();
        let mut has_last = false;
        for (i, example) in examples.iter().enumerate() {
            let bin = usize::from(bins[example.row as usize]);
            // No cut needs the last bin's totals, and most rows of an indicator are there.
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
        if !is_small {
            for bin in 0..LAST {
                filled[bin / 64] |= u64::from(histogram[bin][ROWS] > 0.0 || lasts[bin].is_some()) << (bin % 64);
            }
        }
        filled[LAST / 64] |= u64::from(has_last) << (LAST % 64);
        filled
    }

    /// Moves one bin after another to the left side. Only those that hold rows are visited, which keeps small nodes cheap.
    #[inline(always)]
    fn best_cut(&mut self, column: usize, node: &Node, outputs: usize) -> Option<(u8, f64)> {
        let filled = self.fill(column, node.examples, outputs);
        let Self { histogram, lasts, earlier, left, .. } = self;
        let mut few = [0.0; 4];
        let left = if outputs <= 2 {
            &mut few[..SUMS + outputs]
        } else {
            left.clear();
            left.resize(SUMS + outputs, 0.0);
            left
        };
        let mut squares = [0.0, node.squares];
        let mut previous = 0;
        let mut best = (0, NOT_ALLOWED);
        for (word, mut bits) in filled.into_iter().enumerate() {
            while bits != 0 {
                let bin = 64 * word + bits.trailing_zeros() as usize;
                bits &= bits - 1;
                let score = node.score(left, squares);
                if score > best.1 {
                    best = (((previous + bin - 1) / 2) as u8, score);
                }
                if outputs <= 2 {
                    left.iter_mut().zip(std::mem::take(&mut histogram[bin])).for_each(|(sum, it)| *sum += it);
                    squares = node.squares_by_side(left);
                } else {
                    // Each example changes one term of each sum of squares, however many classes there are.
                    for i in successors(lasts[bin].take(), |&i| earlier[i as usize]) {
                        let example = &node.examples[i as usize];
                        let on_left = left[SUMS + example.output as usize];
                        let on_right = node.totals[SUMS + example.output as usize] - on_left;
                        squares[0] += example.value * (example.value + 2.0 * on_left);
                        squares[1] += example.value * (example.value - 2.0 * on_right);
                        add(left, example);
                    }
                }
                previous = bin;
            }
        }
        (filled.iter().map(|bits| bits.count_ones()).sum::<u32>() > 1).then_some(best)
    }
}

impl Splitter for BestSplitter {
    /// The last bin that goes left.
    type Cut = u8;

    fn columns(&self) -> usize {
        self.bins.len()
    }

    fn propose(&mut self, column: usize, node: &Node, _: &mut Random) -> Option<(u8, f64)> {
        // A known number of outputs lets the compiler unroll the loops over them.
        match node.totals.len() - SUMS {
            1 => self.best_cut(column, node, 1),
            2 => self.best_cut(column, node, 2),
            outputs => self.best_cut(column, node, outputs),
        }
    }

    #[inline]
    fn goes_left(&self, column: usize, cut: u8, row: u32) -> bool {
        self.bins[column][row as usize] <= cut
    }
}

/// Each value's bin, falling: one for each distinct value among the first `train`, or else for each of their quantiles.
fn binned(column: &[f64], train: usize) -> Vec<u8> {
    let mut ascending = column[..train].to_vec();
    ascending.sort_unstable_by(f64::total_cmp);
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
