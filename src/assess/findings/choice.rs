//! Doubts about the choice itself: a model that learned nothing, or a K that the range held back.

use super::{Alarm, Case};
use crate::{
    assess::{baselines::knn_better_by, holdouts::collect},
    results::{BaselineModel, CurvePoint, Standing},
    sample::{Predictions, Task},
    settings::Grid,
    wording::name,
};

pub fn no_better_than_baseline(case: &Case) -> Option<Alarm> {
    let (contest, trivial, metric) = (case.contest?, case.results.baselines.first()?, case.study.metric());
    let (rival, score) = match (trivial.standing?, trivial.model) {
        (Standing::Better, _) => ("guessing at random", level_with_guessing(case)?),
        (_, BaselineModel::Majority) => ("always answering with the commonest class", trivial.metrics[&metric]?),
        (_, BaselineModel::Median) => ("always answering with the median", trivial.metrics[&metric]?),
        _ => ("always answering with the mean", trivial.metrics[&metric]?),
    };
    let fix = case.wide_search();
    let [own, score] = case.written([metric.loss(contest.outcomes[0].loss), score]);
    Some(Alarm {
        message: format!(
            "KNN is not clearly better than {rival}: its cross-validated {} is {own} once the luck of picking the \
             winner is taken out, against {score}. The features may say little about \"{}\", or the rows be too few to show it.",
            name(metric),
            case.results.target,
        ),
        advice: match fix {
            Some(_) => "Do not rely on this model. Bring other features or more rows, or try the wide search.",
            None => "Do not rely on this model. Bring other features or more rows; if it is as expected, mute this.",
        },
        fix,
    })
}

/// The score of KNN's own answers given to the wrong rows, if KNN does not clearly beat that.
///
/// On F1 and its kin any guessing beats the commonest class, so that alone is too low a bar.
fn level_with_guessing(case: &Case) -> Option<f64> {
    let (contest, metric) = (case.contest?, case.study.metric());
    if metric.counts_hits() || metric.task() == Task::Regression {
        return None;
    }
    let out_of_fold = contest.out_of_fold;
    let mut random = case.study.random("guesses");
    let mut guess = |_| {
        let mut order: Vec<usize> = (0..out_of_fold.rows.len()).collect();
        random.shuffle(&mut order);
        collect(order.into_iter().map(|i| (&out_of_fold.chosen()[0], i)))
    };
    let guesses: Vec<Predictions> = (0..(20_000 / out_of_fold.rows.len()).clamp(1, 20)).map(&mut guess).collect();
    let loss = out_of_fold.bootstrap.rival(metric, &guesses).loss;
    (knn_better_by(contest, &guesses, loss)?.low <= 0.0).then(|| metric.loss(loss))
}

pub fn k_at_edge(case: &Case) -> Option<Alarm> {
    let (study, points) = (case.study, &case.results.curve.as_ref()?.points);
    let loss = |point: &CurvePoint| study.loss_of(point.candidate, study.metric());
    let beats = |edge: &CurvePoint, others: &[CurvePoint]| {
        !others.is_empty() && others.iter().all(|other| loss(edge) < loss(other) - 1e-12 * loss(other).abs())
    };
    let most = study.split.fewest_train_rows();
    let ((first, later), (last, earlier)) = (points.split_first()?, points.split_last()?);
    // On a long, flat curve the last K often wins by luck, and a larger one would gain nothing.
    let cut_short = last.k < *Grid::default().ks(most).last()?;
    let still_falling =
        earlier.iter().rfind(|point| 2 * point.k <= last.k).is_some_and(|half| !half.against_best.as_good);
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
    let [there, near] = case.written([edge, beside].map(|point| study.metric().loss(loss(point))));
    Some(Alarm {
        message: format!(
            "The best K, {}, is the {which} that was tried, so a better one may lie beyond it: {} is {there} there and {near} at K = {}.",
            edge.k,
            name(study.metric()),
            beside.k,
        ),
        advice: "Try a wider range of K.",
        fix: Some(format!("search.k = {{ from = {}, to = {}{step} }}", range.0, range.1)),
    })
}
