"""Other ways to do the same job.

The expert's script searches once in each fold, at the largest K, on whichever engine wins a trial, and scores
every K with array arithmetic. It is favoured: imports and the trial are not timed, it uses 32-bit floats, it
ignores ties, and for leave-one-out it scales only once.
"""

import importlib.util
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import faiss
import numpy as np
import pandas as pd
import sklearn.neighbors
from numpy.typing import NDArray
from pykdtree.kdtree import KDTree
from scipy.spatial import cKDTree
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from workloads import Workload

Array = NDArray[Any]
# Training rows in, and a function from queries and K to distances and rows out.
Engine = Callable[[Array], Callable[[Array, int], tuple[Array, Array]]]
POWERS = {"euclidean": 2.0, "cosine": 2.0, "manhattan": 1.0, "chebyshev": np.inf, "minkowski:3": 3.0}


def engines(power: float, columns: int) -> dict[str, Engine]:
    def with_faiss(known: Array) -> Callable[[Array, int], tuple[Array, Array]]:
        kinds = {2.0: faiss.METRIC_L2, 1.0: faiss.METRIC_L1, np.inf: faiss.METRIC_Linf}
        index = faiss.IndexFlat(columns, kinds[power])
        index.add(known)

        def search(asked: Array, k: int) -> tuple[Array, Array]:
            distances, rows = index.search(asked, k)
            return np.sqrt(distances.clip(0)) if power == 2 else distances, rows

        return search

    def with_scipy(known: Array) -> Callable[[Array, int], tuple[Array, Array]]:
        tree = cKDTree(known, balanced_tree=False)
        return lambda asked, k: tree.query(asked, k, p=power, workers=-1)

    def brute(module: Any) -> Engine:
        name = {2.0: "euclidean", 1.0: "manhattan", np.inf: "chebyshev"}[power]
        return lambda known: module.NearestNeighbors(algorithm="brute", metric=name).fit(known).kneighbors

    found: dict[str, Engine] = {}
    if power != 3:
        found |= {"faiss": with_faiss, "scikit-learn": brute(sklearn.neighbors)}
        if importlib.util.find_spec("sklearnex"):
            found["oneDAL"] = brute(importlib.import_module("sklearnex.neighbors"))
    if columns <= 32:
        found["SciPy"] = with_scipy
        if power == 2:
            found["pykdtree"] = lambda known: KDTree(known).query
    return found


def read(work: Workload, path: Path) -> tuple[Array, int, Array]:
    """The features, how many of them are numbers and not 0/1 columns of categories, and the target."""
    table = pd.read_csv(path, engine="pyarrow")
    target = table.pop("y")
    numbers = table.select_dtypes("number").shape[1]
    encoded = table if numbers == table.shape[1] else pd.get_dummies(table)
    truth = target.to_numpy(float) if work.is_regression else pd.factorize(target)[0]
    return np.ascontiguousarray(encoded.to_numpy(np.float32)), numbers, truth


def prepared(work: Workload, known: Array, asked: Array, numbers: int, has_missing: bool) -> tuple[Array, Array]:
    if has_missing:
        medians = np.nanmedian(known, axis=0)
        known, asked = (np.where(np.isnan(rows), medians, rows) for rows in (known, asked))
    if work.scaling == "z-score":
        centres, spreads = known.mean(axis=0), known.std(axis=0)
        centres[numbers:], spreads[numbers:], spreads[spreads == 0] = 0, 1, 1
        known, asked = (known - centres) / spreads, (asked - centres) / spreads
    if work.distance == "cosine":
        known, asked = (rows / np.linalg.norm(rows, axis=1, keepdims=True) for rows in (known, asked))
    return known, asked


def losses(work: Workload, distances: Array, targets: Array, truth: Array, classes: int) -> Array:
    """The summed loss for each weighting and K."""
    sums = np.zeros((2, work.k))
    for weighting, weights in enumerate((np.ones_like(distances), 1 / distances.clip(1e-12))):
        if work.is_regression:
            means = np.cumsum(weights * targets, axis=1) / np.cumsum(weights, axis=1)
            sums[weighting] = np.abs(means - truth[:, None]).sum(axis=0)
            continue
        votes, offsets = np.zeros(len(truth) * classes), np.arange(len(truth)) * classes
        leaders, leads = np.zeros(len(truth), int), np.zeros(len(truth))
        for k, (labels, added) in enumerate(zip(targets.T.copy(), weights.T.copy(), strict=True)):
            counts = votes[offsets + labels] + added
            votes[offsets + labels] = counts
            leaders, leads = np.where(counts > leads, labels, leaders), np.maximum(counts, leads)
            sums[weighting, k] = np.count_nonzero(leaders != truth)
    return sums


def fastest_engine(work: Workload, path: Path) -> tuple[str, Engine]:
    features, numbers, _ = read(work, path)
    tried = features[:: max(len(features) // 1000, 1)]
    known, asked = prepared(work, features, tried, numbers, bool(np.isnan(features).any()))

    def cost(engine: Engine) -> float:
        start = time.perf_counter()
        search = engine(known)
        built = time.perf_counter()
        search(asked, work.k)
        return (built - start) * max(work.folds, 1) + (time.perf_counter() - built) * len(known) / len(asked)

    return min(engines(POWERS[work.distance], features.shape[1]).items(), key=lambda entry: cost(entry[1]))


def expert(work: Workload, path: Path, engine: Engine) -> float:
    """Does the whole job, and returns the lowest loss."""
    features, numbers, truth = read(work, path)
    classes, has_missing = 0 if work.is_regression else truth.max() + 1, bool(np.isnan(features).any())
    random, total = np.random.default_rng(0), np.zeros((2, work.k))
    # In leave-one-out, each row's first neighbour is taken to be itself.
    skipped = int(work.folds == 0)
    for _ in range(work.repeats):
        fold_of = random.permutation(len(truth)) % max(work.folds, 1)
        for fold in range(max(work.folds, 1)):
            is_asked = fold_of == fold
            is_known = is_asked if skipped else ~is_asked
            known, asked = prepared(work, features[is_known], features[is_asked], numbers, has_missing)
            distances, rows = engine(known)(asked, work.k + skipped)
            distances = distances**2 if work.distance == "cosine" else distances
            total += losses(work, distances[:, skipped:], truth[is_known][rows[:, skipped:]], truth[is_asked], classes)
    return float(total.min() / len(truth) / work.repeats)


def grid_search_seconds(work: Workload, path: Path) -> float:
    """GridSearchCV on all cores, timed on two values of K and one repeat, and scaled up to the whole job."""
    features, _, truth = read(work, path)
    model = sklearn.neighbors.KNeighborsRegressor if work.is_regression else sklearn.neighbors.KNeighborsClassifier
    pipeline = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), model(metric=work.distance))
    step = pipeline.steps[-1][0]
    grid = {f"{step}__n_neighbors": [work.k // 4, 3 * work.k // 4], f"{step}__weights": ["uniform", "distance"]}
    search = GridSearchCV(pipeline, grid, cv=KFold(work.folds, shuffle=True, random_state=0), n_jobs=-1, refit=False)
    # The first fit starts the worker processes.
    search.fit(features[:500], truth[:500])
    start = time.perf_counter()
    search.fit(features, truth)
    return (time.perf_counter() - start) * work.k / 2 * work.repeats
