//! Results in, bytes out: the terminal summary, the page, its charts and the CSV files. Computes no statistic.

#[cfg(feature = "report")]
mod charts;
#[cfg(feature = "report")]
mod drawing;
mod folder;
mod json;
#[cfg(feature = "report")]
mod page;
mod sheets;
mod terminal;
mod wording;

pub use folder::{Folder, OutputFile, RESULTS_FILE, check_index};
pub use json::results_json;
#[cfg(feature = "report")]
pub use page::{page_and_charts, write_index};
pub use sheets::{PredictedRows, RowFacts, candidates_csv, spreadsheet_safe};
pub use terminal::{findings, summary};
