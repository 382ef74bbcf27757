"""The target on its way in, and a model file's classes on their way out."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import column_or_1d

from ._columns import factorize, floats, refuse_missing


class Target(NamedTuple):
    """Numbers, or indices into `classes`."""

    name: str
    values: NDArray[np.float64]
    classes: list[str] | None = None
    strings: bool = False
    positive: int | None = None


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


def target_name(y: Any, features: list[str]) -> str:
    name, taken = getattr(y, "name", None), {feature.strip().casefold() for feature in features}
    name = name if isinstance(name, str) and name.strip() else "target"
    while name.strip().casefold() in taken:
        name += "_"
    return name


def of_numbers(name: str, values: NDArray[Any]) -> Target:
    if values.dtype.kind == "O":
        distinct, codes = factorize(values, "y")
        values = np.array(distinct.tolist())[codes] if isinstance(distinct[0], str) else values
    if values.dtype.kind not in "fiubO":
        raise ValueError(f"y must hold numbers, but has {values[0]}\nhelp: convert it, or use KNNClassifier for labels")
    try:
        numbers = floats(values)
    except TypeError as error:
        raise ValueError(f"y must hold numbers: {error}\nhelp: convert it, or use KNNClassifier for labels") from None
    refuse_missing(np.isnan(numbers), "y")
    return Target(name, numbers)


def of_classes(name: str, values: NDArray[Any], positive: Any) -> tuple[Target, NDArray[Any]]:
    """The target, and `classes_`."""
    classes, codes = factorize(values, "y")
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
    index = None if positive is None else labels.index(positive)
    return Target(name, floats(codes), list(map(str, classes)), isinstance(labels[0], str), index), classes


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
