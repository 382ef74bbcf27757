"""Texts, sparse matrices and series, against scikit-learn where it has them."""

import pickle

import ksweep
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import KNeighborsRegressor, NearestNeighbors
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import Normalizer

pytestmark = pytest.mark.filterwarnings("ignore::ksweep.FindingWarning")


def texts(rows):
    words = ["Card", "top-up", "isn't", "a", "£20", "fee_2", "Größe", "цена", "refunded", "refund", "PIN?", "ok"]
    draw = np.random.default_rng(0)
    return pd.DataFrame({"body": [" ".join(draw.choice(words, draw.integers(3, 12))) for _ in range(rows)]})


def bumps(rows):
    """A peak or a trough, anywhere."""
    draw = np.random.default_rng(0)
    y = np.arange(rows) % 2
    X = draw.normal(0, 0.01, (rows, 2, 20))
    X[np.arange(rows), 0, draw.integers(2, 15, rows)] += 2 * y - 1
    return X, y


def test_text_distances_are_those_of_scikit_learns_tf_idf():
    X, y = texts(120), np.arange(100) % 3
    n_grams = TfidfVectorizer(sublinear_tf=True, analyzer="char_wb", ngram_range=(3, 5))
    tf_idf = make_pipeline(make_union(TfidfVectorizer(sublinear_tf=True), n_grams), Normalizer())
    index = NearestNeighbors(n_neighbors=9, metric="cosine").fit(tf_idf.fit_transform(X.body[:100]))
    model = ksweep.KNNClassifier(k=9, text="body").fit(X[:100], y)
    assert model.best_params_["distance"] == model.effective_metric_ == "cosine"
    assert np.allclose(model.kneighbors(X[100:])[0], index.kneighbors(tf_idf.transform(X.body[100:]))[0], atol=1e-12)


@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "cosine"])
def test_a_sparse_matrix_predicts_as_in_scikit_learn_and_is_never_dense(distance, tmp_path):
    wide = sparse.random_array((300, 20_000_000), density=2e-7, rng=0)
    X = sparse.hstack([wide, sparse.random_array((300, 30), density=0.4, rng=1)], format="csr")
    y = X[:, -30:-20].sum(axis=1)
    model = ksweep.KNNRegressor(k=5, distance=distance).fit(X[:250].tocoo(), y[:250])
    used = X[:, np.unique(X.indices)].toarray()
    expected = KNeighborsRegressor(5, metric=distance).fit(used[:250], y[:250]).predict(used[250:])
    model.save(tmp_path / "model.ksweep")
    for same in (model, ksweep.load(tmp_path / "model.ksweep"), pickle.loads(pickle.dumps(model))):
        assert same.n_features_in_ == X.shape[1]
        assert np.allclose(same.predict(X[250:]), expected)


def test_a_sparse_model_is_tuned_reported_on_and_refitted(tmp_path):
    X = sparse.random_array((300, 200), density=0.1, rng=0, format="csr")
    y = X[:, :5].sum(axis=1) > 0.2
    model = ksweep.KNNClassifier(preset="wide", cv=3, repeats=1).fit(X[:250], y[:250])
    assert model.best_params_["projection"] == "learned"
    assert (model.predict(X[250:].toarray()) == model.predict(X[250:])).all()
    assert model.report(tmp_path).exists()
    assert model.evaluate(X[250:], y[250:]).drifted == []
    assert model.refit(X[250:], y[250:]).n_samples_fit_ == 300
    with pytest.raises(ValueError, match="X has 199 features"):
        model.predict(X[:, 1:])
    with pytest.raises(ValueError, match="no coordinates"):
        model.transform(X)


def test_every_form_of_a_series_gives_the_same_neighbours(tmp_path):
    X, y = bumps(40)
    columns = pd.DataFrame(X.reshape(40, -1), columns=[f"{channel}{step}" for channel in "ab" for step in range(20)])
    forms = [
        (X, None),
        (pd.DataFrame({"s": list(X)}), None),
        (pd.DataFrame({"a": list(X[:, 0]), "b": X[:, 1].tolist()}), {"s": ["a", "b"]}),
        (columns, {"s": ["a*", "b*"]}),
    ]
    expected = None
    for data, series in forms:
        model = ksweep.KNNClassifier(k=3, series=series, cv=4, repeats=1).fit(data, y)
        assert model.best_params_["distance"] == "dtw"
        assert model.estimate_.value > 0.9
        model.save(tmp_path / "model.ksweep")
        again = clone(ksweep.load(tmp_path / "model.ksweep")).fit(data, y)
        expected = model.kneighbors(data)[0] if expected is None else expected
        assert (model.kneighbors(data)[0] == expected).all()
        assert (again.kneighbors(data)[0] == expected).all()


def test_series_may_differ_in_length_and_a_gap_names_its_row():
    X, y = bumps(30)
    table = pd.DataFrame({"s": [None if row == 4 else values[0, : 20 - row % 5] for row, values in enumerate(X)]})
    model = ksweep.KNNClassifier(k=1, window=1, series={"s": "s"}).fit(table, y)
    assert model.predict(pd.DataFrame({"s": [[0, 1, 0], [0, 0, -1, 0, 0]]})).tolist() == [1, 0]
    with pytest.raises(ValueError, match=r"row 2.*gap at step 2"):
        model.predict(pd.DataFrame({"s": [[0, 1], [0, np.nan, 1]]}))
    with pytest.raises(ValueError, match="2 channels, and should have 1"):
        model.predict(X)
