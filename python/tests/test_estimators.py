"""The estimators against scikit-learn's conventions and its own KNN."""

import json
import pickle
import re

import ksweep
import numpy as np
import pandas as pd
import pytest
from ksweep import KNNClassifier, KNNRegressor
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import model_selection as ms
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

GROUPS = np.arange(300) // 6
KS = [1, 3, 8, 20]


# A weight multiplies a neighbour's vote. A repeated row would take several of the K places instead.
REPEATED_ROWS = {
    f"check_sample_weight_equivalence_on_{kind}_data": "a weight is no repetition" for kind in ("dense", "sparse")
}


@parametrize_with_checks([KNNClassifier(), KNNRegressor()], expected_failed_checks=lambda _: REPEATED_ROWS)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_every_search_key_is_a_parameter(command):
    keys = set(json.loads(command("schema"))["properties"]["search"]["properties"])
    assert {"k", "weights"} < keys
    assert keys - {*KNNClassifier().get_params(), *KNNRegressor().get_params()} == set()


@pytest.mark.parametrize("estimator", [KNNClassifier, KNNRegressor])
def test_every_parameter_is_read(estimator, points):
    for name in set(estimator().get_params()) - {"verbose"}:
        with pytest.raises(ValueError) as refusal:
            estimator(**{name: "nonsense"}).fit(*points[:2])
        assert "nonsense" in str(refusal.value), name


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_predictions_and_neighbours_equal_scikit_learns(points, weights):
    X, y, new = points
    ours = KNNClassifier(6, weights=weights).fit(X, y)
    theirs = make_pipeline(StandardScaler(), KNeighborsClassifier(6, weights=weights)).fit(X, y)
    assert_array_equal(ours.predict(new), theirs.predict(new))
    assert_allclose(ours.predict_proba(new), theirs.predict_proba(new))
    assert_allclose(ours.kneighbors(new), theirs[1].kneighbors(theirs[0].transform(new)))
    assert_allclose(ours.kneighbors(n_neighbors=3), theirs[1].kneighbors(n_neighbors=3))
    assert ours.estimate_ is None and ours.cv_results_ is None and ours.best_params_["k"] == 6


def test_with_ties_predict_is_the_largest_probability_and_neighbours_are_k():
    draw = np.random.default_rng(2)
    X, y = draw.integers(0, 4, (400, 3)), draw.integers(0, 5, 400)
    model = KNNClassifier(7).fit(X, y)
    assert_array_equal(model.predict(X + 0.5), model.predict_proba(X + 0.5).argmax(axis=1))
    indices = model.kneighbors(n_neighbors=2, return_distance=False)
    assert indices.shape == (400, 2) and (indices != np.arange(400)[:, None]).all()


@pytest.mark.parametrize(
    ("cv", "groups"),
    [
        (ms.KFold(4), None),
        (ms.RepeatedKFold(n_splits=3, n_repeats=2, random_state=0), None),
        (ms.GroupKFold(5), GROUPS),
        (ms.TimeSeriesSplit(7), None),
        (ms.TimeSeriesSplit(3, test_size=20), None),
        (ms.ShuffleSplit(1, test_size=0.3, random_state=0), None),
        (list(ms.KFold(3, shuffle=True, random_state=1).split(GROUPS)), None),
    ],
)
def test_a_splitters_scores_equal_grid_searchs(points, cv, groups):
    X, y = points[0][:, 1:], points[0][:, 0] + points[0][:, 3]
    ours = KNNRegressor(KS, cv=cv).fit(X, y, groups)
    pipeline, grid = make_pipeline(StandardScaler(), KNeighborsRegressor()), {"kneighborsregressor__n_neighbors": KS}
    theirs = ms.GridSearchCV(pipeline, grid, cv=cv, scoring="neg_mean_absolute_error").fit(X, y, groups=groups)
    assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])
    assert ours.estimate_.low < ours.estimate_.value < ours.estimate_.high


def test_leave_one_out_equals_its_listed_splits(points):
    X, y = points[0][:60], points[1][:60]
    named, listed = (KNNClassifier(KS, cv=cv).fit(X, y) for cv in (ms.LeaveOneOut(), list(ms.LeaveOneOut().split(X))))
    assert_allclose(named.cv_results_["accuracy"], listed.cv_results_["accuracy"])


@pytest.mark.parametrize(
    "cv",
    [
        [(np.arange(300), np.arange(100))],
        [([0, 1], [300])],
        [1, 2],
        [],
    ],
)
def test_unusable_splits_are_refused(points, cv):
    with pytest.raises(ValueError, match="cv cannot be used"):
        KNNClassifier(KS, cv=cv).fit(*points[:2])


