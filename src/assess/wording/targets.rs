//! Several targets, sample weights, costs and prediction sets.

use super::{
    Notation, TextTable, capitalised, count, counted, fixed, listed_up_to, name, percent, rough_percent,
    settings::threshold_from_costs, toml_list,
};
use crate::{
    assess::results::{Answer, Results, TargetScores},
    knn::settings::ClassWeights,
    tune::metrics::Metric,
};

/// What is predicted.
pub fn names(results: &Results) -> String {
    if results.targets.is_empty() { results.target.clone() } else { listed_up_to(3, &results.targets) }
}

/// That a score is a mean, and how far the targets' own scores lie apart.
pub fn range(results: &Results) -> Option<String> {
    let metric = results.metric();
    let mean = format!("Each score is the mean of those of the {}.", counted(results.targets.len(), "target"));
    let all = results.held_out().into_iter().flat_map(|held_out| &held_out.per_target);
    let mut scored: Vec<_> = all.filter_map(|it| Some(((*it.metrics.get(&metric)?)?, it))).collect();
    scored.sort_by(|a, b| a.0.total_cmp(&b.0));
    let ends = scored.first().zip(scored.last()).map(|ends| {
        let [low, high] = <[_; 2]>::from(ends)
            .map(|(score, it)| format!("{} for “{}”", Notation::for_target(metric, &it.unit).write(*score), it.target));
        format!(" On the held-out rows, {} runs from {low} to {high}.", name(metric))
    });
    (!results.targets.is_empty()).then(|| mean + &ends.unwrap_or_default())
}

/// A row for each target.
pub fn table(targets: &[TargetScores], metrics: &[Metric]) -> TextTable {
    let mut table = TextTable::new(["Target", "Rows"], targets.iter().map(|it| [it.target.clone(), count(it.rows)]));
    for metric in metrics {
        let score = |it: &TargetScores| {
            Notation::for_target(*metric, &it.unit).write(it.metrics.get(metric).copied().flatten())
        };
        table.column(&capitalised(&name(*metric)), targets.iter().map(score));
    }
    table
}

/// What a new row gets for each of several targets.
pub fn answer_table(answer: &Answer, results: &Results) -> Option<TextTable> {
    let rows = results
        .targets
        .iter()
        .zip(&answer.per_target)
        .map(|(name, value)| [name.clone(), super::predicted(value, results)]);
    (!answer.per_target.is_empty()).then(|| TextTable::new(["Target", "Prediction"], rows))
}

/// Where the sample weights count, and what they do to the precision.
pub fn weights(results: &Results) -> Option<String> {
    let weights = results.weights.as_ref()?;
    let column = weights.column.as_ref().map_or("their sample weights".to_owned(), |name| format!("“{name}”"));
    Some(format!(
        "Votes, scores and shares count the rows by {column}; numbers of rows do not. They tell as much as {} of equal weight.",
        counted(weights.effective_rows, "row"),
    ))
}

/// A warning, if there are costs and the predictions do not go by them.
pub fn unused_costs(results: &Results) -> Option<String> {
    let chosen = &results.chosen;
    let is_by_cost =
        chosen.voting.class_weights == ClassWeights::Costs || threshold_from_costs(chosen, results).is_some();
    (!results.costs.is_empty() && !is_by_cost).then_some(())?;
    let line = match results.metric() {
        Metric::Cost if chosen.voting.threshold.is_some() => {
            "search.threshold = \"none\" and search.class_weights = \"costs\"".to_owned()
        }
        Metric::Cost => "search.class_weights = \"costs\"".to_owned(),
        _ => {
            let others = results.metrics.iter().filter(|&&metric| metric != Metric::Cost);
            format!("evaluate.metrics = {}", toml_list([&Metric::Cost].into_iter().chain(others)))
        }
    };
    Some(format!("The costs do not decide which class is predicted. For the class of least expected cost, set {line}."))
}

/// A row for each level.
pub fn sets_table(results: &Results) -> TextTable {
    let header = [
        "Level",
        "One class",
        "That class is right",
        "Several classes",
        "No class",
        "Mean size",
        "Holds the true class",
    ];
    let rows = results.prediction_sets.iter().map(|it| {
        let several = (1.0 - it.single - it.empty).max(0.0);
        let right = Notation::Percent.write(it.single_accuracy);
        [
            rough_percent(it.level),
            percent(it.single),
            right,
            percent(several),
            percent(it.empty),
            fixed(it.mean_size, 2),
            percent(it.coverage),
        ]
    });
    TextTable::new(header, rows)
}
