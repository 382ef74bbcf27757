"""Time one prediction of the default model in ONNX Runtime, on one thread. The data is generated.

pip install numpy onnxruntime pandas
python benches/predict/onnx_runtime.py target/release/ksweep
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import onnxruntime
import pandas as pd

QUERIES = 100


def measure(binary: Path, folder: Path, rows: int) -> None:
    draw = np.random.default_rng(0)
    table = pd.DataFrame(draw.normal(size=(rows + QUERIES, 10))).add_prefix("x")
    y = np.sin(2 * table.x0) + table.x1 * table.x2 + draw.normal(size=len(table)) / 5
    table.assign(y=y)[:rows].to_csv(folder / "data.csv", index=False)
    for command in (
        "init data.csv --target y",
        "data.toml --out out --quiet --set evaluate.baselines=false",
        "export out --to onnx --out model.onnx",
    ):
        subprocess.run([binary, *command.split()], cwd=folder, check=True, capture_output=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(folder / "model.onnx", options)
    seconds = []
    for _, row in table[rows:].iterrows():
        inputs = {name: np.array([value]) for name, value in row.items()}
        start = time.perf_counter()
        session.run(None, inputs)
        seconds.append(time.perf_counter() - start)
    size = (folder / "model.onnx").stat().st_size
    print(f"{rows:,} rows: {1000 * np.median(seconds):.2f} ms, {size / 1e6:.2f} MB")


if __name__ == "__main__":
    for count in (1000, 100_000):
        with tempfile.TemporaryDirectory() as name:
            measure(Path(sys.argv[1]).resolve(), Path(name), count)
