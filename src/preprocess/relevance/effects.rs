//! The effect of each value of a category on the target, with the other features allowed for.
//!
//! A value's plain mean would mislead: poor diamonds cost more than fine ones, because they are larger.

use super::{Subsample, SubsampleTarget};
use crate::basics::algebra::{add_scaled, dot};

/// Ridge penalty: a value with this many rows keeps half of its effect.
const PENALTY: f64 = 10.0;
/// With more than two classes, effects are found for this many of the most common.
const MOST_CLASSES: usize = 3;
const MOST_STEPS: usize = 100;

/// For each category, one or more tables of the effect of each code. Codes that the subsample lacks have none.
///
/// They are the coefficients of a ridge regression on the z-scored numbers and a 0/1 column for each value,
/// found by conjugate gradients, so that those columns are never made.
pub fn category_effects(subsample: &Subsample) -> Vec<Vec<Vec<f64>>> {
    let design = Design::new(subsample);
    let mut tables = vec![Vec::new(); subsample.categories.len()];
    for response in responses(&subsample.target) {
        let coefficients = design.solve(response);
        for (tables, span) in tables.iter_mut().zip(design.starts.windows(2)) {
            tables.push(coefficients[span[0]..span[1]].to_vec());
        }
    }
    tables
}

fn responses(target: &SubsampleTarget) -> Vec<Vec<f64>> {
    match target {
        SubsampleTarget::Values(values) => vec![values.clone()],
        SubsampleTarget::Classes { labels, count } => {
            let mut sizes = vec![0usize; *count];
            labels.iter().for_each(|&label| sizes[label as usize] += 1);
            let mut classes: Vec<u32> = (0..*count as u32).collect();
            classes.sort_by_key(|&class| std::cmp::Reverse(sizes[class as usize]));
            classes.truncate(if *count == 2 { 1 } else { MOST_CLASSES });
            classes.iter().map(|&class| labels.iter().map(|&label| f64::from(label == class)).collect()).collect()
        }
    }
}

struct Design<'a> {
    numbers: Vec<Vec<f64>>,
    subsample: &'a Subsample,
    /// Where each category's coefficients start, and where the last one's end.
    starts: Vec<usize>,
}

impl<'a> Design<'a> {
    fn new(subsample: &'a Subsample) -> Self {
        let mut starts = vec![subsample.numbers.len()];
        for (codes, _) in &subsample.categories {
            starts.push(starts[starts.len() - 1] + codes.iter().max().map_or(0, |&code| code as usize + 1));
        }
        Self { numbers: subsample.numbers.iter().cloned().map(super::subsample::z_scores).collect(), subsample, starts }
    }

    fn solve(&self, response: Vec<f64>) -> Vec<f64> {
        let mut residual = self.correlate(response);
        let mut solution = vec![0.0; residual.len()];
        let mut direction = residual.clone();
        let mut size = dot(&residual, &residual);
        let enough = size * 1e-16;
        for _ in 0..MOST_STEPS {
            if size <= enough {
                break;
            }
            let mut image = self.correlate(self.predict(&direction));
            add_scaled(&mut image, PENALTY, &direction);
            let step = size / dot(&direction, &image);
            add_scaled(&mut solution, step, &direction);
            add_scaled(&mut residual, -step, &image);
            let before = std::mem::replace(&mut size, dot(&residual, &residual));
            direction.iter_mut().zip(&residual).for_each(|(d, r)| *d = r + *d * size / before);
        }
        solution
    }

    fn predict(&self, coefficients: &[f64]) -> Vec<f64> {
        let mut fitted = vec![0.0; self.subsample.rows()];
        self.numbers
            .iter()
            .zip(coefficients)
            .for_each(|(column, &coefficient)| add_scaled(&mut fitted, coefficient, column));
        for ((codes, _), start) in self.subsample.categories.iter().zip(&self.starts) {
            fitted.iter_mut().zip(codes).for_each(|(fitted, &code)| *fitted += coefficients[start + code as usize]);
        }
        fitted
    }

    /// Each column's product with the values, which are centred first to stand in for an intercept.
    fn correlate(&self, mut values: Vec<f64>) -> Vec<f64> {
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        values.iter_mut().for_each(|value| *value -= mean);
        let mut sums: Vec<f64> = self.numbers.iter().map(|column| dot(column, &values)).collect();
        sums.resize(self.starts[self.starts.len() - 1], 0.0);
        for ((codes, _), start) in self.subsample.categories.iter().zip(&self.starts) {
            codes.iter().zip(&values).for_each(|(&code, value)| sums[start + code as usize] += value);
        }
        sums
    }
}
