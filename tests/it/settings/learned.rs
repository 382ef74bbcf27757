//! The additive model, the neural projection, and the votes that use them.

use ksweep::{
    basics::Random,
    knn::preprocess::AdditiveModel,
    sample::{Column, Features, TargetColumn},
    tune::metrics::Metric,
};
use serde_json::{Value, json};

use super::cases::{Data, assert_close, settings};

fn additive(data: &Data, changes: Value) -> AdditiveModel {
    data.fit(data.rows.len(), &settings(changes)).preprocessor().additive[0].clone()
}

fn numbers(columns: &[&[f64]]) -> Features {
    Features { columns: columns.iter().map(|values| Column::Numbers(values.to_vec())).collect() }
}

#[test]
fn the_additive_model_finds_each_curve_and_ignores_noise() {
    let data = Data::normal(1500, 3, 1, |x, noise| 100.0 * (x[0].abs() + x[1] + 0.2 * noise));
    let (model, at) = (additive(&data, json!({ "adjustment": "additive" })), [0.0, -1.0, 1.0]);
    let rows = numbers(&[&at, &at, &at]);
    for (feature, expected) in [[1.0, 1.0], [-1.0, 1.0], [0.0, 0.0]].iter().enumerate() {
        let effect = |row| model.effects(&rows, row, feature)[0] / 100.0;
        assert_close(&[effect(1) - effect(0), effect(2) - effect(0)], expected, 0.06, &feature);
    }
}

#[test]
fn the_additive_model_of_classes_finds_their_probabilities() {
    let mut random = Random::new(0, "classes");
    let probabilities = |x: f64, classes: usize| {
        let odds = &[1.0, (2.0 * x).exp(), (1.0 - x * x).exp()][..classes];
        odds.iter().map(|it| it / odds.iter().sum::<f64>()).collect::<Vec<_>>()
    };
    for count in [2, 3] {
        let mut data = Data::normal(3000, 2, 2, |x, _| x[0]);
        let label = |&row: &u32| {
            let mut left = random.uniform();
            probabilities(data.target.of(row), count).iter().take_while(|&it| (left -= it, left > 0.0).1).count() as u32
        };
        data.target = TargetColumn::of_labels(data.rows.iter().map(label).collect(), count, None).into();
        let at = [-1.0, 0.0, 0.7];
        let found =
            additive(&data, json!({ "adjustment": "additive" })).predict(&numbers(&[&at, &at]), &[0, 1, 2], count);
        assert_close(&found, &at.map(|x| probabilities(x, count)).concat(), 0.05, &count);
    }
}

#[test]
fn the_additive_model_finds_a_rare_class() {
    for seed in 0..8 {
        let mut random = Random::new(seed, "rare");
        let mut data = Data::normal(2000, 4, seed, |x, _| x[0]);
        let labels: Vec<u32> = data.rows.iter().map(|_| u32::from(random.uniform() < 0.03)).collect();
        for column in &mut data.features.columns {
            let Column::Numbers(values) = column else { unreachable!() };
            values.iter_mut().zip(&labels).for_each(|(value, &label)| *value += 2.0 * f64::from(label));
        }
        data.target = TargetColumn::of_labels(labels, 2, Some(1)).into();
        let model = data.fit(1000, &settings(json!({ "k": 20, "adjustment": "additive" })));
        let predictions = model.predict(&data.features, &data.rows[1000..]);
        let score = Metric::AveragePrecision.score(&data.target, &data.rows[1000..], &predictions, None);
        assert!(score > 0.8, "seed {seed}: {score}");
    }
}

/// A value's plain mean would mislead: here the worse value goes with the larger number.
#[test]
fn a_category_gets_its_effect_with_the_other_features_allowed_for() {
    let mut data = Data::normal(600, 1, 3, |x, _| x[0]);
    let mut random = Random::new(0, "codes");
    let codes: Vec<u32> = data.rows.iter().map(|&row| u32::from(data.target.of(row) + random.normal() > 0.0)).collect();
    let value = |&row: &u32| 3.0 * data.target.of(row) - f64::from(codes[row as usize]) + 0.1 * random.normal();
    data.target = TargetColumn::Values(data.rows.iter().map(value).collect()).into();
    data.features.columns.push(Column::Categories(codes));
    let model = additive(&data, json!({ "adjustment": "additive" }));
    let rows = Features { columns: vec![Column::Numbers(vec![0.0; 2]), Column::Categories(vec![0, 1])] };
    assert_close(&[model.effects(&rows, 1, 1)[0] - model.effects(&rows, 0, 1)[0]], &[-1.0], 0.03, &"effect");
    let coded = data.fit(600, &settings(json!({ "categories": "effect" })));
    assert!(coded.preprocessor().effects[0].apply(1) < coded.preprocessor().effects[0].apply(0));
}

#[test]
fn the_neural_projection_finds_what_no_linear_map_can() {
    let data = Data::normal(1200, 8, 4, |x, _| if x[0].abs() > 0.7 { x[1] } else { (3.0 * x[2]).sin() });
    let loss = |projection: &str| {
        let predictions =
            data.fit(800, &settings(json!({ "projection": projection }))).predict(&data.features, &data.rows[800..]);
        Metric::Mae.score(&data.target, &data.rows[800..], &predictions, None)
    };
    assert!(loss("neural") < 0.8 * loss("learned"), "{} against {}", loss("neural"), loss("learned"));
}

#[test]
fn a_row_far_beyond_the_training_values_is_far_under_the_neural_projection() {
    let data = Data::normal(200, 2, 5, |x, _| x[0]);
    let model = data.fit(200, &settings(json!({ "projection": "neural" })));
    let nearest = model.predict_with_nearest(&numbers(&[&[0.1, 400.0], &[0.1, 0.1]]), &[0, 1], &|_| {}).1;
    assert!(nearest[0] < 1.0 && nearest[1] > 100.0, "{nearest:?}");
}

#[test]
fn an_adjustment_keeps_the_sign_that_all_targets_share() {
    let totals = Data::normal(300, 2, 6, |x, _| (x[0].max(0.0) * (x[1] + 3.0)).max(0.0));
    let mut mixed = totals.clone();
    let TargetColumn::Values(values) = &mut mixed.target.columns[0] else { unreachable!() };
    values[0] = -1.0;
    for adjustment in ["linear", "additive"] {
        let settings = settings(json!({ "k": 30, "adjustment": adjustment }));
        let negative = |data: &Data| {
            let predictions = data.fit(200, &settings).predict(&data.features, &data.rows[200..]);
            predictions.values.iter().any(|&value| value < 0.0)
        };
        assert_eq!((negative(&totals), negative(&mixed)), (false, true), "{adjustment}");
    }
}

#[test]
fn one_mistyped_target_pushes_no_prediction_the_other_way() {
    let mut data = Data::normal(500, 3, 7, |x, noise| 400.0 + 60.0 * x[0] + 5.0 * noise);
    let truths = data.target.clone();
    let TargetColumn::Values(values) = &mut data.target.columns[0] else { unreachable!() };
    values[9] *= 1000.0;
    for adjustment in ["linear", "damped", "additive"] {
        let model = data.fit(300, &settings(json!({ "k": 40, "adjustment": adjustment })));
        let predictions = model.predict(&data.features, &data.rows[300..]).values;
        assert!((300..).zip(predictions).all(|(row, value)| value > 0.4 * truths.of(row)), "{adjustment}");
    }
}
