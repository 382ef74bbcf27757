//! Why this K, and which others are as good.

use super::{cv_score, listed, listed_up_to, meaning, name};
use crate::{
    assess::results::{CurvePoint, Results},
    knn::settings::Rule,
    tune::best_of,
};

/// `None` if K was not compared.
pub fn why_this_k(results: &Results) -> Option<String> {
    let points = &results.curve.as_ref().filter(|curve| curve.points.len() > 1)?.points;
    let (k, first, metric) = (results.chosen.k, results.metric(), results.selection_metric());
    let loss = |point: &CurvePoint| cv_score(results, point.candidate, metric).map_or(f64::NAN, |it| metric.loss(it));
    let best = points[best_of(&points.iter().map(|point| (point.k, loss(point))).collect::<Vec<_>>())?].k;
    let score =
        format!("{} cross-validated {}", if metric.lower_is_better() { "lowest" } else { "highest" }, name(metric));
    let meaning = meaning(metric, results);
    let reason = match meaning.split(':').next().filter(|_| metric != first) {
        Some(meaning) => format!(" ({meaning}), a less noisy measure than {}", name(first)),
        None => String::new(),
    };
    Some(match results.method.rule {
        _ if best == k => format!("Of the K tried, {k} has the {score}{reason}."),
        Rule::OneSe => {
            format!("K = {k} is the largest within one standard error of K = {best}, which has the {score}{reason}.")
        }
        _ => format!("Of the K whose {} is close to the best, {k} has the {score}{reason}.", name(first)),
    })
}

/// The K that are as good as the best; `None` if K was not compared.
pub fn good_range(results: &Results) -> Option<String> {
    let curve = results.curve.as_ref().filter(|curve| curve.points.len() > 1)?;
    let (first, last) = (curve.points[0].k, curve.points[curve.points.len() - 1].k);
    let [low, high] = curve.good_range;
    let within = curve.points.iter().filter(|point| (low..=high).contains(&point.k));
    let ks = |are_good| {
        Vec::from_iter(within.clone().filter(|it| it.against_best.as_good == are_good).map(|it| it.k.to_string()))
    };
    let reason = "they are within sampling error of the best";
    Some(match ks(false).len() {
        _ if low == high => {
            format!("With the other settings as chosen, every other K tried has a worse {}.", name(results.metric()))
        }
        0 if [low, high] == [first, last] => {
            format!("No K tried, from {first} to {last}, is significantly worse than the best.")
        }
        0 => format!("Any K from {low} to {high} is as good: {reason}."),
        worse @ 1..=4 if worse < ks(true).len() => {
            format!("Any K from {low} to {high}, except {}, is as good: {reason}.", listed(ks(false)))
        }
        _ => format!("These K are as good: {}. {}.", listed_up_to(12, ks(true)), super::capitalised(reason)),
    })
}
