//! Finds a column's best cut from a histogram of its bins.

use std::{iter::successors, sync::Arc};

use super::{Example, NOT_ALLOWED, Node, ROWS, SUMS, Splitter, add, sum, terms_of};
use crate::basics::{Random, algebra::with_wide_vectors};

const BINS: usize = 256;
const LAST: usize = BINS - 1;
/// The bin of an indicator's higher value.
const ONE: u8 = LAST as u8 - 1;

/// A bit for each bin.
type BinSet = [u64; BINS / 64];

/// The columns in bins.
struct Binned {
    /// By column and then row.
    bins: Vec<Vec<u8>>,
    /// Whether a column has only two bins. A row is 0 in most of those, so they are summed row by row, all at once.
    is_indicator: Vec<bool>,
    /// For each training row, the indicators in which it has the higher value.
    ones: Vec<Box<[u32]>>,
}

/// Clones share the columns.
#[derive(Clone)]
pub struct BestSplitter {
    binned: Arc<Binned>,
    /// With one or two outputs: what each of the node's examples adds to totals, and the totals of each indicator's ones.
    terms: Vec<[f64; 4]>,
    of_ones: Vec<[f64; 4]>,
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
        let bins: Vec<Vec<u8>> = columns.iter().map(|column| binned(column, train)).collect();
        let is_indicator: Vec<bool> = bins.iter().map(|bins| bins.iter().all(|&bin| bin >= ONE)).collect();
        let indicators: Vec<u32> = (0..bins.len() as u32).filter(|&j| is_indicator[j as usize]).collect();
        let ones_of = |row: usize| indicators.iter().copied().filter(|&j| bins[j as usize][row] == ONE).collect();
        let ones = (0..if indicators.is_empty() { 0 } else { train }).map(ones_of).collect();
        Self {
            binned: Arc::new(Binned { bins, is_indicator, ones }),
            terms: Vec::new(),
            of_ones: vec![[0.0; 4]; columns.len()],
            histogram: Box::new([[0.0; 4]; BINS]),
            lasts: Box::new([None; BINS]),
            earlier: vec![None; train],
            left: Vec::new(),
        }
    }

    /// Puts the examples in their bins, and returns those that hold any.
    #[inline(always)]
    fn fill(&mut self, column: usize, examples: &[Example], outputs: usize) -> BinSet {
        let Self { binned, terms, histogram, lasts, earlier, .. } = self;
        let (bins, terms, histogram) = (&binned.bins[column][..], &terms[..], &mut **histogram);
        let is_small = examples.len() < BINS;
        let mut filled = BinSet::default();
        for (i, example) in examples.iter().enumerate() {
            let bin = usize::from(bins[example.row as usize]);
            if is_small {
                filled[bin / 64] |= 1 << (bin % 64);
            }
            match outputs {
                1 | 2 => histogram[bin] = sum(histogram[bin], terms[i]),
                // No cut needs the last bin's totals, and most rows of an indicator are there.
                _ if bin == LAST => filled[LAST / 64] |= 1 << (LAST % 64),
                _ => earlier[i] = lasts[bin].replace(i as u32),
            }
        }
        if !is_small {
            for bin in 0..BINS {
                filled[bin / 64] |= u64::from(histogram[bin][ROWS] > 0.0 || lasts[bin].is_some()) << (bin % 64);
            }
        }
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
        self.binned.bins.len()
    }

    fn prepare(&mut self, node: &Node) {
        if node.totals.len() > SUMS + 2 {
            return;
        }
        self.terms.clear();
        self.terms.extend(node.examples.iter().map(terms_of));
        let (ones, of_ones) = (&self.binned.ones, &mut self.of_ones[..]);
        of_ones.fill([0.0; 4]);
        for (example, &terms) in node.examples.iter().zip(&self.terms).filter(|_| !ones.is_empty()) {
            ones[example.row as usize].iter().for_each(|&j| of_ones[j as usize] = sum(of_ones[j as usize], terms));
        }
    }

    fn propose(&mut self, column: usize, node: &Node, _: &mut Random) -> Option<(u8, f64)> {
        let outputs = node.totals.len() - SUMS;
        if outputs <= 2 && self.binned.is_indicator[column] {
            let left = &self.of_ones[column][..SUMS + outputs];
            let varies = 0.0 < left[ROWS] && left[ROWS] < node.totals[ROWS];
            return varies.then(|| (ONE, node.score(left, node.squares_by_side(left))));
        }
        // A known number of outputs lets the compiler unroll the loops over them.
        with_wide_vectors(
            #[inline(always)]
            || match outputs {
                1 => self.best_cut(column, node, 1),
                2 => self.best_cut(column, node, 2),
                outputs => self.best_cut(column, node, outputs),
            },
        )
    }

    #[inline]
    fn goes_left(&self, column: usize, cut: u8, row: u32) -> bool {
        self.binned.bins[column][row as usize] <= cut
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
