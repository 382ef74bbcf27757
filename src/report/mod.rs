//! Results as text and files: the terminal summary, the page with its charts, and JSON. Computes no statistic.
//!
//! [`Outcome::write`](crate::Outcome::write) writes a whole output folder. These functions make its parts, from the
//! results of a run or of [`Results::from_json`](crate::Results::from_json).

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
pub use folder::{Folder, OutputFile, RESULTS_FILE, write_index};
#[cfg(feature = "report")]
pub use folder::{write_comparison, write_evaluation};
pub use json::{comparison_json, evaluation_json, results_json};
#[cfg(feature = "report")]
pub use page::{index_page, page_and_charts};
pub use terminal::{comparison_summary, evaluation_summary, findings, summary};

#[cfg(feature = "report")]
#[doc(hidden)]
pub use self::page::notebook_charts;
// Public for the command line and the tests alone.
#[doc(hidden)]
pub use self::{
    csv_files::{RowFacts, spreadsheet_safe},
    folder::check_index,
    terminal::summary_parts,
};
