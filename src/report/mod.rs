//! Results in, bytes out: the terminal summary, the page, its charts and the CSV files. Computes no statistic.

mod folder;
mod json;
mod sheets;
mod terminal;
mod wording;

pub use folder::{Folder, OutputFile, RESULTS_FILE};
pub use json::results_json;
pub use sheets::{PredictedRows, RowFacts, candidates_csv, spreadsheet_safe};
pub use terminal::{findings, summary};
