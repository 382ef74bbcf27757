"""How a fitted model does on new rows."""

import json
from os import PathLike
from pathlib import Path
from typing import Any

from ._native import Model


class Evaluation:
    """What `evaluate` found. It prints as the summary of `ksweep evaluate`.

    Attributes
    ----------
    metrics : dict
        The scores on the new rows, by name; empty without y.
    drifted : list of str
        The features that have drifted.
    results : dict
        evaluation.json.
    """

    def __init__(self, text: str, summary: str) -> None:
        self._text, self._summary = text, summary
        self.results: dict[str, Any] = json.loads(text)
        self.metrics: dict[str, float | None] = self.results["metrics"]
        self.drifted: list[str] = self.results["drifted"]

    def report(self, folder: str | PathLike[str]) -> Path:
        """Write evaluation.html and evaluation.json into the folder, and return the page's path."""
        return Path(Model.write_evaluation(self._text, folder))

    def __repr__(self) -> str:
        return self._summary + "".join(f"note: {note}\n" for note in self.results["notes"])


class Comparison:
    """What `compare` found. It prints as the summary of `ksweep compare`.

    Attributes
    ----------
    change : {"better", "within-chance", "worse"} or None
        How the new model does beside the old one, by the old one's first metric.
    results : dict
        comparison.json.
    """

    def __init__(self, text: str, summary: str) -> None:
        self._summary = summary
        self.results: dict[str, Any] = json.loads(text)
        self.change: str | None = self.results["change"]

    def __repr__(self) -> str:
        return self._summary
