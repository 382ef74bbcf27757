"""The two estimators."""

from collections.abc import Mapping
from dataclasses import dataclass
from inspect import cleandoc
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin

from ._base import DOC, KNN, Numbers, Words
from ._target import Target, of_classes, of_numbers


@dataclass(repr=False, eq=False, kw_only=True)
class KNNClassifier(ClassifierMixin, KNN):
    """A K-nearest-neighbours classifier that chooses K and its other settings.

    Labels come back as they were given, and `classes_` lists them sorted. `positive` is the class that precision,
    recall, f1 and a `threshold` refer to. `costs` gives the cost of getting a row of a class wrong, as in
    {"fraud": 10}. It makes "cost" the default metric, and `predict` then gives the class of least expected cost.
    """

    positive: Any = None
    costs: Mapping[Any, float] | None = None
    vote_ties: str = "first-label"
    class_weights: Words = None
    calibration: Words = None
    probabilities: Words = None
    threshold: Numbers = None

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's class. A DataFrame's columns are found by name, and extra ones are ignored."""
        data = self._data(X)
        with self._runner() as runner:
            return self._labels[self._model.predict(data, runner).astype(np.intp)]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each row's probabilities, in the order of `classes_`."""
        data = self._data(X)
        with self._runner() as runner:
            probabilities = self._model.probabilities(data, runner).reshape(-1, len(self.classes_))
        return probabilities.take(self._class_order, axis=1)

    def _target(self, name: str, values: NDArray[Any], positive: Any) -> tuple[Target, NDArray[Any]]:
        return of_classes(name, values, positive)


@dataclass(repr=False, eq=False, kw_only=True)
class KNNRegressor(RegressorMixin, KNN):
    """A K-nearest-neighbours regressor that chooses K and its other settings."""

    average: Words = None
    target_scale: Words = None

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Each row's value. A DataFrame's columns are found by name, and extra ones are ignored."""
        data = self._data(X)
        with self._runner() as runner:
            return self._model.predict(data, runner)

    def predict_interval(self, X: Any, level: float = 0.9) -> NDArray[np.float64]:
        """The lower and upper bound of each row's prediction interval, of shape (rows, 2).

        About `level` of new rows lie within their interval. It comes from out-of-fold residuals, so `fit` must have
        had several candidates.
        """
        data = self._data(X)
        if self._search is not None and self.cv_results_ is None:
            raise ValueError(
                "this model has no prediction interval, as a single candidate is not cross-validated\n"
                "help: give fit several candidates, such as k=[5, 7], or leave k at None"
            )
        with self._runner() as runner:
            return self._model.intervals(data, level, runner).reshape(-1, 2)

    def _target(self, name: str, values: NDArray[Any], positive: Any) -> tuple[Target, None]:
        return of_numbers(name, values), None


for estimator in (KNNClassifier, KNNRegressor):
    estimator.__doc__ = f"{cleandoc(estimator.__doc__ or '')}\n\n{cleandoc(DOC)}"
