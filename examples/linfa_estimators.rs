//! Chooses K in linfa's own cross-validation, under a custom distance, on generated places.
//!
//!     cargo run --example linfa_estimators

use ksweep::{
    basics::Random,
    model::estimators::{KnnClassifier, KnnError},
};
use linfa::prelude::*;
use linfa_nn::distance::Distance;
use ndarray::{Array2, ArrayView, Dimension, array};

/// The great-circle distance in km between two (latitude, longitude) pairs in degrees.
#[derive(Clone)]
struct GreatCircle;

impl Distance<f64> for GreatCircle {
    fn distance<D: Dimension>(&self, a: ArrayView<f64, D>, b: ArrayView<f64, D>) -> f64 {
        let radians = |place: ArrayView<f64, D>| {
            let mut angles = place.iter().map(|degrees| degrees.to_radians());
            (angles.next().unwrap_or(0.0), angles.next().unwrap_or(0.0))
        };
        let (a, b) = (radians(a), radians(b));
        let haversine = |angle: f64| (angle / 2.0).sin().powi(2);
        2.0 * 6371.0 * (haversine(a.0 - b.0) + a.0.cos() * b.0.cos() * haversine(a.1 - b.1)).sqrt().min(1.0).asin()
    }
}

fn main() -> Result<(), KnnError> {
    let mut random = Random::new(0, "places");
    let places = Array2::from_shape_fn((600, 2), |(_, axis)| (random.uniform() - 0.5) * [180.0, 360.0][axis]);
    let oceans =
        places.column(1).mapv(|east| if east.abs() + 20.0 * random.normal() > 110.0 { "Pacific" } else { "other" });
    let mut dataset = Dataset::new(places, oceans);

    let ks = [1, 5, 15, 45];
    let candidates = ks.map(|k| KnnClassifier::params(k).custom_distance(GreatCircle));
    let scores = dataset
        .cross_validate_single(5, &candidates, |predicted, truth| Ok(predicted.confusion_matrix(truth)?.accuracy()))?;
    for (k, score) in ks.iter().zip(&scores) {
        println!("K = {k:>2}: accuracy {score:.3}");
    }

    let best = (0..ks.len()).max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(0);
    let model = candidates[best].fit(&dataset)?;
    println!("On the date line: {}", model.predict(&array![[-17.0, 180.0]])[0]);
    Ok(())
}
