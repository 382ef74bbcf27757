//! Classes that are too imbalanced for the metric, or too small to judge.

use super::{FindingInputs, MOST_LISTED, Warning};
use crate::{
    assess::wording::{counted, listed_up_to, name, percent, toml_list},
    knn::settings::{ClassWeights, Preset},
    tune::metrics::Metric,
};

/// A class with fewer training rows than this is rare, whatever the others have.
const FEW_ROWS: usize = 5;
/// One with fewer than this is rare beside classes several times its size.
const SOME_ROWS: usize = 10;

/// Each class's name and training rows, the smallest first.
fn sizes<'a>(inputs: &FindingInputs<'a>) -> Vec<(&'a str, usize)> {
    let mut sizes: Vec<_> = inputs.results.classes.iter().map(|name| (name.as_str(), 0)).collect();
    if !sizes.is_empty() {
        inputs.tuning.split.train.iter().for_each(|&row| sizes[inputs.tuning.target().of(row) as usize].1 += 1);
    }
    sizes.sort_by_key(|size| size.1);
    sizes
}

pub fn imbalance(inputs: &FindingInputs) -> Option<Warning> {
    let sizes = sizes(inputs);
    let metric = inputs.tuning.metric();
    let rows = inputs.tuning.split.train.len() as f64;
    let &(largest, most) = sizes.last().filter(|_| metric.counts_hits())?;
    // A stray class of a few rows is left to `rare_class`.
    let &(smallest, fewest) = sizes[..sizes.len() - 1].iter().find(|size| size.1 >= SOME_ROWS).unwrap_or(&sizes[0]);
    let recall = recall_of(inputs, smallest);
    let is_missed = most >= 4 * fewest && recall.is_some_and(|recall| recall < 0.1);
    let is_imbalanced = most as f64 >= 0.85 * rows || (fewest >= SOME_ROWS && most >= 10 * fewest);
    let others = inputs.tuning.metrics.iter().copied().filter(|&other| other != Metric::BalancedAccuracy);
    let metrics = format!("evaluate.metrics = {}", toml_list([Metric::BalancedAccuracy].into_iter().chain(others)));
    (is_imbalanced || is_missed).then(|| Warning {
        message: format!(
            "\"{largest}\" has {} of the training rows and \"{smallest}\" has {}. K was chosen by {}, which can look \
             good while the minority class is missed.{}",
            percent(most as f64 / rows),
            percent(fewest as f64 / rows),
            name(metric),
            recall.map_or(String::new(), |recall| format!(" Its cross-validated recall is {}.", percent(recall))),
        ),
        advice: "Give every class the same weight, both in the first metric and in the vote.",
        fix: Some(metrics + class_weights(inputs)),
    })
}

/// A further line that tries class weights, unless the search will. Without them only a small K finds a small class,
/// and it is often wrong about it.
fn class_weights(inputs: &FindingInputs) -> &'static str {
    let grid = &inputs.tuning.recipe.grid;
    let is_tuned = grid.preset == Preset::Wide && grid.class_weights.is_empty();
    if is_tuned || grid.class_weights.contains(&ClassWeights::Balanced) {
        ""
    } else if inputs.tuning.split.folds.is_none() {
        "\nsearch.class_weights = \"balanced\""
    } else {
        "\nsearch.class_weights = [\"equal\", \"balanced\"]"
    }
}

/// The class's recall in the first repeat, if enough of its rows were predicted there.
fn recall_of(inputs: &FindingInputs, class: &str) -> Option<f64> {
    let comparison = inputs.correction?.comparison;
    let class = inputs.results.classes.iter().position(|name| name == class)? as f64;
    let pairs = comparison.out_of_fold.rows.iter().zip(&comparison.chosen()[0].values);
    let prediction = pairs.filter(|&(&row, _)| inputs.tuning.target().of(row) == class).map(|pair| *pair.1);
    let rows = prediction.clone().count();
    (rows >= SOME_ROWS).then(|| prediction.filter(|&prediction| prediction == class).count() as f64 / rows as f64)
}

pub fn rare_class(inputs: &FindingInputs) -> Option<Warning> {
    let sizes = sizes(inputs);
    let most = sizes.last()?.1;
    let is_rare = |size: &&(&str, usize)| size.1 < FEW_ROWS || (size.1 < SOME_ROWS && 4 * size.1 <= most);
    let rare: Vec<_> =
        sizes.iter().filter(is_rare).map(|(name, rows)| format!("\"{name}\" ({})", counted(*rows, "row"))).collect();
    (!rare.is_empty()).then(|| Warning {
        message: format!(
            "Too few training rows to learn or evaluate a class: {}. Such a class is easily outvoted, and its own \
             scores are mostly noise.",
            listed_up_to(MOST_LISTED, &rare),
        ),
        advice: "Collect more rows, or merge it with a similar class. If it must stay as it is, mute this.",
        fix: None,
    })
}
