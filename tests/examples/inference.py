"""Tests, intervals, instruments and the kinds of error in the `ridgeline` program."""

import csv
import datetime
import io
import json
import math

from program import BUNDLED, HERE, case, each_refused, fit, main, output, run, table

TABLES = HERE.parent / "data/tables"
ANSWERS = json.loads((HERE.parent / "data/inference_reference.json").read_text())


def agree(got, want):
    return all(math.isclose(a, b, rel_tol=1e-6) for a, b in zip(got, want, strict=True))


@case
def a_logistic_table_and_its_predictions_equal_rs():
    got = fit(f"{BUNDLED}/births.csv --target low --drop smokes,visits,grams --model logistic --marginal-effects")
    want = ANSWERS["logistic"]
    rows = list(
        csv.DictReader(io.StringIO(output(f"predict m.json {BUNDLED}/births.csv --intervals --level 0.9 --residuals")))
    )
    columns = {
        "lower": "lower",
        "upper": "upper",
        "residual": "residuals",
        "leverage": "leverage",
        "cooks_distance": "cooks",
    }
    (test,) = got["tests"]
    return (
        agree(
            [got["log_likelihood"], got["aic"], test["statistic"], test["p_value"]],
            [want["log_likelihood"], want["aic"], *want["race"]],
        )
        and (test["name"], test["freedom"]) == ("race", 2)
        and agree(
            got["marginal_effects"] + got["marginal_effect_errors"],
            want["effects"]["estimates"] + want["effects"]["errors"],
        )
        and agree(got["ratios"], map(math.exp, got["coef"]))
        and all(agree([float(row[ours]) for row in rows[:5]], want[theirs][:5]) for ours, theirs in columns.items())
    ), got


@case
def two_way_clusters_equal_sandwichs():
    got = fit(
        f"{TABLES}/fatalities.csv --target fatal --model poisson --exposure people "
        "--drop spirits,income,drinkage --cluster state,year"
    )
    return agree(
        [got["intercept_standard_error"], *got["standard_errors"]], ANSWERS["roads"]["poisson"]["two_way"]
    ), got


@case
def newey_west_follows_the_dates_and_not_the_file():
    rows = list(csv.reader((TABLES / "frozen_juice.csv").read_text().splitlines()))[1:]
    dated = [
        (*row, (datetime.date(1990, 1, 1) + datetime.timedelta(i)).strftime("%d %b %Y")) for i, row in enumerate(rows)
    ]
    flags = "--target price --model least-squares --errors newey-west --lags 14"
    fits = [
        fit(f"{TABLES}/frozen_juice.csv {flags}"),
        fit(f"{table('t.csv', 'price,frost,day', sorted(dated))} {flags} --time day"),
    ]
    return all(
        agree([got["intercept_standard_error"], *got["standard_errors"]], ANSWERS["juice"]) for got in fits
    ), fits


@case
def instruments_equal_ivregs():
    got = fit(
        f"{BUNDLED}/wages.csv --target log_wage --model least-squares --drop husband "
        "--endogenous education --instruments mother,father"
    )
    want = ANSWERS["instruments"]["one"]
    return (
        got["features"] == ["education", "experience", "city=yes"]
        and agree(got["coef"] + got["standard_errors"], want["coef"][1:] + want["classical"][1:])
        and agree(
            [got["first_stage_f"], got["overidentification"]["statistic"]], [want["first_stage"], want["sargan"][0]]
        )
        and not got["weak_instruments"]
    ), got


@case
def quantiles_and_classes_have_errors():
    upper = fit(f"{TABLES}/engel.csv --target foodexp --model quantile --quantile 0.9")
    classes = fit(f"{TABLES}/housing.csv --target Sat --model softmax --lambda 0 --weights Freq --drop Type")
    errors = [one for k in (1, 2) for one in (classes["intercept_standard_error"][k], *classes["standard_errors"][k])]
    return agree(upper["standard_errors"], ANSWERS["quantile"]["upper"]["errors"][1:]) and agree(
        errors, ANSWERS["softmax"]["errors"]
    ), classes


