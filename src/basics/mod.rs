//! What every other part needs and that knows nothing of KNN, such as errors and progress.

pub(crate) mod algebra;
mod error;
mod hash;
mod named;
pub(crate) mod packed;
pub(crate) mod parallel;
mod progress;
mod random;
mod svm;
mod text;
pub(crate) mod tree;

pub use error::{Error, Result};
pub(crate) use hash::mix;
pub use named::Named;
pub(crate) use named::{index_of_name, named, parse_among};
#[doc(hidden)]
pub use parallel::{cancel_on, serial_path, stop_if_cancelled, with_thread_pool};
#[doc(hidden)]
pub use progress::Advance;
pub use progress::{Progress, Silent};
#[doc(hidden)]
pub use random::Random;
pub(crate) use svm::{LinearSvm, outputs};
pub(crate) use text::grouped;
#[doc(hidden)]
pub use text::{count, counted, nearest_name, printable};
