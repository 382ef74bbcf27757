//! What every other module needs: errors, progress and seeded randomness. Knows nothing of KNN.

pub(crate) mod algebra;
mod error;
mod progress;
mod random;
mod text;

pub use error::{Error, Result};
pub use progress::{Progress, Silent};
pub use random::Random;
pub use text::{nearest_name, printable};
