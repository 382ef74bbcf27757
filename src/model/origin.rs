//! What a model keeps of the run that made it, to be evaluated and refitted later.

use serde::{Deserialize, Serialize};

use crate::{metrics::Metric, sample::Task};

/// The run behind a model. It is empty for a model that was only fitted, and in model files of format 1.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Origin {
    pub seed: u64,
    /// Whether its folds and test rows followed `split.time`.
    pub in_time: bool,
    /// Its metrics, each with its score on unseen rows. The first one's is the estimate.
    pub scores: Vec<(Metric, Option<f64>)>,
    /// The 95% confidence interval of the estimate.
    pub interval: Option<[f64; 2]>,
    /// `evaluate.require`.
    pub require: Vec<(Metric, f64)>,
}

impl Origin {
    pub(super) fn suits(&self, task: Task) -> bool {
        self.scores.iter().all(|(metric, _)| metric.task() == task)
            && self.require.iter().all(|(required, _)| self.scores.iter().any(|(metric, _)| metric == required))
    }
}
