//! Importances from a small forest of extremely randomised trees (Geurts et al. 2006).

use super::{Subsample, SubsampleTarget};
use crate::basics::Random;

const TREES: usize = 20;
/// Smaller nodes are not split: their gains would be mostly noise.
const SMALLEST_NODE: usize = 16;

/// Each input's share of the fall in squared error, or in Gini impurity. All alike if there is none.
pub fn forest_importances(subsample: &Subsample, seed: u64) -> Vec<f64> {
    let mut grower = Grower {
        subsample,
        random: Random::new(seed, "forest"),
        inputs: (0..subsample.inputs()).collect(),
        gains: vec![0.0; subsample.inputs()],
        sides: Vec::new(),
        best_sides: Vec::new(),
        counts: Vec::new(),
    };
    for _ in 0..TREES {
        let mut nodes = vec![(0..subsample.rows() as u32).collect::<Vec<_>>()];
        while let Some(rows) = nodes.pop() {
            nodes.extend(grower.split(&rows).into_iter().flatten());
        }
    }
    let total: f64 = grower.gains.iter().sum();
    grower.gains.iter().map(|gain| if total > 0.0 { gain / total } else { 1.0 / subsample.inputs() as f64 }).collect()
}

/// Only the gains are kept: the trees never predict.
struct Grower<'a> {
    subsample: &'a Subsample,
    random: Random,
    inputs: Vec<usize>,
    gains: Vec<f64>,
    /// For each row of the node, whether the cut at hand sends it right.
    sides: Vec<bool>,
    best_sides: Vec<bool>,
    counts: Vec<[u32; 2]>,
}

impl Grower<'_> {
    /// Makes the best of one random cut in each of a third of the inputs.
    fn split(&mut self, rows: &[u32]) -> Option<[Vec<u32>; 2]> {
        if rows.len() < SMALLEST_NODE {
            return None;
        }
        let (mut best, mut best_gain) = (None, 1e-12);
        let mut tries = self.inputs.len().div_ceil(3).clamp(2, 64);
        for drawn in 0..self.inputs.len() {
            let other = drawn + self.random.below(self.inputs.len() - drawn);
            self.inputs.swap(drawn, other);
            self.cut(self.inputs[drawn], rows);
            let Some(gain) = self.gain(rows) else { continue };
            if gain > best_gain {
                (best, best_gain) = (Some(self.inputs[drawn]), gain);
                std::mem::swap(&mut self.sides, &mut self.best_sides);
            }
            tries -= 1;
            if tries == 0 {
                break;
            }
        }
        self.gains[best?] += best_gain;
        let side = |right| rows.iter().zip(&self.best_sides).filter(|row| *row.1 == right).map(|row| *row.0).collect();
        Some([side(false), side(true)])
    }

    /// Cuts a number anywhere in its range, and a category between one row's value and the rest.
    fn cut(&mut self, input: usize, rows: &[u32]) {
        self.sides.clear();
        if let Some(column) = self.subsample.numbers.get(input) {
            let values = rows.iter().map(|&row| column[row as usize]);
            let (mut low, mut high) = (f64::MAX, f64::MIN);
            for value in values.clone() {
                low = if value < low { value } else { low };
                high = if value > high { value } else { high };
            }
            let cut = low + (high - low) * self.random.uniform();
            self.sides.extend(values.map(|value| value > cut));
        } else {
            let codes = &self.subsample.categories[input - self.subsample.numbers.len()].0;
            let code = codes[rows[self.random.below(rows.len())] as usize];
            self.sides.extend(rows.iter().map(|&row| codes[row as usize] == code));
        }
    }

    /// `None` if the cut leaves a side empty.
    fn gain(&mut self, rows: &[u32]) -> Option<f64> {
        let right = self.sides.iter().filter(|&&side| side).count() as f64;
        let left = rows.len() as f64 - right;
        if left == 0.0 || right == 0.0 {
            return None;
        }
        let of_sums = |sums: [f64; 2]| {
            let difference = sums[0] / left - sums[1] / right;
            difference * difference * left * right / (left + right)
        };
        let rows = rows.iter().zip(&self.sides).map(|(&row, &side)| (row as usize, usize::from(side)));
        Some(match &self.subsample.target {
            SubsampleTarget::Values { z_scores: values, .. } => {
                let (mut all, mut right) = (0.0, 0.0);
                for (row, side) in rows {
                    all += values[row];
                    right += values[row] * side as f64;
                }
                of_sums([all - right, right])
            }
            SubsampleTarget::Classes { labels, classes } => {
                self.counts.clear();
                self.counts.resize(classes.len(), [0; 2]);
                rows.for_each(|(row, side)| self.counts[labels[row] as usize][side] += 1);
                self.counts.iter().filter(|pair| **pair != [0; 2]).map(|pair| of_sums(pair.map(f64::from))).sum()
            }
        })
    }
}
