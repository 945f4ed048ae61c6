"""Runs Ridgeline and its peers on each workload, at equal accuracy, and prints the ratios."""

import argparse
import json
import math
import subprocess
import time
import warnings
from typing import Any

import datasets
from peers import PEERS, Peer

ACCURACY = 1e-6
REPEATS = 3
LONG = 20  # seconds; a fit this long is timed once

# The least objective known for each workload. A fit further above it than ACCURACY has no time.
OPTIMA = {
    "least_squares": 112448.554166,
    "ridge": 112542.434004,
    "lasso_tall": 0.987383638205,
    "lasso_wide": 0.00177913266286,
    "lasso_wide_path": 0.00177913266286,
    "lasso_sparse": 0.0441482713027,
    "lasso_sparse_path": 0.0441482713027,
    "logistic_dense": 0.175310357091,
    "logistic_sparse": 0.13979715272,
    "logistic_l1_sparse": 0.244046437133,
    "softmax_dense": 0.379477078445,
    "svm_sparse": 0.183593265097,
    "sgd_dense": math.inf,  # five epochs reach no optimum: ours must be no worse than the peer's
    "sgd_sparse": math.inf,
    "kernel_ridge": 1.43130632722,  # these two are no minima, but values on which both sides agree
    "gp_gradient": 8452.69964601,
}


def run_ours(program: str, workload: str) -> dict[str, Any]:
    """The fastest of the program's repetitions."""
    command = [program, f"--benchmark_filter=^{workload}/", "--benchmark_format=json"]
    runs = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["benchmarks"]
    return dict(min((run for run in runs if run["run_type"] == "iteration"), key=lambda run: run["real_time"]))


def timed(peer: Peer, tolerance: float) -> tuple[float, float]:
    start = time.perf_counter()
    model = peer.fit(tolerance)
    return time.perf_counter() - start, peer.objective(model)


def run_peer(peer: Peer, goal: float) -> tuple[float, float] | None:
    """The best time, and the objective, at the loosest tolerance that reaches the goal."""
    for tolerance in peer.tolerances:
        first = timed(peer, tolerance)
        if first[1] <= goal:
            return min([first] + [timed(peer, tolerance) for _ in range(REPEATS - 1 if first[0] < LONG else 0)])
    return None


def compare(program: str, workload: str) -> bool:
    """Prints one row, and returns whether Ridgeline reached the goal."""
    ours = run_ours(program, workload)
    goal = OPTIMA[workload] * (1 + ACCURACY)
    peer = PEERS[workload]() if workload in PEERS else None
    theirs = run_peer(peer, goal) if peer else None
    reached = bool(ours["objective"] <= (theirs[1] if theirs and goal == math.inf else goal))
    row = f"{workload:20}{ours['objective']:16.10g}{ours['megabytes']:6.0f}"
    row += f"{ours['real_time']:9.3f}" if reached else f"{'missed':>9}"
    if peer:
        row += f"{theirs[0]:9.3f}" if theirs else f"{'missed':>9}"
        row += f"{theirs[0] / ours['real_time']:7.1f}x" if theirs and reached else " " * 8
        row += f"  {peer.name}"
    print(row, flush=True)
    return reached


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the ridgeline_benchmarks executable")
    parser.add_argument("workloads", nargs="*", choices=list(OPTIMA), help="by default, all")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # a loose tolerance is tried on purpose
    datasets.prepare()
    print(f"{'workload':20}{'our objective':>16}{'MB':>6}{'ours, s':>9}{'peer, s':>9}{'ratio':>8}  peer")
    reached = [compare(arguments.program, workload) for workload in arguments.workloads or OPTIMA]
    raise SystemExit(0 if all(reached) else 1)


if __name__ == "__main__":
    main()
