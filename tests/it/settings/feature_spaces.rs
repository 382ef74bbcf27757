//! What every feature space promises, and what the learned ones must find.

use ksweep::{
    basics::Random,
    knn::{
        Knn,
        preprocess::{Ensemble, Preprocessor},
    },
    sample::{Column, TargetColumn, UNSEEN, gather},
    settings::Settings,
    tune::metrics::Metric,
};
use serde_json::{Value, json};

use super::cases::{Data, assert_close, settings};

fn every_feature_space() -> Vec<Settings> {
    let changes = json!([
        { "scaling": "rank" },
        { "scaling": "power" },
        { "distance": "gower" },
        { "distance": "hamming" },
        { "distance": "correlation" },
        { "distance": "mahalanobis" },
        { "distance": "mahalanobis", "scaling": "none", "pca": 2 },
        { "pca": 2 },
        { "categories": "effect" },
        { "selection": "forward" },
        { "feature_weights": "forest" },
        { "feature_weights": "learned" },
        { "projection": "learned" },
        { "projection": "neural" },
        { "projection": "neural", "scaling": "rank", "distance": "manhattan" },
        { "distance": "hamming", "selection": "forward", "feature_weights": "learned" },
        { "distance": "gower", "categories": "effect", "feature_weights": "forest" },
        { "distance": "cosine", "scaling": "robust", "pca": 3, "projection": "learned" },
        { "distance": "mahalanobis", "selection": "forward", "categories": "effect", "projection": "learned", "pca": 3 },
    ]);
    changes.as_array().unwrap().iter().cloned().map(settings).collect()
}

#[test]
fn no_distance_depends_on_the_order_of_rows_columns_or_codes() {
    for data in [Data::mixed(64, 1), Data::mixed(64, 2).cut(&[2.0, 6.0])] {
        let mut order = data.rows.clone();
        Random::new(0, "order").shuffle(&mut order[..60]);
        let mut other = Data::new(data.features.take(&order).columns, data.target.take(&order));
        other.features.columns.reverse();
        for column in &mut other.features.columns {
            if let Column::Categories(codes) = column {
                codes.iter_mut().for_each(|code| *code = 20 - *code);
            }
        }
        for settings in every_feature_space() {
            let expected: Vec<_> = data.distances(60, &settings).iter().map(|to| gather(to, &order[..60])).collect();
            assert_close(&other.distances(60, &settings).concat(), &expected.concat(), 1e-9, &settings);
        }
    }
}

#[test]
fn each_fold_learns_from_its_own_rows_alone() {
    let data = Data::mixed(45, 3);
    let (folds, candidates) = (data.folds(3, 1), every_feature_space());
    let found = data.validation(&folds, &[Metric::Mae]).out_of_fold(&candidates, &data.rows, false).remove(0);
    let (known, held_out) = (folds.train(0, 1), folds.validation(0, 1));
    let apart = Data::new(data.features.take(&known).columns, data.target.take(&known));
    for (settings, found) in candidates.iter().zip(found) {
        let sample = apart.sample(&apart.rows);
        let preprocessor = Preprocessor::learn_with(Ensemble::Single, &settings.feature_space, sample, 0);
        let model = Knn::with_preprocessor(sample, settings, preprocessor.with_additive([settings.voting], sample));
        let expected = model.predict(&data.features, &held_out);
        assert_close(&gather(&found.values, &held_out), &expected.values, 1e-9, settings);
    }
}

#[test]
fn awkward_columns_give_numbers_and_a_preprocessor_that_can_be_saved() {
    let mut random = Random::new(0, "awkward");
    let base: Vec<f64> = (0..24).map(|_| random.normal()).collect();
    let number = |cell: &dyn Fn(f64) -> f64| Column::Numbers(base.iter().map(|&x| cell(x)).collect());
    let ids = Column::Categories((0..24).map(|row| if row < 20 { row } else { UNSEEN }).collect());
    let far_queries = Column::Numbers((0..24).map(|i| base[i] * if i < 20 { 1e-120 } else { 1e99 }).collect());
    let tables = [
        vec![number(&|x| x), number(&|x| 2.0 * x), number(&|_| 0.1), number(&|_| f64::NAN), ids],
        vec![number(&|_| 0.1), number(&|_| 0.1), number(&|_| f64::NAN), Column::Categories(vec![0; 24])],
        vec![number(&|x| x * 1e99), far_queries, number(&|x| if x > 1.0 { 1e90 } else { x })],
    ];
    for columns in tables {
        for (known, values) in [(20, base.clone()), (20, vec![0.3; 24]), (2, base.clone()), (1, base.clone())] {
            let data = Data::new(columns.clone(), TargetColumn::Values(values).into());
            for mut settings in every_feature_space() {
                (settings.k, settings.voting.adjustment) = (known.min(5), "linear".parse().unwrap());
                let model = data.fit(known, &settings);
                let saved: Preprocessor = serde_json::from_value(json!(model.preprocessor())).unwrap();
                assert!(saved == *model.preprocessor() && saved.fits(&data.features), "{settings:?} {saved:?}");
                assert!(data.distances(known, &settings).concat().iter().all(|d| d.is_finite()), "{settings:?}");
                let predictions = model.predict(&data.features, &data.rows).values;
                assert!(predictions.iter().all(|value| value.abs() < 100.0), "{settings:?} {predictions:?}");
            }
        }
    }
}

