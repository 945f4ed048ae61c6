"""Obvious calls of the program, each with the right answer and its source. Run it from the project's root."""

import math
import random

from program import (
    BUNDLED,
    HERE,
    case,
    evaluate,
    fit,
    main,
    near,
    output,
    predict,
    refused,
    refused_or,
    run,
    table,
    write,
)

LS = "--target y --model least-squares"
UNEVEN_COUNTS = list(zip("a" * 8 + "b" * 8, [0, 0, 1, 2, 40, 0, 3, 14, 0, 1, 0, 60, 2, 0, 5, 32], strict=True))


@case
def kernel_ridge_in_raw_units():  # ridge has 0.5 on the same rows
    header, *rows = (BUNDLED / "diabetes.csv").read_text().splitlines(True)
    fit(write("a.csv", header + "".join(rows[:300])) + " --target progression --model kernel-ridge")
    return near(evaluate(write("b.csv", header + "".join(rows[300:])))["r_squared"], 0.5, 0.15)


@case
def process_on_age_and_income():
    draw = random.Random(1)
    rows = [
        (age, draw.uniform(2e4, 9e4), math.sin(age / 10) + draw.gauss(0, 0.05))
        for _ in range(200)
        for age in [draw.uniform(20, 70)]
    ]
    fit(table("a.csv", "age,income,y", rows[:150]) + " --target y --model gaussian-process")
    return near(evaluate(table("b.csv", "age,income,y", rows[150:]))["r_squared"], 1, 0.05)


@case
def lasso_on_a_small_target():
    fit(f"{BUNDLED}/iris.csv --target petal_width --model lasso")
    return near(evaluate(f"{BUNDLED}/iris.csv")["r_squared"], 0.95, 0.03)


@case
def huber_on_a_small_target():  # MASS::rlm
    rows = [(x, 0.9 if x in (17, 20) else 0.01 * x + 0.001 * math.sin(7 * x)) for x in range(1, 21)]
    return near(fit(table("a.csv", "x,y", rows) + " --target y --model huber")["coef"][0], 0.0100289, 1e-3)


@case
def equal_weights_change_no_error():  # R's lm
    rows = [(x + 1, y, 1000) for x, y in enumerate([2.1, 1.2, 3.3, 1.9, 2.4, 2.9])]
    return near(
        fit(table("a.csv", "x,y,population", rows) + f" {LS} --weights population")["standard_errors"][0], 0.17851999
    )


@case
def weights_mean_the_same_with_absorb():
    draw = random.Random(2)
    table(
        "a.csv",
        "x,g,w,y",
        [
            (x, f"g{i % 3}", 4, int(draw.random() < 1 / (1 + math.exp(-x))))
            for i in range(200)
            for x in [draw.uniform(-1, 1)]
        ],
    )
    listed, absorbed = (
        fit(f"a.csv --target y --model logistic --lambda 0 --weights w --errors hc0 {flag} g")["standard_errors"][0]
        for flag in ("--categorical", "--absorb")
    )
    return near(listed, absorbed)


@case
def overdispersed_counts():  # R's quasipoisson
    return near(
        fit(table("a.csv", "g,y", UNEVEN_COUNTS) + " --target y --model poisson")["standard_errors"][0],
        0.92957072,
        1e-4,
    )


@case
def theta_is_estimated():  # MASS::glm.nb, whose theta is 0.25453
    return near(
        fit(table("a.csv", "g,y", UNEVEN_COUNTS) + " --target y --model negative-binomial")["standard_errors"][0],
        1.00442279,
        1e-4,
    )


@case
def logistic_effects_in_a_short_panel():  # the true slope is 1, and plain maximum likelihood tends to 2
    draw = random.Random(3)
    rows = [
        (f"p{i}", x, int(draw.random() < 1 / (1 + math.exp(-a - x))))
        for i in range(3000)
        for a in [draw.uniform(-1, 1)]
        for x in (draw.uniform(-2, 2), draw.uniform(-2, 2))
    ]
    line = table("a.csv", "person,x,y", rows) + " --target y --model logistic --lambda 0 --absorb person"
    return refused_or(lambda: near(fit(line)["coef"][0], 1, 0.15), f"fit {line}", "person")


