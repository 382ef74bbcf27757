//! The text of a new experiment.

use std::collections::HashMap;

use ksweep::{
    Recipe,
    assess::wording::{count, counted, toml_list, toml_string},
    basics::printable,
    dataset::{Guess, LeftOut, Remedy, Survey, Unusable},
    sample::Task,
};
use unicode_width::UnicodeWidthStr;

/// In a longer list of columns, neighbours that are alike share a line.
const LONG_LIST: usize = 120;

/// The paths are those of the table and of an array, as the experiment is to give them.
pub fn experiment(survey: &Survey, path: &str, vectors: Option<&str>) -> String {
    let mut lines = vec![
        format!("# Written by `ksweep init`: {}.", summary(survey)),
        "# `ksweep check` on this file shows what would be run. Check the lines that say \"a guess\".".to_owned(),
        "\n[data]".to_owned(),
        format!("path = {}", toml_string(path)),
        format!("target = {}", targets(survey)),
    ];
    lines.extend(vectors.map(|path| format!("vectors = {{ embedding = {} }}", toml_string(path))));
    lines.extend(data_settings(survey));
    lines.push("\n# Every column that is not left out is a feature. To choose others, list them in `features`.".into());
    lines.extend(column_list(survey));
    lines.extend(survey.dataset.skipped_lines.iter().map(|sentence| format!("# {}", printable(sentence))));
    lines.push(other_tables(survey));
    lines.join("\n")
}

fn targets(survey: &Survey) -> String {
    let schema = &survey.dataset.schema;
    if schema.other_targets.is_empty() { toml_string(&schema.target) } else { toml_list(schema.target_names()) }
}

pub fn summary(survey: &Survey) -> String {
    let dataset = &survey.dataset;
    let mut parts = vec![
        dataset.schema.task().to_string(),
        counted(dataset.row_numbers.len(), "row"),
        counted(dataset.schema.features.len(), "feature"),
    ];
    let left_out = dataset.left_out.len() + survey.options.exclude.len();
    parts.extend((left_out > 0).then(|| format!("{} left out", counted(left_out, "column"))));
    parts.join(", ")
}

/// A guess as the setting that it makes, and its reason.
pub fn explained(guess: &Guess) -> String {
    let (key, value) = setting_of(guess);
    format!("{key} = {value}, as {}", guess.reason)
}

/// The key that a guess sets, and its value in short.
fn setting_of(guess: &Guess) -> (&'static str, String) {
    match &guess.remedy {
        Remedy::Task(task) => ("task", toml_string(task)),
        Remedy::Decimal(mark) => ("decimal", toml_string(mark)),
        Remedy::Case(case) => ("case", toml_string(case)),
        Remedy::Sheet(name) => ("sheet", toml_string(name)),
        Remedy::Columns(names) => ("columns", format!("[\"c1\", ..., \"c{}\"]", names.len())),
        Remedy::MissingValues(values) => {
            let name = toml_string(guess.column.as_deref().unwrap_or_default());
            let first = toml_list(values.iter().take(5));
            let end = if values.len() > 5 { ", ...]" } else { "]" };
            ("missing_values", format!("{{ {name} = {}{end} }}", &first[..first.len() - 1]))
        }
        Remedy::Categorical(name) => ("categorical", toml_list([name])),
        Remedy::Literal(name) => ("literal", toml_list([name])),
        Remedy::Location(names) => ("location", toml_list(names)),
        Remedy::Cyclic(name, period) => ("cyclic", format!("{{ {} = {period} }}", toml_string(name))),
        Remedy::Text(name) => ("text", toml_list([name])),
        Remedy::Series(name) => ("series", format!("{{ {0} = {0} }}", toml_string(name))),
        Remedy::Exclude(name) => ("exclude", toml_list([name])),
    }
}

