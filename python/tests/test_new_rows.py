"""A fitted model on new rows, with generated data."""

import csv
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from ksweep import FindingWarning, KNNClassifier, KNNRegressor
from sklearn.metrics import accuracy_score, mean_absolute_error
from sklearn.neighbors import NearestNeighbors


def test_evaluate_scores_the_fitted_model(frame, tmp_path):
    X, y = frame
    model = KNNClassifier(k=[3, 9], positive="yes").fit(X[:120], y[:120])
    found = model.evaluate(X[120:], y[120:])
    assert found.metrics["accuracy"] == pytest.approx(accuracy_score(y[120:], model.predict(X[120:])))
    assert (found.drifted, found.results["scores"][0]["expected"]) == ([], model.estimate_.value)
    moved = model.evaluate(X[120:].assign(size=X["size"][120:] + 2))
    assert (moved.metrics, moved.drifted) == ({}, ["size"])
    assert "drift in 1 feature" in repr(moved)
    assert json.loads(moved.report(tmp_path).with_suffix(".json").read_text(encoding="utf-8")) == moved.results
    with pytest.raises(ValueError, match="not of the type"):
        model.evaluate(X, np.arange(len(X)) % 2)


@pytest.mark.parametrize("labels", [[10, 2, 30], [10.0, 2.0, 30.0], ["10", "2", "NA"]])
def test_refit_equals_a_fit_on_all_rows(points, labels):
    X, y, new = points
    order = np.argsort(y == 1, kind="stable")
    X, y = X[order], np.array(labels)[y[order]]
    old = KNNClassifier(k=7).fit(X[:150], y[:150])
    refitted, whole = old.refit(X[150:], y[150:]), KNNClassifier(k=7).fit(X, y)
    assert (len(old.classes_), refitted.classes_.tolist()) == (2, whole.classes_.tolist())
    np.testing.assert_array_equal(refitted.predict_proba(new), whole.predict_proba(new))
    np.testing.assert_array_equal(refitted.predict(new), whole.predict(new))


def test_refit_takes_every_kind_of_column_and_counts_known_rows(frame):
    X, y = frame[0].drop(columns="count"), np.arange(200.0)
    X.loc[150:, "region"] = "APAC"
    old, whole = KNNRegressor(k=5).fit(X[:120], y[:120]), KNNRegressor(k=5).fit(X, y)
    refitted = old.refit(X, y, skip_known=True)
    np.testing.assert_array_equal(refitted.predict(X), whole.predict(X))
    assert refitted.evaluate(X, y).metrics["mae"] == pytest.approx(mean_absolute_error(y, whole.predict(X)))
    with pytest.warns(FindingWarning, match="held 120"):
        assert old.refit(X, y).n_samples_fit_ == 320


def test_refit_keeps_old_and_new_rows_of_a_group_in_one_fold(tmp_path):
    random = np.random.default_rng(0)
    groups = np.tile(np.arange(100), 2)
    table = random.normal(size=(100, 3))[groups] + random.normal(0, 1e-3, (200, 3))
    X, y = table[:, :2], table[:, 2]
    old = KNNRegressor(k=1).fit(X[:100], y[:100], groups=groups[:100])

    def interval_width(later):
        old.refit(X[100:], y[100:], groups=later).save(tmp_path / "model.ksweep")
        command = [sys.executable, "-m", "ksweep", "predict", tmp_path / "model.ksweep"]
        row = next(csv.DictReader(subprocess.check_output(command, input="x0,x1\n0,0\n", text=True).splitlines()))
        return float(row["high"]) - float(row["low"])

    assert interval_width(groups[100:]) > 1.5 * interval_width(groups[100:] + 100)


@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "cosine"])
def test_another_index_finds_the_same_distances(frame, distance):
    X, y = frame
    model = KNNClassifier(k=5, distance=distance).fit(X[:150], y[:150])
    index = NearestNeighbors(n_neighbors=5, metric=model.effective_metric_).fit(model.transform(X[:150]))
    np.testing.assert_allclose(index.kneighbors(model.transform(X[150:]))[0], model.kneighbors(X[150:])[0], atol=1e-7)


def test_intervals_and_far_rows_are_those_of_the_command_line(points, command, tmp_path):
    X, _, new = points
    y, new = X[:, 0] + X[:, 1] / 10, np.vstack([new, [[50, 0, 0, 0]]])
    model = KNNRegressor(k=[3, 9]).fit(X, y)
    model.save(tmp_path / "model.ksweep")
    np.savetxt(tmp_path / "new.csv", new, delimiter=",", header="x0,x1,x2,x3", comments="")
    rows = list(csv.DictReader(command("predict", "model.ksweep", "new.csv", "--level", 0.8).splitlines()))
    assert model.predict_interval(new, level=0.8).tolist() == [[float(row["low"]), float(row["high"])] for row in rows]
    assert model.is_far(new).tolist() == [row["far"] == "true" for row in rows] and model.is_far(new)[-1]
    with pytest.raises(ValueError, match="between 0 and 1"):
        model.predict_interval(new, level=90)
    with pytest.raises(ValueError, match="several candidates"):
        KNNRegressor(k=3).fit(X, y).predict_interval(new)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_model_of_one_vector_takes_the_plain_array(points, dtype):
    X, y, new = points

    def column(rows):
        return pd.DataFrame({"embedding": list(rows.astype(dtype))})

    model = KNNClassifier(k=[3, 9], weights=["uniform", "softmax"], temperature=1e-6).fit(column(X), y)
    for rows in (new.astype(dtype), new.astype(dtype).tolist()):
        assert model.predict_proba(rows).tolist() == model.predict_proba(column(new)).tolist()
    assert "scaling" not in model.best_params_
    assert ["temperature" in params for params in model.cv_results_["params"]] == [False, False, True, True]
    assert model.cv_results_["param_temperature"].tolist() == [None, None, 1e-6, 1e-6]
    with pytest.raises(ValueError, match="embedding"):
        model.predict(new[:, :3])


def test_the_costs_decide_even_for_a_single_candidate(points):
    X, y, new = points
    model = KNNClassifier(k=15, costs={2: 10}).fit(X, y)
    assert model.predict(new).tolist() == (model.predict_proba(new) * [1, 1, 10]).argmax(axis=1).tolist()


def test_a_finding_names_parameters_and_no_keys(points):
    X, y, _ = points
    with pytest.warns(FindingWarning, match=r'try preset="wide"\.') as caught:
        KNNClassifier(k=[3, 9]).fit(X, np.random.default_rng(0).permutation(y))
    assert not any("search." in str(warning.message) for warning in caught)
