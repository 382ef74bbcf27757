"""Compile and run the code that `ksweep export` prints, and compare it with `ksweep predict` on data without ties.

    python tests/export/compare.py KSWEEP [LIBRARY...]

It needs scikit-learn, pandas and cargo. The Rust programs are built under target/export.
"""

import csv
import io
import json
import math
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import get_scorer, roc_auc_score
from sklearn.model_selection import cross_val_score

ROOT = Path(__file__).resolve().parents[2]
PYTHON, SMARTCORE, LINFA = ALL = ("scikit-learn", "smartcore", "linfa-nn")

# Names that would break out of a careless literal, comment or template.
QUOTED, SLASHED, MARKED = 'a"""); exit(1) #', "b\\ */ {é}", "«k» § 猫'"
COLOURS = ['r"ed', "gr\\een", "bl\nue", ""]
CLASSES = ['"; panic!() //', "=two,2", "th\u202eree"]
SIZES = ["small", "medium", "large"]
COLUMNS = [QUOTED, SLASHED, MARKED, "colour", "size", "zone"]
# Columns that only their own rules read rightly, and the cells of each: in training, and besides in new rows.
SPELLED = {
    "region": (["NA", "EU", "APAC", ""], ["eu", "EU.", "N/A", "na"]),
    "literal": (["NA", "na", "7", "-200", "", "?"], ["7.0", "null", "Na"]),
    "code": (["0231", "231", "17", "0", ""], ["231.0", "00231", "17.00", "0.0"]),
    "truth": (["True", "False", "NA"], ["t", "FALSE", "1", "0.0"]),
    "accent": (["caf\u00e9", "a b", "none"], ["cafe\u0301", "a\u00a0b", "CAF\u00c9"]),
    "glucose": (["0", "90", "120.5", "unknown"], ["0.0", "UNKNOWN", "Null"]),
    "children": (["0", "1", "3"], ["2"]),
    "engine": (["1248 CC", "998 CC", "1,500.5 CC"], ["1100", "900CC"]),
    "share": (["92%", "7.5%", "-3%"], ["0.5"]),
    "price": (["$1,000.00", "$20.50", "-$5"], ["300"]),
    "comma": (["1.234,5", "17,25", "900,125"], ["1.234", "5"]),
}

# The target, the search, and the libraries that can express it. The others must refuse.
CASES = [
    ("spelled", "k = 5, weights = 'distance'", ALL),
    ("spelled", "k = 5, weights = 'distance', categories = 'effect'", ALL),
    ("class", "k = 4", (PYTHON, LINFA)),
    ("class", "k = 6, vote_ties = 'first-label', scaling = 'min-max', distance = 'manhattan'", ALL),
    ("class", "k = 7, weights = 'distance', scaling = 'robust', distance = 'minkowski:3', categories = 'effect'", ALL),
    ("class", "k = 5, weights = 'rank', feature_weights = 'forest'", (PYTHON,)),
    ("flag", "k = 10, threshold = 0.3", (PYTHON,)),
    ("flag", "k = 5, class_weights = 'balanced'", ()),
    ("value", "k = 5, scaling = 'none', weights = 'distance'", ALL),
    ("value", "k = 3, scaling = 'rank', target_scale = 'log', distance = 'mahalanobis'", ALL),
    ("value", "k = 8, scaling = 'power', pca = 3, weights = 'distance'", ALL),
    ("value", "k = 4, distance = 'gower', selection = 'forward'", ALL),
    ("value", "k = 4, distance = 'cosine', weights = 'distance'", (PYTHON, SMARTCORE)),
    ("value", "k = 4, distance = 'correlation', weights = 'distance'", (PYTHON, SMARTCORE)),
    ("value", "k = 300, distance = 'hamming', weights = 'distance'", (PYTHON, SMARTCORE)),
    ("value", "k = 6, distance = 'chebyshev', categories = 'effect', projection = 'learned'", (PYTHON, LINFA)),
    ("value", "k = 6, distance = 'minkowski:1.5', weights = 'inverse-square'", (PYTHON, LINFA)),
    ("value", "k = 9, weights = 'triangular'", (PYTHON,)),
    ("value", "k = 9, weights = 'epanechnikov'", (PYTHON,)),
    ("value", "k = 9, weights = 'gaussian'", (PYTHON,)),
    ("value", "k = 9, weights = 'optimal'", (PYTHON,)),
    ("value", "k = 9, average = 'median'", ()),
    ("value", "k = 9, adjustment = 'linear'", ()),
]


