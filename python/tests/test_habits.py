"""scikit-learn's names and tools, each against scikit-learn itself."""

import pickle

import ksweep
import numpy as np
import pandas as pd
import pytest
from ksweep import KNNClassifier, KNNRegressor
from ksweep._runner import Runner
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics
from sklearn import model_selection as ms
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

FOLDS = ms.KFold(4, shuffle=True, random_state=0)
OF_CLASSES = (
    "accuracy f1 recall precision_macro f1_weighted matthews_corrcoef roc_auc average_precision jaccard".split()
)
OF_VALUES = "r2 neg_mean_squared_error neg_root_mean_squared_error neg_median_absolute_error explained_variance".split()


def half_f(model, X, y):
    return metrics.fbeta_score(y, model.predict(X), beta=0.5)


@pytest.mark.parametrize(
    ("scoring", "cv"),
    [
        *((scoring, FOLDS) for scoring in [*OF_CLASSES, *OF_VALUES, "neg_log_loss", "neg_brier_score", half_f]),
        ("f1", ms.ShuffleSplit(3, random_state=0)),
        (None, ms.TimeSeriesSplit(3, gap=5, max_train_size=90)),
        (None, ms.PredefinedSplit(np.arange(300) % 3 - 1)),
    ],
)
def test_the_results_equal_grid_searchs(points, scoring, cv):
    X, y = points[0], points[1] == 2
    ours, theirs = KNNClassifier, KNeighborsClassifier
    if scoring in OF_VALUES:
        ours, theirs, y = KNNRegressor, KNeighborsRegressor, X[:, 1] + points[1]
    model = ours(n_neighbors=[3, 9, 15], scoring=scoring, cv=cv, scaling="none").fit(X, y)
    search = ms.GridSearchCV(theirs(), {"n_neighbors": [3, 9, 15]}, scoring=scoring, cv=cv).fit(X, y)
    for column in ("param_n_neighbors", "mean_test_score", "std_test_score", "split0_test_score", "split1_test_score"):
        assert_allclose(model.cv_results_[column], search.cv_results_[column], err_msg=column)
    single = theirs(model.best_params_["n_neighbors"]).fit(X, y)
    for fitted in (model, model.best_estimator_, clone(model.best_estimator_).fit(X, y)):
        assert_allclose(fitted.predict(points[2]), single.predict(points[2]))


def test_without_a_search_parameter_it_searches_as_init_does(points, command, tmp_path):
    table = pd.DataFrame(points[0]).add_prefix("x").assign(y=np.sin(2 * points[0][:, 0]))
    table.to_csv(tmp_path / "data.csv", index=False)
    command("init", "data.csv", "--target", "y")
    outcome = ksweep.run(tmp_path / "data.toml", set=["split.test=0", "evaluate.baselines=false"])
    model = KNNRegressor().fit(table.drop(columns="y"), table.y)
    assert model.best_params_ == outcome.model.best_params_ and model.best_params_["projection"] == "neural"
    assert "projection" not in KNNRegressor(weights="uniform").fit(table.drop(columns="y"), table.y).best_params_


def test_a_scorer_of_ones_own_chooses_among_the_best_of_a_wide_search(points):
    model = KNNClassifier(scoring=half_f, cv=3, repeats=1).fit(points[0], points[1] == 2)
    assert len(model.cv_results_["params"]) == 10 and model.best_score_ == max(model.cv_results_["mean_test_score"])


def test_leave_one_out_and_the_graph_equal_scikit_learns(points):
    X, y, new = points
    ours = KNNClassifier(n_neighbors=7, weights="distance", scaling="none").fit(X, y)
    theirs = KNeighborsClassifier(7, weights="distance").fit(X, y)
    assert_array_equal(ours.predict(None), theirs.predict(None))
    assert_allclose(ours.predict_proba(None), theirs.predict_proba(None))
    for arguments in [(), (new, 3, "distance")]:
        assert_allclose(ours.kneighbors_graph(*arguments).toarray(), theirs.kneighbors_graph(*arguments).toarray())


def test_leave_one_out_adjusts_the_neighbours(points):
    X, y = points[0], 3 * points[0][:, 0]
    errors = [abs(KNNRegressor(5, adjustment=it).fit(X, y).predict(None) - y).mean() for it in ("none", "additive")]
    assert 0 < errors[1] < errors[0] / 3


