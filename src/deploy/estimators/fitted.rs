//! What the classifier and the regressor share: arrays in, predictions out. Knows no labels.

use std::sync::Arc;

use linfa::Float;
use linfa_nn::distance::Distance;
use ndarray::{ArrayView1, ArrayView2, aview1};

use crate::{
    Error, Result,
    data::{
        sample::{Column, Features, LARGEST_NUMBER, Predictions, Sample, Target, TargetColumn},
        split::Constraint,
    },
    deploy::check_k,
    knn::{
        Knn,
        algorithms::Scan,
        preprocess::Preprocessor,
        settings::{Calibration, Settings},
    },
    tune::calibrated,
};

/// Rounding may take a distance such as 1 less a cosine this far below 0.
const ROUNDING: f64 = 1e-5;
/// Stands for an infinite or undefined distance.
const FARTHEST: f64 = 1e300;

#[derive(Debug)]
pub struct FittedEstimator {
    width: usize,
    pub targets: usize,
    knn: Knn,
}

impl FittedEstimator {
    pub fn new<F: Float>(
        records: ArrayView2<F>,
        (columns, weights): (Vec<TargetColumn>, Option<&[f32]>),
        settings: &Settings,
        custom: Option<&(impl Distance<F> + 'static)>,
    ) -> Result<Self> {
        let features = features_of(records, |value| value);
        let target =
            &Target::new(columns, weights.map(|weights| weights.iter().map(|&weight| weight.into()).collect()));
        let rows = &counted_rows(&features, target)?;
        let sample = Sample { features: &features, target, rows };
        check(sample, settings)?;
        if custom.is_some() && settings.voting.calibration != Calibration::None {
            return Err(Error::input("a custom distance cannot be calibrated").help("leave out one of the two"));
        }
        let settings = &calibrated(settings, sample, Constraint::None, 0);
        let preprocessor = Preprocessor::learn(&settings.feature_space, sample, 0);
        let knn = match custom {
            Some(distance) => Knn::with_algorithm(&scan_by(distance.clone()), sample, settings, preprocessor),
            None => Knn::with_preprocessor(sample, settings, preprocessor),
        };
        Ok(Self { width: records.ncols(), targets: target.columns.len(), knn })
    }

    pub fn predict<F: Float>(&self, records: ArrayView2<F>, with_probabilities: bool) -> Predictions {
        assert_eq!(records.ncols(), self.width, "records must be as wide as those that the model was fitted on");
        // linfa has no way to refuse a record, so an infinite value becomes the largest that can be measured.
        let features = features_of(records, |value| value.clamp(-LARGEST_NUMBER, LARGEST_NUMBER));
        let Settings { k, voting, .. } = *self.knn.settings();
        self.knn.predict_each(&features, &features.all_rows(), &[(k, voting)], with_probabilities).swap_remove(0)
    }
}

/// A custom distance takes a scan: a tree would miss neighbours wherever the distance is no metric.
fn scan_by<F: Float>(custom: impl Distance<F> + 'static) -> Scan<F> {
    let distance = move |query: &[F], row: &[F]| usable(to_f64(custom.distance(aview1(query), aview1(row))));
    Scan { distance: Arc::new(distance), from_f64: F::cast, to_f64 }
}

pub fn to_f64<F: Float>(value: F) -> f64 {
    value.to_f64().unwrap_or(f64::NAN)
}

fn usable(distance: f64) -> f64 {
    assert!(distance.is_nan() || distance >= -ROUNDING, "a custom distance gave {distance}, which is below 0");
    if distance <= 0.0 { 0.0 } else { distance.min(FARTHEST) }
}

fn features_of<F: Float>(records: ArrayView2<F>, adjust: impl Fn(f64) -> f64) -> Features {
    let column = |values: ArrayView1<F>| Column::Numbers(values.iter().map(|&value| adjust(to_f64(value))).collect());
    Features { columns: records.columns().into_iter().map(column).collect() }
}

/// Those whose weight is not 0.
fn counted_rows(features: &Features, target: &Target) -> Result<Vec<u32>> {
    let mut with_zeros = target.clone();
    with_zeros.weights.iter_mut().flatten().filter(|weight| **weight == 0.0).for_each(|weight| *weight = 1.0);
    if features.rows() > 0 {
        with_zeros.check(features.rows())?;
    }
    Ok(features.all_rows().into_iter().filter(|&row| target.sample_weight(row) > 0.0).collect())
}

fn check(sample: Sample, settings: &Settings) -> Result<()> {
    if sample.rows.is_empty() {
        return Err(Error::input("the dataset has no records that count, or they have no columns"));
    } else if let Some(column) = sample.features.columns.iter().position(|column| !column.is_valid()) {
        let cause = format!("the records' column {column} holds a number larger than 1e100");
        return Err(Error::input(cause).help("a missing value is written as NaN"));
    }
    check_k(settings.k, sample.rows.len())?;
    settings.check(sample)
}
