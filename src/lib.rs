//! Which K, and how good will it be? ksweep tunes, assesses and deploys K-nearest-neighbours models.
//!
//! | To | Call |
//! |---|---|
//! | run an experiment file | [`run_experiment`], then [`Outcome::write`] for the report |
//! | tune on data in memory | [`tune_dataset`], with a [`Dataset`] and a [`Recipe`] |
//! | override keys, watch progress or resume | [`Experiment::load_with`] and [`Run`] |
//! | predict with a saved model | [`Model::load`] and [`Model::predict`] |
//! | check, renew or replace it | [`Model::evaluate`], [`Model::refit`] and [`compare`] |
//!
//! ```
//! use ksweep::{Dataset, Recipe, Value, Values};
//!
//! let hours: Vec<f64> = (0..100).map(|i| f64::from(i) / 10.0).collect();
//! let result = hours.iter().map(|&hours| if hours < 5.0 { "fail" } else { "pass" }).collect();
//! let features = vec![("hours".to_owned(), Values::Numbers(hours))];
//! let dataset = Dataset::from_columns(features, ("result".to_owned(), Values::Texts(result)), None)?;
//!
//! let mut recipe = Recipe::default();
//! recipe.grid.k = (1..=15).collect();
//! let outcome = ksweep::tune_dataset(dataset, recipe)?;
//! println!("K = {}, expect {:?}", outcome.results.chosen.k, outcome.results.estimate);
//!
//! let prediction = outcome.model.predict_row(&[("hours", Value::Number(8.0))])?;
//! assert_eq!(prediction.value.to_string(), "pass");
//! # Ok::<(), ksweep::Error>(())
//! ```
//!
//! Work runs on [rayon](https://docs.rs/rayon)'s current thread pool, and no result depends on its size.
//!
//! # Cargo features
//!
//! With `default-features = false`, ksweep reads text tables, tunes, assesses and predicts. Each of these adds to that:
//!
//! | Feature | Adds |
//! |---|---|
//! | `report` | the HTML page and its charts |
//! | `formats` | workbooks and Parquet |
//! | `download` | `data.path` as a URL |
//! | `cli` (default) | the command line, and all of the above |
//! | `linfa` (default) | estimators for linfa |
#![warn(missing_docs)]
#![deny(unsafe_code)]

// Data flows down this list: a part imports only from those above it.
// Hidden ones are public for the tests and the Python package, and may change in any release.
pub mod basics;

#[doc(hidden)]
pub mod data;

#[doc(hidden)]
pub mod knn;

#[doc(hidden)]
pub mod tune;

#[doc(hidden)]
pub mod deploy;

#[doc(hidden)]
pub mod assess;

pub mod report;

pub mod experiment;

// In the library, so that the Python package can install the same command.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
extern crate self as ksweep;

#[doc(inline)]
pub use self::{
    assess::{
        compare,
        results::{self, Results},
    },
    basics::{Error, Result},
    data::{
        dataset::{self, Dataset, Value, Values},
        sample, split,
    },
    deploy::{self as model, Model},
    experiment::{
        Experiment, Overrides, Recipe,
        run::{self, Outcome, Run, run_experiment, tune_dataset},
    },
    knn::settings,
    tune::metrics::Metric,
};
