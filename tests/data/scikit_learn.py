"""Writes scikit_learn.json, the outside answers that the tests compare with.

Run it with: "$(.ci/python-env peers python=3.12 scikit-learn=1.9)/python" tests/data/scikit_learn.py
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import sklearn
from sklearn import linear_model

HERE = Path(__file__).resolve().parent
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
    }
    (HERE / "scikit_learn.json").write_text(json.dumps(answers).replace('{"data"', '\n{"data"') + "\n")


if __name__ == "__main__":
    main()
