//! The generated table, and the choices that an experiment on it can make.

use ksweep::basics::Random;
use serde_json::{Map, Value, json};

use crate::common::Sandbox;

pub const ROWS: usize = 48;
/// So many of the first choices name a target.
pub const TARGETS: usize = 6;

/// An experiment makes at most one choice for each key.
#[derive(Debug)]
pub struct Choice {
    pub key: &'static str,
    lines: String,
    /// The columns that it adds to `data.features`.
    features: &'static [&'static str],
}

/// Each kind of feature: its columns, and the lines that declare it.
const KINDS: &[(&[&str], &str)] = &[
    (&["gappy"], ""),
    (&["colour"], ""),
    (&["code"], "data.categorical = 'code'"),
    (&["size"], "data.ordered.size = ['S', 'M', 'L']"),
    (&["day"], ""),
    (&["hour"], "data.cyclic = { hour = 24 }"),
    (&["lat", "lon"], "data.location = ['lat', 'lon']"),
    (&["embedding"], ""),
    (&["review"], "data.text = 'rev*'"),
    (&["trace"], "data.series.trace = 'trace'"),
    (&["motion"], "data.series.motion = ['motion', 'pulse']"),
    (&["beat"], "data.series.beat = 't?'"),
];

/// Each key, with values other than the one that it has here otherwise.
const KEYS: &[(&str, &[&str])] = &[
    ("data.path", &["'data.jsonl'"]),
    ("data.id", &["'name'"]),
    ("data.weight", &["'share'"]),
    ("data.missing", &["'drop'"]),
    ("split.test", &["0"]),
    ("split.path", &["'test.csv'"]),
    ("split.shuffle", &["false"]),
    ("split.group", &["'site'"]),
    ("split.time", &["'when'", "'when'\nsplit.gap = 2"]),
    ("split.block", &["1\nsplit.coordinates = ['lon', 'lat']"]),
    ("split.duplicates", &["'together'"]),
    ("cv.folds", &["'loo'", "0"]),
    ("cv.column", &["'fold'"]),
    ("search.preset", &["'wide'"]),
    ("search.k", &["[1, 2, 4]"]),
    ("search.scaling", &["'none'", "'rank'", "'power'"]),
    ("search.distance", &["'manhattan'", "'cosine'", "'correlation'", "'mahalanobis'", "'gower'", "'hamming'"]),
    ("search.window", &["0.3"]),
    ("search.normalization", &["'z-score'"]),
    ("search.weights", &["'distance'", "'triangular'", "'softmax'", "'kriging'"]),
    ("search.selection", &["'forward'"]),
    ("search.categories", &["'effect'"]),
    ("search.feature_weights", &["'forest'", "'learned'", "{ x = 0 }"]),
    ("search.feature_sets", &["{ few = ['x', 'z'] }"]),
    ("search.pca", &["1"]),
    ("search.projection", &["'learned'", "'neural'"]),
    ("search.adjustment", &["'additive'", "'linear'"]),
    ("search.average", &["'median'", "'trimmed-mean'"]),
    ("search.target_scale", &["'log'"]),
    ("search.class_weights", &["'balanced'"]),
    ("search.threshold", &["0.3"]),
    ("search.calibration", &["'temperature'", "'additive'"]),
    ("search.ties", &["'row-order'"]),
    (
        "evaluate.metrics",
        &[
            "'f1'",
            "['roc-auc', 'log-loss']",
            "['median-ae', 'mape']",
            "'r2'",
            "['quadratic-kappa', 'top-2-accuracy']",
            "'poisson-deviance'",
        ],
    ),
    ("evaluate.rule", &["'one-se'"]),
    ("evaluate.costs", &["{ b = 4 }", "{ b = { a = 4, b = 0.5 } }"]),
    ("report.rows", &["false"]),
];

/// What an experiment has unless it chooses otherwise.
const DEFAULTS: &[(&str, &str)] =
    &[("data.path", "'data.csv'"), ("cv.folds", "3"), ("cv.repeats", "1"), ("search.k", "3")];

