//! Features as the plain matrix that a linear model or a forest takes.

use crate::{
    assess::stats::z_scores,
    sample::{Column, Features, gather},
};

/// A category gets a column for each of so many of its commonest values.
pub const MOST_VALUES: usize = 20;

/// Rows of equal length, stored by column.
pub struct Matrix {
    pub rows: usize,
    pub columns: Vec<Vec<f64>>,
}

/// The training and validation rows, imputed and centred by the statistics of the training rows.
///
/// Numbers become z-scores, and a category becomes indicators.
pub fn encode(features: &Features, train: &[u32], validation: &[u32]) -> [Matrix; 2] {
    let both = [train, validation].concat();
    let mut columns = Vec::new();
    for column in &features.columns {
        match column {
            Column::Numbers(values) => columns.push(z_scores(gather(values, &both), train.len())),
            Column::Categories(codes) => columns.extend(indicators(&gather(codes, &both), train.len())),
        }
    }
    let validation_columns = columns.iter_mut().map(|column| column.split_off(train.len())).collect();
    [Matrix { rows: train.len(), columns }, Matrix { rows: validation.len(), columns: validation_columns }]
}

fn indicators(codes: &[u32], train: usize) -> Vec<Vec<f64>> {
    let mut seen = codes[..train].to_vec();
    seen.sort_unstable();
    let mut runs: Vec<&[u32]> = seen.chunk_by(|a, b| a == b).collect();
    runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
    let indicator =
        |run: &&[u32]| codes.iter().map(|&code| f64::from(code == run[0]) - run.len() as f64 / train as f64).collect();
    runs.iter().take(MOST_VALUES).map(indicator).collect()
}