fn data_settings(survey: &Survey) -> Vec<String> {
    let options = &survey.options;
    let schema = &survey.dataset.schema;
    let layout = &options.layout;
    let spelling = &options.spelling;
    let (other_task, holds) = match schema.task() {
        Task::Classification if !schema.other_targets.is_empty() => (Task::Regression, "classes".to_owned()),
        Task::Classification => (Task::Regression, format!("{} classes", schema.classes.len())),
        Task::Regression => (Task::Classification, "numbers".to_owned()),
    };
    let task = match options.task {
        Some(_) => format!("or \"{other_task}\""),
        None => format!("a guess: the target holds {holds}"),
    };
    let some = |items: &[String]| (!items.is_empty()).then(|| toml_list(items));
    let missing_values = table(options.missing_values_by_column.iter().map(|(name, values)| (name, toml_list(values))));
    let cyclic = table(options.cyclic.iter().map(|(name, period)| (name, period.to_string())));
    let series = table(options.series.iter().map(|(name, _)| (name, toml_string(name))));
    let settings = [
        ("task", Some(toml_string(schema.task())), &*task),
        ("id", survey.id().map(toml_string), "names the rows in the outputs"),
        ("sheet", layout.sheet.as_deref().map(toml_string), ""),
        ("delimiter", layout.delimiter.map(toml_string), ""),
        ("encoding", layout.encoding.as_deref().map(toml_string), ""),
        ("columns", layout.columns.as_deref().map(toml_list), ""),
        ("decimal", spelling.decimal.map(toml_string), "the decimal mark: \".\" or \",\""),
        ("case", spelling.case.map(toml_string), "\"ignore\" makes such labels one, \"keep\" leaves them two"),
        ("missing_values", missing_values, "values that are missing, by column"),
        ("literal", some(&options.literal), "labels exactly as written: only an empty cell is missing"),
        ("categorical", some(&options.categorical), "numbers to treat as categories"),
        ("location", options.location.as_ref().map(toml_list), "latitude and longitude in degrees, as one feature"),
        ("cyclic", cyclic, "numbers that wrap around, and their periods"),
        ("text", some(&options.text), "compared by the TF-IDF of their words"),
        ("series", series, "compared by dynamic time warping"),
        ("exclude", Some(toml_list(excluded(survey))), "add any column that is unknown at prediction time (leakage)"),
    ];
    let mut lines = Vec::new();
    for (key, value, comment) in settings {
        let guesses = survey.guesses.iter().filter(|guess| setting_of(guess).0 == key);
        lines.extend(guesses.map(|guess| format!("# A guess: {}.", printable(&guess.reason))));
        lines.extend(value.map(|value| setting(key, &value, comment)));
    }
    lines
}

/// An inline table, unless it would be empty.
fn table<'a>(entries: impl Iterator<Item = (&'a String, String)>) -> Option<String> {
    let entries: Vec<_> = entries.map(|(name, value)| format!("{} = {value}", toml_string(name))).collect();
    (!entries.is_empty()).then(|| format!("{{ {} }}", entries.join(", ")))
}

/// What the guesses exclude, and the columns that this file shows to be no features, so that no run warns of them again.
fn excluded(survey: &Survey) -> impl Iterator<Item = &String> {
    let left_out = &survey.dataset.left_out;
    // Numbers that could not be read as such are a loss, which stays worth a warning.
    let settled = left_out.iter().filter(|column| !matches!(column.reason, Unusable::Mixed | Unusable::Measures));
    let names = settled.map(|column| &column.name).filter(|&name| Some(name.as_str()) != survey.id());
    survey.options.exclude.iter().chain(names.filter(|_| left_out.len() <= LONG_LIST))
}

