//! Draws subsamples whose rows and columns are sorted by a hash of what they hold, so that random draws
//! and rounding fall the same way however the file was arranged.

use std::cell::OnceCell;

use super::{AdditiveModel, NeuralProjection, Subsample, SubsampleTarget, table::Basis};
use crate::{
    basics::Random,
    data::sample::{Column, Sample, Target, gather},
    knn::preprocess::Preprocessor,
};

/// The additive model and the neural projection learn from this many cells, but from no fewer or more rows than these.
const MODEL_CELLS: usize = 500_000;
const MODEL_ROWS: (usize, usize) = (2000, 20_000);
/// The most linear pieces in a number's curve.
const MOST_PIECES: usize = 24;

pub struct Sampler<'a> {
    sample: Sample<'a>,
    /// The only features that are looked at.
    features: Vec<usize>,
    seed: u64,
    /// The sample's rows in order, and a key for each feature; found when a subsample is first asked for.
    order: OnceCell<(Vec<u32>, Vec<u64>)>,
}

impl<'a> Sampler<'a> {
    pub fn new(sample: Sample<'a>, features: Vec<usize>, seed: u64) -> Self {
        Self { sample, features, seed, order: OnceCell::new() }
    }

    /// At most so many rows as the preprocessor now transforms them; and for each input, which of its columns that is.
    pub fn subsample(&self, preprocessor: &Preprocessor, most_rows: usize) -> (Subsample, Vec<usize>) {
        let rows = self.rows(most_rows);
        let keys = &self.order().1;
        let features = self.sample.features;
        let mut numbers = preprocessor.coordinates(features, &rows);
        let mut codes = preprocessor.codes(features, &rows);
        let width = numbers.len();
        let mismatches = preprocessor.mismatches();
        let mut keys: Vec<u64> = preprocessor.scales().map(|scale| keys[scale.0]).collect();
        if preprocessor.projection.is_some() {
            // Axes have an order of their own.
            keys.splice(..keys.len() - codes.len(), vec![0; width]);
        }
        let mut columns: Vec<usize> = (0..keys.len()).collect();
        columns.sort_by_key(|&column| (column >= width, keys[column]));
        let category =
            |&column: &usize| (std::mem::take(&mut codes[column - width]), mismatches[column - width].powi(2));
        let subsample = Subsample {
            numbers: columns[..width].iter().map(|&column| std::mem::take(&mut numbers[column])).collect(),
            categories: columns[width..].iter().map(category).collect(),
            target: SubsampleTarget::of(self.sample.target, &rows, None),
        };
        (subsample, columns)
    }

    /// The additive model of the features, after the preprocessor's curves. For `log` see [`SubsampleTarget::of`].
    pub fn additive(&self, preprocessor: &Preprocessor, log: Option<bool>) -> AdditiveModel {
        let Sample { features, target, .. } = self.sample;
        let rows = self.model_rows();
        let mut in_order = preprocessor.features();
        in_order.sort_by_key(|&feature| self.order().1[feature]);
        let bases = |feature: usize| {
            let curve = preprocessor.numbers.iter().find(|it| it.feature == feature).and_then(|it| it.curve.as_ref());
            Basis::of(features, feature, &rows, (rows.len().isqrt() * 2 / 5).clamp(2, MOST_PIECES), curve)
        };
        let bases = in_order.into_iter().flat_map(bases).collect();
        AdditiveModel::fit(bases, features, &rows, &SubsampleTarget::of(target, &rows, log))
    }

    /// The neural projection, which starts from the [additive model](Self::additive).
    pub fn neural_projection(&self, additive: &AdditiveModel) -> NeuralProjection {
        let rows = self.model_rows();
        let target = SubsampleTarget::of(self.sample.target, &rows, Some(additive.log));
        NeuralProjection::fit(additive, self.sample.features, &rows, &target, self.seed)
    }

    fn model_rows(&self) -> Vec<u32> {
        self.rows((MODEL_CELLS / self.features.len().max(1)).clamp(MODEL_ROWS.0, MODEL_ROWS.1))
    }

    /// At most so many, in the order of their hashes, which is as good as a random one.
    fn rows(&self, most: usize) -> Vec<u32> {
        let rows = &self.order().0;
        gather(rows, &Random::new(self.seed, "subsample").subset(rows.len(), most))
    }

    fn order(&self) -> &(Vec<u32>, Vec<u64>) {
        self.order.get_or_init(|| self.sort())
    }

    fn sort(&self) -> (Vec<u32>, Vec<u64>) {
        let Sample { features, target, rows } = self.sample;
        // A class goes by its place among those of these rows, which no other row's class can move.
        let mut classes: Vec<u32> = match target {
            Target::Classes { labels, .. } => gather(labels, rows),
            Target::Values(_) => Vec::new(),
        };
        classes.sort_unstable();
        classes.dedup();
        let key = |value: f64| classes.binary_search(&(value as u32)).map_or(value.to_bits(), |place| place as u64);
        let targets: Vec<u64> = rows.iter().map(|&row| hash(key(target.of(row)))).collect();
        let mut keyed: Vec<(u64, u32)> = targets.iter().copied().zip(rows.iter().copied()).collect();
        let mut feature_keys = vec![0; features.columns.len()];
        for &feature in &self.features {
            let cells = cell_keys(&features.columns[feature], rows, &targets);
            let key = cells.iter().zip(&targets).fold(0, |sum: u64, (cell, y)| sum.wrapping_add(hash(cell ^ y)));
            keyed.iter_mut().zip(&cells).for_each(|(row, cell)| row.0 = row.0.wrapping_add(hash(cell ^ key)));
            feature_keys[feature] = key;
        }
        keyed.sort_unstable();
        (keyed.into_iter().map(|row| row.1).collect(), feature_keys)
    }
}

fn cell_keys(column: &Column, rows: &[u32], targets: &[u64]) -> Vec<u64> {
    match column {
        Column::Numbers(values) => rows.iter().map(|&row| Column::word(values[row as usize])).collect(),
        Column::Vectors(_) => {
            rows.iter().map(|&row| column.words(row).take(16).fold(0, |key, it| hash(key ^ it))).collect()
        }
        // A code may tell of the order of rows, so a value goes by the targets of the rows that have it.
        Column::Categories(codes) => {
            let codes = gather(codes, rows);
            let mut keys = vec![0u64; codes.iter().max().map_or(0, |&code| code as usize + 1)];
            codes.iter().zip(targets).for_each(|(&c, &y)| keys[c as usize] = keys[c as usize].wrapping_add(y));
            gather(&keys, &codes)
        }
    }
}

fn hash(bits: u64) -> u64 {
    xxhash_rust::xxh3::xxh3_64(&bits.to_le_bytes())
}
