"""Time the installed Python package beside scikit-learn, on generated data.

    python benches/python/speed.py [tune] [fit] [row] [methods]

scikit-learn has its defaults, under which most of its work takes one core, so processor time is given beside wall time.
"""

import statistics
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import ksweep
import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

K = 11
WEIGHTS = ["uniform", "distance"]


def generate(rows: int, columns: int, seed: int = 0) -> tuple[Any, Any]:
    """Three classes that overlap."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, columns))
    return X, (X[:, :3] + 0.5 * random.normal(size=(rows, 3))).argmax(axis=1)


def pipeline() -> Any:
    return make_pipeline(StandardScaler(), KNeighborsClassifier(K))


def timed(work: Callable[[], object]) -> Any:
    """The median wall time and the mean processor time, over as many calls as take a second."""
    walls, start, end = list[float](), time.process_time(), time.perf_counter() + 1
    while time.perf_counter() < end:
        before = time.perf_counter()
        work()
        walls.append(time.perf_counter() - before)
    return np.array([statistics.median(walls), (time.process_time() - start) / len(walls)])


def written(seconds: float) -> str:
    unit, size = ("s", 1) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{float(f'{seconds / size:.3g}'):g} {unit}"


def show(label: str, ours: Any, theirs: Any) -> None:
    cells = [f"{written(wall)} ({written(processor)})" for wall, processor in (ours, theirs)]
    print(f"| {label} | {' | '.join(cells)} | {theirs[0] / ours[0]:.1f}x ({theirs[1] / ours[1]:.1f}x) |", flush=True)


def tune() -> None:
    """K from 1 to 50 with two weightings, on the same 10 folds. GridSearchCV runs 2 of the 100, and is scaled by 50."""
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    grid = {"kneighborsclassifier__n_neighbors": [25], "kneighborsclassifier__weights": WEIGHTS}
    for rows, columns in [(1_000, 10), (20_000, 3), (10_000, 10), (10_000, 50)]:
        X, y = generate(rows, columns)
        ours = ksweep.KNNClassifier(range(1, 51), weights=WEIGHTS, cv=folds, verbose=False)
        theirs = GridSearchCV(pipeline(), grid, cv=folds, refit=False)
        times = timed(partial(ours.fit, X, y)), 50 * timed(partial(theirs.fit, X, y))
        scores = ours.cv_results_["mean_test_score"][[24, 74]] if ours.cv_results_ else []
        assert np.allclose(scores, theirs.cv_results_["mean_test_score"])
        show(f"Tune, {rows:,} x {columns}", *times)


def fit_and_predict(model: Any, X: Any, y: Any, new: Any, answers: list[Any]) -> None:
    answers[:] = [model.fit(X, y).predict(new)]


def fit() -> None:
    """One K: fit, then predict a fifth as many new rows, or at most 10,000."""
    for rows, columns in [(1_000, 3), (1_000, 10), (10_000, 10), (10_000, 50), (100_000, 10), (1_000_000, 5)]:
        (X, y), (new, _) = generate(rows, columns), generate(min(rows // 5, 10_000), columns, seed=1)
        ours, theirs = list[Any](), list[Any]()
        model = ksweep.KNNClassifier(K, verbose=False)
        times = [
            timed(partial(fit_and_predict, one, X, y, new, to)) for one, to in [(model, ours), (pipeline(), theirs)]
        ]
        assert np.array_equal(ours, theirs)
        show(f"Fit and predict, {rows:,} x {columns}", *times)


def row() -> None:
    """One new row, again and again."""
    for rows, columns, form in [
        (1_000, 10, "array"),
        (100_000, 10, "array"),
        (10_000, 50, "array"),
        (1_000, 10, "frame"),
    ]:
        X, y = generate(rows + 1, columns)
        X = pd.DataFrame(X).add_prefix("c") if form == "frame" else X
        models = [model.fit(X[1:], y[1:]) for model in (ksweep.KNNClassifier(K), pipeline())]
        show(f"One row as {form}, {rows:,} x {columns}", *(timed(partial(model.predict, X[:1])) for model in models))


def entries(rows: int, folder: str) -> dict[str, Callable[[], object]]:
    """On a frame of six numbers and a category, with a tenth as many new rows."""
    values, y = generate(rows + rows // 10, 7)
    frame = pd.DataFrame(values[:, :6]).add_prefix("c").assign(kind=np.where(values[:, 6] > 0, "new", "old"))
    X, new, y, new_y = frame[:rows], frame[rows:], y[:rows], y[rows:]
    model = ksweep.KNNClassifier(verbose=False).fit(X, y)
    return {
        "fit": lambda: ksweep.KNNClassifier(verbose=False).fit(X, y),
        "predict": lambda: model.predict(new),
        "predict_proba": lambda: model.predict_proba(new),
        "kneighbors": lambda: model.kneighbors(new),
        "transform": lambda: model.transform(new),
        "evaluate": lambda: model.evaluate(new, new_y),
        "save": lambda: model.save(f"{folder}/model.ksweep"),
        "load": lambda: ksweep.load(f"{folder}/model.ksweep"),
        "load, refit": lambda: ksweep.load(f"{folder}/model.ksweep").refit(new, new_y),
        "fit, report": lambda: ksweep.KNNClassifier(verbose=False).fit(X, y).report(f"{folder}/report"),
    }


def methods() -> None:
    """Each method alone, on a small, a usual and a tenfold table."""
    sizes, cells = (500, 20_000, 200_000), dict[str, list[str]]()
    for rows in sizes:
        with tempfile.TemporaryDirectory() as folder:
            for name, work in entries(rows, folder).items():
                cells.setdefault(name, []).append(written(timed(work)[0]))
    print(f"\n| Method | {' | '.join(f'{rows:,} rows' for rows in sizes)} |\n|---|---|---|---|")
    for name, times in cells.items():
        print(f"| {name} | {' | '.join(times)} |")


if __name__ == "__main__":
    warnings.simplefilter("ignore", ksweep.FindingWarning)
    print("| Work | ksweep | scikit-learn | Ratio |\n|---|---|---|---|")
    for part in sys.argv[1:] or ["tune", "fit", "row", "methods"]:
        {"tune": tune, "fit": fit, "row": row, "methods": methods}[part]()
