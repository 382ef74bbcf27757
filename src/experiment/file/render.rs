//! An experiment as TOML, with every default written out. Run again, it gives the same scores.

use std::fmt::Write;

use toml::{Table, Value};

use super::{Experiment, Recipe, key::parts, keys::KEYS};
use crate::{
    data::{
        dataset::{DataOptions, Dataset, Source},
        sample::Task,
        split::{FoldCount, FoldKind, Folds, Split},
    },
    knn::settings::{Grid, Preset, Settings},
};

/// A list longer than this is written on several lines.
const LINE_WIDTH: usize = 100;

impl Experiment {
    /// The text of the experiment, with the defaults that this data and split gave it filled in.
    pub(crate) fn filled_in(&self, dataset: &Dataset, split: &Split) -> String {
        let run = Prepared { data: &self.data, recipe: &self.recipe, dataset, split };
        let mut text = String::new();
        let mut open_table = "";
        for key in KEYS.iter().filter(|key| key.path != "predict") {
            let written = self.origin.field(key.path).map(|field| field.value.clone());
            let Some(value) = &written.or_else(|| (key.filled_in)(&run)) else { continue };
            let (table, name) = parts(key.path);
            if std::mem::replace(&mut open_table, table) != table {
                let _ = writeln!(text, "\n[{table}]");
            }
            let shown = if ["path", "vectors", "series"].contains(&name) {
                without_secrets(value).to_string()
            } else {
                wrapped(value)
            };
            let _ = writeln!(text, "{name} = {shown}");
        }
        if let Some(rows) = self.origin.field("predict") {
            let _ = write!(text, "\n{}", Table::from_iter([("predict".to_owned(), as_list(rows.value))]));
        }
        text
    }
}

/// An experiment whose data is read and split, which is all that its defaults depend on.
pub struct Prepared<'a> {
    pub data: &'a DataOptions,
    pub recipe: &'a Recipe,
    pub dataset: &'a Dataset,
    pub split: &'a Split,
}

impl Prepared<'_> {
    pub fn has_classes(&self) -> bool {
        self.dataset.target.task() == Task::Classification
    }

    pub fn is_by_time(&self) -> bool {
        self.data.time.is_some()
    }

    pub fn is_plain(&self) -> bool {
        self.recipe.grid.preset == Preset::Plain
    }

    /// The settings where none is named, which depend on the kinds of feature.
    pub fn default_settings(&self) -> Settings {
        Grid::default().for_features(&self.dataset.features).candidates(1).swap_remove(0)
    }

    pub fn ks(&self) -> Vec<usize> {
        self.recipe.grid.ks(self.split.fewest_train_rows())
    }

    /// The folds, unless a column gives them.
    fn drawn_folds(&self) -> Option<&Folds> {
        self.split.folds.as_ref().filter(|_| self.data.fold.is_none())
    }

    /// Their number, if `cv.folds` can ask for it.
    pub fn fold_count(&self) -> Option<usize> {
        Some(self.drawn_folds()?.validated().len()).filter(|&count| count > 1)
    }

    /// `None` for folds that cannot be repeated.
    pub fn repeats(&self) -> Option<usize> {
        let folds = self.drawn_folds()?;
        (folds.kind == FoldKind::KFold && self.recipe.plan.folds != FoldCount::LeaveOneOut)
            .then_some(folds.repeats.len())
    }
}

pub fn whole(number: usize) -> Value {
    Value::Integer(number as i64)
}

pub fn list_of_words(items: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

fn as_list(value: &Value) -> Value {
    if value.is_array() { value.clone() } else { Value::Array(vec![value.clone()]) }
}

fn without_secrets(path: &Value) -> Value {
    match path {
        Value::Table(paths) => {
            Table::from_iter(paths.iter().map(|(name, it)| (name.clone(), without_secrets(it)))).into()
        }
        Value::String(path) => Source::new(path, "".as_ref()).to_string().into(),
        other => other.clone(),
    }
}

fn wrapped(value: &Value) -> String {
    let whole = value.to_string();
    let Some(items) = value.as_array().filter(|_| whole.len() > LINE_WIDTH) else { return whole };
    let mut text = String::from("[\n ");
    let mut line_start = 0;
    for item in items.iter().map(|item| format!(" {item},")) {
        if text.len() - line_start + item.len() > LINE_WIDTH && text.ends_with(',') {
            line_start = text.len();
            text.push_str("\n ");
        }
        text.push_str(&item);
    }
    text + "\n]"
}
