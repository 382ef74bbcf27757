//! An experiment as TOML, with every default written out. Run again, it gives the same scores.

use std::fmt::Write;

use toml::{Table, Value};

use super::{
    Experiment, Recipe,
    keys::{KEYS, parts},
};
use crate::{
    dataset::{Dataset, Source},
    sample::Task,
    settings::{Preset, Settings},
    split::{FoldCount, FoldKind, Split},
};

/// A list longer than this is written on several lines.
const LINE_WIDTH: usize = 100;

impl Experiment {
    /// The text of the experiment, with the defaults that this data and split gave it filled in.
    pub(crate) fn filled_in(&self, dataset: &Dataset, split: &Split) -> String {
        let mut defaults = self.data_defaults(dataset);
        defaults.extend(self.split_defaults(dataset, split));
        defaults.extend(search_defaults(&self.recipe, dataset.target.task(), split));

        let (mut text, mut open_table) = (String::new(), "");
        for &(path, ..) in KEYS.iter().filter(|key| key.0 != "predict") {
            let written = self.origin.fields().get(path).map(|field| field.value);
            let default = || defaults.iter().find(|default| default.0 == path).map(|default| &default.1);
            let Some(value) = written.or_else(default) else { continue };
            let (table, name) = parts(path);
            if std::mem::replace(&mut open_table, table) != table {
                let _ = writeln!(text, "\n[{table}]");
            }
            let shown = if name == "path" { without_secrets(value) } else { wrapped(value) };
            let _ = writeln!(text, "{name} = {shown}");
        }
        if let Some(rows) = self.origin.fields().get("predict") {
            let _ = write!(text, "\n{}", Table::from_iter([("predict".to_owned(), as_list(rows.value))]));
        }
        text
    }

    fn data_defaults(&self, dataset: &Dataset) -> Vec<(&'static str, Value)> {
        vec![
            ("name", self.name().into()),
            ("seed", whole(0)),
            ("data.features", words(dataset.schema.features.iter().map(|feature| &feature.name))),
            ("data.task", dataset.target.task().to_string().into()),
            ("data.missing", self.data.missing.to_string().into()),
        ]
    }

    fn split_defaults(&self, dataset: &Dataset, split: &Split) -> Vec<(&'static str, Value)> {
        let (plan, drawn, in_time) = (&self.recipe.plan, self.data.test_path.is_none(), self.data.time.is_some());
        let mut defaults = vec![
            drawn.then(|| ("split.test", plan.test.into())),
            (drawn && !in_time).then(|| ("split.shuffle", plan.shuffle.into())),
            (dataset.target.task() == Task::Classification && !in_time)
                .then(|| ("split.stratify", plan.stratify.into())),
        ];
        if let Some(folds) = split.folds.as_ref().filter(|_| self.data.fold.is_none()) {
            let is_repeated = folds.kind == FoldKind::KFold && plan.folds != FoldCount::LeaveOneOut;
            defaults.push(Some(("cv.folds", whole(folds.validated().len()))));
            defaults.push(is_repeated.then(|| ("cv.repeats", whole(folds.repeats.len()))));
        }
        defaults.push(Some(("evaluate.metrics", words(self.recipe.metrics_for(&dataset.target).iter()))));
        defaults.into_iter().flatten().collect()
    }
}

fn search_defaults(recipe: &Recipe, task: Task, split: &Split) -> Vec<(&'static str, Value)> {
    let (grid, Settings { geometry, voting, .. }) = (&recipe.grid, Settings::new(1));
    let mut named: Vec<(&str, &dyn ToString)> = vec![
        ("search.preset", &grid.preset),
        ("search.ties", &grid.ties),
        ("search.vote_ties", &grid.vote_ties),
        ("evaluate.rule", &recipe.rule),
    ];
    named.retain(|default| task == Task::Classification || default.0 != "search.vote_ties");
    // Under another preset, to name a setting would be to stop its being tuned.
    let is_plain = grid.preset == Preset::Plain;
    if is_plain {
        named.push(("search.scaling", &geometry.scaling));
        named.push(("search.distance", &geometry.distance));
        named.push(("search.weights", &voting.weights));
    }
    let ks = is_plain
        .then(|| ("search.k", Value::Array(grid.ks(split.fewest_train_rows()).into_iter().map(whole).collect())));
    named.into_iter().map(|(key, word)| (key, word.to_string().into())).chain(ks).collect()
}

fn whole(number: usize) -> Value {
    Value::Integer(number as i64)
}

fn words(items: impl Iterator<Item = impl ToString>) -> Value {
    Value::Array(items.map(|item| item.to_string().into()).collect())
}

fn as_list(value: &Value) -> Value {
    if value.is_array() { value.clone() } else { Value::Array(vec![value.clone()]) }
}

fn without_secrets(path: &Value) -> String {
    Value::from(Source::new(path.as_str().unwrap_or_default(), "".as_ref()).to_string()).to_string()
}

fn wrapped(value: &Value) -> String {
    let whole = value.to_string();
    let Some(items) = value.as_array().filter(|_| whole.len() > LINE_WIDTH) else { return whole };
    let (mut text, mut line_start) = (String::from("[\n "), 0);
    for item in items.iter().map(|item| format!(" {item},")) {
        if text.len() - line_start + item.len() > LINE_WIDTH && text.ends_with(',') {
            line_start = text.len();
            text.push_str("\n ");
        }
        text.push_str(&item);
    }
    text + "\n]"
}
