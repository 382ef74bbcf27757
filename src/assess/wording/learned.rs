//! What the chosen candidate learned from the target, in a few sentences.

use super::{listed_up_to, rough_percent};
use crate::{
    assess::results::Results,
    knn::settings::{Average, Projection, TargetScale},
};

/// None for a model that learned no additive model, and no projection of a text.
pub fn sentences(results: &Results) -> Vec<String> {
    let Some(effects) = &results.effects else { return Vec::from_iter(of_sparse_features(results)) };
    let largest = effects.sizes.first().map_or(0.0, |first| first.1);
    let names = |sizes: &dyn Fn(f64) -> bool, most: usize| {
        let named = effects.sizes.iter().filter(|entry| sizes(entry.1)).map(|entry| &results.features[entry.0].name);
        Some(named.collect::<Vec<_>>()).filter(|names| !names.is_empty()).map(|names| listed_up_to(most, names))
    };
    let fraction = results.chosen.voting.adjustment.additive_share();
    let how_much = if fraction == Some(1.0) { "the difference" } else { "half the difference" };
    let all = [
        (results.chosen.feature_space.projection == Projection::Neural).then(|| {
            "The distance was learned from the target: rows count as near when their targets tend to agree.".to_owned()
        }),
        of_sparse_features(results),
        names(&|size| size > largest / 5.0, 4)
            .map(|names| format!("In the additive model, the largest effects on the target come from {names}.")),
        names(&|size| size <= largest / 30.0, 4)
            .map(|names| format!("Almost no effect comes from {names}, except perhaps through interactions.")),
        fraction.map(|_| match results.classes.is_empty() {
            true => format!("Each neighbour’s {} is adjusted by {how_much} that its features make.", results.target),
            false => {
                format!("Each neighbour’s vote is adjusted by {how_much} that its features make to the probabilities.")
            }
        }),
    ];
    all.into_iter().flatten().collect()
}

fn of_sparse_features(results: &Results) -> Option<String> {
    let names: Vec<_> = results.features.iter().filter(|feature| feature.sparse).map(|feature| &feature.name).collect();
    (results.chosen.feature_space.projection != Projection::None && !names.is_empty()).then(|| {
        format!("A linear model scores {}, and rows count as nearer when their scores agree.", listed_up_to(4, names))
    })
}

/// How the adjusted values of a regression's neighbours become its prediction.
pub fn how_adjusted_combine(results: &Results) -> String {
    let voting = &results.chosen.voting;
    let average = match (voting.average, voting.target_scale) {
        (Average::Median, _) => "median",
        (Average::TrimmedMean, TargetScale::Plain) => "mean, without the lowest and the highest fifth,",
        (Average::TrimmedMean, TargetScale::Log) => "geometric mean, without the lowest and the highest fifth,",
        (Average::Mean, TargetScale::Plain) => "mean",
        (Average::Mean, TargetScale::Log) => "geometric mean",
    };
    let verb = if voting.target_scale == TargetScale::Log { "multiply" } else { "add to" };
    format!(
        "The adjustments in brackets {verb} a neighbour’s {} to give its adjusted value. \
         The prediction is the weighted {average} of the adjusted values.",
        results.target
    )
}

/// How the shares of the neighbours' vote become probabilities; `None` if they are those.
pub fn how_votes_become_probabilities(results: &Results) -> Option<String> {
    let voting = &results.chosen.voting;
    let adjusted =
        voting.adjustment.additive_share().map(|_| "adjusted for how the neighbours differ from the row".to_owned());
    let weight = voting.calibrator.map(|it| it.additive_weight).filter(|&weight| weight > 0.0);
    let averaged =
        weight.map(|it| format!("averaged with the additive model, which has {} of the weight", rough_percent(it)));
    let calibrated = voting.calibrator.map(|_| "calibrated on held-out rows".to_owned());
    let steps: Vec<String> = [adjusted, averaged, calibrated].into_iter().flatten().collect();
    (!steps.is_empty()).then(|| format!("The probabilities are this vote, {}.", steps.join(", then ")))
}
