//! An evaluation in sentences and tables.

use super::{
    Fact, Notation, TextTable, amount, capitalised, count, counted, fixed, listed_up_to, name, percent, rough_percent,
    short, signed, verdict,
};
use crate::{
    assess::results::{Bias, Change, ClassRecall, Evaluation, FeatureDrift, NewScore},
    deploy::Model,
};

/// The features that a table lists, unless more have drifted.
const MOST_FEATURES: usize = 10;

/// The verdict in a few words, the gravest first, and whether it is bad news.
pub fn headline(evaluation: &Evaluation) -> (String, bool) {
    let Evaluation { change, bias, drifted, known_rows, scored_rows, .. } = evaluation;
    let fallen: Vec<_> =
        evaluation.recalls.iter().filter(|it| it.has_fallen).map(|it| format!("\"{}\"", it.class)).collect();
    let when = |is_so: bool, words: &str| is_so.then(|| words.to_owned());
    let bad_news = [
        when(evaluation.requirements.iter().any(|requirement| !requirement.met), "a requirement is missed"),
        bias.filter(|it| it.is_new).map(|it| format!("predictions are {}", off_by(&it, &evaluation.target_unit))),
        when(*change == Some(Change::Worse), "worse than expected"),
        when(!fallen.is_empty(), &format!("recall has fallen for {}", listed_up_to(3, &fallen))),
        when(evaluation.target_drift.iter().any(|it| it.drifted), "the target has drifted"),
        when(!drifted.is_empty(), &format!("drift in {}", counted(drifted.len(), "feature"))),
        when(drifted.is_empty() && has_many_far_rows(evaluation), "many far rows"),
    ];
    let mut parts: Vec<String> = bad_news.into_iter().flatten().collect();
    let is_bad = !parts.is_empty();
    let score = match change {
        Some(Change::Better) if known_rows * 10 >= *scored_rows => {
            Some("better than expected, but it already holds many of these rows")
        }
        Some(Change::Better) => Some("better than expected"),
        Some(Change::WithinChance) if !is_bad => Some("no significant change in the score"),
        _ => None,
    };
    parts.extend(score.map(str::to_owned));
    parts.extend(when(!is_bad, "no drift found"));
    (parts.join("; "), is_bad)
}

/// Such as "$26, or 17%, too low".
fn off_by(bias: &Bias, unit: &str) -> String {
    let size = amount(bias.value.abs(), unit);
    let relative = bias.relative.filter(|_| unit != "%").map(|it| format!(", or {},", rough_percent(it.abs())));
    format!("{size}{} too {}", relative.unwrap_or_default(), if bias.value < 0.0 { "low" } else { "high" })
}

fn bias_sentence(bias: &Bias, unit: &str) -> String {
    let [low, high] = [bias.low, bias.high].map(|end| signed(end, amount(end, unit)));
    if bias.low <= 0.0 && bias.high >= 0.0 {
        return format!(
            "Predictions are not clearly too high or too low: their mean error lies between {low} and {high}."
        );
    }
    let usual = bias.expected.map(|usual| {
        let verdict = if bias.is_new { "" } else { ", so this is no clear change" };
        format!(" On the model’s held-out rows it was {}{verdict}.", signed(usual, amount(usual, unit)))
    });
    let off = off_by(bias, unit);
    format!(
        "On average, predictions are {off}: their mean error lies between {low} and {high}.{}",
        usual.unwrap_or_default()
    )
}

/// Which model and which rows, as far as they were named.
pub fn subject(evaluation: &Evaluation) -> String {
    let model = evaluation.model.as_ref().map_or("A model".to_owned(), |name| format!("The model {name}"));
    let file = evaluation.file.as_ref().map(|name| format!(" from {name}")).unwrap_or_default();
    let [training, new] =
        [(evaluation.training_rows, "training row"), (evaluation.rows, "new row")].map(|it| counted(it.0, it.1));
    format!("{model} (K = {}, {training}), on {new}{file}.", evaluation.k)
}

/// A model's estimate in a sentence, if it has one.
pub fn estimate_of(model: &Model) -> Option<String> {
    let (metric, value, interval) = model.estimate()?;
    let unit = model.schema().common_unit();
    Some(format!(
        "Expected {} on new rows: {}",
        name(metric),
        Notation::for_target(metric, &unit).with_interval(value, interval)
    ))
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
            None if score.interval.and(evaluation.expected_interval).is_some() || score.value.is_none() => {
                "These rows cannot be compared with it, as they lack a class or a value that the metric needs."
            }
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
    if let Some(bias) = &evaluation.bias {
        add("Bias", bias.is_new, bias_sentence(bias, target_unit));
    }
    for ClassRecall { class, recall, expected, rows, .. } in
        evaluation.recalls.iter().filter(|it| it.has_fallen).take(3)
    {
        let [before, now] = [expected.unwrap_or(f64::NAN), *recall].map(percent);
        add(
            "Recall",
            true,
            format!("Of {} of \"{class}\", {now} are found, down from {before}.", counted(*rows, "row")),
        );
    }
    for FeatureDrift { name, summary, .. } in evaluation.target_drift.iter().filter(|it| it.drifted).take(3) {
        add("Target", true, format!("\"{name}\" has a different distribution than in training: {summary}."));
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

/// The classes whose recall has fallen, and then the others from the lowest recall up.
pub fn recall_table(evaluation: &Evaluation) -> TextTable {
    let mut classes: Vec<&ClassRecall> = evaluation.recalls.iter().collect();
    classes.sort_by(|a, b| b.has_fallen.cmp(&a.has_fallen).then(a.recall.total_cmp(&b.recall)));
    let row = |it: &&ClassRecall| {
        let expected = it.expected.map_or(super::UNDEFINED.to_owned(), percent);
        [
            it.class.clone(),
            count(it.rows),
            percent(it.recall),
            expected,
            if it.has_fallen { "yes" } else { "no" }.to_owned(),
        ]
    };
    TextTable::new(["Class", "Rows", "Recall", "Expected", "Fallen"], classes.iter().take(MOST_FEATURES).map(row))
}

/// A p-value, to three decimals.
pub fn p_value(value: f64) -> String {
    if value < 0.001 { "< 0.001".to_owned() } else { fixed(value, 3) }
}

/// The features that differ most.
pub fn drift_table(evaluation: &Evaluation) -> TextTable {
    let row = |test: &FeatureDrift| {
        let drifted = if test.drifted { "yes" } else { "no" }.to_owned();
        [test.name.clone(), drifted, test.summary.clone(), fixed(test.statistic, 3), p_value(test.p_value)]
    };
    let shown = evaluation.drift.iter().take(MOST_FEATURES.max(evaluation.drifted.len()));
    TextTable::new(["Feature", "Drifted", "Training → new rows", "Statistic", "p-value"], shown.map(row))
}
