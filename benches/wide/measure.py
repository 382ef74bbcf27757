"""Measure the wide search: its loss on unseen rows, and its time.

    python benches/wide/measure.py BINARY loss [FILE.csv:TARGET:TASK ...]
    python benches/wide/measure.py BINARY time

Without files, `loss` uses generated data and the sets that come with scikit-learn.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

CLASSES, VALUES = "classification", "regression"
PEER_GRID = {"n_neighbors": [1, 2, 3, 5, 7, 10, 15, 21, 30, 40], "weights": ["uniform", "distance"], "p": [1, 2]}


def table(x: Any, y: Any) -> pd.DataFrame:
    return pd.DataFrame(x).add_prefix("x").assign(y=y)


def wide_search(binary: str, rows: pd.DataFrame, task: str, keys: str) -> Any:
    """The results for the target `y`, with these further lines in the experiment."""
    with tempfile.TemporaryDirectory() as folder:
        rows.to_csv(Path(folder, "rows.csv"), index=False)
        experiment = Path(folder, "wide.toml")
        data = f'data = {{ path = "rows.csv", target = "y", task = "{task}" }}'
        experiment.write_text(f'{data}\nsearch.preset = "wide"\n{keys}\n')
        command = [binary, str(experiment), "--out", f"{folder}/out", "--json", "--quiet", "--scores-only"]
        started, before = time.perf_counter(), os.times()
        results = json.loads(subprocess.check_output(command))
        used = sum(os.times()[2:4]) - sum(before[2:4])
        return results | {"seconds": time.perf_counter() - started, "cpu": used}


def both_losses(binary: str, rows: pd.DataFrame, task: str) -> tuple[float, float]:
    """Ours and GridSearchCV's, learning from the first 1,000 rows or the first half."""
    known = min(1000, len(rows) // 2)
    # Rounded down, so that the number of test rows is rounded up to all the others.
    share = (len(rows) - known) * 10**6 // len(rows) / 10**6
    results = wide_search(binary, rows, task, f"split = {{ test = {share}, shuffle = false }}")
    metrics = results["test"]["metrics"]
    x, y = pd.get_dummies(rows.drop(columns="y")), rows["y"]
    numbers = x.select_dtypes("number")
    x[numbers.columns] = (numbers - numbers[:known].mean()) / numbers[:known].std(ddof=0).replace(0, 1)
    if task == VALUES:
        peer = GridSearchCV(KNeighborsRegressor(), PEER_GRID, scoring="neg_mean_absolute_error")
        return metrics["mae"], -peer.fit(x[:known], y[:known]).score(x[known:], y[known:])
    peer = GridSearchCV(KNeighborsClassifier(), PEER_GRID).fit(x[:known], y[:known])
    return 1 - metrics["accuracy"], 1 - peer.score(x[known:], y[known:])


def measure_loss(binary: str, files: list[str]) -> None:
    named = [file.rsplit(":", 2) for file in files]
    sets = {path: (pd.read_csv(path).rename(columns={target: "y"}), task) for path, target, task in named} or {
        "breast cancer": (table(*datasets.load_breast_cancer(return_X_y=True)), CLASSES),
        "diabetes": (table(*datasets.load_diabetes(return_X_y=True)), VALUES),
        "Friedman 1": (table(*datasets.make_friedman1(3000, 20, noise=1, random_state=0)), VALUES),
        "moons": (table(*datasets.make_moons(3000, noise=0.3, random_state=0)), CLASSES),
    }
    ratios = []
    for name, (rows, task) in sets.items():
        draws = [rows.dropna().sample(frac=1, random_state=seed)[:3000] for seed in range(3)]
        ours, theirs = np.mean([both_losses(binary, draw, task) for draw in draws], axis=0)
        ratios.append(ours / theirs)
        print(f"{name}: {ours:.4g} against {theirs:.4g}, ratio {ratios[-1]:.2f}", flush=True)
    print(f"geometric mean {statistics.geometric_mean(ratios):.3f}, worst {max(ratios):.3f}")


def measure_time(binary: str) -> None:
    for count in (1000, 50_000):
        values = table(*datasets.make_friedman1(count, 20, noise=1, random_state=0))
        mixed = values.assign(**{f"x{j}": "v" + (values[f"x{j}"] * 8).astype(int).astype(str) for j in range(3, 11)})
        classes = table(*datasets.make_classification(count, 20, n_informative=15, n_classes=3, random_state=0))
        cases = [("values", values, VALUES), ("values, 8 categories", mixed, VALUES), ("classes", classes, CLASSES)]
        for name, rows, task in cases:
            results = wide_search(binary, rows, task, "split.test = 0")
            print(f"{count} rows, {name}: {results['seconds']:.1f} s, {results['cpu']:.1f} s of CPU", flush=True)


if __name__ == "__main__":
    match sys.argv[1:]:
        case [program, "loss", *files]:
            measure_loss(program, files)
        case [program, "time"]:
            measure_time(program)
        case _:
            sys.exit(__doc__)
