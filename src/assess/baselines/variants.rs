//! A baseline's predictions, with each kind of help that KNN had: class weights, a threshold, the log scale.

use super::{
    ensembles::{boosting, forest},
    linear::linear,
    problem::{Loss, Problem},
    sparse::SparseColumns,
};
use crate::{
    assess::{
        TuningRun,
        holdouts::collect,
        results::BaselineModel,
        stats::{Moments, mean, median},
    },
    basics::parallel,
    data::sample::Predictions,
    knn::settings::{ClassWeights, TargetScale, Voting},
};

/// Fits the model on the rows `train`, and predicts the rows `queries` in each of its variants.
pub fn predict(tuning: &TuningRun, model: BaselineModel, train: &[u32], queries: &[u32]) -> Vec<Predictions> {
    let classes = tuning.target().classes();
    let mut targets: Vec<f64> = train.iter().map(|&row| tuning.target().of(row)).collect();
    let mut frequencies = vec![0.0; classes];
    targets.iter().filter(|_| classes > 0).for_each(|&class| frequencies[class as usize] += 1.0);
    frequencies.iter_mut().for_each(|frequency| *frequency /= train.len() as f64);
    let constant = |one: Predictions| vec![collect(std::iter::repeat_n((&one, 0), queries.len()))];
    let learner = match model {
        BaselineModel::Majority => return constant(decide(tuning, &frequencies, &frequencies, &Voting::default())),
        BaselineModel::Mean => return constant(values(vec![mean(targets)])),
        BaselineModel::Median => return constant(values(vec![median(&mut targets)])),
        BaselineModel::Linear => linear,
        BaselineModel::Forest => forest,
        BaselineModel::Boosting => boosting,
    };
    let loss = Loss::for_metric(tuning.metric(), &targets, classes);
    let fit = |targets: Vec<f64>| {
        let features = &tuning.dataset.features;
        let mut problem = Problem::new(features, train, queries, targets, classes, loss.clone(), tuning.recipe.seed);
        match SparseColumns::new(features, &[train, queries].concat(), train.len(), classes) {
            Some(sparse) if model == BaselineModel::Linear => return sparse.linear(&problem),
            Some(sparse) => problem.columns.extend(sparse.stacked(&problem)),
            None => {}
        }
        learner(&problem)
    };
    if classes > 0 {
        let probabilities = fit(targets);
        return decisions(tuning).iter().map(|voting| decide(tuning, &probabilities, &frequencies, voting)).collect();
    }
    let regress = |targets: &[f64]| {
        let Moments { mean, sd, .. } = Moments::of(targets);
        let z_scores = targets.iter().map(|value| if sd > 0.0 { (value - mean) / sd } else { 0.0 });
        fit(z_scores.collect()).into_iter().map(move |z_score| mean + sd * z_score)
    };
    let on_log_scale = || {
        let logs: Vec<f64> = targets.iter().map(|value| libm::log(value.max(f64::MIN_POSITIVE))).collect();
        // One far row would otherwise get a prediction that outweighs all other errors.
        let largest = logs.iter().copied().fold(f64::MIN, f64::max);
        values(regress(&logs).map(|log| libm::exp(log.min(largest))).collect())
    };
    let has_logs = tuning.chosen().voting.target_scale == TargetScale::Log;
    let (plain, logs) = parallel::join(|| values(regress(&targets).collect()), || has_logs.then(on_log_scale));
    [plain].into_iter().chain(logs).collect()
}

fn values(values: Vec<f64>) -> Predictions {
    Predictions { values, ..Predictions::default() }
}

/// The plain decision, and each pair of class weights and threshold that some candidate had.
fn decisions(tuning: &TuningRun) -> Vec<Voting> {
    let mut all = vec![Voting::default()];
    for candidate in &tuning.tuned.candidates {
        let Voting { class_weights, threshold, .. } = candidate.settings.voting;
        let decision = Voting { class_weights, threshold, ..Voting::default() };
        all.extend((!all.contains(&decision)).then_some(decision));
    }
    all
}

/// The class of each row of probabilities. The first of equal classes wins.
fn decide(tuning: &TuningRun, probabilities: &[f64], frequencies: &[f64], voting: &Voting) -> Predictions {
    let mut predictions = Predictions::default();
    for row in probabilities.chunks(frequencies.len()) {
        let vote = |class: usize| match voting.class_weights {
            _ if frequencies[class] == 0.0 => 0.0,
            ClassWeights::Equal => row[class],
            ClassWeights::Balanced => row[class] / frequencies[class],
            ClassWeights::Costs => row[class] * tuning.target().costs().get(class).unwrap_or(&1.0),
        };
        let best_but = |left_out: Option<usize>| {
            let others = (0..row.len()).rev().filter(|&class| Some(class) != left_out);
            others.max_by(|&a, &b| vote(a).total_cmp(&vote(b))).unwrap_or(0)
        };
        let total: f64 = (0..row.len()).map(vote).sum();
        let positive = tuning.target().positive().map(|class| class as usize);
        let class = match voting.threshold.zip(positive) {
            Some((threshold, positive)) if vote(positive) >= threshold * total => positive,
            Some((_, positive)) => best_but(Some(positive)),
            None => best_but(None),
        };
        predictions.values.push(class as f64);
        if tuning.needs_probabilities() {
            predictions.probabilities.push((0..).zip(row.iter().copied()).filter(|entry| entry.1 > 0.0));
        }
    }
    predictions
}
