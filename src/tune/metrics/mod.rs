//! Truth and predictions become scores, equal to scikit-learn's with `zero_division=0`. Knows nothing of KNN.
//!
//! One engine serves the tuner and the report. An `Accumulator` adds predictions up in *bins* (folds, or the units
//! of a bootstrap), and a `Scorer` gives one metric for any weighting of those bins.

mod accumulator;
mod classes;
mod definitions;
mod ranks;
mod scorer;
mod sums;
mod target_scorer;
#[cfg(test)]
mod tests;

pub(crate) use accumulator::{Accumulator, AccumulatorLayout, Truth};
pub(crate) use classes::{ClassAverage, ClassCounts, ClassScore};
pub use definitions::Metric;
pub(crate) use definitions::{Formula, Unit};
pub(crate) use ranks::{auc, rank_of_probability, weighted_median};
pub(crate) use scorer::{Scorer, mean_of_defined, scores, scores_by_target};
