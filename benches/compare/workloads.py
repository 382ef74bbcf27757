"""The jobs that are timed. All data is generated, but for scikit-learn's digits and Debian's Fashion-MNIST."""

import gzip
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.datasets import load_digits

Array = NDArray[np.float64]
FASHION = Path("/usr/share/datasets/fashion-mnist")


@dataclass(frozen=True)
class Workload:
    """K runs from 1 to `k`, with uniform and distance weights. The target is the column `y`."""

    make: Callable[[], pd.DataFrame]
    is_regression: bool = False
    folds: int = 10  # 0 for leave-one-out
    repeats: int = 1
    k: int = 50
    scaling: str = "z-score"
    distance: str = "euclidean"


def cloud(rows: int, columns: int, directions: int = 0) -> Array:
    """Noise in every column, or a few directions of variation with a little noise on top."""
    random = np.random.default_rng(columns)
    if not directions:
        return random.normal(size=(rows, columns))
    mixed = random.normal(size=(rows, directions)) @ random.normal(size=(directions, columns))
    return mixed + 0.1 * random.normal(size=(rows, columns))


def labelled(points: Array, classes: int = 2) -> pd.DataFrame:
    """The target follows the first three columns, with noise. 0 classes gives a number."""
    random = np.random.default_rng(classes)
    leading = np.tanh(points[:, :3] / points[:, :3].std(axis=0))
    scores = leading @ random.normal(size=(3, max(classes, 1))) + 0.3 * random.normal(
        size=(len(points), max(classes, 1))
    )
    target = scores.argmax(axis=1) if classes else scores[:, 0].round(4)
    return pd.concat([pd.DataFrame(points.round(4)).add_prefix("x"), pd.Series(target, name="y")], axis=1)


def embeddings(rows: int, columns: int) -> pd.DataFrame:
    """Fifty loose clusters, with no direction that stands out."""
    random = np.random.default_rng(rows)
    return labelled(cloud(rows, columns) + 0.5 * random.normal(size=(50, columns))[random.integers(50, size=rows)])


def mixed() -> pd.DataFrame:
    """Six numbers, a tenth of them missing, and categories of 3, 8 and 40 values."""
    random = np.random.default_rng(3)
    table = labelled(cloud(20_000, 6))
    numbers = table.columns[:6]
    table[numbers] = table[numbers].mask(random.random((len(table), 6)) < 0.1)
    return table.assign(**{f"c{n}": [f"v{i}" for i in random.integers(n, size=len(table))] for n in (3, 8, 40)})


def digits() -> pd.DataFrame:
    points, target = load_digits(return_X_y=True)
    return pd.concat([pd.DataFrame(points.astype(int)).add_prefix("x"), pd.Series(target, name="y")], axis=1)


def fashion(part: str) -> pd.DataFrame:
    pixels = np.frombuffer(gzip.decompress((FASHION / f"{part}-images-idx3-ubyte.gz").read_bytes())[16:], np.uint8)
    labels = np.frombuffer(gzip.decompress((FASHION / f"{part}-labels-idx1-ubyte.gz").read_bytes())[8:], np.uint8)
    return pd.concat([pd.DataFrame(pixels.reshape(-1, 784)).add_prefix("x"), pd.Series(labels, name="y")], axis=1)


USUAL = {
    "digits": Workload(digits, repeats=5),
    "16-columns": Workload(lambda: labelled(cloud(20_000, 16, 8), 26)),
    "manhattan": Workload(lambda: labelled(cloud(20_000, 10, 6)), distance="manhattan"),
    "leave-one-out": Workload(lambda: labelled(cloud(20_000, 10, 6)), folds=0),
    "regression": Workload(lambda: labelled(cloud(50_000, 9, 5), 0), is_regression=True),
    "equal-rows": Workload(lambda: labelled(np.round(8 * cloud(250_000, 3)))),
    "million": Workload(lambda: labelled(cloud(1_000_000, 6, 4), 0), is_regression=True, folds=5),
}
if FASHION.exists():
    USUAL["fashion-manhattan"] = Workload(lambda: fashion("t10k"), folds=5, distance="manhattan")
    USUAL["fashion"] = Workload(lambda: fashion("train"), folds=5)

AWKWARD = {
    "noise-20": Workload(lambda: labelled(cloud(20_000, 20))),
    "noise-50": Workload(lambda: labelled(cloud(20_000, 50))),
    "embeddings-256": Workload(lambda: embeddings(20_000, 256)),
    "embeddings-1024": Workload(lambda: embeddings(10_000, 1024)),
    "cosine-16": Workload(lambda: labelled(cloud(20_000, 16, 8)), distance="cosine"),
    "cosine-384": Workload(lambda: embeddings(10_000, 384), distance="cosine", scaling="none"),
    "cosine-384-scaled": Workload(lambda: embeddings(10_000, 384), distance="cosine"),
    "chebyshev": Workload(lambda: labelled(cloud(20_000, 12)), distance="chebyshev"),
    "minkowski": Workload(lambda: labelled(cloud(20_000, 12, 6)), distance="minkowski:3"),
    "zeros-and-ones": Workload(lambda: labelled((cloud(20_000, 40) > 0.8).astype(np.float64))),
    "mixed-missing": Workload(mixed),
    "outliers": Workload(lambda: labelled(np.random.default_rng(4).standard_cauchy((20_000, 20)))),
    "heavy-tails": Workload(lambda: labelled(np.floor(np.exp(1 + 1.5 * cloud(20_000, 12))))),
    "k-500": Workload(lambda: labelled(cloud(20_000, 8)), k=500),
    "200-classes": Workload(lambda: labelled(cloud(20_000, 8), 200)),
}
