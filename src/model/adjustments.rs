//! The additive adjustment of a regression, taken apart by feature.

use super::Model;
use crate::{
    sample::{Features, Task},
    settings::TargetScale,
};

/// How a feature's adjustment changes a neighbour's target.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AdjustmentKind {
    /// It is added.
    Amount,
    /// It multiplies, as the model works on the target's logarithm.
    Factor,
}

impl Model {
    /// `None` unless it is a regression that adjusts its neighbours feature by feature.
    pub fn adjustment_kind(&self) -> Option<AdjustmentKind> {
        let voting = &self.settings().voting;
        voting.adjustment.additive_share().filter(|_| self.schema().task() == Task::Regression)?;
        Some(if voting.target_scale == TargetScale::Log { AdjustmentKind::Factor } else { AdjustmentKind::Amount })
    }

    /// Each feature's adjustment of the training row at index `neighbor` to one of the encoded `rows`. Together they
    /// lead from its target to [`Similar::adjusted`](super::Similar). Empty without an [adjustment](Self::adjustment_kind).
    pub fn adjustments(&self, rows: &Features, row: u32, neighbor: u32) -> Vec<f64> {
        let voting = &self.settings().voting;
        self.preprocessor().adjustments(voting, (rows, row), (&self.training.features, neighbor))
    }
}
