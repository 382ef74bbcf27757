//! Draws subsamples whose rows and columns are sorted by a hash of what they hold, so that random draws
//! and rounding fall the same way however the file was arranged.

use std::cell::OnceCell;

use super::{
    AdditiveModel, Ensemble, NeuralProjection, Subsample, SubsampleTarget, part_weights::part_weights, table::Basis,
};
use crate::{
    basics::{Random, parallel},
    data::sample::{Column, Sample, Target, TargetColumn, gather},
    knn::{
        preprocess::{NumberScale, PairwiseRows, Preprocessor, SparseScale},
        search::Norm,
    },
};

/// The additive model and the neural projection learn from this many cells, but from no fewer or more rows than these.
const MODEL_CELLS: usize = 500_000;
const MODEL_ROWS: (usize, usize) = (2000, 20_000);
/// The most rows from which a text or a sparse vector is projected.
const SPARSE_ROWS: usize = 200_000;
/// The most linear pieces in a number's curve.
const MOST_PIECES: usize = 24;
/// An additive model takes time in proportion to its classes. One of more than these is fitted only on request.
pub const MOST_ADDITIVE_CLASSES: usize = 30;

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
        self.additive_on(&self.model_rows(), preprocessor, log)
    }

    /// Its bases suit all the rows that models learn from, and its effects are fitted to these of them.
    fn additive_on(&self, fitted: &[u32], preprocessor: &Preprocessor, log: Option<bool>) -> AdditiveModel {
        let Sample { features, target, .. } = self.sample;
        let rows = self.model_rows();
        let mut in_order = preprocessor.features();
        in_order.sort_by_key(|&feature| self.order().1[feature]);
        let bases = |feature: usize| {
            let curve = preprocessor.numbers.iter().find(|it| it.feature == feature).and_then(|it| it.curve.as_ref());
            Basis::of(features, feature, &rows, (rows.len().isqrt() * 2 / 5).clamp(2, MOST_PIECES), curve)
        };
        let bases = in_order.into_iter().flat_map(bases).collect();
        AdditiveModel::fit(bases, features, fitted, &SubsampleTarget::of(target, fitted, log))
    }

    /// The neural projection, and the [additive model](Self::additive) that it starts from. With very many classes it
    /// starts from that of the most frequent ones, which is of no further use.
    pub fn neural_projection(
        &self,
        preprocessor: &Preprocessor,
        ensemble: Ensemble,
    ) -> (NeuralProjection, Option<AdditiveModel>) {
        let Sample { features, target, rows: all } = self.sample;
        let rows = self.model_rows();
        let frequent = of_frequent_classes(target, &rows);
        let additive = self.additive_on(&frequent, preprocessor, None);
        let is_of_use = frequent.len() == rows.len() && !target.are_several();
        let target = SubsampleTarget::of(target, &rows, Some(additive.log));
        let projection = NeuralProjection::fit(&additive, (features, &rows, &target), all.len(), ensemble, self.seed);
        (projection, is_of_use.then_some(additive))
    }

    /// Learns the projection of a text or a sparse vector.
    pub fn project_sparse(&self, scale: &mut SparseScale) {
        let rows = self.rows(SPARSE_ROWS);
        scale.project(self.sample.features, &rows, &SubsampleTarget::of(self.sample.target, &rows, None), self.seed);
    }

    /// A weight for each part that stays beside the preprocessor's projection: the long vectors, whose coordinates have
    /// these `scales`, then the sparse features, then the series.
    pub fn part_weights(&self, preprocessor: &Preprocessor, scales: &[NumberScale]) -> Vec<f64> {
        let Sample { features, target, .. } = self.sample;
        let rows = self.rows(MODEL_ROWS.0);
        let (known, held_out) = rows.split_at((3 * rows.len()).div_ceil(4));
        let mut in_order = known.to_vec();
        in_order.sort_unstable();
        let of_known = Sampler::new(Sample { rows: &in_order, ..self.sample }, self.features.clone(), self.seed);
        let nothing = || Preprocessor::of_no_features(Norm::Euclidean);
        let vectors = scales.chunk_by(|a, b| a.feature == b.feature);
        let mut parts: Vec<_> = vectors.map(|it| Preprocessor { numbers: it.to_vec(), ..nothing() }).collect();
        for mut scale in preprocessor.sparse.iter().cloned() {
            of_known.project_sparse(&mut scale);
            parts.push(Preprocessor { sparse: vec![scale], ..nothing() });
        }
        // Warping all pairs would cost more than the search itself.
        parts.extend(preprocessor.series.iter().map(|it| Preprocessor { series: vec![it.unwarped()], ..nothing() }));
        parts.push(match preprocessor.embedding {
            Some(_) => Preprocessor {
                embedding: Some(of_known.neural_projection(preprocessor, Ensemble::Single).0),
                ..nothing()
            },
            None => Preprocessor { norm: Norm::Euclidean, sparse: vec![], series: vec![], ..preprocessor.clone() },
        });
        let squares =
            |part: &Preprocessor| PairwiseRows::new(part, features, known.to_vec()).all_sums(features, held_out);
        part_weights(&parallel::map(&parts, squares), &SubsampleTarget::of(target, &rows, None))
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
        let mut classes: Vec<u32> = match target.first() {
            TargetColumn::Classes { labels, .. } => gather(labels, &target.present(0, rows)),
            TargetColumn::Values(_) => Vec::new(),
        };
        classes.sort_unstable();
        classes.dedup();
        let key = |value: f64| classes.binary_search(&(value as u32)).map_or(value.to_bits(), |place| place as u64);
        let targets: Vec<u64> = rows
            .iter()
            .map(|&row| {
                let first = target.get(0, row).map_or(0, key);
                let others =
                    target.words(row).skip(1).chain(target.weights.iter().map(|it| it[row as usize].to_bits()));
                others.fold(hash(first), |key, word| hash(key ^ word))
            })
            .collect();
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

/// The rows of the [`MOST_ADDITIVE_CLASSES`] most frequent classes; all rows of any other target.
fn of_frequent_classes(target: &Target, rows: &[u32]) -> Vec<u32> {
    let [TargetColumn::Classes { labels, count, .. }] = &target.columns[..] else { return rows.to_vec() };
    let mut sizes = vec![0; *count];
    rows.iter().for_each(|&row| sizes[labels[row as usize] as usize] += 1);
    let mut classes: Vec<u32> = (0..*count as u32).collect();
    classes.sort_by_key(|&class| std::cmp::Reverse(sizes[class as usize]));
    classes.truncate(MOST_ADDITIVE_CLASSES);
    rows.iter().copied().filter(|&row| classes.contains(&labels[row as usize])).collect()
}

fn cell_keys(column: &Column, rows: &[u32], targets: &[u64]) -> Vec<u64> {
    match column {
        Column::Numbers(values) => rows.iter().map(|&row| Column::word(values[row as usize])).collect(),
        Column::Vectors(_) | Column::Sparse(_) | Column::Texts(_) | Column::Series(_) => {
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
