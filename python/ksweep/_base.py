"""What the classifier and the regressor share."""

import copy
import json
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, fields
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError

from . import _results
from ._columns import Column, Named, Table, check_names, factorize
from ._evaluation import Evaluation
from ._native import Model
from ._runner import Runner
from ._search import Search, search
from ._target import Target, one_for_each_row, target_name

Words: TypeAlias = str | Iterable[str] | None
Numbers: TypeAlias = float | str | Iterable[float | str | None] | None
Self = TypeVar("Self", bound="KNN")

# What a fitted estimator from an earlier version lacks.
ADDED_STATE = {"_local_times": [], "_is_sparse": False, "_has_series": False}

DOC = """
    `fit` chooses among the candidates by cross-validation on all the rows that it is given, and then fits the chosen
    one on them. With a single candidate it only fits. X is an array, a sparse matrix, a pandas or polars DataFrame,
    or an array of series by channels by steps. It needs no scaling, encoding or imputing: these are learned anew in
    each fold.

    Parameters
    ----------
    k : int or iterable of int, optional
        The numbers of neighbours to try. The default suits the number of rows.
    preset : {"plain", "wide"}, default="plain"
        "wide" tunes every setting that is left at None.
    scaling, distance, weights, ... : one value or a list, optional
        The keys under [search] in an experiment file, with the same values. All combinations are tried. The plain
        defaults are scaling="z-score", distance="euclidean" and weights="uniform".
    cyclic : dict, optional
        Columns that wrap around, each with its period, as in {"hour": 24}. An array's columns are named x0, x1, ...
    location : list of two str, optional
        The columns of a latitude and a longitude in degrees, which become one feature.
    text : str or list of str, optional
        Columns of free text, which are compared by TF-IDF.
    series : dict, optional
        Time series by name, each with its column of lists or a pattern of columns, as in {"beat": "t*"}.
    metric : str or list of str, optional
        The scores to compute, such as "f1" or "rmse". The first one chooses; by default accuracy, or mae.
    rule : {"best", "one-se"}, default="best"
        "one-se" takes the largest K within one standard error of the best score.
    cv : int, "loo", splitter or list of (train, test), optional
        By default 10 folds, shuffled and stratified. A splitter's folds are used exactly, or refused.
    repeats : int, optional
        How often a number of folds is drawn. By default 5 times below 10,000 rows, and else once.
    duplicates : {"auto", "independent", "together"}, optional
        Whether copies of a row stay in one fold.
    mute : list of str, optional
        The codes of findings that are not to be raised.
    random_state : int, default=0
        The seed of every random draw. None is 0.
    n_jobs : int, optional
        The number of threads; by default all cores. No result depends on it.
    verbose : bool, optional
        Whether to show progress. By default it is shown for long work, in a terminal or a notebook.

    Attributes
    ----------
    best_params_ : dict
        The chosen settings, as parameters.
    estimate_ : Estimate or None
        The score to expect on new rows, corrected for the choice, with `.value`, `.low` and `.high`.
    cv_results_ : dict of arrays, or None
        A row for each candidate, for `pandas.DataFrame`.
    best_index_, best_score_ : int and float, or None
        The chosen candidate's row, and its `mean_test_score`.
    findings_ : list of str
        What `fit` has warned of.
    effective_metric_ : str
        The distance between the rows that `transform` gives.
    n_features_in_, feature_names_in_, n_samples_fit_
        As in scikit-learn.
    """