@case
def two_clusters_prove_little():  # on one degree of freedom, t = 45.6 has p = 0.014
    write("a.csv", "g,x,y\na,1,1\na,2,3\na,3,2\na,4,6\nb,1,2\nb,2,2\nb,3,5\nb,4,7\n")
    return near(fit("a.csv --target y --model poisson --cluster g")["p_values"][0], 0.014, 0.05)


@case
def the_rare_class_is_not_hidden():  # the model finds no default, so an F1 of 0.97 misleads
    fit(
        table("a.csv", "x,y", [(i % 7, "default" if i < 5 else "paid") for i in range(100)])
        + " --target y --model logistic"
    )
    f1 = evaluate("a.csv").get("f1")
    return f1 is None or f1 < 0.6, f1


@case
def renaming_a_category_changes_no_prediction():
    got = []
    for name in ("west", "east"):
        fit(
            table("a.csv", "town,y", [("north", 10), ("south", 20), (name, 100)])
            + " --target y --model ridge --lambda 1 --categorical town"
        )
        got.append(float(predict("a.csv")[2]))
    return near(*got)


@case
def a_numeric_id_is_no_feature():
    lines = (BUNDLED / "iris.csv").read_text().splitlines()
    line = (
        write("a.csv", "".join(f"{i or 'Id'},{row}\n" for i, row in enumerate(lines))) + " --target species --model lda"
    )
    return refused_or(lambda: ("Id" not in fit(line)["features"], "Id"), f"fit {line}", "Id")


@case
def sentences_are_no_categories():
    rows = [(f"call me about order {i % 180} before noon", i % 2) for i in range(200)]
    return refused("fit " + table("a.csv", "message,y", rows) + " --target y --model logistic --lambda 0.01", "message")


@case
def separable_classes_get_a_sane_lambda():
    rows = [(*row.split(",")[:4], int("setosa" in row)) for row in (BUNDLED / "iris.csv").read_text().splitlines()[1:]]
    strength = fit(table("a.csv", "a,b,c,d,y", rows) + " --target y --model logistic --lambda cv --standardize")[
        "lambda"
    ]
    return strength > 1e-9, strength


@case
def worse_than_the_mean_is_no_success():  # R^2 is -9
    done = run(
        f"fit {BUNDLED}/diabetes.csv --target progression --model ridge --lambda 1 "
        "--optimizer sgd --learning-rate 2e-5 -o m.json"
    )
    return (True, 2) if done.returncode == 2 else near(evaluate(f"{BUNDLED}/diabetes.csv")["r_squared"], 0.5, 1)


@case
def the_model_remembers_na():
    fit(write("a.csv", "x,y\n1,10\n2,20\n999,25\n3,30\n4,40\n") + f" {LS} --na 999 --missing impute")
    return near(predict(write("b.csv", "x\n999\n"))[0], 25)


@case
def the_model_remembers_the_decimal_mark():
    fit(write("a.tsv", "x\ty\n1.000\t10\n2.000\t20\n3.000\t30\n") + f" {LS} --decimal ,")
    return near(predict(write("b.tsv", "x\tz\n1.250\ta\n"))[0], 12.5)


@case
def a_sentinel_is_a_number():
    write("a.csv", "x,y\n1.5,3.1\n-200.0,4.0\n2.5,4.9\n-200,1.0\n3.5,7.0\n")
    return near(fit(f"a.csv {LS} --na=-200 --missing drop")["coef"][0], 1.95)


@case
def a_numeric_category_is_a_number():
    fit(write("a.csv", "zone,y\n1,10\n1,11\n2,20\n2,21\n") + f" {LS} --categorical zone --ignore-unseen")
    return near(predict(write("b.csv", "zone\n1.0\n2.0\n"))[1], 20.5)


@case
def a_typo_is_not_imputed_in_prediction():
    fit(write("a.csv", "x,y\n100,1\n,2\n300,3\n800,8\n") + f" {LS} --missing impute")
    return refused("predict m.json " + write("b.csv", "x\n100\n8O0\n300\n"), "8O0")


@case
def predictions_keep_their_rows():
    fit(write("a.csv", "a,b,y\n1,2,3\n2,1,3\n3,4,7\n5,1,6.5\n") + f" {LS}")
    write("b.csv", "a,b\n1,2\n,\n3,4\n")
    return refused_or(lambda: near(len(predict("b.csv")), 3), "predict m.json b.csv", "line 3")