def write_table(path, rows, seed, colours):
    draw = random.Random(seed)
    with path.open("w", newline="", encoding="utf-8") as file:
        out = csv.writer(file)
        out.writerow([*COLUMNS, "class", "flag", "value", "spelled", *SPELLED])
        for _ in range(rows):
            a, b, c = draw.gauss(0, 1), draw.lognormvariate(0, 1), draw.gauss(-5, 3)
            colour, size = draw.randrange(len(colours)), draw.randrange(len(SIZES))
            signal = a + 0.3 * math.log(b) + 0.1 * (c + 5) + 0.3 * (colour + size - 2.5) + draw.gauss(0, 0.7)
            features = [a, b, draw.choice([c] * 18 + [draw.choice(["NA", "NULL", "n/a"]), "-200.0"])]
            features += [draw.choice([str, str.upper])(colours[colour])]
            features += [draw.choice([SIZES[size]] * 9 + [draw.choice(["", "<NA>"])])]
            features += [draw.choice(["7", "7.0", "12", "300"])]
            targets = [CLASSES[(signal > -0.5) + (signal > 0.5)], "yes" if signal > 0.8 else "no", math.exp(signal)]
            cells = [draw.choice(known + (others if "unseen" in colours else [])) for known, others in SPELLED.values()]
            out.writerow([*features, *targets, signal, *cells])


def experiment(target, search):
    positive = "positive = 'yes'" if target == "flag" else ""
    columns = COLUMNS + (list(SPELLED) if target == "spelled" else [])
    missing = '{ glucose = [0, "unknown"], code = [0], accent = ["none"] }' if target == "spelled" else '["-200"]'
    return f"""split.test = 0
        cv.folds = 0
        search = {{ {search} }}
        [data]
        path = "data.csv"
        target = "{target}"
        features = {json.dumps(columns, ensure_ascii=False)}
        categorical = ["zone", "code"]
        literal = ["literal"]
        ordered = {{ size = {json.dumps(SIZES)} }}
        missing_values = {missing}
        case = "ignore"
        {positive}"""


def run(*command, status=0, **options):
    ended = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert ended.returncode == status, f"{command} ended with {ended.returncode}:\n{ended.stderr}"
    return ended


def predictions(ended):
    return [row["prediction"] for row in csv.DictReader(io.StringIO(ended.stdout))]


def build(crate, programs):
    """Builds the Rust programs with the crates that they ask for, at the versions that ksweep is locked to."""
    lines = [line for code in programs.values() for line in code.splitlines() if line.startswith("//! cargo add ")]
    crates = sorted({tuple(word.split("@")) for line in lines for word in line.split()[3:]})
    manifest = '[package]\nname = "exported"\nedition = "2024"\n[workspace]\n[profile.dev]\ndebug = false\n'
    manifest += "[dependencies]\n" + "".join(f'{name} = "{version}"\n' for name, version in crates)
    (crate / "src/bin").mkdir(parents=True)
    (crate / "Cargo.toml").write_text(manifest)
    shutil.copy(ROOT / "Cargo.lock", crate)
    for name, code in programs.items():
        (crate / f"src/bin/{name}.rs").write_text(f"#![deny(warnings)]\n{code}", encoding="utf-8")
    run("cargo", "build", cwd=crate, env={**os.environ, "CARGO_TARGET_DIR": str(ROOT / "target/export")})


