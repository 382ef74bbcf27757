//! Doubtful labels: every row is predicted from its neighbours alone, and ranked by how much they contradict it.

use crate::{
    assess::{FittedModel, TuningRun, results::Suspect},
    data::sample::{Predictions, Target},
    knn::leave_one_out,
};

/// Fewer neighbours may be wrong themselves, and more blur small classes.
const NEIGHBORS: [usize; 2] = [10, 20];
/// Large data is judged in random parts, so that the time stays a fraction of cross-validation's.
const PARTS_FROM: usize = 40_000;
const FEWEST_IN_A_PART: usize = 10_000;
const FEWEST_PER_CLASS: usize = 100;
const MOST_LISTED: usize = 10;

/// What a row's neighbours say of it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Judged {
    /// The row.
    pub row: u32,
    /// Their class or value.
    pub prediction: f64,
    /// Classification: the share of them that have the row's class, and that have the predicted one.
    pub probabilities: [f64; 2],
}

/// All rows, the most contradicted first.
pub fn judge(tuning: &TuningRun, model: &FittedModel) -> Vec<Judged> {
    let (target, mut rows) = (tuning.target(), tuning.dataset.features.all_rows());
    tuning.random("suspects").shuffle(&mut rows);
    let fewest = tuning.affordable_rows(3).max(FEWEST_IN_A_PART).max(FEWEST_PER_CLASS * target.classes());
    let parts = if rows.len() < PARTS_FROM { 1 } else { (rows.len() / fewest).max(1) };
    let (size, mut judged) = (rows.len().div_ceil(parts), Vec::with_capacity(rows.len()));
    tuning.progress.begin_parts("Looking for suspect labels", parts);
    let advance = &|fraction| tuning.progress.advance_part(fraction);
    for part in rows.chunks_mut(size).filter(|part| part.len() > 1) {
        part.sort_unstable();
        // A part's rows are sparser, so fewer neighbours reach as far.
        let k = (tuning.chosen().k.min(NEIGHBORS[1]) / parts).max(NEIGHBORS[0]).min(part.len() - 1);
        let Predictions { values, probabilities } = leave_one_out(tuning.sample(part), &model.preprocessor, k, advance);
        judged.extend(part.iter().zip(values).enumerate().map(|(i, (&row, prediction))| {
            let probability = |class| if target.classes() > 0 { probabilities.of_class(i, class as u32) } else { 0.0 };
            Judged { row, prediction, probabilities: [target.of(row), prediction].map(probability) }
        }));
    }
    let agreement = |it: &Judged| match target {
        Target::Classes { .. } => (it.probabilities[0], -it.probabilities[1]),
        Target::Values(values) => (-(it.prediction - values[it.row as usize]).abs(), 0.0),
    };
    judged.sort_unstable_by(|a, b| {
        let (one, other) = (agreement(a), agreement(b));
        one.0.total_cmp(&other.0).then(one.1.total_cmp(&other.1)).then(a.row.cmp(&b.row))
    });
    judged
}

/// The first few that their neighbours do contradict.
pub fn worst(tuning: &TuningRun, judged: &[Judged], by: &[usize]) -> Vec<Suspect> {
    let (shown, target) = (super::examples::Shown::of(tuning, by), tuning.target());
    let suspect = |&Judged { row, prediction, probabilities }: &Judged| Suspect {
        row: tuning.dataset.row_numbers[row as usize] as usize,
        id: shown.id(row),
        values: shown.values(&tuning.dataset.features, row),
        actual: shown.value_of(target.of(row)),
        predicted: shown.value_of(prediction),
        probabilities: (target.classes() > 0).then_some(probabilities),
    };
    judged.iter().filter(|it| it.prediction != target.of(it.row)).take(MOST_LISTED).map(suspect).collect()
}
