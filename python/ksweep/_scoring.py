"""scikit-learn's names for parameters and scores become ksweep's."""

from collections.abc import Mapping
from typing import Any

from sklearn.metrics import get_scorer
from sklearn.neighbors import VALID_METRICS

OF_ONE_CLASS = ("f1", "precision", "recall")
# The scorers that a metric of ksweep equals.
METRICS = {
    **{name: name for name in ("accuracy", "balanced_accuracy", "roc_auc", "average_precision", "r2", *OF_ONE_CLASS)},
    **{f"{name}_{mean}": f"{name}-{mean}" for name in OF_ONE_CLASS for mean in ("macro", "micro", "weighted")},
    "matthews_corrcoef": "mcc",
    "roc_auc_ovr": "roc-auc",
    "neg_log_loss": "log-loss",
    "neg_brier_score": "brier",
    "neg_mean_absolute_error": "mae",
    "neg_mean_absolute_percentage_error": "mape",
    "neg_mean_poisson_deviance": "poisson-deviance",
    "neg_mean_squared_error": "mse",
    "neg_median_absolute_error": "median-ae",
    "neg_root_mean_squared_error": "rmse",
}


def in_own_names(parameters: dict[str, Any], classes: int) -> tuple[dict[str, Any], Any]:
    """The parameters without scikit-learn's, and a scorer if only scikit-learn can compute `scoring`."""
    own = dict(parameters)
    if isinstance(own["metric"], str) and own["metric"] in VALID_METRICS["brute"]:
        name = own["metric"]
        raise ValueError(f"metric is {name!r}, but here it names the score\nhelp: write distance={name!r}")
    for theirs, ours in (("n_neighbors", "k"), ("class_weight", "class_weights")):
        _move(own.pop(theirs, None), theirs, own, ours)
    if isinstance(own.get("class_weights"), Mapping):
        # Weighting a class's votes predicts what a cost of that size does.
        _move(own["class_weights"], "a dict of class weights", own, "costs")
        own["class_weights"] = "costs"
    if isinstance(own.get("costs"), Mapping):
        own["costs"] = _nested(own["costs"])
    scoring = own.pop("scoring")
    if scoring is None:
        return own, None
    if own["metric"] is not None:
        raise ValueError("scoring and metric are both given\nhelp: leave out one of them")
    names = list(scoring) if isinstance(scoring, list | tuple) else [scoring]
    if classes > 2 and (binary := next((name for name in names if name in OF_ONE_CLASS), None)):
        raise ValueError(f"scoring is {binary!r}, but y has {classes} classes\nhelp: write '{binary}_macro'")
    # With more classes, scikit-learn's Brier score is twice ksweep's.
    if all(isinstance(name, str) and name in METRICS for name in names) and not (
        classes > 2 and "neg_brier_score" in names
    ):
        return own | {"metric": [METRICS[name] for name in names]}, None
    if not (isinstance(scoring, str) or callable(scoring)):
        raise ValueError(f"scoring is {scoring!r}\nhelp: give one scorer, or a list of names from {sorted(METRICS)}")
    return own, get_scorer(scoring)


def _move(value: Any, name: str, parameters: dict[str, Any], to: str) -> None:
    if value is not None:
        if parameters[to] is not None and repr(parameters[to]) != repr(value):
            raise ValueError(f"{name} and {to} are both given\nhelp: leave out one of them")
        parameters[to] = value


def _nested(costs: Mapping[Any, Any]) -> dict[Any, Any]:
    """A key (true, predicted) becomes a dict within a dict."""
    nested = {
        key: dict(cost) if isinstance(cost, Mapping) else cost
        for key, cost in costs.items()
        if not isinstance(key, tuple)
    }
    for key, cost in costs.items():
        if isinstance(key, tuple):
            if len(key) != 2 or not isinstance(nested.setdefault(key[0], {}), dict):
                raise ValueError(f"costs has {key!r}\nhelp: give a class one cost, or costs by (true, predicted)")
            nested[key[0]][key[1]] = cost
    return nested
