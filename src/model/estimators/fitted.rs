//! What the classifier and the regressor share: arrays in, predictions out. Knows no labels.

use linfa::Float;
use linfa_nn::distance::Distance;
use ndarray::{ArrayView1, ArrayView2};

use super::custom::{CustomKnn, to_f64};
use crate::{
    Error, Result,
    knn::Knn,
    model::{check_k, predict::within_limits},
    sample::{Column, Features, LARGEST_NUMBER, Predictions, Sample, Target},
    settings::Settings,
};

#[derive(Debug)]
pub struct Fitted {
    width: usize,
    model: Model,
}

#[derive(Debug)]
enum Model {
    Indexed(Box<Knn>),
    Custom(CustomKnn),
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
        let model = match custom {
            Some(distance) => Model::Custom(CustomKnn::fit(sample, settings, distance.clone())),
            None => Model::Indexed(Box::new(Knn::fit(sample, settings, 0))),
        };
        Ok(Self { width: records.ncols(), model })
    }

    pub fn predict<F: Float>(&self, records: ArrayView2<F>, with_probabilities: bool) -> Predictions {
        assert_eq!(records.ncols(), self.width, "records must be as wide as those that the model was fitted on");
        // linfa has no way to refuse a record, so an endless value becomes the largest that can be measured.
        let features = features_of(records, |value| value.clamp(-LARGEST_NUMBER, LARGEST_NUMBER));
        match &self.model {
            Model::Custom(model) => model.predict(&features),
            Model::Indexed(knn) => {
                let Settings { k, voting, .. } = *knn.settings();
                knn.predict_each(&features, &features.all_rows(), &[(k, voting)], with_probabilities).swap_remove(0)
            }
        }
    }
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
    let is_usable = |column: &Column| matches!(column, Column::Numbers(values) if within_limits(values));
    if sample.rows.is_empty() {
        return Err(Error::input("the dataset has no records, or they have no columns"));
    } else if targets != sample.rows.len() {
        return Err(Error::input(format!("the dataset has {} records, but {targets} targets", sample.rows.len())));
    } else if !are_usable {
        return Err(Error::input("a target is NaN, or larger than 1e100"));
    } else if let Some(column) = sample.features.columns.iter().position(|column| !is_usable(column)) {
        let cause = format!("the records' column {column} holds a number larger than 1e100");
        return Err(Error::input(cause).help("a missing value is written as NaN"));
    }
    check_k(settings.k, sample.rows.len())?;
    settings.check(sample)
}
