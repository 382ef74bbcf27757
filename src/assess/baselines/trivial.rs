//! The models that ignore the features.

use crate::{
    assess::{
        TuningRun,
        holdouts::collect,
        stats::{mean, median},
    },
    results::BaselineModel,
    sample::Predictions,
};

/// The same prediction for so many rows.
pub fn predict(tuning: &TuningRun, model: BaselineModel, train: &[u32], rows: usize) -> Predictions {
    collect(std::iter::repeat_n((&constant(tuning, model, train), 0), rows))
}

/// The one prediction of a trivial model. A classifier's probabilities are the class frequencies.
fn constant(tuning: &TuningRun, model: BaselineModel, train: &[u32]) -> Predictions {
    let mut values: Vec<f64> = train.iter().map(|&row| tuning.target().of(row)).collect();
    let mut answer = Predictions::default();
    match model {
        BaselineModel::Mean => answer.values.push(mean(values)),
        BaselineModel::Median => answer.values.push(median(&mut values)),
        _ => {
            let mut votes = vec![0.0; tuning.target().classes()];
            values.iter().for_each(|&class| votes[class as usize] += 1.0);
            push_vote(&mut answer, &votes, tuning.needs_probabilities());
        }
    }
    answer
}

/// Adds the prediction that these votes for each class make. The first of equal classes wins.
pub fn push_vote(predictions: &mut Predictions, votes: &[f64], with_probabilities: bool) {
    let winner = (0..votes.len()).rev().max_by(|&a, &b| votes[a].total_cmp(&votes[b]));
    predictions.values.push(winner.unwrap_or(0) as f64);
    if with_probabilities {
        let total: f64 = votes.iter().sum();
        predictions
            .probabilities
            .push((0..).zip(votes).filter(|vote| *vote.1 > 0.0).map(|(class, n)| (class, n / total)));
    }
}
