"""Each type of column and of label."""

import datetime
from decimal import Decimal

import ksweep
import numpy as np
import pandas as pd
import polars as pl
import pytest
from ksweep import KNNClassifier, KNNRegressor
from numpy.testing import assert_allclose, assert_array_equal


def distances(column, new=None):
    """From the first row of `new`, or of the column, to each of its rows, unscaled."""
    frame = pl.DataFrame if isinstance(column, pl.Series) else pd.DataFrame
    model = KNNRegressor(len(column), scaling="none").fit(frame({"a": column}), range(len(column)))
    found, indices = model.kneighbors(frame({"a": column if new is None else new})[:1])
    return found[0][indices[0].argsort()]


def test_pandas_polars_and_objects_give_one_model(frame):
    X, y = frame
    expected = KNNClassifier([3, 9], weights="distance").fit(X, y)
    for other, labels in [(pl.from_pandas(X), pl.Series(y)), (X.astype(object), list(y)), (X.convert_dtypes(), y)]:
        model = KNNClassifier([3, 9], weights="distance").fit(other, labels)
        assert model.estimate_ == expected.estimate_
        assert_array_equal(model.kneighbors(X), expected.kneighbors(other))


@pytest.mark.parametrize("series", [pd.Series, pd.Categorical, pl.Series])
def test_strings_are_labels_as_written(series):
    labels = ["NA", "na", None, "0231", "231", "1.0", "1", "$5", "?"]
    for i, label in enumerate(labels):
        assert_array_equal(distances(series(labels), series([label, "x"])) == 0, np.arange(len(labels)) == i)
    assert (distances(series(labels), series(["N/A"])) > 0).all()


def test_a_category_of_numbers_is_no_number_and_an_ordered_one_has_ranks():
    assert_allclose(distances(pd.Categorical([1, 2, 50]), [1.0]), [0, 2**0.5, 2**0.5])
    assert_allclose(distances(pd.Categorical(["S", "XL", "M"], ["S", "M", "L", "XL"], ordered=True)), [0, 3, 1])


def test_dates_are_days_and_durations_are_seconds():
    times = pd.Series(pd.to_datetime(["1969-12-31 00:00", "1970-01-02 12:00", "1970-03-01 00:00"]))
    zoned = times.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")
    for column in (times, times.astype("datetime64[s]"), zoned, zoned.astype(object), pl.from_pandas(zoned)):
        assert_allclose(distances(column), [0, 2.5, 60])
    assert_allclose(distances(times, zoned), [0, 2.5, 60])
    assert_allclose(distances(times, [datetime.date(1970, 1, 1)]), [1, 1.5, 59])
    assert_allclose(distances(pd.to_timedelta(["1s", "1min", "1500ms"])), [0, 59, 0.5])
    assert_allclose(distances([Decimal("1.5"), Decimal(3)]), [0, 1.5])


def test_columns_are_found_by_name(frame):
    X, y = frame
    model = KNNClassifier(5).fit(X, y)
    assert_array_equal(model.predict(X[X.columns[::-1]].assign(extra=object())), model.predict(X))
    assert_array_equal([model.predict(X[i : i + 1])[0] for i in range(20)], model.predict(X[:20]))
    with pytest.raises(ValueError, match='lacks the column "zip"'):
        model.predict(X.drop(columns="zip"))
    with pytest.raises(ValueError, match='column 2 is named "zip"'):
        KNNClassifier(5).fit(X[["zip", "zip"]], y)
    with pytest.warns(UserWarning, match="feature names"):
        assert_array_equal(model.predict(X.to_numpy()), model.predict(X))


def test_any_layout_of_an_array_gives_the_same(points):
    X, y, new = points
    new = new.astype(np.float32)
    expected = KNNClassifier(5).fit(X, y).predict_proba(new.astype(float))
    for same in (np.asfortranarray(X), X.astype(">f8"), np.repeat(X, 2, axis=1)[:, ::2], X.tolist(), pd.DataFrame(X)):
        assert_array_equal(KNNClassifier(5).fit(same, y).predict_proba(new), expected)
    masked = KNNClassifier(5).fit(np.ma.masked_greater(X, 1), y)
    assert_array_equal(masked.kneighbors(new), KNNClassifier(5).fit(np.where(X > 1, np.nan, X), y).kneighbors(new))


@pytest.mark.parametrize(
    "classes",
    [
        [-5, 2, 10],
        [True, False],
        [1.0, 2.0],
        ["10", "9"],
        ["True", "False"],
        ["NA", "", " a", "a", "A"],
        [2**60, 2**60 + 1],
    ],
)
def test_labels_come_back_as_given_even_from_a_file(classes, tmp_path):
    X, y = np.arange(20.0)[:, None], (classes * 10)[:20]
    for given in (y, np.array(y), pd.Series(y, dtype="category"), pl.Series(y)):
        model = KNNClassifier(1).fit(X, given)
        model.save(tmp_path / "model.ksweep")
        for predicted in (model.predict(X), ksweep.load(tmp_path / "model.ksweep").predict(X)):
            assert list(map(repr, predicted.tolist())) == list(map(repr, y))


