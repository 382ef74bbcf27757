//! A saved model on new rows: its scores beside those of its run, and the drift of its features.

use super::{
    drift, errors,
    scores::{Clusters, Scored},
};
use crate::{
    Error, Result,
    assess::{
        estimate,
        evidence::{self, Confusion},
        holdouts::collect,
        results::{Coverage, Evaluation, NewScore, defined},
        stats::weighted_mean,
        wording::listed_up_to,
    },
    basics::Progress,
    data::{
        dataset::LabelledRows,
        sample::{Predictions, Target, UNSEEN},
        table::names::{listed, quoted},
    },
    deploy::Model,
    tune::metrics::Metric,
};

impl Model {
    /// Scores the model on those of the rows that have a target, and tests all of them for drift.
    pub fn evaluate(&self, rows: &LabelledRows, progress: &dyn Progress) -> Result<Evaluation> {
        let labelled = self.labelled(rows)?;
        self.refuse_other_classes(&labelled)?;
        progress.begin_parts("Predicting", 1);
        let (of_all, distances) = self.predict_labelled(rows, &|done| progress.advance_part(done));
        let far = distances.iter().filter(|&&distance| self.is_far(distance)).count() as f64 / distances.len() as f64;
        let predictions = &collect((0..distances.len()).filter(|&row| rows.has_target(row)).map(|row| (&of_all, row)));

        progress.begin("Scoring and testing for drift", 0);
        let target = &self.target_of(&labelled);
        let scored = &labelled.features.all_rows()[..];
        let clusters = Clusters::new(&labelled.groups, self.origin.in_time);
        let batch = Scored { target, rows: scored, predictions, constraint: clusters.constraint() };
        let monitored = self.monitored_metrics().into_iter().filter(|_| !scored.is_empty());
        let scores: Vec<NewScore> = monitored.map(|(metric, expected)| batch.score(metric, expected)).collect();
        let metrics: Vec<Metric> = scores.iter().map(|score| score.metric).collect();
        let has_details = !scored.is_empty() && !target.are_several();
        let classes = if has_details { labelled.schema.classes.clone() } else { Vec::new() };
        let confusion = Confusion::new(classes.len(), (target, scored, predictions), |class| class);
        let requirement = |&(metric, limit): &(Metric, f64)| {
            scores.iter().find(|it| it.metric == metric).map(|score| estimate::requirement(metric, limit, score.value))
        };
        let training = self.as_labelled();
        let drift = drift::of_features(&training, rows);
        let usual = &self.conformal[0].errors;
        let places = labelled.schema.class_maps(self.schema()).swap_remove(0);
        let comparable = scores.first().filter(|score| !batch.lacks_class(score.metric));
        let mut notes = [rows.notes.clone(), self.new_labels(rows)].concat();
        if scores.is_empty() && !self.origin.require.is_empty() {
            notes.push("evaluate.require is not checked, as no row has a target.".to_owned());
        }
        if let Some(weight) = self.schema().weight.as_ref().filter(|_| rows.weights.is_none() && !scores.is_empty()) {
            notes.push(format!("the rows lack the sample weights {}, so all count alike.", quoted(&weight.name)));
        }
        Ok(Evaluation {
            generator: concat!("ksweep ", env!("CARGO_PKG_VERSION")).to_owned(),
            target: listed_up_to(3, self.schema().target_names()),
            target_unit: self.schema().common_unit(),
            model: None,
            file: None,
            k: self.settings().k,
            training_rows: training.features.rows(),
            rows: distances.len(),
            scored_rows: scored.len(),
            known_rows: self.holds(&labelled).into_iter().filter(|&known| known).count(),
            metrics: scores.iter().map(|score| (score.metric, score.value)).collect(),
            per_target: if scored.is_empty() {
                Vec::new()
            } else {
                evidence::per_target(&labelled.schema, &metrics, (target, scored, predictions))
            },
            expected_interval: self.origin.interval,
            change: comparable.and_then(|score| self.change(score, scored.len())),
            bias: (has_details && classes.is_empty()).then(|| errors::bias(batch, usual)).flatten(),
            recalls: if classes.is_empty() { Vec::new() } else { errors::recalls(batch, &classes, &places, usual) },
            target_drift: drift::of_targets(&training, &labelled),
            requirements: self.origin.require.iter().filter_map(requirement).collect(),
            drifted: drift.iter().filter(|test| test.drifted).map(|test| test.name.clone()).collect(),
            coverage: self.coverage(target, predictions),
            residuals: (has_details && classes.is_empty()).then(|| evidence::summarised(target, scored, predictions)),
            confusion_shares: confusion.shares(),
            confusion: confusion.rows,
            classes,
            scores,
            drift,
            far,
            notes,
        })
    }

    /// One metric on those of the rows that have a target; NaN if it is not defined.
    #[doc(hidden)]
    pub fn score(&self, rows: &LabelledRows, metric: Metric) -> Result<f64> {
        let rows = self.labelled(rows)?;
        let predictions = self.predict_labelled(&rows, &|_| {}).0;
        Ok(metric.score(&self.target_of(&rows), &rows.features.all_rows(), &predictions, None))
    }

    /// Rows without one class of training spell them otherwise, and their score would mean nothing.
    pub(super) fn refuse_other_classes(&self, rows: &LabelledRows) -> Result<()> {
        let schema = self.schema();
        for (target, (name, known)) in schema.target_names().zip(schema.class_maps(&rows.schema)).enumerate() {
            let mut classes =
                rows.targets[target].iter().filter(|it| !it.is_nan() && !known.is_empty()).map(|&it| it as usize);
            if let Some(first) = classes.clone().next().filter(|_| classes.all(|class| known[class] == UNSEEN)) {
                let [name, first] = [name, rows.schema.class_name(target, first)].map(quoted);
                let trained = listed(schema.classes_of(target));
                return Err(Error::input(format!(
                    "in {name}, the new rows have {first}, and none of the model's classes {trained}"
                ))
                .help("spell the classes as in training"));
            }
        }
        Ok(())
    }

    /// How often the prediction intervals hold their targets.
    fn coverage(&self, target: &Target, predictions: &Predictions) -> Option<Coverage> {
        let cells = predictions
            .by_target()
            .enumerate()
            .flat_map(|(column, it)| (0..).zip(&it.values).map(move |(row, &value)| (column, row, value)));
        let covers = |(column, row, value)| {
            let (low, high) = self.interval(column, value, self.level)?;
            Some((f64::from((low..=high).contains(&target.get(column, row)?)), target.sample_weight(row)))
        };
        Some(Coverage { level: self.level, value: defined(weighted_mean(cells.filter_map(covers)))? })
    }
}
