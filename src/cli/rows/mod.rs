//! What the commands on a saved model share: new rows in, and records out.

mod files;
mod records;
mod request;
mod training;

pub use files::{Detection, load_model, protect_inputs, source};
pub use records::{Cell, Format, Record, Records, Style};
pub use request::Request;
pub use training::push_features;
