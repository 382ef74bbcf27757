//! Each setting beside scikit-learn or SciPy. `pin.py` generated the rows and wrote their answers.

use ksweep::sample::{Column, TargetColumn};
use serde_json::{Value, json};

use super::cases::{Data, assert_close, settings};

const KNOWN: usize = 60;

fn pinned(name: &str) -> Vec<f64> {
    let all: Value = serde_json::from_str(include_str!("pinned.json")).unwrap();
    serde_json::from_value(all[name].clone()).unwrap()
}

fn whole(name: &str) -> Vec<u32> {
    pinned(name).iter().map(|&cell| cell as u32).collect()
}

fn data() -> Data {
    let values = pinned("values");
    let columns = pinned("columns").chunks(values.len()).map(|column| Column::Numbers(column.to_vec())).collect();
    Data::new(columns, TargetColumn::Values(values).into())
}

#[test]
fn distances_equal_theirs() {
    let cases = [
        ("rank", json!({ "scaling": "rank" }), 1e-9),
        ("power", json!({ "scaling": "power" }), 2e-3),
        ("gower", json!({ "distance": "gower" }), 1e-9),
        ("hamming", json!({ "distance": "hamming" }), 1e-9),
        ("correlation", json!({ "distance": "correlation" }), 1e-9),
        ("mahalanobis", json!({ "distance": "mahalanobis" }), 1e-9),
        ("pca", json!({ "scaling": "min-max", "pca": 3 }), 1e-9),
        ("given weights", json!({ "distance": "manhattan", "feature_weights": { "given": [2, 0, 1, 0.5, 3] } }), 1e-9),
    ];
    for (name, changes, tolerance) in cases {
        assert_close(&data().distances(KNOWN, &settings(changes)).concat(), &pinned(name), tolerance, &name);
    }
}

#[test]
fn pca_of_more_columns_than_rows_equals_theirs() {
    let distances = data().distances(4, &settings(json!({ "k": 1, "pca": 2 })));
    assert_close(&distances[KNOWN - 4..].concat(), &pinned("pca of few rows"), 1e-9, &"pca");
}

#[test]
fn predictions_equal_theirs() {
    let cases = [
        ("inverse-square", json!({ "weights": "inverse-square" })),
        ("gaussian", json!({ "weights": "gaussian" })),
        ("median", json!({ "k": 6, "average": "median" })),
        ("log", json!({ "target_scale": "log" })),
        ("linear", json!({ "k": 12, "weights": "inverse-square", "adjustment": "linear" })),
        ("damped", json!({ "k": 4, "weights": "inverse-square", "adjustment": "damped" })),
    ];
    let data = data();
    for (name, changes) in cases {
        let predictions = data.fit(KNOWN, &settings(changes)).predict(&data.features, &data.rows[KNOWN..]);
        assert_close(&predictions.values, &pinned(name), 1e-10, &name);
    }
}

#[test]
fn balanced_shares_equal_theirs() {
    let data = Data { target: TargetColumn::of_labels(whole("labels"), 2, None).into(), ..data() };
    let model = data.fit(KNOWN, &settings(json!({ "k": 25, "class_weights": "balanced" })));
    let probabilities = model.predict(&data.features, &data.rows[KNOWN..]).probabilities;
    assert_close(&[0, 1, 2].map(|i| probabilities.of_class(i, 1)), &pinned("balanced"), 1e-10, &"balanced");
}

#[test]
fn forward_selection_picks_what_theirs_does() {
    let set = json!({ "name": "smooth", "features": [0, 1, 2, 4] });
    let model = data().fit(KNOWN, &settings(json!({ "selection": "forward", "feature_set": set })));
    assert_eq!(
        model.preprocessor().features().iter().map(|&feature| feature as u32).collect::<Vec<_>>(),
        whole("forward")
    );
}

/// Theirs are the mean of 2,000 trees; ours vary with the seed, so they are averaged too.
#[test]
fn forest_importances_are_near_theirs() {
    let (data, mut mean) = (data(), [0.0; 5]);
    let plain = data.fit(KNOWN, &settings(json!({})));
    for seed in 0..40 {
        let feature_space = settings(json!({ "feature_weights": "forest" })).feature_space;
        let preprocessor =
            ksweep::knn::preprocess::Preprocessor::learn(&feature_space, data.sample(&data.rows[..KNOWN]), seed);
        let weights =
            preprocessor.numbers.iter().zip(&plain.preprocessor().numbers).map(|(a, b)| (a.factor / b.factor).powi(2));
        let total: f64 = weights.clone().sum();
        mean.iter_mut().zip(weights).for_each(|(mean, weight)| *mean += weight / total / 40.0);
    }
    assert_close(&mean, &pinned("forest"), 0.025, &"forest");
}