#[test]
fn categories_alone_serve_every_feature_space_that_allows_them() {
    let mut data = Data::mixed(50, 4);
    data.features.columns.retain(|column| matches!(column, Column::Categories(_)));
    let mut allowed = every_feature_space();
    allowed.retain(|settings| settings.check(data.sample(&data.rows)).is_ok());
    assert_eq!(allowed.len(), 14);
    for settings in allowed {
        assert!(data.distances(40, &settings).concat().iter().all(|distance| distance.is_finite()), "{settings:?}");
    }
}

#[test]
fn gower_and_hamming_are_means_over_the_features() {
    let columns = vec![Column::Numbers(vec![0.0, 10.0, f64::NAN, 5.0]), Column::Categories(vec![0, 1, 1, 0])];
    let data = Data::new(columns, TargetColumn::Values(vec![0.0; 4]).into());
    let distances = |changes| data.distances(3, &settings(changes)).concat();
    assert_close(&distances(json!({ "distance": "gower" })), &[0.25, 0.75, 0.5], 1e-12, &"gower");
    assert_close(&distances(json!({ "distance": "hamming" })), &[0.5, 1.0, 0.5], 1e-12, &"hamming");
    let weighted = json!({ "distance": "gower", "feature_weights": { "given": [3, 1] } });
    assert_close(&distances(weighted), &[0.375, 0.625, 0.25], 1e-12, &"weighted");
}

fn loss(data: &Data, changes: Value) -> f64 {
    let metric = if data.target.classes() == 0 { Metric::Mae } else { Metric::Error };
    let (known, rest) = data.rows.split_at(200);
    let predictions = Knn::fit(data.sample(known), &settings(changes), 0).predict(&data.features, rest);
    metric.score(&data.target, rest, &predictions, None)
}

#[test]
fn weights_and_selection_find_the_two_features_that_matter() {
    let values = Data::normal(400, 10, 5, |x, noise| x[3].abs() + x[7] + 0.1 * noise);
    for data in [values.clone(), values.cut(&[0.8])] {
        let plain = loss(&data, json!({}));
        for (key, value) in [("selection", "forward"), ("feature_weights", "forest"), ("feature_weights", "learned")] {
            assert!(loss(&data, json!({ key: value })) < 0.7 * plain, "{key} {value}");
        }
        assert_eq!(data.fit(200, &settings(json!({ "selection": "forward" }))).preprocessor().features(), [3, 7]);
    }
}

#[test]
fn a_projection_finds_a_direction_that_weights_cannot() {
    let data = Data::normal(400, 6, 6, |x, _| (x.iter().sum::<f64>() / 2.0).abs());
    assert!(
        loss(&data, json!({ "projection": "learned" })) < 0.5 * loss(&data, json!({ "feature_weights": "learned" }))
    );
}

#[test]
fn a_projection_of_many_columns_has_few_axes() {
    let data = Data::normal(80, 70, 7, |x, _| x[0]);
    let model = data.fit(80, &settings(json!({ "projection": "learned" })));
    assert_eq!(
        model.preprocessor().projection.as_ref().map(|projection| (projection.axes.len(), projection.means.len())),
        Some((64, 70))
    );
}

#[test]
fn settings_that_do_not_suit_the_data_name_their_key() {
    let (values, classes) = (Data::mixed(20, 8), Data::mixed(20, 8).cut(&[1.0, 5.0]));
    let cases = [
        (&values, "search.pca", json!({ "pca": 4 })),
        (&values, "search.distance", json!({ "pca": 2, "distance": "gower" })),
        (&values, "search.distance", json!({ "pca": 1, "distance": "correlation" })),
        (&values, "search.feature_weights", json!({ "feature_weights": { "given": [1, 2] } })),
        (&values, "search.feature_weights", json!({ "feature_weights": { "given": [0, 0, 0, 0, 0] } })),
        (&values, "search.feature_sets", json!({ "feature_set": { "name": "far", "features": [5] } })),
        (&values, "search.class_weights", json!({ "class_weights": "balanced" })),
        (&classes, "search.threshold", json!({ "threshold": 0.3 })),
        (&values, "search.projection", json!({ "projection": "neural", "pca": 2 })),
        (&values, "search.temperature", json!({ "weights": "softmax", "temperature": 0 })),
        (&values, "search.nugget", json!({ "weights": "kriging", "nugget": -1 })),
        (&classes, "search.average", json!({ "average": "median" })),
    ];
    for (data, key, changes) in cases {
        let error = settings(changes).check(data.sample(&data.rows)).unwrap_err();
        assert_eq!(error.key_at_fault().map(|fault| fault.0), Some(key));
    }
}
