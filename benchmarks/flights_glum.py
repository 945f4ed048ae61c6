"""glum on the flights: flights_glum.py FILE poisson|gamma L1_RATIO TOLERANCE. Prints the seconds and the objective."""

import sys
import time

import numpy as np
import pandas
from glum import GeneralizedLinearRegressor

STRENGTH = 1e-4
CATEGORIES = ["carrier", "origin", "dest", "date", "hour"]


def main() -> None:
    table = pandas.read_csv(sys.argv[1])
    family, l1_ratio, tolerance = sys.argv[2], float(sys.argv[3]), float(sys.argv[4])
    X = table[["dep_delay", "air_time", *CATEGORIES]].astype(dict.fromkeys(CATEGORIES, "category"))
    y = np.maximum(table["arr_delay"].to_numpy(float), 0) + (family == "gamma")
    model = GeneralizedLinearRegressor(
        family=family, link="log", alpha=STRENGTH, l1_ratio=l1_ratio, drop_first=True, gradient_tol=tolerance
    )
    start = time.perf_counter()
    model.fit(X, y)
    seconds = time.perf_counter() - start
    mean, w = model.predict(X), model.coef_
    log_ratio = np.log(np.maximum(y, 1e-300) / mean)
    losses = y / mean - 1 - log_ratio if family == "gamma" else mean - y + y * log_ratio
    print(seconds, losses.mean() + STRENGTH * (l1_ratio * np.abs(w).sum() + (1 - l1_ratio) * w @ w / 2))


if __name__ == "__main__":
    main()