def test_groups_stay_whole():
    draw = np.random.default_rng(3)
    X, y = draw.normal(size=(50, 5))[GROUPS] + draw.normal(size=(300, 5)) / 100, draw.integers(0, 2, 50)[GROUPS]
    assert KNNClassifier([1, 3], duplicates="independent").fit(X, y).estimate_.value > 0.95
    assert KNNClassifier([1, 3]).fit(X, y, groups=[f"p{group}" for group in GROUPS]).estimate_.value < 0.75
    splits = [*ms.GroupKFold(3).split(X, y, GROUPS), *ms.KFold(3, shuffle=True, random_state=0).split(X)]
    with pytest.raises(ValueError, match="of one group, but in two folds"):
        KNNClassifier([1, 3], cv=splits).fit(X, y, GROUPS)


def test_results_load_into_a_frame_and_the_best_parameters_refit(frame):
    X, y = frame
    model = KNNClassifier(
        range(1, 12),
        weights=["uniform", "distance"],
        pca=[None, 2],
        feature_weights=[{"size": 3}, "equal"],
        feature_sets={"few": ["size", "count", "wait", "zip"], "all": X.columns},
        metric=["f1", "accuracy"],
        positive="yes",
        cv=3,
    ).fit(X, y)
    table = pd.DataFrame(model.cv_results_)
    best = table.loc[model.best_index_]
    assert len(table) == 176 and set(table["param_pca"]) == {"none", 2}
    assert best["rank_test_score"] == 1 and best["f1"] == table["f1"].max() and best["params"] == model.best_params_
    assert model.best_score_ == best["mean_test_score"] and model.estimate_.metric == "f1"
    again = clone(model).set_params(**model.best_params_).fit(X, y)
    assert again.cv_results_ is None
    assert_array_equal(again.predict_proba(X), model.predict_proba(X))


@pytest.mark.parametrize("k", [9, [9, 15]])
def test_a_costly_class_is_predicted_more_often(points, k):
    X, y, new = points
    plain, costly = (KNNClassifier(k, costs={2: 10}, class_weights=it).fit(X, y).predict(new) for it in ("equal", None))
    assert (costly == 2).sum() > (plain == 2).sum()


def test_a_wide_search_gives_parameters_that_refit(points):
    X, y, new = points[0][:80], points[0][:80, 0] * 2, points[2]
    model = KNNRegressor(preset="wide", cv=3, repeats=1).fit(X, y)
    assert_allclose(KNNRegressor(**model.best_params_).fit(X, y).predict(new), model.predict(new))


def test_pipelines_processes_and_pickles(frame):
    X, y = frame
    pipeline = make_pipeline(KNNClassifier(KS, cv=3))
    assert_array_equal(*(ms.cross_val_score(pipeline, X, y, cv=3, n_jobs=jobs) for jobs in (1, 2)))
    model = KNNClassifier(KS, n_jobs=1).fit(X, y)
    copy = pickle.loads(pickle.dumps(model))
    assert_array_equal(copy.predict_proba(X), model.predict_proba(X))
    assert copy.estimate_ == model.estimate_ == KNNClassifier(KS, n_jobs=3).fit(X, y).estimate_


def test_a_finding_is_a_warning_whose_fix_is_a_parameter(points):
    X, y = points[0], points[1]
    with pytest.warns(ksweep.FindingWarning, match="k-at-edge") as caught:
        model = KNNClassifier([1, 2, 3], weights="distance").fit(X, y)
    assert caught[0].filename == __file__ and "Set k=range(1, 31)." in str(caught[0].message)
    assert model.findings_ and not model.set_params(mute=["k-at-edge"]).fit(X, y).findings_


def test_the_notebook_view_is_the_verdict_with_text_escaped(frame):
    X, y = frame
    model = KNNClassifier(KS).fit(X.assign(**{"<script>": y}), y)
    view = model._repr_mimebundle_()["text/html"]
    assert f"K = {model.best_params_['k']}," in view and "&lt;script&gt;" in view and "<script" not in view
    assert "KNNClassifier" in KNNClassifier()._repr_html_()


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"distance": "euclidian"}, 'did you mean "euclidean"'),
        ({"k": 301}, "from 1 to 300"),
        ({"k": [1, 299]}, "K = 299 is not possible"),
        ({"k": float("nan")}, "k cannot be nan"),
        ({"weights": len}, "weights cannot be"),
        ({"metric": "mae"}, "mae is for regression"),
        ({"positive": 7}, "not a class"),
        ({"cv": 1}, "cv: expected"),
        ({"n_jobs": 0}, "n_jobs is 0"),
    ],
)
def test_bad_parameters_are_value_errors_and_leave_no_model(points, parameters, message):
    model = KNNClassifier(3).fit(*points[:2])
    with pytest.raises(ValueError, match=re.escape(message)):
        model.set_params(**{"k": None} | parameters).fit(*points[:2])
    with pytest.raises(NotFittedError):
        model.predict(points[2])
