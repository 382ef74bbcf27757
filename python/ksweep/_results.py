"""What a search found, in scikit-learn's forms."""

import re
from html import escape
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._native import DEFAULTS
from ._runner import FindingWarning as FindingWarning
from ._search import KEYS

# What an estimator has for the keys of an experiment that are not under [search].
PARAMETERS = {key: name for name, key in KEYS.items()} | {
    "split.group": "`groups` in fit",
    "split.time": "time",
    "data.weight": "`sample_weight` in fit",
    **{f"data.{name}": name for name in ("positive", "cyclic", "location", "text", "series")},
}
KEY = re.compile(r"\b(?:data|split|cv|search|evaluate)\.(\w+)( = )?")


class Estimate(NamedTuple):
    """The score to expect on new rows, and its 95% confidence interval (None if the rows are too few for one)."""

    metric: str
    value: float
    low: float | None
    high: float | None


def parameters(candidates: list[dict[str, Any]], about: dict[str, Any]) -> list[dict[str, Any]]:
    """Each candidate's settings as an estimator's parameters, without those that do not apply to it."""
    features = about["features"]
    used = {key for candidate in candidates for key in candidate}
    defaults = {name: default for name, default in DEFAULTS if name in used}

    def of(candidate: dict[str, Any]) -> dict[str, Any]:
        settings = {"k": candidate["k"]} | {name: candidate.get(name, default) for name, default in defaults.items()}
        if isinstance(chosen := settings.pop("feature_set", None), dict):
            settings["feature_sets"] = {chosen["name"]: [features[j] for j in chosen["features"]]}
        elif chosen:
            settings["feature_sets"] = None
        if isinstance(weights := settings.get("feature_weights"), dict):
            settings["feature_weights"] = dict(zip(features, weights["given"], strict=True))
        applies = {
            "scaling": not about["is_unscaled"] or settings["scaling"] != "z-score",
            "window": settings["distance"] == "dtw",
            "temperature": settings["weights"] == "softmax",
            "nugget": settings["weights"] == "kriging",
            "probabilities": settings.get("class_weights") == "balanced",
        }
        return {name: value for name, value in settings.items() if applies.get(name, True)}

    return list(map(of, candidates))


def cv_results(
    summary: dict[str, Any], params: list[dict[str, Any]], fold_scores: NDArray[np.float64]
) -> dict[str, Any]:
    results: dict[str, Any] = {}
    for name in dict.fromkeys(name for one in params for name in one):
        results[f"param_{name}"] = np.array([one.get(name) for one in params], dtype=int if name == "k" else object)
    results["params"] = params

    def column(metric: str, field: str) -> Any:
        return np.array([one["cv"].get(metric, {}).get(field) for one in summary["candidates"]], dtype=float)

    sign = -1 if summary["is_loss"] else 1
    by_fold = sign * fold_scores.reshape(len(params), -1)
    results |= {f"split{fold}_test_score": scores for fold, scores in enumerate(by_fold.T)}
    results["mean_test_score"] = sign * column(summary["metrics"][0], "fold_mean")
    if by_fold.size:
        results["std_test_score"] = np.ma.masked_invalid(by_fold).std(axis=1).filled(np.nan)
    results["rank_test_score"] = np.argsort(summary["ranking"]) + 1
    for metric in summary["metrics"]:
        results[metric] = column(metric, "score")
        results[f"{metric}_fold_mean"], results[f"{metric}_se"] = column(metric, "fold_mean"), column(metric, "se")
    return results


def with_parameters(text: str) -> str:
    """The text with parameters in place of an experiment's keys."""

    def parameter(key: re.Match[str]) -> str:
        name = _parameter(key[0].removesuffix(" = "))
        return f"{name}{'=' if key[2] else ''}" if name else key[0]

    return KEY.sub(parameter, text.replace("under data.features", "in X"))


def in_parameters(advice: str) -> str:
    """The same, without sentences on keys that have no parameter."""
    return " ".join(it for it in re.split(r"(?<=\.) ", with_parameters(advice)) if not KEY.search(it))


def _parameter(key: str) -> str | None:
    return key.removeprefix("search.") if key.startswith("search.") else PARAMETERS.get(key)


def findings(summary: dict[str, Any]) -> list[str]:
    """Each finding's text, with its fix where a parameter makes it."""
    texts = []
    for finding, fix in zip(summary["findings"], summary["fixes"], strict=True):
        text = f"{finding['code']}: {finding['message']} {in_parameters(finding['advice'])}"
        for table, keys in (fix or {}).items():
            for key, value in keys.items():
                if (name := _parameter(f"{table}.{key}")) and name.isidentifier():
                    if name == "k" and isinstance(value, dict):
                        value = range(value["from"], value["to"] + 1, value.get("step", 1))
                    text += f" Set {name}={value!r}."
        texts.append(text)
    return texts


def html(title: str, verdict: list[list[str]], findings: list[str], charts: str = "") -> str:
    """It takes the notebook's own colours, so that it suits a dark theme too."""
    rows = []
    for label, text in [*verdict, *(["Finding", finding] for finding in findings)]:
        style = "font-size:1.15em;font-weight:600" if label in ("Use", "Expect") else ""
        colour = "color:#d9730d" if label == "Finding" else "opacity:.7"
        rows.append(f'<div style="{colour}">{escape(label)}</div><div style="{style}">{escape(text)}</div>')
    return (
        '<div style="max-width:57em;padding:.8em 1.1em;border:1px solid #8886;border-radius:8px;line-height:1.45">'
        f'<code style="background:none;overflow-wrap:anywhere">{escape(title)}</code>'
        '<div style="display:grid;grid-template-columns:auto 1fr;gap:.35em 1.2em;align-items:baseline;margin-top:.6em">'
        f"{''.join(rows)}</div>{charts}</div>"
    )


def estimate(about: dict[str, Any]) -> Estimate | None:
    if about["estimate"] is None:
        return None
    metric, value, interval = about["estimate"]
    return Estimate(metric, value, *(interval or (None, None)))
