//! KNN under a custom distance, by a scan: a tree would miss neighbours wherever the distance is no metric.

use std::{fmt, sync::Arc};

use linfa::Float;
use linfa_nn::distance::Distance;
use ndarray::aview1;

use crate::{
    knn::{Trends, predict},
    neighbors::{Scan, UniqueRows},
    preprocess::Preprocessor,
    sample::{Features, Predictions, Sample},
    settings::Settings,
    vote::{Aggregator, TrainingTargets},
};

/// Rounding may take a distance such as 1 less a cosine this far below 0.
const ROUNDING: f64 = 1e-5;
/// Stands for an infinite or undefined distance.
const FARTHEST: f64 = 1e300;

/// The training records and the distance, behind one type whatever theirs are.
pub struct CustomKnn(Box<dyn Fn(&Features) -> Predictions + Send + Sync>);

impl CustomKnn {
    pub fn fit<F: Float>(sample: Sample, settings: &Settings, distance: impl Distance<F> + 'static) -> Self {
        let preprocessor = Preprocessor::learn(&settings.geometry, sample, 0).with_additive([settings.voting], sample);
        let trends = Trends::new(&preprocessor.additive, sample);
        let train = scaled_records::<F>(&preprocessor, sample.features);
        let targets = TrainingTargets::new(sample, Arc::new(UniqueRows::distinct(train.len())), None);
        let aggregator = Aggregator::new(&[(settings.k, settings.voting)], targets.classes(), train[0].len(), true);
        Self(Box::new(move |features| {
            let distance = &|query: &[F], row: &[F]| usable(to_f64(distance.distance(aview1(query), aview1(row))));
            let scan = Scan { train: &train, queries: &scaled_records(&preprocessor, features), distance, to_f64 };
            let trends = trends.with_queries(features, &features.all_rows(), None);
            predict(&scan, &aggregator, (&targets, &trends), features.rows(), |_| ()).0.swap_remove(0)
        }))
    }

    pub fn predict(&self, features: &Features) -> Predictions {
        self.0(features)
    }
}

pub fn to_f64<F: Float>(value: F) -> f64 {
    value.to_f64().unwrap_or(f64::NAN)
}

fn usable(distance: f64) -> f64 {
    assert!(distance.is_nan() || distance >= -ROUNDING, "a custom distance gave {distance}, which is below 0");
    if distance <= 0.0 { 0.0 } else { distance.min(FARTHEST) }
}

fn scaled_records<F: Float>(preprocessor: &Preprocessor, features: &Features) -> Vec<Vec<F>> {
    let columns = preprocessor.coordinates(features, &features.all_rows());
    (0..features.rows()).map(|row| columns.iter().map(|column| F::cast(column[row])).collect()).collect()
}

impl fmt::Debug for CustomKnn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CustomKnn").finish_non_exhaustive()
    }
}
