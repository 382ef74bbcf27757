"""One model in Python and on the command line, and reports."""

import io
import json
import pickle

import ksweep
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.metrics import get_scorer, roc_auc_score
from sklearn.model_selection import RepeatedKFold

EXPERIMENT = """
data = { path = "data.csv", target = "bought", exclude = ["day", "wait"], literal = ["region", "zip"] }
search = { k = [3, 4, 8], weights = ["uniform", "distance"] }
"""


def read(text):
    return pd.read_csv(io.StringIO(text))


def test_a_model_from_python_predicts_the_same_on_the_command_line(frame, command, tmp_path):
    X, y = frame
    X["vector"] = np.random.default_rng(0).normal(size=(len(X), 3)).tolist()
    model = ksweep.KNNClassifier([4, 6], weights="distance").fit(X[:150], y[:150])
    model.save(tmp_path / "model.ksweep")
    X.to_parquet(tmp_path / "new.parquet")
    X.assign(wait=X["wait"].dt.total_seconds()).to_csv(tmp_path / "new.csv", index=False)
    for file in ("new.parquet", "new.csv"):
        answers = read(command("predict", "model.ksweep", file))
        assert_array_equal(answers["prediction"], model.predict(X))
        assert_array_equal(answers[["p_no", "p_yes"]], model.predict_proba(X))


def test_a_run_and_its_model_are_those_of_the_command_line(frame, command, tmp_path):
    X, y = frame
    X.assign(bought=y).to_csv(tmp_path / "data.csv", index=False)
    (tmp_path / "case.toml").write_text(EXPERIMENT)
    outcome = ksweep.run(tmp_path / "case.toml", set="seed=4")
    assert outcome.results == json.loads(command("case.toml", "--set", "seed=4", "--out", "theirs", "--json"))
    assert outcome.report(tmp_path / "ours").read_bytes() == (tmp_path / "theirs/report.html").read_bytes()

    answers, loaded = read(command("predict", "theirs", "data.csv")), ksweep.load(tmp_path / "theirs")
    for model in (loaded, outcome.model, clone(loaded).fit(X[loaded.feature_names_in_], y)):
        assert_array_equal(model.predict(X), answers["prediction"])
        assert np.allclose(model.predict_proba(X), answers[["p_no", "p_yes"]], rtol=0, atol=1e-12)
    with pytest.raises(ValueError, match="no search to report on"):
        loaded.report(tmp_path / "none")


@pytest.mark.parametrize("labels", [["-1", "+1"], ["2", "10"], ["9", "010"]])
def test_classes_are_sorted_whatever_their_order_in_the_file(labels, points, command, tmp_path):
    X = pd.DataFrame(points[0], columns=list("abcd"))
    y = np.where(points[1] > 0, labels[1], labels[0])
    X.assign(y=y).to_csv(tmp_path / "data.csv", index=False)
    (tmp_path / "case.toml").write_text('data = { path = "data.csv", target = "y" }\nsearch.k = 9')
    command("case.toml", "--out", "out")
    answers = pd.read_csv(io.StringIO(command("predict", "out", "data.csv")), dtype={"prediction": str})
    loaded = ksweep.load(tmp_path / "out")
    y = y.astype(loaded.classes_.dtype)

    # What a pickle from version 0.2.0 holds.
    state = {name: value for name, value in vars(loaded).items() if name not in ("_labels", "_class_order")}
    unpickled = ksweep.KNNClassifier()
    unpickled.__setstate__(state | {"classes_": np.array(labels).astype(y.dtype)})

    for model in (loaded, pickle.loads(pickle.dumps(loaded)), unpickled, loaded.refit(X, y, skip_known=True)):
        assert_array_equal(model.classes_, np.unique(y))
        assert_array_equal(model.predict(X).astype(str), answers["prediction"])
        assert np.allclose(model.predict_proba(X), answers[[f"p_{label}" for label in model.classes_]])
        expected = roc_auc_score(y.astype(str) == labels[1], answers[f"p_{labels[1]}"])
        assert get_scorer("roc_auc")(model, X, y) == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("parameters", [{}, {"cv": RepeatedKFold(n_splits=3, n_repeats=2)}])
def test_the_report_is_of_the_search_that_fit_made(frame, tmp_path, parameters):
    X, y = frame
    model = pickle.loads(pickle.dumps(ksweep.KNNClassifier([1, 5, 9], **parameters).fit(X, y)))
    assert f"K = {model.best_params_['k']}" in model.set_params(k=2).report(tmp_path).read_text()
    results = json.loads((tmp_path / "results.json").read_text())
    assert results["estimate"]["value"] == model.estimate_.value and results["importance"] and results["test"] is None
    assert_array_equal(ksweep.load(tmp_path).predict_proba(X), model.predict_proba(X))


def test_a_single_candidate_is_cross_validated_for_its_report(points, tmp_path):
    ksweep.KNNRegressor(5).fit(*points[:2]).report(tmp_path)
    assert json.loads((tmp_path / "results.json").read_text())["estimate"]["value"] > 0


def test_bad_files(points, command, tmp_path):
    (tmp_path / "bad.ksweep").write_text("no model")
    with pytest.raises(ValueError, match="bad.ksweep"):
        ksweep.load(tmp_path / "bad.ksweep")
    with pytest.raises(ValueError, match="absent.toml"):
        ksweep.run(tmp_path / "absent.toml")
    with pytest.raises(ValueError, match="cannot be written"):
        ksweep.KNNRegressor(5).fit(*points[:2]).save(tmp_path / "bad.ksweep/model.ksweep")
    assert command("predict", "bad.ksweep", "new.csv", status=2) == ""
    assert command("--version").split() == ["ksweep", ksweep.__version__]
