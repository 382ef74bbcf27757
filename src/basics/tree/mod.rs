//! Grows a decision tree, for forests, boosting and feature importances.
//!
//! No tree is stored: the queries go down it with the training rows as it grows.

mod best_splitter;
mod random_splitter;

use std::{collections::BinaryHeap, ops::Range};

pub use best_splitter::BestSplitter;
pub use random_splitter::{RandomSplitter, TreeColumn};

use super::{Random, algebra::dot};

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
    /// Smaller nodes are not split.
    pub smallest_node: usize,
    pub smallest_leaf: usize,
    /// The columns that each split tries, of those that vary.
    pub columns: usize,
    /// What is added to a leaf's weight.
    pub penalty: f64,
}

/// Holds the columns, and proposes where to cut one.
pub trait Splitter {
    type Cut: Copy;

    fn columns(&self) -> usize;

    /// Comes before any cut of the node is proposed.
    fn prepare(&mut self, _: &Node) {}

    /// A cut of the node by this column, with its [`Node::score`]. `None` if the column does not vary there.
    fn propose(&mut self, column: usize, node: &Node, random: &mut Random) -> Option<(Self::Cut, f64)>;

    fn goes_left(&self, column: usize, cut: Self::Cut, row: u32) -> bool;
}

/// The *totals* of some examples are their number, their weight, and from `SUMS` on each output's sum.
const ROWS: usize = 0;
const WEIGHT: usize = 1;
const SUMS: usize = 2;

/// The score of a cut that leaves too few rows on one side.
const NOT_ALLOWED: f64 = f64::NEG_INFINITY;

/// A node that is to be split.
pub struct Node<'a> {
    examples: &'a [Example],
    totals: &'a [f64],
    /// The sum of the squares of the outputs' sums.
    squares: f64,
    smallest_leaf: f64,
    penalty: f64,
}

impl Node<'_> {
    /// The higher, the less squared error a cut leaves, which for class indicators is the Gini impurity. It takes the
    /// left side's totals, and for each side the sum of the squares of the outputs' sums.
    #[inline(always)]
    fn score(&self, left: &[f64], [left_squares, right_squares]: [f64; 2]) -> f64 {
        if left[ROWS] < self.smallest_leaf || self.totals[ROWS] - left[ROWS] < self.smallest_leaf {
            return NOT_ALLOWED;
        }
        let right_weight = self.totals[WEIGHT] - left[WEIGHT];
        left_squares / (left[WEIGHT] + self.penalty) + right_squares / (right_weight + self.penalty)
    }

    /// What [`Node::score`] takes for each side, from the left one's totals.
    #[inline(always)]
    fn squares_by_side(&self, left: &[f64]) -> [f64; 2] {
        let mut squares = [0.0; 2];
        for (left, total) in left[SUMS..].iter().zip(&self.totals[SUMS..left.len()]) {
            squares[0] += left * left;
            squares[1] += (total - left) * (total - left);
        }
        squares
    }
}

#[derive(Clone, Copy)]
struct ChosenCut<C> {
    column: usize,
    cut: C,
    /// The fall in squared error.
    gain: f64,
}

/// A leaf's parts of the examples and the queries, and the split that it would get.
struct Leaf<C> {
    examples: Range<usize>,
    queries: Range<usize>,
    split: Option<ChosenCut<C>>,
}

pub struct Grower<S> {
    splitter: S,
    limits: Limits,
    pub random: Random,
    /// By column: the fall in squared error over all its splits so far.
    pub gains: Vec<f64>,
    column_order: Vec<usize>,
    totals: Vec<f64>,
}

impl<S: Splitter> Grower<S> {
    pub fn new(splitter: S, outputs: usize, limits: Limits, random: Random) -> Self {
        Self {
            gains: vec![0.0; splitter.columns()],
            column_order: (0..splitter.columns()).collect(),
            totals: vec![0.0; SUMS + outputs],
            splitter,
            limits,
            random,
        }
    }

