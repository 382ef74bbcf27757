//! Every key that an experiment may hold.

use toml::{Table, Value};

use super::Duplicates;
use crate::{
    basics::{Error, Result, nearest_name},
    dataset::{Case, DateOrder, Missing},
    metrics::Metric,
    results::Code,
    sample::Task,
    settings::{
        Adjustment, Average, CategoryCoding, ClassWeights, FeatureWeights, Named, Preset, Projection, Rule, Scaling,
        Selection, TargetScale, Ties, VoteTies, Weights,
    },
};

/// The form of a key's value, as far as an editor needs to know it.
#[derive(Clone, Copy)]
pub enum Shape {
    Text,
    /// Text, or a number or boolean that stands for its spelling.
    Label,
    Flag,
    /// A whole number of at least this size.
    Whole(u32),
    Number,
    /// A number from 0 to 1.
    Share,
    Word(&'static [&'static str]),
    Distance,
    Range,
    /// One such value, or a list of them.
    Several(&'static Shape),
    Either(&'static Shape, &'static Shape),
    /// A table of such values, under the user's own names.
    Table(&'static Shape),
    Rows,
}

use Shape::{Either, Flag, Label, Number, Several, Share, Text, Whole, Word};

const LABELS: Shape = Several(&Label);
const NONE: Shape = Word(&["none"]);

/// Each key's dotted path, shape and meaning.
#[rustfmt::skip]
pub const KEYS: &[(&str, Shape, &str)] = &[
    ("name", Label, "The name of the results and their folder. Default: the file's stem."),
    ("seed", Whole(0), "The seed of every random draw. Default: 0."),

    ("data.path", Text, "The table: a path relative to this file, or an http(s) URL."),
    ("data.target", Label, "The column to predict."),
    ("data.features", LABELS, "The columns to measure distance on. Default: every usable one without another role."),
    ("data.exclude", LABELS, "Columns that are no features."),
    ("data.categorical", LABELS, "Number-like columns to treat as categories."),
    ("data.literal", LABELS, "Columns whose labels are read exactly as written: only an empty cell is missing."),
    ("data.ordered", Shape::Table(&LABELS), "Columns of ordered categories, each with its levels from low to high."),
    ("data.id", Label, "The column that names rows in outputs; never a feature."),
    ("data.task", Word(Task::NAMES), "Default: by the metrics, or else the target's values."),
    ("data.positive", Label, "The class that precision, recall, f1 and a threshold refer to."),
    ("data.missing", Word(Missing::NAMES), "What becomes of rows that lack a feature. Default: impute."),
    ("data.missing_values", Either(&LABELS, &Shape::Table(&LABELS)),
        "Values that are missing, besides the usual ones: a list, or a table of column = list."),
    ("data.columns", LABELS, "Names for the columns of a file that has no header."),
    ("data.delimiter", Text, "One character, \"tab\" or \"spaces\". Default: detected."),
    ("data.decimal", Text, "\".\" or \",\". Default: detected."),
    ("data.encoding", Text, "Such as \"windows-1252\". Default: detected."),
    ("data.sheet", Label, "A workbook's sheet, by name or by its number from 1."),
    ("data.date_order", Word(DateOrder::NAMES), "How to read a date such as 01/02/03."),
    ("data.case", Word(Case::NAMES), "Whether labels that differ by case alone are one label."),

    ("split.test", Share, "The share of the rows held out for the test; 0 for none. Default: 0.2."),
    ("split.path", Text, "A second table that holds the test rows."),
    ("split.shuffle", Flag, "If false, the last rows are the test rows. Default: true."),
    ("split.stratify", Flag, "Whether each class is spread evenly over the parts. Default: true."),
    ("split.group", Label, "A column whose groups stay on one side of the test split and of every fold."),
    ("split.time", Label, "A column of times; rows are then predicted from earlier rows only."),
    ("split.duplicates", Word(Duplicates::NAMES), "\"together\" keeps copies of a row on one side."),

    ("cv.folds", Either(&Whole(0), &Word(&["loo"])), "A number of folds, \"loo\", or 0 for none. Default: 10."),
    ("cv.repeats", Whole(1), "How often the folds are drawn. Default: 5 below 10,000 training rows, else 1."),
    ("cv.column", Label, "A column that gives each row's fold."),

    ("search.preset", Word(Preset::NAMES), "\"wide\" tunes every setting that is not named. Default: plain."),
    ("search.k", Either(&Several(&Whole(1)), &Shape::Range), "The numbers of neighbours. Default: by the rows."),
    ("search.scaling", Several(&Word(Scaling::NAMES)), "How numbers are brought to one scale. Default: z-score."),
    ("search.distance", Several(&Shape::Distance), "How differences make a distance. Default: euclidean."),
    ("search.weights", Several(&Word(Weights::NAMES)), "How a neighbour's say falls with distance. Default: uniform."),
    ("search.feature_sets", Shape::Table(&LABELS), "Named sets of features to compare."),
    ("search.selection", Several(&Word(Selection::NAMES)), "Whether features are picked in each fold. Default: all."),
    ("search.categories", Several(&Word(CategoryCoding::NAMES)), "How a category enters distances. Default: one-hot."),
    ("search.feature_weights", Several(&Either(&Word(FeatureWeights::NAMES), &Shape::Table(&Number))),
        "How much each feature counts: a method, or a table of column = factor. Default: equal."),
    ("search.pca", Several(&Either(&Whole(1), &NONE)), "The number of principal components. Default: none."),
    ("search.projection", Several(&Word(Projection::NAMES)), "Whether new axes are learned. Default: none."),
    ("search.adjustment", Several(&Word(Adjustment::NAMES)), "Whether a vote allows for local slope. Default: none."),
    ("search.average", Several(&Word(Average::NAMES)), "Regression: how neighbours are combined. Default: mean."),
    ("search.target_scale", Several(&Word(TargetScale::NAMES)), "Regression: on which scale. Default: plain."),
    ("search.class_weights", Several(&Word(ClassWeights::NAMES)), "Whether rare classes count more. Default: equal."),
    ("search.threshold", Several(&Either(&Share, &NONE)), "The share of the vote at which the positive class wins."),
    ("search.ties", Word(Ties::NAMES), "What rows that tie at the K-th distance do. Default: share."),
    ("search.vote_ties", Word(VoteTies::NAMES), "Which of the classes that tie in a vote wins. Default: nearest."),

    ("evaluate.metrics", Several(&Word(Metric::NAMES)), "The first one chooses. Default: accuracy or mae, and others."),
    ("evaluate.rule", Word(Rule::NAMES), "How the scores decide. Default: best."),
    ("evaluate.require", Shape::Table(&Number), "A floor for each metric named, or a ceiling for a loss."),
    ("evaluate.baselines", Flag, "Whether a linear model and a forest are tried too. Default: on small data."),
    ("evaluate.mute", Several(&Word(Code::NAMES)), "Findings that are not to be raised."),

    ("report.rows", Flag, "If false, the report tells of no single row. Default: true."),

    ("predict", Shape::Rows, "New rows for the final model to answer, as column = value."),
];

/// What other tools, and plain English, call some of the keys.
const SYNONYMS: &[(&str, &str)] = &[
    ("n_neighbors", "search.k"),
    ("neighbors", "search.k"),
    ("neighbours", "search.k"),
    ("metric", "evaluate.metrics"),
    ("metric", "search.distance"),
    ("scaler", "search.scaling"),
    ("normalize", "search.scaling"),
    ("random_state", "seed"),
    ("test_size", "split.test"),
    ("n_splits", "cv.folds"),
    ("scoring", "evaluate.metrics"),
    ("file", "data.path"),
    ("url", "data.path"),
    ("label", "data.target"),
    ("ignore", "data.exclude"),
    ("drop", "data.exclude"),
    ("sep", "data.delimiter"),
    ("separator", "data.delimiter"),
    ("na_values", "data.missing_values"),
];

/// The table that a key belongs in (empty at the top), and its name there.
pub fn parts(path: &str) -> (&str, &str) {
    path.split_once('.').unwrap_or(("", path))
}

/// Refuses any key that is not one of [`KEYS`].
pub fn refuse_unknown(root: &Table) -> Result<()> {
    for (name, value) in root {
        if !names_in("").contains(&name.as_str()) {
            return Err(unknown("", name, value));
        }
        let known = names_in(name);
        match value {
            _ if known.is_empty() => {}
            Value::Table(table) => {
                if let Some((stray, value)) = table.iter().find(|(key, _)| !known.contains(&key.as_str())) {
                    return Err(unknown(name, stray, value));
                }
            }
            _ => {
                return Err(Error::input(format!("{name} must be one table"))
                    .key(name, None)
                    .help(format!("write a line [{name}], and under it keys such as {}", known[0])));
            }
        }
    }
    Ok(())
}

fn names_in(table: &str) -> Vec<&'static str> {
    let name_here = |path: &'static str| match parts(path) {
        (home, name) if home == table => Some(name),
        (home, _) => table.is_empty().then_some(home),
    };
    let mut names: Vec<_> = KEYS.iter().filter_map(|key| name_here(key.0)).collect();
    names.dedup();
    names
}

