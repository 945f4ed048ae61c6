"""The other side of each workload: the fastest solvers of scikit-learn, oneDAL, glmnet, glum, fixest and others."""

import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas
from datasets import FOLDER, Array, glosses, images, runs
from scipy.special import logsumexp
from sklearn import linear_model, svm
from sklearn.datasets import load_svmlight_file
from sklearn.gaussian_process import GaussianProcessClassifier, GaussianProcessRegressor, kernels
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.pipeline import make_pipeline
from sklearnex import linear_model as onedal

LOOSEST_FIRST = (1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8)
EXACT = (0.0,)


@dataclass(frozen=True)
class Peer:
    name: str
    run: Callable[[float], tuple[float, float]]  # from a tolerance to the seconds and the objective
    tolerances: tuple[float, ...]


def timed(
    name: str, fit: Callable[[float], Any], objective: Callable[[Any], Any], tolerances: tuple[float, ...] = EXACT
) -> Peer:
    def run(tolerance: float) -> tuple[float, float]:
        start = time.perf_counter()
        result = fit(tolerance)
        return time.perf_counter() - start, float(objective(result))

    return Peer(name, run, tolerances)


def scores(X: Any, model: Any) -> Array:
    return np.asarray(X @ model.coef_.ravel().astype(float) + model.intercept_)


def log_loss(X: Any, y: Array, model: Any) -> float:
    return float(np.logaddexp(0, (1 - 2 * y) * scores(X, model)).mean())


def lambda_max(X: Any, y: Array) -> float:
    return float(np.abs(X.T @ (y - y.mean())).max() / len(y))


def ridge(X: Any, y: Array, alpha: float) -> list[Peer]:
    def peer(name: str, module: Any) -> Peer:
        return timed(
            name,
            lambda tol: (module.Ridge(alpha=alpha, tol=tol) if alpha else module.LinearRegression()).fit(X, target),
            lambda model: np.sum((scores(X, model) - y) ** 2) + alpha * np.sum(model.coef_.astype(float) ** 2),
            (1e-4,) if isinstance(X, np.ndarray) else LOOSEST_FIRST,
        )

    target = y.astype(X.dtype)
    return [peer("scikit-learn", linear_model)] + ([peer("oneDAL", onedal)] if isinstance(X, np.ndarray) else [])


def ridge_loo() -> list[Peer]:
    model = linear_model.RidgeCV(alphas=np.logspace(-2, 5, 50))
    return [timed("scikit-learn", lambda _: model.fit(*images()), lambda fitted: fitted.alpha_)]


def lasso(X: Array, y: Array) -> list[Peer]:
    alpha = lambda_max(X, y) / 1000
    return [
        timed(
            "scikit-learn, precompute",
            lambda tol: linear_model.Lasso(alpha=alpha, precompute=True, tol=tol, max_iter=100_000).fit(X, y),
            lambda model: np.mean((scores(X, model) - y) ** 2) / 2 + alpha * np.abs(model.coef_).sum(),
            LOOSEST_FIRST,
        )
    ]


def lasso_cv(X: Array, y: Array) -> list[Peer]:
    return [
        timed(
            "scikit-learn",
            lambda tol: linear_model.LassoCV(cv=5, tol=tol, max_iter=100_000).fit(X, y),
            lambda model: model.mse_path_.mean(axis=1).min(),
            LOOSEST_FIRST[2:],
        )
    ]


def glmnet(data: str) -> list[Peer]:
    def run(tolerance: float) -> tuple[float, float]:
        script = Path(__file__).with_name("glmnet.R")
        command = [Path(sys.executable).with_name("Rscript"), script, FOLDER, data, str(tolerance)]
        seconds, objective = subprocess.run(list(map(str, command)), check=True, capture_output=True).stdout.split()
        return float(seconds), float(objective)

    return [Peer("glmnet", run, (1e-7, 1e-8, 1e-9, 1e-10, 1e-11, 1e-12))]


def on_flights(name: str, script: str, problem: list[str], tolerances: tuple[float, ...]) -> list[Peer]:
    """These peers have an environment of their own, which compare.sh makes."""

    def run(tolerance: float) -> tuple[float, float]:
        program = FOLDER.parent / "env/tables/bin" / ("Rscript" if script.endswith(".R") else "python")
        command = [program, Path(__file__).with_name(script), FOLDER / "flights.csv", *problem, tolerance]
        seconds, objective = subprocess.run(list(map(str, command)), check=True, capture_output=True).stdout.split()
        return float(seconds), float(objective)

    return [Peer(name, run, tolerances)]


def glum(family: str, l1_ratio: int) -> list[Peer]:
    return on_flights("glum", "flights_glum.py", [family, str(l1_ratio)], LOOSEST_FIRST)


