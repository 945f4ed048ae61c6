"""Validation, the encoder's flags and export in the `ridgeline` program."""

import csv
import io
import json
import math
import pathlib
import random
import statistics

from program import BUNDLED, case, each_refused, evaluate, fit, main, output, predict, run, table, write


def draws(seed=1):
    return random.Random(seed)


def close(got, want, slack=1e-9):
    return math.isclose(got, want, rel_tol=slack, abs_tol=slack)


@case
def a_holdout_in_time_equals_a_fit_to_the_past_that_is_evaluated_on_the_future():
    r = draws()
    rows = []
    for i in range(200):
        x = r.gauss(i / 40, 1)
        word = r.choice(["red", "blue"] if i < 150 else ["red", "blue", "green"])
        note = f"{word} car {r.choice(['old', 'new'])}"
        rows.append((i // 4, "" if i % 7 == 0 else x, "late" if i > 190 else word, note, x + len(word) + r.gauss(0, 1)))
    header = "day,x,kind,note,y"
    line = "--target y --model lasso --missing flag --text note --time day"
    fit(f"{table('past.csv', header, rows[:148])} {line}")
    want = evaluate(table("future.csv", header, rows[148:]))
    shuffled = sorted(rows, key=lambda row: -row[0])
    got = fit(f"{table('all.csv', header, shuffled)} {line} --holdout 0.25")
    whole = fit(f"all.csv {line}")
    return (
        got["holdout"].keys() == want.keys()
        and all(close(got["holdout"][key], want[key]) for key in ("rows", "mean_squared_error", "gini"))
        and got["coef"] == whole["coef"]
        and "day" not in got["features"]
        and 0 < got["seconds"] < 20
    ), (got["holdout"], want)


@case
def groups_are_left_out_whole():
    r = draws()
    people = [([r.gauss(0, 1) for _ in range(40)], r.gauss(0, 1)) for _ in range(40)]
    rows = [(f"p{g}", *(v + r.gauss(0, 0.01) for v in x), y) for g, (x, y) in enumerate(people) for _ in range(5)]
    line = f"{table('t.csv', 'who,' + ','.join(f'x{j}' for j in range(40)) + ',y', rows)} --target y --holdout 0.25"
    write(
        "t.svm",
        "".join(
            f"{y} qid:{who[1:]} " + " ".join(f"{j + 1}:{v}" for j, v in enumerate(x)) + "\n" for who, *x, y in rows
        ),
    )
    for model in ("ridge", "lasso", "kernel-ridge --lambda cv --length-scale 9"):
        leaky = fit(f"{line} --model {model} --drop who")
        honest = fit(f"{line} --model {model} --group who --folds 4")
        by_qid = fit(f"t.svm --holdout 0.25 --model {model}")
        for got in (honest, by_qid):
            if not (got["holdout"]["r_squared"] < 0.3 < 0.7 < leaky["holdout"]["r_squared"]):
                return False, (model, got["holdout"], leaky["holdout"])
            if got["holdout"]["rows"] != 50 or min(got["curve"]["errors"]) < 10 * min(leaky["curve"]["errors"]):
                return False, (model, got["curve"])
    return True, ""


@case
def each_fold_imputes_from_its_own_training_rows():
    # Three runs in time, of four rows each. With a faint penalty the fit is y = x.
    rows = [(t, 10 * t + d, 10 * t + d) for t in range(3) for d in (-1, 0, 1)]
    rows += [(0, 0, 0), (1, "", 5), (2, "", 20)]
    got = fit(f"{table('t.csv', 't,x,y', rows)} --target y --model lasso --missing impute --time t --folds 2")
    # A gap gets the mean x of the earlier runs, and so is predicted by their mean y: 0, and then 35 / 8.
    return close(got["curve"]["errors"][-1], (5**2 + (20 - 35 / 8) ** 2) / 8, 1e-3), got["curve"]["errors"][-1]


@case
def each_fold_scales_by_its_own_training_rows():
    # With one feature the lasso shrinks the covariance by lambda times the deviation, and both are the past's.
    r = draws()
    rows = [(t, x, x + r.gauss(0, 1)) for t in range(3) for x in (r.gauss(t, 4**t) for _ in range(200))]
    curve = fit(f"{table('t.csv', 't,x,y', rows)} --target y --model lasso --time t --folds 2")["curve"]

    def error(penalty, run):
        xs, ys = zip(*((x, y) for t, x, y in rows if t < run), strict=True)
        mean_x, mean_y, deviation = statistics.fmean(xs), statistics.fmean(ys), statistics.pstdev(xs)
        covariance = statistics.fmean((x - mean_x) * y for x, y in zip(xs, ys, strict=True))
        slope = max(covariance - penalty * deviation, 0) / deviation**2
        return statistics.fmean((y - mean_y - slope * (x - mean_x)) ** 2 for t, x, y in rows if t == run)

    want = [(error(penalty, 1) + error(penalty, 2)) / 2 for penalty in curve["lambdas"]]
    return all(close(a, b, 1e-7) for a, b in zip(curve["errors"], want, strict=True)), (curve["errors"], want)


@case
def a_new_category_is_scored_alike_whichever_is_the_base():
    rows = [(i, "c" if i > 35 else "ab"[i % 3 > 0], i * i % 7, i * i % 7 + 9 * (i % 3 > 0) + i % 2) for i in range(40)]
    line = f"{table('t.csv', 't,kind,x,y', rows)} --target y --model least-squares --holdout 0.25"
    scores = [fit(f"{line} --time t --base kind={base}")["holdout"]["r_squared"] for base in "abc"]
    return (
        close(min(scores), max(scores))
        and "4 of the held-out rows" in run(f"fit {line} --time t").stderr
        and "--random" in run(f"fit {line} --group kind --absorb kind").stderr
    ), scores


@case
def an_undefined_score_names_its_class():
    fit(f"{BUNDLED}/iris.csv --target species --model lda")
    said = output(f"evaluate m.json {BUNDLED}/iris.csv --rows 100")
    return 'no row is of class "virginica"' in said, said


@case
def every_kind_of_model_takes_a_holdout():
    lines = [
        "lung.csv --model cox --target days --event died --strata sex",
        "wine.csv --model ordinal --target rating --group judge",
        "iris.csv --model softmax --target species --positive setosa",
        "births.csv --model logistic --target low --drop grams --smooth age",
        "births.csv --model svm --target low --drop grams",
        "wages.csv --model least-squares --target log_wage --cluster education",
    ]
    got = [fit(f"{BUNDLED}/{line} --holdout 0.3") for line in lines]
    return all(0.05 < one["holdout"]["rows"] / one["rows"] < 0.6 for one in got), got


@case
def features_logarithms_and_flags_are_kept_in_the_model():
    rows = [(i, 2**i, "" if i % 3 == 0 else i % 4, "junk", 3 * i + (5 if i % 3 == 0 else i % 4)) for i in range(30)]
    name = table("t.csv", "id,size,gap,other,y", rows)
    got = fit(f"{name} --target y --model least-squares --features gap --log size --missing flag")
    guesses = predict(table("new.csv", "gap,size", [("", 4), (1, 8)]))
    bad = run(f"predict m.json {table('bad.csv', 'gap,size', [(1, 1), (1, 0)])}")
    return (
        got["features"] == ["log(size)", "gap", "missing(gap)"]
        and all(close(float(guess), want) for guess, want in zip(guesses, (11, 10), strict=True))
        and "line 3" in bad.stderr
        and fit(f"{name} --target y --model least-squares --features id")["features"] == ["id"]
    ), (got, bad.stderr)


@case
def text_is_classified_with_no_other_flag():
    r = draws()
    words = {"spam": "win cash prize now call", "ham": "see you at lunch now call"}
    rows = [(kind, " ".join(r.choices(words[kind].split(), k=5)) + f" w{i}") for i in range(60) for kind in words]
    name = table("t.csv", "kind,message", [*rows, ("ham", "")])
    scores = [
        fit(f"{name} --target kind --text message --holdout 0.25 --model {model}")["holdout"]["roc_auc"]
        for model in ("svm", "multinomial-nb", "logistic")
    ]
    advice = run(f"fit {name} --target kind --model logistic --missing drop").stderr
    return (
        min(scores) > 0.98
        and predict(table("new.csv", "message,n", [("a cash prize", 1), ("lunch?", 2)])) == ["spam", "ham"]
        and '"message" is text' in run("export m.json").stderr
        and "--text message" in advice
    ), (scores, advice)


@case
def deciles_add_up_and_counts_are_ranked_by_their_rates():
    rows = [("a", 0, 0), ("a", 100, 10), ("a", 300, 30), ("b", 1, 1), ("b", 99, 99)]
    name = table("t.csv", "zone,years,claims", rows)
    fit(f"{name} --target claims --model poisson --exposure years")
    got = evaluate(f"{name} --plot p.svg")
    drawn = pathlib.Path("p.svg").read_text()
    return (
        close(got["gini"], 1)
        and all(
            close(one["weight"], 50) and close(one["actual"], want) and close(one["expected"], want, 1e-6)
            for one, want in zip(got["deciles"], [5] * 8 + [50] * 2, strict=True)
        )
        and "Lift" in drawn
        and "Calibration" in drawn
    ), got


@case
def kept_columns_stay_with_their_rows():
    fit(f"{table('t.csv', 'x,y', [(1, 2), (2, 4), (3, 6)])} --target y --model least-squares")
    name = write("new.csv", 'Id,x,note\n007,1,"a, b"\n008,,=1+1\n,,\n009,5,c\n')
    rows = list(csv.reader(io.StringIO(output(f"predict m.json {name} --keep id,note --missing drop"))))
    want = [["Id", "note"], ["007", "a, b"], ["008", "'=1+1"], ["", ""], ["009", "c"]]
    return [row[:2] for row in rows] == want and rows[2][2] == "NA" and close(float(rows[4][2]), 10), rows


@case
def export_replaces_only_its_own_headers():
    fit(f"{BUNDLED}/iris.csv --target species --model lda")
    output("export m.json --name iris -o iris.h")
    output("export m.json --name iris --float -o iris.h")
    model = pathlib.Path("m.json").read_text()
    done = run("export m.json -o m.json")
    return (
        "float out[iris_outputs]" in pathlib.Path("iris.h").read_text()
        and done.returncode == 1
        and json.loads(pathlib.Path("m.json").read_text()) == json.loads(model)
    ), done.stderr


@case
def what_cannot_be_validated_is_refused():
    name = table("t.csv", "g,t,x,y", [("a", 1, i - 2, i * i) for i in range(9)])
    wanted = {
        "--holdout 20": "between 0 and 1",
        "--holdout 0.2 --group g": "two groups",
        "--holdout 0.2 --time t": "same --time",
        "--holdout 0.2 --stream": "--stream",
        "--group g --time t": "only one",
        "--folds 20": "20 folds",
        "--folds 3 --lambda 1": "--lambda cv",
        "--log x": "line 2",
        "--log g": "--log",
        "--features y": "no feature",
    }
    return each_refused(f"fit {name} --target y --model ridge", wanted)


if __name__ == "__main__":
    main()
