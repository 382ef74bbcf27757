"""Progress, Ctrl-C, threads and forks."""

import os
import pickle
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from ksweep import KNNClassifier, KNNRegressor
from numpy.testing import assert_array_equal

# Each call takes a long time. Progress that is written at all shows that the GIL was released.
INTERRUPTED = """
import time, numpy as np, ksweep
X = np.random.default_rng(0).normal(size=(300, 30))
model = ksweep.KNNRegressor(3, distance="minkowski:1.5").fit(X, X[:, 0])
model.set_params(verbose=True, k=[3, 5], distance=[f"minkowski:{{1 + i / 1e3}}" for i in range(1000)], repeats=50)
try:
    model.{call}
except KeyboardInterrupt:
    # Work that went on would keep using the processor, for far longer than the test waits.
    used = -1
    while time.process_time() - used > 0.02:
        used = time.process_time()
        time.sleep(0.3)
    print(ksweep.KNNRegressor(1, n_jobs=1).fit([[0], [1]], [5, 7]).predict([[1]]))
"""

SLOW = """
import numpy as np, ksweep
X = np.random.default_rng(0).normal(size=(3000, 4))
ksweep.KNNRegressor([3, 5], projection="learned", cv="loo", n_jobs=1).fit(X, X[:, 0])
"""

FORKED = """
import os, pickle, signal, numpy as np, ksweep
X = np.random.default_rng(0).normal(size=(3000, 3))
fit = lambda: ksweep.KNNRegressor([3, 5], cv=3, repeats=1).fit(X, X[:, 0])
{before}
if os.fork() == 0:
    signal.alarm(100)
    model = pickle.loads(pickle.dumps(model))
    os._exit(int(model.predict(X).sum() != fit().predict(X).sum()))
print(os.wait()[1])
"""

# The threads of rayon's global pool have no name, and never end.
EVERY_METHOD = """
import pathlib, pickle, time, numpy as np, pandas as pd
from ksweep import KNNRegressor, load, run
threads = lambda: set(pathlib.Path("/proc/self/task").iterdir())
X = pd.DataFrame(np.random.default_rng(0).normal(size=(3000, 3)), columns=list("abc"))
X.assign(y=X.a > 0)[:200].to_csv("data.csv", index=False)
pathlib.Path("case.toml").write_text("data = { path = 'data.csv', target = 'y' }\\nsearch.k = 3\\ncv.repeats = 1")
before = threads()
model = pickle.loads(pickle.dumps(KNNRegressor([3, 5], cv=3, repeats=1).fit(X, X.a)))
for method in (model.predict, model.predict_interval, model.kneighbors, model.transform, model.is_far):
    for rows in (X[:1], X[:1000], X[["c", "b", "a"]]):
        method(rows)
model.evaluate(X[:200] + 1, X.a[:200]).report("evaluation")
model.refit(X[:9] + 1, X.a[:9]).save("model.ksweep")
load("model.ksweep").predict(X[:1])
outcome = run("case.toml")
outcome.report("report")
outcome.model.predict_proba(X)
time.sleep(0.5)
print({(thread / "comm").read_text().split("-")[0] for thread in threads() - before})
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it sends a signal")
@pytest.mark.parametrize(
    ("call", "step"), [("fit(X, X[:, 0])", b"Cross-validating"), ("predict(np.random.rand(500_000, 30))", b"Finding")]
)
def test_ctrl_c_stops_work_that_shows_its_progress(call, step):
    code = INTERRUPTED.format(call=call)
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        try:
            shown = b""
            while step not in shown:
                shown += (read := child.stderr.read1())
                assert read, shown
            child.send_signal(signal.SIGINT)
            out, errors = child.communicate(timeout=60)
        finally:
            child.kill()
    assert (child.returncode, out) == (0, b"[7.]\n") and b"panic" not in errors


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
@pytest.mark.parametrize(
    "before",
    [
        "model = fit(); model.predict(X)",
        "model = fit(); pickle.dumps(model)",
        "model = pickle.load(open('model.pickle', 'rb'))",
        "model = ksweep.load('model.ksweep')",
    ],
)
def test_a_forked_process_can_work(before, tmp_path):
    X = np.random.default_rng(0).normal(size=(3000, 3))
    model = KNNRegressor([3, 5], cv=3, repeats=1).fit(X, X[:, 0])
    model.save(tmp_path / "model.ksweep")
    (tmp_path / "model.pickle").write_bytes(pickle.dumps(model))
    ended = subprocess.run([sys.executable, "-c", FORKED.format(before=before)], capture_output=True, cwd=tmp_path)
    assert ended.stdout == b"0\n", ended.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="it lists threads in /proc")
def test_no_method_starts_threads_that_a_fork_could_not_replace(tmp_path):
    ended = subprocess.run([sys.executable, "-c", EVERY_METHOD], capture_output=True, cwd=tmp_path)
    assert ended.stdout == b"{'ksweep'}\n", ended.stderr


def test_threads_share_a_model_and_nothing_is_printed(points, capfd):
    X, y, new = points
    model = KNNClassifier([5, 9], verbose=False).fit(X, y)
    with ThreadPoolExecutor(4) as pool:
        assert_array_equal([row[0] for row in pool.map(model.predict, new[:, None])], model.predict(new))
    assert capfd.readouterr() == ("", "")


def test_a_long_wait_is_warned_of_in_parameters():
    ended = subprocess.run([sys.executable, "-Werror::UserWarning", "-c", SLOW], capture_output=True, timeout=120)
    assert re.search(rb"UserWarning: .*each of 3000 folds.* cv=10 is", ended.stderr), ended.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="it opens a terminal")
@pytest.mark.parametrize("name", ["predict", "neighbors", "evaluate"])
def test_a_command_shows_the_time_left_on_a_terminal(name, tmp_path):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(200_000, 30))).add_prefix("x")
    # The whole of it would take minutes, and is stopped once the bar is seen.
    KNNRegressor(3, distance="minkowski:1.5").fit(X[:20_000], X["x0"][:20_000]).save(tmp_path / "model.ksweep")
    X.to_parquet(tmp_path / "new.parquet")
    (screen, terminal), shown = os.openpty(), b""
    command = [sys.executable, "-m", "ksweep", name, "model.ksweep", "new.parquet"]
    options = {"cwd": tmp_path, "env": os.environ | {"TERM": "xterm"}, "stdout": subprocess.DEVNULL}
    with subprocess.Popen(command, stderr=terminal, **options) as child, open(screen, "rb", buffering=0) as reader:
        os.close(terminal)
        while not re.search(rb"(Predicting|Finding neighbours) \[.* \d\d?%, \w+ left", shown):
            shown += reader.read(4096)  # It raises once the command has ended.
        child.kill()
