"""Time the tuning of a text and of a series beside scikit-learn and dtaidistance, and check that the scores agree.

    pip install dtaidistance pandas pyarrow scikit-learn
    python benches/texts_and_series.py target/release/ksweep

The data is generated. Times are processor seconds, and ksweep's are those of its whole process.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from dtaidistance import dtw
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import Normalizer

WINDOWS = [0, 0.02, 0.05, 0.1, 0.2, 1]
FOLDS = 5
DRAW = np.random.default_rng(0)


def ksweep(table: pd.DataFrame, lines: str, *flags: str) -> tuple[Any, float, float]:
    """The results, the processor seconds, and the peak memory in MB."""
    with tempfile.TemporaryDirectory() as folder:
        table.to_parquet(Path(folder, "data.parquet"))
        Path(folder, "e.toml").write_text(f'data.path = "data.parquet"\ndata.target = "y"\n{lines}')
        command = [sys.argv[1], f"{folder}/e.toml", "--out", f"{folder}/out", "--quiet", *flags]
        _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
        assert status == 0
        results = json.loads(Path(folder, "out/results.json").read_text())
    return results, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def texts(rows: int) -> pd.DataFrame:
    """Twelve words each, drawn by Zipf's law. A quarter of them depend on the class."""
    syllables = [first + second for first in "bcdfghklmnprstvw" for second in "aeiou"]
    words = np.array(["".join(DRAW.choice(syllables, DRAW.integers(1, 4))) for _ in range(30_000)])
    frequencies = 1 / np.arange(1, len(words) + 1)
    y = DRAW.integers(0, 20, rows)
    drawn = DRAW.choice(len(words), (rows, 12), p=frequencies / frequencies.sum())
    drawn[:, :3] = (drawn[:, :3] + 500 * (y[:, None] + 1)) % len(words)
    return pd.DataFrame({"text": [" ".join(row) for row in words[drawn]], "y": y.astype(str)})


def series(rows: int, steps: int) -> pd.DataFrame:
    """Noisy waves of one of four frequencies, each at a pace that wanders."""
    y = DRAW.integers(0, 4, rows)
    pace = np.exp(DRAW.normal(0, 0.6 / steps**0.5, (rows, steps)).cumsum(axis=1)).cumsum(axis=1)
    values = np.sin(2 * np.pi * (y[:, None] + 3) * pace / steps) + DRAW.normal(0, 0.3, (rows, steps))
    return pd.DataFrame({"s": list(values), "y": y.astype(str)})


def report(name: str, ours: float, theirs: float) -> None:
    print(f"{name:32} ksweep {ours:6.2f} s   peer {theirs:7.2f} s   {theirs / ours:5.1f} times", flush=True)


def tune_text(rows: int) -> None:
    table = texts(rows).assign(fold=np.arange(rows) % FOLDS)
    start, hits = time.process_time(), 0
    for fold in range(FOLDS):
        known, asked = table[table.fold != fold], table[table.fold == fold]
        n_grams = TfidfVectorizer(sublinear_tf=True, analyzer="char_wb", ngram_range=(3, 5))
        tf_idf = make_pipeline(make_union(TfidfVectorizer(sublinear_tf=True), n_grams), Normalizer())
        index = NearestNeighbors(n_neighbors=50, metric="cosine").fit(tf_idf.fit_transform(known.text))
        nearest = index.kneighbors(tf_idf.transform(asked.text), return_distance=False)[:, 0]
        hits += (known.y.to_numpy()[nearest] == asked.y.to_numpy()).sum()
    theirs = time.process_time() - start
    lines = 'data.text = "text"\nsplit.test = 0\ncv.column = "fold"\nsearch.k = { from = 1, to = 50 }'
    results, ours, _ = ksweep(table, lines, "--scores-only")
    assert abs(results["candidates"][0]["cv"]["accuracy"]["score"] - hits / rows) < 1e-9
    report(f"{rows:,} texts", ours, theirs)


def tune_window(rows: int, steps: int) -> None:
    table = series(rows, steps)
    start, accuracies, y = time.process_time(), [], table.y.to_numpy()
    for window in WINDOWS:
        distances = dtw.distance_matrix_fast(np.stack(table.s), window=int(np.ceil(window * steps)) + 1, parallel=False)
        np.fill_diagonal(distances, np.inf)
        accuracies.append((y[distances.argmin(axis=1)] == y).mean())
    theirs = time.process_time() - start
    search = f"search = {{ k = {{ from = 1, to = 10 }}, window = {WINDOWS} }}"
    results, ours, _ = ksweep(
        table, f'data.series.s = "s"\nsplit.test = 0\ncv.folds = "loo"\n{search}', "--scores-only"
    )
    assert np.allclose([it["cv"]["accuracy"]["score"] for it in results["candidates"] if it["k"] == 1], accuracies)
    report(f"{rows:,} series of {steps} steps", ours, theirs)


if __name__ == "__main__":
    for rows in (3000, 30_000):
        tune_text(rows)
    for rows, steps in ((200, 400), (1000, 100)):
        tune_window(rows, steps)
    for preset in ("plain", "wide"):
        _, seconds, memory = ksweep(texts(100_000), f'data.text = "text"\ncv.folds = 5\nsearch.preset = "{preset}"')
        print(f"A whole {preset} run on 100,000 texts: {seconds:.0f} s and {memory:.0f} MB", flush=True)
