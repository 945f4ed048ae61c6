"""scikit-learn's side of each workload, with the fastest of its solvers for that problem."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from datasets import Array, glosses, images
from scipy.special import logsumexp
from sklearn import linear_model, svm
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.kernel_ridge import KernelRidge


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


def softmax_dense() -> Peer:
    X, y = images()

    def objective(model: Any) -> float:
        scores = X @ model.coef_.T + model.intercept_
        losses = logsumexp(scores, axis=1) - scores[np.arange(len(y)), y.astype(int)]
        return float(losses.mean() + 1e-4 * np.sum(model.coef_**2) / 2)

    return Peer(
        "newton-cg",
        lambda tol: linear_model.LogisticRegression(C=1e4 / len(y), solver="newton-cg", tol=tol).fit(X, y),
        objective,
        (1e-4, 1e-5, 1e-6, 1e-7),
    )


def svm_sparse() -> Peer:
    X, y = glosses()
    settings = {"C": 1e5 / len(y), "loss": "hinge", "fit_intercept": False, "max_iter": 100_000, "random_state": 0}
    return Peer(
        "LIBLINEAR",
        lambda tol: svm.LinearSVC(tol=tol, **settings).fit(X, y),
        lambda model: float(np.maximum(1 - margins(X, y, model), 0).mean() + 1e-5 * np.sum(model.coef_**2) / 2),
        (1e-1, 3e-2, 1e-2, 3e-3, 1e-3, 3e-4, 1e-4, 1e-5),
    )


def sgd(X: Any, y: Array, strength: float) -> Peer:
    model = linear_model.SGDClassifier(loss="log_loss", alpha=strength, max_iter=5, tol=None, random_state=0)
    return Peer("SGDClassifier", lambda _: model.fit(X, y), logistic_objective(X, y, strength), (0,))


def sgd_dense() -> Peer:
    return sgd(images()[0], (images()[1] == 6).astype(float), 1e-4)


def sgd_sparse() -> Peer:
    return sgd(*glosses(), 1e-6)


def kernel_ridge() -> Peer:
    X, y = images()
    model = KernelRidge(alpha=0.1, kernel="rbf", gamma=1 / (2 * 8**2))
    return Peer(
        "KernelRidge",
        lambda _: model.fit(X[:8000], y[:8000]).predict(X[8000:9000]),
        lambda predicted: float(np.mean((predicted - y[8000:9000]) ** 2)),
        (0,),
    )


def gp_gradient() -> Peer:
    X, y = images()[0][:2000, 174 : 174 + 8 * 58 : 58], images()[1][:2000]
    kernel = 1.0 * kernels.RBF(np.linspace(0.5, 1.2, 8)) + kernels.WhiteKernel(1)
    model = GaussianProcessRegressor(kernel, alpha=0, optimizer=None).fit(X, y)
    return Peer(
        "log_marginal_likelihood",
        lambda _: model.log_marginal_likelihood(kernel.theta, eval_gradient=True),
        lambda result: float(np.linalg.norm(result[1]) - result[0]),
        (0,),
    )


PEERS: dict[str, Callable[[], Peer]] = {
    peer.__name__: peer
    for peer in (least_squares, ridge, lasso_tall, logistic_dense, softmax_dense, svm_sparse)
    + (sgd_dense, sgd_sparse, kernel_ridge, gp_gradient)
}
