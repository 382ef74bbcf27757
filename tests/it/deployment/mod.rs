//! Tests of what comes after tuning: the model file, `predict`, `neighbors`, `export` and the linfa estimators.

pub mod cases;
pub mod commands;
mod estimators;
mod export;
mod model_file;
#[cfg(unix)]
mod overwriting;
mod peers;
mod uncertainty;
