"""What a fitted estimator holds, and how new rows reach its native model."""

import json
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from . import _results
from ._columns import Named, Table
from ._native import Model
from ._parameters import Parameters
from ._runner import Runner
from ._search import Search
from ._target import Given, NewRows, Target, as_column, columns_of, sample_weights

# What a pickle from version 0.2.0 lacks.
ADDED_STATE = {
    "_local_times": [],
    "_is_sparse": False,
    "_has_series": False,
    "_targets": 1,
    "_index": None,
    "_kept": None,
}

Labels = list[NDArray[Any]]


class Fitted(Parameters, BaseEstimator):
    def _adopt(
        self, model: Model, request: Search | None, names: list[str], named: bool, labels: Labels, index: Any = None
    ) -> None:
        """`labels` has each target's classes in the native model's order, and `index` names the given rows."""
        about, summary = json.loads(model.describe()), json.loads(model.summary() or "{}")
        self._model, self._search, self._verdict = model, request, summary.get("verdict")
        self._cache: dict[str, Any] = {}
        self.n_features_in_: int = about["sparse_width"] or len(names)
        self._is_sparse, self._has_series = bool(about["sparse_width"]), bool(about["series"])
        self.n_samples_fit_: int = about["rows"]
        self.effective_metric_: str = about["distance"]
        self._names, self._index, self._targets = names, index, len(about["targets"])
        # The position of each training row, if some were dropped for their weight of 0.
        has_gaps = index is not None and about["last_row"] > about["rows"]
        self._kept = model.row_numbers().astype(np.intp) - 1 if has_gaps else None
        self._local_times: list[int] = about["local_times"]
        is_one_series = len(names) == 1 and self._has_series
        self._takes_matrix: bool = is_one_series or (about["is_vector"] and not (about["cyclic"] or about["location"]))
        if named:
            self.feature_names_in_ = np.array(names, dtype=object)
        self._set_classes(labels)
        params = _results.parameters(summary.get("candidates", [about["settings"]]), about)
        self.best_params_: dict[str, Any] = dict(params[summary.get("chosen", 0)])
        self._set_results(
            _results.cv_results(summary, params, model.fold_scores()) if summary else None, summary.get("chosen")
        )
        self.estimate_ = _results.estimate(about)
        self.findings_ = _results.findings(summary) if summary else []

    def _set_results(self, results: dict[str, Any] | None, best: int | None) -> None:
        self.cv_results_, self.best_index_ = results, best
        self.best_score_ = float(results["mean_test_score"][best]) if results else None
        if self.n_neighbors is not None:
            self.best_params_["n_neighbors"] = self.best_params_["k"]
            if results:
                results["param_n_neighbors"] = results["param_k"]
                results["params"] = [one | {"n_neighbors": one["k"]} for one in results["params"]]

    def _set_classes(self, labels: Labels) -> None:
        """scikit-learn's metrics take `classes_` to be sorted, which the native model's need not be."""
        self._labels = labels
        self._class_order = [np.argsort(of_target) for of_target in labels]
        if labels:
            self.classes_: Any = self._one_or_all(
                [it[order] for it, order in zip(labels, self._class_order, strict=True)]
            )

    def _one_or_all(self, by_target: list[Any]) -> Any:
        return by_target if self._targets > 1 else by_target[0]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_cache"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        added = {**ADDED_STATE, "_cache": {}} if "_model" in state else {}
        super().__setstate__(added | state)
        # In a pickle from version 0.2.0, `classes_` is in the native model's order.
        if "_model" in state and "_labels" not in state:
            self._set_classes([state["classes_"]] if "classes_" in state else [])

    def _fitted(self) -> Model:
        if not hasattr(self, "_model"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        return self._model

    def _runner(self) -> Runner:
        return Runner(self.n_jobs, self.verbose, _results.with_parameters)

    def _target(self, given: Given, positive: Any) -> tuple[Target, NDArray[Any] | None]:
        raise NotImplementedError

    def _new_rows(self, data: Named, y: Any, sample_weight: Any) -> tuple[NewRows, Labels]:
        """The rows, and the classes that y has."""
        rows = rows_in(data)
        given = [] if y is None else columns_of(y, rows, [])
        if given and len(given) != self._targets:
            raise ValueError(f"y has {len(given)} columns, but the model has {self._targets} targets")
        own = [target["name"] for target in json.loads(self._model.describe())["targets"]] if len(given) > 1 else []
        if own and {column.name for column in given} == set(own):
            given.sort(key=lambda column: own.index(column.name))
        encoded = [self._target(column, None) for column in given]
        for (target, _), known in zip(encoded, self._labels, strict=False):
            if target.classes and target.strings != isinstance(known[0], str):
                raise ValueError(
                    f"y has labels such as {target.classes[0]}, which are not of the type of the model's classes\n"
                    f"help: the classes are {known[:12].tolist()}"
                )
        columns = [as_column(target) for target, _ in encoded]
        labels = [classes for _, classes in encoded if classes is not None]
        return NewRows(*data, columns, sample_weights(sample_weight, rows)), labels

    def _data_or_training(self, X: Any) -> Named | None:
        self._fitted()
        return None if X is None else self._data(X)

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


def rows_in(data: Named) -> int:
    return int(data[1][0].values.shape[0]) if isinstance(data[1], list) else len(data[1])
