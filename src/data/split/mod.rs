//! Test rows and folds, as row numbers. Looks at features only to tell which rows are copies.

mod copies;
mod folding;
mod folds;
mod given;
mod grouped;
mod ordered;
mod plan;
mod shuffled;
mod test_rows;
#[cfg(test)]
mod tests;

pub(crate) use copies::{copy_groups, equal_rows};
pub use folds::{FoldKind, Folds};
pub(crate) use grouped::{connected, joined};
pub(crate) use ordered::SortedKeys;
#[doc(hidden)]
pub use plan::{Constraint, SplitInput};
pub(crate) use plan::{FOLDS_HELP, TEST_HELP};
pub use plan::{FoldCount, Plan, Split};
pub(crate) use shuffled::counts_of;