pub fn choices() -> Vec<Choice> {
    let targets = [
        "'price'\ndata.task = 'regression'",
        "'two'\ndata.positive = 'b'",
        "'three'\ndata.positive = 'b'",
        "'grade'\ndata.ordered.grade = ['low', 'mid', 'high', 'top']",
        "['price', 'rent']\ndata.task = 'regression'",
        "['t?g', 'three']",
    ];
    let line = |key, value: &str| Choice { key, lines: format!("{key} = {value}"), features: &[] };
    let mut all = Vec::from(targets.map(|value| line("data.target", value)));
    all.extend(KINDS.iter().map(|&(features, lines)| Choice { key: features[0], lines: lines.to_owned(), features }));
    all.extend(KEYS.iter().flat_map(|&(key, values)| values.iter().map(move |value| line(key, value))));
    all
}

pub fn experiment(choices: &[&Choice]) -> String {
    let has = |key: &str| choices.iter().any(|choice| choice.key == key);
    let mut features = vec!["x", "z"];
    features.extend(choices.iter().flat_map(|choice| choice.features));
    let mut lines = vec![format!("data.features = {features:?}")];
    lines.extend(choices.iter().map(|choice| choice.lines.clone()));
    let applies = |key: &str| !(has(key) || key == "cv.folds" && has("cv.column"));
    lines.extend(DEFAULTS.iter().filter(|it| applies(it.0)).map(|(key, value)| format!("{key} = {value}")));
    lines.retain(|line| !line.is_empty());
    lines.join("\n")
}

/// Writes the training rows in two formats, later rows to test on, and yet later ones for the commands.
pub fn write_tables(sandbox: &Sandbox) {
    let mut random = Random::new(0, "table");
    let rows: Vec<Map<String, Value>> = (0..2 * ROWS).map(|row| generated_row(row, &mut random)).collect();
    let (training, later) = rows.split_at(ROWS);
    sandbox.write("data.jsonl", training.iter().map(|row| json!(row).to_string() + "\n").collect::<String>());
    sandbox.write("data.csv", csv(training));
    sandbox.write("test.csv", csv(&later[..ROWS / 2]));
    sandbox.write("new.csv", csv(&later[ROWS / 2..]));
}

fn generated_row(row: usize, random: &mut Random) -> Map<String, Value> {
    let mut number = || (1e3 * random.normal()).round() / 1e3;
    let x = number();
    let signal = x + number() / 2.0;
    let Value::Object(cells) = json!({
        "name": format!("=row <{row}>"),
        "x": x,
        "z": number(),
        "gappy": Some(number()).filter(|_| row % 11 != 3),
        "colour": ([Some("red"), Some("dark, \"blue\""), Some("red"), None, Some("green")][row % 5]),
        "code": ([10, 20, 35][row % 3]),
        "size": (["S", "M", "L", "M"][row % 4]),
        "day": format!("2024-{:02}-{:02}", 1 + row * 5 % 12, 1 + row * 11 % 28),
        "hour": row * 7 % 24,
        "lat": 48.0 + number(),
        "lon": 11.0 + number(),
        "embedding": (0..10).map(|_| number()).collect::<Vec<_>>(),
        "review": Some(format!("{} <b>{} 退款", ["good value", "=late, \"again\""][usize::from(signal > 0.0)], row % 7)).filter(|_| row % 9 != 4),
        "trace": (0..6 + row % 4).map(|_| number()).collect::<Vec<_>>(),
        "motion": [[number(), number(), x], [number(), number(), number()]],
        "pulse": [number(), number(), number()],
        "t1": number(),
        "t2": number(),
        "t3": Some(number()).filter(|_| row % 5 != 2),
        "site": format!("s{}", row / 4),
        "when": row,
        "fold": row / 4 % 3,
        "price": (1e4 * signal.exp()).round() / 100.0,
        "share": ([0.5, 1.0, 7.25, 2.0, 1.0, 0.125, 3.0][row % 7]),
        "rent": Some((50.0 + 9.0 * x + (row * 7 % 11) as f64).round()).filter(|_| row % 4 != 1),
        "tag": Some(if x > 0.0 { "=up" } else { "down" }).filter(|_| !row.is_multiple_of(3)),
        "grade": (["low", "mid", "high"][usize::from(signal > -0.4) + usize::from(signal > 0.5)]),
        "two": if signal > 0.3 { "b" } else { "a" },
        "three": (["a", "b", "c"][usize::from(signal > -0.4) + usize::from(signal > 0.5)]),
    }) else {
        unreachable!()
    };
    cells
}

fn csv(rows: &[Map<String, Value>]) -> Vec<u8> {
    let cell = |value: &Value| match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(rows[0].keys()).unwrap();
    rows.iter().for_each(|row| writer.write_record(row.values().map(cell)).unwrap());
    writer.into_inner().unwrap()
}
