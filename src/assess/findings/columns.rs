//! Columns that should not be features, and the rows and columns that were left out.

use super::{FindingInputs, MOST_LISTED, Warning, mute};
use crate::{
    assess::{
        association::Association,
        results::Code,
        stats::{Moments, sorted},
        wording::{count, counted, listed_up_to, percent, toml_list},
    },
    basics::Random,
    data::{
        dataset::{Dataset, Dropped},
        sample::{Column, Task, gather},
        split::{Folds, Split},
    },
};

/// Features that explain the target too well.
struct Suspects {
    features: Vec<usize>,
    /// The least that one of them explains, and the most that any other feature does.
    weakest: f64,
    next_best: f64,
}

pub fn target_leak(inputs: &FindingInputs) -> Option<Warning> {
    let tuning = inputs.tuning;
    let (train, features) = (&tuning.split.train, &tuning.features_in_use());
    let of_target = |(target, name)| {
        Some((name, suspects((tuning.dataset, target), train, tuning.groups, features, tuning.recipe.seed)?))
    };
    let (target, Suspects { features: leaks, weakest, next_best }) =
        tuning.dataset.schema.target_names().enumerate().find_map(of_target)?;
    Some(Warning {
        message: format!(
            "On its own, {} explains {} of \"{}\", and no other feature explains over {}. This may be target leakage: a \
             column derived from the target, or known only after it, gives a score that will not hold in use.{}",
            leaks.iter().map(|&feature| format!("\"{}\"", inputs.name_of(feature))).collect::<Vec<_>>().join(" or "),
            percent(weakest),
            target,
            percent(next_best),
            named_elsewhere(inputs, &leaks),
        ),
        advice: "If it names a patient, site or the like that has several rows, make it split.group. Otherwise leave it \
                 out, unless it will be known when a prediction is needed.",
        fix: Some(without(inputs, &leaks)),
    })
}

/// Those of the `features` that look like target leakage on these rows.
fn suspects(
    (dataset, target): (&Dataset, usize),
    rows: &[u32],
    groups: Option<&[u32]>,
    features: &[usize],
    seed: u64,
) -> Option<Suspects> {
    let association = Association::new(dataset, target, rows, groups, seed);
    let is_label = |feature: usize| is_label((dataset, target), &dataset.target.present(target, rows), feature, seed);
    // A vector that explains the target is a good embedding, and no leak. So it is with a text or a series.
    let (vectors, scalars): (Vec<usize>, Vec<usize>) =
        features.iter().partition(|&&feature| !dataset.features.columns[feature].is_scalar());
    let explained = scalars.iter().copied().zip(association.explained_variation(&scalars));
    let (leaks, others): (Vec<_>, Vec<_>) =
        explained.partition(|&(feature, share)| share >= 0.98 || (share >= 0.95 && is_label(feature)));
    let weakest = leaks.iter().map(|&(_, share)| share).reduce(f64::min)?;
    if leaks.len() > (others.len() + vectors.len()).min(3) {
        return None;
    }
    let of_others = others.iter().map(|&(_, share)| share).chain(association.explained_variation(&vectors));
    let next_best = of_others.fold(0.0, f64::max);
    // Where other features are predictive too, the task is merely easy. Classes that lie far apart are common.
    let features: Vec<usize> = leaks.iter().map(|&(feature, _)| feature).collect();
    let are_measured = dataset.target.task() == Task::Classification && !features.iter().copied().any(is_label);
    let unexplained_by_others = if are_measured { 0.7 } else { (5.0 * (1.0 - weakest)).max(0.05) };
    (1.0 - next_best >= unexplained_by_others).then_some(Suspects { features, weakest, next_best })
}

/// Whether a feature reads like a class under another name, rather than like something measured: it is a category,
/// has few values, or hardly varies within a class.
fn is_label((dataset, target): (&Dataset, usize), rows: &[u32], feature: usize, seed: u64) -> bool {
    let target = &dataset.target.columns[target];
    let classes = target.classes();
    let Column::Numbers(values) = &dataset.features.columns[feature] else { return classes > 0 };
    if classes == 0 {
        return false;
    }
    let mut by_class = vec![Vec::new(); classes];
    for row in gather(rows, &Random::new(seed, "labels").subset(rows.len(), 5000)) {
        by_class[target.of(row) as usize].push(values[row as usize]);
    }
    let all = sorted(by_class.concat());
    let variation = |values: &Vec<f64>| values.len() as f64 * Moments::of(values).sd.max(0.0).powi(2);
    all.chunk_by(|a, b| a == b).count() <= 2 * classes
        || by_class.iter().map(variation).sum::<f64>() <= 0.015 * variation(&all)
}

