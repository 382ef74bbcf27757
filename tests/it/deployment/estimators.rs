//! The classifier and the regressor for linfa.

use ksweep::{
    basics::Random,
    model::estimators::{KnnClassifier, KnnRegressor},
    sample::Task,
    settings::{Distance, Scaling, Settings},
};
use linfa::prelude::*;
use linfa_nn::distance::{self, L1Dist};
use ndarray::{Array1, Array2, ArrayView, Axis, Dimension, array, s};

use super::cases::{points, settings_in_turn};

fn records(rows: usize, width: usize, random: &mut Random) -> Array2<f64> {
    Array2::from_shape_vec((rows, width), points(rows, width, random).concat()).unwrap()
}

#[test]
fn linfas_cross_validation_gives_the_scores_of_a_plain_loop() {
    let mut random = Random::new(0, "folds");
    let x = records(90, 3, &mut random);
    let y: Array1<f64> = x.rows().into_iter().map(|row| row[0] + 0.5 * random.normal()).collect();
    // The mean target of the `k` nearest rows outside the row's own third.
    let plain = |row: usize, k: usize| {
        let mut others: Vec<usize> = (0..90).filter(|other| other / 30 != row / 30).collect();
        let square = |other: &usize| (&x.row(*other) - &x.row(row)).pow2().sum();
        others.sort_by(|a, b| square(a).total_cmp(&square(b)));
        others[..k].iter().map(|&other| y[other]).sum::<f64>() / k as f64
    };

    let mut dataset = Dataset::new(x.clone(), y.clone());
    let error = |predicted: &Array1<f64>, truth: &ArrayView<f64, _>| predicted.mean_absolute_error(truth);
    let errors = dataset.cross_validate_single(3, &[1, 7].map(KnnRegressor::params), error).unwrap();
    for (found, k) in errors.iter().zip([1, 7]) {
        assert!((found - (0..90).map(|row| (plain(row, k) - y[row]).abs()).sum::<f64>() / 90.0).abs() < 1e-12);
    }

    let mut dataset = Dataset::new(x.clone(), y.mapv(|value| value > 0.0));
    let accuracy =
        |predicted: &Array1<bool>, truth: &ArrayView<bool, _>| Ok(predicted.confusion_matrix(truth)?.accuracy());
    let found = dataset.cross_validate_single(3, &[KnnClassifier::params(1)], accuracy).unwrap()[0];
    assert!(
        (found - (0..90).filter(|&row| (plain(row, 1) > 0.0) == (y[row] > 0.0)).count() as f32 / 90.0).abs() < 1e-6
    );
}

#[test]
fn a_custom_distance_votes_as_the_built_in_one_under_every_voting() {
    for turn in 0..40 {
        let mut random = Random::new(turn as u64, "custom");
        let mut coarse = |rows| records(rows, 3, &mut random).mapv(|x| if x > 1.8 { f64::NAN } else { x.round() });
        let (x, new) = (coarse(80), coarse(25));
        let y = Array1::from_shape_fn(80, |_| random.normal().exp());
        let mut settings_for = |task| {
            let Settings { k, voting, .. } = settings_in_turn(turn, task, &mut random);
            let mut settings = Settings { voting, ..Settings::new(k) };
            settings.feature_space.scaling = [Scaling::None, Scaling::ZScore, Scaling::Rank][turn % 3];
            settings
        };

        let (dataset, params) = (Dataset::new(x.clone(), y.clone()), KnnRegressor::params(1));
        let params = params.settings(settings_for(Task::Regression)).distance(Distance::Manhattan);
        let ours: Array1<f64> = params.fit(&dataset).unwrap().predict(&new);
        let custom: Array1<f64> = params.clone().custom_distance(L1Dist).fit(&dataset).unwrap().predict(&new);
        assert!((ours - custom).iter().all(|gap| gap.abs() < 1e-9), "{params:?}");

        let (dataset, params) = (Dataset::new(x, y.mapv(|value| value > 1.5)), KnnClassifier::params(1));
        let params = params.settings(settings_for(Task::Classification)).distance(Distance::Manhattan);
        let [ours, custom] =
            [params.fit(&dataset).unwrap(), params.clone().custom_distance(L1Dist).fit(&dataset).unwrap()];
        assert_eq!(ours.predict(&new), custom.predict(&new), "{params:?}");
        assert!((ours.predict_proba(&new) - custom.predict_proba(&new)).iter().all(|gap| gap.abs() < 1e-9));
    }
}

/// No metric, and for 32-bit numbers alone: hours apart on a clock, squared.
#[derive(Clone)]
struct Clock;

impl distance::Distance<f32> for Clock {
    fn distance<D: Dimension>(&self, a: ArrayView<f32, D>, b: ArrayView<f32, D>) -> f32 {
        let apart = (a.sum() - b.sum()).abs();
        apart.min(24.0 - apart).powi(2)
    }
}

#[test]
fn a_custom_distance_need_be_no_metric() {
    let hours = Array1::range(0.0f32, 20.0, 0.25);
    let labels = hours.mapv(|hour| if hour < 6.0 { "night" } else { "day" });
    let model = KnnClassifier::params(3).custom_distance(Clock).fit(&Dataset::new(hours.insert_axis(Axis(1)), labels));
    let (model, new) = (model.unwrap(), array![[23.5f32], [20.5]]);
    assert_eq!(model.predict(&new), array!["night", "day"]);
    assert_eq!((model.classes(), model.predict_proba(&new)), (&["day", "night"][..], array![[0.0, 1.0], [1.0, 0.0]]));
}

#[test]
fn views_of_any_layout_and_size_are_predicted() {
    let x = records(20, 4, &mut Random::new(0, "views"));
    let view = x.slice(s![..;-2, ..;2]);
    let y = Array1::range(0.0, 10.0, 1.0);
    let model = KnnRegressor::params(1).fit(&DatasetBase::new(view, y.view())).unwrap();
    assert_eq!(model.predict(&view), y);
    assert_eq!(model.predict(&Array2::<f64>::zeros((0, 2))).len(), 0);
}

#[test]
fn what_cannot_be_fitted_is_an_error() {
    assert!(KnnRegressor::params(0).check().is_err());
    assert!(KnnRegressor::params(1).distance(Distance::Minkowski(0.5)).check().is_err());
    let refusal =
        |k, x: Array2<f64>, y: Array1<f64>| KnnRegressor::params(k).fit(&Dataset::new(x, y)).unwrap_err().to_string();
    assert!(refusal(3, array![[1.0], [2.0]], array![1.0, 2.0]).contains("from 1 to 2"));
    assert!(refusal(1, array![[1.0], [2.0]], array![1.0]).contains("2 rows, but 1 targets"));
    assert!(refusal(1, array![[1.0], [f64::INFINITY]], array![1.0, 2.0]).contains("column 0"));
    assert!(refusal(1, array![[1.0], [2.0]], array![1.0, f64::NAN]).contains("NaN"));
    assert!(refusal(1, Array2::zeros((0, 2)), array![]).contains("no records"));
}
