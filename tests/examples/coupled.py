"""Times to an event, ordered classes and probit regression in the `ridgeline` program."""

import csv
import io
import json
import math
import pathlib

from program import BUNDLED, HERE, case, each_refused, evaluate, fit, main, output, run, table

TABLES = HERE.parent / "data/tables"
ANSWERS = json.loads((HERE.parent / "data/coupled_reference.json").read_text())
LUNG = f"{BUNDLED}/lung.csv --model cox --target days --event died"


def agree(got, want, slack=1e-6):
    return all(math.isclose(float(a), b, rel_tol=slack) for a, b in zip(got, want, strict=True))


def predictions(line):
    return list(csv.DictReader(io.StringIO(output(f"predict m.json {line}"))))


@case
def a_cox_model_equals_rs_from_the_fit_to_its_curves():
    got = fit(f"{LUNG} --drop clinic --errors robust")
    want = ANSWERS["lung"]
    order = [0, 2, 3, 1]
    rows = predictions(f"{BUNDLED}/lung.csv --times 100,365,2000")[:3]
    return (
        agree([got[key][j] for key in ("coef", "standard_errors") for j in order], want["coef"] + want["robust"])
        and agree([got["proportional_hazards"][j]["statistic"] for j in [*order, 4]], want["trends"])
        and agree([row[f"survival({time})"] for row in rows for time in (100, 365, 2000)], want["survival"])
        and agree([row["median_time"] for row in rows], want["median"])
        and agree([got["concordance"], evaluate(f"{BUNDLED}/lung.csv")["concordance"]], [want["concordance"]] * 2)
        and "intercept" not in got
    ), got


@case
def events_may_be_named_and_rows_may_enter_late():
    livers = fit(f"{TABLES}/pbc.csv --model cox --target time --event status=2 --categorical stage")
    ranked = evaluate(f"{TABLES}/pbc.csv")["concordance"]
    hearts = fit(f"{TABLES}/heart.csv --model cox --target stop --entry start --event event --cluster id")
    return (
        agree([*livers["coef"], ranked], [*ANSWERS["pbc"]["coef"], ANSWERS["pbc"]["concordance"]])
        and agree([livers["proportional_hazards"][5]["statistic"]], [ANSWERS["stages"]])
        and agree(hearts["standard_errors"], ANSWERS["heart"]["robust"])
    ), hearts


@case
def strata_are_found_by_name_and_drawn():
    fit(f"{LUNG} --strata sex --drop clinic --plot p.svg")
    rows = [(60, sex, 1, 0) for sex in ("male", "female")]
    both = predictions(table("t.csv", "age,sex,ecog,weight_loss", rows))
    one = predictions(table("t.csv", "age,sex,ecog,weight_loss", rows[:1]))
    drawn = pathlib.Path("p.svg").read_text()
    return float(both[0]["median_time"]) < float(both[1]["median_time"]) and one[0] == both[
        0
    ] and "sex=female" in drawn, both


@case
def ordered_classes_equal_clms_with_and_without_a_penalty():
    line = f"{TABLES}/housing.csv --model ordinal --target Sat --order Low,Medium,High --weights Freq"
    got = fit(line)
    rows = predictions(f"{TABLES}/housing.csv --probabilities")
    want = ANSWERS["housing"]
    faint = fit(f"{BUNDLED}/wine.csv --model ordinal --target rating --lambda 1e-9 --standardize")
    plain = fit(f"{BUNDLED}/wine.csv --model ordinal --target rating")
    return (
        agree(got["thresholds"] + got["coef"], want["coef"])
        and agree(got["threshold_standard_errors"] + got["standard_errors"], want["classical"])
        and agree([rows[i][f"p({name})"] for name in got["classes"] for i in (0, 39)], want["probabilities"])
        and agree(
            [faint["thresholds"][-1] - faint["thresholds"][0], faint["coef"][-1]],
            [plain["thresholds"][-1] - plain["thresholds"][0], plain["coef"][-1]],
            1e-4,
        )
    ), got


@case
def probit_equals_glms():
    got = fit(f"{BUNDLED}/births.csv --model probit --target low --drop smokes,visits,grams")
    chances = [row["p(1)"] for row in predictions(f"{BUNDLED}/births.csv --probabilities --intervals")[:5]]
    return agree(
        [got["intercept"], *got["coef"], *chances], ANSWERS["probit"]["coef"] + ANSWERS["probit"]["fitted"]
    ), got


@case
def each_takes_a_penalty_curves_and_random_effects():
    lines = {
        f"{LUNG} --categorical clinic": "--smooth age --random clinic",
        f"{BUNDLED}/wine.csv --model ordinal --target rating --categorical judge": "--random judge",
        f"{BUNDLED}/births.csv --model probit --target low --drop grams": "--smooth age --random race",
    }
    for line, effects in lines.items():
        for flags in ("--l1-ratio 1", effects):
            got = fit(f"{line} {flags} --plot p.svg")
            if (
                got["status"] != "converged"
                or not evaluate(line.split()[0])
                or ("lambda" not in got and not got["random"])
            ):
                return False, got
    return True, ""


@case
def what_cannot_be_fitted_is_refused_by_name():
    rows = [
        (5, 0, "no", 1, "low", 3),
        (7, 0, "yes", 2, "high", 1),
        (4, 6, "yes", 2, "low", 2),
        (9, 0, "no", 1, "high", 7),
    ]
    name = table("t.csv", "days,start,died,status,grade,x", rows)
    cox = "--model cox --target days --drop start,died,status,grade"
    wanted = {
        cox: "needs --event",
        f"{cox} --event status": "--event COLUMN=2",
        f"{cox} --event status=3": "no events",
        f"{cox} --event grade": "grade=low",
        f"{cox} --event died --entry start": "line 4 is 4, which is not after its entry",
        f"{cox} --event died --stream": "--stream",
        "--model ordinal --target grade": "--order",
        "--model ordinal --target grade --order low,middle,high": '"middle" has no rows',
        "--model logistic --target grade --event died": "--event",
    }
    return each_refused(f"fit {name}", wanted)


@case
def a_column_that_orders_the_events_is_named():
    name = table("t.csv", "days,died,x,marker", [(i + 1, int(i % 4 > 0), i * i % 7, 100 - i // 2) for i in range(40)])
    done = run(f"fit {name} --model cox --target days --event died --json")
    return done.returncode == 2 and json.loads(done.stdout)[
        "status"
    ] == "separable" and '"marker"' in done.stderr and '"x"' not in done.stderr, done.stderr


if __name__ == "__main__":
    main()