def cv_glmnet(family: str) -> list[Peer]:
    return on_flights("cv.glmnet", "flights.R", [family], (1e-7, 1e-8, 1e-9, 1e-10, 1e-11))


def logistic(X: Any, y: Array, strength: float, name: str, **settings: Any) -> list[Peer]:
    def objective(model: Any) -> float:
        w = model.coef_.astype(float)
        return log_loss(X, y, model) + strength * float(np.abs(w).sum() if "l1_ratio" in settings else np.sum(w**2) / 2)

    def fit(tol: float) -> Any:
        return linear_model.LogisticRegression(C=1 / strength / len(y), tol=tol, max_iter=10_000, **settings).fit(X, y)

    return [timed(name, fit, objective, (1.0, 0.3, 0.1, 0.03) * ("dual" in settings) + LOOSEST_FIRST)]


def newton(X: Array, y: Array) -> list[Peer]:
    return logistic(X, y, 1e-4, "scikit-learn, newton-cholesky", solver="newton-cholesky")


def liblinear(strength: float, **settings: Any) -> list[Peer]:
    return logistic(*glosses(), strength, "LIBLINEAR", solver="liblinear", random_state=0, **settings)


def softmax(X: Array, y: Array) -> list[Peer]:
    def objective(model: Any) -> float:
        z = X @ model.coef_.T + model.intercept_
        losses = logsumexp(z, axis=1) - z[np.arange(len(y)), y.astype(int)]
        return float(losses.mean() + 1e-4 * np.sum(model.coef_**2) / 2)

    def fit(tol: float) -> Any:
        return linear_model.LogisticRegression(C=1e4 / len(y), solver="newton-cg", tol=tol).fit(X, y)

    return [timed("scikit-learn, newton-cg", fit, objective, LOOSEST_FIRST[2:])]


def hinge(X: Any, y: Array) -> list[Peer]:
    settings = {"C": 1e5 / len(y), "loss": "hinge", "fit_intercept": False, "max_iter": 100_000, "random_state": 0}
    return [
        timed(
            "LIBLINEAR",
            lambda tol: svm.LinearSVC(tol=tol, **settings).fit(X, y),
            lambda model: np.maximum(1 - (2 * y - 1) * scores(X, model), 0).mean() + 1e-5 * np.sum(model.coef_**2) / 2,
            (1e-1, 3e-2, 1e-2, 3e-3, 1e-3, 3e-4, 1e-4, 1e-5),
        )
    ]


def sgd(X: Any, y: Array, strength: float) -> list[Peer]:
    model = linear_model.SGDClassifier(loss="log_loss", alpha=strength, max_iter=5, tol=None, random_state=0)
    return [
        timed(
            "scikit-learn", lambda _: model.fit(X, y), lambda m: log_loss(X, y, m) + strength * np.sum(m.coef_**2) / 2
        )
    ]


def kernel_ridge(X: Array, y: Array) -> list[Peer]:
    model = KernelRidge(alpha=0.1, kernel="rbf", gamma=1 / (2 * 8**2))
    return [
        timed(
            "scikit-learn",
            lambda _: model.fit(X[:8000], y[:8000]).predict(X[8000:9000]),
            lambda predicted: np.mean((predicted - y[8000:9000]) ** 2),
        )
    ]


def gp_gradient(X: Array, y: Array) -> list[Peer]:
    kernel = 1.0 * kernels.RBF(np.linspace(0.5, 1.2, 8)) + kernels.WhiteKernel(1)
    model = GaussianProcessRegressor(kernel, alpha=0, optimizer=None).fit(X[:2000, 174 : 174 + 8 * 58 : 58], y[:2000])
    return [
        timed(
            "scikit-learn",
            lambda _: model.log_marginal_likelihood(kernel.theta, eval_gradient=True),
            lambda result: np.linalg.norm(result[1]) - result[0],
        )
    ]


def nystroem(X: Array, y: Array) -> list[Peer]:
    features = Nystroem(gamma=1 / (2 * 8**2), n_components=5000, random_state=0)
    model = make_pipeline(features, linear_model.Ridge(alpha=0.1, fit_intercept=False, copy_X=False))

    def error_rate(fitted: Any) -> float:
        guesses = fitted.predict(np.fromfile(FOLDER / "test_images").reshape(-1, X.shape[1])).argmax(axis=1)
        return float(np.mean(guesses != np.fromfile(FOLDER / "test_labels")))

    return [timed("scikit-learn, Nystroem", lambda _: model.fit(X, np.eye(10)[y.astype(int)]), error_rate)]