@case
def labels_come_back_as_they_went_in():
    got = []
    for low, high in (("-", "+"), (100000, 3000000)):
        fit(
            table("a.csv", "x,y", [(1, low), (2, low), (3, high), (4, high)])
            + " --target y --model logistic --lambda 0.01"
        )
        got += predict("a.csv")[1:3]
    return got == ["-", "+", "100000", "3000000"], got


@case
def a_label_is_no_terminal_command():
    fit(write("a.csv", "x,y\n1,a\n2,\x1b[2Jb\n3,a\n4,\x1b[2Jb\n") + " --target y --model logistic --lambda 0.01")
    return "\x1b" not in output("evaluate m.json a.csv"), "the confusion matrix"


@case
def output_replaces_only_a_model():
    text = "x,y\n1,2\n2,4\n3,7\n"
    run(f"fit {write('a.csv', text)} {LS} -o {write('b.csv', text)}")
    return open("b.csv").read() == text, open("b.csv").read()[:30]


@case
def a_full_disk_is_an_error():
    with open("/dev/full", "w") as full:
        return refused(f"fit {BUNDLED}/iris.csv --target species --model lda --json", stdout=full)


@case
def effects_in_separate_markets():  # R's lm, on 3 degrees of freedom
    write(
        "a.csv",
        "x,worker,firm,y\n.3,a,p,1.2\n1.1,a,q,2.9\n.9,b,p,1.1\n.2,b,q,.8\n1.7,c,r,5.2\n.4,c,s,3.1\n"
        ".5,d,r,4.4\n.8,d,s,3.6\n.6,a,p,1.3\n1.2,c,r,4.9\n",
    )
    return near(fit(f"a.csv {LS} --absorb worker,firm")["standard_errors"][0], 0.2029764)


@case
def effects_under_uneven_weights():  # R's lm
    return near(
        fit(f"{HERE.parent}/data/cases/uneven_panel.csv {LS} --absorb g,h --weights pop")["coef"][0], 0.19221, 1e-4
    )


@case
def a_zero_count_joins_two_markets():  # R's glm
    write(
        "a.csv",
        "worker,firm,x,y\na,A,1,2\na,A,2,4\nb,A,1,1\nb,A,3,5\nm,A,2,3\nm,A,1,2\nm,B,2,0\nc,B,1,3\nc,B,2,4\nd,B,3,7\nd,B,1,2\n",
    )
    return near(fit("a.csv --target y --model poisson --absorb worker,firm")["coef"][0], 0.6220, 1e-3)


@case
def one_level_in_3000_has_no_counts():
    draw = random.Random(4)
    rows = [
        (f"g{i % 3000}", f"h{draw.randrange(300)}", draw.random(), 0 if i % 3000 == 7 else draw.randint(1, 5))
        for i in range(30000)
    ]
    done = run("fit " + table("a.csv", "g,h,x,y", rows) + " --target y --model poisson")
    return "g7" in done.stderr, done.stderr.strip()[-150:]


@case
def an_empty_cell_of_an_interaction():  # R's lm
    write("a.csv", "a,b,y\nu,p,1\nu,p,2\nu,q,3\nu,q,5\nv,q,6\nv,q,9\n")
    return near(fit(f"a.csv {LS} --interaction a:b")["standard_errors"][0], 1.5275252)


@case
def no_exposure_and_no_count():  # R's glm without that row
    return near(
        fit(write("a.csv", "x,t,y\n1,1,1\n2,.5,2\n3,0,0\n4,1,5\n") + " --target y --model poisson --exposure t")[
            "coef"
        ][0],
        0.40741,
        1e-4,
    )


@case
def a_huge_index_in_three_lines():
    done = run(
        "fit " + write("a.svm", "1 1:1 100000000:2\n0 1:2\n1 2:1\n") + " --model logistic --lambda 0.01", seconds=3
    )
    return (
        done.returncode == 0 or done.returncode == 1 and "100000000" in done.stderr,
        f"exit {done.returncode}: {done.stderr.strip()[-100:]}",
    )


@case
def a_class_for_every_other_row():
    return refused(
        "fit " + table("a.csv", "x,y", [(i % 97, i // 2) for i in range(200000)]) + " --target y --model softmax",
        "classes",
        seconds=3,
    )


if __name__ == "__main__":
    main()
