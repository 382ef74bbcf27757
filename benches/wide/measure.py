"""Compare the wide search with tree models, on unseen rows.

    pip install catboost lightgbm pandas scikit-learn
    python benches/wide/measure.py BINARY [--rows N] [--set KEY=VALUE] [FILE.csv:TARGET:TASK ...]

Without files it uses generated data and two sets that come with scikit-learn.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier, CatBoostRegressor
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import datasets, ensemble, metrics
from sklearn.compose import TransformedTargetRegressor

CLASSES, VALUES = "classification", "regression"
MOST_UNSEEN = 3000


def timed(job: Callable[[], list[float]]) -> list[float]:
    """The job's losses, and then its processor time, with that of its subprocesses."""
    before = sum(os.times()[:4])
    return [*job(), sum(os.times()[:4]) - before]


def ksweep_losses(command: list[str], rows: pd.DataFrame, seen: int, task: str) -> list[float]:
    names = ["mae"] if task == VALUES else ["error", "log-loss"]
    with tempfile.TemporaryDirectory() as folder:
        rows[:seen].to_csv(Path(folder, "seen.csv"), index=False)
        rows[seen:].to_csv(Path(folder, "unseen.csv"), index=False)
        Path(folder, "wide.toml").write_text(
            f'data = {{ path = "seen.csv", target = "y", task = "{task}" }}\n'
            f'split.path = "unseen.csv"\nsearch.preset = "wide"\nevaluate.metrics = {names}\n'
        )
        options = [f"{folder}/wide.toml", "--out", f"{folder}/out", "--json", "--quiet", "--scores-only"]
        scores = json.loads(subprocess.check_output(command + options))["test"]["metrics"]
    return [scores[name] for name in names]


def model_losses(model: Any, x: pd.DataFrame, y: Any, seen: int, task: str) -> list[float]:
    model.fit(x[:seen], y[:seen])
    if task == VALUES:
        return [metrics.mean_absolute_error(y[seen:], model.predict(x[seen:]))]
    probabilities = pd.DataFrame(model.predict_proba(x[seen:]), columns=model.classes_)
    of_truth = probabilities.mul(pd.get_dummies(y[seen:], dtype=float), fill_value=0).sum(axis=1)
    return [(probabilities.idxmax(axis=1) != y[seen:]).mean(), -np.log(of_truth.clip(np.finfo(float).eps)).mean()]


def tree_losses(rows: pd.DataFrame, seen: int, task: str, is_positive: bool) -> list[list[float]]:
    """For each tree model, of which the first is a default CatBoost."""
    x, y = rows.drop(columns="y").set_axis([f"x{j}" for j in range(rows.shape[1] - 1)], axis=1), rows["y"].to_numpy()
    texts = tuple(x.select_dtypes(exclude="number"))
    x = x.fillna(dict.fromkeys(texts, "missing")).astype(dict.fromkeys(texts, "category"))
    catboost, lightgbm, forest = {
        CLASSES: (CatBoostClassifier, LGBMClassifier, ensemble.RandomForestClassifier),
        VALUES: (CatBoostRegressor, LGBMRegressor, partial(ensemble.RandomForestRegressor, max_features=0.4)),
    }[task]
    catboost = partial(catboost, cat_features=texts, thread_count=1, verbose=0, allow_writing_files=False)
    models = [(catboost(), x), (lightgbm(n_jobs=1, verbose=-1), x), (forest(200, random_state=0), pd.get_dummies(x))]
    if task == VALUES:
        models.append((catboost(loss_function="MAE"), x))
        if is_positive:
            models.append((TransformedTargetRegressor(catboost(), func=np.log, inverse_func=np.exp), x))
    return [timed(partial(model_losses, model, columns, y, seen, task)) for model, columns in models]


def ratios(command: list[str], rows: pd.DataFrame, task: str, most_seen: int) -> dict[str, float]:
    seen, seeds = min(most_seen, len(rows) * 2 // 3), range(2 if most_seen <= 1000 else 1)
    draws = [rows.dropna(subset="y").sample(frac=1, random_state=seed)[: seen + MOST_UNSEEN] for seed in seeds]
    ours = np.mean([timed(partial(ksweep_losses, command, draw, seen, task)) for draw in draws], axis=0)
    is_positive = task == VALUES and rows["y"].min() > 0
    trees = np.mean([tree_losses(draw, seen, task, is_positive) for draw in draws], axis=0)
    losses = zip(["loss", "log loss"], ours[:-1] / trees.min(axis=0)[:-1], strict=False)
    return dict(losses) | {"time": ours[-1] / trees[0, -1]}


def built_in_sets() -> dict[str, tuple[pd.DataFrame, str]]:
    sets = {
        "breast cancer": (datasets.load_breast_cancer(return_X_y=True), CLASSES),
        "diabetes": (datasets.load_diabetes(return_X_y=True), VALUES),
        "Friedman 1": (datasets.make_friedman1(11_000, 20, noise=1, random_state=0), VALUES),
        "moons": (datasets.make_moons(11_000, noise=0.3, random_state=0), CLASSES),
    }
    return {name: (pd.DataFrame(x).add_prefix("x").assign(y=y), task) for name, ((x, y), task) in sets.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("files", nargs="*")
    parser.add_argument("--rows", type=int, default=1000, help="the most rows to learn from")
    parser.add_argument("--set", action="append", default=[], help="a key of the experiment")
    options = parser.parse_intermixed_args()
    command = [options.binary, *(f"--set={key}" for key in options.set)]
    named = [file.rsplit(":", 2) for file in options.files]
    sets = {Path(path).stem: (pd.read_csv(path).rename(columns={y: "y"}), task) for path, y, task in named}
    sets = sets or built_in_sets()
    by_set = {name: ratios(command, rows, task, options.rows) for name, (rows, task) in sets.items()}
    table = pd.DataFrame(by_set).T
    table.loc["geometric mean"] = table.apply(lambda column: statistics.geometric_mean(column.dropna()))
    print(table.round(2).to_string(na_rep=""))


if __name__ == "__main__":
    main()