@case
def an_empty_cell_of_an_interaction_leaves_the_rest_of_the_table():
    cells = [(a, b) for a in "pqr" for b in "uv" if (a, b) != ("p", "u")]
    name = table("t.csv", "y,a,b,x,twice", [(i * i % 11, *cells[i % 5], i % 7, i % 7 * 2) for i in range(60)])
    got = fit(f"{name} --target y --model least-squares --interaction a:b")
    return "twice" in got["left_out"] and len(got["features"]) == len(got["standard_errors"]) == 5, got


@case
def a_product_has_the_role_of_its_columns():
    flags = "--target log_wage --model least-squares --drop husband,father,city"
    rows = list(csv.DictReader(io.StringIO((BUNDLED / "wages.csv").read_text())))
    header = "log_wage,education,experience,mother"
    by_hand = table(
        "t.csv",
        header + ",a,b",
        [
            [*(r[c] for c in header.split(",")), *(int(r[c]) * int(r["experience"]) for c in ("education", "mother"))]
            for r in rows
        ],
    )
    want = fit(f"{by_hand} --target log_wage --model least-squares --endogenous education,a --instruments mother,b")
    line = f"{BUNDLED}/wages.csv {flags} --endogenous education --instruments mother --interaction education:experience"
    got = fit(f"{line} --interaction mother:experience")
    return agree(got["coef"], want["coef"]) and run(f"fit {line}").returncode == 1, got


@case
def the_test_of_a_factor_in_an_interaction_is_the_same_for_any_base():
    line = f"{BUNDLED}/births.csv --target grams --model least-squares --drop low,visits --categorical smokes"
    added = fit(line)
    fits = [fit(f"{line} --interaction race:smokes --base race={base}") for base in ("black", "white")]
    # It is the test in the fit without the interaction, under the noise of the fit with it.
    want = [test["statistic"] * added["dispersion"] / fits[0]["dispersion"] for test in added["tests"]]
    return all(agree([test["statistic"] for test in got["tests"][:2]], want) for got in fits), fits


@case
def few_periods_give_few_degrees_of_freedom():
    name = table("t.csv", "y,x,period", [(i * i % 11 + i % 7, i % 7, i % 2) for i in range(60)])
    got = fit(f"{name} --target y --model least-squares --errors newey-west --time period")
    t = got["coef"][0] / got["standard_errors"][0]
    return got["periods"] == 2 and agree(got["p_values"], [1 - 2 * math.atan(abs(t)) / math.pi]), got


@case
def rows_without_weight_have_no_say():
    name = table("t.csv", "y,g,w", [(1, "a", 1), (2, "a", 1), (3, "b", 1), (5, "b", 1), (4, "c", 0)])
    got = fit(f"{name} --target y --model least-squares --weights w")
    return agree(got["coef"], [2.5]), got


@case
def a_quantiles_likelihood_ignores_the_unit_of_the_weights():
    rows = [(i * i % 101 + i % 7, i % 7, 1 + i % 3) for i in range(200)]
    tables = [[(y, x, unit * w) for y, x, w in rows] for unit in (1, 1000)]
    got = [fit(f"{table('t.csv', 'y,x,w', one)} --target y --model quantile --weights w")["aic"] for one in tables]
    return agree(got[:1], got[1:]), got


@case
def what_cannot_be_done_is_refused_by_name():
    wanted = {
        "--endogenous education,experience --instruments mother": '"education" and "experience" need at least 2',
        "--endogenous education": "--instruments",
        "--endogenous education --instruments city --absorb city": "which is absorbed",
        "--cluster city,mother,father": "one column or two",
        "--time mother": "--time needs --errors newey-west",
        "--lags 500": "--lags must be from 0 to 427",
        "--marginal-effects --interaction mother:father": "--interaction",
    }
    return each_refused(f"fit {BUNDLED}/wages.csv --target log_wage --model least-squares", wanted)


if __name__ == "__main__":
    main()