def sgpr() -> list[Peer]:
    def run(_: float) -> tuple[float, float]:
        command = [FOLDER.parent / "env/torch/bin/python", Path(__file__).with_name("sgpr.py"), FOLDER / "kin40k"]
        seconds, error, density, coverage = map(float, subprocess.check_output(command).split())
        print(f"GPyTorch: RMSE {error:.4f}, log density {density:.4f}, coverage {coverage:.3f}")
        return seconds, error

    return [Peer("GPyTorch, SGPR", run, EXACT)]


def gp_classifier(X: Array, y: Array) -> list[Peer]:
    model = GaussianProcessClassifier(1.0 * kernels.RBF(1.0))
    return [
        timed(
            "scikit-learn",
            lambda _: model.fit(X[:3000, 174 : 174 + 8 * 58 : 58], y[:3000]),
            lambda fitted: -fitted.log_marginal_likelihood(),
        )
    ]


def computed(name: str, compute: Callable[[], Any]) -> list[Peer]:
    """Its objective is the sum of the squares of an array."""
    return [timed(name, lambda _: compute(), lambda values: np.sum(np.square(values)))]


def predict(X: Array) -> list[Peer]:
    model = linear_model.LinearRegression()
    model.coef_, model.intercept_ = np.fromfile(FOLDER / "test_image"), 1.0
    return computed("scikit-learn", lambda: model.predict(X))


def shirts(X: Array) -> tuple[Array, Array]:
    return X, (images()[1] == 6).astype(float)


def bright(X: Array, y: Array) -> tuple[Array, Array]:
    return X, (y > 0.5).astype(float)


PEERS: dict[str, Callable[[], list[Peer]]] = {
    "least_squares": lambda: ridge(*images(), 0),
    "ridge": lambda: ridge(*images(), 1),
    "ridge_loo": ridge_loo,
    "lasso_tall": lambda: lasso(np.asfortranarray(images()[0]), images()[1]),
    "lasso_tall_cv": lambda: lasso_cv(np.asfortranarray(images()[0]), images()[1]),
    "lasso_wide_path": lambda: glmnet("wide"),
    "lasso_sparse_path": lambda: glmnet("sparse"),
    "logistic_dense": lambda: newton(*shirts(images()[0])),
    "logistic_sparse": lambda: liblinear(1e-6, dual=True),
    "logistic_l1_sparse": lambda: liblinear(lambda_max(*glosses()) / 1000, l1_ratio=1, intercept_scaling=10),
    "softmax_dense": lambda: softmax(*images()),
    "svm_sparse": lambda: hinge(*glosses()),
    "sgd_dense": lambda: sgd(*shirts(images()[0]), 1e-4),
    "sgd_sparse": lambda: sgd(*glosses(), 1e-6),
    "kernel_ridge": lambda: kernel_ridge(*images()),
    "gp_gradient": lambda: gp_gradient(*images()),
    "kernel_ridge_centers": lambda: nystroem(*images()),
    "sparse_gp_tuned": sgpr,
    "gp_classifier": lambda: gp_classifier(*shirts(images()[0])),
    "poisson_l2": lambda: glum("poisson", 0),
    "poisson_l1": lambda: glum("poisson", 1),
    "gamma_l2": lambda: glum("gamma", 0),
    "gamma_l1": lambda: glum("gamma", 1),
    "squared_cv": lambda: cv_glmnet("gaussian"),
    "logistic_cv": lambda: cv_glmnet("binomial"),
    "poisson_cv": lambda: cv_glmnet("poisson"),
    "absorbed": lambda: on_flights("fixest", "flights.R", ["fixest"], (1e-4, 1e-6, 1e-8)),
    "ridge_thin": lambda: ridge(*runs(2_000_000, 20, 0), 1),
    "logistic_thin": lambda: newton(*bright(*runs(2_000_000, 20, 0))),
    "ridge_tiny": lambda: ridge(*runs(100, 5, 100), 1),
    "logistic_tiny": lambda: newton(*bright(*runs(100, 5, 100))),
    "ridge_sparse": lambda: ridge(*glosses(), 1),
    "ridge_float": lambda: ridge(images()[0].astype(np.float32), images()[1], 1),
    "logistic_float": lambda: newton(*shirts(images()[0].astype(np.float32))),
    "ridge_by_column": lambda: ridge(np.asfortranarray(images()[0]), images()[1], 1),
    "logistic_by_column": lambda: newton(*shirts(np.asfortranarray(images()[0]))),
    "lasso_by_row": lambda: lasso(*images()),
    "predict": lambda: predict(images()[0]),
    "predict_one": lambda: predict(images()[0][:1]),
    "gram": lambda: computed("OpenBLAS", lambda: images()[0].T @ images()[0]),
    "read_csv": lambda: computed("pandas", lambda: pandas.read_csv(FOLDER / "images.csv").to_numpy(float)),
    "read_libsvm": lambda: computed("scikit-learn", lambda: load_svmlight_file(FOLDER / "glosses.libsvm")[0].data),
}
