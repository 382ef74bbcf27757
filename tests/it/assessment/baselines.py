"""Prints the scores of scikit-learn's linear model, forest and boosting that baselines.rs compares with."""

import numpy as np
from sklearn import ensemble, linear_model
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

row = np.arange(450)
a, b, c, noise = ((row * row * step + row * 7) % 457 / 457 for step in (37, 59, 83, 71))
x, y, folds = np.c_[a, b, c], a + 2 * b * c + 0.5 * noise, PredefinedSplit(row % 3)


def predictions(models, y, method):
    return [cross_val_predict(make_pipeline(StandardScaler(), m), x, y, cv=folds, method=method) for m in models]


models = linear_model.Ridge(), ensemble.RandomForestRegressor(random_state=0), ensemble.HistGradientBoostingRegressor()
print([round(float(abs(p - y).mean()), 5) for p in predictions(models, y, "predict")])
for classes in (np.digitize(y, [1.2]), np.digitize(y, [0.9, 1.5])):
    forest = ensemble.RandomForestClassifier(random_state=0)
    models = linear_model.LogisticRegression(tol=1e-8), forest, ensemble.HistGradientBoostingClassifier()
    truth = np.eye(classes.max() + 1)[classes]
    errors = [((p - truth) ** 2).sum(axis=1).mean() / 2 for p in predictions(models, classes, "predict_proba")]
    print([round(float(error), 5) for error in errors])
