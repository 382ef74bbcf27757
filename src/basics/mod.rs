//! What every other module needs: errors, progress, seeded randomness, linear algebra and shared scratch memory. Knows nothing of KNN.

pub(crate) mod algebra;
mod error;
mod hash;
mod named;
pub(crate) mod parallel;
mod progress;
mod random;
mod text;
pub(crate) mod tree;

pub use error::{Error, Result};
pub(crate) use hash::mix;
pub use named::Named;
pub(crate) use named::{index_of_name, named, parse_among};
pub use parallel::with_thread_pool;
pub use progress::{Advance, Progress, Silent};
pub use random::Random;
pub(crate) use text::grouped;
pub use text::{count, counted, nearest_name, printable};