@dataclass(repr=False, eq=False)
class KNN(TransformerMixin, BaseEstimator):
    """A field is the key of that name under [search], unless `_search` lists it otherwise."""

    k: int | Iterable[int] | None = None
    _: KW_ONLY
    preset: str = "plain"
    scaling: Words = None
    distance: Words = None
    window: Numbers = None
    normalization: Words = None
    weights: Words = None
    ties: str | None = None
    temperature: Numbers = None
    nugget: Numbers = None
    adjustment: Words = None
    feature_sets: Mapping[str, Iterable[str]] | None = None
    feature_weights: str | Mapping[str, float] | Iterable[str | Mapping[str, float]] | None = None
    selection: Words = None
    categories: Words = None
    pca: Numbers = None
    projection: Words = None
    cyclic: Mapping[str, float] | None = None
    location: Iterable[str] | None = None
    text: Words = None
    series: Mapping[str, str | Iterable[str]] | None = None
    metric: Words = None
    rule: str = "best"
    cv: Any = None
    repeats: int | None = None
    duplicates: str | None = None
    mute: Words = None
    random_state: int | np.random.RandomState | None = 0
    n_jobs: int | None = None
    verbose: bool | None = None

    def fit(self: Self, X: Any, y: Any, groups: Any = None) -> Self:
        """Tune and fit. Rows with the same value in `groups` stay in one fold. Findings are raised as warnings."""
        # A fit that fails must not leave the earlier model in place.
        for name in [name for name in vars(self) if name.endswith("_") or name in ("_model", "_labels")]:
            delattr(self, name)
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        table = Table(X)
        names = table.names or [f"x{j}" for j in range(table.width)]
        check_names(names)
        values = one_for_each_row(y, "y", table.rows)
        target, classes = self._target(target_name(y, names), values, getattr(self, "positive", None))
        self._groups: dict[Any, int] = {}
        if groups is not None:
            distinct, groups = factorize(one_for_each_row(groups, "groups", table.rows), "groups")
            self._groups = {group: code for code, group in enumerate(distinct.tolist())}
        labels = values if classes is None else classes[target.values.astype(np.intp)]
        request = search({field.name: getattr(self, field.name) for field in fields(self)}, X, labels, groups)
        cyclic = [j for j, name in enumerate(names) if name.strip() in {it.strip() for it, _ in request.cyclic}]
        with self._runner() as runner:
            model = Model.fit(names, table.data(None, cyclic, bool(request.series)), target, request, runner)
        self._adopt(model, request, names, table.names is not None, classes)
        for finding in self.findings_:
            warnings.warn(finding, _results.FindingWarning, stacklevel=2)
        return self

    def kneighbors(self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True) -> Any:
        """The distances and indices of the nearest training rows, each of shape (rows, n_neighbors), nearest first.

        Distances are the model's own, after scaling. Of rows that tie, the earlier ones are listed. Without X, the
        neighbours are those of each training row, other than itself. `n_neighbors` is the chosen K by default.
        """
        data = None if X is None else self._data(X)
        model, own = self._fitted(), int(X is None)
        k = self.best_params_["k"] if n_neighbors is None else n_neighbors
        if not isinstance(k, Integral) or not 1 <= int(k) <= self.n_samples_fit_ - own:
            raise ValueError(f"n_neighbors is {k!r}, but it must be from 1 to {self.n_samples_fit_ - own}")
        with self._runner() as runner:
            distances, indices = (
                found.reshape(-1, int(k) + own) for found in model.neighbors(data, int(k) + own, runner)
            )
        if own:
            others = indices != np.arange(len(indices))[:, None]
            others[others.all(axis=1), -1] = False
            distances, indices = distances[others].reshape(-1, int(k)), indices[others].reshape(-1, int(k))
        return (distances, indices) if return_distance else indices

    def transform(self, X: Any) -> NDArray[np.float64]:
        """The rows as the model measures them. Under `effective_metric_`, any index finds the model's neighbours."""
        data = self._data(X)
        with self._runner() as runner:
            return self._model.transform(data, runner).reshape(_rows(data), -1)

    def is_far(self, X: Any) -> NDArray[np.bool_]:
        """Whether each row is far from every training row, so that the model's score says little about it."""
        data = self._data(X)
        with self._runner() as runner:
            return self._model.far(data, runner)

    def evaluate(self, X: Any, y: Any = None) -> Evaluation:
        """Score the fitted model on new rows, beside its estimate, and test them for drift. Without y, only that."""
        data = self._data(X)
        column = [] if y is None else [self._new_target(y, data)[0]]
        with self._runner() as runner:
            return Evaluation(*self._model.evaluate(data, column, runner))

    def refit(self: Self, X: Any, y: Any, skip_known: bool = False, groups: Any = None) -> Self:
        """A new estimator with the chosen settings, fitted on this one's rows and these. This one stays as it is.

        Rows that the model already holds are added again with a warning, or left out under `skip_known`.
        `groups` continues those of `fit`, and keeps each in one fold when the prediction interval is renewed.
        """
        data = self._data(X)
        column, classes = self._new_target(y, data)
        codes = dict(getattr(self, "_groups", {}))
        if groups is not None:
            distinct, groups = factorize(one_for_each_row(groups, "groups", len(column.values)), "groups")
            # The model's own codes are below its number of rows, even where their labels are not known.
            of_group = [codes.setdefault(group, self.n_samples_fit_ + len(codes)) for group in distinct.tolist()]
            groups = np.array(of_group, dtype=np.uint32)[groups]
        with self._runner() as runner:
            model, known = self._model.refit(data, [column], skip_known, groups, runner)
        if known and not skip_known:
            message = f"known-rows: the model already held {known} of these rows. skip_known=True leaves them out."
            warnings.warn(message, _results.FindingWarning, stacklevel=2)
        if classes is not None:
            labels = {str(label): label for label in [*classes.tolist(), *self.classes_.tolist()]}
            dtype = object if self.classes_.dtype == object else None
            classes = np.array([labels[name] for name in json.loads(model.describe())["classes"]], dtype=dtype)
        refitted = copy.copy(self)
        refitted._groups = codes
        refitted._adopt(model, None, self._names, hasattr(self, "feature_names_in_"), classes)
        return refitted

    def report(self, folder: str | PathLike[str]) -> Path:
        """Write report.html, its charts and tables and the model file into the folder, and return the page's path.

        This repeats the search of `fit`, and adds baselines, permutation importance and a learning curve.
        """
        model = self._fitted()
        if self._search is None and model.summary() is None:
            raise ValueError(
                "a model file holds no search to report on\nhelp: call report on the model that was fitted"
            )
        Model.check_folder(folder)
        with self._runner() as runner:
            (model.assess(self._search, runner) if self._search else model).write(folder, runner)
        return Path(folder, "report.html")

    def save(self, path: str | PathLike[str]) -> None:
        """Write a model file for `ksweep.load`, the command line and Rust. It holds the training rows."""
        with self._runner() as runner:
            self._fitted().save(path, runner)

    def _target(self, name: str, values: NDArray[Any], positive: Any) -> tuple[Target, NDArray[Any] | None]:
        raise NotImplementedError

    def _new_target(self, y: Any, data: Named) -> tuple[Column, NDArray[Any] | None]:
        """The column of y, and its classes."""
        target, classes = self._target("y", one_for_each_row(y, "y", _rows(data)), None)
        if target.classes is None:
            return Column("numbers", target.values), None
        if target.strings != isinstance(self.classes_[0], str):
            raise ValueError(
                f"y has labels such as {target.classes[0]}, which are not of the type of the model's classes\n"
                f"help: the classes are {self.classes_[:12].tolist()}"
            )
        return Column("strings", target.values.astype(np.uint32), target.classes), classes

    def _adopt(
        self, model: Model, request: Search | None, names: list[str], named: bool, classes: NDArray[Any] | None
    ) -> None:
        about, summary = json.loads(model.describe()), json.loads(model.summary() or "{}")
        self._model, self._search, self._verdict = model, request, summary.get("verdict")
        self.n_features_in_: int = about["sparse_width"] or len(names)
        self._is_sparse, self._has_series = bool(about["sparse_width"]), bool(about["series"])
        self.n_samples_fit_: int = about["rows"]
        self.effective_metric_: str = about["distance"]
        self._names = names
        self._local_times: list[int] = about["local_times"]
        is_one_series = len(names) == 1 and self._has_series
        self._takes_matrix: bool = is_one_series or (about["is_vector"] and not (about["cyclic"] or about["location"]))
        if named:
            self.feature_names_in_ = np.array(names, dtype=object)
        if classes is not None:
            self._set_classes(classes)
        params = _results.parameters(summary.get("candidates", [about["settings"]]), about)
        self.best_params_: dict[str, Any] = dict(params[summary.get("chosen", 0)])
        self.best_index_: int | None = summary.get("chosen")
        self.cv_results_ = _results.cv_results(summary, params) if summary else None
        self.best_score_ = float(self.cv_results_["mean_test_score"][self.best_index_]) if self.cv_results_ else None
        self.estimate_ = _results.estimate(summary)
        self.findings_ = _results.findings(summary) if summary else []

    def _set_classes(self, labels: NDArray[Any]) -> None:
        """`labels` are in the native model's order. scikit-learn's metrics take `classes_` to be sorted."""
        self._labels = labels
        self._class_order = np.argsort(labels)
        self.classes_ = labels[self._class_order]

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({**ADDED_STATE, **state} if "_model" in state else state)
        # In a pickle from version 0.2.0, `classes_` is in the native model's order.
        if "classes_" in state and "_labels" not in state:
            self._set_classes(state["classes_"])

    def _fitted(self) -> Model:
        if not hasattr(self, "_model"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        return self._model

    def _runner(self) -> Runner:
        return Runner(self.n_jobs, self.verbose, _results.in_parameters)

    def _data(self, X: Any) -> Named:
        """The model's columns: by name if both sides have names, and else by position. A matrix can be a vector."""
        model, named = self._fitted(), hasattr(self, "feature_names_in_")
        table = Table(X.toarray() if issparse(X) and not self._is_sparse else X)
        if named and table.names is not None and table.names != self._names:
            places = model.find(table.names)
            local = [places[i] for i in self._local_times]
            return [table.names[j] for j in places], table.data(places, local, self._has_series)
        width = X.shape[1] if issparse(X) else table.width
        is_one_feature = self._is_sparse and width == self.n_features_in_
        if table.whole is not None and (is_one_feature or (len(self._names) == 1 and self._has_series)):
            return self._names, [table.whole]
        if is_one_feature or (self._takes_matrix and not self._is_sparse and table.names is None and width > 1):
            return self._names, [table.as_vectors()]
        if width != self.n_features_in_:
            raise ValueError(
                f"X has {width} features, but {type(self).__name__} is expecting {self.n_features_in_} features "
                "as input"
            )
        if named and table.names is None:
            message = f"X does not have valid feature names, but {type(self).__name__} was fitted with feature names"
            warnings.warn(message, stacklevel=3)
        places = model.find(self._names) if self._local_times else []
        return self._names, table.data(None, [places[i] for i in self._local_times], self._has_series)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags

    def _html_repr(self) -> str:
        """scikit-learn shows this in a notebook."""
        if not hasattr(self, "_model"):
            return str(super()._html_repr())
        settings = ", ".join(f"{name} = {value}" for name, value in self.best_params_.items())
        verdict = self._verdict or [["Use", settings], ["Estimate", "None: no cross-validation was run here."]]
        return _results.html(repr(self), verdict, self.findings_)


def _rows(data: Named) -> int:
    return int(data[1][0].values.shape[0]) if isinstance(data[1], list) else len(data[1])
