//! Results in, bytes out: the terminal summary, the page, its charts and the CSV files. Computes no statistic.

#[cfg(feature = "report")]
mod charts;
mod csv_files;
#[cfg(feature = "report")]
mod drawing;
mod folder;
mod json;
#[cfg(feature = "report")]
mod page;
#[cfg(feature = "report")]
mod ranking;
mod tables;
mod terminal;

pub(crate) use csv_files::candidates_csv;
pub use csv_files::{RowFacts, spreadsheet_safe};
#[cfg(feature = "report")]
pub use folder::write_evaluation;
pub use folder::{Folder, OutputFile, RESULTS_FILE, check_index, write_index};
pub use json::{evaluation_json, results_json};
#[cfg(feature = "report")]
pub use page::{index_page, page_and_charts};
pub use terminal::{evaluation_summary, findings, summary, summary_parts};
