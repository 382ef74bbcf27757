//! Results in, bytes out: the terminal summary, the page, its charts and the CSV files. Computes no statistic.

mod folder;
mod sheets;

pub use folder::{Folder, OutputFile, RESULTS_FILE};
pub use sheets::{PredictedRows, RowFacts, spreadsheet_safe};
