//! Tests of what comes after tuning: the model file, `predict`, `neighbors`, `export` and the linfa estimators.

mod cases;
mod commands;
mod model_file;
mod peers;
mod uncertainty;
