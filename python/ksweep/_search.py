"""An estimator's parameters become the keys of an experiment, and a splitter becomes folds."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence, Sized
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import LeaveOneOut

# The parameters that are keys of an experiment, but not under [search].
KEYS = {
    "metric": "evaluate.metrics",
    "rule": "evaluate.rule",
    "costs": "evaluate.costs",
    "mute": "evaluate.mute",
    "cv": "cv.folds",
    "repeats": "cv.repeats",
    "duplicates": "split.duplicates",
    "random_state": "seed",
}
NO_KEYS = ("positive", "cyclic", "location", "text", "series", "n_jobs", "verbose")

Folds = list[NDArray[np.uint32]]


class Search(NamedTuple):
    """`folds` has each row's fold for each repeat of a splitter. If `forward`, a fold learns from those below it."""

    keys: str
    groups: NDArray[np.uint32] | None
    folds: Folds
    forward: bool
    cyclic: list[tuple[str, float]]
    location: list[str] | None
    text: Sequence[str] = ()
    series: Sequence[tuple[str, list[str]]] = ()


def search(parameters: dict[str, Any], X: Any, y: Any, groups: NDArray[np.uint32] | None) -> Search:
    given = {name: value for name, value in parameters.items() if value is not None and name not in NO_KEYS}
    cv, (folds, forward) = given.get("cv"), (Folds(), False)
    if type(cv) is LeaveOneOut and groups is None:
        given["cv"] = "loo"
    elif not isinstance(cv, str) and (hasattr(cv, "split") or isinstance(cv, Iterable)):
        if given.get("repeats", 1) != 1:
            raise ValueError("repeats cannot be used with a splitter\nhelp: use RepeatedKFold, or a number for cv")
        splitter = given.pop("cv")
        folds, forward = _folds(splitter.split(X, y, groups) if hasattr(splitter, "split") else splitter, len(y))
    if isinstance(given.get("random_state"), np.random.RandomState):
        given["random_state"] = given["random_state"].randint(2**31 - 1)
    keys: dict[str, Any] = {}
    for name, value in given.items():
        table, _, key = KEYS.get(name, f"search.{name}").rpartition(".")
        (keys.setdefault(table, {}) if table else keys)[key] = plain(value, name)
    cyclic, location = (plain(parameters[name], name) for name in ("cyclic", "location"))
    if cyclic != "none" and not (isinstance(cyclic, dict) and all(type(it) in (int, float) for it in cyclic.values())):
        raise ValueError(f"cyclic is {cyclic!r}\nhelp: give each column its period, as in {{'hour': 24}}")
    if location != "none" and not (isinstance(location, list) and list(map(type, location)) == [str, str]):
        raise ValueError(f"location is {location!r}\nhelp: name two columns, as in ['latitude', 'longitude']")
    periods = [] if cyclic == "none" else list(cyclic.items())
    text, series = parameters["text"], parameters["series"]
    if not (series is None or isinstance(series, Mapping)):
        raise ValueError(f"series is {series!r}\nhelp: give each series its columns, as in {{'beat': 't*'}}")
    sources = [(str(name), _names(columns, "series")) for name, columns in (series or {}).items()]
    place = None if location == "none" else location
    return Search(json.dumps(keys), groups, folds, forward, periods, place, _names(text, "text"), sources)


def _names(value: Any, parameter: str) -> list[str]:
    names = [] if value is None else [value] if isinstance(value, str) else plain(value, parameter)
    if not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
        raise ValueError(f"{parameter} has {value!r}\nhelp: give the name of a column, a pattern, or a list of them")
    return names


def plain(value: Any, name: str) -> Any:
    """The value in the types that TOML has."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if value is None:
        return "none"
    if isinstance(value, str) or (isinstance(value, int | float) and abs(value) < 2**63 and not math.isnan(value)):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain(item, name) for key, item in value.items()}
    if isinstance(value, Iterable):
        return [plain(item, name) for item in (sorted(value, key=str) if isinstance(value, set) else value)]
    raise ValueError(f"{name} cannot be {value!r}\nhelp: give a word, a finite number, or a list of them")


def _folds(splits: Iterable[tuple[Any, Any]], rows: int) -> tuple[Folds, bool]:
    """Each split must learn from all rows but its own, or from all rows of the splits before it."""
    repeats: Folds = []
    forward, count = False, 0
    fold_of = np.full(rows, -1)
    for number, split in enumerate(splits, 1):
        if not isinstance(split, Sized) or len(split) != 2:
            raise _refusal(f"split {number} is no pair of train and test indices")
        train, test = (_mask(part, rows, number) for part in split)
        if number == 1 and not (train | test).all():
            forward, count, fold_of[train] = True, 1, 0
        if (fold_of[test] >= 0).any() or (forward and repeats):
            raise _refusal(f"split {number} tests a row again before every row has been tested")
        if (train != (fold_of >= 0 if forward else ~test)).any():
            raise _refusal(f"split {number} learns from neither all other rows nor all earlier ones")
        fold_of[test], count = count, count + 1
        if (fold_of >= 0).all():
            if repeats and count != repeats[0].max() + 1:
                raise _refusal("its repeats have different numbers of folds")
            repeats.append(fold_of.astype(np.uint32))
            fold_of, count = np.full(rows, -1), 0
    if count == 1 and not repeats:
        # A single split is a forward one: fold 1 learns from fold 0.
        return [(fold_of == 0).astype(np.uint32)], True
    if count or not repeats:
        raise _refusal("some rows are never tested" if count else "it has no splits")
    return repeats, forward


def _mask(part: Any, rows: int, number: int) -> NDArray[np.bool_]:
    mask = np.zeros(rows, dtype=bool)
    try:
        indices = np.arange(rows)[np.asarray(part)]
    except IndexError as error:
        raise _refusal(f"split {number} does not index the rows: {error}") from None
    mask[indices] = True
    if not 0 < len(indices) == mask.sum():
        raise _refusal(f"split {number} has an empty part, or lists a row twice")
    return mask


def _refusal(cause: str) -> ValueError:
    return ValueError(
        f"cv cannot be expressed as folds: {cause}\n"
        "help: use a number, a splitter that divides all rows into folds (KFold, GroupKFold, RepeatedKFold, ...), "
        "or TimeSeriesSplit without gap and max_train_size"
    )
