//! Draws one cut of a column at random, as extremely randomised trees do (Geurts et al. 2006).

use super::{Example, Node, ROWS, SUMS, Splitter, WEIGHT};
use crate::basics::Random;

/// A value for each row.
#[derive(Clone, Copy)]
pub enum TreeColumn<'a> {
    /// Cut anywhere in their range. None is NaN.
    Numbers(&'a [f64]),
    /// A category, which is cut between one row's value and the rest.
    Codes(&'a [u32]),
}

pub struct RandomSplitter<'a> {
    columns: Vec<TreeColumn<'a>>,
    /// The totals on the left of a cut.
    left: Vec<f64>,
}

impl<'a> RandomSplitter<'a> {
    pub fn new(columns: Vec<TreeColumn<'a>>) -> Self {
        Self { columns, left: Vec::new() }
    }
}

impl TreeColumn<'_> {
    fn draw_cut(self, examples: &[Example], random: &mut Random) -> f64 {
        match self {
            Self::Codes(codes) => codes[examples[random.below(examples.len())].row as usize].into(),
            Self::Numbers(values) => {
                let mut low = f64::MAX;
                let mut high = f64::MIN;
                for value in examples.iter().map(|example| values[example.row as usize]) {
                    low = if value < low { value } else { low };
                    high = if value > high { value } else { high };
                }
                low + (high - low) * random.uniform()
            }
        }
    }

    #[inline(always)]
    fn goes_left(self, cut: f64, row: u32) -> bool {
        match self {
            Self::Numbers(values) => values[row as usize] <= cut,
            Self::Codes(codes) => f64::from(codes[row as usize]) == cut,
        }
    }
}

impl Splitter for RandomSplitter<'_> {
    /// The largest number that goes left, or the one code that does.
    type Cut = f64;

    fn columns(&self) -> usize {
        self.columns.len()
    }

    fn propose(&mut self, column: usize, node: &Node, random: &mut Random) -> Option<(f64, f64)> {
        let column = self.columns[column];
        let cut = column.draw_cut(node.examples, random);
        self.left.clear();
        self.left.resize(node.totals.len(), 0.0);
        let mut rows = 0.0;
        let mut weight = 0.0;
        let mut sum = 0.0;
        let has_one_output = node.totals.len() == SUMS + 1;
        for example in node.examples {
            // A branch on a random cut would often be mispredicted.
            let is_left = f64::from(u8::from(column.goes_left(cut, example.row)));
            rows += is_left;
            weight += is_left * example.weight;
            // A single sum can stay in a register.
            if has_one_output {
                sum += is_left * example.value;
            } else {
                self.left[SUMS + example.output as usize] += is_left * example.value;
            }
        }
        self.left[SUMS] += sum;
        self.left[ROWS] = rows;
        self.left[WEIGHT] = weight;
        (rows < node.totals[ROWS]).then(|| (cut, node.score(&self.left, node.squares_by_side(&self.left))))
    }

    #[inline]
    fn goes_left(&self, column: usize, cut: f64, row: u32) -> bool {
        self.columns[column].goes_left(cut, row)
    }
}
