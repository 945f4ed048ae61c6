"""What the program writes, how it ends, and its limits."""

import json
import os
import pathlib
import signal
import subprocess

from program import PROGRAM, case, fit, main, near, output, predict, refused, run, table, write

LINE = "a.csv --target y --model least-squares"


def data():
    return write("a.csv", "x,y\n1,1\n2,3\n3,5.5\n")


@case
def outputs_are_checked_before_the_file_is_read():
    write("package.json", '{"name": "ridgeline"}')
    write("notes.svg", "not a picture")
    pathlib.Path(write("kept.json", "")).chmod(0o444)
    flags = {
        "-o package.json": "not a model file",
        "--plot notes.svg": "not a picture",
        "-o absent/m.json": "folder does not exist",
        "--plot absent/p.svg": "folder does not exist",
        "-o kept.json": "read-only",
        "-o .": "is a folder",
        "-o p.svg --plot ./p.svg": "a file of its own",
    }
    verdicts = [refused(f"fit {LINE} {flag}", cause) for flag, cause in flags.items()]
    return all(holds for holds, _ in verdicts), verdicts


@case
def standard_output_is_written_to():
    data()
    for name in ("/dev/stdout", "/dev/fd/1", "-"):
        log = pathlib.Path(write("log", "earlier\n"))
        with log.open("a") as appended:
            output(f"fit {LINE} -o {name}", stdout=appended)
        first, model = log.read_text().splitlines()
        if first != "earlier" or json.loads(model)["format"] != "ridgeline":
            return False, name
    return "converged" in output(f"fit {LINE} -o /dev/null"), "/dev/null"


@case
def lost_output_is_a_failure():
    data()
    fit(LINE)
    lines = [f"fit {LINE}", f"fit {LINE} --json", f"fit {LINE} -o -", f"fit {LINE} -o /dev/stdout", "--help"]
    with open("/dev/full", "w") as full:
        codes = [
            run(line, stdout=full).returncode for line in [*lines, "predict m.json a.csv", "evaluate m.json a.csv"]
        ]
    return set(codes) == {1}, codes


@case
def ctrl_c_ends_it_by_the_signal():
    os.mkfifo("a.csv")
    child = subprocess.Popen(
        [PROGRAM, "fit", *LINE.split()],
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with open("a.csv", "w"):
        child.send_signal(signal.SIGINT)
        return child.wait(20) == -signal.SIGINT, child.returncode


@case
def no_label_reaches_the_terminal_as_a_command():
    bad = "\x1b]0;title\x07\x1b[2J\u009b2J"
    rows = [(i % 7, f"{bad}k{i % 2}", f"{bad}{'ab'[i % 3 % 2]}") for i in range(30)]
    table("a.csv", f"{bad}x,kind,y", rows)
    table("b.csv", f"{bad}x,kind,y", [(1, f"{bad}new", f"{bad}c")])
    lines = [
        f"fit a.csv --target y --model {model}"
        for model in ("softmax --json", "lda -o -", "ridge", "logistic --lambda 1 -o m.json", "logistic")
    ]
    lines += [
        f"{command} m.json {name}"
        for command in ("predict --probabilities", "evaluate", "evaluate --json")
        for name in ("a.csv", "b.csv")
    ]
    said = "".join(done.stdout + done.stderr for done in map(run, lines))
    classes = fit("a.csv --target y --model lda")["classes"]
    return "title" in said and not set(said) & set("\x1b\x07\u009b") and classes == [f"{bad}a", f"{bad}b"], said


@case
def an_index_that_is_only_named_costs_nothing():
    write("a.svm", "1 1:1 2000000000:1\n3 2:1\n5 2000000000:2\n")
    write("b.svm", "1 1:1 3:1\n3 2:1\n5 3:2\n")
    want = fit("b.svm --model ridge --lambda 0.5")["coef"]
    for way in ("", "--stream"):
        got = fit(f"a.svm --model ridge --lambda 0.5 {way}", seconds=2)
        if got["features"] != ["1", "2", "2000000000"] or not near(got["coef"][2], want[2])[0]:
            return False, got
    return near(predict(write("c.svm", "0 77:5 2000000000:1\n"))[0], got["intercept"] + want[2])


@case
def too_many_classes_are_refused_at_once():
    table("a.csv", "x,y", [(i % 97, f"c{i % 10001}") for i in range(40004)])
    verdicts = [
        refused(f"fit a.csv --target y --model softmax {way}", "classes", "10000", seconds=3)
        for way in ("", "--stream")
    ]
    table("b.csv", "x,y", [(i % 97, f"c{i % 9000}") for i in range(90000)])
    for model in ("softmax", "lda", "multinomial-nb"):
        verdicts.append(refused(f"fit b.csv --target y --model {model}", "rows by classes", "GB", seconds=3))
    return all(holds for holds, _ in verdicts), verdicts


if __name__ == "__main__":
    main()
