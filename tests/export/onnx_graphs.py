"""Run exported graphs in ONNX Runtime, and compare them with `ksweep predict`. All data is generated.

python tests/export/onnx_graphs.py PATH/TO/ksweep [PATTERN]
"""

import io
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pandas as pd

KSWEEP = Path(sys.argv[1]).resolve()
TRAINING_ROWS = 240
ALL_KINDS = """
features = ["a", "b", "town", "size", "day", "hour", "lat", "lon", "e"]
ordered = { size = ["S", "M", "L"], grade = ["low", "middle", "high"] }
cyclic = { hour = 24 }
location = ["lat", "lon"]
missing_values = { b = [-200] }
"""
NUMBERS = 'features = ["a", "b", "c"]'
MIXED = 'features = ["a", "b", "town"]'
# Few distinct rows, so that most predictions have ties.
DISCRETE = 'features = ["rooms", "town"]'
KERNELS = "uniform distance inverse-square softmax triangular epanechnikov gaussian rank optimal kriging".split()
DISTANCES = "manhattan chebyshev minkowski:3 cosine gower hamming".split()
WEIGHTED = f'{MIXED}\nweight = "w"'
POSITIVE = f'{MIXED}\npositive = "yes"'
GRADES = f'{MIXED}\nordered = {{ grade = ["low", "middle", "high"] }}'

# The target, the other lines under [data], and those under [search].
CASES = [
    *((target, ALL_KINDS, 'preset = "wide"') for target in ("value", "kind", "grade", "flag")),
    *((target, ALL_KINDS, 'projection = "neural"; adjustment = "additive"') for target in ("value", "kind", "flag")),
    *(("value", ALL_KINDS, f'scaling = "{it}"') for it in ("none", "min-max", "robust", "rank", "power")),
    *(("value", data, f'weights = "{it}"') for it in KERNELS for data in (MIXED, DISCRETE)),
    *(("kind", DISCRETE, f'weights = "{it}"; ties = "row-order"') for it in KERNELS),
    *(("value", MIXED, f'distance = "{it}"; weights = "distance"; adjustment = "linear"') for it in DISTANCES),
    *(("value", NUMBERS, f'distance = "{it}"; weights = "kriging"') for it in ("cosine", "correlation", "mahalanobis")),
    ("value", 'features = ["e"]', 'distance = "cosine"; weights = "softmax"'),
    ("kind", 'features = ["town"]', 'distance = "cosine"'),
    ("value", ALL_KINDS, 'pca = 3; categories = "effect"'),
    ("kind", ALL_KINDS, 'projection = "learned"; adjustment = "damped"'),
    ("value", ALL_KINDS, 'selection = "forward"; feature_weights = "forest"'),
    *(
        ("value", WEIGHTED, f'average = "{average}"; target_scale = "{scale}"; adjustment = "{adjustment}"')
        for average in ("mean", "median", "trimmed-mean")
        for scale, adjustment in (("plain", "none"), ("log", "half-additive"), ("log", "linear"))
    ),
    *(("kind", MIXED, f'vote_ties = "{it}"') for it in ("nearest", "first-label")),
    *(("kind", WEIGHTED, f'class_weights = "balanced"; probabilities = "{it}"') for it in ("weighted", "unweighted")),
    *(("kind", MIXED, f'calibration = "{it}"') for it in ("temperature", "additive")),
    ("flag", POSITIVE, 'threshold = 0.25; calibration = "temperature"'),
    ("flag", POSITIVE, "threshold = 0.5"),
    ("kind", MIXED, "[evaluate]; costs = { x = 3 }"),
    ("kind", MIXED, "[evaluate]; costs = { x = 3, z = { y = 7 } }"),
    ("grade", GRADES, 'average = "median"'),
    (["value", "rare"], WEIGHTED, 'weights = "distance"'),
    (["value", "rare"], MIXED, 'preset = "wide"'),
    (["kind", "flag"], MIXED, ""),
]


