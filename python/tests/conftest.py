"""Generated data, and the `ksweep` command that the package installed."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def points():
    """300 rows without ties, their classes, and 50 new rows."""
    draw = np.random.default_rng(0)
    X = draw.normal(size=(350, 4)) * [1, 10, 0.1, 1]
    y = np.digitize(X[:, 0] + X[:, 1] / 10 + draw.normal(size=350) * 0.5, [-0.6, 0.6])
    return X[:300], y[:300], X[300:]


@pytest.fixture
def frame():
    """A column of each type, with missing values, and a class that depends on several."""
    draw, rows = np.random.default_rng(1), 200
    X = pd.DataFrame(
        {
            "size": draw.normal(size=rows),
            "count": pd.array(draw.integers(0, 9, rows), dtype="Int64"),
            "region": draw.choice(["NA", "EU", "null"], rows),
            "zip": pd.Categorical(draw.choice(["0231", "231", "1e3"], rows)),
            "flag": draw.random(rows) < 0.5,
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(draw.integers(0, 900, rows), unit="D"),
            "wait": pd.to_timedelta(draw.integers(0, 5000, rows), unit="s"),
        }
    )
    signal = X["size"] + (X["region"] == "NA") + (X["zip"] == "0231") + draw.normal(size=rows) * 0.3
    for j, name in enumerate(X.columns.drop("flag")):
        X.loc[j::17, name] = None
    return X, pd.Series(np.where(signal > 0.6, "yes", "no"), name="bought")


@pytest.fixture
def command(tmp_path):
    def run(*arguments, status=0):
        program = Path(sys.executable).with_name("ksweep")
        ended = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True, cwd=tmp_path)
        assert ended.returncode == status, ended.stderr
        return ended.stdout

    return run
