//! A saved model on new rows: its scores beside those of its run, and the drift of its features.

use super::{drift, estimate, evidence};
use crate::{
    Error, Result,
    assess::results::{Change, Coverage, Evaluation, NewScore},
    basics::{Progress, Random},
    data::{
        dataset::LabelledRows,
        sample::{Predictions, Target, UNSEEN},
        split::Constraint,
        table::names::{listed, quoted},
    },
    deploy::{Model, Outcome, Prediction},
    tune::metrics::Metric,
};

impl Model {
    /// Scores the model on those of the rows that have a target, and tests all of them for drift.
    pub fn evaluate(&self, rows: &LabelledRows, progress: &dyn Progress) -> Result<Evaluation> {
        let labelled = self.labelled(rows)?;
        self.refuse_other_classes(&labelled)?;
        progress.begin_parts("Predicting", 1);
        let features = self.schema().recoded(&rows.features, &rows.schema);
        let mut predictions = self.predict_with_progress(&features, &|done| progress.advance_part(done))?;
        let far = fraction(predictions.iter().map(|prediction| Some(prediction.far))).unwrap_or(0.0);
        let mut has_target = rows.target.iter().map(|value| !value.is_nan());
        predictions.retain(|_| has_target.next() == Some(true));
        let covers = |(it, actual): (&Prediction, &f64)| it.interval.map(|(low, high)| (low..=high).contains(actual));
        let coverage = fraction(predictions.iter().zip(&labelled.target).map(covers));

        progress.begin("Scoring and testing for drift", 0);
        let encoded = self.encoded(&labelled, &predictions);
        let scores = if predictions.is_empty() { Vec::new() } else { self.scores(&labelled, &encoded) };
        let pairs: Vec<[f64; 3]> = labelled.target.iter().zip(&encoded.values).map(|(&a, &p)| [a, p, p - a]).collect();
        let classes = if pairs.is_empty() { Vec::new() } else { labelled.schema.classes.clone() };
        let truths = labelled.target.iter().copied();
        let confusion = evidence::confusion_matrix(classes.len(), truths, &encoded.values, |class| class);
        let requirement = |&(metric, limit): &(Metric, f64)| {
            scores.iter().find(|it| it.metric == metric).map(|score| estimate::requirement(metric, limit, score.value))
        };
        let drift = drift::tests(&self.as_labelled(), rows);
        let mut notes = [rows.notes.clone(), self.new_labels(rows)].concat();
        if scores.is_empty() && !self.origin.require.is_empty() {
            notes.push("evaluate.require is not checked, as no row has a target.".to_owned());
        }
        Ok(Evaluation {
            generator: concat!("ksweep ", env!("CARGO_PKG_VERSION")).to_owned(),
            target: self.schema().target.clone(),
            target_unit: self.schema().target_style.unit.clone(),
            rows: rows.target.len(),
            scored_rows: predictions.len(),
            known_rows: self.holds(&labelled).into_iter().filter(|&known| known).count(),
            metrics: scores.iter().map(|score| (score.metric, score.value)).collect(),
            expected_interval: self.origin.interval,
            change: scores.first().and_then(|score| change(score, self.origin.interval?)),
            requirements: self.origin.require.iter().filter_map(requirement).collect(),
            drifted: drift.iter().filter(|test| test.drifted).map(|test| test.name.clone()).collect(),
            coverage: coverage.map(|value| Coverage { level: self.level, value }),
            residuals: (classes.is_empty() && !pairs.is_empty()).then(|| evidence::summarised(pairs, Vec::new())),
            confusion_shares: evidence::row_shares(&confusion),
            confusion,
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
        let known = self.schema().class_map(&rows.schema);
        if known.is_empty() || rows.target.is_empty() || rows.target.iter().any(|&it| known[it as usize] != UNSEEN) {
            return Ok(());
        }
        let name = quoted(&schema.target);
        let first = quoted(&rows.schema.classes[rows.target[0] as usize]);
        let trained = listed(schema.classes.iter().map(String::as_str));
        Err(Error::input(format!("in {name}, the new rows have {first}, and none of the model's classes {trained}"))
            .help("spell the classes as in training"))
    }

    /// The predictions, with classes numbered as the new rows number them.
    fn encoded(&self, rows: &LabelledRows, predictions: &[Prediction]) -> Predictions {
        let mut plain = Predictions::default();
        let index = rows.schema.class_map(self.schema());
        for Prediction { value, probabilities, .. } in predictions {
            plain.values.push(match *value {
                Outcome::Number(value) => value,
                Outcome::Class(name) => rows.schema.classes.iter().take_while(|class| *class != name).count() as f64,
            });
            if !index.is_empty() {
                plain.probabilities.push(probabilities.iter().map(|it| (index[it.index], it.share)));
            }
        }
        plain
    }

    fn scores(&self, rows: &LabelledRows, predictions: &Predictions) -> Vec<NewScore> {
        let target = self.target_of(rows);
        let all = rows.features.all_rows();
        let groups = rows.groups.iter().any(|&group| group != UNSEEN).then(|| rows.group_codes());
        let has_zero = matches!(&target, Target::Values(values) if values.contains(&0.0));
        let score = |(metric, expected): (Metric, Option<f64>)| {
            let constraint = Constraint::new(groups.as_deref(), None);
            let random = Random::new(0, "new rows");
            let found = estimate::held_out(metric, (&target, &all, predictions), constraint, random);
            let found = found.filter(|_| !(metric == Metric::Mape && has_zero));
            let interval = found.as_ref().and_then(|found| Some([found.low?, found.high?]));
            NewScore { metric, value: found.map(|found| found.value), interval, expected }
        };
        let usual =
            Metric::defaults(target.task(), target.positive().is_some()).into_iter().map(|metric| (metric, None));
        self.origin.scores.iter().copied().chain(usual.filter(|_| self.origin.scores.is_empty())).map(score).collect()
    }
}

/// The fraction of the answers that are yes; `None` without any.
fn fraction(answers: impl Iterator<Item = Option<bool>>) -> Option<f64> {
    let (yes, all) = answers.flatten().fold((0, 0), |(yes, all), answer| (yes + usize::from(answer), all + 1));
    (all > 0).then(|| yes as f64 / all as f64)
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
