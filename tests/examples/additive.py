"""Curves and random effects in the `ridgeline` program."""

import csv
import io
import json
import math
import pathlib
import random
import xml.etree.ElementTree as ET

from program import BUNDLED, HERE, case, each_refused, fit, main, output, run, table

TABLES = HERE.parent / "data/tables"
ANSWERS = json.loads((HERE.parent / "data/additive_reference.json").read_text())
CLAIMS = f"{BUNDLED}/claims.csv --target cost --model tweedie"


def predictions(line):
    return [{key: float(cell) for key, cell in row.items()} for row in csv.DictReader(io.StringIO(output(line)))]


@case
def random_slopes_equal_lmers():
    got = fit(f"{TABLES}/sleepstudy.csv --target Reaction --model least-squares --random Subject:Days")
    want = ANSWERS["sleepstudy"]
    values = [got["intercept"], *got["coef"], *(one["deviation"] for one in got["random"])]
    names = [one["name"] for one in got["random"]]
    agree = all(
        math.isclose(a, b, rel_tol=1e-4) for a, b in zip(values, want["coef"] + want["deviations"], strict=True)
    )
    return agree and got["features"] == ["Days"] and names == ["Subject", "Subject:Days"], got


@case
def a_saved_model_keeps_its_shape_and_gives_a_new_level_a_wider_interval():
    got = fit(f"{CLAIMS} --smooth all --decreasing points --random job,car")
    rows = [
        (40, 15000, points, "Urban", job, "Van") for job, points in [("Clerical", 0), ("Clerical", 9), ("Pilot", 0)]
    ]
    few, many, new = predictions(
        f"predict m.json {table('new.csv', 'age,value,points,area,job,car', rows)} --intervals"
    )
    return (
        [one["name"] for one in got["smooths"]] == ["age", "value", "points"]
        and got["features"] == ["area=Urban"]
        and many["prediction"] <= few["prediction"] * (1 + 1e-12)
        and new["upper"] / new["lower"] > 2 * few["upper"] / few["lower"]
    ), (got, few, many, new)


@case
def a_curve_in_a_date_is_fitted_and_drawn_with_its_names_as_text():
    draw = random.Random(1)
    days = [(month, day, math.sin(month / 2 + day / 60)) for month in range(1, 13) for day in range(1, 29)]
    rows = [(f"2024-{m:02}-{d:02}", f"<'shop {d % 5}", "no" if draw.gauss(0, 0.5) > f else "yes") for m, d, f in days]
    name = table("days.csv", "day,shop`ls`,sold", rows)
    got = fit(f"{name} --target sold --model logistic --smooth day --random 'shop`ls`' --plot p.svg")
    words = " ".join(ET.fromstring(pathlib.Path("p.svg").read_text()).itertext())
    auc = json.loads(output(f"evaluate m.json {name} --json"))["roc_auc"]
    return got["smooths"][0]["freedom"] > 3 and auc > 0.85 and "shop`ls`=<'shop 3" in words and "2024-07-01" in words, (
        got,
        auc,
    )


@case
def what_cannot_be_done_is_refused_by_name():
    name = table("t.csv", "y,x,one,each,word", [(i * i % 7, i % 13, 1, f"r{i}", "ab"[i % 2]) for i in range(40)])
    wanted = {
        "--drop each --smooth one": '"one" is constant',
        "--drop each --random one": '"one" has a single level',
        "--random each": '"each" has a level for every row',
        "--drop each --smooth word": '"word" is taken as categories',
        "--drop each --increasing x --decreasing x": '"x" cannot be both',
        "--drop each,x --smooth x": '"x" is no feature',
        "--drop each --random x:word": '"word" holds categories',
        "--drop each --smooth z": '"z"',
        "--drop each --random word --lambda 1": "--lambda",
        "--drop each --random word --stream": "--stream",
        "--drop each --smooth x --cluster word": "--cluster",
    }
    holds, wrong = each_refused(f"fit {name} --target y --model least-squares", wanted)
    return holds and "need --model" in run(f"fit {name} --target y --model lasso --smooth x").stderr, wrong


if __name__ == "__main__":
    main()
