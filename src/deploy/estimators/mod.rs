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
//! A NaN in the records is a missing value. A dataset's sample weights multiply the votes. Targets of two dimensions are
//! several targets, predicted from the same neighbours. As everywhere in linfa,
//! predicting records of another width than the training records' is a panic.

mod fitted;
mod params;

use std::{collections::BTreeSet, fmt, marker::PhantomData};

use linfa::{
    DatasetBase, Float, Label,
    dataset::AsTargets,
    traits::{Fit, PredictInplace},
};
use linfa_nn::distance::Distance;
use ndarray::{Array, Array2, ArrayBase, ArrayView, ArrayView2, Data, Dimension, Ix1, Ix2};

use self::fitted::{FittedEstimator, to_f64};
pub use self::params::{KnnParams, KnnValidParams};
use crate::{
    Error,
    data::sample::{Costs, Predictions, TargetColumn},
};

/// A fitted classifier of labels `L`, for targets of dimension `I`.
#[derive(Debug)]
pub struct KnnClassifier<L, I = Ix1> {
    fitted: FittedEstimator,
    /// By target.
    classes: Vec<Vec<L>>,
    dimension: PhantomData<I>,
}

/// A fitted regressor, for targets of dimension `I`.
#[derive(Debug)]
pub struct KnnRegressor<I = Ix1>(FittedEstimator, PhantomData<I>);

impl<L> KnnClassifier<L> {
    /// Parameters for `k` neighbours, with Euclidean distance, equal votes and no scaling.
    pub fn params(k: usize) -> KnnParams<Self> {
        KnnParams::new(k)
    }

    /// The labels of the training records, sorted. Of two, a threshold refers to the second.
    pub fn classes(&self) -> &[L] {
        &self.classes[0]
    }

    /// Each class's probability: a row for each record, and a column for each of [`Self::classes`].
    pub fn predict_proba<F: Float>(&self, records: &ArrayBase<impl Data<Elem = F>, Ix2>) -> Array2<F> {
        let probabilities = self.fitted.predict(records.view(), true).probabilities;
        let mut table = Array2::zeros((records.nrows(), self.classes().len()));
        for (i, mut row) in table.rows_mut().into_iter().enumerate() {
            row.iter_mut().zip(probabilities.of_all(i, self.classes().len())).for_each(|(to, it)| *to = F::cast(it));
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

impl<F: Float, L: Label, S: Data<Elem = F>, T: AsTargets<Elem = L>, D: Distance<F> + 'static>
    Fit<ArrayBase<S, Ix2>, T, KnnError> for KnnValidParams<KnnClassifier<L>, D>
{
    type Object = KnnClassifier<L, T::Ix>;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<S, Ix2>, T>) -> Result<Self::Object, KnnError> {
        let (mut columns, mut classes) = (Vec::new(), Vec::new());
        let targets = as_columns(dataset.targets.as_targets());
        for target in targets.columns() {
            let sorted: Vec<L> = target.iter().collect::<BTreeSet<_>>().into_iter().cloned().collect();
            let labels = target.iter().map(|label| sorted.partition_point(|class| class < label) as u32).collect();
            let positive = (sorted.len() == 2 && targets.ncols() == 1).then_some(1);
            // Labels have an order of their own, so a median is theirs to ask for.
            columns.push(TargetColumn::Classes {
                labels,
                count: sorted.len(),
                positive,
                costs: Costs::default(),
                is_ordinal: true,
            });
            classes.push(sorted);
        }
        let fitted = FittedEstimator::new(
            dataset.records.view(),
            (columns, dataset.weights()),
            &self.settings,
            self.custom.as_ref(),
        )?;
        Ok(KnnClassifier { fitted, classes, dimension: PhantomData })
    }
}

impl<F: Float, S: Data<Elem = F>, T: AsTargets<Elem = F>, D: Distance<F> + 'static> Fit<ArrayBase<S, Ix2>, T, KnnError>
    for KnnValidParams<KnnRegressor, D>
{
    type Object = KnnRegressor<T::Ix>;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<S, Ix2>, T>) -> Result<Self::Object, KnnError> {
        let targets = as_columns(dataset.targets.as_targets());
        let columns = targets
            .columns()
            .into_iter()
            .map(|it| TargetColumn::Values(it.iter().map(|&value| to_f64(value)).collect()));
        let target = (columns.collect(), dataset.weights());
        Ok(KnnRegressor(
            FittedEstimator::new(dataset.records.view(), target, &self.settings, self.custom.as_ref())?,
            PhantomData,
        ))
    }
}

/// A column for each target.
fn as_columns<A, I: Dimension>(targets: ArrayView<'_, A, I>) -> ArrayView2<'_, A> {
    let targets = targets.into_dyn();
    let table = if targets.ndim() == 1 { targets.insert_axis(ndarray::Axis(1)) } else { targets };
    table.into_dimensionality().expect("linfa's targets have one dimension or two")
}

impl FittedEstimator {
    fn empty_targets<A: Default, I: Dimension>(&self, records: usize) -> Array<A, I> {
        let mut shape = I::zeros(I::NDIM.unwrap_or(2));
        shape.slice_mut().iter_mut().zip([records, self.targets]).for_each(|(length, wanted)| *length = wanted);
        Array::default(shape)
    }

    /// `decode` takes the index of a target, and what was predicted for it.
    fn write<F: Float, A, I: Dimension>(
        &self,
        records: ArrayView2<F>,
        to: &mut Array<A, I>,
        decode: impl Fn(usize, f64) -> A,
    ) {
        assert_eq!(records.nrows() * self.targets, to.len(), "there must be room for each target of each record");
        let all: Predictions = self.predict(records, false);
        for (i, cell) in to.iter_mut().enumerate() {
            *cell = decode(i % self.targets, all.of_target(i % self.targets).values[i / self.targets]);
        }
    }
}

impl<F: Float, L: Label, S: Data<Elem = F>, I: Dimension> PredictInplace<ArrayBase<S, Ix2>, Array<L, I>>
    for KnnClassifier<L, I>
{
    fn predict_inplace(&self, records: &ArrayBase<S, Ix2>, targets: &mut Array<L, I>) {
        self.fitted.write(records.view(), targets, |target, class| self.classes[target][class as usize].clone());
    }

    fn default_target(&self, records: &ArrayBase<S, Ix2>) -> Array<L, I> {
        self.fitted.empty_targets(records.nrows())
    }
}

impl<F: Float, S: Data<Elem = F>, I: Dimension> PredictInplace<ArrayBase<S, Ix2>, Array<F, I>> for KnnRegressor<I> {
    fn predict_inplace(&self, records: &ArrayBase<S, Ix2>, targets: &mut Array<F, I>) {
        self.0.write(records.view(), targets, |_, value| F::cast(value));
    }

    fn default_target(&self, records: &ArrayBase<S, Ix2>) -> Array<F, I> {
        self.0.empty_targets(records.nrows())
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
