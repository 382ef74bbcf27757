//! KNN on plain numbers: one fitted model, and the models of all folds at once. Knows no names or files.

pub mod algorithms;
pub mod neighbors;
pub mod preprocess;
pub(crate) mod scaler;
pub mod search;
pub mod settings;
pub mod vote;

mod cache;
mod collect;
mod fitted;
mod fitted_values;
mod out_of_fold;

pub(crate) use algorithms::{Scope, marked};
pub use cache::PreprocessorCache;
pub(crate) use cache::hash_of_rows;
pub(crate) use collect::Collector;
pub use fitted::Knn;
pub(crate) use out_of_fold::{FoldModels, leave_one_out};
