//! Parquet: one file, or a folder of part files.

mod arrow;
pub mod file;
pub mod folder;
mod lists;
mod shared;
mod values;
