//! The experiment file, and the run that carries it out by joining the other parts.

#[doc(hidden)]
pub mod bindings;
mod file;
#[doc(hidden)]
pub mod run;

pub use file::{Duplicates, Experiment, Overrides, Recipe, json_schema};
