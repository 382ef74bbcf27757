//! Findings about the held-out predictions: they are no better than a constant, or their total is off.

use super::{FindingInputs, Warning};
use crate::{
    assess::{
        Predicted,
        holdouts::collect,
        results::Standing,
        stats::{Bootstrap, weighted_mean},
        wording::{Notation, baselines::baseline_name, name, rough_percent},
    },
    data::sample::{Predictions, Task},
    knn::settings::{Average, TargetScale},
    tune::metrics::Metric,
};

/// A bias matters from this share of the targets' mean size on.
const LARGE_BIAS: f64 = 0.1;

pub fn no_better_than_baseline(inputs: &FindingInputs) -> Option<Warning> {
    let correction = inputs.correction?;
    let trivial = inputs.results.baselines.first()?;
    let metric = inputs.tuning.metric();
    let (baseline, score) = match trivial.standing? {
        Standing::Better => ("random guessing", random_guess_score(inputs)?),
        _ => (baseline_name(trivial.model, inputs.results), trivial.metrics[&metric]?),
    };
    let [own, score] = inputs.written([metric.loss(correction.losses[0].loss), score]);
    let winner = inputs.results.baselines[1..].iter().find(|other| other.standing == Some(Standing::Worse));
    // Beating KNN says something about the features only if KNN is no worse than the trivial baseline.
    let cause = match winner.filter(|_| trivial.standing != Some(Standing::Worse)) {
        Some(winner) => {
            format!("It loses to {}, which suits this data better", baseline_name(winner.model, inputs.results))
        }
        None => format!(
            "The features may carry little information about {}, or there may be too few rows",
            if inputs.results.targets.is_empty() {
                format!("\"{}\"", inputs.results.target)
            } else {
                "the targets".to_owned()
            }
        ),
    };
    Some(Warning {
        message: format!(
            "KNN is not significantly better than {baseline}: its cross-validated {} is {own} after correcting for \
             selection bias, against {score}. {cause}. Do not rely on this model.",
            name(metric),
        ),
        advice: match inputs.wide_search() {
            Some(_) => "Add features or rows, or try search.preset = \"wide\". If this is expected, mute it.",
            None => "Add features or rows. If this is expected, mute it.",
        },
        fix: None,
    })
}

/// The score of KNN's own predictions, shuffled among the rows, if KNN does not clearly beat that.
///
/// On F1 and similar metrics random guessing beats the majority class, so that alone is too low a bar.
fn random_guess_score(inputs: &FindingInputs) -> Option<f64> {
    let correction = inputs.correction?;
    let metric = inputs.tuning.metric();
    if metric.counts_hits() || metric.task() == Task::Regression {
        return None;
    }
    let comparison = correction.comparison;
    let rows = comparison.out_of_fold.rows.len();
    let mut random = inputs.tuning.random("guesses");
    let mut guess = |_| {
        let mut order: Vec<usize> = (0..rows).collect();
        random.shuffle(&mut order);
        collect(order.into_iter().map(|i| (&comparison.chosen()[0], i)))
    };
    let guesses: Vec<Predictions> = (0..(20_000 / rows).clamp(1, 20)).map(&mut guess).collect();
    let loss = comparison.bootstrap.scorer(metric, &guesses).loss;
    (correction.knn_better_by(&[comparison.scorer(metric, &guesses, loss)])?.low <= 0.0).then(|| metric.loss(loss))
}

pub fn biased_mean(inputs: &FindingInputs) -> Option<Warning> {
    let tuning = inputs.tuning;
    let target = Some(tuning.target()).filter(|target| target.task() == Task::Regression && !target.are_several())?;
    let kept = tuning.store.out_of_fold.as_ref().filter(|_| !tuning.only_test_rows_count());
    let kept = kept.map(|out_of_fold| Predicted::kept(tuning, out_of_fold));
    let predicted = kept.as_ref().or(inputs.predicted)?;
    let actuals = || predicted.rows.iter().map(|&row| target.of(row));
    let mean = |values: Vec<f64>| {
        weighted_mean(values.into_iter().zip(predicted.rows.iter().map(|&row| target.sample_weight(row))))
    };
    let residuals: Vec<f64> =
        predicted.predictions.values.iter().zip(actuals()).map(|(prediction, actual)| prediction - actual).collect();
    let size = mean(actuals().map(f64::abs).collect());
    (mean(residuals.clone()).abs() >= LARGE_BIAS * size && size > 0.0).then_some(())?;
    let mut random = tuning.random("bias resamples");
    let bias = Bootstrap::new(tuning.target(), &predicted.rows, tuning.constraint(), &mut random).mean(&residuals)?;
    (bias.low > 0.0 || bias.high < 0.0).then_some(())?;

    let actual = mean(actuals().collect());
    let [predicted_mean, actual_mean] = Notation::of(Metric::Mae, inputs.results).apart([actual + bias.value, actual]);
    let direction = if bias.value < 0.0 { "low" } else { "high" };
    // A percentage of the total means something only if no targets cancel.
    let amount = if actual == size { rough_percent(bias.value.abs() / size) + " " } else { String::new() };
    let voting = tuning.chosen().voting;
    let cause = match (voting.average, voting.target_scale) {
        (Average::Median, _) => Some("The model predicts the neighbours’ median"),
        (Average::TrimmedMean, _) => Some("The model predicts the neighbours’ trimmed mean"),
        (_, TargetScale::Log) => Some("The model averages logarithms"),
        _ => None,
    };
    Some(Warning {
        message: format!(
            "Predictions for held-out rows are {amount}too {direction} in total: their mean is {predicted_mean}, and \
             the actual mean is {actual_mean}.{} Do not add them up.",
            cause.map_or(String::new(), |cause| format!(" {cause}, which suits single rows of a skewed target.")),
        ),
        advice: match cause {
            Some(_) => "If totals matter, predict the mean. If only single rows do, mute this.",
            None => "Check whether the held-out rows differ from the training rows. If this is expected, mute it.",
        },
        fix: cause.map(|_| "search.average = \"mean\"\nsearch.target_scale = \"plain\"".to_owned()),
    })
}
