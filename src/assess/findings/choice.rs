//! Findings about the choice itself: a model that learned nothing, or a best K at the end of its range.

use super::{Inputs, Warning};
use crate::{
    assess::{
        holdouts::collect,
        results::{CurvePoint, Standing},
        wording::{name, verdict::baseline_name},
    },
    data::sample::{Predictions, Task},
    knn::settings::Grid,
};

pub fn no_better_than_baseline(inputs: &Inputs) -> Option<Warning> {
    let (correction, trivial, metric) = (inputs.correction?, inputs.results.baselines.first()?, inputs.tuning.metric());
    let (baseline, score) = match trivial.standing? {
        Standing::Better => ("random guessing", random_guess_score(inputs)?),
        _ => (baseline_name(trivial.model, metric.task()), trivial.metrics[&metric]?),
    };
    let [own, score] = inputs.written([metric.loss(correction.losses[0].loss), score]);
    let winner = inputs.results.baselines[1..].iter().find(|other| other.standing == Some(Standing::Worse));
    // Beating KNN says something about the features only if KNN is no worse than the trivial baseline.
    let cause = match winner.filter(|_| trivial.standing != Some(Standing::Worse)) {
        Some(winner) => {
            format!("It loses to {}, which suits this data better", baseline_name(winner.model, metric.task()))
        }
        None => format!(
            "The features may carry little information about \"{}\", or there may be too few rows",
            inputs.results.target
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
fn random_guess_score(inputs: &Inputs) -> Option<f64> {
    let (correction, metric) = (inputs.correction?, inputs.tuning.metric());
    if metric.counts_hits() || metric.task() == Task::Regression {
        return None;
    }
    let out_of_fold = correction.out_of_fold;
    let mut random = inputs.tuning.random("guesses");
    let mut guess = |_| {
        let mut order: Vec<usize> = (0..out_of_fold.rows.len()).collect();
        random.shuffle(&mut order);
        collect(order.into_iter().map(|i| (&out_of_fold.chosen()[0], i)))
    };
    let guesses: Vec<Predictions> = (0..(20_000 / out_of_fold.rows.len()).clamp(1, 20)).map(&mut guess).collect();
    let loss = out_of_fold.bootstrap.scorer(metric, &guesses).loss;
    (correction.knn_better_by(&[out_of_fold.scorer(metric, &guesses, loss)])?.low <= 0.0).then(|| metric.loss(loss))
}

pub fn k_at_edge(inputs: &Inputs) -> Option<Warning> {
    let (tuning, points) = (inputs.tuning, &inputs.results.curve.as_ref()?.points);
    let loss = |point: &CurvePoint| tuning.loss_of(point.candidate, tuning.metric());
    let beats = |edge: &CurvePoint, others: &[CurvePoint]| {
        !others.is_empty() && others.iter().all(|other| loss(edge) < loss(other) - 1e-12 * loss(other).abs())
    };
    let most = tuning.split.fewest_train_rows();
    let ((first, later), (last, earlier)) = (points.split_first()?, points.split_last()?);
    // On a long, flat curve the last K often wins by noise, and a larger one would gain nothing.
    let cut_short = last.k < *Grid::default().ks(most).last()?;
    let at_half = earlier.iter().rfind(|point| 2 * point.k <= last.k);
    let still_falling = at_half.and_then(|half| half.against_best.worse_by).is_some_and(|by| by.low > 0.0);
    let (edge, beside, which, range) = if beats(last, earlier) && last.k < most && (cut_short || still_falling) {
        (last, earlier.last()?, "largest", (first.k, (3 * last.k).max(30).min(most)))
    } else if beats(first, later) && first.k > 1 {
        (first, later.first()?, "smallest", (1, last.k))
    } else {
        return None;
    };
    let step = match (range.1 - range.0).div_ceil(100) {
        0 | 1 => String::new(),
        step => format!(", step = {step}"),
    };
    let [there, near] = inputs.written([edge, beside].map(|point| tuning.metric().loss(loss(point))));
    Some(Warning {
        message: format!(
            "The best K, {}, is the {which} that was tried, so a better one may lie beyond it: {} is {there} there and {near} at K = {}.",
            edge.k,
            name(tuning.metric()),
            beside.k,
        ),
        advice: "Try a wider range of K.",
        fix: Some(format!("search.k = {{ from = {}, to = {}{step} }}", range.0, range.1)),
    })
}
