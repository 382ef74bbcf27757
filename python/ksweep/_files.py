"""Model files and experiment files."""

import json
import os
import warnings
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

from . import _results
from ._estimators import KNNClassifier, KNNRegressor
from ._native import Model
from ._runner import Runner
from ._target import classes_of_file


def load(path: str | os.PathLike[str]) -> KNNClassifier | KNNRegressor:
    """Open a model file, or the one in a report's folder, as a fitted estimator with the model's settings."""
    with Runner() as runner:
        return _estimator(Model.load(path, runner))


class Outcome:
    """A finished run of an experiment file.

    Attributes
    ----------
    results : dict
        results.json.
    model : KNNClassifier or KNNRegressor
        The final model, fitted.
    """

    def __init__(self, model: Model) -> None:
        self.results: dict[str, Any] = json.loads(model.results())
        self.model = _estimator(model)

    def report(self, folder: str | os.PathLike[str]) -> Path:
        """Write the files that the command line writes, and return the path of report.html."""
        return self.model.report(folder)

    def __repr__(self) -> str:
        return f"<Outcome of {self.results['name']!r}: {self.model.best_params_}, {self.model.estimate_}>"

    def _repr_html_(self) -> str:
        return _results.html(self.results["name"], self.model._verdict, self.model.findings_, self.model._charts())


def run(
    experiment: str | os.PathLike[str],
    *,
    data: str | os.PathLike[str] | None = None,
    set: str | Iterable[str] = (),
    n_jobs: int | None = None,
    verbose: bool | None = None,
) -> Outcome:
    """Run an experiment file. Nothing is written until `report` is called. Findings are raised as warnings.

    `data` and `set` are the command line's `--data` and `--set`, as in `set=["search.k=9"]`.
    """
    assignments = [set] if isinstance(set, str) else list(set)
    with Runner(n_jobs, verbose) as runner:
        outcome = Outcome(Model.run(experiment, None if data is None else os.fspath(data), assignments, runner))
    # Here the fix is a line of the experiment, and no parameter.
    found = outcome.results["findings"]
    outcome.model.findings_ = [f"{it['code']}: {it['message']} {it['advice']} Set {it['fix']}" for it in found]
    for finding in outcome.model.findings_:
        warnings.warn(finding, _results.FindingWarning, stacklevel=2)
    return outcome


def _estimator(model: Model) -> KNNClassifier | KNNRegressor:
    about = json.loads(model.describe())
    names, positive = about["columns"], about["positive"]
    classes = [classes_of_file(it["classes"], it["strings"]) for it in about["targets"] if it["classes"]]
    estimator: KNNClassifier | KNNRegressor = KNNRegressor()
    if classes:
        labels = classes[0].tolist()
        costs = _costs(labels, about["costs"], about["pair_costs"]) or None
        estimator = KNNClassifier(
            vote_ties="nearest", positive=None if positive is None else labels[positive], costs=costs
        )
    numbered = [f"x{j}" for j in range(len(names))]
    named = sorted(names) != sorted(numbered)
    estimator._adopt(model, None, names if named else numbered, named, classes)
    known = {field.name for field in fields(estimator)}
    settings = {name: value for name, value in estimator.best_params_.items() if name in known}
    estimator.set_params(cyclic=about["cyclic"] or None, location=about["location"], **settings)
    estimator.set_params(text=about["text"] or None, series=about["series"] or None)
    return estimator


def _costs(labels: list[Any], by_class: list[float], pairs: list[dict[str, Any]]) -> dict[Any, Any]:
    costs: dict[Any, Any] = dict(zip(labels, by_class, strict=False))
    for pair in pairs:
        actual = labels[pair["actual"]]
        if not isinstance(costs[actual], dict):
            costs[actual] = {label: costs[actual] for label in labels if label != actual}
        costs[actual][labels[pair["predicted"]]] = pair["cost"]
    return costs
