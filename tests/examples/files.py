"""Ordinary files, each of which stands for a kind; and the advice of the messages about them."""

import gzip
import re

from program import case, evaluate, fit, main, near, predict, refused, refused_or, run, write

LS = "--target y --model least-squares"


def slope(text, flags=LS):
    return fit(f"{write('a.txt', text)} {flags}")["coef"][0]


def slope_by_day(*days, flags=""):
    return slope("day,y\n" + "".join(f'"{day}",{y}\n' for day, y in zip(days, (1, 3, 5), strict=True)), f"{LS} {flags}")


@case
def dates_with_the_day_first():
    return near(slope_by_day("30.01.2015", "31.01.2015", "01.02.2015"), 2)


@case
def dates_with_the_month_first():
    return near(slope_by_day("1/30/2015", "1/31/2015", "2/1/2015"), 2)


@case
def dates_with_the_months_name():
    return near(slope_by_day("30 Jan 2015", "31 Jan 2015", "1 Feb 2015"), 2)


@case
def dates_that_could_be_either():
    write("a.txt", "day,y\n01/02/2015,1\n02/02/2015,3\n03/02/2015,5\n")
    told = refused(f"fit a.txt {LS}", "--date-format")
    return (
        near(slope_by_day("01/02/2015", "02/02/2015", "03/02/2015", flags="--date-format %d/%m/%Y"), 2)
        if told[0]
        else told
    )


@case
def a_currency_in_every_cell():
    return near(slope('price,y\n$900.00,1\n"$1,000.00",3\n"$1,100.00",5\n'), 0.02)


@case
def categories_in_two_cases():
    write("a.txt", "side,y\neast,1\neast,2\nWest,5\nWEST,6\nwest,7\n")
    return refused_or(lambda: near(len(fit(f"a.txt {LS}")["coef"]), 1), f"fit a.txt {LS}", "WEST")


@case
def categories_in_two_unicode_forms():
    return near(len(fit(write("a.txt", "town,y\nBern,1\nBern,2\nK\u00f6ln,5\nKo\u0308ln,6\n") + f" {LS}")["coef"]), 1)


@case
def one_stray_byte_garbles_nothing():
    return refused(
        "fit " + write("a.txt", b"town,y\nK\xc3\xb6ln,1\nK\xc3\xb6ln,2\nbad\xff,3\nbad\xff,4\n") + f" {LS}",
        "--encoding",
    )


@case
def a_compressed_file_is_named():
    write("a.csv.gz", gzip.compress(b"x,y\n1,1\n2,3\n3,5.0\n"))
    return refused_or(lambda: near(fit(f"a.csv.gz {LS}")["coef"][0], 2), f"fit a.csv.gz {LS}", "gzip")


@case
def a_comment_above_aligned_numbers():
    return near(slope("# monthly means at the station\n1 3\n2 5\n4 9\n", "--target 2 --model least-squares"), 2)


@case
def a_comment_as_wide_as_the_table():
    return near(slope("# monthly means\n1 3 7\n2 5 1\n4 9 2\n5 11 9\n", "--target 2 --model least-squares"), 2)


@case
def a_footer():
    return near(slope("x,y\n1,1\n2,3\n3,5\n\nCopyright 2020 Some Office\n"), 2)


@case
def a_second_table():
    told = refused("fit " + write("a.txt", "x,y\n1,1\n2,3\n3,5\nSouth region\nx,y\n3,60\n") + f" {LS}", "--rows")
    return near(fit(f"a.txt {LS} --rows 3")["coef"][0], 2) if told[0] else told


@case
def a_row_of_units():
    text = "rain y\nmm degC\n1 1\n2 3\n3 5\n"
    return refused_or(lambda: near(slope(text), 2), f"fit {write('a.txt', text)} {LS}", "line 2", "units")


@case
def a_last_column_that_no_row_fills():
    return near(slope("force\ty\tComment\n0,5\t1\n1,5\t3\n2,5\t5\n"), 2)


@case
def a_remark_after_the_last_row():
    text = "rain y\n1 1\n2 3\n3 5\n4 7 Provisional\n"
    return refused_or(lambda: near(slope(text), 2), f"fit {write('a.txt', text)} {LS}", "line 5")


@case
def flagged_numbers_are_not_missing():
    write("a.txt", "sun,y\n---,1\n10.5,2\n20.5,3\n30.5,4.2\n40.5#,5\n50.5#,6\n60.5,7\n")
    return refused(f"fit a.txt {LS}", "40.5#")


@case
def a_category_called_na():
    fit(write("a.txt", "region,y\nEU,10\nNA,50\nEU,11\nNA,51\n") + f" {LS} --na ''")
    return near(predict("a.txt")[1], 50.5)


