//! A saved model on new rows: its scores beside those of its run, and the drift of its features.

use super::{
    drift, estimate,
    evidence::{self, Confusion},
    holdouts::collect,
    stats::weighted_mean,
    wording::listed_up_to,
};
use crate::{
    Error, Result,
    assess::results::{Change, Coverage, Evaluation, NewScore, defined},
    basics::{Progress, Random},
    data::{
        dataset::LabelledRows,
        sample::{Predictions, Target, UNSEEN},
        split::Constraint,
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
        let scores = if scored.is_empty() { Vec::new() } else { self.scores(&labelled, target, predictions) };
        let metrics: Vec<Metric> = scores.iter().map(|score| score.metric).collect();
        let has_details = !scored.is_empty() && !target.are_several();
        let classes = if has_details { labelled.schema.classes.clone() } else { Vec::new() };
        let confusion = Confusion::new(classes.len(), (target, scored, predictions), |class| class);
        let requirement = |&(metric, limit): &(Metric, f64)| {
            scores.iter().find(|it| it.metric == metric).map(|score| estimate::requirement(metric, limit, score.value))
        };
        let drift = drift::tests(&self.as_labelled(), rows);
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
            change: scores.first().and_then(|score| change(score, self.origin.interval?)),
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

    /// Rows without one class of training spell them otherwise, and their score would mean nothing.
    fn refuse_other_classes(&self, rows: &LabelledRows) -> Result<()> {
        let schema = self.schema();
        for (target, (name, known)) in schema.target_names().zip(schema.class_maps(&rows.schema)).enumerate() {
            let mut classes =
                rows.targets[target].iter().filter(|it| !it.is_nan() && !known.is_empty()).map(|&it| it as usize);
            if let Some(first) = classes.clone().next().filter(|_| classes.all(|class| known[class] == UNSEEN)) {
                let [name, first] = [name, rows.schema.class_name(target, first)].map(quoted);
                let trained = listed(schema.classes_of(target).into_iter());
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

    fn scores(&self, rows: &LabelledRows, target: &Target, predictions: &Predictions) -> Vec<NewScore> {
        let all = rows.features.all_rows();
        let groups = rows.groups.iter().any(|&group| group != UNSEEN).then(|| rows.group_codes());
        let has_zero = rows.targets.iter().any(|values| values.contains(&0.0));
        let has_negative = rows.targets.iter().flatten().any(|&value| value < 0.0);
        let score = |(metric, expected): (Metric, Option<f64>)| {
            let constraint = Constraint::new(groups.as_deref(), None);
            let random = Random::new(0, "new rows");
            let found = estimate::held_out(metric, (target, &all, predictions), constraint, random);
            let found = found.filter(|_| {
                !((metric == Metric::Mape && has_zero) || (metric == Metric::PoissonDeviance && has_negative))
            });
            let interval = found.as_ref().and_then(|found| Some([found.low?, found.high?]));
            NewScore { metric, value: found.map(|found| found.value), interval, expected }
        };
        let usual = Metric::defaults(target).into_iter().map(|metric| (metric, None));
        self.origin.scores.iter().copied().chain(usual.filter(|_| self.origin.scores.is_empty())).map(score).collect()
    }
}

/// Newcombe's interval for a difference: the sides of the two intervals that face each other add in quadrature.
fn change(score: &NewScore, [expected_low, expected_high]: [f64; 2]) -> Option<Change> {
    let value = score.value?;
    let [low, high] = score.interval?;
    let expected = score.expected?;
    let margin = if value > expected {
        (value - low).hypot(expected_high - expected)
    } else {
        (high - value).hypot(expected - expected_low)
    };
    Some(if (value - expected).abs() <= margin {
        Change::WithinChance
    } else if (value < expected) == score.metric.lower_is_better() {
        Change::Better
    } else {
        Change::Worse
    })
}
