//! A saved model on later rows: its scores, bias and drift, its comparison with another, and its estimate after a refit.

mod compare;
mod drift;
mod errors;
mod evaluate;
mod refit;
mod scores;

pub use compare::compare;
