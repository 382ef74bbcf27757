//! Cross-validation gives the same scores whichever algorithm searches.

use std::sync::{Arc, Mutex};

use super::{Algorithm, Scan, Scope, indexed::Indexed};
use crate::{
    basics::{Random, parallel::locked},
    data::{
        sample::{Column, Features, Sample, Target, TargetColumn},
        split::{FoldKind, Folds},
    },
    knn::{
        FoldModels, PreprocessorCache,
        settings::{Adjustment, FeatureSpace, Scaling, Voting, Weights},
        vote::Aggregator,
    },
};

const ROWS: usize = 90;

fn euclidean_scan() -> Scan<f64> {
    let distance = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt();
    Scan { distance: Arc::new(distance), from_f64: |x| x, to_f64: |x| x }
}

/// Few distinct values, so that there are ties and equal rows.
fn table(classes: usize, random: &mut Random) -> (Features, Target) {
    let mut codes = |count: usize| (0..ROWS).map(|_| random.below(count) as u32).collect::<Vec<_>>();
    let numbers = |codes: Vec<u32>| codes.into_iter().map(f64::from).collect::<Vec<_>>();
    let columns =
        vec![Column::Numbers(numbers(codes(4))), Column::Numbers(numbers(codes(9))), Column::Categories(codes(3))];
    let target = match classes {
        0 => TargetColumn::Values(numbers(codes(100))).into(),
        count => TargetColumn::of_labels(codes(count), count, None).into(),
    };
    (Features { columns }, target)
}

fn folds(kind: FoldKind, random: &mut Random) -> Folds {
    let count = if kind == FoldKind::LeaveOneOut { ROWS } else { 4 };
    let in_order: Vec<u32> = (0..ROWS).map(|row| (row * count / ROWS) as u32).collect();
    let mut repeats = vec![in_order; if kind == FoldKind::KFold { 2 } else { 1 }];
    repeats.iter_mut().filter(|_| kind == FoldKind::KFold).for_each(|folds| random.shuffle(folds));
    Folds { kind, count, repeats }
}

/// Each fold's squared error or number of mistakes by candidate, from three parts of the work, as the tuner adds them.
fn losses(models: &FoldModels, sample: Sample, folds: &Folds, candidates: &[(usize, Voting)]) -> Vec<f64> {
    let losses = Mutex::new(vec![0.0; folds.repeats.len() * folds.count * candidates.len()]);
    for index in 0..3 {
        models.for_each_search(Scope { marked: None, part: index, parts: 3 }, &|_| {}, &|search, targets, additive| {
            let aggregator = Aggregator::new(candidates, targets[0].classes(), search.dimensions(), false);
            search.kneighbors(aggregator.request(), &|block| {
                aggregator.predict(block, targets, additive, &|block, predictions| {
                    for (query, predictions) in block.queries().zip(predictions.values.chunks(candidates.len())) {
                        let of_fold = &mut locked(&losses)[query.fold.number(folds) * candidates.len()..];
                        for truth in query.positions.iter().map(|&position| sample.target.of(position)) {
                            for (loss, &value) in of_fold.iter_mut().zip(predictions) {
                                *loss += if targets[0].classes() > 0 {
                                    f64::from(value != truth)
                                } else {
                                    (value - truth).powi(2)
                                };
                            }
                        }
                    }
                });
            });
        });
    }
    losses.into_inner().unwrap()
}

fn assert_close(found: &[f64], expected: &[f64], what: &str) {
    assert_eq!(found.len(), expected.len(), "{what}");
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 1e-9 * b.abs().max(1.0)), "{what}");
}

#[test]
fn a_scan_cross_validates_as_the_index_does() {
    let random = &mut Random::new(0, "scan");
    let rows: Vec<u32> = (0..ROWS as u32).collect();
    let cache = PreprocessorCache::default();
    for kind in [FoldKind::KFold, FoldKind::LeaveOneOut, FoldKind::TimeSeries] {
        for (classes, scaling, adjustment) in [
            (0, Scaling::None, Adjustment::None),
            (3, Scaling::None, Adjustment::None),
            (3, Scaling::ZScore, Adjustment::None),
            (0, Scaling::Robust, Adjustment::Additive),
        ] {
            let what = format!("{kind:?}, {classes} classes, {scaling:?}");
            let (features, target) = table(classes, random);
            let sample = Sample { features: &features, target: &target, rows: &rows };
            let folds = folds(kind, random);
            let feature_space = FeatureSpace { scaling, ..FeatureSpace::default() };
            let votings = [Weights::Uniform, Weights::Distance, Weights::Triangular].map(|weights| Voting {
                weights,
                adjustment,
                ..Voting::default()
            });
            let candidates: Vec<_> = [1, 4, 11].iter().flat_map(|&k| votings.map(|voting| (k, voting))).collect();
            let scan = euclidean_scan();
            assert_eq!(scan.serves_all_folds(&feature_space, sample, &folds), scaling == Scaling::None);

            let some: Vec<u32> = (40..ROWS as u32).step_by(3).collect();
            let [by_scan, by_index] = [&scan as &dyn Algorithm, &Indexed].map(|algorithm| {
                let models =
                    FoldModels::with_algorithm(algorithm, sample, &folds, &feature_space, 0, &cache, ROWS, &candidates);
                let predictions = models.predict(&candidates, &some, false, &|_| {}).concat();
                let values: Vec<f64> = predictions.into_iter().flat_map(|it| it.values).collect();
                (losses(&models, sample, &folds, &candidates), values)
            });
            assert!(by_index.0.iter().sum::<f64>() > 0.0);
            assert_close(&by_scan.0, &by_index.0, &what);
            assert_close(&by_scan.1, &by_index.1, &what);
        }
    }
}
