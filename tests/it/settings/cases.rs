//! Generated data, and short ways to fit and ask a model.

use ksweep::{
    basics::{Random, Silent},
    knn::{Knn, vote::WeightedNeighbor},
    sample::{Column, Features, Sample, Target, TargetColumn},
    settings::Settings,
    split::{FoldKind, Folds},
    tune::{Validation, metrics::Metric},
};
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Data {
    pub features: Features,
    pub target: Target,
    pub rows: Vec<u32>,
}

impl Data {
    pub fn new(columns: Vec<Column>, target: Target) -> Self {
        let features = Features { columns };
        Self { rows: features.all_rows(), features, target }
    }

    /// Normal columns, and a target that `rule` makes of each row and some normal noise.
    pub fn normal(rows: usize, width: usize, seed: u64, rule: impl Fn(&[f64], f64) -> f64) -> Self {
        let mut random = Random::new(seed, "normal data");
        let cells: Vec<Vec<f64>> = (0..rows).map(|_| (0..width).map(|_| random.normal()).collect()).collect();
        let columns = (0..width).map(|j| Column::Numbers(cells.iter().map(|row| row[j]).collect()));
        Self::new(
            columns.collect(),
            TargetColumn::Values(cells.iter().map(|row| rule(row, random.normal())).collect()).into(),
        )
    }

    /// Three numbers, one of them skewed and one with gaps, and two categories. The target is positive.
    pub fn mixed(rows: usize, seed: u64) -> Self {
        let mut random = Random::new(seed, "mixed data");
        let mut draw = |cell: &dyn Fn(&mut Random) -> f64| (0..rows).map(|_| cell(&mut random)).collect::<Vec<f64>>();
        let (plain, skewed, noise) = (draw(&Random::normal), draw(&|r| r.normal().exp()), draw(&Random::normal));
        let gappy = draw(&|r| if r.below(8) == 0 { f64::NAN } else { 50.0 * r.uniform() });
        let [few, many] = [3, 12].map(|count| draw(&|r| r.below(count) as f64));
        let values = (0..rows).map(|i| (plain[i] + 0.3 * skewed[i].ln() + few[i] + 0.3 * noise[i]).exp()).collect();
        let codes = |cells: Vec<f64>| Column::Categories(cells.iter().map(|&code| code as u32).collect());
        let columns =
            [Column::Numbers(plain), codes(few), Column::Numbers(skewed), codes(many), Column::Numbers(gappy)];
        Self::new(columns.to_vec(), TargetColumn::Values(values).into())
    }

    /// The same, with the target cut into classes at these values.
    pub fn cut(mut self, cuts: &[f64]) -> Self {
        let label = |&row: &u32| cuts.partition_point(|&cut| cut < self.target.of(row)) as u32;
        let (labels, count) = (self.rows.iter().map(label).collect(), cuts.len() + 1);
        self.target = TargetColumn::of_labels(labels, count, (count == 2).then_some(1)).into();
        self
    }

    pub fn sample<'a>(&'a self, rows: &'a [u32]) -> Sample<'a> {
        Sample { features: &self.features, target: &self.target, rows }
    }

    /// Fitted on the first rows.
    pub fn fit(&self, rows: usize, settings: &Settings) -> Knn {
        let sample = self.sample(&self.rows[..rows]);
        settings.check(sample).unwrap();
        Knn::fit(sample, settings, 0)
    }

    /// From each later row to each of the first `known`, under the settings' feature space.
    pub fn distances(&self, known: usize, settings: &Settings) -> Vec<Vec<f64>> {
        let by_row = |neighbors: &[WeightedNeighbor]| {
            let mut distances = vec![f64::NAN; known];
            neighbors.iter().for_each(|neighbor| distances[neighbor.row as usize] = neighbor.distance);
            distances
        };
        self.fit(known, settings).explain(&self.features, &self.rows[known..], known, by_row).1
    }

    pub fn folds(&self, count: usize, repeats: usize) -> Folds {
        let repeat = |seed| {
            let mut folds: Vec<u32> = self.rows.iter().map(|row| row % count as u32).collect();
            Random::new(seed, "folds").shuffle(&mut folds);
            folds
        };
        Folds { kind: FoldKind::KFold, count, repeats: (0..repeats as u64).map(repeat).collect() }
    }

    pub fn leave_one_out(&self) -> Folds {
        Folds { kind: FoldKind::LeaveOneOut, count: self.rows.len(), repeats: vec![self.rows.clone()] }
    }

    pub fn validation<'a>(&'a self, folds: &'a Folds, metrics: &'a [Metric]) -> Validation<'a> {
        Validation {
            sample: self.sample(&self.rows),
            folds,
            metrics,
            seed: 0,
            preprocessors: Box::leak(Box::default()),
            progress: &Silent,
            work: None,
        }
    }
}

/// Plain KNN with K = 5, but for these changes, which are spelled as in `results.json`.
pub fn settings(changes: Value) -> Settings {
    let mut all = json!(Settings::new(5));
    all.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    serde_json::from_value(all).unwrap()
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64, what: &dyn std::fmt::Debug) {
    assert_eq!(found.len(), expected.len(), "{what:?}");
    for (i, (a, b)) in found.iter().zip(expected).enumerate() {
        assert!((a - b).abs() <= tolerance * (1.0 + b.abs()), "{what:?}: {a} is not {b} at {i}");
    }
}
