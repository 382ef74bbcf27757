//! Columns that should not be features, and the rows and columns that were left out.

use super::{Inputs, MOST_LISTED, Warning, mute};
use crate::{
    assess::{
        TuningRun,
        association::explained_variation,
        results::Code,
        stats::{Moments, sorted},
        wording::{count, counted, listed_up_to, percent, toml_list},
    },
    data::{
        dataset::Dropped,
        sample::{Column, Task},
        split::{Folds, Split},
    },
};

pub fn target_leak(inputs: &Inputs) -> Option<Warning> {
    let (tuning, explained) = (inputs.tuning, explained_variation(inputs.tuning));
    let is_leak =
        |&feature: &usize| explained[feature] >= 0.98 || (explained[feature] >= 0.95 && is_label(tuning, feature));
    let (leaks, others): (Vec<usize>, Vec<usize>) = tuning.features_in_use().into_iter().partition(is_leak);
    let weakest = leaks.iter().map(|&feature| explained[feature]).reduce(f64::min)?;
    // What a vector explains is not measured.
    let columns = &tuning.dataset.features.columns;
    others.iter().all(|&feature| columns[feature].coordinates() <= 3).then_some(())?;
    let next_best = others.iter().map(|&feature| explained[feature]).reduce(f64::max)?.max(0.0);
    // Where other features are predictive too, the task is merely easy. Classes that lie far apart are common.
    let measured = tuning.target().task() == Task::Classification && !leaks.iter().any(|&leak| is_label(tuning, leak));
    let unexplained_by_others = if measured { 0.7 } else { (5.0 * (1.0 - weakest)).max(0.05) };
    if leaks.len() > others.len().min(3) || 1.0 - next_best < unexplained_by_others {
        return None;
    }
    Some(Warning {
        message: format!(
            "On its own, {} explains {} of \"{}\", and no other feature explains over {}. This may be target leakage: a \
             column derived from the target, or known only after it, gives a score that will not hold in use.",
            leaks.iter().map(|&feature| format!("\"{}\"", inputs.name_of(feature))).collect::<Vec<_>>().join(" or "),
            percent(weakest),
            inputs.results.target,
            percent(next_best),
        ),
        advice: "If it names a patient, site or the like that has several rows, make it split.group. Otherwise leave it \
                 out, unless it will be known when a prediction is needed.",
        fix: Some(without(inputs, &leaks)),
    })
}

/// Whether a feature reads like a class under another name, rather than like something measured: it is a category,
/// has few values, or hardly varies within a class.
fn is_label(tuning: &TuningRun, feature: usize) -> bool {
    let classes = tuning.target().classes();
    let Column::Numbers(values) = &tuning.dataset.features.columns[feature] else { return classes > 0 };
    if classes == 0 {
        return false;
    }
    let mut by_class = vec![Vec::new(); classes];
    for row in tuning.some_of(&tuning.split.train, 5000, "labels") {
        by_class[tuning.target().of(row) as usize].push(values[row as usize]);
    }
    let all = sorted(by_class.concat());
    let variation = |values: &Vec<f64>| values.len() as f64 * Moments::of(values).sd.max(0.0).powi(2);
    all.chunk_by(|a, b| a == b).count() <= 2 * classes
        || by_class.iter().map(variation).sum::<f64>() <= 0.015 * variation(&all)
}

pub fn id_column(inputs: &Inputs) -> Option<Warning> {
    let suspect = |feature: usize| {
        let reason = inputs.tuning.dataset.looks_like_id(feature)?;
        Some((feature, format!("\"{}\" looks like {reason}", inputs.name_of(feature))))
    };
    let (features, clauses): (Vec<_>, Vec<_>) = inputs.tuning.features_in_use().into_iter().filter_map(suspect).unzip();
    let harm =
        "Rows that are close in such a column are not alike, so it adds noise to distances, or leaks the file's order.";
    (!features.is_empty()).then(|| Warning {
        message: format!("{}. {harm}", listed_up_to(MOST_LISTED, clauses)),
        advice: "Leave it out of the features. To show it beside each row, make it data.id.",
        fix: (features.len() < inputs.results.features.len()).then(|| without(inputs, &features)),
    })
}

