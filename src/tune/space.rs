//! The candidates of a search, and the metrics that they are scored by.

use super::{Validation, metrics::Metric, wide};
use crate::knn::settings::{Grid, Preset, Settings};

/// What a search tries. It follows from the grid and the shape of the data, and never from a score.
#[derive(Debug, Clone, PartialEq)]
pub struct SearchSpace {
    /// In the order tried.
    pub candidates: Vec<Settings>,
    /// Those that were asked for, and then the selection metric if it is another.
    pub metrics: Vec<Metric>,
    /// The metric that candidates are compared by.
    pub selection_metric: Metric,
    /// The positions of the rows that are scored, if they are a sample.
    pub(super) scored: Option<Vec<u32>>,
    /// A wide search's stages, from the simplest on: each one's name, and the end of its candidates.
    pub(super) stages: Vec<(&'static str, usize)>,
}

impl SearchSpace {
    /// Candidates in one stage.
    pub fn new(candidates: Vec<Settings>, metrics: &[Metric], selection_metric: Metric) -> Self {
        let mut metrics = metrics.to_vec();
        if !metrics.contains(&selection_metric) {
            metrics.push(selection_metric);
        }
        Self { candidates, metrics, selection_metric, scored: None, stages: Vec::new() }
    }

    /// Adds a stage of those candidates that are new, if there are any.
    pub(super) fn add_stage(&mut self, name: &'static str, mut candidates: Vec<Settings>) {
        candidates.retain(|settings| !self.candidates.contains(settings));
        if !candidates.is_empty() {
            self.candidates.extend(candidates);
            self.stages.push((name, self.candidates.len()));
        }
    }

    /// The index of a candidate's stage.
    pub(super) fn stage_of(&self, candidate: usize) -> usize {
        self.stages.partition_point(|&(_, end)| end <= candidate)
    }
}

impl Validation<'_> {
    /// What the grid stands for on these rows and folds.
    pub fn space(&self, grid: &Grid) -> SearchSpace {
        match grid.preset {
            Preset::Wide => wide::space(self, grid),
            Preset::Plain => {
                let candidates = grid.for_features(self.sample.features).candidates(self.folds.fewest_train_rows());
                SearchSpace::new(candidates, self.metrics, self.metrics[0])
            }
        }
    }
}
