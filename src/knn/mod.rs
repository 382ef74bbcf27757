//! KNN on plain numbers: one fitted model, and the models of all folds at once. Knows no names or files.

mod census;
mod collect;
mod fitted;
mod folded;
mod memory;
mod poll;

pub use fitted::{Knn, Neighbor};
pub(crate) use folded::{FoldedKnn, Scope};
pub(crate) use memory::Memory;
pub(crate) use poll::{Polls, Sink};
