//! A file, a URL or standard input becomes named columns of cells. Knows nothing of features or targets.

mod options;
mod source;
mod texts;

pub use options::{Decimal, Delimiter, Layout};
pub use source::Source;
pub use texts::Texts;
