"""Pickles from earlier releases open whole, and predict as they did.

To add a release, install it and run `python test_pickles.py VERSION`. The data is generated.
"""

import json
import pickle
import sys
from pathlib import Path

import ksweep
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

PICKLES = Path(__file__).with_name("pickles")


def rides(start, stop):
    """The features, a class and a price. They need no random generator, whose numbers a later NumPy may change."""
    row = np.arange(start, stop)
    X = pd.DataFrame(
        {
            "km": np.where(row % 19 == 0, np.nan, row * 7 % 23 + np.sin(row)),
            "zone": np.array(["north", "south", "port"])[row % 3],
            "at": pd.Timestamp("2026-03-01", tz="UTC") + pd.to_timedelta(row * 317, unit="min"),
        }
    )
    X["at"] = X["at"].dt.tz_convert("Asia/Kolkata")
    price = 5 + 2 * X["km"].fillna(9) + 8 * (X["zone"] == "port") + 4 * np.cos(row)
    return X, np.where(price > 30, "10", "2"), price


def answers(model):
    new = rides(500, 510)[0]
    numbers = model.predict_proba(new) if hasattr(model, "classes_") else model.predict(new)
    return {
        "numbers": numbers.tolist(),
        "neighbors": model.kneighbors(new)[1].tolist(),
        "k": model.best_params_["k"],
        "estimate": model.estimate_.value,
        "scores": list(model.cv_results_["mean_test_score"]),
    }


def store(version):
    X, classes, price = rides(0, 90)
    models = {
        "classifier": ksweep.KNNClassifier([1, 5, 9], adjustment="additive").fit(X, classes),
        "regressor": ksweep.KNNRegressor([2, 4], weights="distance", cyclic={"at": 1}).fit(X, price),
    }
    stored = {name: (model, answers(model)) for name, model in models.items()}
    (PICKLES / f"{version}.pickle").write_bytes(pickle.dumps(stored))


@pytest.mark.parametrize("name", ["classifier", "regressor"])
@pytest.mark.parametrize("version", ["0.2.0"])
def test_a_released_pickle_opens_whole(version, name, tmp_path):
    model, expected = pickle.loads((PICKLES / f"{version}.pickle").read_bytes())[name]
    for opened in (model, pickle.loads(pickle.dumps(model))):
        for key, found in answers(opened).items():
            assert_allclose(found, expected[key], rtol=1e-9, err_msg=key)

    X, classes, price = rides(90, 110)
    model.save(tmp_path / "model.ksweep")
    assert_array_equal(ksweep.load(tmp_path / "model.ksweep").predict(X).astype(str), model.predict(X).astype(str))
    model.report(tmp_path / "report")
    assert json.loads((tmp_path / "report" / "results.json").read_text())["chosen"]["k"] == expected["k"]
    refitted = model.refit(X, classes if name == "classifier" else price)
    assert_array_equal(refitted.kneighbors(X, 1)[1][:, 0], np.arange(90, 110))


if __name__ == "__main__":
    store(sys.argv[1])
