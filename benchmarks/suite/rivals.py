"""The peers that can solve a problem: scikit-learn with LIBLINEAR, glum, SciPy, and R's packages."""

import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from glum import GeneralizedLinearRegressor
from scipy import optimize, sparse
from sklearn import linear_model, svm
from statement import Array, Fit, Problem, run_program

STEPS = 1_000_000
FINE = (1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-10)
THRESHOLDS = (1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-11, 1e-13)
EXACT = (0.0,)
SCALINGS = (1, 10, 100)  # of LIBLINEAR's intercept: a larger one is penalized less, and takes longer


@dataclass(frozen=True)
class Rival:
    name: str
    run: Callable[[float], Fit]
    tolerances: tuple[float, ...] = FINE  # the loosest first
    penalizes_intercept: bool = False


def estimator(problem: Problem, make: Callable[[float], Any], by_columns: bool = False) -> Callable[[float], Fit]:
    """One with scikit-learn's interface, on X in the order that it likes."""
    if sparse.issparse(problem.X):
        X = problem.X.asformat("csc" if by_columns else "csr")
    else:
        X = np.asarray(problem.X, order="F" if by_columns else "C")

    def run(tolerance: float) -> Fit:
        model, start = make(tolerance), time.process_time()
        model.fit(X, problem.y)
        seconds = time.process_time() - start
        if hasattr(model, "alphas_"):  # it has refitted at its own choice, and the answer is at the last lambda
            model = linear_model.ElasticNet(model.alphas_[-1], l1_ratio=model.l1_ratio, tol=tolerance, max_iter=STEPS)
            model.fit(X, problem.y)
        return Fit(seconds, np.vstack([np.atleast_2d(model.coef_).T, model.intercept_]))

    return run


def in_r(name: str, problem: Problem, tolerances: tuple[float, ...] = EXACT) -> Rival:
    command = [Path(sys.executable).with_name("Rscript"), Path(__file__).with_name("rivals.R"), name]
    return Rival(name, lambda tolerance: run_program([*command, tolerance], problem), tolerances)


def glmnet(problem: Problem) -> Rival:
    """It is fastest at the end of a short path. With a Gaussian target, it divides the L2 penalty by y's deviation."""
    X, y, lambdas = problem.X, problem.y, np.array(problem.lambdas)
    if len(lambdas) == 1:
        steepest = np.abs(X.T @ (y - y.mean())).max() / len(y)
        lambdas = np.geomspace(steepest / problem.l1_ratio if problem.l1_ratio else 100 * lambdas[0], lambdas[0], 20)
    total = problem.l1_ratio + (1 - problem.l1_ratio) * (y.std() if problem.loss == "squared" else 1)
    return in_r(
        "glmnet", replace(problem, lambdas=list(total * lambdas), l1_ratio=problem.l1_ratio / total), THRESHOLDS
    )


def lasso_path(problem: Problem, tolerance: float) -> Fit:
    X, y, start = problem.X, problem.y, time.process_time()
    centred = np.asfortranarray(X - X.mean(axis=0))
    w = linear_model.lasso_path(centred, y - y.mean(), alphas=problem.lambdas, tol=tolerance, max_iter=STEPS)[1][:, -1]
    return Fit(time.process_time() - start, np.append(w, y.mean() - X.mean(axis=0) @ w)[:, None])


def huber(problem: Problem, tolerance: float) -> Fit:
    """The method of scikit-learn's HuberRegressor, which itself cannot hold the scale fixed."""
    X, y, strength = problem.X, problem.y, problem.lambdas[-1]

    def value_and_gradient(parameters: Array) -> tuple[float, Array]:
        w = parameters[:-1]
        residuals = X @ w + parameters[-1] - y
        slopes = residuals.clip(-1, 1) / len(y)
        value = slopes @ (residuals - len(y) * slopes / 2) + strength * w @ w / 2
        return value, np.append(X.T @ slopes + strength * w, slopes.sum())

    start, settings = time.process_time(), {"ftol": tolerance, "gtol": 0}
    best = optimize.minimize(
        value_and_gradient, np.zeros(X.shape[1] + 1), jac=True, method="L-BFGS-B", options=settings
    )
    return Fit(time.process_time() - start, best.x[:, None])


