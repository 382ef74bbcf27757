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

pub(crate) use copies::{copy_groups, row_hashes};
pub use folds::{FoldKind, Folds};
#[doc(hidden)]
pub use plan::{Constraint, SplitInput};
pub(crate) use plan::{FOLDS_HELP, TEST_HELP};
pub use plan::{FoldCount, Plan, Split};
