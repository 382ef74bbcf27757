"""Time ksweep beside other ways to choose K, and print Markdown tables.

    benches/compare/run [SUITE | WORKLOAD]...

Suites (default: all):
    usual     beside the expert's script
    awkward   the same, on shapes that are hard for trees, bounds or votes
    vectors   embeddings from CSV and from .npy, up to 200,000 rows
    loops     beside GridSearchCV, a linfa-nn loop and a smartcore loop
    growth    ksweep alone, as one thing at a time grows

ksweep is timed as a whole process, from CSV to results.json.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import peers
import pyarrow
import pyarrow.csv
from workloads import AWKWARD, USUAL, Workload, cloud, embeddings, labelled

EXPERIMENT = """data = {{ path = "data.csv", target = "y", task = "{task}" }}
split.test = 0
cv = {{ folds = {folds}, repeats = {work.repeats} }}
evaluate.metrics = ["{metric}"]
[search]
k = {{ from = 1, to = {work.k} }}
scaling = "{work.scaling}"
distance = "{work.distance}"
weights = ["uniform", "distance"]
"""


def quickest(job: Callable[[], float]) -> tuple[float, float]:
    """The least seconds of three runs, or of one if it is long, and what the job returned."""
    runs: list[tuple[float, float]] = []
    while len(runs) < 3 and sum(run[0] for run in runs) < 5:
        start = time.perf_counter()
        outcome = job()
        runs.append((time.perf_counter() - start, outcome))
    return min(runs)


def time_ksweep(binary: str, work: Workload, folder: Path, *flags: str) -> tuple[float, float]:
    """Seconds, and the lowest loss."""
    task, metric = ("regression", "mae") if work.is_regression else ("classification", "error")
    (folder / "job.toml").write_text(
        EXPERIMENT.format(work=work, task=task, metric=metric, folds=work.folds or '"loo"')
    )
    command = [binary, str(folder / "job.toml"), "--out", str(folder / "out"), "--scores-only", "--quiet", *flags]
    seconds, _ = quickest(lambda: subprocess.check_call(command))
    candidates = json.loads((folder / "out" / "results.json").read_text())["candidates"]
    return seconds, min(candidate["cv"][metric]["score"] for candidate in candidates)


def write_data(work: Workload, folder: Path) -> str:
    """Writes data.csv, and returns its size in words."""
    table = work.make()
    options = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pyarrow.Table.from_pandas(table, preserve_index=False), folder / "data.csv", options)
    return f"{len(table):,} x {table.shape[1] - 1:,}"


def print_row(*cells: str, is_header: bool = False) -> None:
    print("\n" * is_header + f"| {' | '.join(cells)} |" + ("\n|" + "---|" * len(cells)) * is_header, flush=True)


def beside_the_expert(binary: str, workloads: dict[str, Workload], folder: Path) -> None:
    print_row("Workload", "Rows x columns", "Fastest engine", "Script, s", "ksweep, s", "Ratio", is_header=True)
    ratios = []
    for name, work in workloads.items():
        size, path = write_data(work, folder), folder / "data.csv"
        engine_name, engine = peers.fastest_engine(work, path)
        theirs, their_loss = quickest(partial(peers.expert, work, path, engine))
        ours, our_loss = time_ksweep(binary, work, folder)
        # The folds differ, and so do the tie rules.
        if abs(our_loss - their_loss) > 0.05 * their_loss + 0.005:
            sys.exit(f"{name}: the losses disagree, {our_loss} against {their_loss}")
        ratios.append(theirs / ours)
        print_row(name, size, engine_name, f"{theirs:.2f}", f"{ours:.3f}", f"{ratios[-1]:.1f}")
    print(f"\nGeometric mean {np.exp(np.log(ratios).mean()):.1f}, least {min(ratios):.1f}")


def vectors(binary: str, folder: Path) -> None:
    """The last column counts the multiply-adds of comparing each pair of rows once."""
    print_row("Rows x columns", "Script, s", "From CSV, s", "From .npy, s", "Multiply-adds a second", is_header=True)
    for rows, columns in ((20_000, 384), (20_000, 768), (200_000, 384)):
        table, path = embeddings(rows, columns), folder / "data.csv"
        work = Workload(table.copy, distance="cosine", scaling="none")
        size = write_data(work, folder)
        theirs, _ = quickest(partial(peers.expert, work, path, peers.fastest_engine(work, path)[1]))
        from_csv, _ = time_ksweep(binary, work, folder)
        table[["y"]].to_csv(path, index=False)
        np.save(folder / "data.npy", np.ascontiguousarray(table.drop(columns="y"), np.float32))
        from_npy, _ = time_ksweep(binary, work, folder, f"--set=data.vectors={{ x = '{folder / 'data.npy'}' }}")
        rate = rows * rows / 2 * columns / from_npy
        print_row(size, *(f"{seconds:.2f}" for seconds in (theirs, from_csv, from_npy)), f"{rate / 1e9:.0f} billion")


def beside_loops(binary: str, folder: Path) -> None:
    print_row("Workload", "GridSearchCV, s", "`smartcore` loop, s", "`linfa-nn` loop, s", "ksweep, s", is_header=True)
    for name in ("digits", "16-columns", "regression"):
        work, path = USUAL[name], folder / "data.csv"
        write_data(work, folder)
        job = [str(path), str(work.folds), str(work.repeats), str(work.k), str(work.is_regression).lower()]
        loops = subprocess.check_output(["cargo", "bench", "--quiet", "--bench", "loops", "--", *job], text=True)
        others = [peers.grid_search_seconds(work, path), *map(float, loops.split())]
        print_row(name, *(f"{seconds:.1f}" for seconds in others), f"{time_ksweep(binary, work, folder)[0]:.3f}")


def growth(binary: str, folder: Path) -> None:
    def job(rows: int = 100_000, columns: int = 8) -> Workload:
        return Workload(lambda: labelled(cloud(rows, columns, 4)))

    steps = {
        "Rows": {f"{rows:,}": job(rows) for rows in (10_000, 100_000, 1_000_000)},
        "Columns": {str(columns): job(columns=columns) for columns in (8, 32, 128)},
        "Largest K": {str(k): replace(job(), k=k) for k in (5, 50, 500)},
        "Folds": {str(folds or "leave-one-out"): replace(job(), folds=folds) for folds in (2, 10, 100, 0)},
        "Repeats": {str(repeats): replace(job(), repeats=repeats) for repeats in (1, 3, 11)},
    }
    print_row("What grows", "Its values", "Seconds", is_header=True)
    for what, jobs in steps.items():
        seconds = []
        for work in jobs.values():
            write_data(work, folder)
            seconds.append(time_ksweep(binary, work, folder)[0])
        print_row(what, "; ".join(jobs), "; ".join(f"{s:.2f}" for s in seconds))
    counts = sorted({1, 2, os.cpu_count() or 1})
    seconds = [time_ksweep(binary, job(), folder, f"--threads={count}")[0] for count in counts]
    print_row("Threads", "; ".join(map(str, counts)), "; ".join(f"{s:.2f}" for s in seconds))


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    warnings.simplefilter("ignore")
    binary, workloads = sys.argv[1], USUAL | AWKWARD
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        suites: dict[str, Callable[[], None]] = {
            "usual": partial(beside_the_expert, binary, USUAL, folder),
            "awkward": partial(beside_the_expert, binary, AWKWARD, folder),
            "vectors": partial(vectors, binary, folder),
            "loops": partial(beside_loops, binary, folder),
            "growth": partial(growth, binary, folder),
        }
        asked = sys.argv[2:] or list(suites)
        if unknown := set(asked) - suites.keys() - workloads.keys():
            sys.exit(f"unknown: {', '.join(unknown)}. The choices are {', '.join([*suites, *workloads])}")
        if single := {name: workloads[name] for name in asked if name in workloads}:
            beside_the_expert(binary, single, folder)
        for suite in filter(None, map(suites.get, asked)):
            suite()


if __name__ == "__main__":
    main()
