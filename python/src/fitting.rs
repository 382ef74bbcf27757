//! The arguments of `fit` become a dataset and a search.

use ksweep::{
    Dataset, Result, Values,
    dataset::{DataOptions, SeriesSource},
    experiment::bindings::{self, Classes, Search},
    sample::Task,
    split::{FoldKind, Folds},
};
use pyo3::{exceptions::PyValueError, prelude::*};

use crate::columns::copied;

/// A `_search.Search`.
#[derive(FromPyObject)]
pub struct Request<'py> {
    keys: String,
    groups: Option<Bound<'py, PyAny>>,
    folds: Vec<Bound<'py, PyAny>>,
    forward: bool,
    cyclic: Vec<(String, f64)>,
    location: Option<[String; 2]>,
    text: Vec<String>,
    series: Vec<(String, Vec<String>)>,
    time: Option<String>,
}

/// A `_target.Target`.
#[derive(FromPyObject)]
pub struct Target<'py> {
    name: String,
    values: Bound<'py, PyAny>,
    classes: Option<Vec<String>>,
    strings: bool,
    ordered: bool,
    positive: Option<u32>,
    /// The class that scikit-learn takes for the positive one, if there are two.
    usual_positive: Option<u32>,
}

/// Columns that are copied out of Python, and their roles.
pub struct Table {
    columns: Vec<(String, Values)>,
    options: DataOptions,
    /// By target; empty for a regression.
    classes: Vec<Classes>,
    positive: Option<u32>,
}

impl Request<'_> {
    pub fn search(&self) -> PyResult<Search> {
        let repeats: Vec<Vec<u32>> = self.folds.iter().map(copied).collect::<PyResult<_>>()?;
        let kind = if self.forward { FoldKind::TimeSeries } else { FoldKind::KFold };
        let count = repeats.iter().flatten().max().map(|&last| last as usize + 1);
        Ok(Search {
            keys: serde_json::from_str(&self.keys).map_err(|error| PyValueError::new_err(error.to_string()))?,
            groups: self.groups.as_ref().map(copied).transpose()?,
            folds: count.map(|count| Folds { kind, count, repeats }),
            time: self.time.clone(),
        })
    }
}

impl Table {
    /// There is at least one target.
    pub fn new(
        mut columns: Vec<(String, Values)>,
        targets: Vec<Target>,
        weights: Option<(String, Bound<PyAny>)>,
        request: Request,
        search: &Search,
    ) -> PyResult<Self> {
        let Request { cyclic, location, text, series, .. } = request;
        let options = DataOptions {
            features: Some(columns.iter().map(|column| column.0.clone()).collect()),
            target: targets[0].name.clone(),
            other_targets: targets[1..].iter().map(|target| target.name.clone()).collect(),
            weight: weights.as_ref().map(|weights| weights.0.clone()),
            // Classes come as their indices, and get their names afterwards.
            task: Some(Task::Regression),
            series: series.into_iter().map(|(name, parts)| (name, SeriesSource::Columns(parts))).collect(),
            cyclic,
            location,
            text,
            ..DataOptions::default()
        };
        let positive = targets[0].positive.or(targets[0].usual_positive.filter(|_| search.scores_positive_class()));
        let mut classes = Vec::new();
        for Target { name, values, classes: names, strings, ordered, .. } in targets {
            columns.push((name, Values::Numbers(copied(&values)?)));
            classes.extend(names.map(|names| Classes { names, are_strings: strings, are_ordered: ordered }));
        }
        if let Some((name, weights)) = weights {
            columns.push((name, Values::Numbers(copied(&weights)?)));
        }
        Ok(Self { columns, options, classes, positive })
    }

    pub fn into_dataset(self) -> Result<Dataset> {
        let dataset = Dataset::from_table(self.columns, self.options)?;
        if self.classes.is_empty() { Ok(dataset) } else { bindings::with_classes(dataset, self.classes, self.positive) }
    }
}
