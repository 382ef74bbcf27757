//! Doubtful labels: every row is predicted from its neighbours alone, and ranked by how much they contradict it.

use crate::{
    assess::{
        TuningRun,
        results::{DisagreeingRow, Suspect},
        stats::median,
    },
    data::sample::{Predictions, TargetColumn},
    knn::{leave_one_out, vote::WeightedNeighbor},
};

/// Fewer neighbours may be wrong themselves, and more blur small classes.
const NEIGHBORS: [usize; 2] = [10, 20];
const MOST_LISTED: usize = 10;
const MOST_DISAGREEING: usize = 3;
/// A row is suspect from this share of the vote for another class, or this multiple of the median difference.
const SURE_SHARE: f64 = 0.7;
const LARGE_DIFFERENCE: f64 = 10.0;

/// What a row's neighbours say of it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct NeighborVote {
    /// The row.
    pub row: u32,
    /// Their class or value.
    pub prediction: f64,
    /// Classification: the share of them that have the row's class, and that have the predicted one.
    pub probabilities: [f64; 2],
}

/// All rows, the most contradicted first.
pub fn predict_from_neighbors(tuning: &TuningRun) -> Vec<NeighborVote> {
    let target = tuning.target();
    let preprocessor = tuning.preprocessor();
    let mut rows = tuning.dataset.features.all_rows();
    tuning.random("suspects").shuffle(&mut rows);
    // Large data is searched in random parts, so that the time stays a fraction of cross-validation's.
    let parts = tuning.store.budget.leave_one_out_parts(rows.len());
    let size = rows.len().div_ceil(parts);
    let mut votes = Vec::with_capacity(rows.len());
    tuning.progress.begin_parts("Looking for suspect labels", parts);
    let advance = &|fraction| tuning.progress.advance_part(fraction);
    for part in rows.chunks_mut(size).filter(|part| part.len() > 1) {
        part.sort_unstable();
        // A part's rows are sparser, so fewer neighbours reach as far.
        let k = (tuning.chosen().k.min(NEIGHBORS[1]) / parts).max(NEIGHBORS[0]).min(part.len() - 1);
        let Predictions { values, probabilities, .. } =
            leave_one_out(tuning.sample(part), &preprocessor, (k, None), advance);
        votes.extend(part.iter().zip(values).enumerate().map(|(i, (&row, prediction))| {
            let probability = |class| if target.classes() > 0 { probabilities.of_class(i, class as u32) } else { 0.0 };
            NeighborVote { row, prediction, probabilities: [target.of(row), prediction].map(probability) }
        }));
    }
    let agreement = |it: &NeighborVote| match target.first() {
        TargetColumn::Classes { .. } => (it.probabilities[0], -it.probabilities[1]),
        TargetColumn::Values(values) => (-(it.prediction - values[it.row as usize]).abs(), 0.0),
    };
    votes.sort_unstable_by(|a, b| {
        let one = agreement(a);
        let other = agreement(b);
        one.0.total_cmp(&other.0).then(one.1.total_cmp(&other.1)).then(a.row.cmp(&b.row))
    });
    votes
}

/// How many rows their neighbours clearly contradict.
pub fn count_suspects(tuning: &TuningRun, votes: &[NeighborVote]) -> usize {
    let differences = votes.iter().map(|it| (it.prediction - tuning.target().of(it.row)).abs());
    if tuning.target().classes() > 0 {
        return differences.zip(votes).filter(|(by, it)| *by > 0.0 && it.probabilities[1] >= SURE_SHARE - 1e-9).count();
    }
    // Where most rows equal their neighbours, the others show what a usual difference is.
    let usual = median(&mut differences.clone().filter(|&by| by > 0.0).collect::<Vec<_>>());
    differences.filter(|&by| by > LARGE_DIFFERENCE * usual).count()
}

/// The first few that their neighbours do contradict.
pub fn worst_suspects(tuning: &TuningRun, votes: &[NeighborVote], by: &[usize]) -> Vec<Suspect> {
    let shown = super::examples::RowView::of(tuning, by);
    let target = tuning.target();
    let disagreeing = |row: u32, prediction: f64| {
        let k = (NEIGHBORS[1] + 1).min(tuning.split.train.len());
        let disagrees = |&other: &u32| other != row && (target.classes() == 0 || target.of(other) == prediction);
        let nearest = |all: &[WeightedNeighbor]| {
            Vec::from_iter(all.iter().map(|it| it.row).filter(disagrees).take(MOST_DISAGREEING))
        };
        let named = |row: u32| DisagreeingRow {
            row: tuning.dataset.row_numbers[row as usize] as usize,
            id: shown.id(row),
            target: shown.value_of(target.of(row)),
        };
        tuning
            .model()
            .explain(&tuning.dataset.features, &[row], k, nearest)
            .1
            .remove(0)
            .into_iter()
            .map(named)
            .collect()
    };
    let suspect = |&NeighborVote { row, prediction, probabilities }: &NeighborVote| Suspect {
        row: tuning.dataset.row_numbers[row as usize] as usize,
        id: shown.id(row),
        values: shown.values(&tuning.dataset.features, row),
        actual: shown.value_of(target.of(row)),
        predicted: shown.value_of(prediction),
        probabilities: (target.classes() > 0).then_some(probabilities),
        disagreeing: if tuning.recipe.inspection { disagreeing(row, prediction) } else { Vec::new() },
    };
    votes.iter().filter(|it| it.prediction != target.of(it.row)).take(MOST_LISTED).map(suspect).collect()
}