    /// Grows a tree, the best split first, and calls `each` with every leaf's examples, queries and prediction.
    pub fn grow(
        &mut self,
        examples: &mut [Example],
        queries: &mut [u32],
        mut each: impl FnMut(&[Example], &[u32], &[f64]),
    ) {
        let root = Leaf { examples: 0..examples.len(), queries: 0..queries.len(), split: self.choose_split(examples) };
        // Without a limit the order is free, and the latest leaf's examples are still in the cache.
        let has_limit = self.limits.most_leaves < examples.len();
        let mut by_gain = BinaryHeap::from([(None, 0)]);
        let mut nodes = vec![root];
        while let Some((_, node)) = by_gain.pop() {
            let leaf = &nodes[node];
            let leaves = nodes.len().div_ceil(2);
            let Some(split) = leaf.split.filter(|_| leaves < self.limits.most_leaves) else {
                let examples = &examples[leaf.examples.clone()];
                each(examples, &queries[leaf.queries.clone()], self.prediction(examples));
                continue;
            };
            self.gains[split.column] += split.gain;
            let goes_left = |row: u32| self.splitter.goes_left(split.column, split.cut, row);
            let of_examples = partition(examples, leaf.examples.clone(), |example| goes_left(example.row));
            let of_queries = partition(queries, leaf.queries.clone(), goes_left);
            for (part, queries) in of_examples.into_iter().zip(of_queries) {
                let may_split = leaves + 1 < self.limits.most_leaves;
                let split = may_split.then(|| self.choose_split(&examples[part.clone()])).flatten();
                let child = Leaf { split, examples: part, queries };
                by_gain.push((child.priority().filter(|_| has_limit), nodes.len()));
                nodes.push(child);
            }
        }
    }

    fn prediction(&mut self, examples: &[Example]) -> &[f64] {
        self.add_up(examples);
        let weight = self.totals[WEIGHT] + self.limits.penalty;
        self.totals[SUMS..].iter_mut().for_each(|sum| *sum /= weight);
        &self.totals[SUMS..]
    }

    fn add_up(&mut self, examples: &[Example]) {
        let length = self.totals.len();
        if length > SUMS + 2 {
            self.totals.fill(0.0);
            return examples.iter().for_each(|example| add(&mut self.totals, example));
        }
        let totals = examples.iter().map(terms_of).fold([0.0; 4], sum);
        self.totals.copy_from_slice(&totals[..length]);
    }

    /// The best of the splitter's cuts in columns that are drawn at random.
    fn choose_split(&mut self, examples: &[Example]) -> Option<ChosenCut<S::Cut>> {
        let target = |example: &Example| (example.output, example.value / example.weight);
        let is_small = examples.len() < self.limits.smallest_node.max(2 * self.limits.smallest_leaf);
        if is_small || examples.iter().all(|example| target(example) == target(&examples[0])) {
            return None;
        }
        self.add_up(examples);
        let Self { splitter, limits, random, column_order, totals, .. } = self;
        let node = Node {
            examples,
            totals,
            squares: dot(&totals[SUMS..], &totals[SUMS..]),
            smallest_leaf: limits.smallest_leaf as f64,
            penalty: limits.penalty,
        };
        splitter.prepare(&node);
        let mut best = None;
        let mut best_score = NOT_ALLOWED;
        let mut tried = 0;
        for place in 0..column_order.len() {
            let drawn = place + random.below(column_order.len() - place);
            column_order.swap(place, drawn);
            let column = column_order[place];
            let Some((cut, score)) = splitter.propose(column, &node, random) else { continue };
            if score > best_score {
                best = Some((column, cut));
                best_score = score;
            }
            tried += 1;
            if tried == limits.columns {
                break;
            }
        }
        let gain = best_score - node.squares / (totals[WEIGHT] + limits.penalty);
        best.map(|(column, cut)| ChosenCut { column, cut, gain: gain.max(0.0) })
    }
}

impl<C> Leaf<C> {
    /// No gain is negative, so their bits are in the same order.
    fn priority(&self) -> Option<u64> {
        self.split.as_ref().map(|split| split.gain.to_bits())
    }
}

#[inline(always)]
fn add(totals: &mut [f64], example: &Example) {
    totals[SUMS + example.output as usize] += example.value;
    totals[WEIGHT] += example.weight;
    totals[ROWS] += 1.0;
}

