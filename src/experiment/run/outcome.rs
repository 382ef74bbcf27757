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

    fn tables(&self) -> [OutputFile; 5] {
        let Self { results, model, split, predicted, when_and_where, suspects } = self;
        let training = model.training();
        let id_of = training.ids.as_ref().map(|ids| |row: u32| ids[row as usize].to_owned());
        let rows = RowFacts {
            read: results.rows.read,
            numbers: &training.row_numbers,
            ids: id_of.as_ref().map(|id_of| id_of as _),
            target: &training.target,
            schema: &training.schema,
        };
        let predictions = match predicted {
            Some(predicted) => {
                rows.predictions_csv(predicted.source, &predicted.rows, &predicted.predictions, when_and_where)
            }
            None => rows.predictions_csv(Source::Test, &[], &Predictions::default(), when_and_where),
        };
        [
            report::results_json(results),
            report::candidates_csv(results),
            predictions,
            rows.suspects_csv(suspects),
            rows.splits_csv(&split.train, &split.test, split.folds.as_ref()),
        ]
    }
}

#[cfg(feature = "report")]
use report::page_and_charts;

#[cfg(not(feature = "report"))]
fn page_and_charts(_: &Results) -> Vec<OutputFile> {
    Vec::new()
}
