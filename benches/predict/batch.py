"""Time `ksweep predict` beside a scikit-learn pipeline on generated data, and for a single row.

    python benches/predict/batch.py target/release/ksweep [WORKLOAD...]

ksweep is timed as a whole process: it opens the model, builds its index, reads CSV and writes CSV.
The pipeline is fitted beforehand and uses all cores. It is timed from CSV to CSV, and on its `predict` alone.
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

K = 11
# Training rows, new rows, columns, and the number of directions in which the data really varies.
WORKLOADS = {
    "3-columns": (50_000, 200_000, 3, 3),
    "10-columns": (50_000, 50_000, 10, 10),
    "tenfold": (500_000, 100_000, 10, 5),
    "50-columns": (50_000, 20_000, 50, 50),
    "500-columns": (30_000, 10_000, 500, 40),
}
EXPERIMENT = f"""data = {{ path = "training.csv", target = "y" }}
split.test = 0
cv.folds = 0
search = {{ k = {K}, vote_ties = "first-label" }}
"""


def generate(folder: Path, rows: int, new_rows: int, columns: int, directions: int) -> pd.DataFrame:
    """Writes the training rows, the new rows and one new row, and returns the training rows."""
    random = np.random.default_rng(0)
    hidden = random.normal(size=(rows + new_rows, directions))
    points = hidden
    if directions < columns:
        points = hidden @ random.normal(size=(directions, columns)) / directions**0.5
        points += 0.2 * random.normal(size=points.shape)
    table = pd.DataFrame(points.round(4)).add_prefix("x")
    classes = np.array(["a", "b", "c"])[(hidden[:rows, :3] + 0.5 * random.normal(size=(rows, 3))).argmax(axis=1)]
    training = pd.concat([table[:rows], pd.Series(classes, name="y")], axis=1)
    training.to_csv(folder / "training.csv", index=False)
    table[rows:].to_csv(folder / "new.csv", index=False)
    table[-1:].to_csv(folder / "one.csv", index=False)
    return training


def seconds(work: Callable[[], object], repeats: int) -> list[tuple[float, float]]:
    """The time on the clock and on the processors, of each repeat."""

    def now() -> np.ndarray:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return np.array([time.perf_counter(), time.process_time() + children.ru_utime + children.ru_stime])

    times = []
    for _ in range(repeats):
        start = now()
        work()
        clock, processors = now() - start
        times.append((clock, processors))
    return times


def compare(ksweep: Path, name: str, folder: Path) -> str:
    """One line of the table."""
    rows, new_rows, columns, _ = WORKLOADS[name]
    training = generate(folder, *WORKLOADS[name])
    (folder / "case.toml").write_text(EXPERIMENT)
    subprocess.run([ksweep, "case.toml", "--out", "out", "--quiet"], cwd=folder, check=True)
    pipeline = make_pipeline(StandardScaler(), KNeighborsClassifier(K, n_jobs=-1))
    pipeline.fit(training.drop(columns="y"), training["y"])
    inner = []

    def ours(data: str) -> None:
        subprocess.run([ksweep, "predict", "out/model.ksweep", data, "--out", "ours.csv"], cwd=folder, check=True)

    def theirs() -> None:
        new, found = pd.read_csv(folder / "new.csv"), []
        inner.extend(seconds(lambda: found.append(pipeline.predict(new)), 1))
        pd.Series(found[0], name="prediction").to_csv(folder / "theirs.csv")

    one_row = statistics.median(clock for clock, _ in seconds(lambda: ours("one.csv"), 11))
    batch, peer = min(seconds(lambda: ours("new.csv"), 3)), min(seconds(theirs, 2))
    answers = [pd.read_csv(folder / file)["prediction"] for file in ("ours.csv", "theirs.csv")]
    if (answers[0] != answers[1]).mean() > 1e-4:
        sys.exit(f"{name}: the predictions differ")
    print(f"{name}: processor time {batch[1]:.2f} s, and {peer[1]:.2f} s for scikit-learn", file=sys.stderr)
    times = f"{batch[0]:.2f} s | {peer[0]:.2f} s | {min(inner)[0]:.2f} s | {peer[0] / batch[0]:.1f}x"
    return f"| {rows:,} x {columns} | {new_rows:,} | {times} | {1000 * one_row:.0f} ms |"


def main() -> None:
    print(f"{os.cpu_count()} cores, K = {K}\n")
    print("| Model | New rows | ksweep | scikit-learn | Its `predict` alone | Ratio | ksweep, one row |")
    print("|---|---|---|---|---|---|---|")
    for name in sys.argv[2:] or WORKLOADS:
        with tempfile.TemporaryDirectory() as folder:
            print(compare(Path(sys.argv[1]).resolve(), name, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
