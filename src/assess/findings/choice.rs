//! Findings about the choice itself: a model that learned nothing, or a K that the range held back.

use super::{Inputs, Warning};
use crate::{
    assess::holdouts::collect,
    results::{BaselineModel, CurvePoint, Standing},
    sample::{Predictions, Task},
    settings::Grid,
    wording::name,
};

pub fn no_better_than_baseline(inputs: &Inputs) -> Option<Warning> {
    let (correction, trivial, metric) = (inputs.correction?, inputs.results.baselines.first()?, inputs.tuning.metric());
    let (scorer, score) = match (trivial.standing?, trivial.model) {
        (Standing::Better, _) => ("guessing at random", random_guess_score(inputs)?),
        (_, BaselineModel::Majority) => ("always answering with the commonest class", trivial.metrics[&metric]?),
        (_, BaselineModel::Median) => ("always answering with the median", trivial.metrics[&metric]?),
        _ => ("always answering with the mean", trivial.metrics[&metric]?),
    };
    let [own, score] = inputs.written([metric.loss(correction.losses[0].loss), score]);
    Some(Warning {
        message: format!(
            "KNN is not clearly better than {scorer}: its cross-validated {} is {own} after correcting for \
             selection bias, against {score}. The features may say little about \"{}\", or the rows be too few to show it.",
            name(metric),
            inputs.results.target,
        ),
        advice: match inputs.wide_search() {
            Some(_) => {
                "Do not rely on this model. Bring other features or more rows, or try search.preset = \"wide\". If it is as expected, mute this."
            }
            None => "Do not rely on this model. Bring other features or more rows; if it is as expected, mute this.",
        },
        fix: None,
    })
}

/// The score of KNN's own predictions, shuffled among the rows, if KNN does not clearly beat that.
///
/// On F1 and its kin any guessing beats the commonest class, so that alone is too low a bar.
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
    // On a long, flat curve the last K often wins by chance, and a larger one would gain nothing.
    let cut_short = last.k < *Grid::default().ks(most).last()?;
    let still_falling = earlier
        .iter()
        .rfind(|point| 2 * point.k <= last.k)
        .and_then(|half| half.against_best.worse_by)
        .is_some_and(|by| by.low > 0.0);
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
