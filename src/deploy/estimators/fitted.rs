//! What the classifier and the regressor share: arrays in, predictions out. Knows no labels.

use std::{fmt, sync::Arc};

use linfa::Float;
use linfa_nn::distance::Distance;
use ndarray::{ArrayView1, ArrayView2, aview1};

use crate::{
    Error, Result,
    data::sample::{Column, Features, LARGEST_NUMBER, Predictions, Sample, Target},
    deploy::check_k,
    knn::{
        Knn, Trends,
        neighbors::{Scan, UniqueRows},
        predict,
        preprocess::Preprocessor,
        settings::Settings,
        vote::{Aggregator, TrainingTargets},
    },
};

/// Rounding may take a distance such as 1 less a cosine this far below 0.
const ROUNDING: f64 = 1e-5;
/// Stands for an infinite or undefined distance.
const FARTHEST: f64 = 1e300;

/// Predicts rows, with their probabilities or without. It hides the types of the records and of a custom distance.
type Predictor = Box<dyn Fn(&Features, bool) -> Predictions + Send + Sync>;

pub struct Fitted {
    width: usize,
    predictor: Predictor,
}

impl Fitted {
    pub fn new<F: Float>(
        records: ArrayView2<F>,
        target: &Target,
        settings: &Settings,
        custom: Option<&(impl Distance<F> + 'static)>,
    ) -> Result<Self> {
        let features = features_of(records, |value| value);
        let sample = Sample { features: &features, target, rows: &features.all_rows() };
        check(sample, settings)?;
        let predictor = custom.map_or_else(|| indexed(sample, settings), |it| scanned(sample, settings, it.clone()));
        Ok(Self { width: records.ncols(), predictor })
    }

    pub fn predict<F: Float>(&self, records: ArrayView2<F>, with_probabilities: bool) -> Predictions {
        assert_eq!(records.ncols(), self.width, "records must be as wide as those that the model was fitted on");
        // linfa has no way to refuse a record, so an infinite value becomes the largest that can be measured.
        let features = features_of(records, |value| value.clamp(-LARGEST_NUMBER, LARGEST_NUMBER));
        (self.predictor)(&features, with_probabilities)
    }
}

impl fmt::Debug for Fitted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fitted").field("width", &self.width).finish_non_exhaustive()
    }
}

fn indexed(sample: Sample, settings: &Settings) -> Predictor {
    let (knn, candidate) = (Knn::fit(sample, settings, 0), [(settings.k, settings.voting)]);
    Box::new(move |features, with_probabilities| {
        knn.predict_each(features, &features.all_rows(), &candidate, with_probabilities).swap_remove(0)
    })
}

/// A custom distance takes a scan: a tree would miss neighbours wherever the distance is no metric.
fn scanned<F: Float>(sample: Sample, settings: &Settings, distance: impl Distance<F> + 'static) -> Predictor {
    let preprocessor = Preprocessor::learn(&settings.geometry, sample, 0).with_additive([settings.voting], sample);
    let trends = Trends::new(&preprocessor.additive, sample);
    let train = scaled_records::<F>(&preprocessor, sample.features);
    let targets = TrainingTargets::new(sample, Arc::new(UniqueRows::distinct(train.len())), None);
    let aggregator = Aggregator::new(&[(settings.k, settings.voting)], targets.classes(), train[0].len(), true);
    Box::new(move |features, _| {
        let distance = &|query: &[F], row: &[F]| usable(to_f64(distance.distance(aview1(query), aview1(row))));
        let scan = Scan { train: &train, queries: &scaled_records(&preprocessor, features), distance, to_f64 };
        let trends = trends.with_queries(features, &features.all_rows(), None);
        predict(&scan, &aggregator, (&targets, &trends), features.rows(), |_| ()).0.swap_remove(0)
    })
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

fn features_of<F: Float>(records: ArrayView2<F>, adjust: impl Fn(f64) -> f64) -> Features {
    let column = |values: ArrayView1<F>| Column::Numbers(values.iter().map(|&value| adjust(to_f64(value))).collect());
    Features { columns: records.columns().into_iter().map(column).collect() }
}

fn check(sample: Sample, settings: &Settings) -> Result<()> {
    let (targets, are_usable) = match sample.target {
        Target::Classes { labels, .. } => (labels.len(), true),
        Target::Values(values) => (values.len(), values.iter().all(|value| value.abs() <= LARGEST_NUMBER)),
    };
    if sample.rows.is_empty() {
        return Err(Error::input("the dataset has no records, or they have no columns"));
    } else if targets != sample.rows.len() {
        return Err(Error::input(format!("the dataset has {} records, but {targets} targets", sample.rows.len())));
    } else if !are_usable {
        return Err(Error::input("a target is NaN, or larger than 1e100"));
    } else if let Some(column) = sample.features.columns.iter().position(|column| !column.is_valid()) {
        let cause = format!("the records' column {column} holds a number larger than 1e100");
        return Err(Error::input(cause).help("a missing value is written as NaN"));
    }
    check_k(settings.k, sample.rows.len())?;
    settings.check(sample)
}
