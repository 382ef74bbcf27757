"""Which K, and how good will it be? K-nearest-neighbours estimators for scikit-learn that tune themselves.

>>> model = ksweep.KNNClassifier().fit(X, y)
>>> model.best_params_, model.estimate_
>>> model.predict(new_rows)
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._native import VERSION as __version__

__all__ = [
    "Comparison",
    "Estimate",
    "Evaluation",
    "FindingWarning",
    "KNNClassifier",
    "KNNRegressor",
    "Outcome",
    "__version__",
    "load",
    "run",
]

if TYPE_CHECKING:
    from ._estimators import KNNClassifier, KNNRegressor
    from ._evaluation import Comparison, Evaluation
    from ._files import Outcome, load, run
    from ._results import Estimate, FindingWarning
else:
    # Imported on first use, so that the `ksweep` command does not wait for scikit-learn.
    def __getattr__(name: str) -> object:
        for module in ("._results", "._evaluation", "._estimators", "._files") if name in __all__ else ():
            if found := getattr(import_module(module, __name__), name, None):
                globals()[name] = found
                return found
        raise AttributeError(f"module 'ksweep' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