def test_class_weights_multiply_the_votes(points):
    X, y, new = points
    votes = KNNClassifier(9).fit(X, y).predict_proba(new) * [1, 1.1, 4.3]
    assert_array_equal(KNNClassifier(9, class_weight={1: 1.1, 2: 4.3}).fit(X, y).predict(new), votes.argmax(axis=1))


def test_transform_gives_centred_data_frames(points):
    X = pd.DataFrame(points[0] + 1000, index=np.arange(300) + 7)
    rows = KNNClassifier(3, scaling="none").set_output(transform="pandas").fit_transform(X, points[1])
    assert rows.index.equals(X.index) and list(rows) == [f"knnclassifier{j}" for j in range(4)]
    assert_allclose(rows, X - X.mean(), atol=1e-9)


def test_results_are_frames_under_the_callers_index(frame, tmp_path):
    X, y = (it.set_axis([f"r{i}" for i in range(200)]) for it in frame)
    y = y.replace({"no": "=no"})
    model = KNNClassifier([3, 9], cv=FOLDS).fit(X[:150], y[:150])
    near = model.explain(X[150:])
    assert (near.actual == y[near.neighbor].to_numpy()).all()
    votes = (near.weight * (near.actual == "yes")).groupby(level=0).sum()
    assert_allclose(votes[X.index[150:]], model.predict_proba(X[150:])[:, 1])
    folds = model.out_of_fold()
    assert_array_equal(
        folds.prediction[X.index[:150]], ms.cross_val_predict(model.best_estimator_, X[:150], y[:150], cv=FOLDS)
    )
    assert (model.suspects().actual == y[model.suspects().index]).all() and len(model.suspects()) == 150
    assert model.baselines().loc["knn", "accuracy"] == pytest.approx(folds.correct.mean())
    assert {"linear", "forest", "boosting"} < set(model.baselines().index)
    assert model._repr_html_().count("<svg") == 2
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(model)).out_of_fold(), folds)
    model.save(tmp_path / "model.ksweep")
    assert ksweep.load(tmp_path / "model.ksweep").estimate_ == model.estimate_
    assert set(model.refit(X[150:], y[150:]).explain(X[150:]).neighbor) >= set(X.index[150:])


def test_a_report_is_that_of_the_search_in_fit(points, tmp_path):
    model = KNNRegressor(cv=3, repeats=1).fit(points[0], points[0][:, 0] ** 2)
    for name, fitted in (("kept", model), ("repeated", pickle.loads(pickle.dumps(model)))):
        fitted.report(tmp_path / name)
    assert "searched" not in model._cache
    assert (tmp_path / "kept/results.json").read_bytes() == (tmp_path / "repeated/results.json").read_bytes()


def test_what_would_mislead_is_warned_of(frame):
    X, y = frame
    with pytest.warns(UserWarning, match="X and y have different indexes"):
        model = KNNClassifier(3).fit(X, y[::-1])
    with pytest.warns(ksweep.FindingWarning, match='unseen-category: "region"'):
        model.predict(X.assign(region=X.region.str.lower()))
    with pytest.warns(ksweep.FindingWarning, match='numbers-as-strings: "rate" holds strings such as "0%"'):
        KNNClassifier(3).fit(X.assign(rate=[f"{i % 50}%" for i in range(200)]), y)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"metric": "manhattan"}, "distance='manhattan'"),
        ({"k": 3, "n_neighbors": 5}, "n_neighbors and k are both given"),
        ({"scoring": "f1"}, "f1_macro"),
        ({"scoring": "f1", "metric": "f1"}, "both given"),
        ({"repeats": 0}, "^repeats: expected"),
    ],
)
def test_messages_name_parameters(points, parameters, message):
    with pytest.raises(ValueError, match=message):
        KNNClassifier(**parameters).fit(*points[:2])


def test_a_joblib_worker_takes_its_share_of_the_cores(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert (Runner().threads, Runner(n_jobs=2).threads) == (3, 2)


def test_time_and_gap_validate_forward():
    X = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=300)})
    errors = [KNNRegressor([1, 2], time="day", gap=gap).fit(X, np.arange(300.0)).estimate_.value for gap in (None, 10)]
    assert errors[0] > 5 and errors[1] == pytest.approx(errors[0] + 10, abs=2)
