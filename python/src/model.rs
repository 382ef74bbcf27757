//! The one native class: a fitted model, with the run that chose it if there was one.

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use ksweep::{
    Dataset, Error, Experiment, Outcome, Overrides, Result, Run, Values,
    dataset::{DataOptions, Feature, Kind, SeriesSource, Unlabelled, VectorKind},
    experiment::bindings::{self, Fitted, Search},
    model::{KnownRows, Refit},
    report,
    sample::{Column, Features, Predictions, Task},
    split::{FoldKind, Folds},
};
use numpy::{IntoPyArray, PyArray1};
use pyo3::{
    exceptions::PyValueError,
    prelude::*,
    types::{PyBytes, PyType},
};
use serde_json::json;

use crate::{
    columns::{columns, copied, encode},
    work::Runner,
};

/// A search that compares at most so many cells ends within moments.
const BRIEF_CELLS: usize = 20_000_000;
/// Ctrl-C ends a search between batches of new rows, so these grow only until they take this long.
const BATCH_TIME: Duration = Duration::from_millis(300);
const FIRST_BATCH_ROWS: usize = 1024;
/// Probabilities as close as this tie in a vote.
const TIE: f64 = 1e-9;

type Array<'py, T> = Bound<'py, PyArray1<T>>;

#[pyclass(frozen, module = "ksweep._native")]
pub struct Model(Arc<Fitted>);

/// A `_search.Search`.
#[derive(FromPyObject)]
struct Request<'py> {
    keys: String,
    groups: Option<Bound<'py, PyAny>>,
    folds: Vec<Bound<'py, PyAny>>,
    forward: bool,
    cyclic: Vec<(String, f64)>,
    location: Option<[String; 2]>,
    text: Vec<String>,
    series: Vec<(String, Vec<String>)>,
}

/// A `_target.Target`.
#[derive(FromPyObject)]
struct Target<'py> {
    name: String,
    values: Bound<'py, PyAny>,
    classes: Option<Vec<String>>,
    strings: bool,
    positive: Option<u32>,
}

impl Request<'_> {
    fn search(&self) -> PyResult<Search> {
        let repeats: Vec<Vec<u32>> = self.folds.iter().map(copied).collect::<PyResult<_>>()?;
        let kind = if self.forward { FoldKind::TimeSeries } else { FoldKind::KFold };
        let count = repeats.iter().flatten().max().map(|&last| last as usize + 1);
        Ok(Search {
            keys: serde_json::from_str(&self.keys).map_err(|error| PyValueError::new_err(error.to_string()))?,
            groups: self.groups.as_ref().map(copied).transpose()?,
            folds: count.map(|count| Folds { kind, count, repeats }),
        })
    }
}

#[pymethods]
impl Model {
    #[new]
    fn from_bytes(py: Python, bytes: &[u8]) -> PyResult<Self> {
        Runner::quiet(py).blocking(|| ksweep::Model::from_bytes(bytes)).map(Self::alone)
    }

    #[staticmethod]
    fn load(path: PathBuf, runner: Runner) -> PyResult<Self> {
        runner.long(|_| ksweep::Model::load(path)).map(Self::alone)
    }

    #[staticmethod]
    fn fit(names: Vec<String>, data: &Bound<PyAny>, y: Target, request: Request, runner: Runner) -> PyResult<Self> {
        let features = names.into_iter().zip(columns(data)?).collect();
        let search = request.search()?;
        let Target { name, values, classes, strings, positive } = y;
        let Request { cyclic, location, text, series, .. } = request;
        let series = series.into_iter().map(|(name, parts)| (name, SeriesSource::Columns(parts))).collect();
        let target = (name, Values::Numbers(copied(&values)?));
        runner.long(move |progress| {
            let options = DataOptions { task: Some(Task::Regression), cyclic, location, text, series, ..DataOptions::default() };
            let mut dataset = Dataset::from_columns_with(features, target, options)?;
            if let Some(classes) = classes {
                dataset = bindings::with_classes(dataset, classes, positive)?;
                dataset.schema.string_classes = strings;
            }
            search.fit(dataset, progress).map(Self::of)
        })
    }

