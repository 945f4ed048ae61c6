"""The suite's problems: everyday kinds of fit, on seeded data and on data that a package ships."""

import gzip
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from statement import GROUP, Array, Problem

Data = tuple[Any, Array]

FASHION = Path("/usr/share/datasets/fashion-mnist")
WORDNET = Path("/usr/share/wordnet")
FLIGHTS = Path(__file__).resolve().parents[2] / "build" / "data" / "flights.csv"


def images() -> Data:
    """Fashion-MNIST's test set, 10,000 x 784, and each image's class."""

    def numbers(name: str, header: int) -> Array:
        return np.frombuffer(gzip.decompress((FASHION / name).read_bytes()), np.uint8, offset=header).astype(float)

    return numbers("t10k-images-idx3-ubyte.gz", 16).reshape(-1, 784) / 255, numbers("t10k-labels-idx1-ubyte.gz", 8)


def glosses(rows: int) -> Data:
    """Tf-idf of the words in some of WordNet's definitions, and each one's part of speech."""
    entries = [
        (code, line.split("|", 1)[1])
        for code, part in enumerate(("noun", "verb", "adj", "adv"))
        for line in (WORDNET / f"data.{part}").read_text("latin-1").splitlines()
        if not line.startswith(" ")
    ]
    codes, texts = zip(*(entries[i] for i in np.random.default_rng(11).permutation(len(entries))[:rows]), strict=True)
    return TfidfVectorizer().fit_transform(texts), np.array(codes, float)


def indicators(codes: Any) -> Any:
    columns = np.unique(codes, return_inverse=True)[1]
    return sparse.csr_matrix((np.ones(len(columns)), (np.arange(len(columns)), columns)))


def flights(*categoricals: str) -> Data:
    """Two numbers and these categoricals without their first levels, and the delay in minutes."""
    table = pandas.read_csv(FLIGHTS)
    blocks = [indicators(table[name])[:, 1:] for name in categoricals]
    X = sparse.hstack([table[["dep_delay", "air_time"]].to_numpy(), *blocks], "csr")
    return X, table["arr_delay"].to_numpy(float)


def correlated(rows: int, features: int, rho: float) -> Array:
    """Normal columns, each correlated by `rho` with the one before."""
    X = np.random.default_rng(12).normal(size=(rows, features))
    for j in range(1, features):
        X[:, j] = rho * X[:, j - 1] + np.sqrt(1 - rho**2) * X[:, j]
    return X


def categories(rows: int, *levels: int) -> Any:
    """Categoricals without their first levels, whose frequencies fall as a power of the rank."""
    random = np.random.default_rng(13)
    shares = [np.arange(1, count + 1) ** -0.8 for count in levels]
    return sparse.hstack([indicators(random.choice(len(s), rows, p=s / s.sum()))[:, 1:] for s in shares], "csr")


