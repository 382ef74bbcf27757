"""The parameters that both estimators have."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, TypeAlias

import numpy as np

Words: TypeAlias = str | Iterable[str] | None
Numbers: TypeAlias = float | str | Iterable[float | str | None] | None

DOC = """
    `fit` chooses among the candidates by cross-validation on all the rows that it is given, and then fits the chosen
    one on them. With a single candidate it only fits. X is an array, a sparse matrix, a pandas or polars DataFrame,
    or an array of series by channels by steps. It needs no scaling, encoding or imputing: these are learned anew in
    each fold.

    Parameters
    ----------
    k, n_neighbors : int or iterable of int, optional
        The numbers of neighbours to try. The default suits the number of rows.
    preset : {"plain", "wide"}, optional
        "wide" tunes every setting that is left at None, and learns the distance. It is the default unless k or another
        search parameter is given.
    scaling, distance, weights, ... : one value or a list, optional
        The keys under [search] in an experiment file, with the same values. All combinations are tried. The plain
        defaults are scaling="z-score", distance="euclidean" and weights="uniform".
    cyclic : dict, optional
        Columns that wrap around, each with its period, as in {"hour": 24}. An array's columns are named x0, x1, ...
    location : list of two str, optional
        The columns of a latitude and a longitude in degrees, which become one feature.
    text : str or list of str, optional
        Columns of free text, which are compared by TF-IDF.
    series : dict, optional
        Time series by name, each with its column of lists or a pattern of columns, as in {"beat": "t*"}.
    metric : str or list of str, optional
        The scores to compute, such as "f1" or "rmse". The first one chooses; by default accuracy, or mae.
    scoring : str or callable, optional
        In place of `metric`: a scorer of scikit-learn, such as "neg_log_loss".
    rule : {"best", "one-se"}, default="best"
        "one-se" takes the largest K within one standard error of the best score.
    cv : int, "loo", splitter or list of (train, test), optional
        By default 10 folds, shuffled and stratified. A splitter's splits are used exactly.
    repeats : int, optional
        How often a number of folds is drawn. By default 5 times below 10,000 rows, and else once.
    duplicates : {"auto", "independent", "together"}, optional
        Whether copies of a row stay in one fold.
    time, gap, block : optional
        The keys under [split]: a column to validate forward in, a gap in it, and the side of spatial blocks in km.
    mute : list of str, optional
        The codes of findings that are not to be raised.
    random_state : int, default=0
        The seed of every random draw. None is 0.
    n_jobs : int, optional
        The number of threads; by default all cores, or a joblib worker's share. No result depends on it.
    verbose : bool, optional
        Whether to show progress. By default it is shown for long work, in a terminal or a notebook.

    Attributes
    ----------
    best_params_ : dict
        The chosen settings, as parameters.
    estimate_ : Estimate or None
        The score to expect on new rows, corrected for the choice, with `.value`, `.low` and `.high`.
    cv_results_ : dict of arrays, or None
        A row for each candidate, for `pandas.DataFrame`.
    best_index_, best_score_ : int and float, or None
        The chosen candidate's row, and its `mean_test_score`.
    best_estimator_ : estimator
        The same fitted model, with the chosen settings as its parameters.
    findings_ : list of str
        What `fit` has warned of.
    effective_metric_ : str
        The distance between the rows that `transform` gives.
    n_features_in_, feature_names_in_, n_samples_fit_
        As in scikit-learn.
    """


@dataclass(repr=False, eq=False)
class Parameters:
    """A field is the key of that name under [search], unless `_search` or `_scoring` has it otherwise."""

    k: int | Iterable[int] | None = None
    _: KW_ONLY
    n_neighbors: int | Iterable[int] | None = None
    preset: str | None = None
    scaling: Words = None
    distance: Words = None
    window: Numbers = None
    normalization: Words = None
    weights: Words = None
    ties: str | None = None
    temperature: Numbers = None
    nugget: Numbers = None
    adjustment: Words = None
    feature_sets: Mapping[str, Iterable[str]] | None = None
    feature_weights: str | Mapping[str, float] | Iterable[str | Mapping[str, float]] | None = None
    selection: Words = None
    categories: Words = None
    pca: Numbers = None
    projection: Words = None
    cyclic: Mapping[str, float] | None = None
    location: Iterable[str] | None = None
    text: Words = None
    series: Mapping[str, str | Iterable[str]] | None = None
    metric: Words = None
    scoring: Any = None
    rule: str = "best"
    cv: Any = None
    repeats: int | None = None
    duplicates: str | None = None
    time: str | None = None
    gap: float | None = None
    block: float | None = None
    mute: Words = None
    random_state: int | np.random.RandomState | None = 0
    n_jobs: int | None = None
    verbose: bool | None = None
