use super::*;
use crate::{
    basics::Random,
    data::sample::{Predictions, Probabilities, Target, TargetColumn, Task, gather},
    knn::settings::Named,
};

fn close(a: f64, b: f64) -> bool {
    (a - b).abs() < 1e-12 || (a.is_nan() && b.is_nan())
}

fn from_votes(votes: &[[u32; 5]]) -> Predictions {
    let mut probabilities = Probabilities::default();
    for row in votes {
        let total = f64::from(row.iter().sum::<u32>());
        probabilities
            .push((0..).zip(row).filter(|entry| *entry.1 > 0).map(|(class, &n)| (class, f64::from(n) / total)));
    }
    let values = votes.iter().map(|row| (0..5).max_by_key(|&class| row[class]).unwrap() as f64).collect();
    Predictions { values, probabilities, others: Vec::new() }
}

fn plain(metric: &str, target: &Target, predictions: &Predictions) -> f64 {
    let rows: Vec<u32> = (0..predictions.values.len() as u32).collect();
    metric.parse::<Metric>().unwrap().score(target, &rows, predictions, None)
}

fn with_weights(target: &Target, weights: impl Iterator<Item = f64>) -> Target {
    Target::new(target.columns.clone(), Some(weights.collect()))
}

fn values(values: &[f64]) -> Predictions {
    Predictions { values: values.to_vec(), ..Predictions::default() }
}

/// Class 3 is predicted but never true, and class 4 is true but never predicted.
#[test]
fn class_metrics_equal_those_of_scikit_learn() {
    let labels = vec![0, 0, 0, 0, 0, 1, 1, 1, 2, 2, 2, 4];
    let target = TargetColumn::of_labels(labels.clone(), 5, Some(1)).into();
    let predictions = from_votes(&[
        [5, 0, 0, 0, 0],
        [3, 2, 0, 0, 0],
        [2, 3, 0, 0, 0],
        [3, 1, 1, 0, 0],
        [1, 0, 0, 4, 0],
        [0, 5, 0, 0, 0],
        [1, 3, 1, 0, 0],
        [3, 2, 0, 0, 0],
        [0, 0, 5, 0, 0],
        [0, 4, 1, 0, 0],
        [0, 5, 0, 0, 0],
        [0, 0, 3, 0, 2],
    ]);
    for (metric, wanted) in [
        ("accuracy", 0.5),
        ("error", 0.5),
        ("balanced-accuracy", 0.4),
        ("precision", 0.4),
        ("recall", 0.6666666666666666),
        ("f1", 0.5),
        ("precision-macro", 0.33),
        ("recall-macro", 0.32),
        ("f1-macro", 0.3133333333333333),
        ("precision-micro", 0.5),
        ("recall-micro", 0.5),
        ("f1-micro", 0.5),
        ("precision-weighted", 0.5375),
        ("recall-weighted", 0.5),
        ("f1-weighted", 0.5027777777777778),
        ("mcc", 0.3131472888111853),
        ("kappa", 0.30097087378640786),
        ("roc-auc", 0.8407407407407408),
        ("average-precision", 0.44285714285714284),
        ("specificity", 0.6666666666666666),
        ("f2", 0.5882352941176471),
        ("brier", 0.31333333333333335),
        ("log-loss", 3.628656523408816),
        ("quadratic-kappa", 0.37037037037037035),
        ("top-2-accuracy", 0.9166666666666666),
        ("top-3-accuracy", 0.9166666666666666),
        ("top-4-accuracy", 1.0),
    ] {
        assert!(close(plain(metric, &target, &predictions), wanted), "{metric}");
    }
    let weighted = with_weights(&target, (1..=12).map(|row| f64::from(row).sqrt()));
    assert!(close(plain("accuracy", &weighted, &predictions), 0.42768821677343));
    assert!(close(plain("f1-macro", &weighted, &predictions), 0.28427358110190953));
    assert!(close(plain("quadratic-kappa", &weighted, &predictions), 0.3455149030519842));
    assert!(close(plain("average-precision", &weighted, &predictions), 0.42035759319874305));
    let without_positive = TargetColumn::of_labels(labels, 5, None).into();
    assert!(close(plain("f1", &without_positive, &predictions), 0.3133333333333333));
    assert!(close(plain("average-precision", &without_positive, &predictions), 0.6989285714285715));
    assert!(close(plain("specificity", &without_positive, &predictions), 0.8658730158730158));
}

#[test]
fn other_usual_names_are_accepted() {
    let names = ["pr-auc", "F1_macro", "sensitivity", "roc_auc_score"].map(|name| Metric::from_any_name(name).unwrap());
    assert_eq!(names, [Metric::AveragePrecision, Metric::F1Macro, Metric::Recall, Metric::RocAuc]);
    assert!(Metric::from_any_name("F3").unwrap_err().to_string().contains("\"F3\""));
}