def follows_advice(text, flag, want=2, choice=0, more=""):
    """The slope with the flag that the refusal advises, as it spells it, both in memory and in chunks."""
    name = write("a.txt", text)
    roles = f"--model least-squares {more}" if "--target" in more else f"{LS} {more}"
    for way in ("", "--stream"):
        done = run(f"fit {name} {roles} {way}")
        advised = re.findall(rf"{flag} (?:'[^']*'|,|[^\s;]*[^\s;,])", done.stderr)
        if done.returncode != 1 or len(advised) <= choice:
            return False, done.stderr
        verdict = near(slope(text, f"{roles} {way} {advised[choice]}"), want)
        if not verdict[0]:
            break
    return verdict


ROWS = "1,1\n2,3\n3,5\n"
ADVICE = {
    "the_order_of_dates": ("day,y\n01/02/2015,1\n02/02/2015,3\n03/02/2015,5\n", "--date-format"),
    "the_other_order": ("day,y\n02/01/2015,1\n02/02/2015,3\n02/03/2015,5\n", "--date-format", 2, 1),
    "short_years": ("day,y\n30 Jan 15,1\n31 Jan 15,3\n1 Feb 15,5\n", "--date-format"),
    "a_code_page": ("größe,y\n".encode("cp1252") + ROWS.encode(), "--encoding"),
    "utf16_without_a_mark": (f"x,y\n{ROWS}".encode("utf-16-le"), "--encoding"),
    "the_other_utf16": (f"x,y\n{ROWS}".encode("utf-16-be"), "--encoding"),
    "one_meaning_of_case": ("side,y\neast,1\nWest,2\nWEST,4\n", "--ignore-case"),
    "the_other_meaning_of_case": ("side,y\nAA,1\nAa,3\n", "--ignore-case", 2, 1),
    "a_mark": ("x,y\n1,1\n2,3\n3*,5\n", "--flagged"),
    "a_mark_for_missing": (f"x,y\n{ROWS}9*,0\n", "--flagged", 2, 1, "--missing drop"),
    "a_decimal_comma": ("x;y\n1,000;1\n2,000;3\n3,000;5\n", "--decimal", 2, 1),
    "a_single_unit": (f"x,y\nmm,\n{ROWS}", "--units"),
    "a_total": ("k,y\na,1\nb,3\nTotal,4\n", "--rows"),
    "a_remark": ("x y\n1 1\n2 3\n3 5\n4 0 Provisional\n", "--rows"),
    "a_repeated_header": (f"x,y\n{ROWS}x,y\n4,0\n", "--rows"),
    "a_wider_second_table": (f"x,y\n{ROWS}\nx,z,y\n" + "1,2,3\n" * 9, "--rows"),
    "a_second_table_of_text": ("k,y\na,1\nb,3\n\nk,z,y\n" + "a,2,3\n" * 9, "--rows"),
    "a_second_table_as_wide": (f"x,y\n{ROWS}\nu,v\n9,0\n8,1\n", "--rows"),
    "facts_above_the_table": (f"Station,Bern\nHeight,553\nSince,1864\n\nx,y\n{ROWS}", "--skip"),
    "a_title_above_numbers": (f"Monthly means\n{ROWS}", "--skip", 2, 0, "--target 2"),
    "a_stray_quote": ('x,y,size\n1,1,"a" b\n2,3,c\n3,5,d\n', "--quotes", 2, 0, "--drop size"),
    "mixed_currencies": ("x,price,y\n1,$5,1\n2,€6,3\n3,£1,5\n", "--drop"),
}


@case
def every_advice_leads_to_the_right_model():
    wrong = {name: verdict[1] for name, job in ADVICE.items() if not (verdict := follows_advice(*job))[0]}
    return not wrong, wrong


@case
def a_saved_model_reads_later_files_alike():
    fit(write("a.txt", "day,side,y\n30/01/2015,a,1\n31/01/2015,A,3\n01/02/2015,b,15\n") + f" {LS} --ignore-case yes")
    return near(predict(write("b.txt", "day,side\n02/02/2015,B\n"))[0], 17)


@case
def classes_in_two_forms_or_cases():
    text = "x,y\n1,K\u00f6ln\n2,Ko\u0308ln\n3,Bern\n4,BERN\n5,K\u00f6ln\n"
    line = write("a.txt", text) + " --target y --model logistic"
    told = refused(f"fit {line}", "--ignore-case yes")
    classes = fit(f"{line} --ignore-case yes")["classes"]
    return told[0] and classes == ["bern", "köln"] and evaluate("a.txt")["rows"] == 5, (told, classes)


if __name__ == "__main__":
    main()
