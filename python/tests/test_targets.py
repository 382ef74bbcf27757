"""Sample weights, several targets, ordered classes, costs and prediction sets."""

import ksweep
import numpy as np
import pandas as pd
import pytest
from ksweep import KNNClassifier, KNNRegressor
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import cohen_kappa_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors


def test_weights_multiply_the_votes_and_a_weight_of_0_drops_the_row(points):
    X, y, new = points[0], points[0][:, 0] ** 2, points[2]
    weights = np.arange(300) % 4
    kept = np.flatnonzero(weights)
    near = kept[NearestNeighbors(n_neighbors=6).fit(X[kept]).kneighbors(new)[1]]
    model = KNNRegressor(6, scaling="none").fit(X, y, sample_weight=weights)
    assert_allclose(model.predict(new), np.average(y[near], weights=weights[near], axis=1))
    assert_array_equal(model.kneighbors(new)[1], near)
    assert_array_equal(model.explain(new).neighbor, near.ravel())
    errors = abs(model.predict(new) - y[:50])
    assert model.evaluate(new, y[:50], weights[:50]).metrics["mae"] == pytest.approx(
        np.average(errors, weights=weights[:50])
    )
    assert model.refit(new, y[:50], sample_weight=np.ones(50)).n_samples_fit_ == 275
    with pytest.raises(ValueError, match="row 3"):
        KNNRegressor(6).fit(X, y, sample_weight=np.where(np.arange(300) == 2, -1, 1))


def test_several_targets_equal_scikit_learns(points, tmp_path):
    X, y, new = points
    values = np.c_[X[:, 0], X[:, 1] ** 2]
    model = KNNRegressor([5, 6], scaling="none").fit(X, values)
    assert_allclose(model.predict(new), KNeighborsRegressor(model.best_params_["k"]).fit(X, values).predict(new))
    assert model.predict_interval(new).shape == (50, 2, 2)
    classes = pd.DataFrame({"kind": np.array(["a", "b", "c"])[y], "sign": np.where(X[:, 3] > 0, "+", "-")})
    ours, theirs = KNNClassifier(5, scaling="none").fit(X, classes), KNeighborsClassifier(5).fit(X, classes)
    ours.save(tmp_path / "model.ksweep")
    for fitted in (ours, ksweep.load(tmp_path / "model.ksweep")):
        assert_array_equal(fitted.predict(new), theirs.predict(new))
        for found, wanted in zip(fitted.predict_proba(new), theirs.predict_proba(new), strict=True):
            assert_allclose(found, wanted)
    assert ours.evaluate(X, classes[["sign", "kind"]]).metrics == ours.evaluate(X, classes).metrics


def test_a_target_may_be_missing_in_some_rows():
    X, y = np.arange(6.0)[:, None], np.c_[np.arange(6.0), [np.nan, 10, np.nan, 30, 40, 50]]
    assert_allclose(KNNRegressor(3).fit(X, y).predict([[1.1]]), [[1, 10]])


def test_an_ordered_categorical_is_an_ordinal_target(points):
    X, codes, new = points
    y = pd.Series(pd.Categorical.from_codes(codes, ["low", "middle", "high", "unused"], ordered=True))
    model = KNNClassifier([9, 15], average="median", metric="quadratic-kappa").fit(X, y)
    predicted = pd.Categorical(model.predict(new), dtype=y.dtype).codes
    assert_array_equal(predicted, np.median(codes[model.kneighbors(new)[1]], axis=1))
    kappa = cohen_kappa_score(codes[:50], predicted, weights="quadratic")
    assert model.evaluate(new, y[:50]).metrics["quadratic-kappa"] == pytest.approx(kappa)
    assert list(model.classes_) == ["high", "low", "middle", "unused"]


def test_costs_by_pair_give_the_least_expected_cost(points):
    X, y, new = points
    model = KNNClassifier(9, costs={(0, 1): 5.3, (2, 1): 0.21}).fit(X, y)
    expected = model.predict_proba(new) @ np.array([[0, 5.3, 1], [1, 0, 1], [1, 0.21, 0]])
    assert_allclose(expected[np.arange(50), model.predict(new)], expected.min(axis=1))


def test_prediction_sets_hold_the_true_class():
    draw = np.random.default_rng(0)
    X = draw.normal(size=(3000, 2))
    y = np.digitize(X[:, 0] + draw.normal(size=3000) / 2, [-0.5, 0.5])
    sets = KNNClassifier([30, 60], weights="distance").fit(X[:1000], y[:1000]).predict_set(X[1000:], level=0.9)
    assert sets[np.arange(2000), y[1000:]].mean() == pytest.approx(0.9, abs=0.03) and sets.sum(axis=1).mean() < 2


def test_two_models_are_compared_row_by_row(points):
    X, y = points[0], points[0][:, 0]
    rough, good = (KNNRegressor(k).fit(X[:200], y[:200]) for k in (150, 5))
    changes = [old.compare(new, X[200:], y[200:]).change for old, new in ((rough, good), (good, rough), (good, good))]
    assert changes == ["better", "worse", "within-chance"]