#[test]
fn error_metrics_equal_those_of_scikit_learn() {
    let target = TargetColumn::Values(vec![3.0, -0.5, 2.0, 7.0, 10.0, 4.25]).into();
    let predictions = values(&[2.5, 0.0, 2.0, 8.0, 6.0, 5.0]);
    for (metric, wanted) in [
        ("mae", 1.125),
        ("rmse", 1.7350552344714179),
        ("mse", 3.0104166666666665),
        ("median-ae", 0.625),
        ("mape", 0.3143323996265173),
        ("r2", 0.7412326518430086),
    ] {
        assert!(close(plain(metric, &target, &predictions), wanted), "{metric}");
    }
}

#[test]
fn the_poisson_deviance_and_weighted_errors_equal_those_of_scikit_learn() {
    let target = TargetColumn::Values(vec![3.0, 0.0, 2.0, 7.0, 10.0, 4.25]).into();
    let predictions = values(&[2.5, 0.5, 2.0, 8.0, 6.0, 5.0]);
    assert!(close(plain("poisson-deviance", &target, &predictions), 0.5932652364348563));
    let weighted = with_weights(&target, (1..=6).map(|row| f64::from(row).sqrt()));
    for (metric, wanted) in [("poisson-deviance", 0.6477229039829085), ("r2", 0.6690778629913909), ("median-ae", 0.75)]
    {
        assert!(close(plain(metric, &weighted, &predictions), wanted), "{metric}");
    }
}

#[test]
fn degenerate_cases_equal_those_of_scikit_learn() {
    let one_class = TargetColumn::of_labels(vec![0, 0], 5, None).into();
    let right = from_votes(&[[1, 0, 0, 0, 0]; 2]);
    assert!(plain("kappa", &one_class, &right).is_nan());
    assert!(plain("roc-auc", &one_class, &right).is_nan());
    assert_eq!(plain("mcc", &one_class, &right), 0.0);
    assert_eq!(plain("r2", &TargetColumn::Values(vec![0.1; 3]).into(), &values(&[0.1; 3])), 1.0);
    assert_eq!(plain("r2", &TargetColumn::Values(vec![2.0; 2]).into(), &values(&[1.0, 2.0])), 0.0);
    assert!(plain("r2", &TargetColumn::Values(vec![2.0]).into(), &values(&[1.0])).is_nan());
}

#[test]
fn probabilities_are_rounded_half_to_even() {
    assert_eq!([0.0, 0.1 + 0.2, 1.0, 2.5e-9, 3.5e-9].map(rank_of_probability), [0, 300_000_000, 1_000_000_000, 2, 4]);
}

#[test]
fn a_count_or_a_weight_is_as_good_as_that_many_copies() {
    let mut random = Random::new(0, "test");
    for _ in 0..40 {
        let size = 2 + random.below(20);
        let votes: Vec<[u32; 5]> = (0..size).map(|_| [1, 0, 0, 0, 0].map(|n| n + random.below(3) as u32)).collect();
        let labels = (0..size).map(|_| random.below(4) as u32).collect();
        let targets: [Target; 2] = [
            TargetColumn::of_labels(labels, 5, Some(2)).into(),
            TargetColumn::Values((0..size).map(|_| 9.0 + random.normal()).collect()).into(),
        ];
        let counts: Vec<u32> = (0..size).map(|_| random.below(3) as u32).collect();
        let rows: Vec<u32> = (0..size as u32).collect();
        let copies: Vec<u32> = rows.iter().flat_map(|&row| vec![row; counts[row as usize] as usize]).collect();
        for metric in Metric::NAMES.iter().map(|name| name.parse::<Metric>().unwrap()) {
            let target = &targets[usize::from(metric.task() == Task::Regression)];
            let counted = metric.score(target, &rows, &from_votes(&votes), Some(&counts));
            let copied = metric.score(target, &copies, &from_votes(&gather(&votes, &copies)), None);
            assert!(close(counted, copied) || (counted / copied - 1.0).abs() < 1e-9, "{metric}: {counted}, {copied}");
            // Their shares of the largest are exact, so that a median can fall between two rows.
            let weights = counts.iter().map(|&count| 3.0 * f64::from(count));
            let weighted = metric.score(&with_weights(target, weights), &rows, &from_votes(&votes), None);
            let is_equal = close(weighted, copied) || (weighted / copied - 1.0).abs() < 1e-9;
            assert!(is_equal || copies.len() < 2, "{metric}: {weighted}, {copied}");
        }
    }
}
