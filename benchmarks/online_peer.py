"""Vowpal Wabbit on the job of examples/online_spam.cpp: python online_peer.py FILE"""

import math
import re
import sys
import time
from pathlib import Path

import vowpalwabbit


def main() -> None:
    rows = [line.split("\t", 1) for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()]
    signs = [1 if label == "spam" else -1 for label, _ in rows]
    words = [" ".join(re.findall(r"[^\W_]+", text.lower())) for _, text in rows]
    lines = [f"{sign} | {text}" for sign, text in zip(signs, words, strict=True)]
    learner = vowpalwabbit.Workspace("--loss_function logistic -b 18 --quiet")
    mistakes, loss = 0, 0.0
    start = time.perf_counter()
    for sign, line in zip(signs, lines, strict=True):
        score = learner.predict(line)
        mistakes += (score > 0) != (sign > 0)
        loss += math.log1p(math.exp(-sign * score))
        learner.learn(line)
    seconds = time.perf_counter() - start
    print(f"{mistakes} mistakes in {len(rows)} messages, log loss {loss / len(rows):.4f}, {1e3 * seconds:.1f} ms")


if __name__ == "__main__":
    main()
