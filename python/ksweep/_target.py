"""Targets and sample weights on their way in, and a model file's classes on their way out."""

import sys
import warnings
from collections.abc import Container
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.utils import column_or_1d

from ._columns import Column, Data, factorize, floats, missing_in, refuse_missing


class Target(NamedTuple):
    """Numbers, or indices into `classes`. Of several targets, one may be NaN in some rows."""

    name: str
    values: NDArray[np.float64]
    classes: list[str] | None = None
    strings: bool = False
    ordered: bool = False
    positive: int | None = None
    usual_positive: int | None = None


class Given(NamedTuple):
    """One column of y, with its levels if it is an ordered Categorical."""

    name: str
    values: NDArray[Any]
    levels: list[Any] | None
    may_be_missing: bool


class NewRows(NamedTuple):
    """Rows for a fitted model, with a column for each target or none."""

    names: list[str]
    data: Data
    targets: list[Column]
    weights: NDArray[np.float64] | None


def one_for_each_row(values: Any, name: str, rows: int) -> NDArray[Any]:
    array = np.asarray(values)
    if array.dtype.kind == "U" and isinstance(values, list | tuple):
        # NumPy has turned any NaN or number among these strings into a string.
        objects = np.asarray(values, dtype=object)
        array = array if all(isinstance(item, str) for item in objects.flat) else objects
    if array.ndim != 1 or array.dtype.kind == "c":
        array = column_or_1d(array, warn=True)
    if len(array) != rows:
        raise ValueError(f"X has {rows} rows, but {name} has {len(array)}\nhelp: give one value for each row")
    return array


def columns_of(y: Any, rows: int, features: list[str]) -> list[Given]:
    """Each target, under a name that no feature and no other target has."""
    if issparse(y):
        raise ValueError("y is sparse\nhelp: give y.toarray()")
    y = np.asarray(y) if hasattr(y, "__array__") and not hasattr(y, "shape") else y
    shape = y.shape if hasattr(y, "shape") else np.asarray(y, dtype=object).shape
    columns = [y]
    if len(shape) == 2 and shape[1] > 1:
        columns = [y[name] for name in y.columns] if hasattr(y, "columns") else list(_matrix(y).T)
    taken, given = {feature.strip().casefold() for feature in features}, []
    for place, column in enumerate(columns):
        name = unused_name(getattr(column, "name", None), f"y{place}" if len(columns) > 1 else "target", taken)
        taken.add(name.strip().casefold())
        dtype: Any = getattr(column, "dtype", None)
        levels = dtype.categories.tolist() if getattr(dtype, "ordered", False) else None
        given.append(Given(name, one_for_each_row(column, "y", rows), levels, len(columns) > 1))
    return given


def _matrix(y: Any) -> NDArray[Any]:
    array = np.asarray(y)
    return np.asarray(y, dtype=object) if array.dtype.kind == "U" else array


def unused_name(name: object, default: str, taken: Container[str]) -> str:
    name = name if isinstance(name, str) and name.strip() else default
    while name.strip().casefold() in taken:
        name += "_"
    return name


def warn_of_other_index(X: Any, **others: Any) -> None:
    """Rows are matched by position, which is rarely meant where pandas would match them otherwise."""
    pandas = sys.modules.get("pandas")
    for name, other in others.items() if pandas and isinstance(X, pandas.DataFrame) else ():
        if pandas and isinstance(other, pandas.Series | pandas.DataFrame) and len(other) == len(X):
            if not other.index.equals(X.index):
                message = f"X and {name} have different indexes, and their rows are matched by position."
                warnings.warn(f"{message} To match them by index, give {name}.loc[X.index].", stacklevel=3)


def sample_weights(values: Any, rows: int) -> NDArray[np.float64] | None:
    if values is None:
        return None
    weights = floats(np.asarray(values))
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, not ({rows},)\nhelp: give one for each row")
    if (weights == 0).all():
        raise ValueError("every sample weight is zero\nhelp: give some rows a weight above 0")
    return weights


def of_numbers(given: Given) -> Target:
    values = given.values
    if values.dtype.kind == "O":
        values = np.where(missing_in(values), np.nan, values)
        if label := next((value for value in values if isinstance(value, str)), None):
            values = np.array([label])
    if values.dtype.kind not in "fiubO":
        raise ValueError(f"y must hold numbers, but has {values[0]}\nhelp: convert it, or use KNNClassifier for labels")
    try:
        numbers = floats(values)
    except TypeError as error:
        raise ValueError(f"y must hold numbers: {error}\nhelp: convert it, or use KNNClassifier for labels") from None
    if not given.may_be_missing:
        refuse_missing(np.isnan(numbers), "y")
    return Target(given.name, numbers)


def of_classes(given: Given, positive: Any) -> tuple[Target, NDArray[Any]]:
    """The target, and its labels in the native model's order."""
    present = ~missing_in(given.values) if given.may_be_missing else np.ones(len(given.values), dtype=bool)
    if not present.any():
        return Target(given.name, np.full(len(present), np.nan), []), given.values[:0]
    classes, codes = factorize(given.values[present], "y")
    if given.levels is not None:
        codes = np.array([given.levels.index(label) for label in classes.tolist()], dtype=np.uint32)[codes]
        classes = np.array(given.levels, dtype=classes.dtype)
    labels = classes.tolist()
    for label in labels:
        if isinstance(label, float) and not label.is_integer():
            raise ValueError(
                f"Unknown label type: y is continuous, with values such as {label}\n"
                "help: use KNNRegressor, or give the classes as strings"
            )
    if classes.dtype.kind == "O" and isinstance(labels[0], int | float | np.number | np.bool_):
        # scikit-learn's metrics refuse numbers in an array of objects.
        classes = np.array(labels)
    if positive is not None and positive not in labels:
        raise ValueError(f"positive is {positive!r}, which is not a class of y\nhelp: the classes are {labels[:12]}")
    values = np.full(len(present), np.nan)
    values[present] = codes
    target = Target(
        given.name,
        values,
        list(map(str, classes)),
        strings=isinstance(labels[0], str),
        ordered=given.levels is not None,
        positive=None if positive is None else labels.index(positive),
        usual_positive=int(np.argsort(classes)[1]) if len(labels) == 2 and not given.may_be_missing else None,
    )
    return target, classes


def as_column(target: Target) -> Column:
    if target.classes is None:
        return Column("numbers", target.values)
    codes = np.nan_to_num(target.values, nan=len(target.classes)).astype(np.uint32)
    return Column("strings", codes, target.classes)


def classes_of_file(names: list[str], are_strings: bool) -> NDArray[Any]:
    """Numbers or booleans if every class is spelled as Python prints one, and else strings."""
    for parse in () if are_strings else (int, {"False": False, "True": True}.__getitem__, _whole_float):
        try:
            labels = [parse(name) for name in names]
        except (ValueError, KeyError):
            continue
        if list(map(str, labels)) == names:
            return np.array(labels)
    return np.array(names, dtype=object)


def _whole_float(name: str) -> float:
    return float(int(name.removesuffix(".0")))
