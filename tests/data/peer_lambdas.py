"""Writes peer_lambdas.json: each cell of the table of lambdas in docs/models.md, fitted by that peer.

It needs scikit-learn, Rscript with glmnet, and liblinear-train on the PATH.
"""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import ElasticNet, LogisticRegression, Ridge
from sklearn.svm import SVC, LinearSVC

LAMBDA, LENGTH_SCALE = 0.05, 2.0
random = np.random.default_rng(1)
X = np.round(random.normal(size=(40, 3)) + 0.5, 2)
y = np.round(X @ [2, -1, 0.1] + 3 + random.normal(size=40), 2)
noisy = y + 2 * random.normal(size=40)
LABELS = {2: np.digitize(noisy, [3.5]), 3: np.digitize(noisy, [2.5, 5])}
WEIGHTS = random.integers(1, 5, 40).astype(float)
cells: list[dict[str, Any]] = []


def add(peer: str, model: str, coef: Any, intercept: bool, ratio: float = 0, classes: int = 0) -> None:
    """`coef` has a row for each output. LIBLINEAR's program takes no weights."""
    values = np.atleast_2d(coef).T.tolist()
    settings = {"fit_intercept": intercept, "l1_ratio": ratio, "classes": classes, "weighted": peer != "LIBLINEAR"}
    cells.append({"peer": peer, "model": model, **settings, "coef": values})


def glmnet(target: Any, family: str, penalty: float, alpha: float, intercept: bool) -> Any:
    script = f"""suppressMessages(library(glmnet)); d <- as.matrix(read.table("stdin"))
        fit <- glmnet(d[, 1:3], d[, 4], "{family}", weights = d[, 5], alpha = {alpha}, lambda = {penalty},
                      standardize = FALSE, intercept = {str(intercept).upper()}, thresh = 1e-20, maxit = 1e7)
        for (b in c(fit$beta)) cat(sprintf("%.12g", as.vector(b)), "\\n")"""
    rows = "\n".join(" ".join(map(str, row)) for row in np.c_[X, target, WEIGHTS]) + "\n"
    done = subprocess.run(["Rscript", "-e", script], input=rows, capture_output=True, text=True, check=True)
    return np.loadtxt(done.stdout.splitlines())


def liblinear(target: Any, flags: str, c: float) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        data, model = Path(folder, "data"), Path(folder, "model")
        data.write_text("".join(f"{t} 1:{a} 2:{b} 3:{d}\n" for t, (a, b, d) in zip(target, X, strict=True)))
        subprocess.run(["liblinear-train", "-q", *flags.split(), "-e", "1e-9", "-c", str(c), data, model], check=True)
        return np.loadtxt(model.read_text().split("\nw\n")[1].splitlines())


S = WEIGHTS.sum()
for b in (True, False):
    sd = np.sqrt(np.average((y - b * np.average(y, weights=WEIGHTS)) ** 2, weights=WEIGHTS))
    add("scikit-learn", "Ridge", Ridge(LAMBDA, fit_intercept=b).fit(X, y, WEIGHTS).coef_, b)
    add("glmnet", "Ridge", glmnet(y, "gaussian", LAMBDA * sd / S, 0, b), b)
    for r in (1, 0.5):
        net = ElasticNet(LAMBDA, l1_ratio=r, fit_intercept=b, tol=1e-14)
        add("scikit-learn", "ElasticNet", net.fit(X, y, WEIGHTS).coef_, b, r)
        mixed = LAMBDA * (r + (1 - r) * sd)
        add("glmnet", "ElasticNet", glmnet(y, "gaussian", mixed, LAMBDA * r / mixed, b), b, r)
    for r in (0, 0.5):
        for name, k in (("LogisticRegression", 2), ("SoftmaxRegression", 2), ("SoftmaxRegression", 3)):
            # scikit-learn fits two classes by one score, which is the difference of softmax's two.
            is_pair = name == "SoftmaxRegression" and k == 2
            total = r + (1 - r) / 2 if is_pair else 1
            c = 1 / (S * LAMBDA * total)
            peer = LogisticRegression(
                C=c, l1_ratio=r / total, fit_intercept=b, solver="saga", tol=1e-13, max_iter=99999
            )
            w = peer.fit(X, LABELS[k], WEIGHTS).coef_
            add("scikit-learn", name, np.r_[-w, w] / 2 if is_pair else w, b, r, k)
            family = "binomial" if name == "LogisticRegression" else "multinomial"
            add("glmnet", name, glmnet(LABELS[k], family, LAMBDA, r, b), b, r, k)

machine = SVC(C=1 / (S * LAMBDA), kernel="linear", tol=1e-10)
add("scikit-learn", "hinge", machine.fit(X, LABELS[2], WEIGHTS).coef_, True, classes=2)
signs = 2 * LABELS[2] - 1
for loss, flags in (("hinge", "-s 3"), ("squared_hinge", "-s 2")):
    linear = LinearSVC(C=1 / (S * LAMBDA), loss=loss, fit_intercept=False, tol=1e-10, max_iter=999999)
    add("scikit-learn", loss, linear.fit(X, signs, WEIGHTS).coef_, False, classes=2)
    add("LIBLINEAR", loss, liblinear(signs, flags, 1 / (40 * LAMBDA)), False, classes=2)
for r, flags in ((0, "-s 0"), (1, "-s 6")):
    add("LIBLINEAR", "LogisticRegression", liblinear(signs, flags, 1 / (40 * LAMBDA)), False, r, 2)
add("LIBLINEAR", "Ridge", liblinear(y, "-s 11 -p 0", 1 / (2 * LAMBDA)), False)
kernel = KernelRidge(LAMBDA, kernel="rbf", gamma=1 / (2 * LENGTH_SCALE**2))
add("scikit-learn", "KernelRidge", kernel.fit(X, y, WEIGHTS).dual_coef_, False)

arrays = {"X": X, "y": y, "two": LABELS[2], "three": LABELS[3], "weights": WEIGHTS}
answers = {"lambda": LAMBDA, "length_scale": LENGTH_SCALE, **{k: v.tolist() for k, v in arrays.items()}, "cells": cells}
Path(__file__).with_suffix(".json").write_text(json.dumps(answers) + "\n")
