"""Runs Ridgeline and its peers on each workload, at equal accuracy, and prints the ratios."""

import argparse
import json
import math
import os
import subprocess
import warnings
from typing import Any

import datasets
from peers import PEERS, Peer

ACCURACY = 1e-6
REPEATS = 3
LONG = 8  # seconds; a fit this long is timed once

# The least objective known. A fit further above it than ACCURACY has no time. Where there is none, the peer has to
# match ours; five epochs reach no optimum, so there ours has to match the peer's.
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
    "sgd_dense": math.inf,
    "sgd_sparse": math.inf,
    "sparse_gp_tuned": math.inf,
    "kernel_ridge_centers": math.inf,
}
# The share by which ours may then be worse, where each side draws its own centres.
CHANCE = {"kernel_ridge_centers": 0.02}


def run_ours(program: str, workload: str, threads: int | None = None) -> dict[str, Any]:
    """The fastest of the program's repetitions."""
    command = [program, f"--benchmark_filter=^{workload}/", "--benchmark_format=json"]
    environment = os.environ | ({"OMP_NUM_THREADS": str(threads)} if threads else {})
    runs = json.loads(subprocess.run(command, check=True, capture_output=True, env=environment).stdout)["benchmarks"]
    return dict(min((run for run in runs if run["run_type"] == "iteration"), key=lambda run: run["real_time"]))


def run_peer(peer: Peer, goal: float) -> tuple[float, float, str] | None:
    """The best time, the objective and the name, at the loosest tolerance that reaches the goal."""
    for tolerance in peer.tolerances:
        first = peer.run(tolerance)
        if first[1] <= goal:
            repeats = 0 if first[0] > LONG else REPEATS - 1 if first[0] > 0.01 else 100
            return (*min([first] + [peer.run(tolerance) for _ in range(repeats)]), peer.name)
    return None


def compare(arguments: argparse.Namespace, workload: str) -> bool:
    """Prints one row, and returns whether Ridgeline reached the goal."""
    ours = run_ours(arguments.program, workload)
    least = OPTIMA.get(workload, ours["objective"])
    goal = least + ACCURACY * abs(least)
    peers = PEERS[workload]() if workload in PEERS and not arguments.alone else []
    theirs = min(filter(None, (run_peer(peer, goal) for peer in peers)), default=None)
    reached = bool(
        ours["objective"] <= (theirs[1] * (1 + CHANCE.get(workload, 0)) if theirs and goal == math.inf else goal)
    )
    row = f"{workload:20}{ours['objective']:16.10g}{ours['megabytes']:6.0f}"
    row += f"{ours['real_time']:10.3g}" if reached else f"{'missed':>10}"
    if arguments.one_thread:
        row += f"{run_ours(arguments.program, workload, 1)['real_time']:10.3g}"
    if theirs:
        row += (
            f"{theirs[0]:10.3g}" + (f"{theirs[0] / ours['real_time']:8.1f}x" if reached else " " * 9) + f"  {theirs[2]}"
        )
    print(row + (f"{'missed':>10}" if peers and not theirs else ""), flush=True)
    if "log_density" in ours:
        print(f"Ridgeline: log density {ours['log_density']:.4f}, coverage {ours['coverage']:.3f}")
    return reached


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the ridgeline_benchmarks executable")
    parser.add_argument("workloads", nargs="*", help="by default, all")
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    parser.add_argument("--one-thread", action="store_true", help="also time Ridgeline on one thread")
    arguments = parser.parse_intermixed_args()
    listed = subprocess.run([arguments.program, "--benchmark_list_tests"], check=True, capture_output=True, text=True)
    known = [line.split("/")[0] for line in listed.stdout.split()]
    if unknown := set(arguments.workloads) - set(known):
        parser.error(f"no workload {unknown.pop()}; there are {', '.join(known)}")
    warnings.simplefilter("ignore")  # a loose tolerance is tried on purpose
    datasets.prepare()
    if not (datasets.FOLDER / "kin40k").exists():
        known.remove("sparse_gp_tuned")
    single = f"{'1 thread':>10}" if arguments.one_thread else ""
    print(f"{'workload':20}{'our objective':>16}{'MB':>6}{'ours, s':>10}{single}{'peer, s':>10}{'ratio':>9}  peer")
    reached = [compare(arguments, workload) for workload in arguments.workloads or known]
    raise SystemExit(0 if all(reached) else 1)


if __name__ == "__main__":
    main()
