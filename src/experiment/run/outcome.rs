//! What a complete run leaves, and the files that it becomes.

use std::path::Path;

use crate::{
    assess::{
        NeighborVote, Predicted, WhenAndWhere,
        results::{Results, Source},
    },
    basics::{Result, parallel},
    data::{sample::Predictions, split::Split},
    deploy::Model,
    report::{self, Folder, OutputFile, RowFacts},
};

/// The results of a run, and its final model.
pub struct Outcome {
    /// Every number that any output shows.
    pub results: Results,
    /// The chosen settings, fitted on all rows.
    pub model: Model,
    /// The test rows and the folds, as indices into the model's training rows.
    pub split: Split,
    pub(super) predicted: Option<Predicted>,
    pub(super) when_and_where: WhenAndWhere,
    pub(super) suspects: Vec<NeighborVote>,
}

impl Outcome {
    /// Writes the output folder. The page and its charts need the `report` feature.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<()> {
        let folder = Folder::check(folder.as_ref())?;
        // The model file holds the far threshold, whose search is better done before the folder is locked.
        let (report_files, (tables, _)) =
            parallel::join(|| page_and_charts(&self.results), || (self.tables(), self.model.far_threshold()));
        let files: Vec<_> = report_files.into_iter().chain(tables).collect();
        folder.write_with(&files, Some(("model.ksweep", &|file| self.model.write_to(file))))
    }

    /// `predictions.csv`, of these rows or else of the run's own.
    #[doc(hidden)]
    pub fn predictions_csv(&self, predicted: Option<&Predicted>) -> OutputFile {
        let none = Predicted { source: Source::Test, rows: Vec::new(), predictions: Predictions::default() };
        let Predicted { source, rows, predictions } = predicted.or(self.predicted.as_ref()).unwrap_or(&none);
        self.with_row_facts(|facts| facts.predictions_csv(*source, rows, predictions, &self.when_and_where))
    }

    /// `suspects.csv`.
    #[doc(hidden)]
    pub fn suspects_csv(&self) -> OutputFile {
        self.with_row_facts(|facts| facts.suspects_csv(&self.suspects))
    }

    fn tables(&self) -> [OutputFile; 5] {
        let Self { results, split, .. } = self;
        [
            report::results_json(results),
            report::candidates_csv(results),
            self.predictions_csv(None),
            self.suspects_csv(),
            self.with_row_facts(|facts| facts.splits_csv(&split.train, &split.test, split.folds.as_ref())),
        ]
    }

    fn with_row_facts(&self, write: impl FnOnce(RowFacts) -> OutputFile) -> OutputFile {
        let training = self.model.training();
        let id_of = training.ids.as_ref().map(|ids| |row: u32| ids[row as usize].to_owned());
        write(RowFacts {
            read: self.results.rows.read,
            numbers: &training.row_numbers,
            ids: id_of.as_ref().map(|id_of| id_of as _),
            target: &training.target,
            schema: &training.schema,
        })
    }
}

#[cfg(feature = "report")]
use report::page_and_charts;

#[cfg(not(feature = "report"))]
fn page_and_charts(_: &Results) -> Vec<OutputFile> {
    Vec::new()
}
