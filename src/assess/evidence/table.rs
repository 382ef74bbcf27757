//! The confusion matrix, and the scores of each class or of each target.

use crate::{
    assess::{
        Predicted, TuningRun,
        results::{Averages, ClassScores, HeldOut, TargetScores, defined},
    },
    data::{
        dataset::Schema,
        sample::{Predictions, Target},
    },
    tune::metrics::{ClassAverage, ClassCounts, ClassScore, Metric, scores_by_target},
};

/// The scores of these predictions.
pub fn held_out(tuning: &TuningRun, predicted: &Predicted) -> HeldOut {
    let Predicted { rows, predictions, .. } = predicted;
    let (schema, target) = (&tuning.dataset.schema, tuning.target());
    let names = if target.are_several() { &[] } else { &schema.classes[..] };
    let confusion = Confusion::new(names.len(), (target, rows, predictions), |class| class);
    let mut counts = ClassCounts::new(names.len());
    for (truth, by_prediction) in confusion.weights.iter().enumerate() {
        by_prediction.iter().enumerate().for_each(|(prediction, &weight)| counts.add(truth, prediction, weight));
    }
    let line = |name: &str, average: ClassAverage, class: Option<u32>| {
        let [precision, recall, f1] = [ClassScore::Precision, ClassScore::Recall, ClassScore::F(1.0)]
            .map(|score| counts.score(score, average, class));
        let support = class.map_or(rows.len(), |class| confusion.rows[class as usize].iter().sum());
        ClassScores { class: name.to_owned(), precision, recall, f1, support }
    };
    // With all classes pooled, each of the three is the accuracy.
    let (all, hits) = counts.rows_and_hits();
    let accuracy = hits / all;
    HeldOut {
        rows: rows.len(),
        metrics: tuning.scores(rows, predictions),
        per_class: (0..).zip(names).map(|(class, name)| line(name, ClassAverage::Positive, Some(class))).collect(),
        averages: (!names.is_empty()).then(|| Averages {
            micro: ClassScores {
                class: "micro".to_owned(),
                precision: accuracy,
                recall: accuracy,
                f1: accuracy,
                support: rows.len(),
            },
            r#macro: line("macro", ClassAverage::Macro, None),
            weighted: line("weighted", ClassAverage::Weighted, None),
        }),
        per_target: per_target(schema, tuning.metrics, (target, rows, predictions)),
        confusion_shares: confusion.shares(),
        confusion: confusion.rows,
    }
}

/// Empty for a single target.
pub fn per_target(
    schema: &Schema,
    metrics: &[Metric],
    (target, rows, predictions): (&Target, &[u32], &Predictions),
) -> Vec<TargetScores> {
    let all = if target.are_several() { scores_by_target(metrics, target, rows, predictions) } else { Vec::new() };
    let named = schema.target_names().zip(schema.target_units()).zip(all).enumerate();
    let line = |(column, ((name, unit), scores)): (usize, ((&String, &str), Vec<f64>))| TargetScores {
        target: name.clone(),
        unit: unit.to_owned(),
        rows: target.present(column, rows).len(),
        metrics: metrics.iter().copied().zip(scores.into_iter().map(defined)).collect(),
    };
    named.map(line).collect()
}

/// Some predictions by true and then predicted class.
pub struct Confusion {
    pub rows: Vec<Vec<usize>>,
    weights: Vec<Vec<f64>>,
}

impl Confusion {
    /// Each class has its `place` among `side`, which is 0 without classes.
    pub fn new(
        side: usize,
        (target, rows, predictions): (&Target, &[u32], &Predictions),
        place: impl Fn(usize) -> usize,
    ) -> Self {
        let mut confusion = Self { rows: vec![vec![0; side]; side], weights: vec![vec![0.0; side]; side] };
        for (&row, &prediction) in rows.iter().zip(&predictions.values).filter(|_| side > 0) {
            let [actual, predicted] = [target.of(row), prediction].map(|class| place(class as usize));
            confusion.rows[actual][predicted] += 1;
            confusion.weights[actual][predicted] += target.sample_weight(row);
        }
        confusion
    }

    /// Each cell's share of its row's weight, to four places.
    pub fn shares(&self) -> Vec<Vec<f64>> {
        let shares = |weights: &Vec<f64>| {
            let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
            weights.iter().map(|weight| (weight / total * 1e4).round() / 1e4).collect()
        };
        self.weights.iter().map(shares).collect()
    }
}
