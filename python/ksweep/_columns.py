"""Arrays and data frames become typed columns. A column's type decides its kind; its values are never guessed at."""

import datetime
import sys
from collections.abc import Container, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.utils import check_array


class Column(NamedTuple):
    """Numbers with NaN where one is missing, codes into `labels` with any larger code where one is, or a CSR matrix."""

    kind: str
    values: Any
    labels: Sequence[str] = ()


Data: TypeAlias = NDArray[np.float64] | list[Column]
Named: TypeAlias = tuple[list[str], Data]


class CellError(ValueError, TypeError):
    """A value of a type that no column can hold. scikit-learn expects a TypeError of it."""


class Table:
    """The `X` of a method. Only the columns that are asked for are converted."""

    def __init__(self, X: Any) -> None:
        if _is(X, "pyarrow", "Table"):
            X = X.to_pandas()
        self._is_pandas, self._is_polars = _is(X, "pandas", "DataFrame"), _is(X, "polars", "DataFrame")
        self.names: list[str] | None = None
        self.whole: Column | None = None
        if issparse(X) or (isinstance(X, np.ndarray) and X.ndim == 3 and X.dtype.kind in "fiub"):
            # The whole of it is one feature.
            checked = check_array(X, accept_sparse="csr", allow_nd=True, ensure_all_finite=False, dtype=np.float64)
            self.whole = Column("sparse", checked) if issparse(X) else Column("series", floats(checked))
            self.rows, self.width = X.shape[0], 1
            return
        if self._is_pandas or self._is_polars:
            names = X.columns.tolist() if self._is_pandas else X.columns
            if any(isinstance(name, str) for name in names):
                self.names = [str(name) for name in names]
            if 0 in X.shape:
                check_array(np.empty(X.shape))
        elif not (type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind != "c"):
            X = _matrix(X)
        self._X = X
        self.rows, self.width = X.shape

    def data(self, places: list[int] | None = None, local: Container[int] = (), has_series: bool = False) -> Data:
        """The columns at these places, or all. Times are in UTC, but at the `local` places by their own clock.

        Lists may differ in length only if the model has a series.
        """
        if self.whole is not None:
            return [self.whole]
        data = self._data(places, local)
        return data if isinstance(data, np.ndarray) else [_stacked(column, has_series) for column in data]

    def _data(self, places: list[int] | None, local: Container[int]) -> Data:
        X = self._X
        if not (self._is_pandas or self._is_polars):
            if X.dtype.kind in "fiub":
                return floats(X)
            return [_of_array(values, f"x{j}", j in local) for j, values in enumerate(X.T)]
        if places is None:
            if self._is_pandas and all(isinstance(t, np.dtype) and t.kind in "fiu" for t in X.dtypes.tolist()):
                return floats(X.to_numpy(dtype=np.float64))
            places = list(range(self.width))
        if self._is_pandas:
            return [_of_pandas(X.iloc[:, j], j in local) for j in places]
        return [_of_polars(X.to_series(j), j in local) for j in places]

    def as_vectors(self) -> Column:
        """All the columns, as the entries of one vector."""
        values = np.asarray(self._X)
        return Column("vectors", np.require(values, np.float32 if values.dtype == np.float32 else np.float64, "A"))


def check_names(names: list[str]) -> None:
    seen = {""}
    for place, name in enumerate(map(str.strip, names), 1):
        if name in seen:
            raise ValueError(f'column {place} is named "{name}"\nhelp: give every column a name of its own')
        seen.add(name)


def floats(values: NDArray[Any]) -> NDArray[np.float64]:
    values = np.asarray(values, dtype=np.float64)
    return values if values.flags.aligned else values.copy()


def factorize(values: NDArray[Any], name: str) -> tuple[NDArray[Any], NDArray[np.uint32]]:
    """The sorted distinct values, and each row's index among them. None may be missing."""
    if values.dtype.kind != "O":
        refuse_missing(values != values, name)
        distinct, codes = np.unique(values, return_inverse=True)
        return distinct, codes.astype(np.uint32)
    items = values.tolist()
    try:
        seen = set(items)
        if any(map(_is_missing, seen)):
            refuse_missing(missing_in(values), name)
        labels = sorted(seen)
    except TypeError as error:
        raise ValueError(f"{name} cannot be sorted: {error}\nhelp: give labels of one type") from None
    return np.fromiter(labels, dtype=object), _codes(items, labels)


