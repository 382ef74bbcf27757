//! The interface between searching and voting: queries in, blocks of neighbours out. Knows no index and no target.

mod block;
mod mask;
mod scan;
mod unique;

pub use block::{Neighbor, NeighborSearch, Neighbors, Query, Request, TIE};
pub use mask::{Fold, FoldMask};
pub use scan::Scan;
pub use unique::UniqueRows;
