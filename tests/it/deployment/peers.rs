//! On data without ties, ksweep agrees with the other Rust libraries.

use ksweep::{
    basics::Random,
    model::{Model, Outcome},
    sample::Task,
    settings::{Distance, Scaling, Settings, VoteTies, Weights},
};
use linfa_nn::{
    CommonNearestNeighbour, NearestNeighbour,
    distance::{L1Dist, L2Dist, LInfDist, LpDist},
};
use ndarray::{Array2, aview1};
use smartcore::{
    linalg::basic::matrix::DenseMatrix,
    metrics::distance::Distances,
    neighbors::{
        KNNWeightFunction,
        knn_classifier::{KNNClassifier, KNNClassifierParameters},
        knn_regressor::{KNNRegressor, KNNRegressorParameters},
    },
};

use super::cases::{columns_of, dataset_of, points};

fn unscaled(k: usize, distance: Distance) -> Settings {
    let mut settings = Settings::new(k);
    (settings.feature_space.scaling, settings.feature_space.distance) = (Scaling::None, distance);
    settings
}

fn finds_the_same_neighbors(ours: Distance, theirs: impl linfa_nn::distance::Distance<f64>) {
    for (rows, width, k) in [(900, 2, 1), (600, 7, 15), (200, 70, 5), (12, 3, 12)] {
        let mut random = Random::new(width as u64, "linfa-nn");
        let (training, queries) = (points(rows, width, &mut random), points(60, width, &mut random));
        let dataset = dataset_of(&training, (0..rows).map(|_| random.normal()).collect(), Task::Regression);
        let model = Model::fit(dataset, &unscaled(k, ours), 0).unwrap();
        let lists = model.neighbors(&model.schema().encode_columns(columns_of(&queries)).unwrap(), k).unwrap();

        let records = Array2::from_shape_vec((rows, width), training.concat()).unwrap();
        let tree = CommonNearestNeighbour::KdTree.from_batch(&records, theirs.clone()).unwrap();
        for (query, list) in queries.iter().zip(&lists) {
            let expected = tree.k_nearest(aview1(query), k).unwrap();
            assert!(
                list.iter().map(|it| it.index as usize).eq(expected.iter().map(|it| it.1)),
                "{ours}, {width} columns"
            );
            for (found, (point, _)) in list.iter().zip(expected) {
                assert!((found.distance / theirs.distance(point, aview1(query)) - 1.0).abs() < 1e-12);
            }
        }
    }
}

#[test]
fn the_neighbors_are_those_of_linfa_nn() {
    finds_the_same_neighbors(Distance::Euclidean, L2Dist);
    finds_the_same_neighbors(Distance::Manhattan, L1Dist);
    finds_the_same_neighbors(Distance::Chebyshev, LInfDist);
    finds_the_same_neighbors(Distance::Minkowski(3.0), LpDist(3.0));
}

fn makes_the_same_predictions(ours: Distance, theirs: impl smartcore::metrics::distance::Distance<Vec<f64>>) {
    let mut random = Random::new(0, "smartcore");
    let (training, queries) = (points(300, 5, &mut random), points(80, 5, &mut random));
    let values: Vec<f64> = training.iter().map(|point| point[0] + point[1] * point[2] + random.normal()).collect();
    let labels: Vec<u32> = values.iter().map(|value| (value + 2.0).clamp(0.0, 3.0) as u32).collect();
    let [x, new] = [&training, &queries].map(|rows| DenseMatrix::from_2d_vec(rows).unwrap());
    let weightings = [(Weights::Uniform, KNNWeightFunction::Uniform), (Weights::Distance, KNNWeightFunction::Distance)];
    for (k, (weights, weight)) in [1, 4, 15].into_iter().flat_map(|k| weightings.clone().map(|pair| (k, pair))) {
        let mut settings = unscaled(k, ours);
        (settings.voting.weights, settings.voting.vote_ties) = (weights, VoteTies::FirstLabel);
        let predict = |target: Vec<f64>, task| -> Vec<f64> {
            let model = Model::fit(dataset_of(&training, target, task), &settings, 0).unwrap();
            let predictions = model.predict(&model.schema().encode_columns(columns_of(&queries)).unwrap()).unwrap();
            let as_number = |value| match value {
                Outcome::Class(name) => name.parse().unwrap(),
                Outcome::Number(value) => value,
            };
            predictions.iter().map(|prediction| as_number(prediction.value)).collect()
        };

        let parameters = KNNClassifierParameters::default().with_k(k).with_weight(weight.clone());
        let classifier = KNNClassifier::fit(&x, &labels, parameters.with_distance(theirs.clone())).unwrap();
        let expected: Vec<f64> = classifier.predict(&new).unwrap().into_iter().map(f64::from).collect();
        assert_eq!(predict(labels.iter().map(|&label| label.into()).collect(), Task::Classification), expected);

        let parameters = KNNRegressorParameters::default().with_k(k).with_weight(weight);
        let regressor = KNNRegressor::fit(&x, &values, parameters.with_distance(theirs.clone())).unwrap();
        for (found, expected) in predict(values.clone(), Task::Regression).iter().zip(regressor.predict(&new).unwrap())
        {
            assert!((found - expected).abs() < 1e-12, "{settings:?}");
        }
    }
}

#[test]
fn the_predictions_are_those_of_smartcore() {
    makes_the_same_predictions(Distance::Euclidean, Distances::euclidian());
    makes_the_same_predictions(Distance::Manhattan, Distances::manhattan());
    makes_the_same_predictions(Distance::Minkowski(3.0), Distances::minkowski(3));
}
