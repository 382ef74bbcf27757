//! What `predict`, `neighbors` and `export` share: new rows in, and records out.

mod records;
mod request;
mod training;

pub use records::{Cell, Format, Record, Records, Style};
pub use request::Request;
pub use training::push_features;
