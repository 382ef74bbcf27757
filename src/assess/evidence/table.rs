//! The confusion matrix, and precision, recall and F1 for each class.

use crate::{
    assess::{
        Predicted, TuningRun,
        results::{Averages, ClassScores, HeldOut},
    },
    tune::metrics::{ClassAverage, ClassCounts, ClassScore},
};

/// The scores of these predictions.
pub fn held_out(tuning: &TuningRun, predicted: &Predicted) -> HeldOut {
    let Predicted { rows, predictions, .. } = predicted;
    let names = &tuning.dataset.schema.classes;
    let truths = rows.iter().map(|&row| tuning.target().of(row));
    let confusion = confusion_matrix(names.len(), truths, &predictions.values, |class| class);
    let mut counts = ClassCounts::new(names.len());
    for (truth, by_prediction) in confusion.iter().enumerate() {
        for (prediction, &count) in by_prediction.iter().enumerate() {
            counts.add(truth, prediction, count as f64);
        }
    }
    let line = |name: &str, average: ClassAverage, class: Option<u32>| {
        let [precision, recall, f1] = [ClassScore::Precision, ClassScore::Recall, ClassScore::F(1.0)]
            .map(|score| counts.score(score, average, class));
        let support = class.map_or(rows.len(), |class| counts.support[class as usize] as usize);
        ClassScores { class: name.to_owned(), precision, recall, f1, support }
    };
    // With all classes pooled, each of the three is the accuracy.
    let accuracy = counts.rows_and_hits().1 / rows.len() as f64;
    HeldOut {
        rows: rows.len(),
        metrics: tuning.scores(rows, predictions),
        confusion_shares: row_shares(&confusion),
        confusion,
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
    }
}

/// The counts by true and then predicted class, each at its `place` among `side`; empty without classes.
pub fn confusion_matrix(
    side: usize,
    truths: impl Iterator<Item = f64>,
    predictions: &[f64],
    place: impl Fn(usize) -> usize,
) -> Vec<Vec<usize>> {
    let mut counts = vec![vec![0; side]; side];
    if side > 0 {
        for (truth, &prediction) in truths.zip(predictions) {
            counts[place(truth as usize)][place(prediction as usize)] += 1;
        }
    }
    counts
}

/// Each count as a share of its row, to four places.
pub fn row_shares(confusion: &[Vec<usize>]) -> Vec<Vec<f64>> {
    let shares = |counts: &Vec<usize>| {
        let total = counts.iter().sum::<usize>().max(1) as f64;
        counts.iter().map(|&count| (count as f64 / total * 1e4).round() / 1e4).collect()
    };
    confusion.iter().map(shares).collect()
}
