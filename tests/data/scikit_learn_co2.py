"""Writes scikit_learn_co2.json: the log evidence on the Mauna Loa series, before and after tuning."""

import json
from pathlib import Path

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

HERE = Path(__file__).parent

year, ppm = np.loadtxt(HERE / "../../examples/data/co2.csv", delimiter=",", skiprows=1, unpack=True)
kernel = (
    2500 * kernels.RBF(50)
    + 4 * kernels.RBF(100) * kernels.ExpSineSquared(periodicity_bounds="fixed")
    + 0.25 * kernels.RationalQuadratic()
    + 0.01 * kernels.RBF(0.1)
    + kernels.WhiteKernel(0.01)
)
model = GaussianProcessRegressor(kernel, alpha=0).fit(year[:, None], ppm - ppm.mean())
evidence = {"start": model.log_marginal_likelihood(kernel.theta), "tuned": model.log_marginal_likelihood_value_}
(HERE / "scikit_learn_co2.json").write_text(json.dumps(evidence) + "\n")
