//! The confusion matrix, and precision, recall and F1 for each class.

use crate::{
    assess::{Predicted, Study},
    metrics::{ClassCounts, Metric::*},
    results::{Averages, ClassScores, HeldOut},
};

/// The scores of these predictions.
pub fn held_out(study: &Study, predicted: &Predicted) -> HeldOut {
    let Predicted { rows, predictions, .. } = predicted;
    let names = &study.dataset.schema.classes;
    let (mut confusion, mut counts) = (vec![vec![0; names.len()]; names.len()], ClassCounts::new(names.len()));
    if !names.is_empty() {
        for (&row, &prediction) in rows.iter().zip(&predictions.values) {
            let (truth, prediction) = (study.target().of(row) as usize, prediction as usize);
            confusion[truth][prediction] += 1;
            counts.add(truth, prediction, 1.0);
        }
    }
    let line = |name: &str, metrics: [_; 3], class: Option<u32>| {
        let [precision, recall, f1] = metrics.map(|metric| counts.score(metric, class));
        let support = class.map_or(rows.len(), |class| counts.support[class as usize] as usize);
        ClassScores { class: name.to_owned(), precision, recall, f1, support }
    };
    HeldOut {
        rows: rows.len(),
        metrics: study.scores(rows, predictions),
        confusion_shares: row_shares(&confusion),
        confusion,
        per_class: (0..).zip(names).map(|(class, name)| line(name, [Precision, Recall, F1], Some(class))).collect(),
        averages: (!names.is_empty()).then(|| Averages {
            micro: line("micro", [PrecisionMicro, RecallMicro, F1Micro], None),
            r#macro: line("macro", [PrecisionMacro, RecallMacro, F1Macro], None),
            weighted: line("weighted", [PrecisionWeighted, RecallWeighted, F1Weighted], None),
        }),
    }
}

/// Each count as a share of its row, to four places.
pub fn row_shares(confusion: &[Vec<usize>]) -> Vec<Vec<f64>> {
    let shares = |counts: &Vec<usize>| {
        let total = counts.iter().sum::<usize>().max(1) as f64;
        counts.iter().map(|&count| (count as f64 / total * 1e4).round() / 1e4).collect()
    };
    confusion.iter().map(shares).collect()
}
