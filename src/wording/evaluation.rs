//! An evaluation in sentences and tables.

use super::{Notation, capitalised, count, counted, fixed, listed_up_to, name, percent, verdict};
use crate::results::{Change, Evaluation, FeatureDrift, NewScore};

/// The features that a table lists, unless more have drifted.
const MOST_FEATURES: usize = 10;

/// One line of the verdict.
pub struct Fact {
    pub label: &'static str,
    pub text: String,
    pub is_warning: bool,
}

/// The answer in a few words, and whether it is bad news.
pub fn headline(evaluation: &Evaluation) -> (String, bool) {
    let is_missed = evaluation.requirements.iter().any(|requirement| !requirement.met);
    let score = match evaluation.change {
        _ if is_missed => Some("a requirement is missed"),
        Some(Change::Worse) => Some("worse than its run estimated"),
        Some(Change::Better) if evaluation.known_rows * 10 >= evaluation.scored_rows => {
            Some("better than its run estimated, but it already holds many of these rows")
        }
        Some(Change::Better) => Some("better than its run estimated"),
        Some(Change::WithinChance) => Some("no clear change in the score"),
        None => None,
    };
    let drift = match evaluation.drifted.len() {
        0 if has_many_far_rows(evaluation) => "many far rows".to_owned(),
        0 => "no drift found".to_owned(),
        drifted => format!("drift in {}", counted(drifted, "feature")),
    };
    let is_bad = is_missed || evaluation.change == Some(Change::Worse) || !evaluation.drifted.is_empty();
    (score.map_or(drift.clone(), |score| format!("{score}; {drift}")), is_bad || has_many_far_rows(evaluation))
}

/// Ten times the usual share, and more rows than chance gives among a few.
fn has_many_far_rows(evaluation: &Evaluation) -> bool {
    evaluation.far >= 0.1 && evaluation.far * evaluation.rows as f64 > 4.5
}

pub fn facts(evaluation: &Evaluation) -> Vec<Fact> {
    let Evaluation { rows, scored_rows, known_rows, drifted, .. } = evaluation;
    let mut facts = Vec::new();
    let mut add = |label, is_warning, text| facts.push(Fact { label, text, is_warning });
    match evaluation.scores.first() {
        None => add("Score", false, format!("No row has a value in \"{}\", so none is scored.", evaluation.target)),
        Some(score) => {
            let notation = Notation::for_target(score.metric, &evaluation.target_unit);
            let interval = |ends: Option<[f64; 2]>| {
                ends.map_or(String::new(), |[low, high]| {
                    format!(" (95% confidence interval {})", notation.range(low, high))
                })
            };
            let (metric, on) = (capitalised(&name(score.metric)), counted(*scored_rows, "row"));
            add(
                "Score",
                false,
                match score.value {
                    Some(value) => {
                        format!("{metric} is {} on {on}{}.", notation.write(value), interval(score.interval))
                    }
                    None => format!("{metric} is not defined on the {on} scored."),
                },
            );
            let gap = match evaluation.change {
                Some(Change::Worse) => "The new score is worse by more than chance.",
                Some(Change::Better) => "The new score is better by more than chance.",
                Some(Change::WithinChance) => "The gap could be chance.",
                None => "Without an interval for both scores, the gap cannot be judged.",
            };
            add(
                "Expected",
                evaluation.change == Some(Change::Worse),
                match score.expected {
                    Some(value) => format!(
                        "The run gave {}{}. {gap}",
                        notation.write(value),
                        interval(evaluation.expected_interval)
                    ),
                    None => "The model file holds no estimate to compare with.".to_owned(),
                },
            );
        }
    }
    if *known_rows > 0 {
        let share =
            format!("The model already holds {} of the {} scored", count(*known_rows), counted(*scored_rows, "row"));
        add(
            "Caution",
            true,
            format!("{share}. If they are the same cases, and not merely alike, the score is optimistic."),
        );
    }
    for requirement in &evaluation.requirements {
        let text =
            verdict::requirement_in(requirement, Notation::for_target(requirement.metric, &evaluation.target_unit));
        add(if requirement.met { "Met" } else { "Missed" }, !requirement.met, text);
    }
    let names = listed_up_to(MOST_FEATURES, drifted.iter().map(|name| format!("\"{name}\"")));
    add(
        "Drift",
        !drifted.is_empty(),
        match drifted.len() {
            0 => {
                format!("In {}, no feature shows a clear and sizeable difference from training.", counted(*rows, "row"))
            }
            1 => format!("{names} has a different distribution than in training."),
            _ => format!("{names} have different distributions than in training."),
        },
    );
    let far = percent(evaluation.far);
    add(
        "Far",
        has_many_far_rows(evaluation),
        format!("{far} of the rows are far from every training row; about 1% is usual."),
    );
    if let Some(coverage) = evaluation.coverage {
        let (level, value) = (super::short(100.0 * coverage.level, 6), percent(coverage.value));
        add("Coverage", false, format!("The {level}% prediction interval covers {value} of the targets."));
    }
    facts
}

/// A header, and a row for each metric.
pub fn score_table(evaluation: &Evaluation) -> Vec<Vec<String>> {
    let row = |score: &NewScore| {
        let notation = Notation::for_target(score.metric, &evaluation.target_unit);
        let interval = score.interval.map_or(notation.write(None), |[low, high]| notation.range(low, high));
        vec![name(score.metric), notation.write(score.value), interval, notation.write(score.expected)]
    };
    let header = ["metric", "new rows", "95% confidence interval", "run"].map(str::to_owned).to_vec();
    [header].into_iter().chain(evaluation.scores.iter().map(row)).collect()
}

/// A header, and a row for each of the features that differ most.
pub fn drift_table(evaluation: &Evaluation) -> Vec<Vec<String>> {
    let row = |test: &FeatureDrift| {
        let p_value = if test.p_value < 0.001 { "< 0.001".to_owned() } else { fixed(test.p_value, 3) };
        let drifted = if test.drifted { "yes" } else { "no" }.to_owned();
        vec![test.name.clone(), drifted, test.summary.clone(), fixed(test.statistic, 3), p_value]
    };
    let header = ["feature", "drifted", "training → new rows", "statistic", "p-value"].map(str::to_owned).to_vec();
    let shown = evaluation.drift.iter().take(MOST_FEATURES.max(evaluation.drifted.len()));
    [header].into_iter().chain(shown.map(row)).collect()
}