/// The line that leaves these features out, in the way that the experiment chose the others.
fn without(inputs: &Inputs, unwanted: &[usize]) -> String {
    if let Some(excluded) = &inputs.tuning.about.excluded {
        let unwanted = unwanted.iter().map(|&feature| inputs.name_of(feature));
        return format!("data.exclude = {}", toml_list(excluded.iter().map(String::as_str).chain(unwanted)));
    }
    let kept = (0..inputs.results.features.len()).filter(|feature| !unwanted.contains(feature));
    let sources = kept.flat_map(|feature| inputs.tuning.dataset.schema.features[feature].sources());
    format!("data.features = {}", toml_list(sources.map(|source| &source.name)))
}

pub fn dropped_rows(inputs: &Inputs) -> Option<Warning> {
    let data = inputs.tuning.dataset;
    let Dropped { no_target, incomplete } = data.dropped;
    let mut sentences = Vec::new();
    if no_target + incomplete > 0 {
        let reasons = [(no_target, "the target"), (incomplete, "a feature")].into_iter().filter(|reason| reason.0 > 0);
        sentences.push(format!(
            "Left out {} of {} ({}): {}. The scores hold only for rows like those that were kept.",
            count(no_target + incomplete),
            counted(data.rows_read, "row"),
            percent((no_target + incomplete) as f64 / data.rows_read as f64),
            listed_up_to(MOST_LISTED, reasons.map(|(rows, what)| format!("{} without {what}", count(rows)))),
        ));
    }
    let Split { train, test, folds } = inputs.tuning.split;
    let neither = data.features.rows() - train.len() - test.len();
    let unused = folds.iter().flat_map(|folds| &folds.repeats[0]).filter(|&&fold| fold == Folds::UNUSED).count();
    if neither + unused > 0 {
        sentences.push(format!(
            "Dropped {} from the test split and {} more from the folds, as their group began on the other side of a \
             cut in time. The final model is fitted on them too.",
            counted(neither, "row"),
            count(unused),
        ));
    }
    sentences.extend(data.skipped_lines.iter().take(5).cloned());
    let impute = "data.missing = \"impute\"";
    let (advice, fix) = match (incomplete, no_target + neither + unused + data.skipped_lines.len()) {
        (0, _) => ("If this is expected, mute it.", None),
        (_, 0) => ("To keep the rows that lack a feature, impute their missing values.", Some(impute.to_owned())),
        _ => (
            "To keep the rows that lack a feature, impute their missing values. If the rest is expected, mute this.",
            Some(format!("{impute}\n{}", mute(inputs.tuning, Code::DroppedRows))),
        ),
    };
    (!sentences.is_empty()).then(|| Warning { message: sentences.join(" "), advice, fix })
}

pub fn dropped_columns(inputs: &Inputs) -> Option<Warning> {
    let left_out = &inputs.tuning.dataset.left_out;
    let names = left_out.iter().map(|column| column.name.as_str()).filter(|name| !name.is_empty());
    let excluded = inputs.tuning.about.excluded.iter().flatten().map(String::as_str);
    let can_be_named = names.clone().count() == left_out.len() && left_out.len() <= 12;
    (!left_out.is_empty()).then(|| Warning {
        message: format!(
            "Left out {}: {}.",
            counted(left_out.len(), "column"),
            listed_up_to(MOST_LISTED, left_out.iter().map(|column| format!("\"{}\" ({})", column.name, column.reason))),
        ),
        advice: "To use one, name it under data.features. To mute this, exclude what is left out.",
        fix: can_be_named.then(|| format!("data.exclude = {}", toml_list(excluded.chain(names)))),
    })
}
