//! How much of the target each feature explains on its own, whatever the shape of their association.
//!
//! Each row's target is compared with that of a row next to it in the feature. If the feature explains nothing,
//! those differ as much as any two rows do.

use super::stats::sorted;
use crate::{
    basics::{Random, parallel},
    data::{
        dataset::Dataset,
        sample::{Column, TargetColumn, gather},
    },
    knn::{
        preprocess::{PairwiseRows, Preprocessor},
        settings::{FeatureSet, FeatureSpace},
    },
};

/// The rows among which a vector's nearest neighbours are sought.
const VECTOR_ROWS: usize = 1000;

/// A random sample of rows, on which features are compared with the target.
pub struct Association<'a> {
    dataset: &'a Dataset,
    rows: Vec<u32>,
    groups: Option<&'a [u32]>,
    targets: Targets,
}

/// Two positions among the sampled rows.
type Pair = [usize; 2];

impl<'a> Association<'a> {
    /// For the target at this index. Rows of one of the `groups` are never compared with each other.
    pub fn new(dataset: &'a Dataset, target: usize, rows: &[u32], groups: Option<&'a [u32]>, seed: u64) -> Self {
        let rows = &dataset.target.present(target, rows);
        let most = (2_000_000 / dataset.features.columns.len() / dataset.target.columns.len()).clamp(1000, 5000);
        let mut rows = gather(rows, &Random::new(seed, "association").subset(rows.len(), most));
        // Rows with equal values must not keep the file's order, which may follow the target.
        Random::new(seed, "association order").shuffle(&mut rows);
        Self { targets: Targets::new(&dataset.target.columns[target], &rows), dataset, rows, groups }
    }

    /// For each of these features, the share of the target's variation that it explains: near 0 for none, 1 for all.
    /// It is 0 too where the rows are too few to tell.
    pub fn explained_variation(&self, features: &[usize]) -> Vec<f64> {
        parallel::map(features, |&feature| {
            let (pairs, rows) = match &self.dataset.features.columns[feature] {
                Column::Numbers(values) => (self.adjacent(|row| values[row], false), self.rows.len()),
                Column::Categories(codes) => (self.adjacent(|row| codes[row].into(), true), self.rows.len()),
                _ => (self.nearest(feature), self.rows.len().min(VECTOR_ROWS)),
            };
            if pairs.len() * 2 < rows { 0.0 } else { self.targets.explained(&pairs) }
        })
    }

    /// Each row and the next in the order of a key.
    fn adjacent(&self, key: impl Fn(usize) -> f64, must_be_equal: bool) -> Vec<Pair> {
        let mut order: Vec<(f64, usize)> = self.rows.iter().map(|&row| key(row as usize)).zip(0..).collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        let alike = order.windows(2).filter(|pair| !must_be_equal || pair[0].0 == pair[1].0);
        alike.map(|pair| [pair[0].1, pair[1].1]).filter(|&pair| !self.are_one_group(pair)).collect()
    }

    /// Each row that has a vector, a text or a series, and its nearest neighbour by that alone.
    fn nearest(&self, feature: usize) -> Vec<Pair> {
        let features = &self.dataset.features;
        let sampled = self.rows.iter().enumerate().take(VECTOR_ROWS);
        let (places, rows): (Vec<usize>, Vec<u32>) =
            sampled.filter(|it| !features.columns[feature].is_missing(*it.1)).unzip();
        let feature_set = Some(FeatureSet { name: String::new(), features: vec![feature] });
        let preprocessor = Preprocessor::learn(
            &FeatureSpace { feature_set, ..FeatureSpace::default() },
            self.dataset.sample(&rows),
            0,
        );
        let squares = PairwiseRows::new(&preprocessor, features, rows.clone()).all_sums(features, &rows);
        let pair = |(i, &at): (usize, &usize)| {
            let others = places
                .iter()
                .zip(squares.row(i))
                .filter(|&(&other, _)| other != at && !self.are_one_group([at, other]));
            others.min_by(|a, b| a.1.total_cmp(b.1)).map(|(&nearest, _)| [at, nearest])
        };
        places.iter().enumerate().filter_map(pair).collect()
    }

    fn are_one_group(&self, pair: Pair) -> bool {
        let [a, b] = pair.map(|at| self.rows[at] as usize);
        self.groups.is_some_and(|groups| groups[a] == groups[b])
    }
}

/// The targets of some rows: classes, or ranks so that no outlier decides.
struct Targets {
    values: Vec<f64>,
    /// The classes among them; 0 for ranks.
    classes: usize,
    /// The mean difference between two of them.
    by_chance: f64,
}

impl Targets {
    fn new(target: &TargetColumn, rows: &[u32]) -> Self {
        let mut values: Vec<f64> = rows.iter().map(|&row| target.of(row)).collect();
        let ascending = sorted(values.iter().copied());
        let count = rows.len() as f64;
        let runs = ascending.chunk_by(|a, b| a == b).map(|run| run.len() as f64 / count);
        if let TargetColumn::Classes { .. } = target {
            return Self { values, classes: runs.clone().count(), by_chance: 1.0 - runs.map(|p| p * p).sum::<f64>() };
        }
        let rank = |value: f64| ascending.partition_point(|&v| v < value) + ascending.partition_point(|&v| v <= value);
        values.iter_mut().for_each(|value| *value = rank(*value) as f64 / (2.0 * count));
        Self { values, classes: 0, by_chance: (1.0 - runs.map(|p| p * p * p).sum::<f64>()) / 6.0 }
    }

    fn explained(&self, pairs: &[Pair]) -> f64 {
        let differences = pairs.iter().map(|&[a, b]| self.values[a] - self.values[b]);
        let expected = self.by_chance * pairs.len() as f64;
        // Even a perfect feature must pass from each class to the next once.
        let (seen, enough) = match self.classes {
            0 => (differences.map(|difference| difference * difference).sum::<f64>(), 4.0),
            classes => (
                differences.filter(|&difference| difference != 0.0).count().saturating_sub(classes - 1) as f64,
                15.0 + 3.0 * classes as f64,
            ),
        };
        if expected < enough { 0.0 } else { 1.0 - seen / expected }
    }
}
