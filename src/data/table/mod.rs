//! A file, a URL or standard input becomes named columns of cells. Knows nothing of features or targets.
//!
//! Reading has two steps. `Reader::open` finds the format, the header and a sample of rows. The caller
//! then says how each column is to be read, and gets `Cells`: numbers as they are, and whatever else as
//! an index into the column's distinct words, so that each word is looked at once.

#[cfg(feature = "formats")]
mod archive;
mod body;
mod cells;
#[cfg(feature = "download")]
mod download;
mod format;
mod header;
mod input;
pub mod limits;
mod lines;
pub(crate) mod names;
mod npy;
pub(crate) mod number;
mod options;
#[cfg(feature = "formats")]
mod parquet;
mod places;
mod reader;
mod source;
mod text;
#[cfg(feature = "formats")]
mod workbook;

pub(crate) use body::{Head, Reading, Table};
pub(crate) use cells::{Cell, Cells, retain};
pub use header::Dtype;
pub(crate) use header::{Categorical, Heading, Hints, headings, nested};
pub(crate) use input::Local;
pub(crate) use lines::{JsonRecord, Lines};
pub(crate) use names::{NameIndex, fold, listed, quoted, tidy};
pub use options::{Decimal, Delimiter, Layout};
pub(crate) use places::Places;
pub(crate) use reader::{Opened, Reader};
pub use source::Source;
pub(crate) use text::JsonCell;

pub use crate::data::sample::Texts;

use self::{
    body::{Body, width},
    format::Format,
    input::Input,
};
