//! A refitted model's own estimate.

use super::scores::{Clusters, Scored};
use crate::{
    Result,
    basics::Progress,
    data::dataset::LabelledRows,
    deploy::{HeldOut, KnownRows, Model, Provenance, Refit},
};

impl Model {
    /// Fits these settings on the training rows and the new ones, as if they had been one table. Where ids name single
    /// rows, a new row replaces the one of its id. The scaling, all else that is learned, the estimate and the prediction
    /// interval are renewed, and so is the far threshold unless it was by time.
    pub fn refit(&self, rows: &LabelledRows, known_rows: KnownRows, progress: &dyn Progress) -> Result<Refit> {
        let (mut refit, held_out) = self.fit_again(rows, known_rows, progress)?;
        let Some(HeldOut { rows, predictions }) = &held_out else { return Ok(refit) };
        let model = &refit.model;
        let clusters = Clusters::new(&model.as_labelled().groups, model.origin.in_time);
        let scored = Scored { target: &model.training().target, rows, predictions, constraint: clusters.constraint() };
        let scores: Vec<_> =
            self.monitored_metrics().into_iter().map(|(metric, _)| scored.score(metric, None)).collect();
        refit.model.origin = Provenance {
            scores: scores.iter().map(|score| (score.metric, score.value)).collect(),
            interval: scores[0].interval,
            rows: Some(rows.len()),
            ..self.origin.clone()
        };
        Ok(refit)
    }
}
