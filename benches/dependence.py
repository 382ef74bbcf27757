"""How often the dependence check finds dependent rows, and how often it takes independent ones for such.

    python benches/dependence.py target/release/ksweep [DRAWS]

Every table is generated. It needs NumPy and pandas, and prints Markdown.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import NDArray

ROWS = 1000
Floats = NDArray[np.float64]
Maker = Callable[[Generator], pd.DataFrame]


def table(features: Floats, target: Floats) -> pd.DataFrame:
    return pd.DataFrame(features).add_prefix("x").assign(y=target).round(5)


def classified(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(y=np.where(rows.y > 0, "high", "low"))


def shuffled(rows: pd.DataFrame, random: Generator) -> pd.DataFrame:
    return rows.iloc[random.permutation(len(rows))]


def dates(days: Floats) -> list[str]:
    return [str(np.datetime64("2020-01-01") + int(day)) for day in days]


def independent(random: Generator, noise: float = 1.0) -> pd.DataFrame:
    x = random.normal(size=(ROWS, 4))
    return table(x, 2 * x[:, 0] + x[:, 1] + noise * random.normal(size=ROWS))


def curve(random: Generator) -> pd.DataFrame:
    x = np.sort(random.normal(size=(ROWS, 1)), axis=0)
    return table(x, np.sin(4 * x[:, 0]) + 0.02 * random.normal(size=ROWS))


def sorted_in_pieces(random: Generator) -> pd.DataFrame:
    rows = independent(random, 0.1)
    return pd.concat([rows.iloc[start : start + ROWS // 4].sort_values("y") for start in range(0, ROWS, ROWS // 4)])


def coarse(random: Generator) -> pd.DataFrame:
    x = random.integers(0, 4, size=(ROWS, 5)).astype(float)
    return table(x, x.sum(axis=1) + 0.2 * random.normal(size=ROWS))


def harmless_columns(random: Generator) -> pd.DataFrame:
    rows = independent(random, 0.3)
    return rows.assign(
        shop_id=random.integers(0, 60, ROWS),
        date=dates(random.uniform(0, 700, ROWS)),
        band_id=pd.qcut(rows.y, 25, labels=False),
        joined=dates(3000 * rows.x0.to_numpy()),
    )


def slow_trend(random: Generator) -> pd.DataFrame:
    rows, years = independent(random), np.sort(random.uniform(2000, 2020, ROWS))
    return rows.assign(year=years.round(3), y=rows.y + (years - 2000) / 4)


def subjects(random: Generator, count: int, effect: float, spread: float = 0.3) -> pd.DataFrame:
    """Each subject's features lie together, and its target is off by its own `effect`, beside a noise of 1."""
    who = np.sort(np.arange(ROWS) % count)
    x = random.normal(size=(count, 6))[who] + spread * random.normal(size=(ROWS, 6))
    y = x[:, 0] + effect * random.normal(size=count)[who] + random.normal(size=ROWS)
    return table(x, y).assign(subject_id=7 * who)


def copies(random: Generator, fraction: float, jitter: float) -> pd.DataFrame:
    rows = independent(random).to_numpy()
    again = int(fraction * ROWS)
    rows[-again:] = rows[:again] + jitter * random.normal(size=(again, 5))
    return shuffled(table(rows[:, :-1], rows[:, -1]), random)


def series(random: Generator, memory: int) -> pd.DataFrame:
    """Features and a disturbance that each drift over so many days."""
    steps = pd.DataFrame(random.normal(size=(ROWS + memory, 5)))
    drift = steps.rolling(memory).sum().to_numpy()[memory:] / np.sqrt(memory)
    rows = table(drift[:, :4], drift[:, 0] + drift[:, 4] + 0.3 * random.normal(size=ROWS))
    return rows.assign(date=dates(np.arange(ROWS, dtype=float)))


def sites(random: Generator) -> pd.DataFrame:
    rows = subjects(random, 50, 1.5)
    places = random.uniform([45, 5], [48, 9], (50, 2))[rows.subject_id // 7] + 0.002 * random.normal(size=(ROWS, 2))
    return shuffled(rows[["y"]].assign(lat=places[:, 0], lon=places[:, 1], x=random.normal(size=ROWS)), random)


INDEPENDENT: dict[str, Maker] = {
    "In random order": independent,
    "Sorted by the target": lambda random: independent(random, 0.1).sort_values("y"),
    "Sorted by the target, in four pieces": sorted_in_pieces,
    "Sorted by class, then by a feature": lambda random: classified(independent(random)).sort_values(["y", "x0"]),
    "A curve, sorted by its one feature": curve,
    "Coarse features": coarse,
    "With ids and dates that are random, or follow a feature or the target": harmless_columns,
    "A slow trend in a year that is a feature": slow_trend,
}
DEPENDENT: dict[str, Maker] = {
    "100 subjects with an id, effect 1": lambda random: shuffled(subjects(random, 100, 1), random),
    "100 subjects with an id, effect 0.5": lambda random: shuffled(subjects(random, 100, 0.5), random),
    "100 subjects in runs, effect 1": lambda random: subjects(random, 100, 1).drop(columns="subject_id"),
    "100 subjects in runs, two classes": lambda random: classified(subjects(random, 100, 2)).drop(columns="subject_id"),
    "8 subjects in runs, effect 3": lambda random: subjects(random, 8, 3).drop(columns="subject_id"),
    "20% copies": lambda random: copies(random, 0.2, 0),
    "20% near copies": lambda random: copies(random, 0.2, 0.001),
    "Daily rows that drift over 30 days": lambda random: shuffled(series(random, 30), random),
    "Daily rows that drift over 10 days": lambda random: shuffled(series(random, 10), random),
    "50 sites, effect 1.5": sites,
}


def outcome(binary: str, rows: pd.DataFrame) -> tuple[bool, bool]:
    """Whether the split is no longer random, and whether the verdict has an estimate for any other kind of row."""
    with tempfile.TemporaryDirectory() as folder:
        rows.to_csv(Path(folder, "data.csv"), index=False)
        experiment = Path(folder, "run.toml")
        experiment.write_text('data = { path = "data.csv", target = "y" }\nevaluate.baselines = false\n')
        command = [binary, str(experiment), "--json", "--quiet", "--out", f"{folder}/out"]
        results = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    is_followed = results["estimate"]["applies_to"] != "random"
    return is_followed, not is_followed and bool(results["other_estimates"])


def main() -> None:
    binary, draws = sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 100
    for title, makers in [("Independent rows", INDEPENDENT), ("Dependent rows", DEPENDENT)]:
        print(f"\n| {title} | Split changed | Only another estimate |\n|---|--:|--:|")
        for name, make in makers.items():
            outcomes = [outcome(binary, make(np.random.default_rng(seed))) for seed in range(draws)]
            changed, beside = np.mean(outcomes, axis=0)
            print(f"| {name} | {changed:.0%} | {beside:.0%} |", flush=True)


if __name__ == "__main__":
    main()
