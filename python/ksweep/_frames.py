"""Results as pandas DataFrames, under the caller's index."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray


def _pandas() -> Any:
    try:
        import pandas
    except ImportError:
        raise ImportError("this result is a DataFrame\nhelp: pip install pandas") from None
    return pandas


def index_of(X: Any, rows: int) -> Any:
    return X.index if hasattr(X, "iloc") else range(rows)


def joined(first: Any, second: Any) -> Any:
    if isinstance(first, range) and isinstance(second, range):
        return range(len(first) + len(second))
    return _pandas().Index(first).append(_pandas().Index(second))


def neighbors(lists: list[list[list[float]]], index: Any, names: Any, labels: NDArray[Any] | None) -> Any:
    """`names` has each training row's index label, and `labels` the classes."""
    pandas = _pandas()
    place, distance, weight, actual, adjusted = np.array([one for row in lists for one in row]).T
    columns = {
        "neighbor": pandas.Index(names)[place.astype(np.intp)].to_numpy(),
        "distance": distance,
        "weight": weight,
    }
    if labels is None:
        columns |= {"actual": actual, "adjusted": adjusted}
    else:
        columns["actual"] = pandas.Series(labels).reindex(actual).to_numpy()
    return pandas.DataFrame(columns, index=pandas.Index(index).repeat([len(row) for row in lists]))


def of_csv(csv: bytes, index: Any, labels: Mapping[str, Mapping[str, Any]]) -> Any:
    """A table whose `row` counts from 1 in `index`. `labels` has the label of each spelling, by column."""
    pandas = _pandas()
    types = dict.fromkeys([*labels, "id"], str)
    table = pandas.read_csv(io.BytesIO(csv), dtype=types, keep_default_na=False, na_values="")
    for column in table.columns.intersection(list(labels)):
        table[column] = table[column].map(labels[column])
    rows = table["row"].to_numpy(dtype=np.intp) - 1
    return table.set_axis(rows if index is None else pandas.Index(index)[rows])


def baselines(results: dict[str, Any]) -> Any:
    """KNN's cross-validated scores, and then each baseline's."""
    chosen = results["candidates"][results["chosen_candidate"]]["cv"]
    rows = {"knn": {metric: chosen.get(metric, {}).get("score") for metric in results["metrics"]}}
    for baseline in results["baselines"]:
        lead = baseline["knn_better_by"] or {}
        rows[baseline["model"]] = baseline["metrics"] | {
            "knn_better_by": lead.get("value"),
            "low": lead.get("low"),
            "high": lead.get("high"),
            "sampled_to": baseline["sampled_to"],
            "note": baseline["skipped"] or baseline["failed"],
        }
    return _pandas().DataFrame.from_dict(rows, orient="index").rename_axis("model")
