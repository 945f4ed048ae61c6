"""The benchmark data, built once from Debian's packages into raw files that both sides read."""

import gzip
import os
import sys
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.datasets import dump_svmlight_file
from sklearn.feature_extraction.text import TfidfVectorizer

Array = NDArray[np.float64]

FOLDER = Path(__file__).resolve().parents[1] / "build" / "data"
FASHION = Path("/usr/share/datasets/fashion-mnist")
WORDNET = Path("/usr/share/wordnet")
PIXELS = 784


def _idx(name: str, header_bytes: int) -> Array:
    return np.frombuffer(gzip.decompress((FASHION / name).read_bytes()), np.uint8, offset=header_bytes).astype(float)


def prepare() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    if "KIN40K" in os.environ:
        np.loadtxt(os.environ["KIN40K"], delimiter=",").tofile(FOLDER / "kin40k")
    (_idx("t10k-images-idx3-ubyte.gz", 16) / 255).tofile(FOLDER / "test_images")
    _idx("t10k-labels-idx1-ubyte.gz", 8).tofile(FOLDER / "test_labels")
    if (FOLDER / "glosses.libsvm").exists():
        return
    (_idx("train-images-idx3-ubyte.gz", 16) / 255).tofile(FOLDER / "images")
    _idx("train-labels-idx1-ubyte.gz", 8).tofile(FOLDER / "image_labels")
    (_idx("t10k-images-idx3-ubyte.gz", 16)[:PIXELS] / 255).tofile(FOLDER / "test_image")

    entries = [
        (part, line.split("|", 1)[1])
        for part in ("adj", "adv", "noun", "verb")
        for line in (WORDNET / f"data.{part}").read_text("latin-1").splitlines()
        if "|" in line and not line.startswith(" ")
    ]
    X = TfidfVectorizer(ngram_range=(1, 2)).fit_transform(gloss for _, gloss in entries).sorted_indices()
    X.indptr.astype(np.int32).tofile(FOLDER / "gloss_starts")
    X.indices.astype(np.int32).tofile(FOLDER / "gloss_columns")
    X.data.tofile(FOLDER / "gloss_values")
    np.array([part == "noun" for part, _ in entries], float).tofile(FOLDER / "is_noun")

    header = ",".join(f"pixel{j}" for j in range(PIXELS))
    np.savetxt(FOLDER / "images.csv", images()[0][:20_000], "%.6g", ",", header=header, comments="")
    dump_svmlight_file(*glosses(), str(FOLDER / "glosses.libsvm"), zero_based=False)


def prepare_tables() -> None:
    """Tall CSV files of 16 correlated features, a noisy target `y`, and a `label` drawn from a logistic model."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(0)
    slopes = random.normal(size=16) / 4
    header = ",".join([*(f"x{j}" for j in range(16)), "y", "label"]) + "\n"
    small, large = FOLDER / "table-2000000.csv", FOLDER / "table-20000000.csv"
    if large.exists():
        return
    X = random.normal(size=(2_000_000, 16)) + random.normal(size=(2_000_000, 1))
    noise = random.logistic(size=len(X))
    table = np.column_stack([X, X @ slopes + noise, X @ slopes + noise > 0])
    np.savetxt(small, table, "%.6g", ",", header=header.strip(), comments="")
    rows = small.read_bytes()[len(header) :]
    with large.open("wb") as file:
        file.writelines([header.encode(), *[rows] * 10])


@cache
def images() -> tuple[Array, Array]:
    return np.fromfile(FOLDER / "images").reshape(-1, PIXELS), np.fromfile(FOLDER / "image_labels")


@cache
def glosses() -> tuple[csr_matrix, Array]:
    columns, starts = (np.fromfile(FOLDER / name, np.int32) for name in ("gloss_columns", "gloss_starts"))
    return csr_matrix((np.fromfile(FOLDER / "gloss_values"), columns, starts)), np.fromfile(FOLDER / "is_noun")


def runs(rows: int, cols: int, first: int) -> tuple[Array, Array]:
    """Runs of adjacent pixels, and the pixel after each."""
    table = images()[0].ravel()[first : first + rows * (cols + 1)].reshape(rows, cols + 1)
    return table[:, :cols].copy(), table[:, cols].copy()


if __name__ == "__main__":
    (prepare_tables if sys.argv[1:] == ["tables"] else prepare)()