    #[staticmethod]
    fn run(path: PathBuf, data: Option<String>, set: Vec<String>, runner: Runner) -> PyResult<Self> {
        runner.long(move |progress| {
            let experiment = Experiment::load_with(path, &Overrides { data, set })?;
            Ok(Self::of(Fitted::Tuned(Box::new(Run::prepare(&experiment, progress)?.complete()?))))
        })
    }

    fn assess(&self, request: Request, runner: Runner) -> PyResult<Self> {
        let search = request.search()?;
        let fitted = self.0.clone();
        runner.long(move |progress| search.assess(fitted.model(), progress).map(Self::of))
    }

    #[staticmethod]
    fn check_folder(py: Python, folder: PathBuf) -> PyResult<()> {
        Runner::quiet(py).blocking(|| report::Folder::check(&folder).map(drop))
    }

    fn write(&self, folder: PathBuf, runner: Runner) -> PyResult<()> {
        let fitted = self.0.clone();
        runner.long(move |progress| {
            progress.begin("Writing the report", 0);
            outcome(&fitted)?.write(folder)
        })
    }

    fn save(&self, path: PathBuf, runner: Runner) -> PyResult<()> {
        let fitted = self.0.clone();
        runner.long(move |_| fitted.model().save(path))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, (Bound<'py, PyBytes>,))> {
        let bytes = Runner::quiet(py).blocking(|| Ok(self.0.model().to_bytes()))?;
        Ok((py.get_type::<Self>(), (PyBytes::new(py, &bytes),)))
    }

    /// JSON of the names, the classes and the settings.
    fn describe(&self) -> String {
        let model = self.0.model();
        let schema = self.0.model().schema();
        let mut cyclic = serde_json::Map::new();
        let mut location = None;
        let mut text = Vec::new();
        let mut series = serde_json::Map::new();
        for feature in &schema.features {
            match &feature.kind {
                Kind::Vector(VectorKind::Cyclic(it)) => drop(cyclic.insert(feature.name.clone(), json!(it.period))),
                Kind::Vector(VectorKind::Location(it)) => location = Some(it.degrees.each_ref().map(|it| &it.name)),
                Kind::Text(_) => text.push(&feature.name),
                Kind::Series(it) => drop(series.insert(feature.name.clone(), json!(it.patterns(&feature.name)))),
                _ => {}
            }
        }
        let sources = schema.sources().enumerate();
        let local_times: Vec<_> = sources.filter(|it| matches!(it.1.kind, Kind::LocalTime(_))).map(|it| it.0).collect();
        let description = json!({
            "columns": schema.sources().map(|source| &source.name).collect::<Vec<_>>(),
            "local_times": local_times,
            "cyclic": cyclic,
            "location": location,
            "text": text,
            "series": series,
            "sparse_width": match &model.training().features.columns[..] { [Column::Sparse(it)] => it.width(), _ => 0 },
            "is_unscaled": matches!(schema.features[..], [Feature { kind: Kind::Vector(_) | Kind::Text(_) | Kind::Series(_), .. }]),
            "is_vector": matches!(schema.features[..], [Feature { kind: Kind::Vector(_), .. }]),
            "costs": model.training().target.costs(),
            "features": schema.features.iter().map(|feature| &feature.name).collect::<Vec<_>>(),
            "classes": schema.classes,
            "strings": schema.string_classes,
            "positive": model.training().target.positive(),
            "rows": model.training().features.rows(),
            "settings": model.settings(),
            "distance": if model.check_transformable().is_ok() { model.transformed_distance() } else { model.settings().feature_space.distance }.to_string(),
        });
        description.to_string()
    }

    /// JSON of what a run found, or `None` without one.
    fn summary(&self) -> Option<String> {
        let results = &outcome(&self.0).ok()?.results;
        let fix = |line: &String| line.parse::<toml::Table>().ok();
        let summary = json!({
            "candidates": results.candidates,
            "chosen": results.chosen_candidate,
            "ranking": bindings::ranking(results),
            "metrics": results.metrics,
            "is_loss": results.metric().lower_is_better(),
            "estimate": results.estimate,
            "findings": results.findings,
            "fixes": results.findings.iter().map(|finding| finding.fix.as_ref().and_then(fix)).collect::<Vec<_>>(),
            "verdict": bindings::verdict(results),
        });
        Some(summary.to_string())
    }

    fn results<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let file = Runner::quiet(py).blocking(|| Ok(report::results_json(&outcome(&self.0)?.results)))?;
        Ok(PyBytes::new(py, &file.bytes))
    }

