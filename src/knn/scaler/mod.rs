//! One number column's imputer and scaler: a fill value, a centre and a factor. Never sees another column.
//!
//! Every fold's scaler comes from taking the fold out of the whole column's sums and ranks, so even leave-one-out
//! costs one pass.

mod by_fold;
mod column;
mod leave_one_out;
mod sums;

pub(crate) use by_fold::FoldScalers;
pub(crate) use column::{Dispersion, summarise};
pub(crate) use leave_one_out::LeaveOneOutScaler;
pub(crate) use sums::Scaler;
