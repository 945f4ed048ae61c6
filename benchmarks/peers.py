"""scikit-learn's side of each workload, with the fastest of its solvers for that problem."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from datasets import Array, images
from sklearn import linear_model


@dataclass(frozen=True)
class Peer:
    name: str
    fit: Callable[[float], Any]  # from a tolerance
    objective: Callable[[Any], float]
    tolerances: tuple[float, ...] = (1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8)  # loosest first


def squared_error(X: Array, y: Array, model: Any) -> float:
    return float(np.sum((X @ model.coef_ + model.intercept_ - y) ** 2))


def margins(X: Any, y: Array, model: Any) -> Array:
    return np.asarray((2 * y - 1) * (X @ model.coef_.ravel() + model.intercept_))


def logistic_objective(X: Any, y: Array, strength: float) -> Callable[[Any], float]:
    return lambda model: float(np.logaddexp(0, -margins(X, y, model)).mean() + strength * np.sum(model.coef_**2) / 2)


def least_squares() -> Peer:
    X, y = images()
    return Peer(
        "LinearRegression", lambda _: linear_model.LinearRegression().fit(X, y), lambda m: squared_error(X, y, m), (0,)
    )


def ridge() -> Peer:
    X, y = images()
    return Peer(
        "Ridge",
        lambda _: linear_model.Ridge(alpha=1).fit(X, y),
        lambda model: squared_error(X, y, model) + model.coef_ @ model.coef_,
        (0,),
    )


def lasso_tall() -> Peer:
    X, y = np.asfortranarray(images()[0]), images()[1]
    alpha = np.abs(X.T @ (y - y.mean())).max() / len(y) / 1000
    return Peer(
        "Lasso, precompute",
        lambda tol: linear_model.Lasso(alpha=alpha, precompute=True, tol=tol, max_iter=100_000).fit(X, y),
        lambda model: squared_error(X, y, model) / (2 * len(y)) + alpha * np.abs(model.coef_).sum(),
    )


def logistic_dense() -> Peer:
    X, y = images()[0], (images()[1] == 6).astype(float)
    return Peer(
        "newton-cholesky",
        lambda tol: linear_model.LogisticRegression(C=1e4 / len(y), solver="newton-cholesky", tol=tol).fit(X, y),
        logistic_objective(X, y, 1e-4),
    )


PEERS: dict[str, Callable[[], Peer]] = {
    peer.__name__: peer for peer in (least_squares, ridge, lasso_tall, logistic_dense)
}
