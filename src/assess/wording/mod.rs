//! Numbers, settings and the verdict in plain words, alike in findings, in the terminal and on the page. Knows no layout.
// Without the page, some of the words go unused.
#![cfg_attr(not(feature = "report"), allow(dead_code))]

pub(crate) mod baselines;
pub(crate) mod breakdown;
mod choice;
pub(crate) mod classes;
pub(crate) mod comparison;
pub(crate) mod evaluation;
pub(crate) mod learned;
mod metrics;
mod names;
pub(crate) mod neighbors;
mod numbers;
mod phrases;
pub(crate) mod settings;
mod table;
pub(crate) mod targets;
pub(crate) mod thresholds;
mod toml;
pub(crate) mod verdict;

pub use evaluation::estimate_of;
#[cfg(feature = "report")]
pub(crate) use metrics::direction;
pub(crate) use metrics::{Notation, cv_score, meaning, name, predicted, target_amount, written_score};
pub(crate) use names::{truncated, wrap};
pub(crate) use numbers::*;
pub use phrases::listed_up_to;
pub(crate) use phrases::{capitalised, listed};
pub(crate) use table::TextTable;
pub(crate) use verdict::Fact;

pub use self::toml::{array_paths, shell_word, toml_list, toml_string, ways_to_apply};
pub use crate::basics::{count, counted};
