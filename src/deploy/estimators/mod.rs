//! A KNN classifier and a KNN regressor for [linfa](https://docs.rs/linfa), with ksweep's search and tie rules.
//!
//! ```
//! use ksweep::model::estimators::KnnClassifier;
//! use linfa::prelude::*;
//! use ndarray::array;
//!
//! let dataset = Dataset::new(array![[0.0, 0.1], [0.2, 0.0], [5.0, 5.1], [5.2, 5.0]], array![0usize, 0, 1, 1]);
//! let model = KnnClassifier::params(3).fit(&dataset)?;
//! assert_eq!(model.predict(&array![[4.0, 4.0]]), array![1]);
//! # Ok::<(), ksweep::model::estimators::KnnError>(())
//! ```
//!
//! A NaN in the records is a missing value. A dataset's sample weights are not used. As everywhere in linfa,
//! predicting records of another width than the training records' is a panic.

mod fitted;
mod params;

use std::fmt;

use linfa::{
    DatasetBase, Float, Label,
    dataset::AsSingleTargets,
    traits::{Fit, PredictInplace},
};
use linfa_nn::distance::Distance;
use ndarray::{Array1, Array2, ArrayBase, Data, Ix2};

use self::fitted::{FittedEstimator, to_f64};
pub use self::params::{KnnParams, KnnValidParams};
use crate::{Error, data::sample::Target};

/// A fitted classifier of labels `L`.
#[derive(Debug)]
pub struct KnnClassifier<L> {
    fitted: FittedEstimator,
    classes: Vec<L>,
}

/// A fitted regressor.
#[derive(Debug)]
pub struct KnnRegressor(FittedEstimator);

impl<L> KnnClassifier<L> {
    /// Parameters for `k` neighbours, with Euclidean distance, equal votes and no scaling.
    pub fn params(k: usize) -> KnnParams<Self> {
        KnnParams::new(k)
    }

    /// The labels of the training records, sorted. Of two, a threshold refers to the second.
    pub fn classes(&self) -> &[L] {
        &self.classes
    }

    /// Each class's probability: a row for each record, and a column for each of [`Self::classes`].
    pub fn predict_proba<F: Float>(&self, records: &ArrayBase<impl Data<Elem = F>, Ix2>) -> Array2<F> {
        let probabilities = self.fitted.predict(records.view(), true).probabilities;
        let mut table = Array2::zeros((records.nrows(), self.classes.len()));
        for (i, mut row) in table.rows_mut().into_iter().enumerate() {
            row.iter_mut().zip(probabilities.of_all(i, self.classes.len())).for_each(|(to, it)| *to = F::cast(it));
        }
        table
    }
}

impl KnnRegressor {
    /// Parameters for `k` neighbours, with Euclidean distance, equal votes and no scaling.
    pub fn params(k: usize) -> KnnParams<Self> {
        KnnParams::new(k)
    }
}

impl<F: Float, L: Label, S: Data<Elem = F>, T: AsSingleTargets<Elem = L>, D: Distance<F> + 'static>
    Fit<ArrayBase<S, Ix2>, T, KnnError> for KnnValidParams<KnnClassifier<L>, D>
{
    type Object = KnnClassifier<L>;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<S, Ix2>, T>) -> Result<Self::Object, KnnError> {
        let targets = dataset.targets.as_single_targets();
        let classes: Vec<L> = targets.iter().collect::<std::collections::BTreeSet<_>>().into_iter().cloned().collect();
        let labels = targets.iter().map(|label| classes.partition_point(|class| class < label) as u32).collect();
        let count = classes.len();
        let target = Target::Classes { labels, count, positive: (count == 2).then_some(1), costs: Vec::new() };
        let fitted = FittedEstimator::new(dataset.records.view(), &target, &self.settings, self.custom.as_ref())?;
        Ok(KnnClassifier { fitted, classes })
    }
}

impl<F: Float, S: Data<Elem = F>, T: AsSingleTargets<Elem = F>, D: Distance<F> + 'static>
    Fit<ArrayBase<S, Ix2>, T, KnnError> for KnnValidParams<KnnRegressor, D>
{
    type Object = KnnRegressor;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<S, Ix2>, T>) -> Result<Self::Object, KnnError> {
        let target = Target::Values(dataset.targets.as_single_targets().iter().map(|&value| to_f64(value)).collect());
        Ok(KnnRegressor(FittedEstimator::new(dataset.records.view(), &target, &self.settings, self.custom.as_ref())?))
    }
}

const ONE_TARGET_EACH: &str = "there must be one target for each record";

impl<F: Float, L: Label, S: Data<Elem = F>> PredictInplace<ArrayBase<S, Ix2>, Array1<L>> for KnnClassifier<L> {
    fn predict_inplace(&self, records: &ArrayBase<S, Ix2>, targets: &mut Array1<L>) {
        assert_eq!(records.nrows(), targets.len(), "{ONE_TARGET_EACH}");
        let classes = self.fitted.predict(records.view(), false).values;
        targets.iter_mut().zip(classes).for_each(|(target, class)| target.clone_from(&self.classes[class as usize]));
    }

    fn default_target(&self, records: &ArrayBase<S, Ix2>) -> Array1<L> {
        Array1::default(records.nrows())
    }
}

impl<F: Float, S: Data<Elem = F>> PredictInplace<ArrayBase<S, Ix2>, Array1<F>> for KnnRegressor {
    fn predict_inplace(&self, records: &ArrayBase<S, Ix2>, targets: &mut Array1<F>) {
        assert_eq!(records.nrows(), targets.len(), "{ONE_TARGET_EACH}");
        let values = self.0.predict(records.view(), false).values;
        targets.iter_mut().zip(values).for_each(|(target, value)| *target = F::cast(value));
    }

    fn default_target(&self, records: &ArrayBase<S, Ix2>) -> Array1<F> {
        Array1::zeros(records.nrows())
    }
}

/// Has `cargo test` run the manual's Rust, some of which needs this module.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;

/// Why an estimator could not be fitted or cross-validated. linfa's own errors must be able to become one.
#[derive(Debug, Clone)]
pub enum KnnError {
    /// The parameters or the dataset were refused.
    Refused(Error),
    /// Something failed within linfa.
    Linfa(linfa::Error),
}

impl From<Error> for KnnError {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl From<linfa::Error> for KnnError {
    fn from(error: linfa::Error) -> Self {
        Self::Linfa(error)
    }
}

impl fmt::Display for KnnError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(error) => error.fmt(f),
            Self::Linfa(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for KnnError {}
