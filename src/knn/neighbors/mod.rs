//! What a search hands to the vote: blocks of neighbours. Knows no index and no target.

mod block;
mod mask;
mod unique;

pub use block::{Neighbor, Neighbors, Query, Request, TIE};
pub use mask::{Fold, FoldMask};
pub use unique::UniqueRows;
