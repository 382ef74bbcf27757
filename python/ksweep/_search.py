"""An estimator's parameters become the keys of an experiment, and a splitter becomes folds."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence, Sized
from typing import Any, NamedTuple, cast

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
    "gap": "split.gap",
    "block": "split.block",
    "random_state": "seed",
}
NO_KEYS = ("positive", "cyclic", "location", "text", "series", "time", "n_jobs", "verbose")

Folds = list[NDArray[np.uint32]]
Split = tuple[NDArray[np.int32], NDArray[np.int32]]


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
    time: str | None = None


def search(
    parameters: dict[str, Any], X: Any, y: Any, groups: NDArray[np.uint32] | None
) -> tuple[Search, list[Any] | None]:
    """The native search, and the splitter's splits if they are no folds that it can use."""
    given = {name: value for name, value in parameters.items() if value is not None and name not in NO_KEYS}
    if given.keys() - {*KEYS, "vote_ties"}:
        given.setdefault("preset", "plain")
    cv, (folds, forward), other_splits = given.get("cv"), (Folds(), False), None
    if type(cv) is LeaveOneOut and groups is None:
        given["cv"] = "loo"
    elif not isinstance(cv, str) and (hasattr(cv, "split") or isinstance(cv, Iterable)):
        if given.get("repeats", 1) != 1:
            raise ValueError("repeats cannot be used with a splitter\nhelp: use RepeatedKFold, or a number for cv")
        splitter = given.pop("cv")
        splits = _checked(splitter.split(X, y, groups) if hasattr(splitter, "split") else splitter, len(y))
        folds, forward = _folds(splits, len(y)) or (folds, forward)
        other_splits = None if folds else splits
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
    time = None if parameters["time"] is None else str(parameters["time"])
    native = Search(json.dumps(keys), groups, folds, forward, periods, place, _names(text, "text"), sources, time)
    return native, other_splits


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


def _checked(splits: Iterable[Any], rows: int) -> list[Split]:
    checked = []
    for number, split in enumerate(splits, 1):
        if not isinstance(split, Sized) or len(split) != 2:
            raise _refusal(f"split {number} is no pair of train and test indices")
        try:
            train, test = (np.arange(rows, dtype=np.int32)[np.asarray(part)] for part in cast(Any, split))
        except IndexError as error:
            raise _refusal(f"split {number} does not index the rows: {error}") from None
        if not (train.size and test.size) or _mask(train, rows)[test].any():
            raise _refusal(f"split {number} has an empty part, or tests a row that it learns from")
        checked.append((train, test))
    if not checked:
        raise _refusal("it has no splits")
    return checked


def _folds(splits: list[Split], rows: int) -> tuple[Folds, bool] | None:
    """None unless each split learns from all rows but its own, or from all rows of the splits before it."""
    repeats: Folds = []
    forward, count = False, 0
    fold_of = np.full(rows, -1)
    for number, split in enumerate(splits, 1):
        train, test = (_mask(part, rows) for part in split)
        if number == 1 and not (train | test).all():
            forward, count, fold_of[train] = True, 1, 0
        is_repeated = (fold_of[test] >= 0).any() or train.sum() + test.sum() < sum(map(len, split))
        if is_repeated or (forward and repeats) or (train != (fold_of >= 0 if forward else ~test)).any():
            return None
        fold_of[test], count = count, count + 1
        if (fold_of >= 0).all():
            if repeats and count != repeats[0].max() + 1:
                return None
            repeats.append(fold_of.astype(np.uint32))
            fold_of, count = np.full(rows, -1), 0
    if count == 1 and not repeats:
        # A single split is a forward one: fold 1 learns from fold 0.
        return [(fold_of == 0).astype(np.uint32)], True
    return None if count else (repeats, forward)


def _mask(indices: NDArray[np.int32], rows: int) -> NDArray[np.bool_]:
    mask = np.zeros(rows, dtype=bool)
    mask[indices] = True
    return mask


def _refusal(cause: str) -> ValueError:
    return ValueError(
        f"cv cannot be used: {cause}\nhelp: give a number, a splitter, or a list of (train, test) indices"
    )