pub fn id_column(inputs: &FindingInputs) -> Option<Warning> {
    let suspect = |feature: usize| {
        let reason = inputs.tuning.dataset.looks_like_id(feature)?;
        Some((feature, format!("\"{}\" looks like {reason}", inputs.name_of(feature))))
    };
    let (features, clauses): (Vec<_>, Vec<_>) = inputs.tuning.features_in_use().into_iter().filter_map(suspect).unzip();
    let harm =
        "Rows that are close in such a column are not alike, so it adds noise to distances, or leaks the file's order.";
    (!features.is_empty()).then(|| Warning {
        message: format!("{}. {harm}{}", listed_up_to(MOST_LISTED, clauses), named_elsewhere(inputs, &features)),
        advice: "Leave it out of the features. To show it beside each row, make it data.id.",
        fix: (features.len() < inputs.results.features.len()).then(|| without(inputs, &features)),
    })
}

/// The line that leaves these features out, in the way that the experiment chose the others.
fn without(inputs: &FindingInputs, unwanted: &[usize]) -> String {
    if let Some(excluded) = &inputs.tuning.about.excluded {
        let unwanted = unwanted.iter().map(|&feature| inputs.name_of(feature));
        return format!("data.exclude = {}", toml_list(excluded.iter().map(String::as_str).chain(unwanted)));
    }
    let kept = (0..inputs.results.features.len()).filter(|feature| !unwanted.contains(feature));
    let sources = kept.flat_map(|feature| inputs.tuning.dataset.schema.features[feature].sources());
    format!("data.features = {}", toml_list(sources.map(|source| &source.name)))
}

/// A further sentence on the other keys that name these features, and so would be refused without them.
fn named_elsewhere(inputs: &FindingInputs, unwanted: &[usize]) -> String {
    fn mentions(value: &toml::Value, name: &str) -> bool {
        match value {
            toml::Value::Table(table) => {
                table.iter().any(|(key, it)| key == name || it.is_array() && mentions(it, name))
            }
            toml::Value::Array(items) => items.iter().any(|item| mentions(item, name)),
            other => other.as_str() == Some(name),
        }
    }
    let experiment: toml::Table = inputs.tuning.about.experiment.parse().unwrap_or_default();
    let of_search = |key: &str| experiment.get("search")?.get(key);
    let keys = [
        ("search.feature_sets", of_search("feature_sets")),
        ("search.feature_weights", of_search("feature_weights")),
        ("[[predict]]", experiment.get("predict")),
    ];
    let names_one = |value: &toml::Value| unwanted.iter().any(|&feature| mentions(value, inputs.name_of(feature)));
    let naming: Vec<&str> = keys.into_iter().filter(|(_, value)| value.is_some_and(names_one)).map(|it| it.0).collect();
    if naming.is_empty() {
        return String::new();
    }
    format!(" To leave it out, remove it from {} too.", listed_up_to(MOST_LISTED, naming))
}

pub fn dropped_rows(inputs: &FindingInputs) -> Option<Warning> {
    let data = inputs.tuning.dataset;
    let Dropped { no_target, incomplete, zero_weight } = data.dropped;
    let mut sentences = Vec::new();
    let dropped = no_target + incomplete + zero_weight;
    if dropped > 0 {
        let reasons =
            [(no_target, "without the target"), (incomplete, "without a feature"), (zero_weight, "of weight 0")]
                .into_iter()
                .filter(|reason| reason.0 > 0);
        sentences.push(format!(
            "Left out {} of {} ({}): {}. The scores hold only for rows like those that were kept.",
            count(dropped),
            counted(data.rows_read, "row"),
            percent(dropped as f64 / data.rows_read as f64),
            listed_up_to(MOST_LISTED, reasons.map(|(rows, what)| format!("{} {what}", count(rows)))),
        ));
    }
    let Split { train, test, folds } = inputs.tuning.split;
    let neither = data.features.rows() - train.len() - test.len();
    let unused = folds.iter().flat_map(|folds| &folds.repeats[0]).filter(|&&fold| fold == Folds::UNUSED).count();
    // The rows of a gap are left out on purpose.
    let outside = if inputs.tuning.groups.is_some() { neither + unused } else { 0 };
    if outside > 0 {
        sentences.push(format!(
            "Dropped {} from the test split and {} more from the folds, as their group and their time lie on \
             different sides of a cut. The final model is fitted on them too.",
            counted(neither, "row"),
            count(unused),
        ));
    }
    sentences.extend(data.skipped_lines.iter().take(5).cloned());
    let impute = "data.missing = \"impute\"";
    let (advice, fix) = match (incomplete, no_target + outside + data.skipped_lines.len()) {
        (0, _) => ("If this is expected, mute it.", None),
        (_, 0) => ("To keep the rows that lack a feature, impute their missing values.", Some(impute.to_owned())),
        _ => (
            "To keep the rows that lack a feature, impute their missing values. If the rest is expected, mute this.",
            Some(format!("{impute}\n{}", mute(inputs.tuning, Code::DroppedRows))),
        ),
    };
    (!sentences.is_empty()).then(|| Warning { message: sentences.join(" "), advice, fix })
}

pub fn dropped_columns(inputs: &FindingInputs) -> Option<Warning> {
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
        advice: "To use one, name it under data.features, or under data.text or data.series. To mute this, exclude what is left out.",
        fix: can_be_named.then(|| format!("data.exclude = {}", toml_list(excluded.chain(names)))),
    })
}