/// What it adds with one or two outputs. Without an index, the totals can stay in vectors.
#[inline(always)]
fn terms_of(example: &Example) -> [f64; 4] {
    let of_second = example.value * f64::from(example.output);
    [1.0, example.weight, example.value - of_second, of_second]
}

#[inline(always)]
fn sum(a: [f64; 4], b: [f64; 4]) -> [f64; 4] {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]]
}

/// Moves the items that go left to the front of this part, and returns its two sides.
fn partition<T: Copy>(items: &mut [T], part: Range<usize>, goes_left: impl Fn(T) -> bool) -> [Range<usize>; 2] {
    let mut middle = part.start;
    for i in part.clone() {
        let is_left = goes_left(items[i]);
        items.swap(middle, i);
        middle += usize::from(is_left);
    }
    [part.start..middle, middle..part.end]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn squared_error(examples: &[Example]) -> f64 {
        let of_output = |output: u32| {
            let value = |example: &Example| if example.output == output { example.value } else { 0.0 };
            let mean = examples.iter().map(value).sum::<f64>() / examples.len() as f64;
            examples.iter().map(|example| (value(example) - mean).powi(2)).sum::<f64>()
        };
        (0..3).map(of_output).sum()
    }

    /// Three columns, and examples of one to three outputs.
    fn noise(seed: u64) -> (Vec<Vec<f64>>, Vec<Example>, usize) {
        let mut random = Random::new(seed, "noise");
        let rows = if seed.is_multiple_of(2) { 150 } else { 300 };
        let outputs = 1 + seed as usize % 3;
        let columns = [2, 7, 200].map(|values| (0..rows).map(|_| random.below(values) as f64).collect());
        let example = |row| Example { row, output: random.below(outputs) as u32, value: random.normal(), weight: 1.0 };
        (columns.to_vec(), (0..rows).map(example).collect(), outputs)
    }

    /// The squared error that a tree leaves, and the sum of its gains.
    fn grown(splitter: impl Splitter, examples: &[Example], outputs: usize, most_leaves: usize) -> (f64, f64) {
        let limits = Limits { most_leaves, smallest_node: 0, smallest_leaf: 5, columns: 3, penalty: 0.0 };
        let mut grower = Grower::new(splitter, outputs, limits, Random::new(0, "tree"));
        let mut rows: Vec<u32> = examples.iter().map(|example| example.row).collect();
        let mut errors = Vec::new();
        grower.grow(&mut examples.to_vec(), &mut rows, |examples, queries, _| {
            assert!(examples.len() >= 5 && examples.iter().map(|example| &example.row).eq(queries));
            errors.push(squared_error(examples));
        });
        assert!((2..=most_leaves).contains(&errors.len()));
        (errors.iter().sum(), grower.gains.iter().sum())
    }

    #[test]
    fn a_stump_loses_no_more_than_any_other_cut() {
        for seed in 0..30 {
            let (columns, examples, outputs) = noise(seed);
            let of_cut = |column: &[f64], cut: f64| {
                let (left, right): (Vec<_>, Vec<_>) = examples.iter().partition(|it| column[it.row as usize] <= cut);
                (left.len().min(right.len()) >= 5).then(|| squared_error(&left) + squared_error(&right))
            };
            let errors = columns.iter().flat_map(|column| column.iter().filter_map(|&cut| of_cut(column, cut)));
            let (found, _) = grown(BestSplitter::new(&columns, examples.len()), &examples, outputs, 2);
            assert!((found - errors.fold(f64::INFINITY, f64::min)).abs() < 1e-9, "seed {seed}");
        }
    }

    #[test]
    fn the_gains_are_the_fall_in_squared_error() {
        for seed in 0..12 {
            let (columns, examples, outputs) = noise(seed);
            let codes: Vec<u32> = columns[1].iter().map(|&value| value as u32).collect();
            let mixed =
                vec![TreeColumn::Numbers(&columns[0]), TreeColumn::Codes(&codes), TreeColumn::Numbers(&columns[2])];
            for (error, gain) in [
                grown(BestSplitter::new(&columns, examples.len()), &examples, outputs, 9),
                grown(RandomSplitter::new(mixed), &examples, outputs, 9),
            ] {
                assert!((squared_error(&examples) - gain - error).abs() < 1e-9, "seed {seed}");
            }
        }
    }
}
