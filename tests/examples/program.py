"""What the cases for the `ridgeline` program share. A case returns whether it holds, and what it saw."""

import json
import os
import pathlib
import resource
import shlex
import subprocess
import sys
import tempfile

HERE = pathlib.Path(__file__).resolve().parent
PROGRAM = pathlib.Path(os.environ.get("RIDGELINE", "build/native/examples/ridgeline")).resolve()
BUNDLED = pathlib.Path("examples/data").resolve()
CASES = []


def case(check):
    CASES.append(check)
    return check


def write(name, text):
    pathlib.Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def table(name, header, rows):
    return write(name, header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows))


def run(line, stdout=subprocess.PIPE, seconds=20):
    """The program on one thread, within 4 GB and some CPU seconds."""

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (4 << 30,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (seconds,) * 2)

    return subprocess.run(
        [PROGRAM, *shlex.split(line)],
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        preexec_fn=limit,
        env={**os.environ, "OMP_NUM_THREADS": "1"},
    )


def output(line, **options):
    done = run(line, **options)
    if done.returncode:
        raise RuntimeError(f"exit {done.returncode}: {done.stderr.strip()[-200:]}")
    return done.stdout


def fit(line, **options):
    """Saves the model as m.json."""
    return json.loads(output(f"fit {line} --json -o m.json", **options))


def evaluate(line):
    return json.loads(output(f"evaluate m.json {line} --json"))


def predict(line):
    return [row.split(",")[0] for row in output(f"predict m.json {line}").splitlines()[1:]]


def near(got, want, slack=1e-5):
    return abs(float(got) - want) <= slack * abs(want), got


def refused(line, *words, **options):
    """Whether the program exits with 1 and a message that has all these words."""
    done = run(line, **options)
    return done.returncode == 1 and all(
        word in done.stderr for word in words
    ), f"exit {done.returncode}: {done.stderr.strip()[-200:]}"


def each_refused(line, wanted):
    """Whether the line is refused with each of the flags in `wanted`, by a message that has their words."""
    verdicts = {flags: refused(f"{line} {flags}", words) for flags, words in wanted.items()}
    wrong = {flags: said for flags, (holds, said) in verdicts.items() if not holds}
    return not wrong, wrong


def refused_or(check, line, *words):
    """Either answer is right: a refusal that names the cause, or a result that passes `check`."""
    verdict = refused(line, *words)
    return verdict if verdict[0] else check()


def main():
    wrong = []
    chosen = [check for check in CASES if check.__name__ in sys.argv[1:] or len(sys.argv) == 1]
    for check in chosen:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            try:
                holds, got = check()
            except (RuntimeError, KeyError, IndexError, ValueError, StopIteration) as error:
                holds, got = False, repr(error)
        print("ok   " if holds else "WRONG", f"{check.__name__}: {got}"[:220], flush=True)
        wrong += [] if holds else [check.__name__]
    print(f"{len(wrong)} of {len(chosen)} wrong", *wrong)
    sys.exit(bool(wrong))