def movers(firms: int) -> Any:
    """A number, workers and firms. A firm has four workers with five rows each, and one moves to the next firm."""
    rows = np.arange(20 * firms)
    firm = np.minimum(rows // 20 + (rows % 20 >= 18), firms - 1)
    return sparse.hstack([correlated(len(rows), 1, 0), indicators(rows // 5), indicators(firm)], "csr")


def scores(X: Any, used: int | None, outputs: int = 1) -> Array:
    """Of random coefficients on the first `used` features, with a deviation of 1.5."""
    W = np.random.default_rng(14).normal(size=(X.shape[1], outputs))
    W[used or len(W) :] = 0
    Z = X @ W
    return np.asarray(1.5 * (Z - Z.mean(axis=0)) / Z.std(axis=0))


def values(X: Any, used: int | None = None, outputs: int = 1, freedom: int = 50) -> Data:
    """With noise from Student's distribution."""
    Z = scores(X, used, outputs)
    return X, (Z + np.random.default_rng(15).standard_t(freedom, Z.shape)).squeeze()


def labels(X: Any, used: int | None = None) -> Data:
    z = scores(X, used)[:, 0]
    return X, (z > np.random.default_rng(16).logistic(size=len(z))).astype(float)


def mapped(data: Data, change: Callable[[Array], Any]) -> Data:
    return data[0], change(data[1]).astype(float)


def shirts() -> Data:
    return mapped(images(), lambda y: y == 6)


def nouns(rows: int) -> Data:
    return mapped(glosses(rows), lambda y: y == 0)


def with_l2(loss: str, data: Data, strength: float = 1) -> Problem:
    """`strength` is against the summed loss, so 1 is scikit-learn's default."""
    return Problem(loss, *data, [strength / len(data[1])])


def with_l1(loss: str, data: Data, last: float, count: int = 1, l1_ratio: float = 1, job: str = "fit") -> Problem:
    """`count` lambdas that end at the share `last` of the least one that keeps every coefficient at zero."""
    X, y = data
    slopes = X.T @ (y - y.mean()) / len(y)
    sizes = np.linalg.norm(slopes.reshape(-1, GROUP), axis=1) / np.sqrt(GROUP) if job == "groups" else np.abs(slopes)
    return Problem(loss, X, y, list(sizes.max() / l1_ratio * np.geomspace(last, 1, count)[::-1]), l1_ratio, job)


PROBLEMS: dict[str, Callable[[], Problem]] = {
    "least_squares_images": lambda: Problem("squared", *images()),
    "least_squares_flights": lambda: Problem("squared", *flights("carrier", "dest", "hour")),
    "weakly_connected_effects": lambda: Problem("squared", *values(movers(200)), job="absorb"),
    "ridge_correlated": lambda: with_l2("squared", values(correlated(40_000, 300, 0.9))),
    "ridge_outputs": lambda: with_l2("squared", values(correlated(15_000, 400, 0.5), outputs=40)),
    "ridge_categories": lambda: with_l2("squared", values(categories(150_000, 20_000, 500, 12))),
    "lasso_correlated": lambda: with_l1("squared", values(correlated(4000, 1500, 0.8), 60), 3e-3),
    "lasso_text": lambda: with_l1("squared", nouns(50_000), 3e-3),
    "lasso_path_wide": lambda: with_l1("squared", values(correlated(400, 8000, 0.5), 30), 1e-2, 100),
    "elastic_net_cv": lambda: with_l1("squared", values(correlated(5000, 400, 0.7), 40), 1e-3, 100, 0.5, "cv"),
    "group_lasso_path": lambda: with_l1("squared", values(correlated(1000, 2000, 0.5), 100), 2e-2, 50, job="groups"),
    "logistic_images": lambda: with_l2("logistic", shirts()),
    "logistic_tall": lambda: with_l2("logistic", labels(correlated(400_000, 30, 0.5))),
    "logistic_categories": lambda: with_l2("logistic", labels(categories(150_000, 20_000, 500, 12))),
    "logistic_text": lambda: with_l2("logistic", nouns(100_000)),
    "logistic_l1_text": lambda: with_l1("logistic", nouns(50_000), 3e-3),
    "logistic_l1_cv_wide": lambda: with_l1("logistic", labels(correlated(300, 3000, 0.5), 20), 2e-2, 50, job="cv"),
    "softmax_images": lambda: with_l2("softmax", images(), 100),
    "softmax_text": lambda: with_l2("softmax", glosses(50_000)),
    "svm_dense": lambda: with_l2("hinge", labels(correlated(20_000, 100, 0.5) / 10)),
    "svm_text": lambda: with_l2("hinge", nouns(50_000)),
    "poisson_flights": lambda: with_l2("poisson", mapped(flights("carrier", "dest", "month"), lambda y: y.clip(0))),
    "huber_tall": lambda: with_l2("huber", values(correlated(100_000, 50, 0.7), freedom=2)),
    "quantile_tall": lambda: Problem("absolute", *values(correlated(100_000, 30, 0.7), freedom=2)),
    "quantile_categories": lambda: Problem("absolute", *values(categories(50_000, 400, 30), freedom=3)),
}