fn other_tables(survey: &Survey) -> String {
    let rows = survey.dataset.row_numbers.len();
    let mut lines = vec!["\n[split]".to_owned()];
    if rows < Recipe::FEW_ROWS {
        lines.extend([setting("test", "0", "too few rows for a test set"), "\n[cv]".to_owned()]);
        lines.push(setting("folds", "\"loo\"", "leave-one-out cross-validation"));
    } else {
        let dates = survey.dataset.left_out.iter().find(|column| column.reason == Unusable::Dates);
        let time = toml_string(dates.map_or("date", |column| &column.name));
        lines.push(setting("test", "0.2", "the fraction of rows held out for testing"));
        lines.push("# A run looks for rows that depend on each other, and splits to suit. To say so yourself:".into());
        lines.push(setting("# group", "\"patient\"", "keeps each group on one side of every split"));
        lines.push(setting("# time", &time, "for forecasting: tests on the latest rows"));
    }
    if rows >= Recipe::MANY_ROWS {
        lines.extend(["\n[cv]".to_owned(), setting("folds", "5", "enough for so many rows, in half the time of 10")]);
    }
    lines.push("\n[search]".to_owned());
    if rows >= Recipe::FEW_ROWS {
        lines.push(setting(
            "preset",
            "\"wide\"",
            "also learns the distance and tunes the weights; \"plain\" tunes K alone",
        ));
    } else {
        lines.push(setting(
            "preset",
            "\"plain\"",
            "tunes K alone; \"wide\" also learns the distance and tunes the weights",
        ));
    }
    lines.join("\n") + "\n"
}

/// A table of the columns, as comments.
fn column_list(survey: &Survey) -> Vec<String> {
    let described = descriptions(survey);
    let columns = survey.columns.iter().filter_map(|name| Some((printable(name), described.get(name.as_str())?)));
    let columns: Vec<_> = columns.collect();
    let is_long = columns.len() > LONG_LIST;
    let rows = columns.chunk_by(|a, b| is_long && a.1 == b.1).map(|run| match run {
        [first, .., last] => (format!("{} ... {} ({} columns)", first.0, last.0, run.len()), first.1),
        _ => (run[0].0.to_string(), run[0].1),
    });
    let rows: Vec<(String, &String)> = rows.collect();
    let width = rows.iter().map(|(name, _)| name.width()).max().unwrap_or(0).min(40);
    let line =
        |(name, about): &(String, _)| format!("#   {name}{}  {about}", " ".repeat(width.saturating_sub(name.width())));
    rows.iter().map(line).collect()
}

/// Each column's kind and missing values, or why it is left out.
fn descriptions(survey: &Survey) -> HashMap<&str, String> {
    let dataset = &survey.dataset;
    let missing = |rows: usize| match rows {
        0 => "none missing".to_owned(),
        _ => format!("{} missing", count(rows)),
    };
    let mut described = HashMap::new();
    for (feature, column) in dataset.schema.features.iter().zip(&dataset.features.columns) {
        let about = format!("{}, {}", feature.kind.describe(), missing(feature.missing(column)));
        described.extend(feature.sources().iter().map(|source| (source.name.as_str(), about.clone())));
    }
    for LeftOut { name, reason } in &dataset.left_out {
        let way_in =
            if *reason == Unusable::Dates { "; in `features`, and not `exclude`, it counts in days" } else { "" };
        described.insert(name, format!("left out: {reason}{way_in}"));
    }
    described.extend(survey.options.exclude.iter().map(|name| (&**name, "left out: see `exclude`".to_owned())));
    let dropped = if dataset.dropped.no_target > 0 { " (such rows are dropped)" } else { "" };
    for (column, name) in dataset.schema.target_names().enumerate() {
        let lacking = dataset.target.values(column).into_iter().filter(|value| value.is_nan()).count();
        let about = match dataset.target.are_several() {
            true => format!("a target, {}", missing(dataset.dropped.no_target + lacking)),
            false => format!("the target, {}{dropped}", missing(dataset.dropped.no_target)),
        };
        described.insert(name, about);
    }
    described
}

fn setting(key: &str, value: &str, comment: &str) -> String {
    let assignment = format!("{key} = {value}");
    if comment.is_empty() { assignment } else { format!("{assignment:<26}  # {comment}") }
}