def missing_in(values: NDArray[Any]) -> NDArray[np.bool_]:
    return (
        np.array([_is_missing(item) for item in values], dtype=bool) if values.dtype.kind == "O" else values != values
    )


def refuse_missing(is_missing: NDArray[np.bool_], name: str) -> None:
    if is_missing.any():
        raise ValueError(f"row {is_missing.argmax() + 1}: {name} is missing (NaN)\nhelp: leave out such rows")


def _is(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _is_missing(value: Any) -> bool:
    if isinstance(value, float | np.generic | Decimal | datetime.datetime):
        return bool(value != value)
    return value is None or value is getattr(sys.modules.get("pandas"), "NA", None)


def _matrix(X: Any) -> NDArray[Any]:
    if np.ma.isMaskedArray(X):
        X = X.tolist()
    if isinstance(X, list | tuple):
        # NumPy would turn numbers that stand beside strings into strings.
        X = np.array(X, dtype=object)
    return np.asarray(check_array(np.asarray(X) if type(X) is np.matrix else X, dtype=None, ensure_all_finite=False))


def _codes(items: list[Any], labels: list[Any]) -> NDArray[np.uint32]:
    index, missing = {label: code for code, label in enumerate(labels)}, len(labels)
    return np.array([index.get(item, missing) for item in items], dtype=np.uint32)


def _coded(codes: NDArray[Any], labels: list[Any], ordered: bool = False) -> Column:
    """A code of -1 is a missing value."""
    kind = "ordered" if ordered else "strings" if all(isinstance(label, str) for label in labels) else "categories"
    spelled = [str(int(label) if isinstance(label, float) and label.is_integer() else label) for label in labels]
    return Column(kind, codes.astype(np.uint32), spelled)


def _of_pandas(series: Any, local: bool) -> Column:
    dtype, pandas = series.dtype, sys.modules["pandas"]
    if isinstance(dtype, pandas.CategoricalDtype):
        return _coded(series.array.codes, dtype.categories.tolist(), bool(dtype.ordered))
    if isinstance(dtype, pandas.StringDtype):
        codes, labels = series.array.factorize()
        return _coded(codes, labels.tolist())
    if isinstance(dtype, pandas.PeriodDtype):
        series = series.dt.to_timestamp()
    elif isinstance(dtype, pandas.DatetimeTZDtype):
        series = series.dt.tz_localize(None) if local else series.dt.tz_convert(None)
    elif dtype.kind in "fiu":
        return Column("numbers", floats(series.to_numpy(dtype=np.float64, na_value=np.nan)))
    return _of_array(series.to_numpy(), series.name, local)


def _of_polars(series: Any, local: bool) -> Column:
    dtype, polars = series.dtype, sys.modules["polars"]
    if dtype.is_numeric() or dtype == polars.Null:
        return Column("numbers", floats(series.cast(polars.Float64).to_numpy()))
    if dtype in (polars.String, polars.Categorical, polars.Enum):
        strings = series.cast(polars.String)
        labels = strings.drop_nulls().unique()
        codes = strings.cast(polars.Enum(labels)).to_physical().cast(polars.Int64).fill_null(-1)
        return _coded(codes.to_numpy(), labels.to_list())
    if dtype == polars.Struct:
        raise CellError(f'column "{series.name}" holds records\nhelp: unnest it into columns')
    if dtype == polars.Datetime and local:
        series = series.dt.replace_time_zone(None)
    return _of_array(series.to_numpy(), series.name, local)


def _of_array(values: NDArray[Any], name: object, local: bool = False) -> Column:
    match values.dtype.kind:
        case _ if values.ndim > 1:
            return Column("lists", list(values), [str(name)])
        case "f" | "i" | "u":
            return Column("numbers", floats(values))
        case "b":
            return _coded(values, [False, True])
        case "M":
            # Through seconds, as a file's dates go, so that both give the same bits.
            seconds = (values.astype("datetime64[us]") - np.datetime64("1970-01-01")) / np.timedelta64(1, "s")
            return Column("days", seconds / 86400)
        case "m":
            return Column("seconds", values / np.timedelta64(1, "s"))
    return _of_objects(values.tolist(), name, local)


def _kind(value_type: type) -> str | None:
    kinds: dict[str, Any] = {
        "strings": str,
        "booleans": bool | np.bool_,
        "dates": datetime.date | np.datetime64,
        "durations": datetime.timedelta | np.timedelta64,
        "numbers": Real | Decimal,
        "vectors": list | tuple | np.ndarray,
    }
    return next((kind for kind, types in kinds.items() if issubclass(value_type, types)), None)


def _of_objects(items: list[Any], name: object, local: bool) -> Column:
    items = [item if type(item) is str or not _is_missing(item) else None for item in items]
    kinds = {value_type: _kind(value_type) for value_type in set(map(type, items)) - {type(None)}}
    if None in kinds.values() or len(set(kinds.values())) > 1:
        raise _mixed(items, kinds, name)
    match next(iter(kinds.values()), "numbers"):
        case "numbers":
            try:
                return Column("numbers", np.array(items, dtype=np.float64))
            except OverflowError as error:
                raise ValueError(f'column "{name}": {error}\nhelp: give it as strings if it holds labels') from None
        case "dates":
            return _of_array(np.array([_without_zone(item, local) for item in items], dtype="datetime64[us]"), name)
        case "durations":
            return _of_array(np.array(items, dtype="timedelta64[us]"), name)
        case "vectors":
            return Column("lists", items, [str(name)])
    labels = list(set(items) - {None})
    return _coded(_codes(items, labels), labels)


def _mixed(items: list[Any], kinds: dict[type, str | None], name: object) -> CellError:
    present = [(row, kinds[type(item)]) for row, item in enumerate(items) if item is not None]
    usual = next((kind for _, kind in present if kind), None)
    row = next(row for row, kind in present if kind is None or kind != usual)
    among = f" among {usual}" if usual else ""
    return CellError(
        f'row {row + 1}, column "{name}": found the {type(items[row]).__name__} {items[row]!r:.60}{among}\n'
        "help: each column of the argument must be all strings, all numbers, or all of one other type: "
        "booleans, dates, durations or vectors"
    )


def _without_zone(time: Any, local: bool) -> Any:
    if not getattr(time, "tzinfo", None):
        return time
    return (time if local else time.astimezone(datetime.timezone.utc)).replace(tzinfo=None)


def _stacked(column: Column, has_series: bool) -> Column:
    """A column of lists becomes one array."""
    if column.kind != "lists":
        return column
    first = next(item for item in column.values if item is not None)
    is_nested = len(first) > 0 and np.ndim(first[0]) > 0
    if not (has_series or is_nested):
        return _of_vectors(column.values, column.labels[0])
    padded = _padded(column.values, len(first) if is_nested else None, column.labels[0])
    return Column("series", padded) if is_nested else Column("vectors", np.ascontiguousarray(padded[:, 0]))


def _padded(items: list[Any], channels: int | None, name: str) -> NDArray[np.float64]:
    """Rows by channels by steps, with NaN after the end of each series. Without `channels`, an item is one channel."""
    rows = []
    for row, item in enumerate(items):
        try:
            lists = [] if item is None else [np.array(it, np.float64) for it in (item if channels else [item])]
        except (TypeError, ValueError):
            lists = []
        if item is not None and (len(lists) != (channels or 1) or any(values.ndim != 1 for values in lists)):
            expected = f"{channels} lists of numbers" if channels else "a list of numbers"
            raise ValueError(
                f'row {row + 1}, column "{name}": expected {expected}, found {item!r:.60}\n'
                "help: give every row a series with the same channels, or None"
            )
        rows.append(lists)
    steps = max(len(values) for lists in rows for values in lists)
    padded = np.full((len(rows), channels or 1, max(steps, 1)), np.nan)
    for row, lists in enumerate(rows):
        for channel, values in enumerate(lists):
            padded[row, channel, : len(values)] = values
    return padded


def _of_vectors(items: list[Any], name: object) -> Column:
    present = [item for item in items if item is not None]
    is_single = all(getattr(item, "dtype", None) == np.float32 for item in present)
    vectors = np.full((len(items), max(np.size(present[0]), 1)), np.nan, np.float32 if is_single else np.float64)
    for row, item in enumerate(items):
        if item is not None:
            vector = np.asarray(item)
            if vector.shape != vectors.shape[1:] or vector.dtype.kind not in "fiub":
                raise ValueError(
                    f'row {row + 1}, column "{name}": expected a vector of {vectors.shape[1]} numbers, '
                    f"found {item!r:.60}\nhelp: give every row a vector of one length, or None"
                )
            vectors[row] = vector
    return Column("vectors", vectors)
