"""What a fitted estimator tells of its search: DataFrames, the notebook's view and the report."""

import json
from os import PathLike
from pathlib import Path
from typing import Any

from . import _frames, _results
from ._fitted import Fitted, rows_in
from ._native import Model


class Inspection(Fitted):
    def explain(self, X: Any) -> Any:
        """A DataFrame with a row for each neighbour of each row of X, under X's index and nearest first.

        `neighbor` is its label in the index that `fit` was given, `weight` its share of the prediction and `actual` its
        target, or the first of several. A regression has `adjusted` too: the value that it stands for.
        """
        data = self._data(X)
        with self._runner() as runner:
            lists = self._model.explain(data, runner)
        names = self._model.ids() or (range(self.n_samples_fit_) if self._index is None else self._index)
        if self._kept is not None:
            names = self._kept if isinstance(names, range) else self._index[self._kept]
        return _frames.neighbors(lists, _frames.index_of(X, rows_in(data)), names, next(iter(self._labels), None))

    def suspects(self) -> Any:
        """A DataFrame of the training rows, those that their neighbours contradict most first, as in suspects.csv."""
        if self._fitted() and self._targets > 1:
            raise ValueError("suspects are found for a single target\nhelp: fit each target on its own")
        with self._runner() as runner:
            return self._frame(self._searched().suspects(runner))

    def out_of_fold(self) -> Any:
        """A DataFrame of each training row's prediction by a fold that had not seen it, as in predictions.csv."""
        return self._frame(self._overview()[1])

    def baselines(self) -> Any:
        """A DataFrame of KNN's cross-validated scores, and those of a linear model, a forest and boosting."""
        return _frames.baselines(json.loads(self._completed().results()))

    def report(self, folder: str | PathLike[str]) -> Path:
        """Write report.html, its charts and tables and the model file into the folder, and return the page's path.

        This adds baselines, permutation importance and a learning curve to the search of `fit`.
        """
        self._fitted()
        Model.check_folder(folder)
        with self._runner() as runner:
            self._completed().write(folder, runner)
        return Path(folder, "report.html")

    def _searched(self) -> Model:
        """With the search of `fit`. That is done now if there was a single candidate, or if a pickle has lost it."""
        if self._fitted().has_search():
            return self._model
        if self._search is None:
            raise ValueError("a model file holds no search to report on\nhelp: call this on the model that was fitted")
        if "searched" not in self._cache:
            with self._runner() as runner:
                self._cache["searched"] = self._model.repeat_search(self._search, runner)
        return self._cache["searched"]

    def _overview(self) -> tuple[str, bytes]:
        searched = self._searched()
        if "overview" not in self._cache:
            with self._runner() as runner:
                self._cache["overview"] = searched.overview(runner)
        return self._cache["overview"]

    def _completed(self) -> Model:
        searched = self._searched()
        if "completed" not in self._cache:
            with self._runner() as runner:
                self._cache["completed"] = searched.complete(runner)
        return self._cache["completed"]

    def _frame(self, csv: bytes) -> Any:
        labels: dict[str, dict[str, Any]] = {}
        for target, own in zip(json.loads(self._model.describe())["targets"], self._labels, strict=False):
            suffix = f"_{target['name']}" if self._targets > 1 else ""
            spellings = dict(zip(target["classes_in_csv"], own.tolist(), strict=True))
            labels |= {f"actual{suffix}": spellings, f"prediction{suffix}": spellings}
        return _frames.of_csv(csv, self._index, labels)

    def _html_repr(self) -> str:
        """scikit-learn shows this in a notebook."""
        if not hasattr(self, "_model"):
            return str(super()._html_repr())
        settings = ", ".join(f"{name} = {value}" for name, value in self.best_params_.items())
        verdict = self._verdict or [["Use", settings], ["Estimate", str(self.estimate_)]]
        return _results.html(repr(self), verdict, self.findings_, self._charts())

    def _charts(self) -> str:
        return self._overview()[0] if self._model.has_search() else ""
