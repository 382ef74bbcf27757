//! How much memory and searching may go into what follows cross-validation.
//!
//! It depends on sizes alone, so that no result depends on the clock or on the machine.

use crate::{
    basics::parallel::min_jobs_per_task,
    data::sample::{Sample, TargetColumn},
    knn::settings::{Distance, Settings},
};

/// The cells that a search with no index compares in about a tenth of a second.
const CELLS: usize = 2_000_000_000;
/// The memory for out-of-fold predictions.
const PREDICTION_BYTES: usize = 96 << 20;
/// The memory for fitted models: so much, and so much more for each training row.
const MODEL_BYTES: usize = 40 << 20;
const MODEL_BYTES_PER_ROW: usize = 250;
/// Rows give way to make room for so many candidates' predictions. Beyond them, candidates give way.
const USUAL_CANDIDATES: usize = 128;
/// The neighbours to find for the rule of thumb whose K is the square root of the rows.
const MOST_NEIGHBORS: usize = 2_500_000;

/// The limits for one set of training rows.
#[derive(Debug, Clone, Copy)]
pub struct Budget {
    /// The memory that fitted models may hold between their uses.
    pub model_bytes: usize,
    rows: usize,
    width: usize,
    classes: usize,
    targets: usize,
    /// The time of the slowest distance, in that of the Euclidean one.
    slowness: usize,
}

/// How many out-of-fold predictions are kept.
#[derive(Debug, Clone, Copy)]
pub(super) struct Room {
    pub rows: usize,
    pub repeats: usize,
    pub candidates: usize,
}

impl Budget {
    pub(super) fn new(sample: Sample, candidates: &[Settings]) -> Self {
        let slowness = |settings: &Settings| match settings.feature_space.distance {
            Distance::Euclidean | Distance::Cosine | Distance::Correlation | Distance::Mahalanobis => 1,
            Distance::Minkowski(_) => 16,
            // Each step is compared with all that are within the window, unless bounds rule the pair out.
            Distance::Dtw => {
                3 + (settings.feature_space.window.unwrap_or(1.0) * sample.features.width() as f64) as usize
            }
            _ => 3,
        };
        Self {
            model_bytes: MODEL_BYTES + MODEL_BYTES_PER_ROW * sample.rows.len(),
            rows: sample.rows.len(),
            width: sample.features.width(),
            classes: sample.target.columns.iter().map(TargetColumn::classes).max().unwrap_or(0),
            targets: sample.target.columns.len(),
            slowness: candidates.iter().map(slowness).max().unwrap_or(1),
        }
    }

    /// The room for the predictions of these candidates, for so many validated rows in so many repeats.
    pub(super) fn room(&self, candidates: &[Settings], rows: usize, repeats: usize, with_probabilities: bool) -> Room {
        // The more classes there are, the more of them get a vote.
        let probabilities = self.classes.min(6 + self.classes / 12).min(30);
        let predictions =
            PREDICTION_BYTES / self.targets / if with_probabilities { 16 * (1 + probabilities) } else { 8 };
        let longest_curve = candidates.chunk_by(Settings::same_but_for_k).map(<[_]>::len).max().unwrap_or(1);
        let fewest_candidates = candidates.len().min(USUAL_CANDIDATES).max(longest_curve);
        let per_candidate = predictions / fewest_candidates;
        let most_rows = self.searchable_rows(4).min(per_candidate).min(MOST_NEIGHBORS / self.rows.isqrt());
        let rows = most_rows.clamp(500, 20_000).min(rows);
        let repeats = (per_candidate / rows).clamp(1, repeats);
        Room { rows, repeats, candidates: (predictions / (rows * repeats)).max(fewest_candidates) }
    }

    /// The training rows that are scored at each of so many K.
    pub fn training_score_rows(&self, ks: usize) -> usize {
        self.searchable_rows(1).min(400_000 / ks).clamp(200, 2000)
    }

    /// The rows that each size of the learning curve is scored on.
    pub fn learning_curve_rows(&self) -> usize {
        self.searchable_rows(1).clamp(200, 2000)
    }

    /// The rows that the final model's gain over a fold's is measured on.
    pub fn gain_rows(&self) -> usize {
        4000
    }

    /// The predictions for each of so many features whose permutation importance is measured.
    pub fn permuted_rows(&self, features: usize) -> usize {
        self.searchable_rows(1).min(30_000) / features
    }

    /// The random parts in which so many rows are each compared with their neighbours.
    pub fn leave_one_out_parts(&self, rows: usize) -> usize {
        let fewest_in_a_part = self.searchable_rows(3).max(10_000).max(100 * self.classes);
        if rows < 40_000 { 1 } else { (rows / fewest_in_a_part).max(1) }
    }

    /// The models that may be fitted only to explain a single prediction each.
    pub fn single_fits(&self) -> usize {
        (20_000_000 / (self.rows * self.width)).max(4)
    }

    /// Whether a model is small enough to be kept while another is fitted.
    pub fn has_room_for_a_model(&self) -> bool {
        size_of::<f64>() * self.rows * self.width <= self.model_bytes
    }

    /// The fewest jobs for one parallel task, where each job fits a model of its own.
    pub fn jobs_per_task(&self) -> usize {
        min_jobs_per_task(self.rows, self.width)
    }

    /// The rows that can be predicted in `tenths` tenths of a second or, on large data, in as many fortieths of the
    /// time that cross-validating one distance takes.
    fn searchable_rows(&self, tenths: usize) -> usize {
        (CELLS / (self.rows * self.width * self.slowness)).max(self.rows / 40) * tenths
    }
}