def for_squared_loss(problem: Problem) -> Iterator[Rival]:
    strength, l1 = problem.lambdas[-1], {"l1_ratio": problem.l1_ratio, "max_iter": STEPS}
    if problem.job == "absorb":
        yield in_r("fixest", problem, FINE[1:])
    elif problem.job == "groups":
        yield in_r("gglasso", problem, THRESHOLDS)
    elif strength == 0:
        yield Rival("scikit-learn", estimator(problem, lambda tol: linear_model.LinearRegression(tol=tol)))
        yield Rival("scikit-learn, Ridge", estimator(problem, lambda tol: linear_model.Ridge(0, tol=tol)))
        yield Rival("glum", estimator(problem, lambda tol: GeneralizedLinearRegressor(gradient_tol=tol), True))
    elif problem.l1_ratio == 0:
        alpha = strength * len(problem.y)
        yield Rival("scikit-learn", estimator(problem, lambda tol: linear_model.Ridge(alpha, tol=tol)))
    elif problem.job == "cv":
        grid = {"alphas": problem.lambdas, "cv": 5, **l1}
        yield Rival("scikit-learn", estimator(problem, lambda tol: linear_model.ElasticNetCV(tol=tol, **grid), True))
    elif len(problem.lambdas) > 1:
        yield Rival("scikit-learn", lambda tol: lasso_path(problem, tol))
    else:
        yield Rival("scikit-learn", estimator(problem, lambda t: linear_model.ElasticNet(strength, tol=t, **l1), True))
        if not sparse.issparse(problem.X):
            run = estimator(
                problem, lambda tol: linear_model.ElasticNet(strength, tol=tol, precompute=True, **l1), True
            )
            yield Rival("scikit-learn, precompute", run)


def for_likelihoods(problem: Problem) -> Iterator[Rival]:
    strength, l1_ratio = problem.lambdas[-1], problem.l1_ratio
    is_narrow = problem.X.shape[1] <= 2000 and problem.loss != "softmax"

    def with_solver(solver: str, scaling: float = 1) -> Callable[[float], Fit]:
        settings: dict[str, Any] = {"solver": solver, "max_iter": STEPS}
        if problem.loss == "poisson":
            return estimator(problem, lambda tol: linear_model.PoissonRegressor(alpha=strength, tol=tol, **settings))
        settings |= {"C": 1 / strength / len(problem.y), "l1_ratio": l1_ratio, "intercept_scaling": scaling}
        return estimator(problem, lambda tol: linear_model.LogisticRegression(tol=tol, random_state=0, **settings))

    if l1_ratio == 0:
        for solver in ["newton-cholesky"] * is_narrow + ["newton-cg"] * (problem.loss != "poisson") + ["lbfgs"]:
            yield Rival(f"scikit-learn, {solver}", with_solver(solver))
    if problem.loss == "logistic":
        for scaling in SCALINGS:
            yield Rival("LIBLINEAR", with_solver("liblinear", scaling), (1e-2, *FINE), penalizes_intercept=True)
    if is_narrow:
        model = {"family": problem.loss.replace("logistic", "binomial"), "alpha": strength, "l1_ratio": l1_ratio}
        yield Rival("glum", estimator(problem, lambda t: GeneralizedLinearRegressor(gradient_tol=t, **model), True))


def for_hinge(problem: Problem, scaling: float) -> Rival:
    model = {"C": 1 / problem.lambdas[-1] / len(problem.y), "loss": "hinge", "max_iter": STEPS, "random_state": 0}
    run = estimator(problem, lambda tol: svm.LinearSVC(tol=tol, intercept_scaling=scaling, **model))
    return Rival("LIBLINEAR", run, (1e-1, 1e-2, *FINE[:3]), penalizes_intercept=True)


def rivals(problem: Problem) -> Iterator[Rival]:
    if problem.l1_ratio > 0 and problem.job != "groups":
        yield glmnet(problem)
    if problem.loss == "squared":
        yield from for_squared_loss(problem)
    elif problem.loss == "absolute":
        yield from (in_r(f"quantreg, {m}", problem) for m in (["sfn"] if sparse.issparse(problem.X) else ["pfn", "fn"]))
    elif problem.loss == "huber":
        yield Rival("SciPy, L-BFGS-B", lambda tolerance: huber(problem, tolerance), THRESHOLDS)
    elif problem.loss == "hinge":
        yield from (for_hinge(problem, scaling) for scaling in SCALINGS[:2])
    elif problem.job == "fit":
        yield from for_likelihoods(problem)
    is_ridge = problem.l1_ratio == 0 and problem.lambdas[-1] > 0
    if is_ridge and problem.loss in ("squared", "logistic", "poisson") and problem.y.ndim == 1:
        yield glmnet(problem)
