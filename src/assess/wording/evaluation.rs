//! An evaluation in sentences and tables.

use super::{
    Fact, Notation, TextTable, capitalised, count, counted, fixed, listed_up_to, name, percent, short, verdict,
};
use crate::assess::results::{Change, Evaluation, FeatureDrift, NewScore};

/// The features that a table lists, unless more have drifted.
const MOST_FEATURES: usize = 10;

/// The verdict in a few words, and whether it is bad news.
pub fn headline(evaluation: &Evaluation) -> (String, bool) {
    let is_missed = evaluation.requirements.iter().any(|requirement| !requirement.met);
    let score = match evaluation.change {
        _ if is_missed => Some("a requirement is missed"),
        Some(Change::Worse) => Some("worse than expected"),
        Some(Change::Better) if evaluation.known_rows * 10 >= evaluation.scored_rows => {
            Some("better than expected, but it already holds many of these rows")
        }
        Some(Change::Better) => Some("better than expected"),
        Some(Change::WithinChance) => Some("no significant change in the score"),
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

/// Ten times the usual rate, and at least five rows.
fn has_many_far_rows(evaluation: &Evaluation) -> bool {
    evaluation.far >= 0.1 && evaluation.far * evaluation.rows as f64 > 4.5
}

pub fn facts(evaluation: &Evaluation) -> Vec<Fact> {
    let Evaluation { rows, scored_rows, known_rows, drifted, target_unit, .. } = evaluation;
    let mut facts = Vec::new();
    let scored = counted(*scored_rows, "row");
    let mut add = |label, is_warning, text| facts.push(Fact { label, text, is_warning });
    if let Some(score) = evaluation.scores.first() {
        let metric = capitalised(&name(score.metric));
        let notation = Notation::for_target(score.metric, target_unit);
        let found = score.value.map(|value| notation.with_interval(value, score.interval));
        add("Score", false, format!("{metric} on {scored} is {}.", found.as_deref().unwrap_or("not defined")));
        let change = match evaluation.change {
            Some(Change::Worse) => "The new score is significantly worse.",
            Some(Change::Better) => "The new score is significantly better.",
            Some(Change::WithinChance) => "The difference is within sampling error.",
            None => "Without a confidence interval for both scores, the difference cannot be tested.",
        };
        let text = match score.expected {
            Some(value) => {
                format!(
                    "The model’s estimate is {}. {change}",
                    notation.with_interval(value, evaluation.expected_interval)
                )
            }
            None => "The model file holds no estimate to compare with.".to_owned(),
        };
        add("Expected", evaluation.change == Some(Change::Worse), text);
    } else {
        add("Score", false, format!("No row has a value in \"{}\", so none is scored.", evaluation.target));
    }
    if *known_rows > 0 {
        let known = format!("The model already holds {} of the {scored} scored", count(*known_rows));
        add(
            "Caution",
            true,
            format!("{known}. If they are the same cases, and not merely alike, the score is optimistic."),
        );
    }
    for required in &evaluation.requirements {
        let Fact { label, text, is_warning } = verdict::requirement(required, target_unit);
        add(label, is_warning, text);
    }
    let names = listed_up_to(MOST_FEATURES, drifted.iter().map(|name| format!("\"{name}\"")));
    let drift = match drifted.len() {
        0 => format!(
            "In {}, no feature shows a significant and sizeable difference from training.",
            counted(*rows, "row")
        ),
        1 => format!("{names} has a different distribution than in training."),
        _ => format!("{names} have different distributions than in training."),
    };
    add("Drift", !drifted.is_empty(), drift);
    let far = format!("{} of the rows are far from every training row; about 1% is usual.", percent(evaluation.far));
    add("Far", has_many_far_rows(evaluation), far);
    if let Some(coverage) = evaluation.coverage {
        let level = short(100.0 * coverage.level, 6);
        let value = percent(coverage.value);
        add("Coverage", false, format!("The {level}% prediction interval covers {value} of the targets."));
    }
    facts
}

/// What the last column of [`score_table`] holds.
pub const EXPECTED: &str = "For the first metric, “Expected” is the model’s estimate. For the others it is the \
    cross-validated score, not corrected for selection bias, or the test score if the estimate is a test score too.";

pub fn score_table(evaluation: &Evaluation) -> TextTable {
    let row = |score: &NewScore| {
        let notation = Notation::for_target(score.metric, &evaluation.target_unit);
        let interval = score.interval.map_or(notation.write(None), |[low, high]| notation.range(low, high));
        [capitalised(&name(score.metric)), notation.write(score.value), interval, notation.write(score.expected)]
    };
    TextTable::new(["Metric", "New rows", "95% confidence interval", "Expected"], evaluation.scores.iter().map(row))
}

/// The features that differ most.
pub fn drift_table(evaluation: &Evaluation) -> TextTable {
    let row = |test: &FeatureDrift| {
        let p_value = if test.p_value < 0.001 { "< 0.001".to_owned() } else { fixed(test.p_value, 3) };
        let drifted = if test.drifted { "yes" } else { "no" }.to_owned();
        [test.name.clone(), drifted, test.summary.clone(), fixed(test.statistic, 3), p_value]
    };
    let shown = evaluation.drift.iter().take(MOST_FEATURES.max(evaluation.drifted.len()));
    TextTable::new(["Feature", "Drifted", "Training → new rows", "Statistic", "p-value"], shown.map(row))
}
