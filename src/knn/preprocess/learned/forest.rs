//! Importances from a small forest of extremely randomised trees.

use super::{Outputs, Subsample, SubsampleTarget};
use crate::basics::{
    Random,
    tree::{Example, Grower, Limits, RandomSplitter, TreeColumn},
};

const TREES: usize = 20;
/// Smaller nodes are not split: their gains would be mostly noise.
const SMALLEST_NODE: usize = 16;

/// Each input's share of the fall in squared error, or in Gini impurity. All alike if there is none.
pub fn forest_importances(subsample: &Subsample, seed: u64) -> Vec<f64> {
    let numbers = subsample.numbers.iter().map(|values| TreeColumn::Numbers(values));
    let categories = subsample.categories.iter().map(|(codes, _)| TreeColumn::Codes(codes));
    let splitter = RandomSplitter::new(numbers.chain(categories).collect());
    let (mut examples, outputs) = examples_of(&subsample.target);
    let limits = Limits {
        most_leaves: usize::MAX,
        smallest_node: SMALLEST_NODE * examples.len() / subsample.rows(),
        smallest_leaf: 1,
        columns: subsample.inputs().div_ceil(3).clamp(2, 64),
        penalty: 0.0,
    };
    let mut grower = Grower::new(splitter, outputs, limits, Random::new(seed, "forest"));
    for _ in 0..TREES {
        grower.grow(&mut examples, &mut [], |_, _, _| {});
    }
    let total: f64 = grower.gains.iter().sum();
    grower.gains.iter().map(|gain| if total > 1e-9 { gain / total } else { 1.0 / subsample.inputs() as f64 }).collect()
}

/// Every row, and the number of outputs.
fn examples_of(target: &SubsampleTarget) -> (Vec<Example>, usize) {
    let example = |row: u32, output: u32, value: f64| {
        let weight = target.weight(row as usize);
        Example { row, output, value: weight * value, weight }
    };
    match &target.outputs {
        Outputs::Values { z_scores, .. } => {
            ((0..).zip(z_scores).map(|(row, &value)| example(row, 0, value)).collect(), 1)
        }
        Outputs::Classes { labels, classes } => {
            ((0..).zip(labels).map(|(row, &class)| example(row, class, 1.0)).collect(), classes.len())
        }
        Outputs::Several(all) => {
            let width = all.columns as u32;
            ((0..).zip(&all.cells).map(|(i, &value)| example(i / width, i % width, value)).collect(), all.columns)
        }
    }
}