fn unknown(table: &str, name: &str, value: &Value) -> Error {
    let paths = || KEYS.iter().map(|key| key.0);
    // Under [search], TOML takes `data.exclude = ...` for a table named data.
    let dotted = value.as_table().and_then(|inner| inner.keys().next()).map(|key| format!("{name}.{key}"));
    let elsewhere = paths().find(|&path| path == name || Some(path) == dotted.as_deref() || parts(path).1 == name);
    let synonyms = || SYNONYMS.iter().filter(|pair| pair.0 == name).map(|pair| pair.1);
    let synonym = || synonyms().min_by_key(|path| parts(path).0 != table);
    let known = names_in(table);
    let help = match (elsewhere.or_else(synonym).map(parts), nearest_name(name, known.iter().copied())) {
        (Some((home, key)), _) if home == name => format!("write {key} = ... under [{home}], without \"{home}.\""),
        (Some((home, key)), _) if home == table => format!("did you mean {key}?"),
        (Some(("", key)), _) => format!("{key} belongs at the top, above the first [table]"),
        (Some((home, key)), _) => format!("did you mean {home}.{key}? Write {key} under [{home}]"),
        (None, Some(near)) => format!("did you mean {near}?"),
        (None, None) => format!("the keys here are {}", known.join(", ")),
    };
    let within = if table.is_empty() { String::new() } else { format!(" in [{table}]") };
    Error::input(format!("unknown key \"{name}\"{within}")).key(table, Some(name)).help(help)
}
