//! What each threshold would catch, and the lines of an experiment that set one.

use super::{TextTable, UNDEFINED, count, percent, settings::Hyperparameters, short, toml_list, toml_string};
use crate::{
    assess::results::{Results, ThresholdPoint, Thresholds},
    knn::settings::{ClassWeights, ProbabilityRule},
};

/// In hundredths.
const USUAL: [usize; 6] = [5, 10, 20, 30, 50, 80];
/// A class with less than this share of the rows is rare.
const RARE: f64 = 0.3;

/// Those of a class that is rare, positive or costly.
pub fn worth_showing(results: &Results) -> Option<&Thresholds> {
    let thresholds = results.diagnostics.as_ref()?.thresholds.as_ref().filter(|it| it.rows[0] > 0)?;
    let is_rare = (thresholds.rows[0] as f64) < RARE * (thresholds.rows[0] + thresholds.rows[1]) as f64;
    (is_rare || results.positive.is_some() || !results.costs.is_empty()).then_some(thresholds)
}

/// Of equally cheap ones, that nearest to the one in use.
pub fn cheapest(thresholds: &Thresholds) -> Option<&ThresholdPoint> {
    let lowest = thresholds.points.iter().map(|point| point.cost).reduce(f64::min)?;
    let apart = |point: &ThresholdPoint| (point.threshold - thresholds.in_use).abs();
    thresholds.points.iter().filter(|it| it.cost <= lowest * (1.0 + 1e-9)).min_by(|a, b| apart(a).total_cmp(&apart(b)))
}

pub fn table(results: &Results, thresholds: &Thresholds) -> TextTable {
    let cheapest = cheapest(thresholds);
    let cheap = if results.costs.is_empty() { "fewest errors" } else { "cheapest" };
    let usual = USUAL.iter().filter_map(|hundredths| thresholds.points.get(hundredths - 1));
    let mut rows: Vec<_> = usual.chain(cheapest).map(|it| (it.threshold, it.flagged, Vec::new())).collect();
    let in_use = (thresholds.in_use, thresholds.flagged_in_use);
    rows.push((in_use.0, in_use.1, Vec::new()));
    rows.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)));
    rows.dedup();
    for (threshold, flagged, marks) in &mut rows {
        marks.extend(((*threshold, *flagged) == in_use).then_some("in use"));
        marks.extend(cheapest.filter(|it| (it.threshold, it.flagged) == (*threshold, *flagged)).map(|_| cheap));
    }
    let cells = |(threshold, [caught, alarms], marks): &(f64, [usize; 2], Vec<&str>)| {
        // Without a threshold of its own, a model may give an even vote to the other class.
        let is_twice = rows.iter().filter(|row| row.0 == *threshold).count() > 1;
        let above = if is_twice && (*threshold, [*caught, *alarms]) == in_use { "over " } else { "" };
        let marks = if marks.is_empty() { String::new() } else { format!(" ({})", marks.join(", ")) };
        let precision = if caught + alarms == 0 {
            UNDEFINED.to_owned()
        } else {
            percent(*caught as f64 / (caught + alarms) as f64)
        };
        [
            format!("{above}{}{marks}", short(*threshold, 3)),
            count(*caught),
            count(thresholds.rows[0] - caught),
            count(*alarms),
            precision,
        ]
    };
    TextTable {
        highlighted: rows.iter().position(|row| (row.0, row.1) == in_use),
        ..TextTable::new(["Threshold", "Caught", "Missed", "False alarms", "Precision"], rows.iter().map(cells))
    }
}

/// A `[search]` table of the chosen candidate alone, with this threshold. A search would choose another K for it.
pub fn search_table(results: &Results, threshold: f64) -> String {
    let voting = &results.chosen.voting;
    // Class weights that leave the probabilities alone would move the threshold.
    let keeps_weights =
        voting.class_weights == ClassWeights::Balanced && voting.probabilities == ProbabilityRule::Weighted;
    let line = |(key, value): (&str, String)| match (key, &results.chosen.feature_space.feature_set) {
        ("threshold", _) | ("feature_set", None) => None,
        ("class_weights" | "probabilities", _) if !keeps_weights => None,
        ("feature_set", Some(set)) => {
            let names = toml_list(set.features.iter().map(|&feature| &results.features[feature].name));
            Some(format!("feature_sets = {{ {} = {names} }}\n", toml_string(&set.name)))
        }
        _ if value.parse::<toml::Value>().is_ok() => Some(format!("{key} = {value}\n")),
        _ => Some(format!("{key} = {}\n", toml_string(value))),
    };
    let lines: String = Hyperparameters::chosen(results).0.into_iter().filter_map(line).collect();
    format!("[search]\nk = {}\n{lines}threshold = {threshold}", results.chosen.k)
}
