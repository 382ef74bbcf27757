"""The threads that native work runs on, and its line of progress."""

import os
import sys
import time
import warnings
from collections.abc import Callable
from numbers import Integral

from joblib import cpu_count

DELAY = 1.0
MOST_THREADS = 1024


class FindingWarning(UserWarning):
    """Something about the data or the search that may mislead. The message begins with its code."""


class Runner:
    """A context that clears its line away at the end, and makes errors name parameters as `reword` does."""

    def __init__(
        self, n_jobs: int | None = None, verbose: bool | None = None, reword: Callable[[str], str] = str
    ) -> None:
        self.threads = _thread_limit() if n_jobs is None else _threads(n_jobs)
        self._verbose, self._reword = verbose, reword
        self._start = time.monotonic()
        self._line = ""

    def show(self, step: str, fraction: float | None) -> None:
        seconds = time.monotonic() - self._start
        if self._verbose or (self._verbose is None and seconds > DELAY and _is_watched()):
            done = "" if fraction is None else f" {min(fraction, 1):.0%}"
            self._write(f"ksweep: {step or 'Reading'}{done} ({seconds:.0f} s)")

    def warn(self, text: str) -> None:
        self._write("")
        warnings.warn(self._reword(text), stacklevel=3)

    def finding(self, text: str) -> None:
        self._write("")
        warnings.warn(text, FindingWarning, stacklevel=3)

    def _write(self, line: str) -> None:
        if line != self._line:
            print(f"\r{line:{len(self._line)}}", end="" if line else "\r", file=sys.stderr, flush=True)
            self._line = line

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._write("")
        if type(error) is ValueError:
            error.args = (self._reword(str(error)),)


def _thread_limit() -> int:
    """joblib shares the cores among its worker processes through this variable. 0 stands for all."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return min(int(limit), MOST_THREADS) if limit.isdecimal() else 0


def _threads(n_jobs: int) -> int:
    if not isinstance(n_jobs, Integral) or n_jobs == 0 or n_jobs > MOST_THREADS:
        raise ValueError(f"n_jobs is {n_jobs!r}\nhelp: give 1 to {MOST_THREADS} threads, or -1 or None for all cores")
    return 0 if n_jobs == -1 else int(n_jobs if n_jobs > 0 else max(cpu_count() + 1 + n_jobs, 1))


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
