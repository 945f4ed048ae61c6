"""A problem, its objective, and the files through which another program gets it."""

import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import logsumexp, xlogy

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Problem:
    """To minimize the mean loss plus `lambda * (l1_ratio |w|_1 + (1 - l1_ratio) |w|^2 / 2)`, with a free intercept.

    With several `lambdas` it is a path, whose answer is the fit at the last. The `job` "cv" also fits each of five
    consecutive folds. The job "absorb" has one number and then two categoricals in X, and also finds standard errors.
    The job "groups" has the group lasso's penalty, on runs of `GROUP` features.
    """

    loss: str
    X: Any
    y: Array
    lambdas: Sequence[float] = (0.0,)
    l1_ratio: float = 0
    job: str = "fit"


@dataclass(frozen=True)
class Fit:
    seconds: float
    parameters: Array  # a column for each output or class, with the intercepts in the last row


GROUP = 5


def mean_loss(problem: Problem, Z: Array) -> float:
    y = problem.y
    if problem.loss == "softmax":
        return float(np.mean(logsumexp(Z, axis=1) - Z[np.arange(len(y)), y.astype(int)]))
    Y = y.reshape(Z.shape)
    distance, margin = np.abs(Z - Y), (2 * Y - 1) * Z
    losses = {
        "squared": lambda: distance**2 / 2,
        "absolute": lambda: distance,
        "huber": lambda: np.where(distance < 1, distance**2 / 2, distance - 0.5),
        "poisson": lambda: np.exp(Z) - Y - Y * Z + xlogy(Y, Y),
        "logistic": lambda: np.logaddexp(0, -margin),
        "hinge": lambda: np.maximum(1 - margin, 0),
    }
    return float(losses[problem.loss]().sum()) / len(y)  # type: ignore[no-untyped-call]


def objective(problem: Problem, parameters: Array) -> float:
    W = parameters[:-1]
    if problem.job == "groups":
        penalty = np.sqrt(GROUP) * np.linalg.norm(W.reshape(-1, GROUP), axis=1).sum()
    else:
        penalty = problem.l1_ratio * np.abs(W).sum() + (1 - problem.l1_ratio) * np.sum(W**2) / 2
    return mean_loss(problem, problem.X @ W + parameters[-1]) + problem.lambdas[-1] * float(penalty)


def run_program(command: Sequence[object], problem: Problem) -> Fit:
    """The program gets a folder, the loss, the job, X's shape and the L1 ratio. It prints its seconds.

    The folder has raw doubles in `y`, `lambdas` and `dense`, by columns. A sparse X is by rows instead, in `values`
    and the 32-bit `columns` and `starts`. The program adds `parameters`, by columns.
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if sparse.issparse(problem.X):
            X = problem.X.tocsr().sorted_indices()
            X.data.tofile(folder / "values")
            X.indices.astype(np.int32).tofile(folder / "columns")
            X.indptr.astype(np.int32).tofile(folder / "starts")
        else:
            problem.X.T.copy().tofile(folder / "dense")
        problem.y.T.copy().tofile(folder / "y")
        np.array(problem.lambdas, float).tofile(folder / "lambdas")
        words = [*command, folder, problem.loss, problem.job, *problem.X.shape, problem.l1_ratio]
        seconds = float(subprocess.check_output(list(map(str, words))))
        return Fit(seconds, np.fromfile(folder / "parameters").reshape(-1, problem.X.shape[1] + 1).T)