    /// The place among these names of each column that the model needs.
    fn find(&self, py: Python, names: Vec<String>) -> PyResult<Vec<usize>> {
        Runner::quiet(py).brief(|| self.0.model().schema().find_columns(&names))
    }

    /// Each row's value, or the index of its class.
    fn predict<'py>(&self, data: &Bound<'py, PyAny>, runner: Runner) -> PyResult<Array<'py, f64>> {
        Ok(self.search(data, runner, |model, rows| Ok(model.predict_values(rows)?.values))?.into_pyarray(data.py()))
    }

    /// Each row's lower and upper bound, one after the other.
    fn intervals<'py>(&self, data: &Bound<'py, PyAny>, level: f64, runner: Runner) -> PyResult<Array<'py, f64>> {
        let bounds = self.search(data, runner, move |model, rows| model.predict_intervals(rows, level))?;
        Ok(bounds.into_iter().flat_map(<[f64; 2]>::from).collect::<Vec<_>>().into_pyarray(data.py()))
    }

    /// Whether each row is far from every training row.
    fn far<'py>(&self, data: &Bound<'py, PyAny>, runner: Runner) -> PyResult<Array<'py, bool>> {
        let far =
            self.search(data, runner, |model, rows| Ok(model.predict(rows)?.iter().map(|it| it.far).collect()))?;
        Ok(far.into_pyarray(data.py()))
    }

    /// Each row's probabilities, one after the other.
    fn probabilities<'py>(&self, data: &Bound<'py, PyAny>, runner: Runner) -> PyResult<Array<'py, f64>> {
        let all = self.search(data, runner, |model, rows| {
            let Predictions { probabilities, .. } = model.predict_values(rows)?;
            let count = model.schema().classes.len();
            let of_row = |i: usize| {
                // Classes that tie in the vote are made equal, so that argmax picks the class that `predict` does.
                let top = probabilities.listed(i).iter().fold(0.0, |top, entry| entry.1.max(top));
                probabilities.of_all(i, count).into_iter().map(move |it| if top - it <= TIE * top { top } else { it })
            };
            Ok((0..rows.rows()).flat_map(of_row).collect::<Vec<f64>>())
        });
        Ok(all?.into_pyarray(data.py()))
    }

    /// Each row's coordinates, one after the other.
    fn transform<'py>(&self, data: &Bound<'py, PyAny>, runner: Runner) -> PyResult<Array<'py, f64>> {
        Ok(self.search(data, runner, ksweep::Model::transform)?.into_pyarray(data.py()))
    }

    /// JSON of the evaluation, and its summary.
    fn evaluate(&self, data: &Bound<PyAny>, y: &Bound<PyAny>, runner: Runner) -> PyResult<(String, String)> {
        let fitted = self.0.clone();
        let columns = self.with_target(data, y)?;
        runner.long(move |progress| {
            let rows = fitted.model().schema().encode_labelled(columns, Unlabelled::Keep)?;
            let evaluation = fitted.model().evaluate(&rows, progress)?;
            Ok((json!(evaluation).to_string(), report::evaluation_summary(&evaluation, false)))
        })
    }

    #[staticmethod]
    fn write_evaluation(py: Python, json: &str, folder: PathBuf) -> PyResult<PathBuf> {
        let evaluation = serde_json::from_str(json).map_err(|error| PyValueError::new_err(error.to_string()))?;
        Runner::quiet(py).blocking(|| report::write_evaluation(&folder, &evaluation))
    }

    /// The new model, and the number of new rows that this one holds.
    fn refit(
        &self,
        data: &Bound<PyAny>,
        y: &Bound<PyAny>,
        skip_known: bool,
        groups: Option<Bound<PyAny>>,
        runner: Runner,
    ) -> PyResult<(Self, usize)> {
        let fitted = self.0.clone();
        let columns = self.with_target(data, y)?;
        let groups: Option<Vec<u32>> = groups.as_ref().map(copied).transpose()?;
        runner.long(move |progress| {
            let rows = fitted.model().schema().encode_labelled(columns, Unlabelled::Drop)?;
            let rows = if let Some(groups) = groups { bindings::with_groups(rows, &groups)? } else { rows };
            let known_rows = if skip_known { KnownRows::Skip } else { KnownRows::Add };
            let Refit { model, known, .. } = fitted.model().refit(&rows, known_rows, progress)?;
            Ok((Self::alone(model), known))
        })
    }

    /// Each row's `k` distances and indices, one after the other. `None` stands for the training rows.
    fn neighbors<'py>(
        &self,
        data: &Bound<'py, PyAny>,
        k: usize,
        runner: Runner,
    ) -> PyResult<(Array<'py, f64>, Array<'py, isize>)> {
        let found = self.search(data, runner, move |model, rows| {
            // A row's list holds all that tie with the k-th, so only a few are kept at a time.
            let mut found = Vec::with_capacity(rows.rows() * k.min(model.training().features.rows()));
            for batch in rows.all_rows().chunks(4096) {
                let lists = model.neighbors(&rows.take(batch), k)?;
                found.extend(lists.iter().flat_map(|list| &list[..k]).map(|it| (it.distance, it.index as isize)));
            }
            Ok(found)
        })?;
        let (distances, indices): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        Ok((distances.into_pyarray(data.py()), indices.into_pyarray(data.py())))
    }
}