@pytest.mark.parametrize(
    ("column", "y", "message"),
    [
        ([1, "b", 3], [0, 1, 0], 'row 2, column "a": found the str'),
        ([1, 2, np.inf], [0, 1, 0], 'row 3, column "a"'),
        ([1j, 2, 3], [0, 1, 0], 'row 1, column "a": found the complex'),
        ([[1, 2], [3], [4, 5]], [0, 1, 0], 'row 2, column "a": expected a vector of 2'),
        ([[1, 2], [3, np.nan], [4, 5]], [0, 1, 0], 'row 2, column "a": entry 2'),
        ([[], [], []], [0, 1, 0], 'row 1, column "a"'),
        ([np.nan] * 3, [0, 1, 0], '"a" has no values'),
        ([1, 2, 3], ["a", None, "b"], "row 2: y is missing"),
        ([1, 2, 3], ["a", "b", np.nan], "row 3: y is missing"),
        ([1, 2, 3], ["a", 1, "b"], "labels of one type"),
        ([1, 2, 3], [0, 1], "X has 3 rows, but y has 2"),
        ([1, 2, 3], [0, 0, 0], "only one class"),
    ],
)
def test_bad_data_is_a_value_error_with_its_place(column, y, message):
    with pytest.raises(ValueError, match=message):
        KNNClassifier(1).fit(pd.DataFrame({"a": column}), y)


def test_a_column_of_another_kind_is_refused():
    dates, durations = pd.to_datetime(["2024-01-01", "2024-02-01"]), pd.to_timedelta(["1s", "2s"])
    for trained, new in [([1.0, 2.0], ["a"]), ([1.0, 2.0], dates), ([1.0, 2.0], durations), (dates, durations)]:
        with pytest.raises(ValueError, match='"a"'):
            distances(trained, new)


def test_vectors_are_measured_as_they_are(points):
    X, y, new = points
    X, new = X.astype(np.float32), new.astype(np.float32)
    expected = KNNClassifier(5, scaling="none").fit(X, y).kneighbors(new)
    for frame in (
        lambda rows: pd.DataFrame({"v": list(rows)}),
        lambda rows: pd.DataFrame({"v": rows.tolist()}),
        lambda rows: pl.DataFrame({"v": rows.tolist()}),
        lambda rows: pl.DataFrame({"v": pl.Series(rows)}),
        lambda rows: pl.DataFrame({"v": pl.Series(rows)}).to_pandas(use_pyarrow_extension_array=True),
    ):
        assert_allclose(KNNClassifier(5).fit(frame(X), y).kneighbors(frame(new)), expected)
    for series in (list, pl.Series, lambda rows: pl.Series(rows, dtype=pl.Array(pl.Float64, 2))):
        assert_allclose(distances(series([[0.0, 0.0], [3.0, 4.0], [6.0, 8.0], None])), [0, 5, 10, 5])


def test_cycles_and_locations_work_by_name_and_by_position(tmp_path):
    X = pd.DataFrame({"x0": [179.9, 170, 179.9], "x1": [23.5, 23.5, 12], "x2": [10.0, 10, 10]})
    new = pd.DataFrame({"x0": [-179.9], "x1": [0.5], "x2": [10.0]})
    for form in (pd.DataFrame, np.asarray):
        model = KNNRegressor(1, cyclic={"x1": 24}, location=["x2", "x0"]).fit(form(X), [1, 2, 3])
        model.save(tmp_path / "model.ksweep")
        loaded = ksweep.load(tmp_path / "model.ksweep")
        assert (loaded.cyclic, loaded.location) == (model.cyclic, model.location)
        assert model.predict(form(new)) == loaded.predict(form(new)) == 1


@pytest.mark.parametrize("form", [pd.DataFrame, pl.from_pandas, lambda frame: frame.astype(object)])
def test_a_cyclic_time_wraps_by_its_own_clock(form):
    times = pd.date_range("2025-01-01", "2025-12-31", freq="7h", tz="Europe/Berlin")
    is_open = (times.hour >= 8) & (times.hour < 17)
    X = pd.DataFrame({"same": 1.0, "when": times})
    model = KNNClassifier(5, cyclic={"when": 1}).fit(form(X), is_open)
    edges = pd.to_datetime(["2026-01-10 07:00", "2026-07-10 17:00", "2026-07-10 08:00"]).tz_localize("Europe/Berlin")
    for new in (pd.DataFrame({"same": 1.0, "when": edges}), pd.DataFrame({"when": edges, "same": 1.0})):
        assert_allclose(model.predict_proba(form(new))[:, 1], [0, 0, 1])
