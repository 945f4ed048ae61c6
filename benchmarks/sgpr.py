"""GPyTorch's SGPR on kin40k. Prints the seconds, and the test rows' RMSE, mean log density and 95% coverage."""

import sys
import time
from typing import Any

import gpytorch
import numpy as np
import torch


class Model(gpytorch.models.ExactGP):  # type: ignore[misc]
    def __init__(self, X: Any, y: Any) -> None:
        super().__init__(X, y, gpytorch.likelihoods.GaussianLikelihood())
        self.mean = gpytorch.means.ConstantMean()
        kernel = gpytorch.kernels.ScaleKernel(gpytorch.kernels.RBFKernel(ard_num_dims=X.shape[1]))
        self.kernel = gpytorch.kernels.InducingPointKernel(kernel, X[:512].clone(), self.likelihood)

    def forward(self, X: Any) -> Any:
        return gpytorch.distributions.MultivariateNormal(self.mean(X), self.kernel(X))


def main() -> None:
    table = torch.from_numpy(np.fromfile(sys.argv[1]).reshape(-1, 9)).float()
    train, test = table[:36_000], table[36_000:]
    X, y = train[:, :8].contiguous(), train[:, 8].contiguous()
    start = time.perf_counter()
    model = Model(X, y)
    bound = gpytorch.mlls.ExactMarginalLogLikelihood(model.likelihood, model)
    adam = torch.optim.Adam(model.parameters(), lr=0.1)
    for _ in range(100):
        adam.zero_grad()
        (-bound(model(X), y)).backward()
        adam.step()
    seconds = time.perf_counter() - start
    with torch.no_grad():
        posterior = model.likelihood(model.eval()(test[:, :8]))
        squares, variance = (posterior.mean - test[:, 8]) ** 2, posterior.variance
        density = -(squares / variance + (2 * np.pi * variance).log()).mean() / 2
        print(seconds, *map(float, (squares.mean().sqrt(), density, (squares < 1.96**2 * variance).float().mean())))


if __name__ == "__main__":
    main()
