"""Writes scikit_learn.json, the outside answers that the tests compare with.

Run it with: "$(.ci/conda-env peers python=3.12 scikit-learn=1.9)/python" tests/data/scikit_learn.py
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import sklearn
from sklearn import datasets, linear_model, svm

HERE = Path(__file__).resolve().parent
REFERENCE = HERE.parents[2] / "shared" / "reference"
SPARSE = ("heart_scale", "a9a")
TIGHT = {"tol": 1e-14, "max_iter": 1_000_000}


def estimator(model: str, strength: float, l1_ratio: float, total_weight: float) -> Any:
    """The scikit-learn estimator that has Ridgeline's objective."""
    if model == "least_squares":
        return linear_model.LinearRegression(tol=0)
    if model == "ridge":
        return linear_model.Ridge(alpha=strength, solver="svd")
    if model in ("lasso", "elastic_net"):
        return linear_model.ElasticNet(alpha=strength, l1_ratio=l1_ratio, **TIGHT)
    solver = "saga" if l1_ratio > 0 else "newton-cholesky"
    inverse = 1 / (strength * total_weight)
    return linear_model.LogisticRegression(C=inverse, l1_ratio=l1_ratio, solver=solver, random_state=0, **TIGHT)


def bundled(data: str, model: str, strength: float, l1_ratio: float, weighted: bool) -> dict[str, Any]:
    table = np.loadtxt(HERE.parents[1] / "examples" / "data" / data, delimiter=",", skiprows=1)
    X, y = table[:, :-1], table[:, -1]
    scaled = model == "logistic" and l1_ratio > 0  # SAGA does not converge on raw units
    if scaled:
        X = X / X.max(axis=0)
    weights = np.linspace(0.5, 2, len(y)) if weighted else np.ones(len(y))
    fitted = estimator(model, strength, l1_ratio, weights.sum()).fit(X, y, sample_weight=weights)
    return {
        "data": data,
        "model": model,
        "lambda": strength,
        "l1_ratio": l1_ratio,
        "weighted": weighted,
        "scaled": scaled,
        "parameters": np.append(fitted.coef_, fitted.intercept_).tolist(),
    }


def classifier(data: str, model: str, strength: float, intercept: bool) -> dict[str, Any]:
    """A fit to one of LIBSVM's data sets. LIBLINEAR penalizes its intercept, so a hinge with one is LIBSVM's."""
    X, y = datasets.load_svmlight_file(REFERENCE / "text" / data)
    X, inverse = X.toarray(), 1 / (strength * len(y))
    if model == "logistic":
        fitted = estimator(model, strength, 0, len(y)).fit(X, y)
    elif intercept:
        fitted = svm.SVC(kernel="linear", C=inverse, tol=1e-7, cache_size=4000).fit(X, y)
    else:
        fitted = svm.LinearSVC(loss=model, C=inverse, fit_intercept=False, tol=1e-9, max_iter=10**6, random_state=0)
        fitted.fit(X, y)
    margins = y * fitted.decision_function(X)
    hinge = np.maximum(1 - margins, 0)
    losses = {"logistic": np.logaddexp(0, -margins), "hinge": hinge, "squared_hinge": hinge**2}[model]
    return {
        "data": data,
        "model": model,
        "lambda": strength,
        "intercept": intercept,
        "objective": losses.mean() + strength * np.sum(fitted.coef_**2) / 2,
        "parameters": np.append(fitted.coef_, fitted.intercept_).tolist(),
    }


def main() -> None:
    problems = [
        ("diabetes.csv", "least_squares", 0.0, 0.0),
        ("diabetes.csv", "ridge", 10.0, 0.0),
        ("diabetes.csv", "lasso", 5.0, 1.0),
        ("diabetes.csv", "elastic_net", 2.0, 0.5),
        ("breast_cancer.csv", "logistic", 1e-3, 0.0),
        ("breast_cancer.csv", "logistic", 3e-3, 1.0),
        ("breast_cancer.csv", "logistic", 3e-3, 0.5),
    ]
    answers = {
        "version": sklearn.__version__,
        "bundled": [bundled(*problem, weighted) for problem in problems for weighted in (False, True)],
        "logistic": [classifier(data, "logistic", 1e-3, True) for data in SPARSE],
        "svm": [
            classifier(data, model, 1e-3, intercept)
            for data in SPARSE
            for model, intercept in (("hinge", True), ("hinge", False), ("squared_hinge", False))
        ],
    }
    (HERE / "scikit_learn.json").write_text(json.dumps(answers).replace('{"data"', '\n{"data"') + "\n")


if __name__ == "__main__":
    main()
