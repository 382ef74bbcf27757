"""The two estimators."""

from collections.abc import Mapping
from dataclasses import dataclass
from inspect import cleandoc
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin

from ._base import KNN
from ._parameters import DOC, Numbers, Words
from ._target import Given, Target, of_classes, of_numbers


@dataclass(repr=False, eq=False, kw_only=True)
class KNNClassifier(ClassifierMixin, KNN):
    """A K-nearest-neighbours classifier that chooses K and its other settings.

    Labels come back as they were given, and `classes_` lists them sorted. `positive` is the class that precision,
    recall, f1 and a `threshold` refer to; of two classes, those metrics take `classes_[1]` by default. `costs` gives
    the cost of getting a row of a class wrong, as in {"fraud": 10}, or of a pair of a true and a predicted class, as in
    {("fraud", "ok"): 10}. It makes "cost" the default metric, and `predict` then gives the class of least expected
    cost. `class_weight` is "balanced", or a dict that acts as costs. An ordered Categorical y is an ordinal target.
    """

    positive: Any = None
    costs: Mapping[Any, Any] | None = None
    vote_ties: str = "first-label"
    class_weights: Words | Mapping[Any, float] = None
    class_weight: str | Mapping[Any, float] | None = None
    average: Words = None
    calibration: Words = None
    probabilities: Words = None
    threshold: Numbers = None

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's class. A DataFrame's columns are found by name, and extra ones are ignored.

        With None for X, each training row is predicted from the others.
        """
        data = self._data_or_training(X)
        with self._runner() as runner:
            codes = self._model.predict(data, runner).astype(np.intp)
        if self._targets == 1:
            return self._labels[0][codes]
        columns = [labels[codes[place :: self._targets]] for place, labels in enumerate(self._labels)]
        return np.stack(columns, axis=1, dtype=object if len({it.dtype.kind for it in columns}) > 1 else None)

    def predict_proba(self, X: Any) -> Any:
        """Each row's probabilities, in the order of `classes_`. Several targets give a list."""
        data = self._data_or_training(X)
        with self._runner() as runner:
            return self._by_class(self._model.probabilities(data, runner))

    def predict_set(self, X: Any, level: float = 0.9) -> Any:
        """Whether each class is in each row's prediction set, in the shape of `predict_proba`.

        About `level` of new rows have their class in their set. `fit` must have had several candidates.
        """
        data = self._data(X)
        self._check_held_out("set")
        with self._runner() as runner:
            return self._by_class(self._model.sets(data, level, runner))

    def _by_class(self, cells: NDArray[Any]) -> Any:
        ends = np.cumsum([len(labels) for labels in self._labels])
        rows = cells.reshape(-1, ends[-1])
        return self._one_or_all(
            [rows.take(end - len(it) + it, axis=1) for end, it in zip(ends, self._class_order, strict=True)]
        )

    def _target(self, given: Given, positive: Any) -> tuple[Target, NDArray[Any]]:
        return of_classes(given, positive)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags


@dataclass(repr=False, eq=False, kw_only=True)
class KNNRegressor(RegressorMixin, KNN):
    """A K-nearest-neighbours regressor that chooses K and its other settings."""

    average: Words = None
    target_scale: Words = None

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Each row's value, or values. A DataFrame's columns are found by name, and extra ones are ignored.

        With None for X, each training row is predicted from the others.
        """
        data = self._data_or_training(X)
        with self._runner() as runner:
            values = self._model.predict(data, runner)
        return values if self._targets == 1 else values.reshape(-1, self._targets)

    def predict_interval(self, X: Any, level: float = 0.9) -> NDArray[np.float64]:
        """The lower and upper bound of each row's prediction interval, of shape (rows, 2) or (rows, targets, 2).

        About `level` of new rows lie within their interval. It comes from out-of-fold residuals, so `fit` must have
        had several candidates.
        """
        data = self._data(X)
        self._check_held_out("interval")
        with self._runner() as runner:
            bounds = self._model.intervals(data, level, runner)
        return bounds.reshape((-1, 2) if self._targets == 1 else (-1, self._targets, 2))

    def _target(self, given: Given, positive: Any) -> tuple[Target, None]:
        return of_numbers(given), None


for estimator in (KNNClassifier, KNNRegressor):
    estimator.__doc__ = f"{cleandoc(estimator.__doc__ or '')}\n\n{cleandoc(DOC)}"