impl Model {
    fn of(fitted: Fitted) -> Self {
        Self(Arc::new(fitted))
    }

    fn alone(model: ksweep::Model) -> Self {
        Self::of(Fitted::Alone(Box::new(model)))
    }

    /// The columns of a pair of names and data, and the target if the list `y` holds one.
    fn with_target(&self, data: &Bound<PyAny>, y: &Bound<PyAny>) -> PyResult<Vec<(String, Values)>> {
        let (names, data): (Vec<String>, Bound<PyAny>) = data.extract()?;
        let names = names.into_iter().chain([self.0.model().schema().target.clone()]);
        Ok(names.zip(columns(&data)?.into_iter().chain(columns(y)?)).collect())
    }

    /// Encodes a pair of names and data, and joins the answers for its rows.
    fn search<T: Send + 'static>(
        &self,
        data: &Bound<PyAny>,
        runner: Runner,
        answer: impl Fn(&ksweep::Model, &Features) -> Result<Vec<T>> + Send + 'static,
    ) -> PyResult<Vec<T>> {
        let fitted = self.0.clone();
        let training = &self.0.model().training().features;
        let rows = match data.is_none() {
            true => training.clone(),
            false => {
                let (names, data): (_, Bound<PyAny>) = data.extract()?;
                let columns = columns(&data)?;
                runner.brief(|| encode(fitted.model().schema(), names, columns))?
            }
        };
        let cells = training.rows() * training.width();
        if rows.rows() == 1 || rows.rows().saturating_mul(cells) <= BRIEF_CELLS {
            return runner.brief(move || answer(fitted.model(), &rows));
        }
        runner.long(move |progress| {
            progress.begin("Finding neighbours", rows.rows() as u64);
            let all = rows.all_rows();
            let mut answers = Vec::new();
            let mut size = FIRST_BATCH_ROWS;
            let mut left = &all[..];
            while !left.is_empty() {
                let start = Instant::now();
                let (batch, rest) = left.split_at(size.min(left.len()));
                answers.append(&mut answer(fitted.model(), &rows.take(batch))?);
                progress.advance(batch.len() as u64);
                (left, size) = (rest, if start.elapsed() < BATCH_TIME { 3 * batch.len() } else { size });
            }
            Ok(answers)
        })
    }
}

fn outcome(fitted: &Fitted) -> Result<&Outcome> {
    match fitted {
        Fitted::Tuned(outcome) => Ok(outcome),
        Fitted::Alone(_) => Err(Error::input("this model has no results").help("run the experiment again")),
    }
}
