//! Parquet: one file, or a folder of part files.

mod arrow;
pub mod file;
pub mod folder;
mod shared;
mod values;
