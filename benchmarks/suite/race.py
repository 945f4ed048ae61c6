"""Times Ridgeline and every peer on each problem, at equal accuracy; docs/performance.md has the method."""

import argparse
import multiprocessing
import resource
import statistics
import subprocess
import warnings
from dataclasses import dataclass
from pathlib import Path

import matplotlib.pyplot as plt
from catalog import PROBLEMS
from rivals import Rival, rivals
from statement import Fit, Problem, objective, run_program

ACCURACY = 1e-6
NEAR = 1e-4  # for a peer that penalizes its intercept, if no other one reaches the accuracy
BUDGET = 15  # seconds for one fit of a peer
REPEATS = 3
CHART = Path(__file__).resolve().parents[2] / "docs" / "performance.svg"


@dataclass(frozen=True, order=True)
class Trial:
    seconds: float
    objective: float
    peer: str


def limited(rival: Rival, tolerance: float, seconds: float) -> Fit | None:
    """Runs it in a process of its own, which ends without a result after about that long."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def run() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (int(seconds) + 5,) * 2)  # starting R takes some of that
        try:
            sender.send(rival.run(tolerance))
        except subprocess.CalledProcessError as error:
            if error.returncode > 0:  # and not the signal for its time
                raise

    process = multiprocessing.get_context("fork").Process(target=run)
    process.start()
    sender.close()
    try:
        fit: Fit = receiver.recv()
        return fit
    except EOFError:
        process.join()
        if process.exitcode == 1:
            raise SystemExit(f"{rival.name} has failed") from None
        return None
    finally:
        process.join()


def fastest(problem: Problem, peers: list[Rival], goal: float) -> Trial | None:
    """Each peer runs at its loosest tolerance that reaches the goal, unless it is slower than another before that."""
    trials: list[Trial] = []
    for rival in peers:
        for tolerance in rival.tolerances:
            budget = min((trial.seconds for trial in trials), default=BUDGET)
            fit = limited(rival, tolerance, budget)
            if not fit or fit.seconds > 1.5 * budget:
                break
            if (value := objective(problem, fit.parameters)) <= goal:
                again = [limited(rival, tolerance, budget) for _ in range(REPEATS - 1 if fit.seconds < 3 else 0)]
                trials.append(Trial(min(each.seconds for each in [fit, *again] if each), value, rival.name))
                break
    return min(trials, default=None)


def race(program: str, name: str) -> float | None:
    """Prints the problem's row, and returns its ratio if a peer finished."""
    problem = PROBLEMS[name]()
    ours = min((run_program([program], problem) for _ in range(REPEATS)), key=lambda fit: fit.seconds)
    value = objective(problem, ours.parameters)
    peers = list(rivals(problem))
    best = fastest(problem, peers, value * (1 + ACCURACY)) or fastest(
        problem, [rival for rival in peers if rival.penalizes_intercept], value * (1 + NEAR)
    )
    if best and value > best.objective * (1 + ACCURACY):
        raise SystemExit(f"{name}: Ridgeline's objective is {value}, and that of {best.peer} {best.objective}")
    rows, features = problem.X.shape
    theirs = f"{best.seconds:.3f} | {best.seconds / ours.seconds:.1f} | {best.peer}" if best else "| | none finishes"
    print(f"| {name} | {rows:,} x {features:,} | {ours.seconds:.3f} | {theirs} |", flush=True)
    return best.seconds / ours.seconds if best else None


def draw(ratios: dict[str, float]) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "ridgeline", "font.size": 9})
    figure, axes = plt.subplots(figsize=(7, 5.5), layout="constrained")
    names = sorted(ratios, key=ratios.__getitem__)
    bars = axes.barh(names, [ratios[name] for name in names], color="#9ecae1", log=True)
    axes.bar_label(bars, fmt="%.1f", padding=3)
    axes.axvline(1, color="grey", linewidth=0.8)
    ticks = [tick for tick in (1, 2, 5, 10, 20, 50, 100, 200, 500) if tick < 2 * max(ratios.values())]
    axes.set_xticks(ticks, list(map(str, ticks)))
    axes.set(xlim=(min(0.7, 0.9 * min(ratios.values())), None), xlabel="The fastest peer's time over Ridgeline's")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(CHART, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the ridgeline_suite executable")
    parser.add_argument("problems", nargs="*", help="by default, all")
    parser.add_argument("--chart", action="store_true", help="redraw docs/performance.svg")
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.problems) - set(PROBLEMS):
        parser.error(f"no problem {unknown.pop()}; there are {', '.join(PROBLEMS)}")
    warnings.simplefilter("ignore")  # a loose tolerance is tried on purpose
    print("| Problem | X | Ridgeline | Peer | Ratio | Which peer |\n|---|---|---|---|---|---|")
    ratios = {name: ratio for name in arguments.problems or PROBLEMS if (ratio := race(arguments.program, name))}
    if ratios:
        median, worst = statistics.median(ratios.values()), min(ratios.values())
        print(f"\nOver the {len(ratios)} that a peer finishes, the median is {median:.1f} and the worst {worst:.1f}.")
    if ratios and arguments.chart:
        draw(ratios)


if __name__ == "__main__":
    main()
