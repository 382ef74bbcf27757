//! Test rows and folds, as row numbers. Never sees a feature.

mod folds;

pub use folds::{FoldKind, Folds};
