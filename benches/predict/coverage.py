"""Measure how often the prediction interval covers the truth, and how often a row is flagged as far.

    python benches/predict/coverage.py target/release/ksweep

Each line is the mean over several runs with default settings, each judged on rows that its run never read.
"""

import io
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_diabetes, make_friedman1

LEVELS = (0.8, 0.9, 0.95)
NEW_ROWS = 2000
# The data, the rows that a run reads, its preset, and the number of runs.
CASES = [
    ("diabetes", 300, "plain", 20),
    ("friedman", 100, "plain", 20),
    ("friedman", 5000, "plain", 3),
    ("prices", 300, "plain", 20),
    ("prices", 5000, "plain", 3),
    ("prices", 1000, "wide", 5),
]


def table(name: str, rows: int, seed: int) -> pd.DataFrame:
    """Rows in random order. `diabetes` is real (Efron and others, 2004); the other two are generated."""
    if name == "diabetes":
        x, y = load_diabetes(return_X_y=True)
    elif name == "friedman":
        x, y = make_friedman1(rows, noise=1.0, random_state=seed)
    else:
        random = np.random.default_rng(seed)
        x = random.normal(size=(rows, 4))
        y = np.exp(5 + x @ [0.6, 0.3, 0.1, 0] + 0.3 * random.normal(size=rows))
    return pd.DataFrame(x).add_prefix("x").assign(y=y).sample(frac=1, random_state=seed, ignore_index=True)


def judge(ksweep: Path, folder: Path, data: pd.DataFrame, rows: int, preset: str) -> list[float]:
    """The coverage at each level; that at 0.9 in the lowest and highest quarter of predictions; the share flagged."""
    data[:rows].to_csv(folder / "data.csv", index=False)
    data[rows:].to_csv(folder / "new.csv", index=False)
    (folder / "case.toml").write_text(f'data = {{ path = "data.csv", target = "y" }}\nsearch.preset = "{preset}"')
    subprocess.run([ksweep, "case.toml", "--out", "out", "--quiet"], cwd=folder, check=True)
    truth, covered = data["y"][rows:].reset_index(drop=True), {}
    for level in LEVELS:
        command = [str(ksweep), "predict", "out/model.ksweep", "new.csv", f"--level={level}"]
        answers = pd.read_csv(io.BytesIO(subprocess.check_output(command, cwd=folder)))
        covered[level] = truth.between(answers["low"], answers["high"])
    place = answers["prediction"].rank(pct=True)
    parts = [*covered.values(), covered[0.9][place <= 0.25], covered[0.9][place > 0.75], answers["far"]]
    return [part.mean() for part in parts]


def main() -> None:
    ksweep = Path(sys.argv[1]).resolve()
    print("| Data | Rows | Preset | Runs | 80% | 90% | 95% | 90%, lowest quarter | 90%, highest quarter | Far |")
    print("|---" * 10 + "|")
    for name, rows, preset, runs in CASES:
        with tempfile.TemporaryDirectory() as folder:
            tables = (table(name, rows + NEW_ROWS, seed) for seed in range(runs))
            shares = np.mean([judge(ksweep, Path(folder), data, rows, preset) for data in tables], axis=0)
        print(f"| {name} | {rows:,} | {preset} | {runs} | {' | '.join(f'{s:.1%}' for s in shares)} |", flush=True)


if __name__ == "__main__":
    main()