def table():
    draw, rows = np.random.default_rng(0), TRAINING_ROWS + 100

    def sometimes(values, other=None, share=0.05):
        return pd.Series(values).mask(draw.random(rows) < share, other)

    a, b, c = draw.normal(size=(3, rows))
    town, hour, e = draw.choice(list("pqrs"), rows), draw.integers(0, 24, rows), draw.normal(size=(rows, 5))
    signal = a + b**2 / 2 + (town == "p") + np.cos(hour / 4) + e[:, 0] + draw.normal(size=rows) / 3
    data = pd.DataFrame({"a": sometimes(a), "b": b, "c": c, "town": sometimes(town), "hour": sometimes(hour)})
    data["size"], data["rooms"] = sometimes(draw.choice(list("SML"), rows)), draw.integers(0, 5, rows)
    data["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(draw.integers(0, 700, rows), unit="D")
    data["lat"], data["lon"] = sometimes(48 + draw.random(rows)), 11 + draw.random(rows)
    data["e"] = [json.dumps(vector) for vector in (np.round(e * 64) / 64).tolist()]
    data["w"], data["value"], data["rare"] = draw.integers(1, 5, rows), np.exp(signal / 2), sometimes(c, share=0.85)
    data["flag"] = np.where(signal > 1.8, "yes", "no")
    for name, labels in (("kind", ["x", "y", "z"]), ("grade", ["low", "middle", "high"])):
        data[name] = np.array(labels)[np.digitize(signal, [-0.3, 1.5])]
    new = data[TRAINING_ROWS:].reset_index(drop=True)
    new.loc[:4, "town"], new.loc[5:8, "a"], new.loc[9:11, "b"] = "unseen", 40.0, -200.0
    # Some new rows are copies of training rows, and so at a distance of 0.
    return data[:TRAINING_ROWS], pd.concat([new, data[:20]], ignore_index=True)


def cells(column, kind):
    if "string" in kind:
        return column.astype(object).fillna("").to_numpy()
    if "float" in kind:
        return np.array([json.loads(vector) for vector in column], dtype=np.float32)
    return (column - pd.Timestamp(0)).dt.days.to_numpy(float) if column.dtype.kind == "M" else column.to_numpy(float)


def ksweep(folder, *arguments, status=0):
    ended = subprocess.run([KSWEEP, *arguments], cwd=folder, capture_output=True, text=True)
    assert ended.returncode == status, ended.stderr
    return ended.stdout if status == 0 else ended.stderr


def run(folder, target, data, search):
    k = "" if "wide" in search else "k = 8"
    lines = ['split = { test = 0, duplicates = "independent" }', "cv = { folds = 3, repeats = 1 }", "[data]"]
    lines += ['path = "training.csv"', f"target = {json.dumps(target)}", data, "[search]", k, *search.split("; ")]
    (folder / "case.toml").write_text("\n".join(lines))
    ksweep(folder, "case.toml", "--out", "out", "--quiet", "--set", "evaluate.baselines=false")


def differing_rows(folder, new):
    ksweep(folder, "export", "out", "--to", "onnx", "--out", "model.onnx")
    onnx.checker.check_model(folder / "model.onnx", full_check=True)
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    outputs = session.run(None, {it.name: cells(new[it.name], it.type) for it in session.get_inputs()})
    wanted = pd.read_csv(io.StringIO(ksweep(folder, "predict", "out", "new.csv")))
    differs = np.zeros(len(new), dtype=bool)
    for output, found in zip(session.get_outputs(), outputs, strict=True):
        if (suffix := output.name.removeprefix("probabilities")) != output.name:
            classes = json.loads(session.get_modelmeta().custom_metadata_map[f"classes{suffix}"])
            differs |= ~np.isclose(found, wanted[[f"p{suffix}_{it}" for it in classes]], atol=1e-6).all(axis=1)
        elif found.dtype == object:
            differs |= found != wanted[output.name].to_numpy()
        else:
            differs |= ~np.isclose(found, wanted[output.name], rtol=1e-6)
    return np.flatnonzero(differs).tolist()


def main():
    training, new = table()
    failed = 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        training.to_csv(folder / "training.csv", index=False)
        new.to_csv(folder / "new.csv", index=False)
        cases = [case for case in CASES if re.search("".join(sys.argv[2:]), str(case))]
        for case in cases:
            run(folder, *case)
            if rows := differing_rows(folder, new):
                failed += 1
                print(f"FAILED in the rows {rows}: {case}")
        run(folder, "value", 'features = ["a", "town"]\ntext = "town"', "")
        assert '"town"' in ksweep(folder, "export", "out", "--to", "onnx", "--out", "text.onnx", status=2)
        assert not (folder / "text.onnx").exists()
    print(f"{len(cases) - failed} of {len(cases)} graphs predict as ksweep does, on {len(new)} rows each")
    return failed > 0


if __name__ == "__main__":
    sys.exit(main())
