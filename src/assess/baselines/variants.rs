//! A baseline's predictions, with each kind of help that KNN had: class weights, a threshold, the log scale.

use super::{
    ensembles::{boosting, forest, weighted_median},
    linear::linear,
    problem::{Loss, Problem},
    sparse::SparseColumns,
};
use crate::{
    assess::{
        TuningRun,
        holdouts::collect,
        results::BaselineModel,
        stats::{Moments, mean, weighted_mean},
    },
    basics::parallel,
    data::sample::Predictions,
    knn::{
        settings::{Average, ClassWeights, TargetScale, Voting},
        vote::median_classes,
    },
};

/// Fits the model on the rows `train`, and predicts the rows `queries` in each of its variants.
pub fn predict(tuning: &TuningRun, model: BaselineModel, train: &[u32], queries: &[u32]) -> Vec<Predictions> {
    let of_target = |column: usize| {
        let present = tuning.target().present(column, train);
        // A fold may hold out every row that has this target. The others then give a constant.
        predict_target(tuning, model, column, if present.is_empty() { train } else { &present }, queries).into_iter()
    };
    let mut by_target = parallel::map(0..tuning.target().columns.len(), of_target);
    let variants = by_target[0].len();
    (0..variants).map(|_| Predictions::of_targets(by_target.iter_mut().filter_map(Iterator::next))).collect()
}

fn predict_target(
    tuning: &TuningRun,
    model: BaselineModel,
    column: usize,
    train: &[u32],
    queries: &[u32],
) -> Vec<Predictions> {
    let target = &tuning.target().columns[column];
    let classes = target.classes();
    let targets: Vec<f64> = train.iter().map(|&row| target.of(row)).collect();
    let mean_weight = mean(train.iter().map(|&row| tuning.target().sample_weight(row)));
    let weights: Vec<f64> = train.iter().map(|&row| tuning.target().sample_weight(row) / mean_weight).collect();
    let mean_of = |values: &[f64]| weighted_mean(values.iter().copied().zip(weights.iter().copied()));
    let mut frequencies = vec![0.0; classes];
    targets
        .iter()
        .zip(&weights)
        .filter(|_| classes > 0)
        .for_each(|(&class, weight)| frequencies[class as usize] += weight);
    frequencies.iter_mut().for_each(|frequency| *frequency /= train.len() as f64);
    let constant = |one: Predictions| vec![collect(std::iter::repeat_n((&one, 0), queries.len()))];
    let learner = match model {
        BaselineModel::Majority => return constant(decide(tuning, &frequencies, &frequencies, &Voting::default())),
        BaselineModel::Mean => return constant(values(vec![mean_of(&targets)])),
        BaselineModel::Median => return constant(values(vec![weighted_median(targets.into_iter().zip(weights))])),
        BaselineModel::Linear => linear,
        BaselineModel::Forest => forest,
        BaselineModel::Boosting => boosting,
    };
    let loss = Loss::for_metric(tuning.metric(), &targets, classes);
    let fit = |targets: Vec<f64>| {
        let features = &tuning.dataset.features;
        let mut problem = Problem::new(features, train, queries, targets, classes, loss.clone(), tuning.recipe.seed);
        problem.weights = tuning.target().weights.as_ref().map(|_| weights.clone());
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
    if matches!(loss, Loss::Poisson) {
        let mean = mean_of(&targets).max(f64::MIN_POSITIVE);
        let multiples = fit(targets.iter().map(|value| value / mean).collect());
        // A forest or a linear SVM may predict 0 or less, at which one event would cost more than all other errors.
        return vec![values(multiples.into_iter().map(|multiple| mean * multiple.max(0.01)).collect())];
    }
    let regress = |targets: &[f64]| {
        let (mean, sd) = (mean_of(targets), Moments::of(targets).sd);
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

/// The plain decision, and each way to decide that some candidate had.
fn decisions(tuning: &TuningRun) -> Vec<Voting> {
    let mut all = vec![Voting::default()];
    for candidate in &tuning.tuned.candidates {
        let Voting { class_weights, threshold, average, .. } = candidate.settings.voting;
        let decision = Voting { class_weights, threshold, average, ..Voting::default() };
        all.extend((!all.contains(&decision)).then_some(decision));
    }
    all
}

/// The class of each row of probabilities. The first of equal classes wins.
fn decide(tuning: &TuningRun, probabilities: &[f64], frequencies: &[f64], voting: &Voting) -> Predictions {
    let mut predictions = Predictions::default();
    for row in probabilities.chunks(frequencies.len()) {
        let savings = (voting.class_weights == ClassWeights::Costs).then(|| tuning.target().costs().savings(row));
        let vote = |class: usize| match voting.class_weights {
            _ if frequencies[class] == 0.0 => 0.0,
            ClassWeights::Equal => row[class],
            ClassWeights::Balanced => row[class] / frequencies[class],
            ClassWeights::Costs => savings.as_ref().map_or(0.0, |savings| savings[class]),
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
            None if voting.average == Average::Median => median_classes(&Vec::from_iter((0..row.len()).map(vote)))[0],
            None => best_but(None),
        };
        predictions.values.push(class as f64);
        if tuning.needs_probabilities() {
            predictions.probabilities.push((0..).zip(row.iter().copied()).filter(|entry| entry.1 > 0.0));
        }
    }
    predictions
}
