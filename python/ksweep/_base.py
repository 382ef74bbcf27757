"""What the classifier and the regressor share: fitting, neighbours, and a model's life after it."""

import copy
import json
import warnings
from dataclasses import fields
from numbers import Integral
from os import PathLike
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from . import _frames
from ._columns import Table, check_names, factorize
from ._evaluation import Comparison, Evaluation
from ._fitted import rows_in
from ._grid_search import MOST_WIDE_CANDIDATES, MetricScorer, grid_search, with_one_candidate
from ._inspection import Inspection
from ._native import Model
from ._runner import FindingWarning
from ._scoring import in_own_names
from ._search import search
from ._target import columns_of, one_for_each_row, sample_weights, unused_name, warn_of_other_index

Self = TypeVar("Self", bound="KNN")


class KNN(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Inspection):
    def fit(self: Self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Tune and fit. y may have a column for each of several targets. Findings are raised as warnings.

        Rows with the same value in `groups` stay in one fold. `sample_weight` counts in votes and in scores.
        """
        # A fit that fails must not leave the earlier model in place.
        for name in [name for name in vars(self) if name.endswith("_") or name == "_model"]:
            delattr(self, name)
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        table = Table(X)
        names = table.names or [f"x{j}" for j in range(table.width)]
        check_names(names)
        warn_of_other_index(X, y=y, groups=groups, sample_weight=sample_weight)
        encoded = [self._target(column, getattr(self, "positive", None)) for column in columns_of(y, table.rows, names)]
        targets, labels = [target for target, _ in encoded], [classes for _, classes in encoded if classes is not None]
        weights = sample_weights(sample_weight, table.rows)
        taken = {name.strip().casefold() for name in [*names, *(target.name for target in targets)]}
        weight = None if weights is None else (unused_name(None, "sample_weight", taken), weights)
        self._groups: dict[Any, int] = {}
        codes = None
        if groups is not None:
            distinct, codes = factorize(one_for_each_row(groups, "groups", table.rows), "groups")
            self._groups = {group: code for code, group in enumerate(distinct.tolist())}
        given = {field.name: getattr(self, field.name) for field in fields(self)}
        parameters, scorer = in_own_names(given, max(map(len, labels), default=0))
        request, splits = search(parameters, X, np.nan_to_num(targets[0].values, nan=-1), codes)
        cyclic = [j for j, name in enumerate(names) if name.strip() in {it.strip() for it, _ in request.cyclic}]
        with self._runner() as runner:
            model = Model.fit(names, table.data(None, cyclic, bool(request.series)), targets, weight, request, runner)
        self._adopt(model, request, names, table.names is not None, labels, _frames.index_of(X, table.rows))
        if model.has_search() and (scorer or splits):
            self._choose_again(parameters, scorer, splits, X, y, groups, weights)
        for finding in self.findings_:
            warnings.warn(finding, FindingWarning, stacklevel=2)
        return self

    def _choose_again(
        self, parameters: dict[str, Any], scorer: Any, splits: Any, X: Any, y: Any, groups: Any, weights: Any
    ) -> None:
        """Among the native search's candidates, by a scorer or on splits that only scikit-learn has."""
        searched, summary = self._model, json.loads(self._model.summary() or "{}")
        del self._model
        assert self.cv_results_ is not None
        candidates = [
            {name: it for name, it in one.items() if name != "n_neighbors"} for one in self.cv_results_["params"]
        ]
        if summary["is_wide"]:
            candidates = [candidates[place] for place in summary["ranking"][:MOST_WIDE_CANDIDATES]]
        positions = searched.row_numbers() - 1
        splits = splits or [(positions[train], positions[test]) for train, test in searched.splits()]
        single = with_one_candidate(self, parameters, candidates[0])
        results = grid_search(single, candidates, scorer or MetricScorer(summary["metrics"][0]), splits, X, y, weights)
        best = int(np.argmin(results["rank_test_score"]))
        final = single.set_params(**results["params"][best]).fit(X, y, groups, weights)
        findings = [finding for finding in self.findings_ if not finding.startswith("k-at-edge")]
        self._adopt(
            final._model, final._search, self._names, hasattr(self, "feature_names_in_"), self._labels, self._index
        )
        self._set_results(results, best)
        self.findings_ = findings

    @property
    def best_estimator_(self: Self) -> Self:
        self._fitted()
        parameters = in_own_names(self.get_params(), 0)[0]
        settings = {name: value for name, value in self.best_params_.items() if name != "n_neighbors"}
        return copy.copy(self).set_params(**with_one_candidate(self, parameters, settings).get_params())

    def kneighbors(self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True) -> Any:
        """The distances and indices of the nearest training rows, each of shape (rows, n_neighbors), nearest first.

        Distances are the model's own, after scaling. Of rows that tie, the earlier ones are listed. Without X, the
        neighbours are those of each training row, other than itself. `n_neighbors` is the chosen K by default.
        """
        data, own = self._data_or_training(X), int(X is None)
        k = self.best_params_["k"] if n_neighbors is None else n_neighbors
        if not isinstance(k, Integral) or not 1 <= int(k) <= self.n_samples_fit_ - own:
            raise ValueError(f"n_neighbors is {k!r}, but it must be from 1 to {self.n_samples_fit_ - own}")
        with self._runner() as runner:
            distances, indices = (
                found.reshape(-1, int(k) + own) for found in self._model.neighbors(data, int(k) + own, runner)
            )
        if own:
            others = indices != np.arange(len(indices))[:, None]
            others[others.all(axis=1), -1] = False
            distances, indices = distances[others].reshape(-1, int(k)), indices[others].reshape(-1, int(k))
        if self._kept is not None:
            indices = self._kept[indices.astype(np.intp)]
        return (distances, indices) if return_distance else indices

    def kneighbors_graph(self, X: Any = None, n_neighbors: int | None = None, mode: str = "connectivity") -> Any:
        """The same as a CSR matrix with a column for each training row. It holds 1s, or under "distance" distances."""
        if mode not in ("connectivity", "distance"):
            raise ValueError(f'mode is {mode!r}\nhelp: give "connectivity" or "distance"')
        distances, indices = self.kneighbors(X, n_neighbors)
        cells = distances.ravel() if mode == "distance" else np.ones(indices.size)
        shape = len(indices), self.n_samples_fit_ if self._index is None else len(self._index)
        return csr_matrix((cells, indices.ravel(), np.arange(0, indices.size + 1, indices.shape[1])), shape=shape)

    def transform(self, X: Any) -> NDArray[np.float64]:
        """The rows as the model measures them. Under `effective_metric_`, any index finds the model's neighbours."""
        data = self._data(X)
        with self._runner() as runner:
            return self._model.transform(data, runner).reshape(rows_in(data), -1)

    @property
    def _n_features_out(self) -> int:
        return self._fitted().transformed_width()

    def is_far(self, X: Any) -> NDArray[np.bool_]:
        """Whether each row is far from every training row, so that the model's score says little about it."""
        data = self._data(X)
        with self._runner() as runner:
            return self._model.far(data, runner)

    def evaluate(self, X: Any, y: Any = None, sample_weight: Any = None) -> Evaluation:
        """Score the fitted model on new rows, beside its estimate, and test them for drift. Without y, only that."""
        warn_of_other_index(X, y=y, sample_weight=sample_weight)
        rows = self._new_rows(self._data(X), y, sample_weight)[0]
        with self._runner() as runner:
            return Evaluation(*self._model.evaluate(rows, runner))

    def compare(self, new: "KNN", X: Any, y: Any, sample_weight: Any = None) -> Comparison:
        """Test whether another fitted model is better than this one, row by row, on rows that neither has seen."""
        warn_of_other_index(X, y=y, sample_weight=sample_weight)
        ours, theirs = (model._new_rows(model._data(X), y, sample_weight)[0] for model in (self, new))
        with self._runner() as runner:
            return Comparison(*new._model.compare(theirs, self._model, ours, runner))

    def refit(
        self: Self, X: Any, y: Any, skip_known: bool = False, groups: Any = None, sample_weight: Any = None
    ) -> Self:
        """A new estimator with the chosen settings, fitted on this one's rows and these. This one stays as it is.

        Rows that the model already holds are added again with a warning, or left out under `skip_known`.
        `groups` continues those of `fit`, and keeps each in one fold when the estimate is renewed.
        """
        warn_of_other_index(X, y=y, groups=groups, sample_weight=sample_weight)
        data = self._data(X)
        rows, new_labels = self._new_rows(data, y, sample_weight)
        codes = dict(getattr(self, "_groups", {}))
        if groups is not None:
            distinct, groups = factorize(one_for_each_row(groups, "groups", rows_in(data)), "groups")
            # The model's own codes are below its number of rows, even where their labels are not known.
            of_group = [codes.setdefault(group, self.n_samples_fit_ + len(codes)) for group in distinct.tolist()]
            groups = np.array(of_group, dtype=np.uint32)[groups]
        with self._runner() as runner:
            model, known = self._model.refit(rows, skip_known, groups, runner)
        if known and not skip_known:
            message = f"known-rows: the model already held {known} of these rows. skip_known=True leaves them out."
            warnings.warn(message, FindingWarning, stacklevel=2)
        labels = []
        for target, old, new in zip(json.loads(model.describe())["targets"], self._labels, new_labels, strict=False):
            by_name = {str(label): label for label in [*new.tolist(), *old.tolist()]}
            labels.append(np.array([by_name[it] for it in target["classes"]], object if old.dtype == object else None))
        index = None
        if self._index is not None:
            # The new rows are numbered after the model's last one.
            index = _frames.joined(self._index[: self._model.row_numbers()[-1]], _frames.index_of(X, rows_in(data)))
        refitted = copy.copy(self)
        refitted._groups = codes
        refitted._adopt(model, None, self._names, hasattr(self, "feature_names_in_"), labels, index)
        return refitted

    def save(self, path: str | PathLike[str]) -> None:
        """Write a model file for `ksweep.load`, the command line and Rust. It holds the training rows."""
        with self._runner() as runner:
            self._fitted().save(path, runner)

    def to_onnx(self) -> bytes:
        """The whole model as an ONNX file, with an input for each column. It holds the training rows."""
        with self._runner() as runner:
            return self._fitted().to_onnx(runner)

    def _score(self, X: Any, y: Any, sample_weight: Any, metric: str) -> float:
        rows = self._new_rows(self._data(X), y, sample_weight)[0]
        with self._runner() as runner:
            return self._model.score(rows, metric, runner)

    def _check_held_out(self, what: str) -> None:
        if self._search is not None and self.estimate_ is None:
            raise ValueError(
                f"this model has no prediction {what}, as a single candidate is not cross-validated\n"
                "help: give fit several candidates, such as k=[5, 7], with a metric and folds that ksweep has itself"
            )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        tags.target_tags.multi_output = True
        return tags
