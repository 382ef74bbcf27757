//! Which K, and how good will it be? ksweep tunes, assesses and deploys K-nearest-neighbours models.

// Data flows down this list: a module imports only from those above it.
pub mod basics;

pub mod sample;

pub mod settings;

pub mod table;

pub mod dataset;

pub mod split;

pub mod search;

pub mod preprocess;

pub mod vote;

pub mod metrics;

pub mod knn;

pub mod tune;

pub mod model;

pub mod experiment;

pub mod results;

pub mod assess;

pub mod report;

pub mod run;

pub use basics::{Error, Result};
