"""The slower path: GridSearchCV chooses among the candidates, for scorers and splitters that ksweep lacks."""

import warnings
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

from ._runner import FindingWarning

# Each candidate of a wide search learns its distance again in every split, so only the best are tried.
MOST_WIDE_CANDIDATES = 10
RESET = {"preset": "plain", "cv": None, "repeats": None, "n_neighbors": None, "scoring": None, "verbose": False}


class MetricScorer:
    """A metric of ksweep, as a scorer."""

    def __init__(self, metric: str) -> None:
        self.metric = metric

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        return estimator._score(X, y, sample_weight, self.metric)

    def _accept_sample_weight(self) -> bool:
        return True


def with_one_candidate(estimator: Any, parameters: dict[str, Any], candidate: dict[str, Any]) -> Any:
    """An unfitted copy that only fits. `parameters` are the estimator's, in ksweep's names."""
    reset = RESET | ({"class_weight": None} if hasattr(estimator, "class_weight") else {})
    return clone(estimator).set_params(**parameters | reset | candidate)


def grid_search(
    single: Any, candidates: list[dict[str, Any]], scorer: Any, splits: list[Any], X: Any, y: Any, weights: Any
) -> dict[str, Any]:
    """`cv_results_`. A candidate that cannot be fitted on some split has no score."""
    smallest = min(len(train) for train, _ in splits)
    candidates = [candidate for candidate in candidates if candidate["k"] <= smallest] or candidates
    grid = [{name: [value] for name, value in candidate.items()} for candidate in candidates]
    search = GridSearchCV(single, grid, scoring=scorer, cv=splits, refit=False)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FindingWarning)
        search.fit(X, y, **({} if weights is None else {"sample_weight": weights}))
    if np.isnan(search.cv_results_["mean_test_score"]).all():
        raise ValueError("scoring gave no candidate a score\nhelp: see the warnings for its error")
    return search.cv_results_
