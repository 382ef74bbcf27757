//! The one native class: a fitted model, with the run that chose it if there was one.

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use ksweep::{
    Error, Experiment, Metric, Outcome, Overrides, Result, Run, Values,
    dataset::{LabelledRows, Unlabelled},
    experiment::bindings::{self, Fitted},
    model::{self, KnownRows, Refit},
    report,
    sample::{Features, Predictions},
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
    describe,
    fitting::{Request, Table, Target},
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

/// A `_target.NewRows`.
#[derive(FromPyObject)]
struct NewRows<'py> {
    names: Vec<String>,
    data: Bound<'py, PyAny>,
    /// A column for each target, or none.
    targets: Bound<'py, PyAny>,
    weights: Option<Bound<'py, PyAny>>,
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
    fn fit(
        names: Vec<String>,
        data: &Bound<PyAny>,
        targets: Vec<Target>,
        weights: Option<(String, Bound<PyAny>)>,
        request: Request,
        runner: Runner,
    ) -> PyResult<Self> {
        let search = request.search()?;
        let table = Table::new(names.into_iter().zip(columns(data)?).collect(), targets, weights, request, &search)?;
        let fitted = runner.long(move |progress| search.fit(table.into_dataset()?, progress))?;
        runner.findings("numbers-as-strings", bindings::numbers_as_strings(fitted.model().schema()))?;
        Ok(Self::of(fitted))
    }

    #[staticmethod]
    fn run(path: PathBuf, data: Option<String>, set: Vec<String>, runner: Runner) -> PyResult<Self> {
        runner.long(move |progress| {
            let experiment = Experiment::load_with(path, &Overrides { data, set })?;
            Ok(Self::of(Fitted::Complete(Box::new(Run::prepare(&experiment, progress)?.complete()?))))
        })
    }

    fn has_search(&self) -> bool {
        outcome(&self.0).is_ok()
    }

    fn repeat_search(&self, request: Request, runner: Runner) -> PyResult<Self> {
        let search = request.search()?;
        let fitted = self.0.clone();
        runner.long(move |progress| search.repeat(fitted.model(), progress).map(Self::of))
    }

    /// With the baselines, and all else that a report shows.
    fn complete(&self, runner: Runner) -> PyResult<Self> {
        let fitted = self.0.clone();
        runner.long(move |progress| {
            let Fitted::Searched(brief, search) = &*fitted else { return Ok(Self(fitted)) };
            let mut outcome = search.complete(progress)?;
            outcome.results.experiment.clone_from(&brief.results.experiment);
            Ok(Self::of(Fitted::Complete(Box::new(outcome))))
        })
    }

    /// HTML of the main charts, and predictions.csv.
    fn overview(&self, runner: Runner) -> PyResult<(String, Vec<u8>)> {
        let fitted = self.0.clone();
        runner.long(move |progress| {
            let outcome = outcome(&fitted)?;
            let Fitted::Searched(_, search) = &*fitted else {
                return Ok((report::notebook_charts(&outcome.results), outcome.predictions_csv(None).bytes));
            };
            let (results, predicted) = search.overview(progress);
            Ok((report::notebook_charts(&results), outcome.predictions_csv(predicted.as_ref()).bytes))
        })
    }

    /// suspects.csv.
    fn suspects(&self, runner: Runner) -> PyResult<Vec<u8>> {
        runner.blocking(|| Ok(outcome(&self.0)?.suspects_csv().bytes))
    }

    /// Each candidate's score in each fold, one candidate after another.
    fn fold_scores<'py>(&self, py: Python<'py>) -> Array<'py, f64> {
        let Fitted::Searched(_, search) = &*self.0 else { return Vec::new().into_pyarray(py) };
        search.fold_scores().flatten().copied().collect::<Vec<f64>>().into_pyarray(py)
    }

    /// The training and validation rows of each fold of the first repeat, as indices into the model's rows.
    fn splits<'py>(&self, py: Python<'py>) -> Vec<[Array<'py, u32>; 2]> {
        let Some(folds) = outcome(&self.0).ok().and_then(|it| it.split.folds.as_ref()) else { return Vec::new() };
        let split = |fold| [folds.train(0, fold), folds.validation(0, fold)].map(|rows| rows.into_pyarray(py));
        folds.validated().map(split).collect()
    }

    /// Each training row's number among the rows that were given, from 1.
    fn row_numbers<'py>(&self, py: Python<'py>) -> Array<'py, u32> {
        self.0.model().training().row_numbers.clone().into_pyarray(py)
    }

    fn ids(&self) -> Option<Vec<&str>> {
        Some(self.0.model().training().ids.as_ref()?.iter().collect())
    }

    fn transformed_width(&self, py: Python) -> PyResult<usize> {
        let model = self.0.model();
        Runner::quiet(py).brief(|| model.check_transformable().map(|()| model.transformed_width()))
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

    fn describe(&self) -> String {
        describe::model(self.0.model()).to_string()
    }

    fn summary(&self) -> Option<String> {
        Some(describe::summary(&outcome(&self.0).ok()?.results).to_string())
    }

    fn results<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let file = Runner::quiet(py).blocking(|| Ok(report::results_json(&outcome(&self.0)?.results)))?;
        Ok(PyBytes::new(py, &file.bytes))
    }

    /// The place among these names of each column that the model needs.
    fn find(&self, py: Python, names: Vec<String>) -> PyResult<Vec<usize>> {
        Runner::quiet(py).brief(|| self.0.model().schema().find_columns(&names))
    }

    /// For each row and then target, the value or the index of the class. `None` stands for the training rows.
    fn predict<'py>(&self, data: &Bound<'py, PyAny>, runner: Runner) -> PyResult<Array<'py, f64>> {
        let values = self.predicted(data, runner, |_, _, predictions, row, to| to.push(predictions.values[row]));
        Ok(values?.into_pyarray(data.py()))
    }

    /// In the same order, the lower and the upper bound.
    fn intervals<'py>(&self, data: &Bound<'py, PyAny>, level: f64, runner: Runner) -> PyResult<Array<'py, f64>> {
        runner.brief(|| self.0.model().check_level(level))?;
        let bounds = self.predicted(data, runner, move |model, target, predictions, row, to| {
            to.extend(model.interval(target, predictions.values[row], level).map_or([f64::NAN; 2], Into::into));
        });
        Ok(bounds?.into_pyarray(data.py()))
    }

    /// In the same order, the probability of each class.
    fn probabilities<'py>(&self, data: &Bound<'py, PyAny>, runner: Runner) -> PyResult<Array<'py, f64>> {
        let all = self.predicted(data, runner, |model, target, Predictions { probabilities, .. }, row, to| {
            // Classes that tie in the vote are made equal, so that argmax picks the class that `predict` does.
            let top = probabilities.listed(row).iter().fold(0.0, |top, entry| entry.1.max(top));
            let all = probabilities.of_all(row, model.training().target.columns[target].classes());
            to.extend(all.into_iter().map(|it| if top - it <= TIE * top { top } else { it }));
        });
        Ok(all?.into_pyarray(data.py()))
    }

    /// In the same order, whether each class is in the prediction set.
    fn sets<'py>(&self, data: &Bound<'py, PyAny>, level: f64, runner: Runner) -> PyResult<Array<'py, bool>> {
        runner.brief(|| self.0.model().check_level(level))?;
        let all = self.predicted(data, runner, move |model, target, predictions, row, to| {
            let least = model.set_threshold(target, level).unwrap_or(0.0);
            let all = predictions.probabilities.of_all(row, model.training().target.columns[target].classes());
            to.extend(all.into_iter().map(|probability| probability >= least));
        });
        Ok(all?.into_pyarray(data.py()))
    }

    /// For each row, each neighbour's index, distance, weight, target and adjusted target.
    fn explain(&self, data: &Bound<PyAny>, runner: Runner) -> PyResult<Vec<Vec<[f64; 5]>>> {
        self.search(data, runner, |model, rows| {
            let target = &model.training().target;
            let numbers = |it: &model::Similar| {
                let adjusted = if let model::Outcome::Number(value) = it.adjusted { value } else { f64::NAN };
                [it.index.into(), it.distance, it.weight, target.get(0, it.index).unwrap_or(f64::NAN), adjusted]
            };
            let lists = model.neighbors(rows, model.settings().k)?;
            Ok(lists.iter().map(|list| list.iter().map(numbers).collect()).collect())
        })
    }

    /// Whether each row is far from every training row.
    fn far<'py>(&self, data: &Bound<'py, PyAny>, runner: Runner) -> PyResult<Array<'py, bool>> {
        let far =
            self.search(data, runner, |model, rows| Ok(model.predict(rows)?.iter().map(|it| it.far).collect()))?;
        Ok(far.into_pyarray(data.py()))
    }

    /// Each row's coordinates, one after the other.
    fn transform<'py>(&self, data: &Bound<'py, PyAny>, runner: Runner) -> PyResult<Array<'py, f64>> {
        Ok(self.search(data, runner, ksweep::Model::transform)?.into_pyarray(data.py()))
    }

    /// JSON of the evaluation, and its summary.
    fn evaluate(&self, rows: NewRows, runner: Runner) -> PyResult<(String, String)> {
        let fitted = self.0.clone();
        let rows = self.labelled(rows, Unlabelled::Keep, &runner)?;
        runner.long(move |progress| {
            let evaluation = fitted.model().evaluate(&rows, progress)?;
            Ok((json!(evaluation).to_string(), report::evaluation_summary(&evaluation, false)))
        })
    }

    /// JSON of the comparison of an old model with this one, and its summary. Each reads the rows in its own way.
    fn compare(&self, rows: NewRows, old: &Self, old_rows: NewRows, runner: Runner) -> PyResult<(String, String)> {
        let models = [old.0.clone(), self.0.clone()];
        let rows =
            [old.labelled(old_rows, Unlabelled::Drop, &runner)?, self.labelled(rows, Unlabelled::Drop, &runner)?];
        runner.long(move |progress| {
            let [old, new] = [0, 1].map(|side| (models[side].model(), &rows[side]));
            let comparison = ksweep::compare(old, new, progress)?;
            Ok((json!(comparison).to_string(), report::comparison_summary(&comparison, false)))
        })
    }

    /// One metric on new rows, negated if it is a loss.
    fn score(&self, rows: NewRows, metric: &str, runner: Runner) -> PyResult<f64> {
        let rows = self.labelled(rows, Unlabelled::Drop, &runner)?;
        runner.blocking(|| {
            let metric: Metric = metric.parse()?;
            Ok(self.0.model().score(&rows, metric)? * if metric.lower_is_better() { -1.0 } else { 1.0 })
        })
    }

    fn to_onnx(&self, runner: Runner) -> PyResult<Vec<u8>> {
        runner.blocking(|| Ok(model::export::Onnx::new(self.0.model())?.into_bytes()))
    }

    #[staticmethod]
    fn write_evaluation(py: Python, json: &str, folder: PathBuf) -> PyResult<PathBuf> {
        let evaluation = serde_json::from_str(json).map_err(|error| PyValueError::new_err(error.to_string()))?;
        Runner::quiet(py).blocking(|| report::write_evaluation(&folder, &evaluation))
    }

    /// The new model, and the number of new rows that this one holds.
    fn refit(
        &self,
        rows: NewRows,
        skip_known: bool,
        groups: Option<Bound<PyAny>>,
        runner: Runner,
    ) -> PyResult<(Self, usize)> {
        let fitted = self.0.clone();
        let rows = self.labelled(rows, Unlabelled::Drop, &runner)?;
        let groups: Option<Vec<u32>> = groups.as_ref().map(copied).transpose()?;
        runner.long(move |progress| {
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

    fn labelled(&self, rows: NewRows, unlabelled: Unlabelled, runner: &Runner) -> PyResult<LabelledRows> {
        let mut schema = self.0.model().schema().clone();
        let mut all: Vec<_> = rows.names.into_iter().zip(columns(&rows.data)?).collect();
        all.extend(schema.target_names().cloned().zip(columns(&rows.targets)?));
        if let Some(weights) = rows.weights {
            let name = bindings::add_weights(&mut schema);
            all.push((name, Values::Numbers(copied(&weights)?)));
        }
        runner.blocking(|| schema.encode_labelled(all, unlabelled))
    }

    /// What `write` makes of each row's prediction for each target. Without data, each training row is predicted from
    /// the others.
    fn predicted<T: Send + 'static>(
        &self,
        data: &Bound<PyAny>,
        runner: Runner,
        write: impl Fn(&ksweep::Model, usize, &Predictions, usize, &mut Vec<T>) + Send + 'static,
    ) -> PyResult<Vec<T>> {
        let written = move |model: &ksweep::Model, all: Predictions| {
            let mut to = Vec::with_capacity(all.values.len());
            for row in 0..all.values.len() {
                all.by_target().enumerate().for_each(|(target, it)| write(model, target, it, row, &mut to));
            }
            to
        };
        if data.is_none() {
            let fitted = self.0.clone();
            return runner.long(move |progress| {
                progress.begin("Finding neighbours", 0);
                Ok(written(fitted.model(), fitted.model().predict_leave_one_out(&|_| progress.advance(0))?))
            });
        }
        self.search(data, runner, move |model, rows| Ok(written(model, model.predict_values(rows)?)))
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
                let rows = runner.brief(|| encode(fitted.model().schema(), names, columns))?;
                runner.findings("unseen-category", bindings::unseen_values(fitted.model().schema(), &rows))?;
                rows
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
        Fitted::Searched(outcome, _) | Fitted::Complete(outcome) => Ok(outcome),
        Fitted::Alone(_) => Err(Error::input("this model has no results").help("run the experiment again")),
    }
}