def in_scikit_learn(ksweep, folder):
    """What users do with the program's pipeline beyond running it."""

    def exported(table, search):
        table.to_csv(folder / "table.csv", index=False)
        data = "path = 'table.csv', target = 'y', task = 'classification'"
        keys = f"split.test = 0\ncv.folds = 0\ndata = {{ {data} }}\nsearch = {{ {search} }}"
        (folder / "table.toml").write_text(keys)
        run(ksweep, folder / "table.toml", "--out", folder / "table", "--quiet")
        program = {"__name__": "exported"}
        exec(run(ksweep, "export", folder / "table", "--to", PYTHON).stdout, program)
        return program["fit"]

    draw = np.random.default_rng(0)
    noise, y = pd.DataFrame(draw.normal(size=(300, 20))).add_prefix("x"), draw.choice([2, 10, 30], 300)
    X = noise + 1e9
    model = exported(X[:200].assign(y=y[:200]), "k = 4, scaling = 'none'")(X[:200].assign(y=y[:200]))
    expected = predictions(run(ksweep, "predict", folder / "table", input=X[200:].to_csv(index=False)))
    assert model.predict(X[200:]).tolist() == list(map(int, expected))
    assert 0.2 < cross_val_score(model, X, y, error_score="raise").mean() < 0.45

    # These sort one way as numbers, and the other way as strings.
    for low, high in [("-1", "+1"), ("2", "10")]:
        table = noise[["x0", "x1"]].assign(y=np.where(noise["x0"] + noise["x2"] / 2 > 0, high, low))
        model, new = exported(table[:200], "k = 9")(table[:200]), table[200:]
        said = pd.read_csv(io.StringIO(run(ksweep, "predict", folder / "table", input=new.to_csv(index=False)).stdout))
        assert model.classes_.tolist() == [high, low]
        assert np.allclose(model.predict_proba(new), said[[f"p_{high}", f"p_{low}"]], atol=1e-6)
        assert list(map(int, model.predict(new))) == said["prediction"].tolist()
        expected_auc = roc_auc_score(new["y"] == low, said[f"p_{low}"])
        assert abs(get_scorer("roc_auc")(model, new, new["y"]) - expected_auc) < 0.02

    table = noise.assign(y=y)
    fit = exported(table, "k = 5, projection = 'learned'")
    model = fit(table[::-1])
    for attempt in (
        lambda: cross_val_score(model, noise, y, error_score="raise"),
        lambda: fit(noise.assign(y=y[::-1])),
        lambda: fit((noise + 1).assign(y=y)),
    ):
        try:
            attempt()
        except ValueError as error:
            assert "only on the 300 rows" in str(error)
        else:
            raise AssertionError("a program with a learned projection was fitted on other rows")


def main(ksweep, libraries, folder):
    write_table(folder / "data.csv", 300, 1, COLOURS)
    write_table(folder / "new.csv", 100, 2, [*COLOURS, "unseen"])
    if PYTHON in libraries:
        in_scikit_learn(ksweep, folder)
    programs, trials = {}, []
    for number, (target, search, able) in enumerate(CASES):
        (folder / "case.toml").write_text(experiment(target, search), encoding="utf-8")
        run(ksweep, folder / "case.toml", "--out", folder / "out", "--quiet")
        model, training = folder / "out/model.ksweep", folder / f"training{number}.csv"
        expected = predictions(run(ksweep, "predict", model, folder / "new.csv"))
        training.write_text(run(ksweep, "export", model, "--to", "csv").stdout, encoding="utf-8")
        for library in libraries:
            if library == SMARTCORE and search == "k = 4":
                # It cannot give a tied vote to the nearest class, and the replay must find that out.
                assert "replay: 0 of" not in run(ksweep, "export", model, "--to", library).stderr
                continue
            ended = run(ksweep, "export", model, "--to", library, status=0 if library in able else 2)
            name = f"{library}-{number}"
            if library not in able:
                assert "cannot express" in ended.stderr, ended.stderr
                continue
            if library == PYTHON:
                (folder / f"{name}.py").write_text(ended.stdout, encoding="utf-8")
                command = [sys.executable, "-W", "error", folder / f"{name}.py"]
            else:
                # With K at every row there is none to hold out.
                assert "replay: 0 of 60" in ended.stderr or "k = 300" in search, f"{search}: {ended.stderr}"
                programs[name], command = ended.stdout, [ROOT / "target/export/debug" / name]
            trials.append((f"{library}, {target}, {search}", [*command, training], target, expected))

    if programs:
        build(folder / "crate", programs)
    failures = 0
    for label, command, target, expected in trials:
        pairs = list(zip(predictions(run(*command, folder / "new.csv")), expected, strict=True))
        is_value = target in ("value", "spelled")
        same = (lambda a, b: math.isclose(float(a), float(b), rel_tol=1e-9)) if is_value else str.__eq__
        differing = sum(not same(*pair) for pair in pairs)
        failures += differing > 0 or len(pairs) != 100
        print(f"{differing} of {len(pairs)} differ: {label}", flush=True)
    return failures


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:] or ALL, Path(scratch)) > 0)
