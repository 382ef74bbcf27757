"""Write pinned.json: generated rows, and what scikit-learn and SciPy make of them under each setting."""

import json
from pathlib import Path

import numpy as np
import scipy
import sklearn
from scipy.spatial.distance import cdist
from scipy.stats import norm
from sklearn.compose import TransformedTargetRegressor
from sklearn.covariance import LedoitWolf
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsRegressor, NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, PowerTransformer, QuantileTransformer, StandardScaler
from sklearn.utils.class_weight import compute_sample_weight

KNOWN = 60
random = np.random.default_rng(0)
a, b, c, d, noise = random.normal(size=(5, KNOWN + 3))
x = np.column_stack([a, np.exp(b), a + 0.5 * c, np.round(d), -np.exp(c / 2)]).round(6)
codes = random.integers(4, size=len(x))
y = np.exp(0.6 * a + 0.4 * b + 0.2 * d + 0.2 * codes + 0.05 * noise).round(3) + 20
labels = (y > np.quantile(y, 0.7)).astype(int)
scaled = StandardScaler().fit(x[:KNOWN]).transform(x)
z, queries = scaled[:KNOWN], scaled[KNOWN:]


def distances(*steps, known=KNOWN, **options):
    rows = make_pipeline(*steps).fit(x[:known]).transform(x) if steps else x
    return cdist(rows[KNOWN:], rows[:known], **options)


def rank_distances():
    ranks = QuantileTransformer(n_quantiles=KNOWN).fit(x[:KNOWN])
    # Its quantiles are rounded, which can move one out of a run of equal values.
    ranks.quantiles_ = ranks.quantiles_.round(9)
    return cdist(ranks.transform(x[KNOWN:]), ranks.transform(x[:KNOWN]))


def each_query(k, predict):
    far, near = NearestNeighbors(n_neighbors=k + 1).fit(z).kneighbors(queries)
    return np.array([predict(query, rows[:k], to) for query, rows, to in zip(queries, near, far, strict=True)])


def local_fit(k, penalty):
    def predict(query, rows, to):
        weights = to[:k] ** -2
        return Ridge(alpha=penalty).fit(z[rows] - query, y[rows], sample_weight=weights).intercept_

    return each_query(k, predict)


def gaussian(_, rows, to):
    return np.average(y[rows], weights=norm.pdf(to[:-1] / to[-1] * norm.ppf(1 / (2 * len(to)))))


def balanced_share(_, rows, __):
    return np.average(labels[rows], weights=compute_sample_weight("balanced", labels[:KNOWN])[rows])


inverse_square = KNeighborsRegressor(5, weights=lambda to: to**-2)
by_logs = TransformedTargetRegressor(KNeighborsRegressor(5), func=np.log, inverse_func=np.exp)
smooth = [0, 1, 2, 4]  # Without ties, which scikit-learn breaks another way.
loo = {"cv": LeaveOneOut(), "scoring": "neg_mean_absolute_error"}
# Its least gain is a size where ours is a share, so it gets a hundredth of the loss of the best pair.
least_gain = -cross_val_score(KNeighborsRegressor(7), z[:, :2], y[:KNOWN], **loo).mean() / 100
selector = SequentialFeatureSelector(KNeighborsRegressor(7), tol=least_gain, **loo)
forest = ExtraTreesRegressor(2000, min_samples_split=16, max_features=2, random_state=0)
pinned = {
    "made_by": f"scikit-learn {sklearn.__version__}, SciPy {scipy.__version__}",
    "columns": x.T,
    "values": y,
    "labels": labels,
    "rank": rank_distances(),
    "power": distances(StandardScaler(), PowerTransformer()),
    "gower": distances(MinMaxScaler(), metric="cityblock") / 5,
    "hamming": distances(metric="hamming"),
    "correlation": distances(StandardScaler(), metric="correlation"),
    "mahalanobis": distances(StandardScaler(), metric="mahalanobis", VI=LedoitWolf().fit(z).precision_),
    "pca": distances(MinMaxScaler(), PCA(3)),
    "pca of few rows": distances(StandardScaler(), PCA(2), known=4),
    "given weights": distances(StandardScaler(), metric="cityblock", w=[2, 0, 1, 0.5, 3]),
    "inverse-square": inverse_square.fit(z, y[:KNOWN]).predict(queries),
    "gaussian": each_query(5, gaussian),
    "median": each_query(6, lambda _, rows, __: np.median(y[rows])),
    "log": by_logs.fit(z, y[:KNOWN]).predict(queries),
    "linear": local_fit(12, 0.2),
    "damped": local_fit(4, 2),
    "balanced": each_query(25, balanced_share),
    "forward": np.array(smooth)[selector.fit(z[:, smooth], y[:KNOWN]).get_support()],
    "forest": forest.fit(z, y[:KNOWN]).feature_importances_,
}


def short(value):
    return value if isinstance(value, str) else [float(f"{cell:.12g}") for cell in value.ravel()]


lines = [f"{json.dumps(name)}: {json.dumps(short(value))}" for name, value in pinned.items()]
Path(__file__).with_name("pinned.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
