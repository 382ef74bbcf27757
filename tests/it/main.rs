//! All integration tests, in one binary so that it is linked once.
#![cfg(feature = "cli")]

mod architecture;
mod assessment;
mod command_line;
mod common;
mod deployment;
mod engine;
mod kinds;
mod monitoring;
mod pairs;
mod reading;
mod reporting;
mod settings;
mod targets;
